#include "step/problems.h"

static double angle(const example *self, size_t k, const double *point)
{
    double sum = self->phases[k];
    for (size_t a = 0; a < self->coordinates; a++)
        sum += self->waves[k][a] * point[a];
    return sum;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    example *self = user;
    if (self->fuse > 0 && --self->fuse == 0)
        return -1;
    self->entries += count * self->length;
    for (size_t i = 0; i < count; i++, points += self->coordinates)
        for (size_t k = self->first; k < self->first + self->length; k++)
            *out++ = self->recipe.amplitude * (self->level + cos(angle(self, k, points)));
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const example *self = user;
    const size_t c = self->coordinates, n = self->length;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < n; k++) {
            const double sine = sin(angle(self, self->first + k, points + i * c));
            for (size_t a = 0; a < c; a++)
                out[(i * c + a) * n + k] =
                    -self->recipe.amplitude * self->waves[self->first + k][a] * sine;
        }
    return 0;
}

static int same_workspace(void *user, void **workspace)
{
    *workspace = user;
    return 0;
}

static void keep_workspace(void *workspace)
{
    (void)workspace;
}

static int select_range(void *workspace, size_t first, size_t length)
{
    example *self = workspace;
    self->first = first;
    self->length = length;
    return 0;
}

static int own_project(void *user, size_t count, const double *x, double *v)
{
    const example *self = user;
    for (size_t i = 0; i < count && self->recipe.domain == OWN_SPHERE; i++, x += 3, v += 3) {
        const double along = x[0] * v[0] + x[1] * v[1] + x[2] * v[2];
        for (size_t a = 0; a < 3; a++)
            v[a] -= along * x[a];
    }
    return 0;
}

/* The sphere follows its geodesics, unlike the built-in one. */
static int own_retract(void *user, size_t count, double *x, const double *v)
{
    const example *self = user;
    for (size_t e = 0; e < 2 * count && self->recipe.domain == OWN_BOX; e++)
        x[e] = fmin(fmax(x[e] + v[e], -self->recipe.unit), self->recipe.unit);
    for (size_t i = 0; i < count && self->recipe.domain == OWN_SPHERE; i++, x += 3, v += 3) {
        const double arc = hypot(hypot(v[0], v[1]), v[2]);
        for (size_t a = 0; a < 3 && arc > 0; a++)
            x[a] = cos(arc) * x[a] + sin(arc) / arc * v[a];
        const double norm = hypot(hypot(x[0], x[1]), x[2]);
        for (size_t a = 0; a < 3; a++)
            x[a] /= norm;
    }
    return 0;
}

static int own_sample(void *user, size_t count, const double *u, double *x)
{
    const example *self = user;
    for (size_t e = 0; e < 2 * count && self->recipe.domain == OWN_BOX; e++)
        x[e] = self->recipe.unit * (2 * u[e] - 1);
    for (size_t i = 0; i < count && self->recipe.domain == OWN_SPHERE; i++, x += 3, u += 2) {
        x[0] = cos(M_PI * u[0]);
        x[1] = sin(M_PI * u[0]) * cos(2 * M_PI * u[1]);
        x[2] = sin(M_PI * u[0]) * sin(2 * M_PI * u[1]);
    }
    return 0;
}

static cpgd_manifold *manifold_for(example *self, domain kind)
{
    static const cpgd_manifold_ops own = {sizeof own, .project = own_project,
                                          .retract = own_retract, .sample = own_sample};
    const double unit = self->recipe.unit, lower[] = {-unit, -unit}, upper[] = {unit, unit};
    cpgd_manifold *made, *parts[2] = {NULL, NULL};
    if (kind == TORUS) {
        assert_ok(cpgd_manifold_torus(2, &made));
    } else if (kind == BOX) {
        assert_ok(cpgd_manifold_box(2, lower, upper, &made));
    } else if (kind == SPHERE) {
        assert_ok(cpgd_manifold_sphere(2, &made));
    } else if (kind == SPHERE_BY_BOX) {
        assert_ok(cpgd_manifold_sphere(1, &parts[0]));
        assert_ok(cpgd_manifold_box(1, lower, upper, &parts[1]));
        assert_ok(cpgd_manifold_product(parts[0], parts[1], &made));
    } else if (kind == OWN_SPHERE || kind == OWN_BOX) {
        assert_ok(cpgd_manifold_custom(&own, self, 2, kind == OWN_BOX ? 2 : 3, &made));
    } else {
        parts[0] = manifold_for(self, kind == SIGNED_BOX ? BOX : SPHERE);
        assert_ok(cpgd_manifold_signed(parts[0], &made));
    }
    cpgd_manifold_free(parts[0]);
    cpgd_manifold_free(parts[1]);
    return made;
}

/* R = |r|^2 / 2 + (sum r)^2, for the residual r: a Hessian that is far from diagonal. */
static int coupled_gradient(void *user, const double *f, double *out)
{
    const example *self = user;
    double sum = 0;
    for (size_t k = 0; k < self->recipe.features; k++)
        sum += f[k] - self->data[k];
    for (size_t k = 0; k < self->recipe.features; k++)
        out[k] = f[k] - self->data[k] + 2 * sum;
    return 0;
}

static int coupled_value(void *user, const double *f, double *out)
{
    const example *self = user;
    double g[MOST_FEATURES];
    coupled_gradient(user, f, g);
    *out = 0;
    for (size_t k = 0; k < self->recipe.features; k++)
        *out += g[k] * (f[k] - self->data[k]) / 2;
    return 0;
}

static cpgd_loss *loss_for(example *self)
{
    static const cpgd_loss_ops coupled = {sizeof coupled, .value = coupled_value,
                                          .gradient = coupled_gradient};
    const size_t n = self->recipe.features;
    double ones[MOST_FEATURES];
    cpgd_loss *made;
    for (size_t k = 0; k < n; k++) {
        ones[k] = 1;
        if (self->recipe.fit == LOGISTIC)
            self->data[k] = 1 / (1 + exp(-self->data[k]));
        self->data[k] += self->recipe.fit == POISSON;
    }
    if (self->recipe.fit == SQUARED)
        assert_ok(cpgd_loss_squared(n, self->data, &made));
    else if (self->recipe.fit == LOGISTIC)
        assert_ok(cpgd_loss_logistic(n, self->data, &made));
    else if (self->recipe.fit == POISSON)
        assert_ok(cpgd_loss_poisson(n, self->data, ones, 0, &made));
    else
        assert_ok(cpgd_loss_custom(&coupled, self, n, &made));
    return made;
}

static void draw_waves(example *self, uint64_t *seed)
{
    const recipe *r = &self->recipe;
    const bool boxed = r->domain == BOX || r->domain == SIGNED_BOX || r->domain == OWN_BOX;
    self->level = r->fit == POISSON;
    for (size_t k = 0; k < r->features; k++) {
        self->phases[k] = uniform(seed, 0, 2 * M_PI);
        for (size_t a = 0; a < self->coordinates; a++) {
            const double wave = uniform(seed, -3.5, 3.5);
            self->waves[k][a] =
                r->domain == TORUS ? round(wave / 1.4) : wave / (boxed ? r->unit : 1);
        }
    }
}

/* The sources lie anywhere in the cube around the manifold, so also beyond its walls. */
static void draw_data(example *self, uint64_t *seed)
{
    const recipe *r = &self->recipe;
    const bool is_signed = r->domain == SIGNED_BOX || r->domain == SIGNED_SPHERE;
    for (size_t i = 0; i < SOURCES; i++) {
        double point[MOST_COORDINATES] = {0};
        const double mass =
            uniform(seed, 0.5, 1.5) * (is_signed && i == 1 && !self->level ? -1 : 1);
        for (size_t a = 0; a < self->coordinates; a++)
            point[a] = uniform(seed, -1.2, 1.2) * (r->domain == TORUS ? 2.6 : r->unit);
        for (size_t k = 0; k < r->features; k++)
            self->data[k] += mass * (self->level + cos(angle(self, k, point)));
    }
}

example *example_new(recipe wanted)
{
    static const cpgd_model_ops ops = {sizeof ops,           .workspace_new = same_workspace,
                                       .phi = phi,           .workspace_free = keep_workspace,
                                       .grad_phi = grad_phi, .select = select_range};
    example *self = calloc(1, sizeof *self);
    assert_that(self, "out of memory");
    wanted.features = wanted.features ? wanted.features : 40;
    wanted.amplitude = wanted.amplitude > 0 ? wanted.amplitude : 1;
    wanted.unit = wanted.unit > 0 ? wanted.unit : 1;
    wanted.lambda = (wanted.lambda > 0 ? wanted.lambda : 0.3) * wanted.amplitude;
    self->recipe = wanted;
    cpgd_manifold *manifold = manifold_for(self, wanted.domain);
    self->coordinates = cpgd_manifold_coordinates(manifold);
    uint64_t seed = 7919 * wanted.seed + 1;
    draw_waves(self, &seed);
    draw_data(self, &seed);
    double terms[MOST_FEATURES][2];
    for (size_t k = 0; k < wanted.features && wanted.terms; k++) {
        terms[k][0] = 1;
        terms[k][1] = (double)k / (double)wanted.features;
        self->data[k] += 0.5 + terms[k][1];
    }
    cpgd_loss *loss = loss_for(self);
    cpgd_model *model;
    assert_ok(cpgd_model_custom(&ops, self, self->coordinates, wanted.features, &model));
    assert_ok(cpgd_solver_new(manifold, model, loss, wanted.lambda, &self->solver));
    assert_ok(cpgd_set_terms(self->solver, wanted.terms ? 2 : 0, NULL, NULL, *terms));
    cpgd_manifold_free(manifold);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return self;
}

void example_free(example *self)
{
    cpgd_solver_free(self->solver);
    free(self);
}

/* Five samples of the Dirichlet kernel of cutoff 2 along each axis hold it whole. Here a period is
 * 5 in place of 2 pi, and phi has the norm 1 in place of 5, which a weight of 25 makes up for. */
cpgd_solver *talk_solver(void)
{
    const double per_radian = 5 / (2 * M_PI), masses[] = {1.21, 0.64, 1};
    double points[] = {0, 0, 1.7, -0.3, 0.7, 1.3}, data[25], weights[25];
    for (size_t e = 0; e < LENGTH(points); e++)
        points[e] = (M_PI + points[e]) * per_radian;
    for (size_t k = 0; k < LENGTH(weights); k++)
        weights[k] = 25;
    cpgd_manifold *torus;
    cpgd_model *model;
    cpgd_loss *squared, *loss;
    assert_ok(cpgd_manifold_torus_periods(2, (double[]){5, 5}, &torus));
    assert_ok(cpgd_model_dirichlet(2, (size_t[]){5, 5}, (size_t[]){2, 2}, &model));
    assert_ok(cpgd_model_forward(model, 3, points, masses, data));
    assert_ok(cpgd_loss_squared(25, data, &squared));
    assert_ok(cpgd_loss_weighted(squared, weights, &loss));
    cpgd_solver *solver = solver_of(torus, model, loss, 1);
    assert_ok(cpgd_start_grid(solver, (size_t[]){10, 10}, 0.25));
    cpgd_loss_free(squared);
    return solver;
}

cloud cloud_of(const cpgd_solver *solver)
{
    cloud out = {.count = cpgd_particle_count(solver)};
    assert_ok(cpgd_get_particles(solver, MOST_PARTICLES, out.points, out.masses));
    return out;
}

void set_cloud(cpgd_solver *solver, const cloud *particles)
{
    assert_ok(cpgd_set_particles(solver, particles->count, particles->points, particles->masses));
}

double total_mass(const cloud *particles)
{
    double total = 0;
    for (size_t i = 0; i < particles->count; i++)
        total += fabs(particles->masses[i]);
    return total;
}

double cloud_distance(const cloud *a, const cloud *b)
{
    double distance = 0;
    assert_int_equal(a->count, b->count);
    for (size_t e = 0; e < LENGTH(a->points); e++)
        distance = fmax(distance, fabs(a->points[e] - b->points[e]));
    for (size_t i = 0; i < a->count; i++)
        distance = fmax(distance, fabs(a->masses[i] - b->masses[i]));
    return distance;
}

double optimum_of(cpgd_solver *solver)
{
    const cloud before = cloud_of(solver);
    cpgd_outcome outcome;
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    const double optimum = objective_of(solver);
    set_cloud(solver, &before);
    return optimum;
}

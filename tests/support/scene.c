/* A scene as the library sees it: callbacks, data and a solver. */
#include "support/scene.h"
#include "support/view.h"

static int workspace_new(void *user, void **workspace)
{
    return view_new(user, ((const scene *)user)->features, workspace);
}

/* Rows 0 for phi and 1 + c for its derivatives, at one point. */
static void rows_at(const view *v, const double *point, bool derivatives, double *rows)
{
    scene *s = v->user;
    s->points++;
    assert_that(domain_holds(&s->domain, point), "a point is off the %s", s->domain.name);
    scene_phi(s, point, rows, derivatives ? rows + s->features : NULL);
}

static int copy_rows(const view *v, size_t count, const double *points, bool derivatives,
                     double *out)
{
    const scene *s = v->user;
    const size_t c = s->domain.coordinates;
    double rows[(MOST_TEST_COORDINATES + 1) * MOST_FEATURES];
    for (size_t i = 0; i < count; i++) {
        rows_at(v, points + i * c, derivatives, rows);
        for (size_t r = derivatives; r <= (derivatives ? c : 0); r++, out += v->length)
            memcpy(out, rows + r * s->features + v->first, v->length * sizeof *out);
    }
    return 0;
}

static int phi(void *workspace, size_t count, const double *points, double *out)
{
    return copy_rows(workspace, count, points, false, out);
}

static int grad_phi(void *workspace, size_t count, const double *points, double *out)
{
    return copy_rows(workspace, count, points, true, out);
}

static int forward(void *workspace, size_t count, const double *points, const double *masses,
                   double *f)
{
    const view *v = workspace;
    double row[MOST_FEATURES];
    const scene *s = v->user;
    memset(f, 0, v->length * sizeof *f);
    for (size_t i = 0; i < count; i++) {
        rows_at(v, points + i * s->domain.coordinates, false, row);
        for (size_t k = 0; k < v->length; k++)
            f[k] += masses[i] * row[k];
    }
    return 0;
}

static int adjoint(void *workspace, size_t count, const double *points, const double *g,
                   double *values, double *gradients)
{
    const view *v = workspace;
    const scene *s = v->user;
    const size_t c = s->domain.coordinates;
    double rows[(MOST_TEST_COORDINATES + 1) * MOST_FEATURES];
    for (size_t i = 0; i < count; i++) {
        rows_at(v, points + i * c, gradients, rows);
        for (size_t r = 0; r <= (gradients ? c : 0); r++) {
            double sum = 0;
            for (size_t k = 0; k < v->length; k++)
                sum += rows[r * v->length + k] * g[k];
            *(r ? &gradients[i * c + r - 1] : &values[i]) = sum;
        }
    }
    return 0;
}

static int loss_value(void *user, const double *f, double *out)
{
    const scene *s = user;
    const double knee = 0.1 * s->height;
    double g[MOST_FEATURES];
    scene_gradient(s, f, g);
    *out = 0;
    for (size_t k = 0; k < s->features; k++) {
        const double r = f[k] - s->data[k];
        if (s->misfit == COUNTS && f[k] <= 0)
            return 1;
        if (s->misfit == COUNTS)
            *out += r - s->data[k] * log(f[k] / s->data[k]);
        else
            *out += s->misfit == SOFT ? r * r / (hypot(1, r / knee) + 1) : r * g[k] / 2;
    }
    return 0;
}

static int loss_gradient(void *user, const double *f, double *out)
{
    scene_gradient(user, f, out);
    return 0;
}

scene scene_on(shape which)
{
    const domain d = domain_of(which, 1);
    return (scene){d,
                   .features = 30,
                   .sources = 3,
                   .width = d.dimension == 1   ? 0.15
                            : d.dimension == 2 ? 0.4
                                               : 0.8,
                   .height = 1,
                   .noise = 0.02,
                   .fraction = 0.05};
}

static size_t pick(uint64_t *seed, size_t count)
{
    return (size_t)uniform(seed, 0, (double)count);
}

static double between(uint64_t *seed, double low, double high)
{
    return exp(uniform(seed, log(low), log(high)));
}

scene scene_at_random(uint64_t seed)
{
    seed = (seed + 1) * 0x9E3779B97F4A7C15U;
    const shape which = (shape)pick(&seed, pick(&seed, 3) ? CUBE : SHAPES);
    scene s = scene_on(which);
    s.domain = domain_of(which, between(&seed, 1e-6, 1e6));
    s.kernel = (kernel)pick(&seed, KERNELS + 3);
    s.misfit = (misfit)pick(&seed, MISFITS);
    s.is_signed = pick(&seed, 3) == 0;
    s.has_offset = pick(&seed, 4) == 0;
    s.features = 4 + pick(&seed, 60);
    s.sources = pick(&seed, 9);
    s.width *= between(&seed, 0.6, 1.6);
    s.height = between(&seed, 1e-6, 1e6);
    s.noise = pick(&seed, 5) || !s.sources ? between(&seed, 1e-3, 0.3) : 0;
    s.fraction = between(&seed, 1e-3, 1.2);
    if (s.kernel >= PIXELS)
        s.kernel = which <= TORUS || which == CUBE ? PIXELS : (kernel)(s.kernel % PIXELS);
    const bool positive = s.kernel != WAVES && !(s.kernel == PIXELS && s.domain.periodic[0]);
    if (s.misfit == COUNTS && (!positive || s.is_signed))
        s.misfit = SQUARED;
    return s;
}

void scene_set_lattice(scene *s, size_t side, double sigma)
{
    s->is_lattice = true;
    s->side = side;
    s->features = (size_t)pow((double)side, (double)s->domain.coordinates);
    s->width = (s->kernel == WAVES ? 1 / M_PI : sigma) * 2 / (double)side;
}

scene scene_for_a_table(uint64_t seed)
{
    scene s = scene_at_random(seed);
    seed = (seed + 1) * 0xD1B54A32D192ED03U;
    static const kernel kernels[] = {BUMPS, BUMPS, BUMPS, BUMPS, WAVES, WAVES, OPERATOR, SAMPLES};
    s.kernel = kernels[pick(&seed, LENGTH(kernels))];
    const bool has_gaps = s.domain.shape == OWN_PAIR || s.domain.shape == OWN_DISC; /* with f = 0 */
    s.misfit = s.misfit == COUNTS && (s.kernel == WAVES || has_gaps) ? SQUARED : s.misfit;
    s.has_offset |= s.misfit == COUNTS; /* since no bump comes near the centre of a sphere */
    s.noise = fmin(s.noise, 0.05);
    s.fraction = between(&seed, s.sources ? 0.03 : 0.5, 1.1);
    const size_t d = s.domain.dimension, c = s.domain.coordinates;
    if (d == 2 && !pick(&seed, 8)) { /* scattered, so that phi is no product */
        s.features = 100 + pick(&seed, 30);
        s.width = between(&seed, 0.15, 0.25);
        return s;
    }
    if (d == 1 && c == 2) /* a lattice around a circle has too few profiles on it */
        s.domain = domain_of(LOOP, s.domain.units[0]);
    const double features = s.kernel == WAVES ? between(&seed, d == 1 ? 160 : 100, 300)
                                              : between(&seed, 400, MOST_FEATURES);
    scene_set_lattice(&s, (size_t)pow(features, 1 / (double)s.domain.coordinates),
                      between(&seed, 0.6, 1.3));
    return s;
}

static void make_pixels(scene *s)
{
    const size_t d = s->domain.dimension;
    s->side = d == 1 ? s->features : d == 2 ? 12 : 5;
    s->features = (size_t)pow((double)s->side, (double)d);
    if (s->domain.periodic[0])
        s->width = 1.5 / (double)s->side;
    const double n = (double)s->side, sigma = s->width * n / 2;
    const size_t sides[] = {s->side, s->side, s->side}, cutoff[] = {s->side / 3, s->side / 3};
    const double lower[3] = {0}, upper[] = {n, n, n}, sigmas[] = {sigma, sigma, sigma};
    cpgd_manifold *base;
    assert_ok(s->domain.periodic[0] ? cpgd_model_dirichlet(d, sides, cutoff, &s->model)
                                    : cpgd_model_gaussian(d, sides, sigmas, &s->model));
    assert_ok(s->domain.periodic[0] ? cpgd_manifold_torus_periods(d, upper, &base)
                                    : cpgd_manifold_box(d, lower, upper, &base));
    s->manifold = base;
    if (s->is_signed) {
        assert_ok(cpgd_manifold_signed(base, &s->manifold));
        cpgd_manifold_free(base);
    }
}

static void random_point(const scene *s, uint64_t *seed, double *point)
{
    double u[3] = {0};
    for (size_t a = 0; a < s->domain.dimension; a++) /* sometimes on a wall, a seam or a pole */
        u[a] = fmin(fmax(uniform(seed, -0.05, 1.05), 0), 1);
    domain_point(&s->domain, u, point);
    for (size_t a = 0; s->kernel == PIXELS && a < s->domain.dimension; a++)
        point[a] = u[a] * (double)s->side;
}

static void make_callbacks(scene *s, uint64_t *seed)
{
    const bool rows = s->kernel != OPERATOR;
    const cpgd_model_ops ops = {sizeof ops,
                                .workspace_new = workspace_new,
                                .workspace_free = free,
                                .phi = rows ? phi : NULL,
                                .grad_phi = rows ? grad_phi : NULL,
                                .forward = rows ? NULL : forward,
                                .adjoint = rows ? NULL : adjoint,
                                .select = s->kernel == SAMPLES ? view_select : NULL,
                                .flags = CPGD_CONCURRENT};
    for (size_t k = 0; k < s->features; k++)
        random_point(s, seed, s->centres[k]);
    assert_ok(cpgd_model_custom(&ops, s, s->domain.coordinates, s->features, &s->model));
    s->manifold = domain_manifold(&s->domain, s->is_signed);
}

static void make_data(scene *s, uint64_t *seed)
{
    double point[MOST_TEST_COORDINATES], row[MOST_FEATURES];
    for (size_t k = 0; k < s->features; k++) {
        s->data[k] = s->height * (s->noise * normal(seed) + 0.5 * s->has_offset);
        s->weights[k] = s->misfit != WEIGHTED ? 1 : k % 7 == 3 ? 0 : uniform(seed, 0.2, 5);
    }
    for (size_t i = 0; i < s->sources; i++) {
        const double mass = uniform(seed, 0.5, 2) * (s->is_signed && i % 2 ? -1 : 1);
        random_point(s, seed, point);
        scene_phi(s, point, row, NULL);
        for (size_t k = 0; k < s->features; k++)
            s->data[k] += s->height * mass * row[k];
    }
    for (size_t k = 0; s->misfit == COUNTS && k < s->features; k++)
        s->data[k] = fabs(s->data[k]) + 0.01 * s->height;
}

static void make_loss(scene *s)
{
    static const cpgd_loss_ops ops = {sizeof ops, .value = loss_value, .gradient = loss_gradient,
                                      .flags = CPGD_CONCURRENT};
    if (s->misfit > WEIGHTED) {
        assert_ok(cpgd_loss_custom(&ops, s, s->features, &s->loss));
        return;
    }
    assert_ok(cpgd_loss_squared(s->features, s->data, &s->loss));
    if (s->misfit == WEIGHTED) {
        cpgd_loss *plain = s->loss;
        assert_ok(cpgd_loss_weighted(plain, s->weights, &s->loss));
        cpgd_loss_free(plain);
    }
}

void scene_start(scene *s, uint64_t seed)
{
    if (s->kernel == PIXELS)
        make_pixels(s);
    else
        make_callbacks(s, &seed);
    make_data(s, &seed);
    make_loss(s);
    double f[MOST_FEATURES] = {0}, g[MOST_FEATURES];
    for (size_t k = 0; k < s->features; k++)
        f[k] = s->misfit == COUNTS ? s->data[k] / 2 : 0;
    scene_gradient(s, f, g);
    s->lambda = s->fraction * fabs(scene_lowest(s, g, 1));
    assert_ok(cpgd_solver_new(s->manifold, s->model, s->loss, s->lambda, &s->solver));
    for (size_t k = 0; k < s->features; k++)
        f[k] = 1;
    if (s->has_offset)
        assert_ok(cpgd_set_terms(s->solver, 1, NULL, NULL, f));
}

void scene_end(scene *s)
{
    cpgd_solver_free(s->solver);
    cpgd_loss_free(s->loss);
    cpgd_model_free(s->model);
    cpgd_manifold_free(s->manifold);
}

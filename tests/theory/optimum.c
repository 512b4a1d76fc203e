/* Most answers come from phi(x) = (cos a, sin a, cos b, sin b), with (a, b) = (x0 / u0, x1 / u1),
 * and the target y = (3, 0, 5, 0). One atom at 0 of mass (8 - lambda) / 2 is then optimal. */
#include "support/check.h"

static int phi(void *user, size_t count, const double *points, double *out)
{
    for (size_t e = 0; e < 2 * count; e++) {
        *out++ = cos(points[e] / ((const double *)user)[e % 2]);
        *out++ = sin(points[e] / ((const double *)user)[e % 2]);
    }
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    memset(out, 0, 8 * count * sizeof *out);
    for (size_t e = 0; e < 2 * count; e++) {
        const double unit = ((const double *)user)[e % 2];
        out[4 * e + 2 * (e % 2)] = -sin(points[e] / unit) / unit;
        out[4 * e + 2 * (e % 2) + 1] = cos(points[e] / unit) / unit;
    }
    return 0;
}

/* Takes over the manifold and the model. */
static cpgd_solver *assemble(cpgd_manifold *m, cpgd_model *model, const double *y, double lambda)
{
    cpgd_loss *loss;
    assert_ok(cpgd_loss_squared(cpgd_model_features(model), y, &loss));
    return solver_of(m, model, loss, lambda);
}

static cpgd_solver *circles(cpgd_manifold *m, double *units)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model;
    if (!m)
        assert_ok(cpgd_manifold_torus_periods(
            2, (double[]){2 * M_PI * units[0], 2 * M_PI * units[1]}, &m));
    assert_ok(cpgd_model_custom(&ops, units, 2, 4, &model));
    cpgd_solver *solver = assemble(m, model, (double[]){3, 0, 5, 0}, 4);
    assert_ok(cpgd_set_particles(solver, 1, (double[]){0, 0}, (double[]){2}));
    return solver;
}

static void expect_report(cpgd_solver *solver, double curvature, double interaction)
{
    double found, relative;
    assert_ok(cpgd_least_curvatures(solver, 1, &found));
    assert_near(found, curvature, 1e-5 * curvature);
    assert_ok(cpgd_least_interaction(solver, &found, &relative));
    assert_near(found, interaction, 1e-8 * interaction);
    assert_near(relative, 1, 1e-8);
}

/* J' = 4 - cos a - 3 cos b, and K = diag(2, 4 / u0^2, 4 / u1^2). */
static void reports_are_in_the_users_units(void **state)
{
    (void)state;
    double all[][2] = {{1, 1}, {1e6, 1e-6}, {1e-6, 1e6}, {1e-3, 1e-3}};
    for (size_t k = 0; k < LENGTH(all); k++) {
        const double u = all[k][0], v = all[k][1];
        cpgd_solver *solver = circles(NULL, all[k]);
        expect_report(solver, fmin(1 / (u * u), 3 / (v * v)), fmin(2, 4 / pow(fmax(u, v), 2)));
        cpgd_solver_free(solver);
    }
}

static int stretch(void *user, size_t count, const double *points, double *vectors)
{
    (void)user, (void)points;
    for (size_t i = 0; i < count; i++)
        vectors[2 * i + 1] /= 100;
    return 0;
}

static int slide(void *user, size_t count, double *points, const double *vectors)
{
    (void)user;
    for (size_t e = 0; e < 2 * count; e++)
        points[e] += vectors[e];
    return 0;
}

static int spread(void *user, size_t count, const double *unit, double *points)
{
    (void)user;
    for (size_t e = 0; e < 2 * count; e++)
        points[e] = 6 * unit[e] - 3;
    return 0;
}

/* The flow lowers J at the rate of the squared gradient norm. */
static void expect_rate(cpgd_solver *solver, const double *points)
{
    double norm, before, after;
    assert_ok(cpgd_set_particles(solver, 2, points, (double[]){0.7, 1.9}));
    assert_ok(cpgd_squared_gradient_norm(solver, 0.1, 3, &norm));
    assert_ok(cpgd_objective(solver, &before));
    assert_ok(cpgd_step_conic(solver, 0.1e-7, 3e-7));
    assert_ok(cpgd_objective(solver, &after));
    assert_near((before - after) / 1e-7, norm, 1e-5 * norm);
}

static void a_custom_metric_and_walls_count(void **state)
{
    (void)state;
    const cpgd_manifold_ops ops = {
        .struct_size = sizeof ops, .project = stretch, .retract = slide, .sample = spread};
    double units[] = {1, 1}, one = 1, found;
    cpgd_manifold *m;
    assert_ok(cpgd_manifold_custom(&ops, NULL, 2, 2, &m));
    assert_ok(cpgd_cone_distance(m, 1, 1, 1, (double[]){0, 0}, &one, (double[]){0.3, 0.04}, &one,
                                 &found));
    assert_near(found, 2 * sin(0.25), 1e-14);
    cpgd_solver *solver = circles(m, units);
    expect_report(solver, 0.03, 0.04);
    expect_rate(solver, (double[]){0.5, 1, -1, 2});
    cpgd_solver_free(solver);

    assert_ok(cpgd_manifold_box(2, (double[]){0.5, -1}, (double[]){2, 1}, &m));
    const cpgd_model_ops model_ops = {
        .struct_size = sizeof model_ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model;
    assert_ok(cpgd_model_custom(&model_ops, units, 2, 4, &model));
    solver = assemble(m, model, (double[]){3, 0, 5, 0}, 4);
    assert_ok(cpgd_set_particles(solver, 1, (double[]){0.5, 0}, &one));
    expect_report(solver, 4, 1);
    expect_rate(solver, (double[]){0.5, 0.3, 0.7, -1});
    cpgd_solver_free(solver);
}

static void degeneracy_shows(void **state)
{
    (void)state;
    double units[] = {1, 1}, found[2], relative;
    cpgd_solver *solver = circles(NULL, units);
    assert_ok(cpgd_set_particles(solver, 2, (double[]){0, 0, M_PI, 0}, (double[]){2, 1e-9}));
    assert_ok(cpgd_least_curvatures(solver, 2, found));
    assert_near(found[1], -1, 1e-5);
    assert_ok(cpgd_least_interaction(solver, NULL, &relative));
    assert_near(relative, 0, 1e-10);
    assert_refused(cpgd_least_curvatures(solver, 1, found), "capacity");
    assert_refused(cpgd_least_interaction(NULL, found, NULL), "solver");
    assert_refused(cpgd_squared_gradient_norm(solver, -1, 1, found), "alpha");
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    assert_ok(cpgd_least_interaction(solver, found, NULL));
    assert_true(isinf(found[0]));
    assert_ok(cpgd_slackness(solver, found, NULL));
    assert_near(found[0], 4 - 8, 1e-9);
    cpgd_solver_free(solver);
}

static void moments_follow_the_seam(void **state)
{
    (void)state;
    double units[] = {1, 1}, mass, bias[2], covariance[4];
    cpgd_solver *solver = circles(NULL, units);
    const double points[] = {0.3, -0.1, -0.1, 0.1, 2, 2}, masses[] = {1, 3, 5};
    assert_ok(cpgd_local_moments(solver, 1, 3, points, masses, 1, &mass, bias, covariance));
    const double found[] = {mass, bias[0], bias[1], covariance[0], covariance[1], covariance[3]};
    for (size_t k = 0; k < LENGTH(found); k++)
        assert_near(found[k], ((double[]){4, 0, 0.05, 0.03, -0.015, 0.0075})[k], 1e-14);
    assert_refused(cpgd_local_moments(solver, NAN, 3, points, masses, 1, &mass, NULL, NULL),
                   "radius");
    cpgd_solver_free(solver);
}

/* Two particles for each atom, at a distance of the order of `size`, and a light one far off. */
static double expansion_error(cpgd_solver *solver, size_t c, double size, const double *far)
{
    double atoms[24], weights[8], points[51], masses[17], parts[3], best, value;
    const size_t count = cpgd_particle_count(solver);
    uint64_t seed = 5;
    assert_ok(cpgd_get_particles(solver, 8, atoms, weights));
    for (size_t j = 0; j < 2 * count; j++) {
        double norm = 0, *x = points + j * c;
        for (size_t k = 0; k < c; k++)
            norm = hypot(norm, x[k] = atoms[j / 2 * c + k] + size * normal(&seed));
        for (size_t k = 0; k < c && c == 3; k++)
            x[k] /= norm;
        masses[j] = weights[j / 2] * (0.5 + size * normal(&seed));
    }
    memcpy(points + 2 * count * c, far, c * sizeof *far);
    masses[2 * count] = size * size;
    assert_ok(cpgd_local_expansion(solver, 0.2, 2 * count + 1, points, masses, parts));
    assert_ok(cpgd_objective(solver, &best));
    assert_ok(cpgd_set_particles(solver, 2 * count + 1, points, masses));
    assert_ok(cpgd_objective(solver, &value));
    assert_ok(cpgd_set_particles(solver, count, atoms, weights));
    assert_true(parts[0] > 0 && parts[1] > 0 && parts[2] > 0);
    return fabs((parts[0] + parts[1] + parts[2]) / (value - best) - 1);
}

static void solve(cpgd_solver *solver)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_set_tolerance(solver, 1e-8));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_in_range(cpgd_particle_count(solver), 2, 8);
}

static void the_expansion_holds_with_signs_and_terms(void **state)
{
    (void)state;
    cpgd_manifold *box, *m;
    cpgd_model *model;
    double y[60], basis[60][3], point, slack, least = INFINITY;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){60}, &box));
    assert_ok(cpgd_manifold_signed(box, &m));
    cpgd_manifold_free(box);
    assert_ok(cpgd_model_gaussian(1, (size_t[]){60}, (double[]){2}, &model));
    assert_ok(
        cpgd_model_forward(model, 4, (double[]){12, 19, 30, 48}, (double[]){9, 7, -8, 0.5}, y));
    for (size_t e = 0; e < 180; e++)
        basis[e / 3][e % 3] = pow((double)(size_t)(e / 3) / 60, (double)(e % 3));
    cpgd_solver *solver = assemble(m, model, y, 0.1);
    assert_ok(cpgd_set_terms(solver, 3, NULL, NULL, basis[0]));
    solve(solver);
    assert_true(expansion_error(solver, 1, 1e-4, (double[]){40}) < 1e-3);
    assert_ok(cpgd_slackness(solver, &slack, &point));
    double u[3] = {0, 0, 0}, where = NAN;
    for (int step = 0; step <= 12000; step++) { /* |<phi, g>| peaks at lambda only at the atoms */
        assert_ok(cpgd_first_variation(solver, 1, (double[]){step / 200.0}, &u[2], NULL));
        u[2] = fabs(u[2] - 0.1);
        if (u[1] > fmax(u[0], u[2]) && u[1] < 0.099 && 0.1 - u[1] < least) {
            least = 0.1 - u[1];
            where = step / 200.0;
        }
        memmove(u, u + 1, 2 * sizeof *u);
    }
    assert_near(slack, least, 1e-6);
    assert_near(point, where, 0.01);
    cpgd_solver_free(solver);
}

static void the_expansion_holds_on_a_curved_manifold(void **state)
{
    (void)state;
    cpgd_manifold *m;
    cpgd_model *model;
    double x[120], y[40];
    uint64_t seed = 6;
    for (size_t e = 0; e < LENGTH(x); e++)
        x[e] = 4 * normal(&seed);
    assert_ok(cpgd_manifold_sphere(2, &m));
    assert_ok(cpgd_model_network(CPGD_SIGMOID, 40, 3, x, &model));
    assert_ok(cpgd_model_forward(model, 2, (double[]){1, 0, 0, 0, 0.6, 0.8}, (double[]){2, 3}, y));
    cpgd_solver *solver = assemble(m, model, y, 1);
    solve(solver);
    assert_true(expansion_error(solver, 3, 1e-4, (double[]){0, 0, -1}) < 1e-3);
    expect_rate(solver, (double[]){0, 1, 0, 0.6, 0, 0.8});
    cpgd_solver_free(solver);
}

/* For Gaussians of width s at a distance d, the correlations of phi and its slope are known. Pixels
 * add 1/12 to the variance. In a row of pairs far apart, the closest pair has the least eigenvalue.
 */
static void a_sparse_matrix_gives_its_closest_pair(void **state)
{
    (void)state;
    enum { ATOMS = 200, PIXELS = 40 * ATOMS };
    static double y[PIXELS], points[ATOMS], masses[ATOMS];
    cpgd_manifold *m;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){PIXELS}, &m));
    assert_ok(cpgd_model_gaussian(1, (size_t[]){PIXELS}, (double[]){3}, &model));
    for (size_t i = 0; i < ATOMS; i++) {
        points[i] = i % 2 ? points[i - 1] + 6 + 0.01 * (double)(i - 1) : 30 + 40 * (double)i;
        masses[i] = 1;
    }
    cpgd_solver *solver = assemble(m, model, y, 1);
    assert_ok(cpgd_set_particles(solver, ATOMS, points, masses));
    double relative;
    assert_ok(cpgd_least_interaction(solver, NULL, &relative));
    const double t = 6 / sqrt(2 * (9 + 1.0 / 12)), k = exp(-t * t / 2);
    const double a = 1 - k, b = 1 + (1 - t * t) * k;
    assert_near(relative, (a + b) / 2 - hypot((a - b) / 2, t * k), 5e-5);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports_are_in_the_users_units),
                                       cmocka_unit_test(a_custom_metric_and_walls_count),
                                       cmocka_unit_test(degeneracy_shows),
                                       cmocka_unit_test(moments_follow_the_seam),
                                       cmocka_unit_test(the_expansion_holds_with_signs_and_terms),
                                       cmocka_unit_test(the_expansion_holds_on_a_curved_manifold),
                                       cmocka_unit_test(a_sparse_matrix_gives_its_closest_pair)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Problems whose minimiser is known, in the places where a search is most easily fooled. */
#include "support/check.h"

enum { MOST = 40, ROOM = 16 };

typedef struct answer {
    cpgd_outcome outcome;
    size_t count;
    double points[ROOM * MOST], masses[ROOM];
} answer;

/* Takes over the parts. `start` is one point of mass `mass`, or NULL. */
static answer solve(cpgd_manifold *manifold, cpgd_model *model, const double *target, double lambda,
                    const double *start, double mass)
{
    cpgd_loss *loss;
    answer a;
    assert_ok(cpgd_loss_squared(cpgd_model_features(model), target, &loss));
    cpgd_solver *solver = solver_of(manifold, model, loss, lambda);
    assert_ok(cpgd_set_particles(solver, start != NULL, start, &mass));
    assert_ok(cpgd_solve(solver, &a.outcome));
    assert_ok(cpgd_get_particles(solver, ROOM, a.points, a.masses));
    a.count = cpgd_particle_count(solver);
    cpgd_solver_free(solver);
    return a;
}

/* One Dirichlet spike comes back in place, lighter by lambda / |phi|^2 = lambda N / (2 K + 1). */
static void a_source_on_the_seam_is_one_atom(void **state)
{
    (void)state;
    const double places[] = {0, 1e-9, 0.2, 19.9, 20 - 1e-9}, period = 20, mass = 3;
    for (size_t n = 0; n < LENGTH(places); n++) {
        cpgd_manifold *torus;
        cpgd_model *model;
        double data[20];
        assert_ok(cpgd_manifold_torus_periods(1, &period, &torus));
        assert_ok(cpgd_model_dirichlet(1, (size_t[]){20}, (size_t[]){4}, &model));
        assert_ok(cpgd_model_forward(model, 1, &places[n], &mass, data));
        const answer a = solve(torus, model, data, 0.1, NULL, 0);
        assert_true(a.outcome == CPGD_OPTIMAL && a.count == 1);
        assert_near(remainder(a.points[0] - places[n], period), 0, 1e-6);
        assert_near(a.masses[0], mass - 0.1 * 20 / 9, 1e-6);
    }
}

static void a_source_beyond_a_corner_ends_in_it(void **state)
{
    (void)state;
    const double outside[] = {-0.5, 12.7}, corner[] = {0, 12}, mass = 50, one = 1;
    double data[144], phi[144], along = 0, squares = 0;
    cpgd_manifold *box;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){12, 12}, &box));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){12, 12}, (double[]){1.5, 1.5}, &model));
    assert_ok(cpgd_model_forward(model, 1, outside, &mass, data));
    assert_ok(cpgd_model_forward(model, 1, corner, &one, phi));
    for (size_t k = 0; k < LENGTH(phi); k++) {
        along += phi[k] * data[k];
        squares += phi[k] * phi[k];
    }
    const answer a = solve(box, model, data, 1e-3, NULL, 0);
    assert_true(a.outcome == CPGD_OPTIMAL && a.count == 1);
    assert_memory_equal(a.points, corner, sizeof corner);
    assert_near(a.masses[0], (along - 1e-3) / squares, 1e-6);
}

/* A landscape: one feature, and the target -2, so that all mass goes to its lowest point. */
typedef struct landscape {
    double (*height)(double x, double *slope);
} landscape;

static int height_phi(void *user, size_t count, const double *points, double *out)
{
    double slope;
    for (size_t i = 0; i < count; i++)
        out[i] = ((const landscape *)user)->height(points[i], &slope);
    return 0;
}

static int height_grad_phi(void *user, size_t count, const double *points, double *out)
{
    for (size_t i = 0; i < count; i++)
        ((const landscape *)user)->height(points[i], &out[i]);
    return 0;
}

static void assert_lowest(landscape l, const double *start, double mass, double lowest)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = height_phi, .grad_phi = height_grad_phi};
    cpgd_manifold *box;
    cpgd_model *model;
    double slope;
    assert_ok(cpgd_manifold_box(1, (double[]){-4}, (double[]){4}, &box));
    assert_ok(cpgd_model_custom(&ops, &l, 1, 1, &model));
    const answer a = solve(box, model, (double[]){-2}, 0.5, start, mass);
    assert_int_equal(a.outcome, CPGD_OPTIMAL);
    double total = 0;
    for (size_t i = 0; i < a.count; i++) {
        assert_near(l.height(a.points[i], &slope), lowest, 1e-5);
        total += a.masses[i];
    }
    assert_near(total, (-2 - 0.5 / lowest) / lowest, 1e-5);
}

/* Valleys of depth 1 at 0 and of depth 1.0001 at -pi and pi. */
static double near_tie(double x, double *slope)
{
    *slope = 2 * sin(2 * x) - 0.5e-4 * sin(x);
    return -cos(2 * x) - 0.5e-4 * (1 - cos(x));
}

/* A wide valley at 0, and on its flat surroundings a deeper well a hundred times narrower. */
static double narrow_well(double x, double *slope)
{
    const double z = (x - 3.3) / 0.01, wide = exp(-2 * x * x), well = 1.5 * exp(-z * z / 2);
    *slope = 4 * x * wide + z / 0.01 * well;
    return -wide - well;
}

static double kink(double x, double *slope)
{
    *slope = x > 0.3 ? 0.2 : -0.7;
    return *slope * (x - 0.3) - 1;
}

static double level(double x, double *slope)
{
    *slope = 0 * x;
    return -1;
}

static void a_start_at_a_bad_stationary_point_is_left(void **state)
{
    (void)state;
    assert_lowest((landscape){near_tie}, (double[]){0}, 1.5, -1.0001);
    assert_lowest((landscape){near_tie}, (double[]){M_PI_2}, 1, -1.0001);
    assert_lowest((landscape){narrow_well}, (double[]){0}, 1.5, -1.5);
}

static void kinks_and_plateaus_are_certified(void **state)
{
    (void)state;
    assert_lowest((landscape){kink}, NULL, 0, -1);
    assert_lowest((landscape){level}, NULL, 0, -1);
}

/* phi(x) = x. On a sphere the minimiser is one atom towards y, of mass |y| - lambda. */
static int identity(void *user, size_t count, const double *points, double *out)
{
    memcpy(out, points, count * *(const size_t *)user * sizeof *out);
    return 0;
}

static int grad_identity(void *user, size_t count, const double *points, double *out)
{
    const size_t c = *(const size_t *)user;
    (void)points;
    for (size_t e = 0; e < count * c * c; e++)
        out[e] = e % c == e / c % c;
    return 0;
}

static void spheres_of_any_dimension_are_solved(void **state)
{
    (void)state;
    const cpgd_model_ops ops = {sizeof ops, .phi = identity, .grad_phi = grad_identity};
    size_t sizes[] = {2, 3, 4, 5, 9, MOST};
    for (size_t n = 0; n < LENGTH(sizes); n++) {
        const size_t c = sizes[n];
        double y[MOST], norm = 0, mean[MOST] = {0};
        uint64_t seed = n;
        for (size_t k = 0; k < c; k++) {
            y[k] = n == 1 ? k == 0 : normal(&seed); /* once at the pole of the chart */
            norm = hypot(norm, y[k]);
        }
        cpgd_manifold *sphere;
        cpgd_model *model;
        assert_ok(cpgd_manifold_sphere(c - 1, &sphere));
        assert_ok(cpgd_model_custom(&ops, &sizes[n], c, c, &model));
        const answer a = solve(sphere, model, y, 0.3, NULL, 0);
        assert_int_equal(a.outcome, c <= 5 ? CPGD_OPTIMAL : CPGD_STATIONARY);
        for (size_t e = 0; e < a.count * c; e++)
            mean[e % c] += a.masses[e / c] * a.points[e];
        for (size_t k = 0; k < c; k++)
            assert_near(mean[k], y[k] * (1 - 0.3 / norm), 1e-4);
    }
}

static void a_box_may_fix_a_coordinate(void **state)
{
    (void)state;
    const cpgd_model_ops ops = {sizeof ops, .phi = identity, .grad_phi = grad_identity};
    size_t c = 2;
    cpgd_manifold *box;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(2, (double[]){-1, 1}, (double[]){1, 1}, &box));
    assert_ok(cpgd_model_custom(&ops, &c, c, c, &model));
    const answer a = solve(box, model, (double[]){5, 2}, 1, NULL, 0);
    assert_true(a.outcome == CPGD_OPTIMAL && a.count == 1);
    assert_true(a.points[0] == 1 && a.points[1] == 1);
    assert_near(a.masses[0], (5 + 2 - 1) / 2.0, 1e-6);
}

enum { SAMPLES = 100 };

/* A rectified unit on the sphere, with one kink for each sample, that does not say so. */
static double rectified(size_t c, const double *point, size_t k, double *gradient)
{
    uint64_t seed = 1000003 * k;
    double sum = 0;
    for (size_t a = 0; a < c; a++) {
        gradient[a] = normal(&seed);
        sum += gradient[a] * point[a];
    }
    return fmax(sum, 0);
}

static int rectified_phi(void *user, size_t count, const double *points, double *out)
{
    const size_t c = *(const size_t *)user;
    double input[3];
    for (size_t e = 0; e < count * SAMPLES; e++)
        out[e] = rectified(c, points + e / SAMPLES * c, e % SAMPLES, input);
    return 0;
}

static int rectified_grad_phi(void *user, size_t count, const double *points, double *out)
{
    const size_t c = *(const size_t *)user;
    double input[3];
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < SAMPLES; k++) {
            const bool active = rectified(c, points + i * c, k, input) > 0;
            for (size_t a = 0; a < c; a++)
                out[(i * c + a) * SAMPLES + k] = active ? input[a] : 0;
        }
    return 0;
}

static void undeclared_kinks_do_not_use_up_the_budget(void **state)
{
    (void)state;
    const cpgd_model_ops ops = {sizeof ops, .phi = rectified_phi, .grad_phi = rectified_grad_phi};
    for (uint64_t draw = 0; draw < 12; draw++) {
        size_t c = 2 + draw % 2;
        const double teacher[] = {0.6, 0.8, 0}, mass = 2;
        double y[SAMPLES], along = 0;
        uint64_t seed = 2 + draw;
        cpgd_manifold *sphere;
        cpgd_model *model;
        assert_ok(cpgd_manifold_sphere(c - 1, &sphere));
        assert_ok(cpgd_model_custom(&ops, &c, c, SAMPLES, &model));
        assert_ok(cpgd_model_forward(model, 1, teacher, &mass, y));
        for (size_t k = 0; k < SAMPLES; k++)
            y[k] += 0.2 * normal(&seed);
        const answer a = solve(sphere, model, y, 0.3, NULL, 0);
        assert_true(a.outcome == CPGD_OPTIMAL || a.outcome == CPGD_STATIONARY);
        for (size_t i = 0; i < a.count; i++)
            along += a.masses[i] * (0.6 * a.points[i * c] + 0.8 * a.points[i * c + 1]);
        assert_near(along, mass, 0.15);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_source_on_the_seam_is_one_atom),
                                       cmocka_unit_test(a_source_beyond_a_corner_ends_in_it),
                                       cmocka_unit_test(a_start_at_a_bad_stationary_point_is_left),
                                       cmocka_unit_test(kinks_and_plateaus_are_certified),
                                       cmocka_unit_test(spheres_of_any_dimension_are_solved),
                                       cmocka_unit_test(a_box_may_fix_a_coordinate),
                                       cmocka_unit_test(undeclared_kinks_do_not_use_up_the_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Where nothing can be proved, CPGD_STATIONARY must still mean that no descent is left. Each answer
 * is checked by a formula, or by a search of the test's own. */
#include "support/check.h"

enum { MOST_COORDINATES = 20, MOST_FEATURES = 300 };

/* Entry k of phi, and its gradient. */
typedef double entry(const double *x, size_t k, double *slopes);

typedef struct family {
    entry *at;
    size_t coordinates, features;
} family;

static double rates[MOST_FEATURES][MOST_COORDINATES];

static int phi(void *user, size_t count, const double *points, double *out)
{
    const family *f = user;
    double slopes[MOST_COORDINATES];
    for (size_t e = 0; e < count * f->features; e++)
        out[e] = f->at(points + e / f->features * f->coordinates, e % f->features, slopes);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const family *f = user;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < f->features; k++) {
            double slopes[MOST_COORDINATES] = {0};
            f->at(points + i * f->coordinates, k, slopes);
            for (size_t c = 0; c < f->coordinates; c++)
                out[(i * f->coordinates + c) * f->features + k] = slopes[c];
        }
    return 0;
}

static cpgd_model *model_of(family *f)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model;
    assert_ok(cpgd_model_custom(&ops, f, f->coordinates, f->features, &model));
    return model;
}

static cpgd_solver *solved(cpgd_manifold *domain, cpgd_model *model, const double *y, double lambda)
{
    cpgd_loss *loss;
    cpgd_outcome outcome;
    assert_ok(cpgd_loss_squared(cpgd_model_features(model), y, &loss));
    cpgd_solver *solver = solver_of(domain, model, loss, lambda);
    assert_ok(cpgd_set_step_limit(solver, 100));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_STATIONARY);
    return solver;
}

static cpgd_manifold *signed_sphere(size_t dimension)
{
    cpgd_manifold *sphere, *both;
    assert_ok(cpgd_manifold_sphere(dimension, &sphere));
    assert_ok(cpgd_manifold_signed(sphere, &both));
    cpgd_manifold_free(sphere);
    return both;
}

enum { SIDE = 10, ENTRIES = SIDE * SIDE };

static double outer_product(const double *x, size_t k, double *slopes)
{
    const size_t i = k / SIDE, j = SIDE + k % SIDE;
    slopes[i] = x[j];
    slopes[j] = x[i];
    return x[i] * x[j];
}

/* The minimiser shrinks each singular value by lambda. Most of these barely pass it. */
static void keeps_the_weak_singular_values(void **state)
{
    (void)state;
    const double values[SIDE] = {300, 100, 1.3, 1.1, 1.03, 1.01, 1.001, 0.99, 0.9, 0.1};
    double y[ENTRIES] = {0}, fit[ENTRIES];
    for (size_t i = 0; i < SIDE; i++)
        y[i * SIDE + i] = values[i];
    cpgd_manifold *sphere, *pairs;
    assert_ok(cpgd_manifold_sphere(SIDE - 1, &sphere));
    assert_ok(cpgd_manifold_product(sphere, sphere, &pairs));
    cpgd_manifold_free(sphere);
    family f = {outer_product, 2 * (size_t)SIDE, ENTRIES};
    cpgd_solver *solver = solved(pairs, model_of(&f), y, 1);
    assert_ok(cpgd_get_fit(solver, ENTRIES, fit));
    for (size_t k = 0; k < ENTRIES; k++)
        assert_near(fit[k], fmax(y[k] - 1, 0), 2e-4);
    cpgd_solver_free(solver);
}

enum { AXES = 7, WAVES = 60 };

static double wave(const double *x, size_t k, double *slopes)
{
    const double angle = dot(AXES, rates[k], x) + (double)k, sine = sin(angle);
    for (size_t c = 0; c < AXES; c++)
        slopes[c] = -sine * rates[k][c];
    return cos(angle);
}

/* The end of a projected descent of J' in the box, from x. */
static double floor_below(cpgd_solver *solver, double *x)
{
    double least, slope[AXES], stride = 0.1;
    assert_ok(cpgd_first_variation(solver, 1, x, &least, slope));
    for (int step = 0; step < 60; step++) {
        double trial[AXES], trial_slope[AXES], value;
        for (size_t c = 0; c < AXES; c++)
            trial[c] = fmin(fmax(x[c] - stride * slope[c], -1), 1);
        assert_ok(cpgd_first_variation(solver, 1, trial, &value, trial_slope));
        stride *= value < least ? 1.5 : 0.3;
        if (value < least) {
            least = value;
            memcpy(x, trial, sizeof trial);
            memcpy(slope, trial_slope, sizeof slope);
        }
    }
    return least;
}

static void leaves_no_valley_among_atoms_that_fit_noise(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const double lambda = 0.5;
    double lower[AXES], upper[AXES], x[2 * AXES], y[WAVES];
    for (size_t c = 0; c < AXES; c++) {
        lower[c] = -(upper[c] = 1);
        x[c] = uniform(&seed, -1, 1);
        x[AXES + c] = uniform(&seed, -1, 1);
        for (size_t k = 0; k < WAVES; k++)
            rates[k][c] = normal(&seed);
    }
    family f = {wave, AXES, WAVES};
    cpgd_model *model = model_of(&f);
    assert_ok(cpgd_model_forward(model, 2, x, (double[]){10, 7}, y));
    for (size_t k = 0; k < WAVES; k++)
        y[k] += 0.2 * normal(&seed);
    cpgd_manifold *box;
    assert_ok(cpgd_manifold_box(AXES, lower, upper, &box));
    cpgd_solver *solver = solved(box, model, y, lambda);
    assert_in_range(cpgd_particle_count(solver), 10, WAVES);
    for (int start = 0; start < 300; start++) {
        for (size_t c = 0; c < AXES; c++)
            x[c] = uniform(&seed, -1, 1);
        assert_near(fmin(floor_below(solver, x), 0), 0, 1e-5 * lambda);
    }
    cpgd_solver_free(solver);
}

/* The valleys of J' are a fiftieth of a resolution wide, and their atoms nearly cancel. */
static void fills_narrow_valleys_between_kinks(void **state)
{
    (void)state;
    enum { ANGLES = 4000 };
    const double lambda = 0.002;
    uint64_t seed = 2;
    double x[MOST_FEATURES][2], y[MOST_FEATURES], fit[MOST_FEATURES];
    for (size_t k = 0; k < MOST_FEATURES; k++) {
        x[k][0] = uniform(&seed, -1.7, 1.7);
        x[k][1] = 1;
        y[k] = sin(15 * x[k][0]) + 0.1 * normal(&seed);
    }
    cpgd_model *model;
    assert_ok(cpgd_model_network(CPGD_RELU, MOST_FEATURES, 2, x[0], &model));
    cpgd_solver *solver = solved(signed_sphere(1), model, y, lambda);
    assert_ok(cpgd_get_fit(solver, MOST_FEATURES, fit));
    for (int a = 0; a < ANGLES; a++) {
        const double point[] = {cos(2 * M_PI * a / ANGLES), sin(2 * M_PI * a / ANGLES)};
        double u = 0;
        for (size_t k = 0; k < MOST_FEATURES; k++)
            u += fmax(dot(2, point, x[k]), 0) * (fit[k] - y[k]);
        assert_near(u, 0, 1.5 * lambda);
    }
    cpgd_solver_free(solver);
}

static double hinge(const double *x, size_t k, double *slopes)
{
    const double z = dot(MOST_COORDINATES, rates[k], x);
    for (size_t c = 0; c < MOST_COORDINATES && z > 0; c++)
        slopes[c] = rates[k][c];
    return fmax(z, 0);
}

/* Taken for smooth, it would go on to the step limit. */
static void finds_kinks_that_the_model_does_not_declare(void **state)
{
    (void)state;
    enum { ROWS = 60 };
    uint64_t seed = 3;
    double y[ROWS];
    for (size_t k = 0; k < ROWS; k++) {
        for (size_t c = 0; c < MOST_COORDINATES; c++)
            rates[k][c] = normal(&seed);
        y[k] = fabs(rates[k][0]) + 0.2 * normal(&seed);
    }
    cpgd_model *declared;
    assert_ok(cpgd_model_network(CPGD_RELU, ROWS, MOST_COORDINATES, rates[0], &declared));
    family f = {hinge, MOST_COORDINATES, ROWS};
    cpgd_solver *plain = solved(signed_sphere(MOST_COORDINATES - 1), model_of(&f), y, 1);
    cpgd_solver *known = solved(signed_sphere(MOST_COORDINATES - 1), declared, y, 1);
    assert_near(objective_of(plain) / objective_of(known), 1, 0.02);
    cpgd_solver_free(plain);
    cpgd_solver_free(known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_weak_singular_values),
        cmocka_unit_test(leaves_no_valley_among_atoms_that_fit_noise),
        cmocka_unit_test(fills_narrow_valleys_between_kinks),
        cmocka_unit_test(finds_kinks_that_the_model_does_not_declare)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

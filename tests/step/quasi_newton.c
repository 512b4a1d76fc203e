/* The quasi-Newton step against Newton's method, and the automatic solver on networks. */
#include "step/quasi_newton.h"
#include "solver/handle.h"
#include "support/check.h"

enum { SIDE = 14, PIXELS = SIDE * SIDE, SOURCES = 4 };

static cpgd_solver *assemble(cpgd_manifold *base, cpgd_model *model, cpgd_loss *loss, double lambda)
{
    cpgd_manifold *manifold;
    assert_ok(cpgd_manifold_signed(base, &manifold));
    cpgd_solver *solver = solver_of(manifold, model, loss, lambda);
    cpgd_manifold_free(base);
    return solver;
}

/* Signed spots on a background, one beyond a wall. The start is off, and has one atom too many. */
static cpgd_solver *spots(double unit)
{
    const double points[] = {4, 4, 6.5, 5, 10, 10, 3, 12.2};
    const double masses[] = {100 * unit, 300 * unit, -50 * unit, 100 * unit};
    double y[PIXELS], ones[PIXELS];
    uint64_t seed = 1;
    cpgd_model *model;
    cpgd_manifold *box;
    cpgd_loss *loss;
    assert_ok(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){1.2, 1.2}, &model));
    assert_ok(cpgd_model_forward(model, SOURCES, points, masses, y));
    for (size_t k = 0; k < PIXELS; k++) {
        y[k] += unit * (7 + 0.05 * normal(&seed));
        ones[k] = 1;
    }
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, 12}, &box));
    assert_ok(cpgd_loss_squared(PIXELS, y, &loss));
    cpgd_solver *solver = assemble(box, model, loss, 0.5 * unit);
    assert_ok(cpgd_set_terms(solver, 1, NULL, NULL, ones));
    assert_ok(cpgd_set_particles(solver, SOURCES + 1,
                                 (double[]){3.5, 4.3, 7, 5.5, 10.4, 9.5, 3.6, 11, 11, 2},
                                 (double[]){unit, 900 * unit, -9 * unit, 30 * unit, 20 * unit}));
    return solver;
}

static cpgd_status descend(cpgd_solver *solver, quasi_newton *run)
{
    *run = (quasi_newton){500, .target = 1e-8 * cpgd_lambda(solver)};
    return cpgd__quasi_newton(&solver->caller, &solver->current, &solver->trial, run);
}

static void reaches_the_certified_minimum_in_any_units(void **state)
{
    (void)state;
    const double units[] = {1, 1e-6, 1e6};
    for (size_t u = 0; u < LENGTH(units); u++) {
        cpgd_solver *solver = spots(units[u]);
        quasi_newton run;
        double gap;
        assert_ok(descend(solver, &run));
        assert_true(run.settled);
        assert_in_range(cpgd_count(solver, CPGD_COUNT_CONIC_STEPS), 5, 80);
        assert_int_equal(cpgd_particle_count(solver), SOURCES);
        assert_near(solver->current.points[7], 12, 0);
        assert_ok(cpgd_gap(solver, &gap, NULL));
        assert_near(gap, 0, 1e-6);
        cpgd_solver_free(solver);
    }
}

static void keeps_the_measure_when_time_runs_out(void **state)
{
    (void)state;
    cpgd_solver *solver = spots(1);
    quasi_newton run;
    double before;
    assert_ok(cpgd_objective(solver, &before));
    solver->caller.deadline = 0;
    assert_int_equal(descend(solver, &run), EXPIRED);
    assert_true(solver->current.evaluated);
    assert_near(solver->current.objective, before, 0);
    cpgd_solver_free(solver);
}

/* R = f - 2 log f, which also refuses all f above 2.1. Its minimum with lambda = 0 is at 2. */
static int fenced(void *user, size_t first, size_t length, const double *f, double *values,
                  double *slopes, double *curvatures)
{
    (void)first, (void)length;
    if (*f <= 0 || *f > 2.1) {
        ++*(int *)user;
        return 1;
    }
    *values = *f - 2 * log(*f);
    *slopes = 1 - 2 / *f;
    if (curvatures)
        *curvatures = 1e-3; /* far too low, which invites long steps */
    return 0;
}

static void steps_back_from_refusals(void **state)
{
    (void)state;
    int refusals = 0;
    cpgd_model *model;
    cpgd_manifold *circle;
    cpgd_loss *loss;
    const cpgd_loss_ops ops = {sizeof ops, .pointwise = fenced};
    assert_ok(cpgd_model_network(CPGD_RELU, 1, 2, (double[]){1, 0}, &model));
    assert_ok(cpgd_manifold_sphere(1, &circle));
    assert_ok(cpgd_loss_custom(&ops, &refusals, 1, &loss));
    cpgd_solver *solver = assemble(circle, model, loss, 0);
    quasi_newton run;
    assert_ok(cpgd_set_particles(solver, 1, (double[]){0.6, 0.8}, (double[]){3}));
    assert_ok(descend(solver, &run));
    assert_true(refusals > 0);
    assert_near(solver->current.f[0], 2, 1e-7);
    cpgd_solver_free(solver);
}

enum { SAMPLES = 600, MOST_INPUTS = 20, TEACHERS = 3 };

static cpgd_solver *student(cpgd_activation activation, size_t d, double size, double *teacher)
{
    static double x[SAMPLES * MOST_INPUTS], y[SAMPLES], lower[MOST_INPUTS], upper[MOST_INPUTS];
    uint64_t seed = d;
    for (size_t e = 0; e < SAMPLES * d; e++)
        x[e] = normal(&seed);
    for (size_t e = 0; e < TEACHERS * d; e++) { /* a sigmoid's teachers are corners of the box */
        teacher[e] = copysign(size, e % d < TEACHERS ? (e % d == e / d) - 0.5 : normal(&seed));
        lower[e % d] = -(upper[e % d] = size);
    }
    cpgd_model *model;
    cpgd_manifold *base;
    cpgd_loss *loss;
    assert_ok(cpgd_model_network(activation, SAMPLES, d, x, &model));
    /* Sigmoids of both signs would have other minimisers, since s(z) + s(-z) = 1. */
    const double masses[] = {1, activation == CPGD_RELU ? -0.7 : 0.7, 1.5};
    assert_ok(cpgd_model_forward(model, TEACHERS, teacher, masses, y));
    assert_ok(activation == CPGD_RELU ? cpgd_manifold_sphere(d - 1, &base)
                                      : cpgd_manifold_box(d, lower, upper, &base));
    assert_ok(cpgd_loss_squared(SAMPLES, y, &loss));
    return assemble(base, model, loss, 1e-4 * SAMPLES);
}

static void check_recovery(cpgd_activation activation, size_t d)
{
    const double size = (activation == CPGD_RELU ? 1 : 3) / sqrt((double)d);
    double teacher[TEACHERS * MOST_INPUTS];
    cpgd_solver *solver = student(activation, d, size, teacher);
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_STATIONARY);
    assert_in_range(cpgd_count(solver, CPGD_COUNT_STEPS), 3, 30);
    const measure *nu = &solver->current;
    size_t heavy = 0; /* the exact minimiser also has atoms of next to no mass */
    for (size_t i = 0; i < nu->count; i++)
        heavy += fabs(nu->masses[i]) > 1e-3 * nu->total_mass;
    assert_in_range(heavy, TEACHERS, 2 * TEACHERS);
    for (size_t t = 0; t < TEACHERS; t++) {
        double nearest = INFINITY;
        for (size_t i = 0; i < nu->count; i++) {
            double distance = 0;
            for (size_t c = 0; c < d; c++)
                distance = hypot(distance, nu->points[i * d + c] - teacher[t * d + c]);
            nearest = fmin(nearest, distance);
        }
        assert_near(nearest, 0, 0.02 * size * sqrt((double)d));
    }
    cpgd_solver_free(solver);
}

static void recovers_small_teachers(void **state)
{
    (void)state;
    check_recovery(CPGD_RELU, 4);
    check_recovery(CPGD_RELU, 10);
    check_recovery(CPGD_SIGMOID, 20);
}

static void threads_change_no_byte(void **state)
{
    (void)state;
    double teacher[TEACHERS * MOST_INPUTS], objectives[2];
    for (size_t threads = 1; threads <= 2; threads++) {
        cpgd_solver *solver = student(CPGD_RELU, 8, sqrt(0.125), teacher);
        cpgd_pool *pool;
        cpgd_outcome outcome;
        assert_ok(cpgd_pool_new(threads, &pool));
        assert_ok(cpgd_set_pool(solver, pool));
        assert_ok(cpgd_solve(solver, &outcome));
        assert_ok(cpgd_objective(solver, &objectives[threads - 1]));
        cpgd_pool_free(pool);
        cpgd_solver_free(solver);
    }
    assert_near(objectives[0], objectives[1], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reaches_the_certified_minimum_in_any_units),
                                       cmocka_unit_test(keeps_the_measure_when_time_runs_out),
                                       cmocka_unit_test(steps_back_from_refusals),
                                       cmocka_unit_test(recovers_small_teachers),
                                       cmocka_unit_test(threads_change_no_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

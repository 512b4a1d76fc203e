/* Tiny lambdas, on a problem whose answer is known: the measure that matches 2n Legendre moments of
 * an even density, at the least next moment, is Gauss's rule with n nodes. */
#include "support/check.h"

enum { NODES = 20, MOMENTS = 2 * NODES, ROOM = 400 };

typedef struct quadrature {
    double length; /* the unit of the coordinate */
    double data[MOMENTS], largest_lambda;
    cpgd_solver *solver;
} quadrature;

/* Writes the moments over the cost of a unit of mass, and returns that cost. */
static double moments(double x, double *phi, double *slopes)
{
    double p[MOMENTS + 1] = {1, x}, rate[MOMENTS + 1] = {0, 1};
    for (size_t k = 2; k <= MOMENTS; k++) {
        const double odd = (double)(2 * k - 1);
        p[k] = (odd * x * p[k - 1] - (double)(k - 1) * p[k - 2]) / (double)k;
        rate[k] = rate[k - 2] + odd * p[k - 1];
    }
    const double cost = 2 + p[MOMENTS];
    for (size_t k = 0; k < MOMENTS; k++) {
        phi[k] = p[k] * sqrt((double)(2 * k + 1)) / cost;
        slopes[k] = (rate[k] * sqrt((double)(2 * k + 1)) - phi[k] * rate[MOMENTS]) / cost;
    }
    return cost;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    const quadrature *q = user;
    for (size_t i = 0; i < count; i++)
        moments(points[i] / q->length, out + i * MOMENTS, (double[MOMENTS]){0});
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const quadrature *q = user;
    for (size_t i = 0; i < count; i++)
        moments(points[i] / q->length, (double[MOMENTS]){0}, out + i * MOMENTS);
    for (size_t e = 0; e < count * MOMENTS; e++)
        out[e] /= q->length;
    return 0;
}

static void pose(quadrature *q, double length, double height, double fraction)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_manifold *line;
    cpgd_model *model;
    cpgd_loss *loss;
    *q = (quadrature){.length = length, .data = {2 * height}};
    assert_ok(cpgd_manifold_box(1, &(double){-length}, &length, &line));
    assert_ok(cpgd_model_custom(&ops, q, 1, MOMENTS, &model));
    assert_ok(cpgd_loss_squared(MOMENTS, q->data, &loss));
    q->solver = solver_of(line, model, loss, 1);
    assert_ok(cpgd_largest_lambda(q->solver, &q->largest_lambda));
    assert_ok(cpgd_set_lambda(q->solver, fraction * q->largest_lambda));
}

/* Gauss's nodes are the roots of the n-th polynomial. Returns the Newton steps so far. */
static double solve_for_gauss(const quadrature *q)
{
    cpgd_outcome outcome;
    double points[ROOM], row[MOMENTS], slopes[MOMENTS];
    assert_ok(cpgd_set_step_limit(q->solver, 40));
    assert_ok(cpgd_solve(q->solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), "optimal");
    assert_int_equal(cpgd_particle_count(q->solver), NODES);
    assert_ok(cpgd_get_particles(q->solver, ROOM, points, NULL));
    for (size_t i = 0; i < NODES; i++) {
        moments(points[i] / q->length, row, slopes);
        assert_near(row[NODES] / slopes[NODES], 0, 1e-7);
    }
    return (double)cpgd_count(q->solver, CPGD_COUNT_NEWTON_STEPS);
}

static void a_cold_start_takes_few_steps_in_any_units(void **state)
{
    (void)state;
    const double units[][2] = {{1, 1}, {1e6, 1}, {1e-6, 1}, {1, 1e6}, {1, 1e-6}};
    double first = 0;
    for (size_t u = 0; u < LENGTH(units); u++) {
        quadrature q;
        pose(&q, units[u][0], units[u][1], 1e-8);
        const double steps = solve_for_gauss(&q);
        first = u ? first : steps;
        assert_in_range(steps, 1, 50);
        assert_near(steps, first, 0.4 * first); /* rounding alone moves it by a quarter */
        cpgd_solver_free(q.solver);
    }
}

static void so_does_a_warm_start_after_a_large_fall(void **state)
{
    (void)state;
    quadrature q;
    cpgd_outcome outcome;
    pose(&q, 1, 1, 0.5);
    assert_ok(cpgd_solve(q.solver, &outcome));
    const double before = (double)cpgd_count(q.solver, CPGD_COUNT_NEWTON_STEPS);
    assert_ok(cpgd_set_lambda(q.solver, 1e-8 * q.largest_lambda));
    assert_in_range(solve_for_gauss(&q) - before, 1, 50);
    cpgd_solver_free(q.solver);
}

static void between_steps_the_objective_has_the_true_lambda(void **state)
{
    (void)state;
    quadrature q;
    pose(&q, 1, 1, 1e-8);
    for (cpgd_outcome outcome = CPGD_RUNNING; outcome == CPGD_RUNNING;) {
        double masses[ROOM], f[MOMENTS], objective = 0;
        assert_ok(cpgd_step(q.solver, &outcome));
        assert_ok(cpgd_get_particles(q.solver, ROOM, NULL, masses));
        assert_ok(cpgd_get_fit(q.solver, MOMENTS, f));
        for (size_t i = 0; i < cpgd_particle_count(q.solver); i++)
            objective += 1e-8 * q.largest_lambda * masses[i];
        for (size_t k = 0; k < MOMENTS; k++)
            objective += pow(f[k] - q.data[k], 2) / 2;
        assert_near(objective_of(q.solver), objective, 1e-12 * objective);
    }
    cpgd_solver_free(q.solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cold_start_takes_few_steps_in_any_units),
        cmocka_unit_test(so_does_a_warm_start_after_a_large_fall),
        cmocka_unit_test(between_steps_the_objective_has_the_true_lambda)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

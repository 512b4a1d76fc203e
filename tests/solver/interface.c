/* What a host reads from a solver, and what it is told when it passes something wrong. */
#include "support/scene.h"

static void the_fit_and_the_first_variation_match_their_definitions(void **state)
{
    (void)state;
    scene s = scene_on(SPHERE);
    s.is_signed = true;
    scene_start(&s, 1);
    const double points[] = {0.6, 0, 0.8, 0, -1, 0}, masses[] = {2, -0.5};
    double f[MOST_FEATURES], g[MOST_FEATURES], phi[2][MOST_FEATURES], rows[3 * MOST_FEATURES];
    double objective, value, gradient[3], loss = 0, wanted[4] = {s.lambda};
    assert_ok(cpgd_set_particles(s.solver, 2, points, masses));
    assert_ok(cpgd_get_fit(s.solver, MOST_FEATURES, f));
    assert_ok(cpgd_objective(s.solver, &objective));
    assert_ok(cpgd_first_variation(s.solver, 1, points, &value, gradient));
    scene_phi(&s, points, phi[0], rows);
    scene_phi(&s, points + 3, phi[1], NULL);
    scene_gradient(&s, f, g);
    for (size_t k = 0; k < s.features; k++) {
        assert_near(f[k], 2 * phi[0][k] - 0.5 * phi[1][k], 1e-14);
        loss += g[k] * g[k] / 2;
        for (size_t a = 0; a < 4; a++)
            wanted[a] += g[k] * (a ? rows[(a - 1) * s.features + k] : phi[0][k]);
    }
    assert_near(objective, loss + 2.5 * s.lambda, 1e-13);
    assert_near(value, wanted[0], 1e-13);
    for (size_t a = 0; a < 3; a++)
        assert_near(gradient[a], wanted[a + 1] - (0.6 * wanted[1] + 0.8 * wanted[3]) * points[a],
                    1e-12);
    scene_end(&s);
}

/* With the zero measure, a line fitted as sparse terms is ordinary least squares. A repeated
 * column and an empty one must not disturb it. */
static void terms_are_fitted_by_least_squares(void **state)
{
    (void)state;
    scene s = scene_on(INTERVAL);
    scene_start(&s, 2);
    size_t starts[MOST_FEATURES + 1] = {0}, indices[3 * MOST_FEATURES];
    double values[3 * MOST_FEATURES], c[6], mean = 0, slope = 0, squares = 0;
    for (size_t k = 0; k < s.features; k++) {
        const double x = (double)k - (double)(s.features - 1) / 2;
        memcpy(indices + 3 * k, (size_t[]){0, 1, 5}, sizeof(size_t[3]));
        memcpy(values + 3 * k, (double[]){1, 1e6 * x, 1}, sizeof(double[3]));
        starts[k + 1] = 3 * k + 3;
        mean += s.data[k] / (double)s.features;
        slope += x * s.data[k];
        squares += x * x;
    }
    assert_ok(cpgd_set_terms(s.solver, 6, starts, indices, values));
    assert_int_equal(cpgd_term_count(s.solver), 6);
    assert_ok(cpgd_get_coefficients(s.solver, 6, c));
    assert_near(c[0] + c[5], mean, 1e-13);
    assert_near(1e6 * c[1], slope / squares, 1e-13);
    assert_refused(cpgd_get_coefficients(s.solver, 5, c), "`capacity`");
    assert_refused(cpgd_set_terms(s.solver, 5, starts, indices, values), "`indices`");
    assert_refused(cpgd_set_terms(s.solver, SIZE_MAX, NULL, NULL, values), "limit");
    values[7] = NAN;
    assert_refused(cpgd_set_terms(s.solver, 6, starts, indices, values), "`values[7]` is NaN");
    scene_end(&s);
}

static void bad_problems_are_refused(void **state)
{
    (void)state;
    scene s = scene_on(SQUARE), other = scene_on(INTERVAL);
    other.features = 7;
    scene_start(&s, 3);
    scene_start(&other, 3);
    cpgd_solver *made;
    assert_refused(cpgd_solver_new(NULL, s.model, s.loss, 1, &made), "`manifold`");
    assert_refused(cpgd_solver_new(s.manifold, NULL, s.loss, 1, &made), "`model`");
    assert_refused(cpgd_solver_new(s.manifold, s.model, NULL, 1, &made), "`loss`");
    assert_refused(cpgd_solver_new(s.manifold, s.model, s.loss, 1, NULL), "`out`");
    assert_refused(cpgd_solver_new(s.manifold, s.model, s.loss, -1, &made), "negative");
    assert_refused(cpgd_solver_new(s.manifold, s.model, s.loss, NAN, &made), "NaN");
    assert_refused(cpgd_solver_new(s.manifold, s.model, other.loss, 1, &made), "features");
    assert_refused(cpgd_solver_new(other.manifold, s.model, s.loss, 1, &made), "coordinates");
    assert_null(made);
    assert_refused(cpgd_set_loss(s.solver, other.loss), "features");
    assert_refused(cpgd_set_lambda(s.solver, INFINITY), "`lambda`");
    assert_refused(cpgd_set_tolerance(s.solver, 0), "tolerance");
    assert_refused(cpgd_set_step_limit(s.solver, 0), "steps");
    assert_refused(cpgd_set_time_limit(s.solver, NAN), "time");
    scene_end(&s);
    scene_end(&other);
}

static void bad_calls_leave_the_measure_alone(void **state)
{
    (void)state;
    scene s = scene_on(TUBE);
    scene_start(&s, 4);
    const double point[] = {0, 1, 0.5}, mass = 2;
    double read[3], out;
    cpgd_outcome outcome;
    assert_ok(cpgd_set_particles(s.solver, 1, point, &mass));
    assert_refused(cpgd_set_particles(s.solver, 1, NULL, &mass), "`points`");
    assert_refused(cpgd_set_particles(s.solver, 1, point, NULL), "`masses`");
    assert_refused(cpgd_set_particles(s.solver, SIZE_MAX / 2, point, &mass), "`count`");
    assert_refused(cpgd_set_particles(s.solver, 1, point, (double[]){-1}), "negative");
    assert_refused(cpgd_set_particles(s.solver, 1, point, (double[]){NAN}), "NaN");
    assert_refused(cpgd_set_particles(s.solver, 1, (double[]){0, NAN, 0}, &mass), "NaN");
    assert_refused(cpgd_set_particles(s.solver, 1, (double[]){1, 1, 0}, &mass), "sphere");
    assert_refused(cpgd_set_particles(s.solver, 1, (double[]){1, 0, 2}, &mass), "box");
    assert_refused(cpgd_get_particles(s.solver, 0, read, &out), "`capacity`");
    assert_refused(cpgd_get_fit(s.solver, 1, &out), "`capacity`");
    assert_refused(cpgd_first_variation(s.solver, 1, point, NULL, NULL), "`values`");
    assert_refused(cpgd_objective(s.solver, NULL), "`out`");
    assert_refused(cpgd_gap(s.solver, NULL, NULL), "`gap`");
    assert_refused(cpgd_solve(s.solver, NULL), "`outcome`");
    assert_refused(cpgd_solve(NULL, &outcome), "`solver`");
    assert_refused(cpgd_step_conic(s.solver, -1, 0), "`alpha`");
    assert_refused(cpgd_step_flow(s.solver, 1, 1, NAN), "`duration`");
    assert_ok(cpgd_get_particles(s.solver, 1, read, &out));
    assert_memory_equal(read, point, sizeof point);
    assert_true(out == mass);
    assert_int_equal(cpgd_particle_count(NULL) + cpgd_count(s.solver, (cpgd_counter)99), 0);
    scene_end(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fit_and_the_first_variation_match_their_definitions),
        cmocka_unit_test(terms_are_fitted_by_least_squares),
        cmocka_unit_test(bad_problems_are_refused),
        cmocka_unit_test(bad_calls_leave_the_measure_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

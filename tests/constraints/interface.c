/* How constraints go with the rest of a solver. */
#include "support/bases.h"

enum { PIXELS = 30 };

static const basis powers = {MONOMIALS, .count = 2};
static const double wanted[] = {7, 100};

/* Two sources, perhaps on a constant. */
static cpgd_solver *blurred(bool has_offset)
{
    double image[PIXELS];
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_model_gaussian(1, (size_t[]){PIXELS}, (double[]){1.5}, &model));
    assert_ok(cpgd_model_forward(model, 2, (double[]){9, 20}, (double[]){5, 3}, image));
    for (size_t k = 0; k < PIXELS; k++)
        image[k] += has_offset;
    assert_ok(cpgd_loss_squared(PIXELS, image, &loss));
    cpgd_solver *solver = solver_of(interval(0, PIXELS), model, loss, 0.02);
    assert_ok(has_offset ? cpgd_add_offsets(solver, 1, NULL) : CPGD_OK);
    return solver;
}

static void assert_meets_the_moments(cpgd_solver *solver)
{
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    const line_atoms found = atoms_in_order(solver);
    assert_near(dot(found.count, found.points, found.masses), wanted[1], 1e-8);
}

static void constraints_can_be_taken_off_again(void **state)
{
    (void)state;
    for (int has_offset = 0; has_offset < 2; has_offset++) {
        cpgd_solver *solver = blurred(has_offset);
        double fit[PIXELS], gap;
        assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
        const double minimum = objective_of(solver);
        const uint64_t steps = cpgd_count(solver, CPGD_COUNT_STEPS);
        constrain(solver, &powers, wanted, wanted);
        assert_int_equal(cpgd_count(solver, CPGD_COUNT_STEPS), steps);
        assert_ok(cpgd_gap(solver, &gap, NULL));
        assert_true(gap > 0.01);
        assert_meets_the_moments(solver);
        assert_ok(cpgd_get_fit(solver, PIXELS, fit));
        assert_ok(cpgd_check_problem(solver));
        assert_true(objective_of(solver) > minimum + 0.01);
        assert_ok(cpgd_set_constraints(solver, NULL, NULL, NULL));
        assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
        assert_near(objective_of(solver), minimum, 1e-12);
        cpgd_solver_free(solver);
    }
}

static void a_multiplier_is_the_slope_of_the_minimum_in_its_bound(void **state)
{
    (void)state;
    cpgd_solver *solver = blurred(true);
    double y[2], minima[2];
    constrain(solver, &powers, wanted, wanted);
    assert_meets_the_moments(solver);
    assert_ok(cpgd_get_multipliers(solver, 2, y, NULL));
    for (size_t side = 0; side < 2; side++) {
        const double moved[] = {wanted[0], wanted[1] + (side ? 0.01 : -0.01)};
        constrain(solver, &powers, moved, moved);
        assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
        minima[side] = objective_of(solver);
    }
    assert_near((minima[0] - minima[1]) / 0.02, y[1], 1e-4 * fabs(y[1]));
    cpgd_solver_free(solver);
}

static void a_solve_in_single_steps_or_on_threads_has_the_same_bytes(void **state)
{
    (void)state;
    line_atoms found[2];
    cpgd_pool *pool;
    assert_ok(cpgd_pool_new(2, &pool));
    for (size_t k = 0; k < 2; k++) {
        cpgd_solver *solver = blurred(false);
        assert_ok(cpgd_set_pool(solver, k ? pool : NULL));
        assert_ok(cpgd_set_step_limit(solver, k ? 1 : 100));
        constrain(solver, &powers, wanted, wanted);
        while (outcome_of(solver) == CPGD_BUDGET_SPENT)
            assert_true(k);
        assert_meets_the_moments(solver);
        found[k] = atoms_in_order(solver);
        cpgd_solver_free(solver);
    }
    assert_memory_equal(found, found + 1, sizeof *found);
    cpgd_pool_free(pool);
}

static void what_does_not_go_with_constraints_is_refused(void **state)
{
    (void)state;
    cpgd_solver *solver = blurred(false);
    cpgd_model *psi = basis_model(&powers);
    cpgd_estimate *estimate;
    double lambda;
    assert_ok(cpgd_estimate_new(&estimate));
    assert_refused(cpgd_set_constraints(solver, psi, (double[]){0, 2}, (double[]){1, 1}),
                   "`lower[1]`");
    assert_refused(cpgd_set_constraints(solver, psi, (double[]){INFINITY, 0}, NULL), "`lower[0]`");
    assert_ok(cpgd_set_constraints(solver, psi, wanted, wanted));
    assert_fails(cpgd_add_offsets(solver, 1, NULL), CPGD_ERROR_STATE, "before the constraints");
    assert_fails(cpgd_set_misfit_bound(solver, 1), CPGD_ERROR_STATE, "other constraints");
    assert_fails(cpgd_largest_lambda(solver, &lambda), CPGD_ERROR_STATE, "without constraints");
    assert_fails(cpgd_estimate_refit(estimate, solver), CPGD_ERROR_STATE, "without constraints");
    assert_meets_the_moments(solver);
    assert_string_equal(cpgd_outcome_name(CPGD_INFEASIBLE), "infeasible");
    cpgd_estimate_free(estimate);
    cpgd_model_free(psi);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constraints_can_be_taken_off_again),
        cmocka_unit_test(a_multiplier_is_the_slope_of_the_minimum_in_its_bound),
        cmocka_unit_test(a_solve_in_single_steps_or_on_threads_has_the_same_bytes),
        cmocka_unit_test(what_does_not_go_with_constraints_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

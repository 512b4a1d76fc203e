/* Problems of moments with classical answers, and moments that no measure has. */
#include "support/bases.h"

#include <gsl/gsl_integration.h>

/* Of all measures with the first 2 n moments of dx, Gauss's has the least next one. */
static void check_quadrature(basis_kind kind, size_t n, double accuracy)
{
    const basis next = {kind, 2 * n, .count = 1}, first = {kind, .count = 2 * n};
    double moments[LARGEST_BASIS] = {2};
    for (size_t k = 0; kind == MONOMIALS && k < 2 * n; k += 2)
        moments[k] = 2 / (double)(k + 1);
    cpgd_solver *solver =
        solver_of(interval(-1, 1), basis_model(&next), linear_loss(1, (double[]){1}), 0);
    constrain(solver, &first, moments, moments);
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    const line_atoms found = atoms_in_order(solver);
    gsl_integration_fixed_workspace *rule =
        gsl_integration_fixed_alloc(gsl_integration_fixed_legendre, n, -1, 1, 0, 0);
    assert_int_equal(found.count, n);
    for (size_t i = 0; i < n; i++) {
        assert_near(found.points[i], gsl_integration_fixed_nodes(rule)[i], accuracy);
        assert_near(found.masses[i], gsl_integration_fixed_weights(rule)[i], accuracy);
    }
    gsl_integration_fixed_free(rule);
    cpgd_solver_free(solver);
}

static void gauss_quadrature_follows_from_its_moments(void **state)
{
    (void)state;
    check_quadrature(LEGENDRE, 30, 1e-10);
    check_quadrature(MONOMIALS, 6, 1e-9);
}

/* With mean 0 and variance 1. The mass is either fixed or the first moment. */
static double largest_tail(double place, double width, bool fixes_mass, double *multipliers)
{
    const basis step = {STEP, 0, 1, place, width},
                powers = {MONOMIALS, fixes_mass, .count = 3U - fixes_mass};
    const double moments[] = {1, 0, 1};
    cpgd_solver *solver =
        solver_of(interval(-6, 6), basis_model(&step), linear_loss(1, (double[]){-1}), 0);
    assert_ok(cpgd_set_total_mass(solver, fixes_mass));
    constrain(solver, &powers, moments + fixes_mass, moments + fixes_mass);
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_ok(cpgd_get_multipliers(solver, powers.count, multipliers + fixes_mass,
                                   fixes_mass ? multipliers : NULL));
    const double probability = -objective_of(solver);
    cpgd_solver_free(solver);
    return probability;
}

/* The bound comes from the parabola ((a x + 1) / (a^2 + 1))^2, which lies above the step. */
static void the_largest_tail_tends_to_the_bound_of_cantelli(void **state)
{
    (void)state;
    const double a = 1.5, bound = 1 / (1 + a * a);
    for (int fixes_mass = 0; fixes_mass < 2; fixes_mass++) {
        double shortfall = INFINITY, y[3];
        for (int digits = 1; digits <= 3; digits++) {
            const double next = bound - largest_tail(a, pow(10, -digits), fixes_mass, y);
            assert_true(next > 0 && next < shortfall / 4);
            shortfall = next;
        }
        assert_near(shortfall, 0, 0.003);
        assert_near(y[0], bound * bound, 0.003);
        assert_near(y[1], 2 * a * bound * bound, 0.003);
        assert_near(y[2], a * a * bound * bound, 0.003);
    }
}

/* The largest mean of at most a unit mass whose second moment is at most `second`. */
static void only_bounds_that_hold_the_measure_back_have_multipliers(void **state)
{
    (void)state;
    const basis mean = {MONOMIALS, 1, .count = 1}, powers = {MONOMIALS, .count = 3};
    cpgd_solver *solver =
        solver_of(interval(-2, 2), basis_model(&mean), linear_loss(1, (double[]){-1}), 0);
    double y[3];
    constrain(solver, &powers, NULL, (double[]){1, 5, 2.25});
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_near(objective_of(solver), -1.5, 1e-9);
    assert_ok(cpgd_get_multipliers(solver, 3, y, NULL));
    assert_near(y[0], 0.75, 1e-6);
    assert_true(y[1] == 0);
    assert_near(y[2], 1 / 3.0, 1e-6);
    constrain(solver, &powers, NULL, (double[]){1, 5, 9});
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_near(objective_of(solver), -2, 1e-9);
    cpgd_solver_free(solver);
}

static void impossible_moments_come_with_their_proof(void **state)
{
    (void)state;
    const basis cube = {MONOMIALS, 3, .count = 1};
    const double cases[][5] = {{1, 0.5, 0.2, 0, 0.1},   /* a negative variance */
                               {1, 0, 0.5, 0, 0.24999}, /* and one of the square */
                               {1, 0, 1.1, 0, 1.3}};    /* a variance too large for the interval */
    for (size_t k = 0; k < 2 * LENGTH(cases); k++) {
        const size_t fixes_mass = k % 2;
        const basis powers = {MONOMIALS, fixes_mass, .count = 5 - fixes_mass};
        const double *moments = cases[k / 2] + fixes_mass;
        cpgd_solver *solver =
            solver_of(interval(-1, 1), basis_model(&cube), linear_loss(1, (double[]){1}), 0);
        double y[5], mu;
        assert_ok(cpgd_set_total_mass(solver, (double)fixes_mass));
        constrain(solver, &powers, moments, moments);
        assert_int_equal(outcome_of(solver), CPGD_INFEASIBLE);
        assert_ok(cpgd_get_multipliers(solver, 5, y, &mu));
        assert_true(basis_least(&powers, y, -1, 1) + mu >= 0);
        assert_true(dot(powers.count, y, moments) + mu < 0);
        assert_non_null(strstr(cpgd_explanation(solver), "multipliers prove"));
        const double possible[] = {1, 0, 1 / 3.0, 0, 0.2};
        constrain(solver, &powers, possible + fixes_mass, possible + fixes_mass);
        assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
        cpgd_solver_free(solver);
    }
}

static void a_tangent_beyond_the_interval_is_infeasible(void **state)
{
    (void)state;
    const basis waves = {FOURIER, 1, .count = 4};
    cpgd_solver *solver =
        solver_of(interval(0.3, 1.2), basis_model(&waves), linear_loss(4, NULL), 1);
    const double lower[] = {1, 3, -INFINITY, -INFINITY},
                 upper[] = {1, INFINITY, INFINITY, INFINITY};
    double y[4];
    assert_ok(cpgd_set_constraints(solver, NULL, lower, upper));
    assert_int_equal(outcome_of(solver), CPGD_INFEASIBLE);
    assert_ok(cpgd_get_multipliers(solver, 4, y, NULL));
    assert_true(y[1] < 0 && y[2] == 0 && y[0] + 3 * y[1] < 0);
    assert_true(basis_least(&waves, y, 0.3, 1.2) >= 1e-6 * (y[0] + 3 * y[1]));
    cpgd_solver_free(solver);
}

/* With signs nothing is positive, so the proof holds only to the tolerance. */
static void equalities_that_contradict_each_other_are_infeasible(void **state)
{
    (void)state;
    const basis powers = {MONOMIALS, .count = 2};
    const double moments[] = {1, 2};
    cpgd_manifold *one = interval(1, 1), *both;
    assert_ok(cpgd_manifold_signed(one, &both));
    cpgd_manifold_free(one);
    cpgd_solver *solver = solver_of(both, basis_model(&powers), linear_loss(2, NULL), 1);
    double y[2];
    assert_ok(cpgd_set_constraints(solver, NULL, moments, moments));
    assert_int_equal(outcome_of(solver), CPGD_INFEASIBLE);
    assert_ok(cpgd_get_multipliers(solver, 2, y, NULL));
    assert_true(fabs(y[0] + y[1]) < -1e-6 * dot(2, y, moments));
    assert_non_null(strstr(cpgd_explanation(solver), "over the tolerance"));
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gauss_quadrature_follows_from_its_moments),
        cmocka_unit_test(the_largest_tail_tends_to_the_bound_of_cantelli),
        cmocka_unit_test(only_bounds_that_hold_the_measure_back_have_multipliers),
        cmocka_unit_test(impossible_moments_come_with_their_proof),
        cmocka_unit_test(equalities_that_contradict_each_other_are_infeasible),
        cmocka_unit_test(a_tangent_beyond_the_interval_is_infeasible)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

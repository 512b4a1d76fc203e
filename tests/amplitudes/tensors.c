/* On a product of signed axes, each factor of a tensor comes out once. */
#include "support/check.h"

enum { SIDE = 2, ORDER = 3, COORDINATES = ORDER * SIDE, ENTRIES = 8 };

/* The outer product of the factors, or with `skipped` under COORDINATES its derivative in that. */
static void outer(const double *x, size_t skipped, double *out)
{
    for (size_t e = 0; e < ENTRIES; e++) {
        out[e] = 1;
        for (size_t factor = 0, rest = e; factor < ORDER; factor++, rest /= SIDE) {
            const size_t k = factor * SIDE + rest % SIDE;
            out[e] *= skipped / SIDE == factor ? (double)(k == skipped) : x[k];
        }
    }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        outer(points + i * COORDINATES, COORDINATES, out + i * ENTRIES);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t e = 0; e < count * COORDINATES; e++)
        outer(points + e - e % COORDINATES, e % COORDINATES, out + e * ENTRIES);
    return 0;
}

/* Two orthogonal terms, whose nuclear norm is the sum of their weights. */
static const double factors[2 * COORDINATES] = {0.6,  0.8, 0.28,  0.96, -0.8, 0.6,
                                                -0.8, 0.6, -0.96, 0.28, 0.6,  0.8};
static const double weights[2] = {3, -2}, lambda = 0.1;

static cpgd_solver *decomposition(void)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_manifold *axes, *two, *three;
    cpgd_model *model;
    cpgd_loss *loss;
    double tensor[ENTRIES];
    assert_ok(cpgd_manifold_signed_axes(SIDE - 1, &axes));
    assert_ok(cpgd_manifold_product(axes, axes, &two));
    assert_ok(cpgd_manifold_product(two, axes, &three));
    cpgd_manifold_free(axes);
    cpgd_manifold_free(two);
    assert_ok(cpgd_model_custom(&ops, NULL, COORDINATES, ENTRIES, &model));
    assert_ok(cpgd_model_forward(model, 2, factors, weights, tensor));
    assert_ok(cpgd_loss_squared(ENTRIES, tensor, &loss));
    return solver_of(three, model, loss, lambda);
}

static void each_term_is_one_atom(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        cpgd_solver *solver = decomposition();
        cpgd_outcome outcome;
        assert_ok(cpgd_set_seed(solver, seed));
        assert_ok(seed ? cpgd_start_random(solver, 40, 5) : CPGD_OK);
        assert_ok(cpgd_solve(solver, &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_int_equal(cpgd_particle_count(solver), 2);
        assert_near(objective_of(solver), lambda * (5 - lambda), 1e-9);
        assert_ok(cpgd_check_problem(solver));
        cpgd_solver_free(solver);
    }
}

static void turning_one_factor_turns_the_sign(void **state)
{
    (void)state;
    cpgd_solver *solver = decomposition();
    double points[3 * COORDINATES], masses[3];
    for (size_t e = 0; e < LENGTH(points); e++) /* atom i has i factors turned */
        points[e] = factors[e % COORDINATES] * (e % COORDINATES / SIDE < e / COORDINATES ? -1 : 1);
    assert_ok(cpgd_set_particles(solver, 3, points, (double[]){1, -4, 2}));
    assert_ok(cpgd_merge(solver, 0.1));
    assert_ok(cpgd_get_particles(solver, 1, NULL, masses));
    assert_near(masses[0], -7, 1e-14);
    assert_ok(cpgd_set_particles(solver, 2, points, (double[]){1, 4}));
    assert_ok(cpgd_merge(solver, 0.1));
    assert_int_equal(cpgd_particle_count(solver), 2);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_term_is_one_atom),
                                       cmocka_unit_test(turning_one_factor_turns_the_sign)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

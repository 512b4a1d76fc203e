/* What a solver with amplitudes shows and does, call by call. */
#include "evaluate/elimination.h"
#include "evaluate/interaction.h"
#include "solver/solver.h"
#include "support/vectors.h"

static vectors small(vector_kernel kernel, size_t rows, size_t numbers)
{
    return (vectors){kernel,
                     kernel == BLURS ? 203 : 13,
                     rows,
                     2,
                     numbers,
                     3,
                     0.1,
                     .separation = kernel == BLURS ? 0.01 : 0.5,
                     .fraction = 0.1};
}

static cpgd_solver *at_the_truth(const vectors *v)
{
    cpgd_solver *solver = vectors_solver(v);
    assert_ok(cpgd_set_amplitudes(solver, v->atoms, v->points, v->amplitudes));
    return solver;
}

static void amplitudes_come_back_as_they_were_set(void **state)
{
    (void)state;
    vectors v = small(ARRIVALS, 2, CPGD_COMPLEX);
    vectors_start(&v, 1);
    cpgd_solver *solver = at_the_truth(&v);
    double points[3], masses[3], amplitudes[3 * 8];
    assert_ok(cpgd_get_particles(solver, 3, points, masses));
    assert_ok(cpgd_get_amplitudes(solver, 3, amplitudes));
    assert_memory_equal(points, v.points, sizeof points);
    for (size_t e = 0; e < LENGTH(amplitudes); e++)
        assert_near(amplitudes[e], v.amplitudes[e], 1e-15 * masses[e / 8]);
    assert_near(masses[1], sqrt(dot(8, v.amplitudes + 8, v.amplitudes + 8)), 1e-14);
    assert_near(objective_of(solver), vectors_objective(&v, solver, NULL), 1e-11);
    assert_ok(cpgd_set_particles(solver, 1, points, (double[]){-2}));
    assert_ok(cpgd_get_amplitudes(solver, 1, amplitudes));
    assert_true(amplitudes[0] == -2 && dot(7, amplitudes + 1, amplitudes + 1) == 0);
    assert_fails(cpgd_slackness(solver, masses, points), CPGD_ERROR_STATE, "plain masses");
    assert_ok(cpgd_check_problem(solver));
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static void shapes_that_do_not_match_are_named(void **state)
{
    (void)state;
    vectors v = small(ARRIVALS, 1, CPGD_REAL);
    vectors_start(&v, 1);
    cpgd_solver *solver;
    cpgd_manifold *both;
    assert_ok(cpgd_manifold_signed(v.manifold, &both));
    assert_refused(cpgd_solver_with_amplitudes(both, v.model, 1, 2, CPGD_REAL, v.loss, 1, &solver),
                   "signed");
    assert_refused(
        cpgd_solver_with_amplitudes(v.manifold, v.model, 1, 2, CPGD_COMPLEX, v.loss, 1, &solver),
        "13 features do not make 1 complex rows");
    assert_refused(
        cpgd_solver_with_amplitudes(v.manifold, v.model, 1, 3, CPGD_REAL, v.loss, 1, &solver),
        "3 snapshots of 13 features, but the loss has 26");
    cpgd_manifold_free(both);
    vectors_end(&v);
}

/* J' is the least rate at which J changes with a new atom, over its directions. */
static void the_first_variation_is_the_least_over_directions(void **state)
{
    (void)state;
    vectors v = small(ARRIVALS, 1, CPGD_REAL);
    vectors_start(&v, 2);
    cpgd_solver *solver = vectors_solver(&v);
    const double x[3] = {1.3, 1.3 - 1e-6, 1.3 + 1e-6}, at_zero = objective_of(solver), mass = 1e-7;
    double values[3], slopes[3], least = INFINITY, largest;
    assert_ok(cpgd_first_variation(solver, 3, x, values, slopes));
    assert_near(slopes[0], (values[2] - values[1]) / 2e-6, 1e-5 * fabs(slopes[0]));
    for (int step = 0; step < 720; step++) {
        const double angle = step * M_PI / 360;
        assert_ok(
            cpgd_set_amplitudes(solver, 1, x, (double[]){mass * cos(angle), mass * sin(angle)}));
        least = fmin(least, (objective_of(solver) - at_zero) / mass);
    }
    assert_near(values[0], least, 1e-4 * fabs(least - v.lambda));
    assert_ok(cpgd_largest_lambda(solver, &largest));
    assert_near(largest, v.lambda / v.fraction, 1e-9 * largest);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static void dense_interaction(cpgd_solver *solver, const double *lengths, size_t size, double *out)
{
    worker *w = cpgd__caller(solver);
    block_matrix k = {0};
    objective_of(solver);
    assert_ok(cpgd__resolve(w));
    if (lengths)
        memcpy(w->space->lengths, lengths, w->problem->coordinates * sizeof *lengths);
    local at = atoms_of(cpgd__measure_of(solver));
    assert_ok(cpgd__local_frames(w, &at));
    assert_ok(cpgd__interaction(w, cpgd__measure_of(solver), &at, 1e-15, &k));
    cpgd__matrix_expand(&k, size, out);
    cpgd__matrix_free(&k);
}

static void k_is_that_of_the_hand_made_sphere(void **state)
{
    (void)state;
    for (size_t turn = 0; turn < 8; turn++) {
        vectors v = small(turn % 2 ? BLURS : ARRIVALS, 1 + turn / 2 % 2, 1 + turn / 4);
        vectors_start(&v, turn);
        cpgd_solver *solver = at_the_truth(&v), *by_hand = vectors_by_hand(&v);
        const measure *nu = cpgd__measure_of(solver);
        const size_t size = v.atoms * (v.size + 1);
        static double own[27 * 27], wanted[27 * 27], weights[2 * 2 * 203];
        cpgd_loss *weighted;
        for (size_t e = 0; e < v.features; e++)
            weights[e] = (double)(e % 5);
        assert_ok(cpgd_loss_weighted(v.loss, weights, &weighted));
        assert_ok(cpgd_set_loss(solver, weighted));
        assert_ok(cpgd_set_loss(by_hand, weighted));
        assert_ok(cpgd_set_particles(by_hand, nu->count, nu->points, nu->masses));
        dense_interaction(solver, NULL, size, own);
        dense_interaction(by_hand, cpgd__caller(solver)->space->lengths, size, wanted);
        assert_int_equal(cpgd__caller(solver)->space->base->has_sparse_rows, v.kernel == BLURS);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j <= i; j++)
                assert_near(own[i * size + j], wanted[i * size + j], 1e-10 * wanted[0]);
        cpgd_loss_free(weighted);
        cpgd_solver_free(by_hand);
        cpgd_solver_free(solver);
        vectors_end(&v);
    }
}

static void eliminated_derivatives_match_differences(void **state)
{
    (void)state;
    vectors v = small(ARRIVALS, 2, CPGD_COMPLEX);
    vectors_start(&v, 3);
    cpgd_solver *solver = at_the_truth(&v);
    objective_of(solver);
    assert_ok(cpgd__resolve(cpgd__caller(solver)));
    measure atoms = {0}, nu = {0};
    elimination without;
    block_matrix k = {0};
    double dense[6 * 6];
    assert_ok(
        cpgd__eliminate(cpgd__caller(solver), cpgd__measure_of(solver), &atoms, &nu, &without));
    worker *w = &without.worker;
    local at = atoms_of(&nu);
    assert_ok(cpgd__local_frames(w, &at));
    assert_ok(cpgd__interaction(w, &nu, &at, 0, &k));
    cpgd__matrix_expand(&k, 6, dense);
    const double step = 1e-7, length = w->space->lengths[0], slope = nu.variation[0];
    const double objective = nu.objective, last[2] = {nu.variation[2], length * nu.gradients[2]};
    for (size_t a = 0; a < 2; a++) {
        double *unknown = a ? nu.points : nu.masses;
        const double before = *unknown;
        *unknown += a ? step * length / nu.masses[0] : step;
        assert_ok(cpgd__evaluate(w, &nu));
        *unknown = before;
        assert_near((nu.objective - objective) / step, a ? at.slopes[0] : slope, 1e-5);
        assert_near((nu.variation[2] - last[0]) / step, dense[24 + a], 1e-4 * dense[0]);
        assert_near((length * nu.gradients[2] - last[1]) / step, dense[30 + a], 1e-4 * dense[0]);
    }
    cpgd__matrix_free(&k);
    cpgd__measure_free(&atoms);
    cpgd__measure_free(&nu);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static void each_step_lowers_j(void **state)
{
    (void)state;
    vectors v = small(ARRIVALS, 1, CPGD_COMPLEX);
    vectors_start(&v, 4);
    cpgd_solver *solver = vectors_solver(&v);
    cpgd_outcome outcome;
    double alpha, beta, gap;
    assert_ok(cpgd_start_grid(solver, (size_t[]){20}, 1));
    assert_int_equal(cpgd_particle_count(solver), 20);
    assert_ok(cpgd_suggest_steps(solver, &alpha, &beta));
    for (int kind = 0; kind < 8; kind++) {
        const double before = objective_of(solver);
        assert_ok(kind == 0   ? cpgd_step_conic(solver, alpha, beta)
                  : kind == 1 ? cpgd_step_mirror(solver, alpha)
                  : kind == 2 ? cpgd_step_flow(solver, alpha, beta, 2)
                  : kind == 3 ? cpgd_birth(solver, 2)
                  : kind == 4 ? cpgd_step_frank_wolfe(solver)
                  : kind == 5 ? cpgd_step_adaptive(solver, 20)
                  : kind == 6 ? cpgd_step_sliding(solver, 5)
                              : cpgd_fine_tune(solver, 1000, &outcome));
        assert_that(vectors_objective(&v, solver, &gap) < before, "step %d", kind);
    }
    assert_near(gap, 0, 1e-4);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

/* With all features in the batch, a stochastic step is the conic one. */
static void minibatches_cover_rows_and_snapshots(void **state)
{
    (void)state;
    enum { SAMPLES = 2 * 2 * 37, SNAPSHOTS = 3, FEATURES = SNAPSHOTS * SAMPLES / 2, SIZE = 12 };
    double inputs[2 * SAMPLES], data[FEATURES], amplitudes[2][2 * SIZE], points[2][4];
    uint64_t seed = 8;
    for (size_t e = 0; e < LENGTH(inputs); e++)
        inputs[e] = normal(&seed), data[e % FEATURES] = normal(&seed);
    cpgd_manifold *circle;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_sphere(1, &circle));
    assert_ok(cpgd_model_network(CPGD_SIGMOID, SAMPLES, 2, inputs, &model));
    assert_ok(cpgd_loss_squared(FEATURES, data, &loss));
    for (size_t k = 0; k < 2; k++) {
        cpgd_solver *solver;
        assert_ok(cpgd_solver_with_amplitudes(circle, model, 2, SNAPSHOTS, CPGD_COMPLEX, loss, 1,
                                              &solver));
        assert_ok(cpgd_set_amplitudes(solver, 2, (double[]){0.6, 0.8, -1, 0}, data));
        assert_ok(k ? cpgd_step_stochastic(solver, 1e-4, 1e-4, FEATURES)
                    : cpgd_step_conic(solver, 1e-4, 1e-4));
        assert_ok(cpgd_get_particles(solver, 2, points[k], NULL));
        assert_ok(cpgd_get_amplitudes(solver, 2, amplitudes[k]));
        cpgd_solver_free(solver);
    }
    assert_true(fabs(amplitudes[0][0] - data[0]) > 1e-4);
    for (size_t e = 0; e < LENGTH(*amplitudes); e++)
        assert_near(amplitudes[1][e] + points[1][e % 4], amplitudes[0][e] + points[0][e % 4],
                    1e-12);
    cpgd_manifold_free(circle);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amplitudes_come_back_as_they_were_set),
        cmocka_unit_test(shapes_that_do_not_match_are_named),
        cmocka_unit_test(the_first_variation_is_the_least_over_directions),
        cmocka_unit_test(k_is_that_of_the_hand_made_sphere),
        cmocka_unit_test(eliminated_derivatives_match_differences),
        cmocka_unit_test(each_step_lowers_j),
        cmocka_unit_test(minibatches_cover_rows_and_snapshots)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

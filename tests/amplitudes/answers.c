/* Minimisers with amplitudes, against direct sums, hand-made spheres and the signed problem. */
#include "support/vectors.h"

static vectors arrivals(size_t snapshots)
{
    return (vectors){ARRIVALS, 64, 1, snapshots, CPGD_COMPLEX, 8, .noise = 0.3, .fraction = 0.1};
}

static cpgd_solver *certified(const vectors *v)
{
    cpgd_solver *solver = vectors_solver(v);
    cpgd_outcome outcome;
    double gap, claimed;
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_gap(solver, &claimed, NULL));
    const double objective = vectors_objective(v, solver, &gap);
    assert_near(objective_of(solver), objective, 1e-12 * objective);
    assert_true(gap <= claimed + 1e-10 && claimed <= 1e-6);
    return solver;
}

static void arrivals_are_certified_for_any_number_of_snapshots(void **state)
{
    (void)state;
    const size_t counts[] = {1, 2, 16, 64};
    for (size_t k = 0; k < LENGTH(counts); k++) {
        vectors v = arrivals(counts[k]);
        vectors_start(&v, k);
        cpgd_solver *solver = certified(&v);
        assert_int_equal(cpgd_amplitude_size(solver), 2 * counts[k]);
        assert_int_equal(cpgd_particle_count(solver), v.atoms);
        for (size_t i = 0; i < v.atoms; i++)
            assert_near(vectors_distance(&v, solver, v.points + i, NULL), 0, 0.01);
        cpgd_solver_free(solver);
        vectors_end(&v);
    }
}

static void arrivals_within_a_beam_are_certified(void **state)
{
    (void)state;
    vectors v = {ARRIVALS, 32, 1, 24, CPGD_COMPLEX, 4, 0.01, .separation = 0.1, .fraction = 1e-3};
    vectors_start(&v, 5);
    cpgd_solver *solver = certified(&v);
    assert_true(cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS) < 150);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static void the_hand_made_sphere_has_the_same_minimum(void **state)
{
    (void)state;
    vectors cases[] = {arrivals(1),
                       {ARRIVALS, 6, 1, 2, CPGD_COMPLEX, 2, .noise = 0.1, .fraction = 0.2},
                       {BLURS, 24, 3, 1, CPGD_REAL, 3, .noise = 0.05, .fraction = 0.05}};
    for (vectors *v = cases; v < cases + LENGTH(cases); v++) {
        vectors_start(v, 9);
        cpgd_solver *solver = certified(v), *by_hand = vectors_by_hand(v);
        cpgd_outcome outcome;
        assert_ok(cpgd_solve(by_hand, &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_near(objective_of(solver), objective_of(by_hand), 1e-9 * objective_of(solver));
        cpgd_solver_free(by_hand);
        cpgd_solver_free(solver);
        vectors_end(v);
    }
}

static void a_dipole_is_found_with_its_direction(void **state)
{
    (void)state;
    vectors v = {DIPOLES, 60, 3, 1, CPGD_REAL, 1, .noise = 0.01, .fraction = 0.05};
    vectors_start(&v, 3);
    cpgd_solver *solver = certified(&v);
    double found[3];
    assert_near(vectors_distance(&v, solver, v.points, found), 0, 0.005);
    const double *truth = v.amplitudes;
    assert_near(dot(3, found, truth) / sqrt(dot(3, found, found) * dot(3, truth, truth)), 1, 1e-3);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static void one_component_is_the_signed_problem(void **state)
{
    (void)state;
    vectors v = {BLURS, 80, 1, 1, CPGD_REAL, 6, .noise = 0.05, .fraction = 0.03};
    vectors_start(&v, 2);
    cpgd_solver *solver = certified(&v), *signed_solver;
    cpgd_manifold *both;
    cpgd_outcome outcome;
    assert_ok(cpgd_manifold_signed(v.manifold, &both));
    assert_ok(cpgd_solver_new(both, v.model, v.loss, v.lambda, &signed_solver));
    assert_ok(cpgd_solve(signed_solver, &outcome));
    assert_near(objective_of(solver), objective_of(signed_solver), 1e-12 * objective_of(solver));
    cpgd_manifold_free(both);
    cpgd_solver_free(signed_solver);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

/* Snapshots that are multiples of one image, by a unit vector, have that image's minimum. The
 * built-in model brings its own scan and K. */
static void a_built_in_model_serves_several_frames(void **state)
{
    (void)state;
    enum { SIDE = 20, AREA = SIDE * SIDE, FRAMES = 3 };
    const double shares[FRAMES] = {2.0 / 7, -3.0 / 7, 6.0 / 7};
    static double image[AREA], frames[FRAMES * AREA];
    cpgd_manifold *box, *both;
    cpgd_model *model;
    cpgd_loss *one, *all;
    cpgd_solver *solver;
    uint64_t seed = 4;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box));
    assert_ok(cpgd_manifold_signed(box, &both));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){1.2, 1.2}, &model));
    assert_ok(cpgd_model_forward(model, 3, (double[]){5, 6, 7.5, 7, 14, 12},
                                 (double[]){40, 30, -50}, image));
    for (size_t k = 0; k < AREA; k++)
        image[k] += 0.1 * normal(&seed);
    for (size_t e = 0; e < LENGTH(frames); e++)
        frames[e] = shares[e / AREA] * image[e % AREA];
    assert_ok(cpgd_loss_squared(AREA, image, &one));
    assert_ok(cpgd_loss_squared(LENGTH(frames), frames, &all));
    assert_ok(cpgd_solver_with_amplitudes(box, model, 1, FRAMES, CPGD_REAL, all, 0.06, &solver));
    const double minimum = solve_and_free(solver_of(both, model, one, 0.06));
    assert_near(solve_and_free(solver), minimum, 1e-9 * minimum);
    cpgd_manifold_free(box);
    cpgd_loss_free(all);
}

static int same_squares(void *user, size_t first, size_t length, const double *f, double *values,
                        double *slopes, double *curvatures)
{
    const vectors *v = user;
    for (size_t k = 0; k < length; k++) {
        slopes[k] = f[k] - v->data[first + k];
        values[k] = slopes[k] * slopes[k] / 2;
        if (curvatures)
            curvatures[k] = 1;
    }
    return 0;
}

/* Nothing says that a user's loss is quadratic, so its amplitudes are not eliminated. */
static void weights_that_differ_between_snapshots_give_one_minimum(void **state)
{
    (void)state;
    for (size_t snapshots = 3; snapshots <= 12; snapshots *= 4) {
        vectors v = {ARRIVALS, 16, 1, snapshots, CPGD_COMPLEX, 3, .noise = 0.2, .fraction = 0.1};
        vectors_start(&v, 6);
        const cpgd_loss_ops ops = {sizeof ops, .pointwise = same_squares};
        cpgd_loss *losses[2] = {v.loss}, *weighted;
        double weights[12 * 32], minima[2];
        for (size_t e = 0; e < v.features; e++)
            weights[e] = e < 2 * v.samples ? 1 : (double)(e % 7) / 3;
        assert_ok(cpgd_loss_custom(&ops, &v, v.features, losses + 1));
        for (size_t k = 0; k < 2; k++) {
            cpgd_solver *solver = vectors_solver(&v);
            assert_ok(cpgd_loss_weighted(losses[k], weights, &weighted));
            assert_ok(cpgd_set_loss(solver, weighted));
            cpgd_loss_free(weighted);
            minima[k] = solve_and_free(solver);
        }
        assert_near(minima[0], minima[1], 1e-9 * minima[0]);
        cpgd_loss_free(losses[1]);
        vectors_end(&v);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrivals_are_certified_for_any_number_of_snapshots),
        cmocka_unit_test(arrivals_within_a_beam_are_certified),
        cmocka_unit_test(the_hand_made_sphere_has_the_same_minimum),
        cmocka_unit_test(a_dipole_is_found_with_its_direction),
        cmocka_unit_test(one_component_is_the_signed_problem),
        cmocka_unit_test(a_built_in_model_serves_several_frames),
        cmocka_unit_test(weights_that_differ_between_snapshots_give_one_minimum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Stochastic, delayed and adaptive steps, conditional gradient and fine tuning. */
#include "step/problems.h"

static void a_whole_batch_is_a_conic_step(void **state)
{
    (void)state;
    for (int d = 0; d < DOMAINS; d++) {
        example *e = example_new((recipe){(domain)d, LOGISTIC, .features = 70, .terms = d % 2});
        assert_ok(cpgd_set_retraction(e->solver, CPGD_RETRACTION_CANONICAL));
        assert_ok(cpgd_start_random(e->solver, 9, 1));
        const cloud start = cloud_of(e->solver);
        for (int k = 0; k < 3; k++)
            assert_ok(cpgd_step_conic(e->solver, 0.01, 0.01));
        const cloud wanted = cloud_of(e->solver);
        set_cloud(e->solver, &start);
        for (int k = 0; k < 3; k++)
            assert_ok(cpgd_step_stochastic(e->solver, 0.01, 0.01, k ? 70 : SIZE_MAX));
        const cloud got = cloud_of(e->solver);
        assert_near(cloud_distance(&got, &wanted), 0, 1e-12);
        example_free(e);
    }
}

/* The logarithm of a mass and a point inside a box are linear in the estimate. The sizes leave
 * remainders, so the parts differ in length. */
static void minibatches_are_unbiased(void **state)
{
    (void)state;
    enum { DRAWS = 2000 };
    const size_t batches[] = {1, 11, 35, 52};
    example *e = example_new((recipe){SIGNED_BOX, .features = 53});
    const cloud start = {2, {0.1, -0.2, 0.3, 0.4}, {0.5, -0.7}};
    set_cloud(e->solver, &start);
    assert_ok(cpgd_step_conic(e->solver, 1e-4, 1e-4));
    const cloud exact = cloud_of(e->solver);
    for (size_t b = 0; b < LENGTH(batches); b++) {
        double sums[6] = {0}, squares[6] = {0}, got[6];
        for (int draw = 0; draw < DRAWS; draw++) {
            set_cloud(e->solver, &start);
            assert_ok(cpgd_step_stochastic(e->solver, 1e-4, 1e-4, batches[b]));
            assert_ok(cpgd_get_particles(e->solver, 2, got, got + 4));
            for (size_t k = 0; k < 6; k++) {
                const double error =
                    k < 4 ? got[k] - exact.points[k] : log(got[k] / exact.masses[k - 4]);
                sums[k] += error;
                squares[k] += error * error;
            }
        }
        for (size_t k = 0; k < 6; k++) {
            assert_true(squares[k] > 1e-12);
            assert_near(sums[k], 0, 4 * sqrt(squares[k]));
        }
    }
    example_free(e);
}

static cloud after_batches(uint64_t seed, bool watched)
{
    example *e = example_new((recipe){SPHERE, .features = 200});
    double gap;
    assert_ok(cpgd_set_seed(e->solver, seed));
    assert_ok(cpgd_start_grid(e->solver, (size_t[]){2, 4}, 1));
    for (int k = 0; k < 5; k++) {
        e->entries = 0;
        assert_ok(cpgd_step_stochastic(e->solver, 1e-3, 1e-3, 40));
        assert_int_equal(e->entries, 8 * 40);
        if (watched && k == 2)
            assert_ok(cpgd_gap(e->solver, &gap, NULL));
    }
    const cloud end = cloud_of(e->solver);
    example_free(e);
    return end;
}

static void minibatches_are_seeded_and_cost_only_the_batch(void **state)
{
    (void)state;
    const cloud first = after_batches(5, false), again = after_batches(5, true);
    const cloud other = after_batches(6, false);
    assert_true(cloud_distance(&first, &again) == 0 && cloud_distance(&first, &other) > 1e-4);
}

static void minibatches_descend_with_unpenalised_terms(void **state)
{
    (void)state;
    enum { STEPS = 1000 };
    example *e = example_new((recipe){TORUS, .features = 96, .lambda = 3, .terms = true});
    const double optimum = optimum_of(e->solver);
    double alpha, beta;
    assert_ok(cpgd_start_grid(e->solver, (size_t[]){5, 5}, 1));
    assert_ok(cpgd_suggest_steps(e->solver, &alpha, &beta));
    const double excess = objective_of(e->solver) - optimum;
    e->entries = 0;
    for (int k = 0; k < STEPS; k++)
        assert_ok(cpgd_step_stochastic(e->solver, alpha, beta, 32));
    assert_true(e->entries <= (size_t)2 * STEPS * 25 * 32);
    assert_near(objective_of(e->solver), optimum, 2e-3 * excess);
    example_free(e);
}

/* With the points fixed and grad R held, several steps are one long one. */
static void delayed_steps_reuse_the_gradient(void **state)
{
    (void)state;
    cpgd_solver *delayed = talk_solver(), *plain = talk_solver();
    assert_ok(cpgd_step_delayed(delayed, 0.002, 0, 5));
    assert_int_equal(cpgd_count(delayed, CPGD_COUNT_LOSS_CALLS), 2);
    assert_ok(cpgd_step_mirror(plain, 0.01));
    assert_ok(cpgd_step_delayed(delayed, 1, 1, 0));
    assert_ok(cpgd_step_delayed(delayed, 0.01, 0.01, 1));
    assert_ok(cpgd_step_conic(plain, 0.01, 0.01));
    const cloud got = cloud_of(delayed), wanted = cloud_of(plain);
    assert_near(cloud_distance(&got, &wanted), 0, 1e-13);
    for (int k = 0; k < 1500; k++)
        assert_ok(cpgd_step_delayed(delayed, 0.0025, 0.002, 4));
    assert_near(objective_of(delayed), TALK_OPTIMUM, 1e-5);

    /* Held at the zero measure, J' is a fixed landscape, and a point slides to its minimum. */
    double value, slope[2];
    assert_ok(cpgd_set_particles(delayed, 1, (double[]){2.3, 2.3}, (double[]){0}));
    assert_ok(cpgd_step_delayed(delayed, 0, 0.005, 200));
    assert_ok(cpgd_first_variation(delayed, 1, cloud_of(delayed).points, &value, slope));
    assert_near(hypot(slope[0], slope[1]), 0, 1e-9);
    cpgd_solver_free(delayed);
    cpgd_solver_free(plain);
}

static cpgd_status adaptive(cpgd_solver *solver)
{
    return cpgd_step_adaptive(solver, 20);
}

static cpgd_status sliding(cpgd_solver *solver)
{
    return cpgd_step_sliding(solver, 20);
}

/* Takes steps, none of which may raise J, until J is within `excess` of the optimum. */
static void expect_arrival(example *e, cpgd_status (*step)(cpgd_solver *), int most, double excess)
{
    const double optimum = optimum_of(e->solver);
    double before = objective_of(e->solver);
    for (int k = 0; before > optimum * (1 + excess); k++) {
        assert_that(k < most, "domain %d, loss %d: J is %.12g, not %.12g", e->recipe.domain,
                    e->recipe.fit, before, optimum);
        assert_ok(step(e->solver));
        const double after = objective_of(e->solver);
        assert_true(after <= before * (1 + 1e-12) && after >= optimum * (1 - 1e-6));
        before = after;
    }
    example_free(e);
}

static example *varied(int k)
{
    const fit fits[DOMAINS] = {POISSON, COUPLED, LOGISTIC, SQUARED, LOGISTIC};
    return example_new((recipe){(domain)k, fits[k], .features = 20, .lambda = 1,
                                .terms = k % 3 == 1, .amplitude = k % 2 ? 1e6 : 1e-6,
                                .unit = k == BOX ? 1e-4 : 1});
}

static void adaptive_steps_need_no_sizes(void **state)
{
    (void)state;
    for (int k = 0; k < DOMAINS; k++) {
        example *e = varied(k);
        assert_ok(cpgd_start_low_discrepancy(e->solver, 150, 1 / e->recipe.amplitude));
        expect_arrival(e, adaptive, 50, 1e-2);
    }
}

static void conditional_gradient_reaches_the_optimum(void **state)
{
    (void)state;
    for (int k = 0; k < DOMAINS; k++) {
        expect_arrival(varied(k), cpgd_step_frank_wolfe, 200, 4e-2);
        expect_arrival(varied(k), sliding, 40, 1e-7);
    }
}

/* From zero, the best mass at the minimum of J' is -J' / |phi|^2. */
static void the_first_atom_is_at_the_global_minimum(void **state)
{
    (void)state;
    enum { NODES = 150 * 150 };
    static double nodes[NODES][2], values[NODES];
    cpgd_solver *solver = talk_solver();
    assert_ok(cpgd_start_grid(solver, (size_t[]){150, 150}, 0));
    assert_ok(cpgd_get_particles(solver, NODES, *nodes, NULL));
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    assert_ok(cpgd_first_variation(solver, NODES, *nodes, values, NULL));
    assert_ok(cpgd_step_frank_wolfe(solver));
    const cloud one = cloud_of(solver);
    assert_int_equal(one.count, 1);
    assert_ok(cpgd_step_frank_wolfe(solver));
    const cloud two = cloud_of(solver);
    assert_int_equal(two.count, 2);
    assert_memory_equal(two.points, one.points, 2 * sizeof(double));

    double value, slope[2];
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    assert_ok(cpgd_first_variation(solver, 1, one.points, &value, slope));
    for (size_t i = 0; i < NODES; i++)
        assert_true(value <= values[i]);
    assert_near(hypot(slope[0], slope[1]), 0, 1e-6);
    assert_near(one.masses[0], -value / 25, 1e-7);

    set_cloud(solver, &two); /* where zero is optimal, the step goes there */
    assert_ok(cpgd_set_lambda(solver, 100));
    for (int k = 0; k < 2; k++)
        assert_ok(cpgd_step_frank_wolfe(solver));
    assert_ok(sliding(solver));
    assert_int_equal(cpgd_particle_count(solver), 0);
    cpgd_solver_free(solver);
}

static void sliding_needs_one_round_for_each_spike(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    for (size_t k = 1; k <= 3; k++) {
        assert_ok(cpgd_step_sliding(solver, 100));
        assert_int_equal(cpgd_particle_count(solver), k);
    }
    assert_near(objective_of(solver), TALK_OPTIMUM, 1e-10);
    cpgd_solver_free(solver);
}

static void fine_tuning_finishes_other_methods(void **state)
{
    (void)state;
    cpgd_outcome outcome;
    for (int on_grid = 0; on_grid < 2; on_grid++) {
        cpgd_solver *solver = talk_solver();
        if (!on_grid)
            assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
        for (int k = 0; k < (on_grid ? 200 : 8); k++)
            assert_ok(on_grid ? cpgd_step_mirror(solver, 0.01) : cpgd_step_frank_wolfe(solver));
        assert_true(objective_of(solver) > 1.001 * TALK_OPTIMUM);
        assert_ok(cpgd_fine_tune(solver, 1, &outcome));
        assert_int_equal(outcome, CPGD_BUDGET_SPENT);
        assert_ok(cpgd_fine_tune(solver, 5000, &outcome));
        assert_int_equal(outcome, CPGD_STATIONARY);
        assert_int_equal(cpgd_particle_count(solver), 3);
        assert_near(objective_of(solver), TALK_OPTIMUM, 1e-10);
        assert_ok(cpgd_set_tolerance(solver, 1e-30));
        assert_ok(cpgd_fine_tune(solver, SIZE_MAX, &outcome));
        assert_int_equal(outcome, CPGD_STALLED);
        cpgd_solver_free(solver);
    }
}

/* An atom that leans on a wall is at rest although the slope of J' there is not zero. */
static void fine_tuning_returns_to_an_optimum_on_a_wall(void **state)
{
    (void)state;
    const domain domains[] = {BOX, SIGNED_BOX, OWN_BOX};
    size_t leaning[LENGTH(domains)] = {0};
    for (size_t k = 0; k < 4 * LENGTH(domains); k++) {
        example *e = example_new(
            (recipe){domains[k / 4], .seed = k, .features = 20, .lambda = 3, .terms = k % 2});
        cpgd_outcome outcome;
        assert_ok(cpgd_solve(e->solver, &outcome));
        const double optimum = objective_of(e->solver);
        cloud disturbed = cloud_of(e->solver);
        for (size_t i = 0; i < disturbed.count; i++) {
            disturbed.masses[i] *= i % 2 ? 1.2 : 0.9;
            leaning[k / 4] +=
                fabs(disturbed.points[2 * i]) == 1 || fabs(disturbed.points[2 * i + 1]) == 1;
        }
        set_cloud(e->solver, &disturbed);
        assert_ok(cpgd_set_tolerance(e->solver, 1e-4));
        assert_ok(cpgd_fine_tune(e->solver, 20000, &outcome));
        assert_int_equal(outcome, CPGD_STATIONARY);
        assert_near(objective_of(e->solver), optimum, 1e-5 * optimum);
        example_free(e);
    }
    assert_true(leaning[0] && leaning[1] && leaning[2]);
}

static int bell(void *user, size_t axis, size_t count, const double *offsets, double *values,
                double *slopes)
{
    (void)user, (void)axis;
    for (size_t j = 0; j < count; j++) {
        values[j] = exp(-offsets[j] * offsets[j] / 8);
        slopes[j] = -offsets[j] / 4 * values[j];
    }
    return 0;
}

/* Conic steps alone take thousands here. A profile that declares a kink gets no Newton steps. */
static void fine_tuning_is_quick_on_close_atoms(void **state)
{
    (void)state;
    enum { SAMPLES = 32 };
    const double truth[] = {14.6, 17.1, 19.4}, masses[] = {900, 600, 1100}, start[] = {14, 17, 20};
    double y[SAMPLES], found[3];
    cpgd_manifold *line;
    cpgd_model *blur;
    cpgd_loss *loss;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){SAMPLES}, &line));
    for (int kinked = 0; kinked < 2; kinked++) {
        const cpgd_profile_ops ops = {sizeof ops, .evaluate = bell,
                                      .flags = kinked ? CPGD_NONSMOOTH : 0};
        assert_ok(cpgd_model_separable(&ops, NULL, 1, (size_t[]){SAMPLES}, NULL, NULL, &blur));
        assert_ok(cpgd_model_forward(blur, 3, truth, masses, y));
        assert_ok(cpgd_loss_squared(SAMPLES, y, &loss));
        assert_ok(cpgd_solver_new(line, blur, loss, 0.1, &solver));
        assert_ok(cpgd_set_tolerance(solver, 1e-4));
        assert_ok(cpgd_set_particles(solver, 3, start, masses));
        assert_ok(cpgd_fine_tune(solver, 400, &outcome));
        assert_int_equal(outcome, CPGD_STATIONARY);
        assert_int_equal(cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS) == 0, kinked);
        assert_ok(cpgd_get_particles(solver, 3, found, NULL));
        for (size_t i = 0; i < 3; i++)
            assert_near(found[i], truth[i], 0.02);
        cpgd_solver_free(solver);
        cpgd_model_free(blur);
        cpgd_loss_free(loss);
    }
    cpgd_manifold_free(line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_batch_is_a_conic_step),
        cmocka_unit_test(minibatches_are_unbiased),
        cmocka_unit_test(minibatches_are_seeded_and_cost_only_the_batch),
        cmocka_unit_test(minibatches_descend_with_unpenalised_terms),
        cmocka_unit_test(delayed_steps_reuse_the_gradient),
        cmocka_unit_test(adaptive_steps_need_no_sizes),
        cmocka_unit_test(conditional_gradient_reaches_the_optimum),
        cmocka_unit_test(the_first_atom_is_at_the_global_minimum),
        cmocka_unit_test(sliding_needs_one_round_for_each_spike),
        cmocka_unit_test(fine_tuning_finishes_other_methods),
        cmocka_unit_test(fine_tuning_returns_to_an_optimum_on_a_wall),
        cmocka_unit_test(fine_tuning_is_quick_on_close_atoms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

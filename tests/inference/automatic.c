/* The whole job on simulated data: false alarms, efficiency, coverage and degenerate input. */
#include "inference/scene.h"

/* At most 20 of 100, with a deviation of 4. */
static void pure_noise_gives_atoms_at_the_stated_rate(void **state)
{
    (void)state;
    uint64_t seed = 1;
    scene all[] = {spots(2, 24, 1.2, false), tones(60, 100, 5, &seed)};
    assert_ok(cpgd_add_background(all[0].solver, 2, all[0].shape, (double[]){12, 12}));
    for (scene *s = all; s < all + LENGTH(all); s++) {
        size_t alarms = 0;
        assert_ok(cpgd_estimate_set_false_alarms(s->estimate, 0.2));
        for (int trial = 0; trial < 100; trial++) {
            simulate(s, 0, NULL, NULL, 50, 3, &seed);
            alarms += solve(s) > 0;
        }
        assert_in_range(alarms, 3, 28);
        scene_free(s);
    }
}

static void skewed_noise_does_not_raise_the_rate(void **state)
{
    (void)state;
    uint64_t seed = 5;
    scene s = spots(2, 32, 1, false);
    assert_ok(cpgd_add_offsets(s.solver, 1, NULL));
    size_t alarms = 0;
    for (int trial = 0; trial < 60; trial++) {
        for (size_t k = 0; k < s.features; k++) /* a gamma law of shape 2 */
            s.data[k] = -log(uniform(&seed, 0, 1)) - log(uniform(&seed, 0, 1));
        use_data(&s);
        alarms += solve(&s) > 0;
    }
    assert_in_range(alarms, 0, 4);
    scene_free(&s);
}

enum { SOURCES = 30, TRIALS = 20 };

/* The root mean square of all errors of position, and of mass, over their standard errors. */
static void measure_coverage(scene *s, double mass, bool shot_noise, double *rms, double *ratios)
{
    uint64_t seed = 2;
    double points[SOURCES], masses[SOURCES], sums[3] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < SOURCES; i++) {
            points[i] = 30 * (double)i + uniform(&seed, 12, 18);
            masses[i] = mass;
        }
        simulate(s, SOURCES, points, masses, 25, 0, NULL);
        for (size_t k = 0; k < s->features; k++)
            s->data[k] += (shot_noise ? sqrt(s->data[k]) : 1) * normal(&seed);
        use_data(s);
        assert_in_range(solve(s), SOURCES, SOURCES + 1);
        for (size_t j = 0; j < SOURCES; j++) {
            const size_t i = nearest(s, points[j]);
            const double miss = answer(s, CPGD_ESTIMATE_POINTS, i) - points[j];
            const double excess = answer(s, CPGD_ESTIMATE_MASSES, i) - mass;
            sums[0] += pow(miss / answer(s, CPGD_ESTIMATE_POINT_ERRORS, i), 2);
            sums[1] += pow(excess / answer(s, CPGD_ESTIMATE_MASS_ERRORS, i), 2);
            sums[2] += miss * miss;
        }
    }
    for (size_t k = 0; k < 3; k++)
        *(k < 2 ? ratios + k : rms) = sqrt(sums[k] / (SOURCES * TRIALS));
}

static void separate_sources_reach_the_bound_and_errors_cover(void **state)
{
    (void)state;
    for (int shot_noise = 0; shot_noise < 2; shot_noise++) {
        const double mass = shot_noise ? 2000 : 60, width = sqrt(1.5 * 1.5 + 1.0 / 12);
        scene s = spots(1, 900, 1.5, false);
        assert_ok(cpgd_add_background(s.solver, 1, s.shape, &(double){300}));
        double rms, ratios[2];
        measure_coverage(&s, mass, shot_noise, &rms, ratios);
        assert_near(ratios[0], 1, 0.12);
        assert_near(ratios[1], 1, 0.12);
        if (!shot_noise)
            assert_near(rms / (sqrt(4 * sqrt(M_PI) * pow(width, 3)) / mass), 1, 0.1);
        scene_free(&s);
    }
}

static void weigh(scene *s, double weight)
{
    double weights[MOST_FEATURES];
    for (size_t k = 0; k < s->features; k++)
        weights[k] = k % 10 ? weight : 0;
    cpgd_loss *base, *loss;
    assert_ok(cpgd_loss_squared(s->features, s->data, &base));
    assert_ok(cpgd_loss_weighted(base, weights, &loss));
    assert_ok(cpgd_set_loss(s->solver, loss));
    assert_ok(cpgd_set_particles(s->solver, 0, NULL, NULL));
    cpgd_loss_free(base);
    cpgd_loss_free(loss);
}

static void a_strong_line_and_the_scale_of_error_bars_change_nothing(void **state)
{
    (void)state;
    uint64_t seed = 3;
    scene s = tones(500, 100, 2, &seed);
    simulate(&s, 2, (double[]){0.7, 1, 1.3, 2}, (double[]){1e3, 1}, 5, 1, &seed);
    for (int power = -6; power <= 6; power += 6) {
        weigh(&s, pow(100, power));
        assert_int_equal(solve(&s), 2);
        const size_t weak = nearest(&s, 1.3);
        assert_near(answer(&s, CPGD_ESTIMATE_NOISE, 0) / pow(10, power), 1, 0.1);
        assert_near(answer(&s, CPGD_ESTIMATE_MASSES, weak), 1, 0.2);
        assert_near(answer(&s, CPGD_ESTIMATE_MASS_ERRORS, weak), sqrt(2.0 / 450), 0.01);
    }
    scene_free(&s);
}

static void noise_free_data_come_back_exactly(void **state)
{
    (void)state;
    scene s = spots(2, 32, 1.3, false);
    const double points[] = {5.2, 7.9, 16.4, 20.1, 19.3, 21.7, 31.6, 0.8};
    const double masses[] = {100, 3, 40, 700};
    simulate(&s, 4, points, masses, 1000, 0, NULL);
    assert_ok(cpgd_add_background(s.solver, 2, s.shape, (double[]){16, 16}));
    assert_int_equal(solve(&s), 4);
    for (size_t j = 0; j < 4; j++) {
        const size_t i = nearest(&s, points[2 * j]);
        assert_near(answer(&s, CPGD_ESTIMATE_POINTS, 2 * i + 1), points[2 * j + 1], 1e-6);
        assert_near(answer(&s, CPGD_ESTIMATE_MASSES, i), masses[j], 1e-5);
    }
    scene_free(&s);
}

static void constant_data_and_one_observation_give_no_atoms(void **state)
{
    (void)state;
    const size_t sides[] = {1, 2, 20};
    const double levels[] = {0, 0.1, 7e9};
    for (size_t n = 0; n < 9; n++) {
        scene s = spots(2, sides[n % 3], 1, true);
        simulate(&s, 0, NULL, NULL, levels[n / 3], 0, NULL);
        assert_ok(cpgd_add_background(s.solver, 2, s.shape, (double[]){10, 10}));
        assert_int_equal(solve(&s), 0);
        assert_near(answer(&s, CPGD_ESTIMATE_FIT, 0), levels[n / 3], 1e-12 * levels[n / 3]);
        assert_true(isinf(answer(&s, CPGD_ESTIMATE_NOISE, 0)) == (s.features == 1));
        scene_free(&s);
    }
}

static int cancel_at(void *user, size_t step, double objective, double gap)
{
    (void)step;
    (void)objective;
    (void)gap;
    return --*(int *)user == 0;
}

static void a_cancelled_run_still_has_an_answer(void **state)
{
    (void)state;
    uint64_t seed = 4;
    scene s = spots(1, 100, 2, false);
    simulate(&s, 1, &(double){40}, &(double){500}, 0, 1, &seed);
    int steps = 2;
    cpgd_outcome outcome;
    assert_ok(cpgd_set_progress(s.solver, cancel_at, &steps));
    assert_ok(cpgd_estimate_solve(s.estimate, s.solver, &outcome));
    assert_true(outcome == CPGD_CANCELLED && steps == 0);
    assert_near(answer(&s, CPGD_ESTIMATE_MASSES, nearest(&s, 40)), 500, 15);
    scene_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pure_noise_gives_atoms_at_the_stated_rate),
        cmocka_unit_test(skewed_noise_does_not_raise_the_rate),
        cmocka_unit_test(separate_sources_reach_the_bound_and_errors_cover),
        cmocka_unit_test(a_strong_line_and_the_scale_of_error_bars_change_nothing),
        cmocka_unit_test(noise_free_data_come_back_exactly),
        cmocka_unit_test(constant_data_and_one_observation_give_no_atoms),
        cmocka_unit_test(a_cancelled_run_still_has_an_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The automatic solver and its certificate, on problems that are checked by brute force. */
#include "support/scene.h"

enum { ROOM = 200 };

static void solve_truly(const scene *s)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(s->solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), "optimal");
    assert_near(scene_gap(s, 6), 0, 1e-6);
}

static void every_domain_is_solved_with_and_without_signs(void **state)
{
    (void)state;
    for (int which = 0; which < 2 * SHAPES; which++) {
        scene s = scene_on((shape)(which / 2));
        s.is_signed = which % 2;
        s.features = 16;
        scene_start(&s, (uint64_t)which);
        solve_truly(&s);
        scene_end(&s);
    }
}

static void every_kernel_is_solved_with_every_loss(void **state)
{
    (void)state;
    for (int which = 0; which < 2 * KERNELS * MISFITS; which++) {
        scene s = scene_on(INTERVAL);
        s.has_offset = which % 2;
        s.kernel = (kernel)(which / 2 % KERNELS);
        s.misfit = (misfit)(which / 2 / KERNELS);
        if (s.kernel == WAVES && s.misfit == COUNTS)
            continue;
        scene_start(&s, (uint64_t)which);
        solve_truly(&s);
        cpgd_certificate kind;
        double gap;
        assert_ok(cpgd_gap(s.solver, &gap, &kind));
        assert_int_equal(kind,
                         s.kernel == PIXELS ? CPGD_CERTIFICATE_BOUNDED : CPGD_CERTIFICATE_SAMPLED);
        scene_end(&s);
    }
}

static void units_change_neither_the_answer_nor_the_work(void **state)
{
    (void)state;
    const shape shapes[] = {LOOP, SQUARE, OWN_SQUARE};
    const double units[][2] = {{1, 1}, {1e6, 1}, {1e-6, 1}, {1, 1e6}, {1, 1e-6}};
    for (size_t n = 0; n < LENGTH(shapes); n++) {
        double objective = 0, steps = 0;
        for (size_t u = 0; u < LENGTH(units); u++) {
            scene s = scene_on(shapes[n]);
            s.domain = domain_of(shapes[n], units[u][0]);
            s.height = units[u][1];
            scene_start(&s, 5);
            solve_truly(&s);
            const double taken = (double)cpgd_count(s.solver, CPGD_COUNT_NEWTON_STEPS);
            objective = u ? objective : objective_of(s.solver);
            steps = u ? steps : taken;
            assert_near(objective_of(s.solver) / (s.height * s.height), objective,
                        1e-8 * objective);
            assert_near(taken, steps, 0.2 * steps + 1);
            scene_end(&s);
        }
    }
}

static void a_large_lambda_or_no_data_leaves_no_atom(void **state)
{
    (void)state;
    for (int which = 0; which < 4; which++) {
        scene s = scene_on(SQUARE);
        s.kernel = which % 2 ? PIXELS : BUMPS;
        s.fraction = 3;
        scene_start(&s, 1);
        if (which >= 2) {
            cpgd_loss *nothing;
            memset(s.data, 0, sizeof s.data);
            assert_ok(cpgd_loss_squared(s.features, s.data, &nothing));
            assert_ok(cpgd_set_loss(s.solver, nothing));
            cpgd_loss_free(nothing);
        }
        solve_truly(&s);
        assert_int_equal(cpgd_particle_count(s.solver), 0);
        assert_ok(cpgd_set_particles(s.solver, 1, (double[]){0.5, 0.5}, (double[]){7}));
        solve_truly(&s);
        assert_int_equal(cpgd_particle_count(s.solver), 0);
        scene_end(&s);
    }
}

static void noise_free_data_is_solved_at_a_tiny_lambda(void **state)
{
    (void)state;
    for (int which = 0; which < 18; which++) {
        scene s = scene_on(which % 2 ? LOOP : INTERVAL);
        s.kernel = PIXELS;
        s.noise = 0;
        s.fraction = pow(10, -6 - which / 2 % 3);
        scene_start(&s, (uint64_t)which);
        solve_truly(&s);
        scene_end(&s);
    }
}

static void signed_noise_at_a_tiny_lambda_ends_honestly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        scene s = scene_on(INTERVAL);
        s.kernel = PIXELS;
        s.is_signed = true;
        s.fraction = 1e-9;
        scene_start(&s, seed);
        cpgd_outcome outcome;
        assert_ok(cpgd_set_step_limit(s.solver, 100));
        assert_ok(cpgd_solve(s.solver, &outcome));
        assert_true(outcome == CPGD_STALLED || outcome == CPGD_BUDGET_SPENT ||
                    (outcome == CPGD_OPTIMAL && scene_gap(&s, 6) <= 1e-6));
        scene_end(&s);
    }
}

static void each_tolerance_is_met_or_the_solver_stalls(void **state)
{
    (void)state;
    scene s = scene_on(TORUS);
    s.kernel = PIXELS;
    scene_start(&s, 2);
    for (int digits = 2; digits <= 18; digits += 4) {
        cpgd_outcome outcome;
        assert_ok(cpgd_set_particles(s.solver, 0, NULL, NULL));
        assert_ok(cpgd_set_tolerance(s.solver, pow(10, -digits)));
        assert_ok(cpgd_solve(s.solver, &outcome));
        assert_int_equal(outcome, digits <= 10 ? CPGD_OPTIMAL : CPGD_STALLED);
        assert_near(scene_gap(&s, 4), 0, pow(10, -fmin(digits, 10)));
    }
    scene_end(&s);
}

/* Far from the optimum too, the gap is an upper bound, and a close one. */
static void the_gap_of_any_measure_is_right(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        scene s = scene_on(seed % 2 ? SPHERE : SQUARE);
        s.kernel = seed % 4 ? WAVES : PIXELS;
        s.is_signed = seed % 3 == 0;
        scene_start(&s, seed);
        cpgd_outcome outcome;
        for (uint64_t step = 0; step < seed / 3; step++)
            assert_ok(cpgd_step(s.solver, &outcome));
        double gap;
        assert_ok(cpgd_gap(s.solver, &gap, NULL));
        const double truth = scene_gap(&s, 6);
        assert_true(gap >= truth * (1 - 1e-9) - 1e-12);
        assert_near(gap, truth, 0.02 * truth + 1e-6);
        scene_end(&s);
    }
}

static void a_warm_start_is_kept_and_saves_work(void **state)
{
    (void)state;
    scene s = scene_on(SQUARE);
    scene_start(&s, 3);
    solve_truly(&s);
    const uint64_t cold = cpgd_count(s.solver, CPGD_COUNT_NEWTON_STEPS);
    double points[2 * ROOM], masses[ROOM];
    assert_ok(cpgd_get_particles(s.solver, ROOM, points, masses));
    assert_ok(cpgd_set_particles(s.solver, cpgd_particle_count(s.solver), points, masses));
    solve_truly(&s);
    assert_int_equal(cpgd_count(s.solver, CPGD_COUNT_NEWTON_STEPS), cold);
    s.lambda *= 0.99;
    assert_ok(cpgd_set_lambda(s.solver, s.lambda));
    assert_true(cpgd_lambda(s.solver) == s.lambda);
    solve_truly(&s);
    assert_true(cpgd_count(s.solver, CPGD_COUNT_NEWTON_STEPS) < 2 * cold);
    scene_end(&s);
}

static void wild_warm_starts_are_mended(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        scene s = scene_on(seed % 2 ? INTERVAL : SQUARE);
        s.is_signed = seed % 3 == 0;
        scene_start(&s, seed);
        const size_t count = seed < 6 ? 3 : ROOM;
        double points[2 * ROOM], masses[ROOM];
        uint64_t draws = seed;
        for (size_t e = 0; e < LENGTH(points); e++) {
            points[e] = seed % 4 == 1 ? 0.25 : uniform(&draws, -1, 1);
            masses[e / 2] = (s.is_signed && e % 4 == 1 ? -1 : 1) * pow(10, uniform(&draws, -30, 9));
        }
        assert_ok(cpgd_set_particles(s.solver, count, points, masses));
        solve_truly(&s);
        scene_end(&s);
    }
}

/* Huber's loss has no curvature at all beyond its knee, where nearly all residuals start. */
static int huber(void *user, size_t first, size_t length, const double *f, double *values,
                 double *slopes, double *curvatures)
{
    const double *data = (const double *)user + first, knee = 0.01;
    for (size_t k = 0; k < length; k++) {
        slopes[k] = fmax(fmin(f[k] - data[k], knee), -knee);
        values[k] = slopes[k] * (f[k] - data[k] - slopes[k] / 2);
        if (curvatures)
            curvatures[k] = fabs(slopes[k]) < knee;
    }
    return 0;
}

static void a_loss_without_curvature_is_solved(void **state)
{
    (void)state;
    const cpgd_loss_ops ops = {sizeof ops, .pointwise = huber};
    for (uint64_t seed = 0; seed < 40; seed++) {
        scene s = scene_on(INTERVAL);
        s.kernel = seed % 2 ? PIXELS : BUMPS;
        s.features = 100;
        s.width = 0.06;
        scene_start(&s, seed);
        cpgd_loss *loss;
        cpgd_outcome outcome;
        assert_ok(cpgd_loss_custom(&ops, s.data, s.features, &loss));
        assert_ok(cpgd_set_loss(s.solver, loss));
        assert_ok(cpgd_set_lambda(s.solver, seed % 2 ? 1e-3 : 5e-3));
        assert_ok(cpgd_solve(s.solver, &outcome));
        assert_string_equal(cpgd_outcome_name(outcome), "optimal");
        cpgd_loss_free(loss);
        scene_end(&s);
    }
}

static void without_a_penalty_nothing_is_certified(void **state)
{
    (void)state;
    scene s = scene_on(LOOP);
    s.noise = 0;
    scene_start(&s, 4);
    const double start = objective_of(s.solver);
    cpgd_outcome outcome;
    cpgd_certificate kind;
    double gap;
    assert_ok(cpgd_set_lambda(s.solver, 0));
    assert_ok(cpgd_solve(s.solver, &outcome));
    assert_ok(cpgd_gap(s.solver, &gap, &kind));
    assert_int_equal(outcome, CPGD_STATIONARY);
    assert_int_equal(kind, CPGD_CERTIFICATE_NONE);
    assert_near(objective_of(s.solver), 0, 1e-8 * start);
    scene_end(&s);
}

static int cancel_at_two(void *user, size_t step, double objective, double gap)
{
    double masses[ROOM];
    assert_true(isfinite(objective) && gap > 0);
    assert_ok(cpgd_get_particles(user, ROOM, NULL, masses));
    assert_int_equal(cpgd_set_lambda(user, 1), CPGD_ERROR_STATE);
    return step == 2;
}

static void limits_and_cancellation_pause_the_solver(void **state)
{
    (void)state;
    scene s = scene_on(SQUARE);
    s.sources = 8;
    scene_start(&s, 6);
    cpgd_outcome outcome;
    assert_ok(cpgd_set_time_limit(s.solver, 1e-12));
    assert_ok(cpgd_solve(s.solver, &outcome));
    assert_int_equal(outcome, CPGD_BUDGET_SPENT);
    assert_ok(cpgd_set_time_limit(s.solver, INFINITY));
    assert_ok(cpgd_set_progress(s.solver, cancel_at_two, s.solver));
    assert_ok(cpgd_solve(s.solver, &outcome));
    assert_int_equal(outcome, CPGD_CANCELLED);
    assert_ok(cpgd_set_progress(s.solver, NULL, NULL));
    assert_ok(cpgd_set_step_limit(s.solver, 1));
    assert_ok(cpgd_solve(s.solver, &outcome));
    assert_int_equal(outcome, CPGD_BUDGET_SPENT);
    assert_int_equal(cpgd_count(s.solver, CPGD_COUNT_STEPS), 4);
    assert_ok(cpgd_set_step_limit(s.solver, 100));
    solve_truly(&s);
    scene_end(&s);
}

static void the_cache_and_a_solver_s_past_change_no_byte(void **state)
{
    (void)state;
    scene s = scene_on(TORUS);
    scene_start(&s, 7);
    double points[3][2 * ROOM] = {{0}}, masses[3][ROOM] = {{0}};
    for (size_t run = 0; run < 3; run++) {
        if (run == 2)
            assert_ok(cpgd_set_cache_limit(s.solver, 0));
        assert_ok(cpgd_set_particles(s.solver, 0, NULL, NULL));
        solve_truly(&s);
        assert_ok(cpgd_get_particles(s.solver, ROOM, points[run], masses[run]));
        assert_memory_equal(points[run], points[0], sizeof *points);
        assert_memory_equal(masses[run], masses[0], sizeof *masses);
    }
    scene_end(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_domain_is_solved_with_and_without_signs),
        cmocka_unit_test(every_kernel_is_solved_with_every_loss),
        cmocka_unit_test(units_change_neither_the_answer_nor_the_work),
        cmocka_unit_test(a_large_lambda_or_no_data_leaves_no_atom),
        cmocka_unit_test(noise_free_data_is_solved_at_a_tiny_lambda),
        cmocka_unit_test(signed_noise_at_a_tiny_lambda_ends_honestly),
        cmocka_unit_test(each_tolerance_is_met_or_the_solver_stalls),
        cmocka_unit_test(the_gap_of_any_measure_is_right),
        cmocka_unit_test(a_warm_start_is_kept_and_saves_work),
        cmocka_unit_test(wild_warm_starts_are_mended),
        cmocka_unit_test(a_loss_without_curvature_is_solved),
        cmocka_unit_test(without_a_penalty_nothing_is_certified),
        cmocka_unit_test(limits_and_cancellation_pause_the_solver),
        cmocka_unit_test(the_cache_and_a_solver_s_past_change_no_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

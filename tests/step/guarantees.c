/* What every step promises: a failure names its cause and changes nothing, and a settled loop does
 * not allocate. */
#include "step/problems.h"
#include "support/allocator.h"

enum { CONIC, ADDITIVE, FLOW, TWO_PHASE, DELAYED, STOCHASTIC, SIZED };
enum { MIRROR = SIZED, ADAPTIVE, SUGGEST, RESAMPLE, MERGE, PRUNE, SETTLING };
enum { FINE_TUNE = SETTLING, FRANK_WOLFE, SLIDING, BIRTH, BIRTH_RANDOM, CALLS };

static cpgd_status call(int which, cpgd_solver *solver, double alpha, double beta)
{
    cpgd_outcome outcome;
    switch (which) { /* clang-format off */
    case CONIC: return cpgd_step_conic(solver, alpha, beta);
    case ADDITIVE: return cpgd_step_additive(solver, alpha, beta);
    case FLOW: return cpgd_step_flow(solver, alpha, beta, 1);
    case TWO_PHASE: return cpgd_step_two_phase(solver, alpha, beta, 2, 2);
    case DELAYED: return cpgd_step_delayed(solver, alpha, beta, 3);
    case STOCHASTIC: return cpgd_step_stochastic(solver, alpha, beta, 5);
    case MIRROR: return cpgd_step_mirror(solver, alpha);
    case ADAPTIVE: return cpgd_step_adaptive(solver, 3);
    case SUGGEST: return cpgd_suggest_steps(solver, &alpha, &beta);
    case RESAMPLE: return cpgd_resample(solver, 6, 0.1);
    case MERGE: return cpgd_merge(solver, 0.5);
    case PRUNE: return cpgd_prune(solver, 0.01);
    case FINE_TUNE: return cpgd_fine_tune(solver, 70, &outcome);
    case FRANK_WOLFE: return cpgd_step_frank_wolfe(solver);
    case SLIDING: return cpgd_step_sliding(solver, 5);
    case BIRTH: return cpgd_birth(solver, 2);
    default: return cpgd_birth_random(solver, 2, 0.1);
    } /* clang-format on */
}

static void expect_unchanged(cpgd_solver *solver, const cloud *before, double objective)
{
    const cloud after = cloud_of(solver);
    assert_true(cloud_distance(before, &after) == 0);
    assert_near(objective_of(solver), objective, 1e-12 * objective);
}

static void a_failing_callback_undoes_the_whole_call(void **state)
{
    (void)state;
    for (int which = 0; which < CALLS; which++) {
        example *e = example_new((recipe){SIGNED_BOX, .features = 8, .terms = which % 2});
        assert_ok(cpgd_start_random(e->solver, 6, 1));
        const cloud before = cloud_of(e->solver);
        const double objective = objective_of(e->solver);
        assert_ok(cpgd_set_cache_limit(e->solver, 0));
        for (long fuse = 1;; fuse += 1 + fuse / 8) {
            e->fuse = fuse;
            const cpgd_status status = call(which, e->solver, 0.01, 0.01);
            if (e->fuse > 0) {
                assert_ok(status);
                assert_true(fuse > 1);
                break;
            }
            assert_fails(status, CPGD_ERROR_CALLBACK, "the model's phi");
            expect_unchanged(e->solver, &before, objective);
        }
        example_free(e);
    }
}

static void bad_sizes_are_named(void **state)
{
    (void)state;
    example *e = example_new((recipe){.domain = SIGNED_SPHERE});
    cpgd_solver *s = e->solver;
    assert_ok(cpgd_start_random(s, 20, 20));
    const cloud before = cloud_of(s);
    const double objective = objective_of(s);
    for (int which = 0; which < CALLS; which++)
        assert_refused(call(which, NULL, 1, 1), "`solver` is NULL");
    for (int which = 0; which < SIZED; which++) {
        assert_refused(call(which, s, -1, 1), "`alpha` is negative");
        assert_refused(call(which, s, 1, NAN), "`beta` is NaN");
        assert_refused(call(which, s, INFINITY, 1), "`alpha` is infinite");
        assert_fails(call(which, s, 1e308, 0), CPGD_ERROR_NUMERIC, "`alpha`");
        assert_fails(call(which, s, 0, 1e308), CPGD_ERROR_NUMERIC, "`beta`");
        expect_unchanged(s, &before, objective);
    }
    for (int decade = 0; decade < 40; decade++) { /* on the way, J overflows before a mass does */
        set_cloud(s, &before);
        if (cpgd_step_conic(s, pow(1.2, decade) / 10, 0) == CPGD_OK)
            continue;
        assert_that(strstr(cpgd_last_error(), "not finite"), "%s", cpgd_last_error());
        expect_unchanged(s, &before, objective);
    }
    example_free(e);
}

static void other_bad_arguments_are_named(void **state)
{
    (void)state;
    const cpgd_status bad = CPGD_ERROR_ARGUMENT;
    cpgd_solver *s = talk_solver();
    const cloud before = cloud_of(s);
    const double objective = objective_of(s);
    assert_fails(cpgd_step_flow(s, 1, 1, -1), bad, "`duration` is negative");
    assert_fails(cpgd_set_flow_tolerance(s, 0), bad, "tolerance");
    assert_fails(cpgd_set_retraction(s, CPGD_RETRACTION_INDUCED), bad, "needs a sphere");
    assert_fails(cpgd_set_retraction(s, (cpgd_retraction)3), bad, "unknown");
    assert_fails(cpgd_step_stochastic(s, 1, 1, 0), bad, "`batch` is zero");
    assert_fails(cpgd_step_stochastic(s, 1, 1, 5), CPGD_ERROR_STATE, "`select`");
    assert_fails(cpgd_suggest_steps(s, NULL, NULL), bad, "`alpha` is NULL");
    assert_fails(cpgd_fine_tune(s, 1, NULL), bad, "`outcome` is NULL");
    assert_fails(cpgd_start_grid(s, NULL, 1), bad, "`sides` is NULL");
    assert_fails(cpgd_start_grid(s, (size_t[]){3, 0}, 1), bad, "`sides[1]` is zero");
    assert_fails(cpgd_start_random(s, 0, 1), bad, "`count` is zero");
    assert_fails(cpgd_start_random(s, 5, -1), bad, "`mass` is negative");
    assert_fails(cpgd_start_low_discrepancy(s, SIZE_MAX, 1), bad, "the limit");
    assert_fails(cpgd_birth(s, SIZE_MAX), bad, "the limit");
    assert_fails(cpgd_birth_random(s, 1, NAN), bad, "`mass` is NaN");
    assert_fails(cpgd_resample(s, 5, -1), bad, "`jitter` is negative");
    assert_fails(cpgd_merge(s, NAN), bad, "`radius` is NaN");
    assert_fails(cpgd_prune(s, 1), bad, "`share`");
    expect_unchanged(s, &before, objective);
    assert_ok(cpgd_set_particles(s, 0, NULL, NULL));
    assert_fails(cpgd_resample(s, 5, 0), CPGD_ERROR_STATE, "no mass");
    cpgd_solver_free(s);

    example *e = example_new((recipe){BOX, .fit = COUPLED});
    assert_fails(cpgd_step_stochastic(e->solver, 1, 1, 5), CPGD_ERROR_STATE, "`pointwise`");
    example_free(e);
}

static void every_call_takes_a_measure_without_mass(void **state)
{
    (void)state;
    for (int k = 0; k < 2 * CALLS; k++) {
        example *e = example_new((recipe){OWN_BOX, .features = 8, .terms = true});
        if (k % 2)
            assert_ok(cpgd_start_random(e->solver, 3, 0));
        const double before = objective_of(e->solver);
        if (k / 2 != RESAMPLE)
            assert_ok(call(k / 2, e->solver, 0.01, 0.01));
        assert_true(k / 2 == BIRTH_RANDOM || objective_of(e->solver) <= before * (1 + 1e-12));
        example_free(e);
    }
}

static void a_settled_loop_does_not_allocate(void **state)
{
    (void)state;
    for (int which = 0; which < SETTLING; which++) {
        example *e = example_new((recipe){(domain)(which % DOMAINS), .terms = which % 2});
        allocations = 0;
        assert_ok(cpgd_start_random(e->solver, 20, 1));
        assert_true(allocations > 0);
        for (int k = 0; k < 20; k++) {
            allocations = k <= 10 ? 0 : allocations;
            assert_ok(call(which, e->solver, 0.002, 0.002));
        }
        assert_that(allocations == 0, "call %d allocates %zu times", which, allocations);
        example_free(e);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failing_callback_undoes_the_whole_call),
        cmocka_unit_test(bad_sizes_are_named),
        cmocka_unit_test(other_bad_arguments_are_named),
        cmocka_unit_test(every_call_takes_a_measure_without_mass),
        cmocka_unit_test(a_settled_loop_does_not_allocate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A host's request to stop, wherever it falls. Work is counted, and never timed. */
#include "support/scene.h"

#include <stdatomic.h>
#include <time.h>

typedef struct request {
    atomic_size_t polls;
    size_t due;                /* the first poll that is told to stop */
    const cpgd_solver *solver; /* if set, its work at that poll is noted */
    uint64_t points, newton_steps;
} request;

static uint64_t points_of(const cpgd_solver *solver)
{
    return cpgd_count(solver, CPGD_COUNT_FORWARD_POINTS) +
           cpgd_count(solver, CPGD_COUNT_ADJOINT_POINTS);
}

static int stop_when_due(void *user)
{
    request *r = user;
    const size_t number = ++r->polls;
    if (number == r->due && r->solver) {
        r->points = points_of(r->solver);
        r->newton_steps = cpgd_count(r->solver, CPGD_COUNT_NEWTON_STEPS);
    }
    return number >= r->due;
}

static void a_stop_costs_one_evaluation_and_the_solve_can_go_on(void **state)
{
    (void)state;
    for (int which = 0; which < 4; which++) {
        scene s = scene_on(INTERVAL);
        s.kernel = (kernel[]){BUMPS, PIXELS, SAMPLES, OPERATOR}[which];
        s.misfit = (misfit[]){SQUARED, SOFT, COUNTS, CORRELATED}[which];
        s.has_offset = which % 2;
        scene_start(&s, 2);
        cpgd_outcome outcome;
        request r = {.due = SIZE_MAX};
        assert_ok(cpgd_solve(s.solver, &outcome)); /* a first solve does more than later ones */
        assert_ok(cpgd_set_particles(s.solver, 0, NULL, NULL));
        assert_ok(cpgd_set_stop(s.solver, stop_when_due, &r));
        assert_ok(cpgd_solve(s.solver, &outcome));
        const double optimum = objective_of(s.solver);
        for (size_t due = 1, polls = r.polls; due < polls - 1; due += 1 + due / 8) {
            r = (request){.due = due, .solver = s.solver};
            assert_ok(cpgd_set_particles(s.solver, 0, NULL, NULL));
            assert_ok(cpgd_solve(s.solver, &outcome));
            assert_string_equal(cpgd_outcome_name(outcome), "cancelled");
            assert_true(objective_of(s.solver) >= optimum - 1e-6 * fabs(optimum));
            assert_int_equal(cpgd_count(s.solver, CPGD_COUNT_NEWTON_STEPS), r.newton_steps);
            if (s.misfit != COUNTS) /* which must finish its start */
                assert_in_range(points_of(s.solver) - r.points, 0,
                                2 * cpgd_particle_count(s.solver));
            r.due = SIZE_MAX;
            assert_ok(cpgd_solve(s.solver, &outcome));
            assert_string_equal(cpgd_outcome_name(outcome), "optimal");
            assert_near(objective_of(s.solver), optimum, 1e-6 * fabs(optimum));
        }
        scene_end(&s);
    }
}

static void a_stopped_search_gives_no_gap(void **state)
{
    (void)state;
    scene s = scene_on(SQUARE);
    scene_start(&s, 1);
    double gap;
    request at_once = {.due = 1};
    assert_ok(cpgd_set_stop(s.solver, stop_when_due, &at_once));
    assert_fails(cpgd_gap(s.solver, &gap, NULL), CPGD_ERROR_CALLBACK, "stop");
    assert_ok(cpgd_set_stop(s.solver, NULL, NULL));
    assert_ok(cpgd_gap(s.solver, &gap, NULL));
    assert_near(gap, scene_gap(&s, 6), 0.02 * gap);
    scene_end(&s);
}

/* It outlasts the time limit, and the grace that refits get. */
static int dawdle(void *user, size_t step, double objective, double gap)
{
    (void)user, (void)step, (void)objective, (void)gap;
    return nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
}

static void a_refit_that_is_too_late_gives_the_atoms_as_they_are(void **state)
{
    (void)state;
    enum { ROOM = 200 };
    scene s = scene_on(INTERVAL);
    s.kernel = PIXELS;
    scene_start(&s, 1);
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    double masses[2][ROOM], errors[ROOM];
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_solve(s.solver, &outcome));
    assert_ok(cpgd_set_time_limit(s.solver, 0.1));
    assert_ok(cpgd_set_progress(s.solver, dawdle, NULL));
    assert_ok(cpgd_estimate_solve(estimate, s.solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), "budget spent");
    const size_t count = cpgd_particle_count(s.solver);
    assert_true(count > 0);
    assert_int_equal(cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES), count);
    assert_ok(cpgd_get_particles(s.solver, ROOM, NULL, masses[0]));
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, ROOM, masses[1]));
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASS_ERRORS, ROOM, errors));
    assert_memory_equal(masses[0], masses[1], count * sizeof **masses);
    for (size_t i = 0; i < count; i++)
        assert_true(isinf(errors[i]));
    cpgd_estimate_free(estimate);
    scene_end(&s);
}

static void tiles_on_threads_stop_too(void **state)
{
    (void)state;
    enum { SIDE = 320, AREA = SIDE * SIDE };
    static double image[AREA];
    uint64_t seed = 1;
    for (size_t k = 0; k < AREA; k++)
        image[k] = normal(&seed);
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_pool *pool;
    cpgd_outcome outcome;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){1, 1}, &model));
    assert_ok(cpgd_loss_squared(AREA, image, &loss));
    cpgd_solver *solver = solver_of(box, model, loss, 0.5);
    assert_ok(cpgd_pool_new(2, &pool));
    assert_ok(cpgd_set_pool(solver, pool));
    request soon = {.due = 12};
    assert_ok(cpgd_set_stop(solver, stop_when_due, &soon));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), "cancelled");
    assert_int_equal(cpgd_count(solver, CPGD_COUNT_PROOFS), 0);
    cpgd_solver_free(solver);
    cpgd_pool_free(pool);
}

static void a_stopped_mixture_has_the_likelihood_of_its_rows(void **state)
{
    (void)state;
    enum { SAMPLES_DRAWN = 3000, ROOM = 400 };
    static double values[SAMPLES_DRAWN], errors[SAMPLES_DRAWN];
    uint64_t seed = 1;
    for (size_t k = 0; k < SAMPLES_DRAWN; k++) {
        errors[k] = uniform(&seed, 0.1, 0.2);
        values[k] = pow(normal(&seed), 3);
    }
    cpgd_mixture *mixture;
    assert_ok(cpgd_mixture_gaussian(SAMPLES_DRAWN, values, errors, NULL, &mixture));
    for (int turn = 0; turn < 4; turn++) {
        cpgd_job *job;
        cpgd_outcome outcome;
        double rows[2 * ROOM], locations[ROOM], masses[ROOM], exact;
        assert_ok(cpgd_mixture_job(mixture, &job));
        cpgd_solver *solver = cpgd_job_solver(job);
        if (turn == 0) /* one atom, which most samples cannot reach */
            assert_ok(cpgd_start_grid(solver, (size_t[]){1}, 1));
        request soon = {.due = 1 + 9 * (size_t)turn};
        assert_ok(cpgd_set_stop(solver, stop_when_due, &soon));
        assert_ok(cpgd_job_run(job, &outcome));
        assert_string_equal(cpgd_outcome_name(outcome), "cancelled");
        assert_ok(cpgd_job_get(job, CPGD_ANSWER_ROWS, LENGTH(rows), rows));
        for (size_t i = 0; i < cpgd_job_row_count(job); i++) {
            locations[i] = rows[2 * i];
            masses[i] = rows[2 * i + 1];
        }
        assert_ok(cpgd_mixture_log_likelihood(mixture, cpgd_job_row_count(job), locations, masses,
                                              &exact));
        assert_near(cpgd_job_summary(job, CPGD_SUMMARY_LOG_LIKELIHOOD), exact, 1e-9 * fabs(exact));
        cpgd_job_free(job);
    }
    cpgd_mixture_free(mixture);
}

/* A signal with a background, a series with a trend, or a network, all from the same curve. */
static cpgd_job *job_of_kind(int kind)
{
    enum { COUNT = 96 };
    double x[COUNT], y[COUNT];
    uint64_t seed = 1;
    for (size_t k = 0; k < COUNT; k++) {
        x[k] = (double)k;
        y[k] = pow(x[k] / 20, 2) + 30 * pow(sin(x[k] / 7), 16) + normal(&seed);
    }
    cpgd_job *job;
    cpgd_spectrum *series = NULL;
    cpgd_learner *learner = NULL;
    assert_ok(cpgd_spectrum_new(COUNT, x, y, NULL, NULL, NAN, NAN, &series));
    assert_ok(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, COUNT, 1, x, y, &learner));
    assert_ok(kind == 0   ? cpgd_image_job(1, &(size_t){COUNT}, y, 1.7, NAN, 0, &job)
              : kind == 1 ? cpgd_spectrum_job(series, &job)
                          : cpgd_learner_job(learner, &job));
    cpgd_spectrum_free(series);
    cpgd_learner_free(learner);
    return job;
}

/* A stop in the last refit may come too late to matter. */
static void a_stopped_job_has_an_answer(void **state)
{
    (void)state;
    for (int kind = 0; kind < 3; kind++)
        for (size_t due = 1; due < 3000; due += 1 + due / 2) {
            cpgd_job *job = job_of_kind(kind);
            cpgd_solver *solver = cpgd_job_solver(job);
            cpgd_outcome outcome;
            request r = {.due = due, .solver = solver};
            assert_ok(cpgd_set_stop(solver, stop_when_due, &r));
            assert_ok(cpgd_job_run(job, &outcome));
            assert_true(outcome == CPGD_CANCELLED || due > 10);
            const bool is_unsearched = kind == 0 && !cpgd_job_row_count(job);
            assert_true(is_unsearched || isfinite(cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE)));
            if (r.polls >= due)
                assert_int_equal(cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS), r.newton_steps);
            cpgd_job_free(job);
        }
}

/* The model keeps transforms from call to call, and a stop may fall between two of them. */
static void a_stopped_spectrum_can_be_run_again(void **state)
{
    (void)state;
    enum { COUNT = 4000 }; /* enough for transforms to pay */
    double times[COUNT], values[COUNT], wanted = NAN;
    uint64_t usual_steps = 0, seed = 1;
    for (size_t k = 0; k < COUNT; k++) {
        times[k] = uniform(&seed, 0, COUNT);
        values[k] = cos(times[k]) + 0.5 * sin(1.02 * times[k]) + normal(&seed);
    }
    cpgd_spectrum *series;
    assert_ok(cpgd_spectrum_new(COUNT, times, values, NULL, NULL, 0.15, 0.17, &series));
    for (size_t due = 0; due < 40; due++) {
        cpgd_job *job;
        assert_ok(cpgd_spectrum_job(series, &job));
        cpgd_outcome outcome;
        request r = {.due = due ? due : SIZE_MAX};
        assert_ok(cpgd_job_set(job, CPGD_SETTING_LAMBDA, 300));
        assert_ok(cpgd_set_stop(cpgd_job_solver(job), stop_when_due, &r));
        assert_ok(cpgd_job_run(job, &outcome));
        r.due = SIZE_MAX;
        const uint64_t before = cpgd_count(cpgd_job_solver(job), CPGD_COUNT_NEWTON_STEPS);
        assert_ok(cpgd_job_run(job, &outcome));
        const uint64_t steps = cpgd_count(cpgd_job_solver(job), CPGD_COUNT_NEWTON_STEPS) - before;
        usual_steps = due ? usual_steps : steps;
        assert_in_range(steps, 1, 2 * usual_steps);
        assert_string_equal(cpgd_outcome_name(outcome), "optimal");
        wanted = due ? wanted : cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE);
        assert_near(cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE), wanted, 1e-6 * wanted);
        cpgd_job_free(job);
    }
    cpgd_spectrum_free(series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stop_costs_one_evaluation_and_the_solve_can_go_on),
        cmocka_unit_test(a_stopped_search_gives_no_gap),
        cmocka_unit_test(a_refit_that_is_too_late_gives_the_atoms_as_they_are),
        cmocka_unit_test(a_stopped_job_has_an_answer),
        cmocka_unit_test(a_stopped_spectrum_can_be_run_again),
        cmocka_unit_test(tiles_on_threads_stop_too),
        cmocka_unit_test(a_stopped_mixture_has_the_likelihood_of_its_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

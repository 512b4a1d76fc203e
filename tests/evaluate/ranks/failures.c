/* Whatever goes wrong on one rank ends the call on all, names its cause and loses nothing. */
#include "evaluate/ranks/part.h"
#include "support/allocator.h"

#include <stdio.h>

enum { SIZE = 3, CULPRIT = 1 };

/* What one rank saw. */
typedef struct witness {
    cpgd_status status;
    char message[256];
    bool unchanged; /* by the call that failed */
    answer answer;  /* when the solve was taken up again */
} witness;

typedef struct trial {
    scene scene;
    fault fault;
    size_t call, allocation; /* that fail on the culprit */
    bool reached;
    double optimum;
    witness seen[SIZE];
} trial;

static cpgd_status note(witness *seen, cpgd_status status)
{
    seen->status = status;
    snprintf(seen->message, sizeof seen->message, "%s", cpgd_last_error());
    return status;
}

static cpgd_status step_until_failure(cpgd_solver *solver, witness *seen)
{
    answer before;
    cpgd_outcome outcome = CPGD_RUNNING;
    do
        TRY(read_particles(solver, &before));
    while (outcome == CPGD_RUNNING && note(seen, cpgd_step(solver, &outcome)) == CPGD_OK);
    TRY(read_particles(solver, &seen->answer));
    seen->unchanged = before.count == seen->answer.count;
    for (size_t i = 0; i < before.count; i++)
        seen->unchanged &= before.masses[i] == seen->answer.masses[i] &&
                           before.points[i] == seen->answer.points[i];
    return CPGD_OK;
}

static cpgd_status suffer(member *self, void *context)
{
    trial *t = context;
    witness *seen = t->seen + self->rank;
    const bool guilty = self->rank == CULPRIT;
    part p = {&t->scene, t->fault, .failing_call = guilty ? t->call : 0};
    countdown = guilty ? t->allocation : 0;
    seen->unchanged = true;
    const bool started = note(seen, part_start(&p, self)) == CPGD_OK;
    cpgd_status status = started ? step_until_failure(p.solver, seen) : CPGD_OK;
    if (guilty)
        t->reached = t->allocation ? !countdown : p.calls >= t->call;
    countdown = 0;
    p.fault = NO_FAULT;
    if (!started) {
        cpgd_solver_free(p.solver);
        status = part_start(&p, self);
    }
    if (status == CPGD_OK)
        status = solve_for(p.solver, &seen->answer);
    cpgd_solver_free(p.solver);
    return status;
}

static trial *new_trial(bool has_offset)
{
    trial *t = calloc(1, sizeof *t);
    assert_that(t, "no memory");
    t->scene = scene_on(INTERVAL);
    t->scene.features = 12;
    t->scene.sources = 1;
    t->scene.width = 0.4;
    t->scene.fraction = 0.3;
    t->scene.has_offset = has_offset;
    scene_start(&t->scene, 1);
    assert_ok(solve_for(t->scene.solver, &t->seen->answer));
    t->optimum = t->seen->answer.objective;
    return t;
}

static void end_trial(trial *t)
{
    scene_end(&t->scene);
    free(t);
}

/* Returns whether the fault ended a call. */
static bool run_trial(trial *t, const char *words)
{
    world_pass(SIZE, suffer, t);
    const witness *first = t->seen;
    for (const witness *seen = first; seen < first + SIZE; seen++) {
        assert_int_equal(seen->status, first->status);
        assert_int_equal(seen->answer.outcome, CPGD_OPTIMAL);
        assert_near(seen->answer.objective, t->optimum, 2e-6 * t->optimum);
        assert_memory_equal(&seen->answer, &first->answer, sizeof first->answer);
        if (seen->status == CPGD_OK)
            continue;
        assert_true(seen->unchanged);
        assert_that(strstr(seen->message, "On rank 1: ") && strstr(seen->message, words),
                    "the message is: %s", seen->message);
    }
    return first->status != CPGD_OK;
}

static void each_callback_call_fails_in_turn(void **state)
{
    (void)state;
    static const char *const words[] = {
        [ABORTS] = "returned -7", [REJECTS] = "rejected by", [WRITES_NAN] = "NaN"};
    trial *t = new_trial(false);
    size_t survived = 0;
    for (t->fault = ABORTS; t->fault <= WRITES_NAN; t->fault++)
        for (t->call = 1, t->reached = true; t->reached; t->call++) {
            const bool ended = run_trial(t, words[t->fault]);
            if (t->fault == REJECTS)
                survived += t->reached && !ended;
            else
                assert_that(ended == t->reached, "call %zu went unnoticed", t->call);
        }
    assert_true(t->call > 30 && survived > 3); /* a trial point has an alternative */
    end_trial(t);
}

static void each_allocation_fails_in_turn(void **state)
{
    (void)state;
    trial *t = new_trial(true);
    for (t->allocation = 1, t->reached = true; t->reached; t->allocation++) {
        const bool ended = run_trial(t, "memory");
        assert_that(ended == t->reached, "allocation %zu went unnoticed", t->allocation);
    }
    assert_true(t->allocation > 20);
    end_trial(t);
}

static int cancel_at_two(void *user, size_t step, double objective, double gap)
{
    (void)user, (void)objective, (void)gap;
    return step == 2;
}

static int leave_at_once(void *user, cpgd_solver *solver, size_t index, cpgd_outcome outcome)
{
    (void)user, (void)solver, (void)index, (void)outcome;
    return 1;
}

typedef enum mischief {
    CANCELS,
    LEAVES_THE_PATH,
    HAS_NO_TIME,
    HAS_ONE_STEP,
    OTHER_LAMBDA,
    OTHER_CALL,
    OTHER_STEP_SIZE,
    ADDS_A_TREND,
    WANTS_ALL_SAMPLES
} mischief;

typedef struct plot {
    trial *trial;
    mischief mischief;
    cpgd_outcome outcomes[SIZE];
} plot;

static cpgd_status act(cpgd_solver *solver, const part *p, mischief m, bool guilty,
                       cpgd_outcome *outcome)
{
    double value;
    if (guilty && m == CANCELS)
        TRY(cpgd_set_progress(solver, cancel_at_two, NULL));
    if (guilty && m == HAS_NO_TIME)
        TRY(cpgd_set_time_limit(solver, 1e-12));
    if (guilty && m == HAS_ONE_STEP)
        TRY(cpgd_set_step_limit(solver, 1));
    if (guilty && m == OTHER_LAMBDA)
        TRY(cpgd_set_lambda(solver, 2 * p->scene->lambda));
    if (guilty && m == OTHER_CALL)
        return cpgd_objective(solver, &value);
    if (m == LEAVES_THE_PATH)
        return cpgd_solve_path(solver, 3, 0.1, guilty ? leave_at_once : NULL, NULL, outcome);
    if (m == ADDS_A_TREND)
        TRY(cpgd_add_trend(solver, 1, p->scene->data + p->first));
    TRY(m == OTHER_STEP_SIZE ? cpgd_start_random(solver, 3, 1) : CPGD_OK);
    if (m == OTHER_STEP_SIZE)
        return cpgd_step_conic(solver, guilty ? 0.01 : 0.02, 0);
    TRY(cpgd_solve(solver, outcome));
    return m == WANTS_ALL_SAMPLES ? cpgd_lambda_for_noise(solver, 1, 0.1, &value) : CPGD_OK;
}

static cpgd_status conspire(member *self, void *context)
{
    plot *s = context;
    witness *seen = s->trial->seen + self->rank;
    part p = {.scene = &s->trial->scene};
    TRY(part_start(&p, self));
    note(seen, act(p.solver, &p, s->mischief, self->rank == CULPRIT, s->outcomes + self->rank));
    TRY(cpgd_set_progress(p.solver, NULL, NULL));
    TRY(cpgd_set_time_limit(p.solver, INFINITY));
    TRY(cpgd_set_step_limit(p.solver, 100));
    TRY(cpgd_set_lambda(p.solver, p.scene->lambda));
    TRY(cpgd_set_terms(p.solver, 0, NULL, NULL, NULL));
    TRY(solve_for(p.solver, &seen->answer));
    cpgd_solver_free(p.solver);
    return CPGD_OK;
}

static void one_rank_stops_or_strays(void **state)
{
    (void)state;
    static const struct {
        cpgd_outcome outcome;
        const char *words;
    } wanted[] = {[CANCELS] = {CPGD_CANCELLED, NULL},
                  [LEAVES_THE_PATH] = {CPGD_CANCELLED, NULL},
                  [HAS_NO_TIME] = {CPGD_BUDGET_SPENT, NULL},
                  [HAS_ONE_STEP] = {CPGD_BUDGET_SPENT, NULL},
                  [OTHER_LAMBDA] = {.words = "ranks differ"},
                  [OTHER_CALL] = {.words = "ranks differ"},
                  [OTHER_STEP_SIZE] = {.words = "ranks differ"},
                  [ADDS_A_TREND] = {.words = "A trend"},
                  [WANTS_ALL_SAMPLES] = {.words = "needs all the samples"}};
    plot s = {.trial = new_trial(false)};
    for (s.mischief = CANCELS; s.mischief <= WANTS_ALL_SAMPLES; s.mischief++) {
        world_pass(SIZE, conspire, &s);
        const char *words = wanted[s.mischief].words;
        for (size_t r = 0; r < SIZE; r++) {
            const witness *seen = s.trial->seen + r;
            assert_that(words ? seen->status && strstr(seen->message, words)
                              : !seen->status && s.outcomes[r] == wanted[s.mischief].outcome,
                        "case %d, rank %zu: %s", (int)s.mischief, r, seen->message);
            assert_near(seen->answer.objective, s.trial->optimum, 2e-6 * s.trial->optimum);
        }
    }
    end_trial(s.trial);
}

/* A sum that involves no other rank, and returns the code that it is given. */
static int idle_sum(void *user, size_t count, double *values)
{
    (void)count, (void)values;
    return *(const int *)user;
}

static void a_bad_sum_is_refused(void **state)
{
    (void)state;
    trial *t = new_trial(false);
    cpgd_solver *solver = t->scene.solver;
    int code = 0;
    double objective;
    assert_refused(cpgd_set_ranks(solver, 0, 1, NULL, NULL), "`sum`");
    assert_refused(cpgd_set_ranks(solver, 0, 0, idle_sum, &code), "`ranks`");
    assert_refused(cpgd_set_ranks(solver, 2, 2, idle_sum, &code), "`rank`");
    assert_fails(cpgd_set_ranks(solver, 0, 2, idle_sum, &code), CPGD_ERROR_CALLBACK, "not 2");
    assert_ok(cpgd_set_ranks(solver, 0, 1, idle_sum, &code));
    code = 5;
    assert_fails(cpgd_objective(solver, &objective), CPGD_ERROR_CALLBACK, "returned 5");
    code = 0;
    assert_ok(cpgd_objective(solver, &objective));
    assert_near(objective, t->optimum, 1e-12 * t->optimum);
    end_trial(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_callback_call_fails_in_turn),
                                       cmocka_unit_test(each_allocation_fails_in_turn),
                                       cmocka_unit_test(one_rank_stops_or_strays),
                                       cmocka_unit_test(a_bad_sum_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

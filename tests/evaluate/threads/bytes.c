/* The same bytes whatever runs the loops: no pool, any number of workers, or the host. */
#include "evaluate/threads/subjects.h"

#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 20, SOLVERS = 3 };

/* A host that has threads of its own, and takes the turns from the last to the first. */
typedef struct host {
    cpgd_pool *threads;
    size_t loops, count;
    void (*turn)(void *context, size_t i);
    void *context;
} host;

static void host_turn(void *context, size_t index, size_t worker)
{
    const host *h = context;
    (void)worker;
    h->turn(h->context, h->count - 1 - index);
}

static void host_loop(void *user, size_t count, void (*turn)(void *, size_t), void *context)
{
    host *h = user;
    *h = (host){h->threads, h->loops + 1, count, turn, context};
    assert_ok(cpgd_pool_run(h->threads, count, host_turn, h));
}

static void compare_pools(const subject *s, int name)
{
    const uint64_t serial = subject_run(s, NULL, STEPS);
    assert_that(serial, "problem %d: %s", name, cpgd_last_error());
    host h = {0};
    for (size_t workers = 1; workers <= 3; workers++) {
        cpgd_pool_free(h.threads);
        assert_ok(cpgd_pool_new(workers, &h.threads));
        assert_that(subject_run(s, h.threads, STEPS) == serial, "problem %d on %zu workers", name,
                    workers);
    }
    cpgd_pool *lent;
    assert_ok(cpgd_pool_custom(host_loop, &h, 4, &lent));
    assert_that(subject_run(s, lent, STEPS) == serial, "problem %d on the host's loop", name);
    assert_that(h.loops, "problem %d is too small to be split", name);
    cpgd_pool_free(lent);
    cpgd_pool_free(h.threads);
}

static void built_in_models(void **state)
{
    (void)state;
    for (built_in which = FRAME; which < BUILT_INS; which++) {
        subject s = subject_new(which);
        compare_pools(&s, (int)which);
        subject_free(&s);
    }
}

static void callbacks(void **state)
{
    (void)state;
    static const shape shapes[] = {SQUARE, SPHERE, TORUS, CYLINDER};
    static scene s;
    for (kernel which = BUMPS; which < PIXELS; which++) {
        s = scene_on(shapes[which]);
        s.kernel = which;
        s.features = 12;
        s.width = 0.7;
        s.is_signed = which == WAVES;
        s.misfit = which == OPERATOR ? SOFT : SQUARED;
        scene_start(&s, which);
        compare_pools(&(subject){s.manifold, s.model, s.loss, s.lambda}, (int)which);
        scene_end(&s);
    }
}

typedef struct batch {
    subject subject;
    cpgd_pool *pool; /* which the solvers compete for */
    uint64_t hashes[SOLVERS];
} batch;

static void run_one(void *context, size_t index, size_t worker)
{
    batch *b = context;
    (void)worker;
    b->hashes[index] = subject_run(&b->subject, index ? b->pool : NULL, 3);
}

static void solvers_share_their_parts(void **state)
{
    (void)state;
    batch b;
    cpgd_pool *outer;
    assert_ok(cpgd_pool_new(SOLVERS, &outer));
    assert_ok(cpgd_pool_new(2, &b.pool));
    for (built_in which = FRAME; which < BUILT_INS; which++) {
        b.subject = subject_new(which);
        assert_ok(cpgd_pool_run(outer, SOLVERS, run_one, &b));
        for (size_t k = 0; k < SOLVERS; k++)
            assert_true(b.hashes[k] && b.hashes[k] == b.hashes[0]);
        subject_free(&b.subject);
    }
    cpgd_pool_free(b.pool);
    cpgd_pool_free(outer);
}

/* Parent and child both finish a solve that began on threads, and compare J through a pipe. */
static void a_pooled_solver_survives_fork(void **state)
{
    (void)state;
    subject s = subject_new(EFFECTS);
    cpgd_solver *solver;
    cpgd_pool *pool;
    cpgd_outcome outcome;
    assert_ok(cpgd_solver_new(s.manifold, s.model, s.loss, s.lambda, &solver));
    assert_ok(cpgd_pool_new(3, &pool));
    assert_ok(cpgd_set_pool(solver, pool));
    cpgd_pool_free(pool);
    assert_ok(cpgd_step(solver, &outcome));
    assert_int_equal(outcome, CPGD_RUNNING);
    int ends[2], exit_status;
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (!child)
        alarm(60);
    double own = NAN, theirs = NAN;
    const bool failed = cpgd_solve(solver, &outcome) || cpgd_objective(solver, &own);
    cpgd_solver_free(solver);
    subject_free(&s);
    if (!child)
        _exit(failed || write(ends[1], &own, sizeof own) != sizeof own);
    close(ends[1]);
    assert_int_equal(read(ends[0], &theirs, sizeof theirs), sizeof theirs);
    close(ends[0]);
    assert_int_equal(waitpid(child, &exit_status, 0), child);
    assert_int_equal(exit_status, 0);
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_true(own == theirs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(built_in_models),
                                       cmocka_unit_test(callbacks),
                                       cmocka_unit_test(solvers_share_their_parts),
                                       cmocka_unit_test(a_pooled_solver_survives_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/check.h"

#include "base/pool.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 4, MOST_TURNS = 64 };

/* The program is linked with --wrap=pthread_create and --wrap=pthread_join. */
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);
int __wrap_pthread_join(pthread_t, void **);
static atomic_int live_threads, thread_limit = 100;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    if (live_threads >= thread_limit)
        return EAGAIN;
    live_threads++;
    return __real_pthread_create(thread, attributes, start, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    live_threads--;
    return __real_pthread_join(thread, result);
}

/* The counts are plain integers, so that ThreadSanitizer checks the pool's ordering. */
typedef struct tally {
    size_t workers;
    int visits[MOST_TURNS], occupied[WORKERS];
    atomic_bool clash;
} tally;

static void visit(void *context, size_t index, size_t worker)
{
    tally *seen = context;
    if (worker >= seen->workers || seen->occupied[worker]++) {
        seen->clash = true;
        return;
    }
    seen->visits[index]++;
    if (index % 16 == 1)
        sched_yield();
    seen->occupied[worker]--;
}

static bool visits_each_once(cpgd_pool *pool, size_t count)
{
    tally seen = {.workers = cpgd_pool_workers(pool)};
    bool right = cpgd_pool_run(pool, count, visit, &seen) == CPGD_OK && !seen.clash;
    for (size_t i = 0; i < MOST_TURNS; i++)
        right &= seen.visits[i] == (i < count);
    return right;
}

static void pause_for(double seconds)
{
    nanosleep(&(struct timespec){0, (long)(1e9 * seconds)}, NULL);
}

typedef struct host_turn {
    void (*turn)(void *, size_t);
    void *context;
    size_t index;
    int rounding_after;
} host_turn;

static void *run_host_turn(void *argument)
{
    host_turn *job = argument;
    fesetround(FE_TONEAREST);
    job->turn(job->context, job->index);
    job->rounding_after = fegetround();
    return NULL;
}

static void host_loop(void *user, size_t count, void (*turn)(void *, size_t), void *context)
{
    (void)user;
    pthread_t threads[WORKERS];
    host_turn jobs[WORKERS];
    assert_that(count <= WORKERS, "the host was asked for %zu turns", count);
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (host_turn){turn, context, i, -1};
        assert_int_equal(pthread_create(&threads[i], NULL, run_host_turn, &jobs[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(jobs[i].rounding_after, FE_TONEAREST);
    }
}

static int with_own_threads(void **state)
{
    return (int)cpgd_pool_new(WORKERS, (cpgd_pool **)state);
}

static int with_host_loop(void **state)
{
    return (int)cpgd_pool_custom(host_loop, NULL, WORKERS, (cpgd_pool **)state);
}

static int no_thread_outlives_the_pool(void **state)
{
    cpgd_pool_free(*state);
    return live_threads;
}

/* The pauses fall on both sides of the moment at which threads go to sleep. */
static void each_turn_runs_once(void **state)
{
    uint64_t seed = 1;
    for (size_t loop = 0; loop < 130; loop++) {
        assert_true(visits_each_once(*state, loop % (MOST_TURNS + 1)));
        if (loop % 2)
            pause_for(uniform(&seed, 0, 2e-4));
    }
}

typedef struct meeting {
    pthread_barrier_t barrier;
    int rounding[WORKERS];
    sigset_t blocked[WORKERS];
} meeting;

static void meet(void *context, size_t index, size_t worker)
{
    (void)index;
    meeting *room = context;
    room->rounding[worker] = fegetround();
    pthread_sigmask(SIG_BLOCK, NULL, &room->blocked[worker]);
    pthread_barrier_wait(&room->barrier);
    pause_for(worker ? 1e-3 : 0); /* so that the caller falls asleep */
}

/* Ends only if all the workers run at the same time. */
static void hold_meeting(cpgd_pool *pool, meeting *room)
{
    pthread_barrier_init(&room->barrier, NULL, WORKERS);
    assert_ok(cpgd_pool_run(pool, WORKERS, meet, room));
    pthread_barrier_destroy(&room->barrier);
}

static void all_workers_take_the_callers_rounding(void **state)
{
    const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t m = 0; m < LENGTH(modes); m++) {
        meeting room = {0};
        fesetround(modes[m]);
        hold_meeting(*state, &room);
        for (size_t worker = 0; worker < WORKERS; worker++)
            assert_int_equal(room.rounding[worker], modes[m]);
    }
}

static void only_the_caller_takes_signals(void **state)
{
    meeting room = {0};
    hold_meeting(*state, &room);
    for (size_t worker = 0; worker < WORKERS; worker++) {
        assert_int_equal(sigismember(&room.blocked[worker], SIGTERM), worker > 0);
        assert_int_equal(sigismember(&room.blocked[worker], SIGSEGV), 0);
    }
}

typedef struct client {
    cpgd_pool *pool;
    atomic_int successes;
} client;

static void run_inner_loop(void *context, size_t index, size_t worker)
{
    (void)worker;
    client *inner = context;
    inner->successes += visits_each_once(inner->pool, index);
}

static void loops_nest_and_share_a_pool(void **state)
{
    client inner = {*state, 0};
    assert_ok(cpgd_pool_run(*state, MOST_TURNS, run_inner_loop, &inner));
    cpgd_pool *outer;
    assert_ok(cpgd_pool_new(3, &outer));
    assert_ok(cpgd_pool_run(outer, MOST_TURNS, run_inner_loop, &inner));
    cpgd_pool_free(outer);
    assert_int_equal(inner.successes, 2 * MOST_TURNS);
}

static void a_forked_child_runs_and_frees_the_pool(void **state)
{
    for (int asleep = 0; asleep < 2; asleep++) {
        assert_true(visits_each_once(*state, MOST_TURNS));
        pause_for(asleep * 2e-3);
        const pid_t child = fork();
        if (child == 0) {
            const bool right = visits_each_once(*state, MOST_TURNS) && visits_each_once(*state, 9);
            cpgd_pool_free(*state);
            raise(right ? SIGKILL : SIGTERM); /* exit would run the sanitisers' thread checks */
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
}

static void threads_last_as_long_as_a_reference(void **state)
{
    cpgd__pool_retain(*state);
    cpgd_pool_free(*state);
    assert_int_equal(live_threads, WORKERS - 1);
    assert_true(visits_each_once(*state, MOST_TURNS));
}

static void a_refused_thread_is_an_error(void **state)
{
    for (thread_limit = 0; thread_limit < WORKERS - 1; thread_limit++) {
        assert_fails(with_own_threads(state), CPGD_ERROR_MEMORY, "refused thread");
        assert_null(*state);
        assert_int_equal(live_threads, 0);
    }
    thread_limit = 100;
}

static void arguments_are_checked(void **state)
{
    (void)state;
    cpgd_pool *pool;
    assert_refused(cpgd_pool_new(0, &pool), "from 1 to 1024");
    assert_refused(cpgd_pool_new(1025, &pool), "1025");
    assert_refused(cpgd_pool_new(1, NULL), "`out`");
    assert_refused(cpgd_pool_custom(NULL, NULL, 2, &pool), "`loop`");
    assert_refused(cpgd_pool_custom(host_loop, NULL, 0, &pool), "`workers`");
    assert_refused(cpgd_pool_run(NULL, 1, NULL, NULL), "`task`");
    assert_int_equal(cpgd_pool_workers(NULL), 1);
    assert_true(visits_each_once(NULL, MOST_TURNS));
}

#define WITH(setup, test) cmocka_unit_test_setup_teardown(test, setup, no_thread_outlives_the_pool)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH(with_own_threads, each_turn_runs_once),
        WITH(with_host_loop, each_turn_runs_once),
        WITH(with_own_threads, all_workers_take_the_callers_rounding),
        WITH(with_host_loop, all_workers_take_the_callers_rounding),
        WITH(with_own_threads, only_the_caller_takes_signals),
        WITH(with_own_threads, loops_nest_and_share_a_pool),
        WITH(with_own_threads, a_forked_child_runs_and_frees_the_pool),
        WITH(with_own_threads, threads_last_as_long_as_a_reference),
        cmocka_unit_test(a_refused_thread_is_an_error),
        cmocka_unit_test(arguments_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

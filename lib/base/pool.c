/* The caller of a loop takes turns itself and waits only for threads that have entered it, and it
 * takes a lock only to wake one. So a thread that is asleep, short of a core or lost in a fork
 * holds nobody up. */
#include "base/pool.h"

#include "base/clock.h"
#include "base/memory.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_WORKERS = 1024 };

/* Waking a thread costs about as much as a short loop, so a wait begins with a spin this long. */
static const double spin_seconds = 1e-4;

/* The gate is one word, so that entering and closing exclude each other: the number of threads
 * inside the loop, whether more may enter, and above that the number of loops so far. */
enum { INSIDE = MOST_WORKERS - 1, OPEN = MOST_WORKERS, ROUND = 2 * MOST_WORKERS };

typedef struct job {
    cpgd_task task;
    void *context;
    size_t count;
    fenv_t mode;
    atomic_size_t next;
} job;

typedef struct worker {
    cpgd_pool *pool;
    pthread_t thread;
    pthread_mutex_t lock; /* these three make a semaphore, of which macOS has no unnamed ones */
    pthread_cond_t bell;
    bool has_rung;
    atomic_bool asleep; /* whoever clears this for another thread rings its bell */
} worker;

struct cpgd_pool {
    atomic_size_t references, gate;
    atomic_bool busy, stopping;
    job *current; /* valid for a thread inside the gate */
    size_t workers, threads;
    worker *team; /* the caller, then the threads */
    pid_t process;
    void (*loop)(void *user, size_t count, void (*turn)(void *context, size_t i), void *context);
    void *user;
};

static void wake(worker *sleeper)
{
    if (!atomic_load(&sleeper->asleep) || !atomic_exchange(&sleeper->asleep, false) ||
        sleeper->pool->process != getpid()) /* a fork may have copied the lock while it was held */
        return;
    pthread_mutex_lock(&sleeper->lock);
    sleeper->has_rung = true;
    pthread_mutex_unlock(&sleeper->lock);
    pthread_cond_signal(&sleeper->bell);
}

static void sleep_until_rung(worker *self)
{
    pthread_mutex_lock(&self->lock);
    while (!self->has_rung)
        pthread_cond_wait(&self->bell, &self->lock);
    self->has_rung = false;
    pthread_mutex_unlock(&self->lock);
}

/* Returns the gate once its `bits` differ from `old`. An idle thread offers its core to others
 * while it spins. The caller does not, since it could lose the core for a whole time slice. */
static size_t await_change(worker *self, size_t bits, size_t old)
{
    cpgd_pool *pool = self->pool;
    const double bedtime = cpgd__now() + spin_seconds;
    size_t gate;
    while (((gate = atomic_load(&pool->gate)) & bits) == old) {
        if (cpgd__now() < bedtime) {
            if (self != pool->team)
                sched_yield();
            continue;
        }
        atomic_store(&self->asleep, true);
        if ((atomic_load(&pool->gate) & bits) == old || !atomic_exchange(&self->asleep, false))
            sleep_until_rung(self);
    }
    return gate;
}

static void take_turns(job *work, size_t worker_index)
{
    size_t index;
    while ((index = atomic_fetch_add_explicit(&work->next, 1, memory_order_relaxed)) < work->count)
        work->task(work->context, index, worker_index);
}

/* Takes turns on another thread than the caller's, with the caller's rounding and flushing. */
static void assist(void *context, size_t worker_index)
{
    job *work = context;
    fenv_t own;
    fegetenv(&own);
    fesetenv(&work->mode);
    take_turns(work, worker_index);
    fesetenv(&own);
}

static void *serve(void *context)
{
    worker *self = context;
    cpgd_pool *pool = self->pool;
    const size_t rounds = ~(size_t)(ROUND - 1);
    for (size_t gate = 0; !atomic_load(&pool->stopping);) {
        gate = await_change(self, rounds, gate & rounds);
        while (gate & OPEN)
            if (atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1)) {
                assist(pool->current, (size_t)(self - pool->team));
                if (!(atomic_fetch_sub(&pool->gate, 1) & OPEN))
                    wake(pool->team);
                break;
            }
    }
    return NULL;
}

static void run_on_threads(cpgd_pool *pool, job *work)
{
    pool->current = work;
    atomic_fetch_add(&pool->gate, ROUND + OPEN);
    for (size_t i = 1; i < MIN(pool->workers, work->count); i++)
        wake(&pool->team[i]);
    take_turns(work, 0);
    for (size_t gate = atomic_fetch_sub(&pool->gate, OPEN); gate & INSIDE;)
        gate = await_change(pool->team, INSIDE, gate & INSIDE);
}

cpgd_status cpgd_pool_run(cpgd_pool *pool, size_t count, cpgd_task task, void *context)
{
    REQUIRE_POINTER(task);
    if (cpgd_pool_workers(pool) == 1 || count < 2 || atomic_exchange(&pool->busy, true)) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return CPGD_OK;
    }
    retain(&pool->references); /* a task may drop the last of the others */
    job work = {.task = task, .context = context, .count = count};
    fegetenv(&work.mode);
    if (pool->loop) {
        /* Each of the host's turns is one worker, so no two threads share a worker's index. */
        pool->loop(pool->user, MIN(pool->workers, count), assist, &work);
        take_turns(&work, 0); /* none are left, unless the host's loop failed to start */
    } else {
        run_on_threads(pool, &work);
    }
    atomic_store(&pool->busy, false);
    cpgd_pool_free(pool);
    return CPGD_OK;
}

/* Threads inherit a mask that leaves the host's signals to the host's threads. Faults stay
 * unblocked, or they would end the process without reaching its crash handler. */
static cpgd_status start_threads(cpgd_pool *pool)
{
    TRY(ALLOCATE(pool->team, pool->workers));
    for (size_t i = 0; i < pool->workers; i++)
        pool->team[i] =
            (worker){pool, .lock = PTHREAD_MUTEX_INITIALIZER, .bell = PTHREAD_COND_INITIALIZER};
    sigset_t blocked, own;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &own);
    int error = 0;
    while (!error && pool->threads + 1 < pool->workers) {
        worker *next = &pool->team[pool->threads + 1];
        error = pthread_create(&next->thread, NULL, serve, next);
        pool->threads += !error;
    }
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (error)
        return FAIL(CPGD_ERROR_MEMORY, "The system refused thread %zu of %zu, with error %d.",
                    pool->threads + 1, pool->workers - 1, error);
    return CPGD_OK;
}

static void stop_threads(cpgd_pool *pool)
{
    atomic_store(&pool->stopping, true);
    atomic_fetch_add(&pool->gate, ROUND);
    for (size_t i = 1; i <= pool->threads; i++)
        wake(&pool->team[i]);
    for (size_t i = 1; i <= pool->threads; i++)
        pthread_join(pool->team[i].thread, NULL);
    for (size_t i = 0; i < pool->workers; i++) {
        pthread_cond_destroy(&pool->team[i].bell);
        pthread_mutex_destroy(&pool->team[i].lock);
    }
}

static cpgd_status make_pool(size_t workers, cpgd_pool **out)
{
    REQUIRE(workers >= 1 && workers <= MOST_WORKERS, "`workers` is %zu; it must be from 1 to %d.",
            workers, MOST_WORKERS);
    TRY(ALLOCATE(*out, 1));
    **out = (cpgd_pool){.references = 1, .workers = workers, .process = getpid()};
    return CPGD_OK;
}

cpgd_status cpgd_pool_new(size_t workers, cpgd_pool **out)
{
    REQUIRE_OUT(out);
    TRY(make_pool(workers, out));
    const cpgd_status status = start_threads(*out);
    if (status != CPGD_OK) {
        cpgd_pool_free(*out);
        *out = NULL;
    }
    return status;
}

cpgd_status cpgd_pool_custom(void (*loop)(void *user, size_t count,
                                          void (*turn)(void *context, size_t i), void *context),
                             void *user, size_t workers, cpgd_pool **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(loop);
    TRY(make_pool(workers, out));
    (*out)->loop = loop;
    (*out)->user = user;
    return CPGD_OK;
}

void cpgd__pool_retain(cpgd_pool *pool)
{
    if (pool)
        retain(&pool->references);
}

void cpgd_pool_free(cpgd_pool *pool)
{
    if (!pool || !let_go(&pool->references))
        return;
    if (pool->team && pool->process == getpid()) /* a forked child has none of the threads */
        stop_threads(pool);
    free(pool->team);
    free(pool);
}

size_t cpgd_pool_workers(const cpgd_pool *pool)
{
    return pool ? pool->workers : 1;
}

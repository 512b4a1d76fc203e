/* Each thread inside OpenBLAS holds a buffer, which is mapped when first needed and then kept. The
 * serial build hands buffers out without a lock, and every build retries for ever if it cannot map
 * one. In both cases we let in only as many threads as can safely have a buffer. */
#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS */
#include "linalg/openblas.h"

#include "base/clock.h"
#include "base/memory.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* These are weak only where OpenBLAS may be absent, since a static link would pass over them. The
 * linker refuses a weak name for the buffers behind Debian's libblas, so there we do without. */
int openblas_get_parallel(void);
int openblas_get_num_threads(void);
#ifdef CPGD_HAVE_OPENBLAS
void *blas_memory_alloc(int position) __attribute__((weak));
void blas_memory_free(void *buffer) __attribute__((weak));
#else
#pragma weak openblas_get_parallel
#pragma weak openblas_get_num_threads
static void *(*const blas_memory_alloc)(int position) = NULL;
static void (*const blas_memory_free)(void *buffer) = NULL;
#endif
int omp_get_max_threads(void) __attribute__((weak));
void omp_set_num_threads(int count) __attribute__((weak));

typedef enum build { NOT_OPENBLAS = -1, SERIAL = 0, PTHREAD = 1, OPENMP = 2 } build;

enum {
    BUFFER_MEGABYTES = 129, /* 128 and a page, on x86-64 */
    LIMIT_SHARE = 8,        /* buffers after the first take at most an eighth of a memory limit */
    MOST_BUFFERS = 32,      /* every build has room to list 50 */
    ANY_NUMBER = 0
};

/* Most calls end within the spin. One that does not is long beside the nap. */
static const double spin_seconds = 1e-4;
static const struct timespec nap = {.tv_nsec = 50000};

/* A lock is 0, or the process whose thread has it. So one that was held across a fork is free in
 * the child, where a mutex would stay locked for ever. */
static _Atomic pid_t preparing, buffer_locks[MOST_BUFFERS];
static atomic_size_t most_callers = 1;
static atomic_bool is_prepared;

static build loaded_build(void)
{
#ifndef CPGD_HAVE_OPENBLAS
    if (!openblas_get_parallel || !openblas_get_num_threads)
        return NOT_OPENBLAS;
#endif
    return (build)openblas_get_parallel();
}

static _Atomic pid_t *lock_one_of(size_t count, _Atomic pid_t *locks)
{
    const pid_t process = getpid();
    for (double bedtime = INFINITY;;) {
        for (size_t i = 0; i < count; i++)
            if (atomic_load(&locks[i]) != process && atomic_exchange(&locks[i], process) != process)
                return &locks[i];
        const double now = cpgd__now();
        bedtime = MIN(bedtime, now + spin_seconds);
        if (now < bedtime)
            sched_yield();
        else
            nanosleep(&nap, NULL);
    }
}

/* How many threads may be inside at once. */
static size_t callers_allowed(void)
{
    if (loaded_build() == SERIAL)
        return 1;
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t limit = MIN(space.rlim_cur, data.rlim_cur);
    if (limit == RLIM_INFINITY)
        return ANY_NUMBER;
    const rlim_t affordable = (limit >> 20) / LIMIT_SHARE / BUFFER_MEGABYTES;
    const size_t useful = MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN), MOST_BUFFERS);
    return MAX(1, MIN(affordable, useful));
}

static bool has_room_for_buffer(void)
{
    const size_t bytes = (size_t)BUFFER_MEGABYTES << 20;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

/* Returns how many of the `wanted` buffers there was room for. */
static size_t map_buffers(size_t wanted)
{
    if (!blas_memory_alloc || !blas_memory_free)
        return has_room_for_buffer(); /* which the check of BLAS then maps */
    void *buffers[MOST_BUFFERS];
    size_t count = 0;
    while (count < wanted && has_room_for_buffer())
        buffers[count++] = blas_memory_alloc(0);
    for (size_t i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    return count;
}

static cpgd_status prepare(void)
{
    size_t callers = loaded_build() == NOT_OPENBLAS ? ANY_NUMBER : callers_allowed();
    if (callers != ANY_NUMBER && (callers = map_buffers(callers)) == 0)
        return FAIL(CPGD_ERROR_MEMORY,
                    "OpenBLAS needs %d MB of address space, and the limit on this process's "
                    "memory (ulimit -v or -d) leaves less.",
                    BUFFER_MEGABYTES);
    atomic_store(&most_callers, callers);
    atomic_store(&is_prepared, true);
    return CPGD_OK;
}

cpgd_status cpgd__openblas_prepare(void)
{
    lock_one_of(1, &preparing);
    const cpgd_status status = atomic_load(&is_prepared) ? CPGD_OK : prepare();
    atomic_store(&preparing, 0);
    return status;
}

bool cpgd__openblas_has_threads(void)
{
    return loaded_build() == PTHREAD && openblas_get_num_threads() > 1;
}

bool cpgd__openblas_is_serial(void)
{
    return loaded_build() == SERIAL;
}

/* The OpenMP build starts as many threads as the calling thread's OpenMP setting says. That
 * setting belongs to the thread, and no code of the host's runs there before it is put back. */
blas_call cpgd__begin_blas(void)
{
    const size_t callers = atomic_load(&most_callers);
    blas_call call = {callers == ANY_NUMBER ? NULL : lock_one_of(callers, buffer_locks), 1};
    if (omp_get_max_threads && omp_set_num_threads && loaded_build() == OPENMP)
        call.openmp_threads = omp_get_max_threads();
    if (call.openmp_threads > 1)
        omp_set_num_threads(1);
    return call;
}

void cpgd__end_blas(blas_call call)
{
    if (call.openmp_threads > 1)
        omp_set_num_threads(call.openmp_threads);
    if (call.lock)
        atomic_store(call.lock, 0);
}

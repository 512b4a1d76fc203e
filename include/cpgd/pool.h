/* Threads. The library is serial until it is given a pool. */
#ifndef CPGD_POOL_H
#define CPGD_POOL_H

#include "core.h"

/* Reference-counted. A pool runs one loop at a time; a loop that finds it busy, as one nested in
 * another does, runs on its caller's thread. */
typedef struct cpgd_pool cpgd_pool;

/* One turn of a parallel loop. No two turns of a loop run at once with the same `worker`, which
 * is below the pool's number of workers. */
typedef void (*cpgd_task)(void *context, size_t index, size_t worker);

/* A pool that owns `workers` - 1 threads; the caller's thread is the other worker.
 * `workers` is from 1 to 1,024. */
CPGD_API cpgd_status cpgd_pool_new(size_t workers, cpgd_pool **out);

/* A pool on the host's own parallel loop. `loop` must call turn(context, i) once for each
 * i < count, on any threads, and return when all have finished. */
CPGD_API cpgd_status cpgd_pool_custom(void (*loop)(void *user, size_t count,
                                                   void (*turn)(void *context, size_t i),
                                                   void *context),
                                      void *user, size_t workers, cpgd_pool **out);

CPGD_API void cpgd_pool_free(cpgd_pool *pool);

/* 1 for NULL. */
CPGD_API size_t cpgd_pool_workers(const cpgd_pool *pool);

/* Runs `task` for each index below `count` and waits for all: for a batch of independent
 * problems, with one solver for each worker. A NULL pool runs them in order on this thread. */
CPGD_API cpgd_status cpgd_pool_run(cpgd_pool *pool, size_t count, cpgd_task task, void *context);

#endif

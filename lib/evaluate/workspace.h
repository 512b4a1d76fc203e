/* All that is needed to evaluate problems on one manifold and model: threads, caches and ranks.
 * Nothing in it depends on lambda, the loss or the terms, so it serves every such problem. */
#ifndef CPGD_EVALUATE_WORKSPACE_H
#define CPGD_EVALUATE_WORKSPACE_H

#include "base/clock.h"
#include "linalg/sparse.h"
#include "manifold/geometry.h"
#include "problem/problem.h"

enum { COUNTERS = CPGD_COUNT_ADJOINT_POINTS + 1 };

/* Sparse rows of phi, in the chunks of simd/rows.h. */
typedef struct packed_rows {
    size_t count, chunks, parts; /* the values of a row, and perhaps each of its slopes */
    size_t *ends;                /* [count]: of each row's chunks */
    uint32_t *starts;            /* [chunks] */
    double *values;              /* [chunks][parts][CHUNK] */
    size_t end_capacity, start_capacity, value_capacity;
} packed_rows;

/* Values of the phi and grad_phi callbacks, dense or packed, for the next use of the same points.
 */
typedef struct kept_rows {
    size_t count, first, length; /* the points and the range of features that it holds */
    bool has_gradients, is_packed;
    uint64_t last_use;
    double *points, *phi, *gradients;
    size_t point_capacity, phi_capacity, gradient_capacity;
    packed_rows packed;
} kept_rows;

enum { KEPT_SETS = 4 }; /* the atoms, two trials, and a mixture of those */

typedef struct thread_state {
    size_t number;
    arena scratch;
    void *model_state; /* what the model's callbacks get */
    bool has_model_state;
    size_t first, length; /* the features that the model has selected */
    uint64_t scan;        /* the number of the scan that the model was last told of */
    kept_rows kept[KEPT_SETS];
    uint64_t uses; /* of those */
    packed_rows spare_rows;
    uint64_t counts[COUNTERS];

    bool in_task;
    cpgd_status failure; /* the earliest failure among this thread's turns of a parallel loop */
    size_t failed_turn;
    char error[ERROR_LENGTH];
} thread_state;

typedef struct workspace {
    const cpgd_model *model;
    struct workspace *base; /* that of the base model, if there are amplitudes */

    /* A problem's `features` are only this rank's, so no decision may rest on them. */
    struct ranks *ranks; /* NULL without any */
    size_t all_features;
    bool has_reach; /* every rank's model says which atoms interact */
    double *radii;  /* [coordinates]: that reach, once it has had to be measured */

    /* Set by cpgd__resolve. The last three may decide only speed. */
    double *lengths;      /* [coordinates]: the resolution of phi */
    double *spans;        /* [dimension]: the length of each axis of the chart, in resolutions */
    double phi_noise;     /* the share of phi that is not smooth, if that is more than rounding */
    double probe_noise;   /* what that adds to <phi, g>, for a g of unit variance */
    bool is_sparse;       /* K is */
    bool has_sparse_rows; /* and they are worth packing */
    size_t row_length;    /* the most entries that they were seen to have, or else the features */

    size_t batch; /* of points for phi, grad_phi and adjoint; 0 to choose */
    size_t cache_limit;
    atomic_bool is_cache_full; /* something was not kept for want of room */
    uint64_t scans;
    struct table *table; /* NULL until a search asks for it */
    block_matrix term_hessian;

    cpgd_pool *pool;
    size_t thread_count;
    thread_state **threads; /* the first is the caller's */
} workspace;

/* The host's way to end a piece of work, which all threads of that work share. */
typedef struct stop_request {
    cpgd_stop poll; /* may be NULL */
    void *user;
    double grace;            /* seconds for which work goes on after a request or the deadline */
    _Atomic double asked_at; /* INFINITY until then */
} stop_request;

static inline bool was_asked(const stop_request *stop)
{
    return stop->asked_at < INFINITY;
}

/* Asks the host, unless it has said so already. */
static inline bool is_asked(stop_request *stop)
{
    if (stop->poll && !was_asked(stop) && stop->poll(stop->user))
        stop->asked_at = cpgd__now();
    return was_asked(stop);
}

/* One thread's view of a problem through a workspace. Like the problem, it is a value. */
typedef struct worker {
    const problem *problem;
    workspace *space;
    thread_state *own;
    arena *scratch;       /* the thread's */
    double deadline;      /* on the clock of cpgd__now */
    bool keeps_gradients; /* of phi, because an interaction matrix will follow */
    stop_request *stop;   /* NULL where the work cannot be left half done */
} worker;

/* Sets `*caller` to the calling thread's view of `p`. A workspace that fails to start must still
 * be ended, and `p`'s model must outlast it. */
cpgd_status cpgd__workspace_start(workspace *self, const problem *p, worker *caller);
void cpgd__workspace_end(workspace *self);
cpgd_status cpgd__workspace_set_pool(workspace *self, cpgd_pool *pool);
void cpgd__workspace_set_batch(workspace *self, size_t points);
void cpgd__workspace_set_cache_limit(workspace *self, size_t bytes);
void cpgd__drop_caches(workspace *self);

/* The same thread's view of another problem, with the same manifold and model. */
static inline worker view_of(const worker *w, const problem *other)
{
    worker view = *w;
    view.problem = other;
    return view;
}

/* Runs `task` for each index below `count`, over the pool if there is one, and returns the failure
 * of lowest index. Callers split their work by its size alone, never by the number of workers,
 * which is what makes results independent of it. Scratch memory is released after each turn. */
typedef cpgd_status parallel_task(worker *w, void *context, size_t index);
cpgd_status cpgd__parallel(worker *w, size_t count, parallel_task *task, void *context);

/* Whether the deadline has passed on this rank, or its host has asked for a stop. */
bool cpgd__is_late(const worker *w);

/* EXPIRED once the worker is late; with ranks, once any has said so in an exchange. */
cpgd_status cpgd__check_time(const worker *w);

/* The same check, for code that knows no worker. */
watch cpgd__watch(const worker *w);

/* Sets the workspace's `lengths` and `spans`, unless they are known. Every distance and step is
 * measured in those lengths. */
cpgd_status cpgd__resolve(worker *w);

static inline geometry in_resolutions(const worker *w)
{
    return (geometry){w->problem->manifold, w->space->lengths, w->scratch};
}

static inline double scaled_norm(const worker *w, const double *vector)
{
    return cpgd__scaled_norm(in_resolutions(w), vector);
}

static inline cpgd_status on_manifold(worker *w, operation which, size_t count, const double *in,
                                      double *out)
{
    return cpgd__on_manifold(w->problem->manifold, which, w->scratch, count, in, out);
}

#endif

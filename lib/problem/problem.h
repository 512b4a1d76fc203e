/* A problem is a manifold, a model, a loss and lambda. Everything above this folder reaches them
 * only through a worker, and never asks which ones they are. */
#ifndef CPGD_PROBLEM_PROBLEM_H
#define CPGD_PROBLEM_PROBLEM_H

#include "base/clock.h"
#include "base/random.h"
#include "linalg/sparse.h"
#include "loss/loss.h"
#include "manifold/manifold.h"
#include "model/model.h"

enum { COUNTERS = CPGD_COUNT_ADJOINT_POINTS + 1 };

/* Values of the phi and grad_phi callbacks, kept for the next use of the same points. */
typedef struct phi_cache {
    size_t count, first, length; /* the points and the range of features that it holds */
    bool has_gradients;
    double *points, *phi, *gradients;
    size_t point_capacity, phi_capacity, gradient_capacity;
} phi_cache;

/* No grid covers more dimensions than this. */
enum { MOST_CHART_AXES = 6 };

/* A low point of J' that the search has found. Each tile of the search has its own list, which
 * fixes their order whatever the threads do. */
typedef struct finding {
    double place[MOST_CHART_AXES]; /* in the chart */
    double sign, value;            /* the copy, and an estimate of J' */
} finding;

typedef struct findings {
    size_t count, capacity;
    finding *items;
} findings;

/* What one thread needs to work on a problem. */
typedef struct worker {
    struct problem *problem;
    arena scratch;
    void *workspace; /* what the model's callbacks get */
    bool has_workspace;
    size_t first, length; /* the features that the model has selected */
    uint64_t scan;        /* the number of the scan that the model was last told of */
    phi_cache cache;
    uint64_t counts[COUNTERS];

    bool in_task;
    cpgd_status failure; /* the earliest failure among this worker's turns of a parallel loop */
    size_t failed_turn;
    char error[ERROR_LENGTH];
} worker;

typedef struct problem {
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    struct terms *terms; /* unpenalised; NULL for none */
    double lambda;
    size_t dimension, coordinates, features;

    /* Where ranks share the problem, `features` are this one's, and no decision may rest on them.
     */
    struct shard *shard; /* NULL without ranks */
    size_t all_features;
    bool is_local; /* every rank's model leaves K sparse */

    /* Set by cpgd__resolve. */
    double *lengths; /* [coordinates]: the resolution of phi */
    double *spans;   /* [dimension]: the length of each axis of the chart, in resolutions */

    const double *frozen; /* [features] or NULL: the fit of atoms that are set aside for now */
    bool shows_kinks;     /* in the present solve, though the model declares none */

    generator random;
    double deadline; /* on the clock of cpgd__now */
    size_t cache_limit;
    bool keeps_gradients; /* of phi, because an interaction matrix will follow */
    uint64_t scans;
    phi_cache *grid_caches; /* for the first tiles of the search's grid */
    size_t grid_cache_count, grid_tile_caches;
    findings *findings;
    size_t finding_lists;
    block_matrix hessian, term_hessian;

    cpgd_pool *pool;
    size_t worker_count;
    worker **workers; /* the first is the caller's */
} problem;

static inline bool has_reach(const cpgd_model *model)
{
    return model->ops.reach && model->ops.interaction;
}

/* Takes references to the parts. A problem that fails to start must still be ended. */
cpgd_status cpgd__problem_start(problem *p, cpgd_manifold *manifold, cpgd_model *model,
                                cpgd_loss *loss, double lambda);
void cpgd__problem_end(problem *p);
cpgd_status cpgd__problem_set_pool(problem *p, cpgd_pool *pool);
void cpgd__drop_caches(problem *p);
void cpgd__worker_end(worker *w);

/* Runs `task` for each index below `count`, over the pool if there is one, and returns the failure
 * of lowest index. Callers split their work by its size alone, never by the number of workers,
 * which is what makes results independent of it. Scratch memory is released after each turn. */
typedef cpgd_status parallel_task(worker *w, void *context, size_t index);
cpgd_status cpgd__parallel(worker *w, size_t count, parallel_task *task, void *context);

/* EXPIRED once the deadline has passed; with ranks, once any has said so in an exchange. */
cpgd_status cpgd__check_time(const worker *w);

static inline bool is_nonsmooth(const problem *p)
{
    return p->shows_kinks || p->model->ops.flags & CPGD_NONSMOOTH;
}

static inline cpgd_status on_manifold(worker *w, operation which, size_t count, const double *in,
                                      double *out)
{
    return cpgd__on_manifold(w->problem->manifold, which, &w->scratch, count, in, out);
}

#endif

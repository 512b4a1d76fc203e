/* The life of a problem and its workers, and the parallel loop over them. */
#include "problem/problem.h"

#include "base/pool.h"
#include "evaluate/ranks.h"
#include "problem/terms.h"

#include <math.h>

static cpgd_status add_workers(problem *p, size_t count)
{
    if (count > p->worker_count)
        TRY(cpgd__resize(&p->workers, count, sizeof(worker *)));
    for (; p->worker_count < count; p->worker_count++) {
        TRY(ALLOCATE(p->workers[p->worker_count], 1));
        p->workers[p->worker_count]->problem = p;
    }
    return CPGD_OK;
}

cpgd_status cpgd__problem_start(problem *p, cpgd_manifold *manifold, cpgd_model *model,
                                cpgd_loss *loss, double lambda)
{
    retain(&manifold->references);
    retain(&model->references);
    retain(&loss->references);
    *p = (problem){.manifold = manifold,
                   .model = model,
                   .loss = loss,
                   .lambda = lambda,
                   .dimension = manifold->dimension,
                   .coordinates = manifold->coordinates,
                   .features = model->features,
                   .all_features = model->features,
                   .is_local = has_reach(model),
                   .deadline = INFINITY,
                   .cache_limit = (size_t)256 << 20};
    cpgd__seed(&p->random, 0);
    return add_workers(p, 1);
}

static void drop_cache(phi_cache *cache)
{
    free(cache->points);
    free(cache->phi);
    free(cache->gradients);
    *cache = (phi_cache){0};
}

void cpgd__drop_caches(problem *p)
{
    for (size_t t = 0; t < p->grid_cache_count; t++)
        drop_cache(&p->grid_caches[t]);
    free(p->grid_caches);
    p->grid_caches = NULL;
    p->grid_cache_count = 0;
    for (size_t i = 0; i < p->worker_count; i++)
        drop_cache(&p->workers[i]->cache);
}

void cpgd__worker_end(worker *w)
{
    const cpgd_model_ops *ops = &w->problem->model->ops;
    if (w->has_workspace && ops->workspace_free)
        ops->workspace_free(w->workspace);
    drop_cache(&w->cache);
    cpgd__arena_free(&w->scratch);
}

void cpgd__problem_end(problem *p)
{
    cpgd__drop_caches(p);
    for (size_t i = 0; i < p->worker_count; i++) {
        cpgd__worker_end(p->workers[i]);
        free(p->workers[i]);
    }
    for (size_t t = 0; t < p->finding_lists; t++)
        free(p->findings[t].items);
    free(p->findings);
    free(p->workers);
    free(p->lengths);
    cpgd__matrix_free(&p->hessian);
    cpgd__matrix_free(&p->term_hessian);
    cpgd__terms_free(p->terms);
    cpgd__shard_free(p->shard);
    cpgd_pool_free(p->pool);
    cpgd_loss_free(p->loss);
    cpgd_model_free(p->model);
    cpgd_manifold_free(p->manifold);
}

cpgd_status cpgd__problem_set_pool(problem *p, cpgd_pool *pool)
{
    TRY(add_workers(p, cpgd_pool_workers(pool)));
    cpgd__pool_retain(pool);
    cpgd_pool_free(p->pool);
    p->pool = pool;
    return CPGD_OK;
}

typedef struct loop {
    problem *problem;
    parallel_task *task;
    void *context;
} loop;

static cpgd_status run_turn(worker *w, const loop *l, size_t index)
{
    const arena_mark mark = mark_of(&w->scratch);
    const cpgd_status status = l->task(w, l->context, index);
    cpgd__release(&w->scratch, mark);
    return status;
}

static void pooled_turn(void *context, size_t index, size_t number)
{
    const loop *l = context;
    worker *w = l->problem->workers[number];
    if (w->failure != CPGD_OK && w->failed_turn < index)
        return;
    w->in_task = true;
    const cpgd_status status = run_turn(w, l, index);
    w->in_task = false;
    if (status != CPGD_OK) { /* the message is this thread's own, so it travels in the worker */
        w->failure = status;
        w->failed_turn = index;
        COPY(w->error, cpgd_last_error(), strlen(cpgd_last_error()) + 1);
    }
}

static bool may_use_threads(const problem *p)
{
    return p->pool && p->manifold->is_concurrent &&
           (p->model->ops.flags & p->loss->ops.flags & CPGD_CONCURRENT);
}

cpgd_status cpgd__parallel(worker *w, size_t count, parallel_task *task, void *context)
{
    problem *p = w->problem;
    loop l = {p, task, context};
    if (count < 2 || w->in_task || !may_use_threads(p) || in_step(w)) {
        for (size_t index = 0; index < count; index++)
            TRY(run_turn(w, &l, index));
        return CPGD_OK;
    }
    for (size_t i = 0; i < p->worker_count; i++)
        p->workers[i]->failure = CPGD_OK;
    TRY(cpgd_pool_run(p->pool, count, pooled_turn, &l));
    const worker *first = NULL;
    for (size_t i = 0; i < p->worker_count; i++) {
        const worker *other = p->workers[i];
        if (other->failure != CPGD_OK && (!first || other->failed_turn < first->failed_turn))
            first = other;
    }
    return first ? FAIL(first->failure, "%s", first->error) : CPGD_OK;
}

cpgd_status cpgd__check_time(const worker *w)
{
    if (in_step(w))
        return w->problem->shard->team.late ? EXPIRED : CPGD_OK;
    const double deadline = w->problem->deadline;
    return deadline < INFINITY && cpgd__now() >= deadline ? EXPIRED : CPGD_OK;
}

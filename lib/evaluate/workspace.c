#include "evaluate/workspace.h"

#include "base/pool.h"
#include "evaluate/kept.h"
#include "evaluate/rows.h"
#include "evaluate/table.h"
#include "evaluate/total.h"

#define DEFAULT_CACHE_LIMIT ((size_t)256 << 20)

/* Of a batch: beyond these, a call's own cost is long repaid and only memory would grow. */
enum { MOST_BATCH_POINTS = 1 << 20, MOST_BATCH_DOUBLES = 1 << 27 };

static cpgd_status add_threads(workspace *self, size_t count)
{
    if (count > self->thread_count)
        TRY(RESIZE(self->threads, count));
    for (; self->thread_count < count; self->thread_count++) {
        TRY(ALLOCATE(self->threads[self->thread_count], 1));
        self->threads[self->thread_count]->number = self->thread_count;
    }
    return CPGD_OK;
}

static cpgd_status start_base(workspace *self, const problem *p)
{
    const problem base = base_problem(p);
    TRY(ALLOCATE(self->base, 1));
    TRY(cpgd__workspace_start(self->base, &base, &(worker){0}));
    self->is_sparse = self->has_reach = self->base->has_reach;
    return CPGD_OK;
}

cpgd_status cpgd__workspace_start(workspace *self, const problem *p, worker *caller)
{
    *self = (workspace){p->model,
                        .all_features = p->features,
                        .has_reach = has_reach(p->model),
                        .is_sparse = has_reach(p->model),
                        .has_sparse_rows = p->model->runs && p->features >= CHUNK,
                        .row_length = p->model->runs ? p->model->most_entries : p->features,
                        .cache_limit = DEFAULT_CACHE_LIMIT};
    TRY(add_threads(self, 1));
    *caller = (worker){p, self, self->threads[0], &self->threads[0]->scratch, .deadline = INFINITY};
    return p->model->amplitudes ? start_base(self, p) : CPGD_OK;
}

void cpgd__drop_caches(workspace *self)
{
    if (self->table)
        cpgd__drop_table_rows(self->table); /* its nodes stay, since all ranks must share them */
    self->is_cache_full = false;
    for (size_t i = 0; i < self->thread_count; i++) {
        for (size_t k = 0; k < KEPT_SETS; k++)
            cpgd__kept_rows_free(&self->threads[i]->kept[k]);
        cpgd__packed_rows_free(&self->threads[i]->spare_rows);
    }
}

void cpgd__workspace_end(workspace *self)
{
    if (self->base) {
        self->base->ranks = NULL; /* it only borrows them */
        cpgd__workspace_end(self->base);
        free(self->base);
    }
    cpgd__drop_caches(self);
    cpgd__table_free(self->table);
    for (size_t i = 0; i < self->thread_count; i++) {
        thread_state *own = self->threads[i];
        if (own->has_model_state && self->model->ops.workspace_free)
            self->model->ops.workspace_free(own->model_state);
        cpgd__arena_free(&own->scratch);
        free(own);
    }
    free(self->threads);
    free(self->lengths);
    free(self->radii);
    cpgd__matrix_free(&self->term_hessian);
    cpgd__ranks_free(self->ranks);
    cpgd_pool_free(self->pool);
}

cpgd_status cpgd__workspace_set_pool(workspace *self, cpgd_pool *pool)
{
    TRY(add_threads(self, cpgd_pool_workers(pool)));
    TRY(self->base ? cpgd__workspace_set_pool(self->base, pool) : CPGD_OK);
    cpgd__pool_retain(pool);
    cpgd_pool_free(self->pool);
    self->pool = pool;
    return CPGD_OK;
}

void cpgd__workspace_set_batch(workspace *self, size_t points)
{
    const cpgd_model *model = self->model;
    const size_t doubles =
        size_product(model->ops.phi ? model->features : 1, model->coordinates + 1);
    const size_t most = MIN(MAX(MOST_BATCH_DOUBLES / doubles, 1), MOST_BATCH_POINTS);
    const size_t batch = model->runs ? 0 : MIN(points, most); /* runs come one point at a time */
    if (batch != self->batch && self->table)
        cpgd__drop_table_rows(self->table); /* its blocks are batches */
    self->batch = batch;
    if (self->base)
        cpgd__workspace_set_batch(self->base, points);
}

void cpgd__workspace_set_cache_limit(workspace *self, size_t bytes)
{
    for (; self; self = self->base) {
        self->cache_limit = bytes;
        cpgd__drop_caches(self);
    }
}

typedef struct loop {
    const worker *caller;
    parallel_task *task;
    void *context;
} loop;

static cpgd_status run_turn(worker *w, const loop *l, size_t index)
{
    const arena_mark mark = mark_of(w->scratch);
    const cpgd_status status = l->task(w, l->context, index);
    cpgd__release(w->scratch, mark);
    return status;
}

static void pooled_turn(void *context, size_t index, size_t number)
{
    const loop *l = context;
    worker w = *l->caller;
    thread_state *own = w.own = w.space->threads[number];
    w.scratch = &own->scratch;
    if (own->failure != CPGD_OK && own->failed_turn < index)
        return;
    own->in_task = true;
    const cpgd_status status = run_turn(&w, l, index);
    own->in_task = false;
    if (status != CPGD_OK) { /* the message is this thread's own, so it travels in its state */
        own->failure = status;
        own->failed_turn = index;
        COPY(own->error, cpgd_last_error(), strlen(cpgd_last_error()) + 1);
    }
}

cpgd_status cpgd__parallel(worker *w, size_t count, parallel_task *task, void *context)
{
    const workspace *space = w->space;
    loop l = {w, task, context};
    if (count < 2 || w->own->in_task || !space->pool || !is_concurrent(w->problem) || in_step(w)) {
        for (size_t index = 0; index < count; index++)
            TRY(run_turn(w, &l, index));
        return CPGD_OK;
    }
    for (size_t i = 0; i < space->thread_count; i++)
        space->threads[i]->failure = CPGD_OK;
    TRY(cpgd_pool_run(space->pool, count, pooled_turn, &l));
    const thread_state *first = NULL;
    for (size_t i = 0; i < space->thread_count; i++) {
        const thread_state *other = space->threads[i];
        if (other->failure != CPGD_OK && (!first || other->failed_turn < first->failed_turn))
            first = other;
    }
    return first ? FAIL(first->failure, "%s", first->error) : CPGD_OK;
}

bool cpgd__is_late(const worker *w)
{
    double end = w->deadline;
    if (w->stop)
        end = (is_asked(w->stop) ? fmin(end, w->stop->asked_at) : end) + w->stop->grace;
    return end < INFINITY && cpgd__now() >= end;
}

cpgd_status cpgd__check_time(const worker *w)
{
    if (in_step(w))
        return w->space->ranks->team.late ? EXPIRED : CPGD_OK;
    return cpgd__is_late(w) ? EXPIRED : CPGD_OK;
}

static cpgd_status check_worker(const void *w)
{
    return cpgd__check_time(w);
}

watch cpgd__watch(const worker *w)
{
    return (watch){check_worker, w};
}

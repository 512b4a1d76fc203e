#include "evaluate/calls.h"

#include "evaluate/rows.h"
#include "linalg/blas.h"

/* A tile of phi is used while it is still in the second-level cache. */
enum { TILE_DOUBLES = 1 << 14, FEWEST_TILE_POINTS = 4 };

cpgd_status cpgd__model_status(const worker *w, int code, const char *name)
{
    return w->problem->model->built_in ? (cpgd_status)code : cpgd__callback_status(code, name);
}

static cpgd_status make_workspace(worker *w)
{
    const cpgd_model *model = w->problem->model;
    w->own->model_state = model->ops.workspace_new ? w : model->user; /* no workspace can be `w` */
    if (model->ops.workspace_new)
        TRY(cpgd__public(
            cpgd__model_status(w, model->ops.workspace_new(model->user, &w->own->model_state),
                               "the model's workspace_new")));
    if (w->own->model_state == w)
        return FAIL(CPGD_ERROR_NUMERIC, "The model's workspace_new did not write its output.");
    w->own->has_model_state = true;
    w->own->length = model->ops.select ? 0 : model->features;
    return CPGD_OK;
}

cpgd_status cpgd__select(worker *w, size_t first, size_t length)
{
    if (!w->own->has_model_state)
        TRY(make_workspace(w));
    if (w->own->first == first && w->own->length == length)
        return CPGD_OK;
    w->own->length = 0;
    TRY(CALL_MODEL(w, select, first, length));
    w->own->first = first;
    w->own->length = length;
    return CPGD_OK;
}

size_t cpgd__batch_size(const worker *w, size_t rows)
{
    const size_t usual = MAX(TILE_DOUBLES / w->own->length, FEWEST_TILE_POINTS);
    return w->space->batch ? w->space->batch : divide_up(usual, rows);
}

static cpgd_status phi(worker *w, size_t count, const double *points, double *out)
{
    cpgd__mark_unwritten(count * w->own->length, out);
    return CALL_MODEL(w, phi, count, points, out);
}

static cpgd_status grad_phi(worker *w, size_t count, const double *points, double *out)
{
    cpgd__mark_unwritten(count * w->problem->coordinates * w->own->length, out);
    return CALL_MODEL(w, grad_phi, count, points, out);
}

static bool holds(const worker *w, const phi_cache *cache, size_t count, const double *points)
{
    return count && cache->count == count && cache->first == w->own->first &&
           cache->length == w->own->length &&
           memcmp(cache->points, points, count * w->problem->coordinates * sizeof *points) == 0;
}

bool cpgd__may_keep(const worker *w, size_t doubles)
{
    const workspace *space = w->space;
    return (double)doubles * sizeof(double) * (double)space->thread_count <=
           ATOMS_SHARE * (double)space->cache_limit;
}

static bool fits(const worker *w, size_t rows)
{
    return cpgd__may_keep(w, size_product(rows, w->own->length));
}

/* Makes `cache` ready to be filled; it counts as empty until its `count` is set. */
static cpgd_status open_cache(const worker *w, phi_cache *cache, size_t count, const double *points)
{
    const size_t c = w->problem->coordinates;
    cache->count = 0;
    cache->has_gradients = false;
    cache->first = w->own->first;
    cache->length = w->own->length;
    TRY(RESERVE(cache->points, cache->point_capacity, count * c));
    COPY(cache->points, points, count * c);
    return RESERVE(cache->phi, cache->phi_capacity, count * w->own->length);
}

/* f = phi' masses, or without masses, values = phi g. A given `cache` ends up holding phi. */
static cpgd_status through_phi(worker *w, phi_cache *cache, size_t count, const double *points,
                               const double *masses, const double *g, double *out)
{
    const size_t n = w->own->length, tile = MIN(cpgd__batch_size(w, 1), count);
    const bool known = cache && holds(w, cache, count, points);
    if (cache && !known)
        TRY(open_cache(w, cache, count, points));
    SCRATCH(w->scratch, double, spare, cache ? 0 : tile * n);
    for (size_t i = 0; i < count; i += tile) {
        const size_t rows = MIN(tile, count - i);
        double *values = cache ? cache->phi + i * n : spare;
        if (!known)
            TRY(phi(w, rows, points + i * w->problem->coordinates, values));
        if (masses)
            cpgd__gemv(TRANSPOSED, rows, n, values, masses + i, i > 0, out);
        else
            cpgd__gemv(AS_IS, rows, n, values, g, 0, out + i);
    }
    const cpgd_status status = cpgd__check_output(masses ? n : count, out, "the model's phi");
    if (cache)
        cache->count = status == CPGD_OK ? count : 0;
    return status;
}

static cpgd_status through_grad_phi(worker *w, size_t count, const double *points, const double *g,
                                    double *gradients)
{
    const size_t n = w->own->length, c = w->problem->coordinates,
                 tile = MIN(cpgd__batch_size(w, 1), count);
    phi_cache *cache = &w->own->cache;
    const bool same = holds(w, cache, count, points), known = same && cache->has_gradients;
    const bool kept = known || (same && w->keeps_gradients && fits(w, count * (c + 1)));
    if (kept)
        TRY(RESERVE(cache->gradients, cache->gradient_capacity, count * c * n));
    SCRATCH(w->scratch, double, spare, kept ? 0 : size_product(tile * c, n));
    for (size_t i = 0; i < count; i += tile) {
        const size_t rows = MIN(tile, count - i);
        double *values = kept ? cache->gradients + i * c * n : spare;
        if (!known)
            TRY(grad_phi(w, rows, points + i * c, values));
        cpgd__gemv(AS_IS, rows * c, n, values, g, 0, gradients + i * c);
    }
    TRY(cpgd__check_output(count * c, gradients, "the model's grad_phi"));
    cache->has_gradients |= kept;
    return CPGD_OK;
}

cpgd_status cpgd__call_forward(worker *w, size_t count, const double *points, const double *masses,
                               double *f)
{
    const arena_mark mark = mark_of(w->scratch);
    w->own->counts[CPGD_COUNT_FORWARD_POINTS] += w->own->first == 0 ? count : 0;
    if (!count) {
        ZERO(f, w->own->length);
    } else if (w->problem->model->ops.forward) {
        cpgd__mark_unwritten(w->own->length, f);
        TRY(CALL_MODEL(w, forward, count, points, masses, f));
        TRY(cpgd__check_output(w->own->length, f, "the model's forward"));
    } else if (w->space->has_sparse_rows) {
        TRY(cpgd__sparse_forward(w, count, points, masses, f));
    } else {
        TRY(through_phi(w, fits(w, count) ? &w->own->cache : NULL, count, points, masses, NULL, f));
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status through_adjoint(worker *w, size_t count, const double *points, const double *g,
                                   double *values, double *gradients)
{
    const size_t entries = gradients ? count * w->problem->coordinates : 0;
    if (!values)
        TAKE(w->scratch, values, count);
    cpgd__mark_unwritten(count, values);
    cpgd__mark_unwritten(entries, gradients);
    TRY(CALL_MODEL(w, adjoint, count, points, g, values, gradients));
    TRY(cpgd__check_output(count, values, "the model's adjoint"));
    return cpgd__check_output(entries, gradients, "the model's adjoint");
}

cpgd_status cpgd__call_adjoint(worker *w, size_t count, const double *points, const double *g,
                               double *values, double *gradients)
{
    if (!count)
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    w->own->counts[CPGD_COUNT_ADJOINT_POINTS] += w->own->first == 0 ? count : 0;
    if (w->problem->model->ops.adjoint) {
        TRY(through_adjoint(w, count, points, g, values, gradients));
    } else if (w->space->has_sparse_rows && (w->problem->model->runs || (values && gradients))) {
        TRY(cpgd__sparse_adjoint(w, count, points, g, values, gradients));
        TRY(cpgd__check_output(values ? count : 0, values, "the model's phi"));
        TRY(cpgd__check_output(gradients ? count * w->problem->coordinates : 0, gradients,
                               "the model's grad_phi"));
    } else {
        phi_cache *cache = holds(w, &w->own->cache, count, points) ? &w->own->cache : NULL;
        if (values)
            TRY(through_phi(w, cache, count, points, NULL, g, values));
        if (gradients)
            TRY(through_grad_phi(w, count, points, g, gradients));
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__call_phi(worker *w, size_t count, const double *points, const double **phi_out,
                           const double **gradients_out)
{
    const size_t entries = size_product(count, w->own->length), c = w->problem->coordinates;
    const bool same = holds(w, &w->own->cache, count, points);
    *phi_out = w->own->cache.phi;
    if (!same) {
        SCRATCH(w->scratch, double, values, entries);
        TRY(phi(w, count, points, values));
        *phi_out = values;
    }
    if (gradients_out && same && w->own->cache.has_gradients) {
        *gradients_out = w->own->cache.gradients;
    } else if (gradients_out) {
        SCRATCH(w->scratch, double, gradients, size_product(entries, c));
        TRY(grad_phi(w, count, points, gradients));
        *gradients_out = gradients;
    }
    return CPGD_OK;
}

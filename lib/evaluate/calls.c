#include "evaluate/calls.h"

#include "evaluate/amplitudes.h"
#include "evaluate/kept.h"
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

/* The points in the next call, when so many are left. */
static size_t next_batch(const worker *w, size_t left)
{
    return w->space->batch ? MIN(left, w->space->batch) : left;
}

cpgd_status cpgd__ask_rows(worker *w, bool gradients, size_t count, const double *points,
                           double *out)
{
    const size_t c = w->problem->coordinates, n = (gradients ? c : 1) * w->own->length;
    for (size_t i = 0, rows; i < count; i += rows) {
        rows = next_batch(w, count - i);
        cpgd__mark_unwritten(rows * n, out + i * n);
        TRY(gradients ? CALL_MODEL(w, grad_phi, rows, points + i * c, out + i * n)
                      : CALL_MODEL(w, phi, rows, points + i * c, out + i * n));
    }
    return CPGD_OK;
}

/* Phi or its gradient. The model is asked only for the points whose rows are not kept. */
static cpgd_status find_rows(worker *w, bool gradients, size_t count, const double *points,
                             double *out)
{
    const size_t c = w->problem->coordinates, n = (gradients ? c : 1) * w->own->length;
    size_t done = 0;
    for (size_t i = 0, index = 0; i < count; i++) {
        const kept_rows *set = cpgd__kept_point(w, false, gradients, points + i * c, &index);
        if (!set)
            continue;
        TRY(cpgd__ask_rows(w, gradients, i - done, points + done * c, out + done * n));
        COPY(out + i * n, (gradients ? set->gradients : set->phi) + index * n, n);
        done = i + 1;
    }
    return cpgd__ask_rows(w, gradients, count - done, points + done * c, out + done * n);
}

/* f += rows' masses, or with `is_first` f = that. Each field has `count` masses in all. */
static void combine_rows(const worker *w, size_t rows, const double *values, size_t count,
                         const double *masses, bool is_first, double *f)
{
    const size_t n = w->own->length, fields = field_count(w->problem);
    if (fields == 1)
        cpgd__gemv(TRANSPOSED, rows, n, values, masses, !is_first, f);
    else
        cpgd__gemm(AS_IS, AS_IS, fields, n, rows, masses, count, values, n, !is_first, f,
                   w->problem->features);
}

/* out = rows g. Each field has `count` outputs in all. */
static void apply_rows(const worker *w, size_t rows, const double *values, const double *g,
                       size_t count, double *out)
{
    const size_t n = w->own->length, fields = field_count(w->problem);
    if (fields == 1)
        cpgd__gemv(AS_IS, rows, n, values, g, 0, out);
    else
        cpgd__gemm(AS_IS, TRANSPOSED, fields, rows, n, g, w->problem->features, values, n, 0, out,
                   count);
}

/* f = phi' masses, after which phi is kept, or without masses, values = phi g. */
static cpgd_status through_phi(worker *w, size_t count, const double *points, const double *masses,
                               const double *g, double *out)
{
    const size_t n = w->own->length, tile = MIN(cpgd__batch_size(w, 1), count);
    kept_rows *cache = cpgd__kept_set(w, false, count, points);
    const bool known = cache;
    if (masses && !known)
        TRY(cpgd__open_set(w, false, count, points, size_product(count, n), &cache));
    if (cache)
        TRY(RESERVE(cache->phi, cache->phi_capacity, count * n));
    SCRATCH(w->scratch, double, spare, cache ? 0 : tile * n);
    for (size_t i = 0; i < count; i += tile) {
        const size_t rows = MIN(tile, count - i);
        double *values = cache ? cache->phi + i * n : spare;
        if (!known)
            TRY(find_rows(w, false, rows, points + i * w->problem->coordinates, values));
        if (masses)
            combine_rows(w, rows, values, count, masses + i, i == 0, out);
        else
            apply_rows(w, rows, values, g, count, out + i);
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
    kept_rows *cache = cpgd__kept_set(w, false, count, points);
    const bool known = cache && cache->has_gradients;
    const bool kept =
        known || (cache && w->keeps_gradients && cpgd__may_keep(w, count * (c + 1) * n));
    if (kept)
        TRY(RESERVE(cache->gradients, cache->gradient_capacity, count * c * n));
    SCRATCH(w->scratch, double, spare, kept ? 0 : size_product(tile * c, n));
    for (size_t i = 0; i < count; i += tile) {
        const size_t rows = MIN(tile, count - i);
        double *values = kept ? cache->gradients + i * c * n : spare;
        if (!known)
            TRY(find_rows(w, true, rows, points + i * c, values));
        apply_rows(w, rows * c, values, g, count * c, gradients + i * c);
    }
    TRY(cpgd__check_output(count * c, gradients, "the model's grad_phi"));
    if (kept)
        cache->has_gradients = true;
    return CPGD_OK;
}

static cpgd_status through_forward(worker *w, size_t count, const double *points,
                                   const double *masses, double *f)
{
    const problem *p = w->problem;
    if (p->fields > 1 && p->model->forward_fields)
        return p->model->forward_fields(w->own->model_state, p->fields, count, points, masses, f);
    for (size_t j = 0; j < field_count(w->problem); j++, f += w->problem->features) {
        if (!count) {
            ZERO(f, w->own->length);
            continue;
        }
        cpgd__mark_unwritten(w->own->length, f);
        TRY(CALL_MODEL(w, forward, count, points, masses + j * count, f));
        TRY(cpgd__check_output(w->own->length, f, "the model's forward"));
    }
    return CPGD_OK;
}

cpgd_status cpgd__call_forward(worker *w, size_t count, const double *points, const double *masses,
                               double *f)
{
    if (w->space->base)
        return cpgd__lifted_forward(w, count, points, masses, f);
    const arena_mark mark = mark_of(w->scratch);
    w->own->counts[CPGD_COUNT_FORWARD_POINTS] += w->own->first == 0 ? count : 0;
    if (!count || w->problem->model->ops.forward)
        TRY(through_forward(w, count, points, masses, f));
    else if (w->space->has_sparse_rows)
        TRY(cpgd__sparse_forward(w, count, points, masses, f));
    else
        TRY(through_phi(w, count, points, masses, NULL, f));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status through_adjoint(worker *w, size_t count, const double *points, const double *g,
                                   double *values, double *gradients)
{
    const size_t c = w->problem->coordinates, entries = gradients ? count * c : 0;
    if (!values)
        TAKE(w->scratch, values, count);
    for (size_t i = 0, rows; i < count; i += rows) {
        double *slopes = gradients ? gradients + i * c : NULL;
        rows = next_batch(w, count - i);
        cpgd__mark_unwritten(rows, values + i);
        cpgd__mark_unwritten(slopes ? rows * c : 0, slopes);
        TRY(CALL_MODEL(w, adjoint, rows, points + i * c, g, values + i, slopes));
    }
    TRY(cpgd__check_output(count, values, "the model's adjoint"));
    return cpgd__check_output(entries, gradients, "the model's adjoint");
}

cpgd_status cpgd__call_adjoint(worker *w, size_t count, const double *points, const double *g,
                               double *values, double *gradients)
{
    if (!count)
        return CPGD_OK;
    if (w->space->base)
        return cpgd__lifted_adjoint(w, count, points, g, values, gradients);
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    w->own->counts[CPGD_COUNT_ADJOINT_POINTS] += w->own->first == 0 ? count : 0;
    if (p->model->ops.adjoint) {
        for (size_t j = 0; j < field_count(p); j++)
            TRY(through_adjoint(w, count, points, g + j * p->features,
                                values ? values + j * count : NULL,
                                gradients ? gradients + j * count * p->coordinates : NULL));
    } else if (w->space->has_sparse_rows && (w->problem->model->runs || (values && gradients))) {
        TRY(cpgd__sparse_adjoint(w, count, points, g, values, gradients));
        TRY(cpgd__check_output(values ? count : 0, values, "the model's phi"));
        TRY(cpgd__check_output(gradients ? count * w->problem->coordinates : 0, gradients,
                               "the model's grad_phi"));
    } else {
        if (values)
            TRY(through_phi(w, count, points, NULL, g, values));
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
    const kept_rows *cache = cpgd__kept_set(w, false, count, points);
    if (cache) {
        *phi_out = cache->phi;
    } else {
        SCRATCH(w->scratch, double, values, entries);
        TRY(find_rows(w, false, count, points, values));
        *phi_out = values;
    }
    if (gradients_out && cache && cache->has_gradients) {
        *gradients_out = cache->gradients;
    } else if (gradients_out) {
        SCRATCH(w->scratch, double, gradients, size_product(entries, c));
        TRY(find_rows(w, true, count, points, gradients));
        *gradients_out = gradients;
    }
    return CPGD_OK;
}

#include "evaluate/rows.h"

#include "evaluate/calls.h"
#include "evaluate/kept.h"
#include "simd/dense.h"

#include <float.h>

enum { UNKEPT_ROWS = 64 }; /* that are packed at a time */

static const double lost_share = DBL_EPSILON / 16; /* of a row's peak: rounding would lose it */

static size_t unkept_rows(const worker *w)
{
    return MAX(UNKEPT_ROWS, w->space->batch);
}

static cpgd_status visit_runs(worker *w, size_t count, const double *points, bool with_slopes,
                              row_visitor *visit, void *context)
{
    const problem *p = w->problem;
    for (size_t i = 0; i < count; i++) {
        row_runs row;
        TRY((cpgd_status)p->model->runs(w->own->model_state, points + i * p->coordinates,
                                        with_slopes, &row));
        TRY(visit(w, context, i, &row));
    }
    return CPGD_OK;
}

cpgd_status cpgd__visit_rows(worker *w, size_t count, const double *points, bool with_slopes,
                             row_visitor *visit, void *context)
{
    const size_t n = w->problem->features, c = w->problem->coordinates, start = 0;
    TRY(select_all(w));
    if (w->problem->model->runs)
        return visit_runs(w, count, points, with_slopes, visit, context);
    const size_t batch = cpgd__batch_size(w, with_slopes ? c + 1 : 1);
    for (size_t first = 0; first < count; first += batch) {
        const size_t rows = MIN(batch, count - first);
        const arena_mark mark = mark_of(w->scratch);
        const double *values, *slopes = NULL;
        TRY(cpgd__call_phi(w, rows, points + first * c, &values, with_slopes ? &slopes : NULL));
        for (size_t i = 0; i < rows; i++)
            TRY(visit(w, context, first + i,
                      &(row_runs){1, n, &start, values + i * n, slopes ? slopes + i * c * n : NULL,
                                  NULL}));
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}

static cpgd_status find_peak(const row_runs *row, size_t part, double *peak)
{
    const size_t entries = row->count * row->length;
    *peak = row->peaks ? row->peaks[part] : DENSE->largest(entries, row_part(row, part));
    return isfinite(*peak) ? CPGD_OK
                           : cpgd__check_output(entries, row_part(row, part),
                                                part ? "the model's grad_phi" : "the model's phi");
}

static cpgd_status reserve_row(packed_rows *to, size_t chunks)
{
    TRY(RESERVE(to->starts, to->start_capacity, to->chunks + chunks));
    TRY(RESERVE(to->values, to->value_capacity, (to->chunks + chunks) * to->parts * CHUNK));
    return RESERVE(to->ends, to->end_capacity, to->count + 1);
}

/* Appends the chunks in which the row or any slope passes `share` of its own peak. */
static cpgd_status pack_row(worker *w, const row_runs *row, double share, packed_rows *to,
                            double *peak)
{
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, floors, to->parts);
    for (size_t part = to->parts; part-- > 0;) {
        TRY(find_peak(row, part, peak));
        floors[part] = share * *peak;
    }
    TRY(reserve_row(to, MAX(row->count * divide_up(row->length, CHUNK), 1)));
    to->chunks += ROWS->pack(row, to->parts, floors, w->problem->features, to->starts + to->chunks,
                             to->values + to->chunks * to->parts * CHUNK);
    to->ends[to->count++] = to->chunks;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static void empty(packed_rows *rows, size_t parts)
{

    rows->count = rows->chunks = 0;
    rows->parts = parts;
}

cpgd_status cpgd__pack_alone(worker *w, const row_runs *row, double share, double *peak)
{
    empty(&w->own->spare_rows, 1);
    return pack_row(w, row, share, &w->own->spare_rows, peak);
}

void cpgd__packed_rows_free(packed_rows *self)
{
    free(self->ends);
    free(self->starts);
    free(self->values);

    *self = (packed_rows){0};
}

static cpgd_status pack(worker *w, void *context, size_t index, const row_runs *row)
{
    (void)index;
    return pack_row(w, row, lost_share, context, &(double){0});
}

static cpgd_status copy_row(const packed_rows *from, size_t i, packed_rows *to)
{
    const size_t first = i ? from->ends[i - 1] : 0, chunks = from->ends[i] - first,
                 stride = to->parts * CHUNK;
    TRY(reserve_row(to, chunks));
    COPY(to->starts + to->chunks, from->starts + first, chunks);
    COPY(to->values + to->chunks * stride, from->values + first * stride, chunks * stride);
    to->ends[to->count++] = to->chunks += chunks;
    return CPGD_OK;
}

/* The model is asked only for the points whose rows are not kept. */
static cpgd_status fill(worker *w, size_t count, const double *points, packed_rows *rows)
{
    const size_t c = w->problem->coordinates;
    empty(rows, c + 1);
    for (size_t i = 0, index = 0; i < count; i++) {
        const kept_rows *set = cpgd__kept_point(w, true, true, points + i * c, &index);
        if (!set)
            continue;
        TRY(cpgd__visit_rows(w, i - rows->count, points + rows->count * c, true, pack, rows));
        TRY(copy_row(&set->packed, index, rows));
    }
    return cpgd__visit_rows(w, count - rows->count, points + rows->count * c, true, pack, rows);
}

cpgd_status cpgd__sparse_rows(worker *w, size_t count, const double *points,
                              const packed_rows **out)
{
    const kept_rows *set = cpgd__kept_set(w, true, count, points);
    *out = set ? &set->packed : &w->own->spare_rows;
    return set ? CPGD_OK : fill(w, count, points, &w->own->spare_rows);
}

/* Keeps the rows of the points if the cache limit allows, and tells how many to ask for at a time.
 */
static cpgd_status keep(worker *w, size_t count, const double *points, size_t *batch)
{
    kept_rows *set = cpgd__kept_set(w, true, count, points);
    if (!set)
        TRY(cpgd__open_set(
            w, true, count, points,
            size_product(count, (w->problem->coordinates + 1) * w->space->row_length), &set));
    if (set && !set->count) {
        TRY(fill(w, count, points, &set->packed));
        set->count = count;
    }
    *batch = set ? count : unkept_rows(w);
    return CPGD_OK;
}

cpgd_status cpgd__sparse_forward(worker *w, size_t count, const double *points,
                                 const double *masses, double *f)
{
    const size_t c = w->problem->coordinates, stride = (c + 1) * CHUNK;
    const size_t fields = field_count(w->problem), features = w->problem->features;
    size_t batch;
    TRY(keep(w, count, points, &batch));
    ZERO(f, fields * features);
    for (size_t first = 0; first < count; first += batch) {
        const packed_rows *rows;
        TRY(cpgd__sparse_rows(w, MIN(batch, count - first), points + first * c, &rows));
        for (size_t i = 0, n = 0; i < rows->count; n = rows->ends[i++])
            for (size_t j = 0; j < fields; j++)
                ROWS->spread(rows->ends[i] - n, rows->starts + n, rows->values + n * stride, stride,
                             masses[j * count + first + i], f + j * features);
    }
    return cpgd__check_output(features, f, "the model's phi");
}

typedef struct adjoint {
    size_t count;
    const double *g;
    double *values, *gradients;
} adjoint;

static cpgd_status gather_runs(worker *w, void *context, size_t index, const row_runs *row)
{
    const adjoint *s = context;
    const size_t c = w->problem->coordinates;
    for (size_t j = 0, i = index; j < field_count(w->problem); j++, i += s->count) {
        const double *g = s->g + j * w->problem->features;
        if (s->values)
            s->values[i] = ROWS->dot(row, row->values, g);
        for (size_t k = 0; k < c && s->gradients; k++)
            s->gradients[i * c + k] = ROWS->dot(row, row_part(row, k + 1), g);
    }
    return CPGD_OK;
}

static void gather_packed(const packed_rows *rows, const double *g, double *values,
                          double *gradients)
{
    const size_t c = rows->parts - 1, stride = rows->parts * CHUNK;
    for (size_t i = 0, n = 0; i < rows->count; n = rows->ends[i++])
        for (size_t part = 0; part <= c; part++)
            *(part ? gradients + i * c + part - 1 : values + i) =
                ROWS->gather(rows->ends[i] - n, rows->starts + n,
                             rows->values + n * stride + part * CHUNK, stride, g);
}

/* Only a call for both outputs is packed, so that the bytes do not depend on what is kept. */
cpgd_status cpgd__sparse_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients)
{
    const size_t c = w->problem->coordinates;
    if (!values || !gradients)
        return cpgd__visit_rows(w, count, points, gradients, gather_runs,
                                &(adjoint){count, g, values, gradients});
    const size_t batch = cpgd__kept_set(w, true, count, points) ? count : unkept_rows(w);
    for (size_t first = 0; first < count; first += batch) {
        const packed_rows *rows;
        TRY(cpgd__sparse_rows(w, MIN(batch, count - first), points + first * c, &rows));
        for (size_t j = 0, i = first; j < field_count(w->problem); j++, i += count)
            gather_packed(rows, g + j * w->problem->features, values + i, gradients + i * c);
    }
    return CPGD_OK;
}

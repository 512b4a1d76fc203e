#include "evaluate/total.h"

#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

void cpgd__ranks_free(ranks *self)
{
    if (!self)
        return;
    free(self->team.buffer);
    free(self);
}

cpgd_status cpgd__require_collective(const worker *w)
{
    if (w->space->ranks && !w->space->ranks->open)
        return FAIL(CPGD_ERROR_STATE, "This call needs all the samples, and the solver holds only "
                                      "one rank's shard of them.");
    return CPGD_OK;
}

cpgd_status cpgd__end_total(const worker *w, cpgd_status status, size_t count, const slice *slices)
{
    ranks *s = w->space->ranks;
    if (w->own->in_task || --s->depth)
        return status;
    TRY(cpgd__require_collective(w));
    s->team.late = cpgd__is_late(w);
    return cpgd__exchange(&s->team, status, count, slices);
}

cpgd_status cpgd__total_extremes(worker *w, double sign, size_t count, double *values)
{
    if (!in_step(w))
        return CPGD_OK;
    TRY(cpgd__require_collective(w));
    return cpgd__extremes(&w->space->ranks->team, w->scratch, sign, count, values);
}

/* A block's place as one number, which orders the leading blocks first and the rest by rows. */
static double key_of(const block_matrix *matrix, size_t leading, size_t block)
{
    const size_t i = matrix->pairs[2 * block], j = matrix->pairs[2 * block + 1];
    return (double)(i == j && i < leading ? i : (i + 1) * matrix->nodes + j);
}

static int by_value(const void *a, const void *b)
{
    return order_of(*(const double *)a, *(const double *)b);
}

/* Gives the matrix the union of all ranks' patterns. `keys` are those of its present blocks. */
static cpgd_status unite(worker *w, const double *keys, block_matrix *matrix)
{
    const size_t count = matrix->count, area = matrix->width * matrix->width, n = matrix->nodes;
    slice all;
    TRY(cpgd__gather(&w->space->ranks->team, w->scratch, count, keys, &all));
    SCRATCH(w->scratch, double, blocks, count * area);
    COPY(blocks, matrix->blocks, count * area);
    gsl_sort(all.values, 1, all.count);
    matrix->count = 0;
    for (size_t e = 0; e < all.count; e++) {
        const size_t key = (size_t)all.values[e];
        if (matrix->count && all.values[e] == all.values[matrix->count - 1])
            continue;
        all.values[matrix->count] = all.values[e];
        TRY(cpgd__matrix_reserve(matrix, 1));
        cpgd__matrix_append(matrix, key < n ? key : key / n - 1, key % n);
    }
    for (size_t b = 0; b < count; b++) {
        const double *place = bsearch(keys + b, all.values, matrix->count, sizeof *keys, by_value);
        DENSE->add_scaled(area, 1, blocks + b * area,
                          matrix->blocks + (size_t)(place - all.values) * area);
    }
    return CPGD_OK;
}

cpgd_status cpgd__total_matrix(worker *w, size_t leading, block_matrix *matrix)
{
    if (!in_step(w))
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, keys, matrix->count);
    for (size_t b = 0; b < matrix->count; b++)
        keys[b] = key_of(matrix, leading, b);
    team pattern = {0};
    cpgd__team_expect(&pattern, matrix->count, keys);
    const double hash = (double)(pattern.digest >> 11);
    double range[2] = {hash, -hash};
    TRY(cpgd__total_extremes(w, 1, 2, range));
    if (range[0] != -range[1])
        TRY(unite(w, keys, matrix));
    cpgd__release(w->scratch, mark);
    return TOTAL(w, CPGD_OK, {matrix->blocks, matrix->count * matrix->width * matrix->width});
}

generator *cpgd__feature_draws(const worker *w, generator *common, generator *own)
{
    if (!w->space->ranks)
        return common;
    cpgd__seed(own, (uint64_t)ldexp(cpgd__uniform(common), 32) << 32 | w->space->ranks->team.rank);
    return own;
}

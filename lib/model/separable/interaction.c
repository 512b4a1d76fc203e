/* Blocks of the interaction matrix, and the patch of one point. */
#include "model/separable/separable.h"
#include "simd/dense.h"

#include <math.h>

/* Which of an axis's PRODUCTS goes into entry (a, b) of a block; row 1 + c is the slope along c. */
static size_t product_index(ptrdiff_t coordinate, size_t a, size_t b)
{
    return coordinate < 0 ? 0
                          : 2 * ((ptrdiff_t)a == coordinate + 1) + ((ptrdiff_t)b == coordinate + 1);
}

/* Inlined, so that a constant dimension unrolls it. overlaps[dimension][count][PRODUCTS] */
static inline __attribute__((always_inline)) void
multiply_overlaps(size_t dimension, size_t count, const double *overlaps, double *blocks)
{
    const size_t q = dimension + 1;
    for (size_t p = 0; p < count; p++) {
#pragma GCC unroll 16
        for (size_t entry = 0; entry < q * q; entry++) {
            double product = 1;
            for (size_t c = 0; c < dimension; c++)
                product *= overlaps[(c * count + p) * PRODUCTS +
                                    product_index((ptrdiff_t)c, entry / q, entry % q)];
            blocks[p * q * q + entry] = product;
        }
    }
}

static cpgd_status overlap_along(workspace *work, size_t c, size_t count, const size_t *pairs,
                                 double *out)
{
    const axis *line = &work->model->axes[c];
    if (line->kind->overlap)
        return line->kind->overlap(line, &work->scratch, work->points[c], count, pairs, out);
    const band *windows;
    TRY(cpgd__kept_band(work, c, 2, &windows));
    WINDOW->overlap(windows, line->period, count, pairs, out);
    return CPGD_OK;
}

/* With unit curvature a block is a product of one overlap for each axis. */
static cpgd_status interact_evenly(workspace *work, size_t pair_count, const size_t *pairs,
                                   double *blocks)
{
    const size_t dimension = work->model->dimension, entries = (dimension + 1) * (dimension + 1);
    /* A closed form prepares every point for each batch, so its batches are long. */
    const size_t batch = work->model->axes[0].kind->overlap ? 32 * work->points[0].count : 128;
    for (size_t first = 0; first < pair_count; first += batch) {
        const size_t count = MIN(batch, pair_count - first);
        empty_arena(&work->scratch);
        SCRATCH(&work->scratch, double, overlaps, dimension *count *PRODUCTS);
        for (size_t c = 0; c < dimension; c++)
            TRY(overlap_along(work, c, count, pairs + 2 * first, overlaps + c * count * PRODUCTS));
        if (dimension == 1)
            multiply_overlaps(1, count, overlaps, blocks + first * entries);
        else if (dimension == 2)
            multiply_overlaps(2, count, overlaps, blocks + first * entries);
        else
            multiply_overlaps(AXES, count, overlaps, blocks + first * entries);
    }
    return CPGD_OK;
}

/* The part of a window where its value or its slope exceeds `tolerance` of its peak. */
static cut cut_window(const band *windows, size_t i, double tolerance)
{
    const double *value = windows->rows[0] + i * windows->stride;
    const double *slope = windows->rows[1] + i * windows->stride;
    if (!windows->stride)
        return (cut){0, 1, value, slope};
    const double least_value = tolerance * DENSE->largest(windows->width, value);
    const double least_slope = tolerance * DENSE->largest(windows->width, slope);
    size_t first = 0, end = windows->width;
    while (first < end && fabs(value[first]) <= least_value && fabs(slope[first]) <= least_slope)
        first++;
    while (first < end && fabs(value[end - 1]) <= least_value &&
           fabs(slope[end - 1]) <= least_slope)
        end--;
    return (cut){windows->starts[i] + first, windows->starts[i] + end, value + first,
                 slope + first};
}

/* The kept windows along one coordinate, as samples at the pixels. */
static cpgd_status sampled_band(workspace *work, size_t c, band *out)
{
    const axis *line = &work->model->axes[c];
    const size_t count = work->points[c].count;
    const band *windows;
    TRY(cpgd__kept_band(work, c, 2, &windows));
    *out = *windows;
    if (!line->kind->spectral)
        return CPGD_OK;
    out->width = out->stride = line->pixels;
    SCRATCH(&work->scratch, double, packed, count * line->size);
    for (size_t n = 0; n < 2; n++) {
        for (size_t i = 0; i < count; i++)
            COPY(packed + i * line->size, windows->rows[n] + i * windows->stride, line->size);
        TAKE(&work->scratch, out->rows[n], size_product(count, line->pixels));
        TRY(line->kind->map(line, &work->scratch, TO_PIXELS, count, 1, packed, out->rows[n]));
    }
    return CPGD_OK;
}

/* Narrows two cuts to their common entries, where `a` has them. False if there are none. */
static bool intersect(size_t period, cut *a, cut *b)
{
    const ptrdiff_t shift = shift_between(a->first, b->first, period);
    const size_t skip_a = (size_t)MAX(shift, 0), skip_b = (size_t)MAX(-shift, 0);
    const size_t length_a = a->end - a->first, length_b = b->end - b->first;
    if (skip_a >= length_a || skip_b >= length_b)
        return false;
    a->first += skip_a;
    a->end = a->first + MIN(length_a - skip_a, length_b - skip_b);
    a->value += skip_a, a->slope += skip_a;
    b->value += skip_b, b->slope += skip_b;
    return true;
}

/* Each point's windows are cut once, for all of its pairs, so the matrix stays a Gram matrix. */
static cpgd_status interact_weighted(workspace *work, const double *curvature, double tolerance,
                                     size_t pair_count, const size_t *pairs, double *blocks)
{
    const size_t dimension = work->model->dimension, absent = AXES - dimension, q = dimension + 1;
    const size_t count = work->points[0].count;
    pitches pitch;
    TRY(cpgd__from_pixels(work->model, &work->scratch, false, &curvature, &pitch));
    SCRATCH(&work->scratch, cut, cuts, AXES * count);
    size_t periods[AXES] = {0}, room = 0, places[(AXES + 1) * (AXES + 1)][AXES];
    for (size_t p = 0; p < AXES; p++) {
        band windows = cpgd__absent_band;
        if (p >= absent) {
            TRY(sampled_band(work, p - absent, &windows));
            periods[p] = work->model->axes[p - absent].period;
        }
        room += PRODUCTS * whole_vectors(windows.width);
        for (size_t i = 0; i < count; i++)
            cuts[i * AXES + p] = cut_window(&windows, i, tolerance / 4);
        for (size_t entry = 0; entry < q * q; entry++)
            places[entry][p] =
                product_index((ptrdiff_t)p - (ptrdiff_t)absent, entry / q, entry % q);
    }
    SCRATCH(&work->scratch, double, products, room);
    const window_kernels *kernels = WINDOW;
    for (size_t pair = 0; pair < pair_count; pair++, blocks += q * q) {
        cut a[AXES], b[AXES];
        memcpy(a, cuts + pairs[2 * pair] * AXES, sizeof a);
        memcpy(b, cuts + pairs[2 * pair + 1] * AXES, sizeof b);
        bool meet = true;
        for (size_t p = absent; meet && p < AXES; p++)
            meet = intersect(periods[p], a + p, b + p);
        contraction sums;
        if (meet)
            kernels->weigh(a, b, dimension, pitch, curvature, products, sums);
        for (size_t entry = 0; entry < q * q; entry++)
            blocks[entry] = meet ? sums[places[entry][0]][places[entry][1]][places[entry][2]] : 0;
    }
    return CPGD_OK;
}

int cpgd__separable_interaction(void *user, size_t count, const double *points,
                                const double *curvature, double tolerance, size_t pair_count,
                                const size_t *pairs, double *blocks)
{
    workspace *work = begin(user);
    if (!pair_count)
        return CPGD_OK;
    TRY(cpgd__keep_points(work, count, points));
    if (curvature)
        return interact_weighted(work, curvature, tolerance, pair_count, pairs, blocks);
    return interact_evenly(work, pair_count, pairs, blocks);
}

/* A patch of the first few axes: its pixels, and values[length][q] with the slopes so far. */
typedef struct patch {
    size_t length, *indices;
    double *values;
} patch;

/* Multiplies a patch by the cut of one more coordinate, taking its pixels in increasing order. */
static cpgd_status extend(arena *scratch, const axis *line, size_t c, cut along, patch *part)
{
    const size_t width = along.end - along.first;
    const size_t wrapped = along.end > line->pixels ? MIN(along.end - line->pixels, width) : 0;
    SCRATCH(scratch, size_t, indices, part->length * width);
    SCRATCH(scratch, double, values, part->length *width *(c + 2));
    const patch old = *part;
    *part = (patch){old.length * width, indices, values};
    for (size_t i = 0; i < old.length; i++) {
        const double *before = old.values + i * (c + 1);
        for (size_t turn = 0; turn < width; turn++) {
            const size_t k = turn < wrapped ? width - wrapped + turn : turn - wrapped;
            *indices++ = (old.indices[i] - (turn < wrapped)) * line->pixels + along.first + k;
            for (size_t a = 0; a <= c; a++)
                *values++ = before[a] * along.value[k];
            *values++ = before[0] * along.slope[k];
        }
    }
    return CPGD_OK;
}

int cpgd__separable_patch(void *user, const double *point, double tolerance, size_t *length,
                          const size_t **indices, const double **values)
{
    workspace *work = begin(user);
    patch part = {1, (size_t[]){0}, (double[]){1}};
    for (size_t c = 0; c < work->model->dimension; c++) {
        const axis *line = &work->model->axes[c];
        band windows = {0};
        TRY(cpgd__fill_band(line, &work->scratch, &work->scratch, &(abscissae){1, 1, 0, point + c},
                            2, &windows));
        TRY(extend(&work->scratch, line, c, cut_window(&windows, 0, tolerance), &part));
    }
    *length = part.length;
    *indices = part.indices;
    *values = part.values;
    return CPGD_OK;
}

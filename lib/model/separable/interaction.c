/* Blocks of the interaction matrix. */
#include "model/separable/separable.h"

enum {
    PAIR_BATCH = 128,     /* pairs whose overlaps stay in the first-level cache */
    PAIRS_PER_POINT = 32, /* in a batch of a closed form, which first prepares every point */
    CUT_ENDS = 4          /* both ends of two windows share the tolerance */
};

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

static cpgd_status overlap_along(separable_work *work, size_t c, size_t count, const size_t *pairs,
                                 double *out)
{
    const pixel_axis *line = &work->model->axes[c];
    if (line->kind->overlap)
        return line->kind->overlap(line, &work->scratch, work->kept.points[c], count, pairs, out);
    const band *windows = &work->kept.bands[AXES - work->model->dimension + c];
    WINDOW->overlap(windows, windows, line->period, count, pairs, out);
    return CPGD_OK;
}

/* With unit curvature a block is a product of one overlap for each axis. */
static cpgd_status interact_evenly(separable_work *work, size_t pair_count, const size_t *pairs,
                                   double *blocks)
{
    const size_t dimension = work->model->dimension, entries = (dimension + 1) * (dimension + 1);
    const size_t batch = work->model->axes[0].kind->overlap
                             ? PAIRS_PER_POINT * work->kept.points[0].count
                             : PAIR_BATCH;
    for (size_t first = 0; first < pair_count; first += batch) {
        const size_t count = MIN(batch, pair_count - first);
        empty_arena(&work->scratch);
        SCRATCH(&work->scratch, double, overlaps, dimension * count * PRODUCTS);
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

/* The kept windows along one coordinate, as samples at the pixels. */
static cpgd_status sampled_band(separable_work *work, size_t c, band *out)
{
    const pixel_axis *line = &work->model->axes[c];
    const size_t count = work->kept.points[c].count;
    if (!line->kind->sample) {
        *out = work->kept.bands[AXES - work->model->dimension + c];
        return CPGD_OK;
    }
    *out = (band){.width = line->pixels, .stride = line->pixels};
    TAKE(&work->scratch, out->starts, count);
    ZERO(out->starts, count);
    for (size_t n = 0; n < 2; n++)
        TAKE(&work->scratch, out->rows[n], size_product(count, line->pixels));
    return line->kind->sample(line, &work->scratch, work->kept.points[c], out->rows[0],
                              out->rows[1]);
}

/* On a line the curvature goes into one of the two windows, and a block is their overlap. */
static cpgd_status interact_on_line(separable_work *work, const double *curvature,
                                    size_t pair_count, const size_t *pairs, double *blocks)
{
    const size_t count = work->kept.points[0].count;
    band windows;
    TRY(sampled_band(work, 0, &windows));
    band weighted = windows;
    for (size_t n = 0; n < 2; n++) {
        TAKE(&work->scratch, weighted.rows[n], count * windows.stride);
        for (size_t i = 0, at = 0; i < count; i++, at += windows.stride)
            for (size_t k = 0; k < windows.width; k++)
                weighted.rows[n][at + k] =
                    windows.rows[n][at + k] * curvature[windows.starts[i] + k];
    }
    WINDOW->overlap(&windows, &weighted, work->model->axes[0].period, pair_count, pairs, blocks);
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
static cpgd_status interact_weighted(separable_work *work, const double *curvature,
                                     double tolerance, size_t pair_count, const size_t *pairs,
                                     double *blocks)
{
    const size_t dimension = work->model->dimension, absent = AXES - dimension, q = dimension + 1;
    const size_t count = work->kept.points[0].count;
    pitches pitch;
    TRY(cpgd__from_pixels(work->model, &work->scratch, false, &curvature, &pitch));
    if (dimension == 1)
        return interact_on_line(work, curvature, pair_count, pairs, blocks);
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
            cuts[i * AXES + p] = cpgd__cut_window(&windows, i, tolerance / CUT_ENDS);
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
    separable_work *work = begin(user);
    if (!pair_count)
        return CPGD_OK;
    const size_t orders = work->model->axes->kind->overlap ? 0 : 2; /* closed forms need none */
    TRY(cpgd__keep_windows(work, &work->kept, count, points, orders));
    if (curvature)
        return interact_weighted(work, curvature, tolerance, pair_count, pairs, blocks);
    return interact_evenly(work, pair_count, pairs, blocks);
}

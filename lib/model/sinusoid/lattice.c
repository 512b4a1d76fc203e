#include "model/sinusoid/lattice.h"

#include "simd/dense.h"
#include "simd/waves.h"

#include <float.h>
#include <math.h>

enum {
    COLUMNS = 48,
    ROWS = 16, /* of one tile */
    POWERS = 3,
    FEWEST_SAMPLES = 8 * COLUMNS,
    MOST_SPARSITY = 4 /* nodes for each sample */
};

cpgd_status cpgd__lattice_find(size_t samples, const double *times, lattice *out)
{
    const double span = times[samples - 1] - times[0], rounding = 4 * DBL_EPSILON * span;
    double shortest = INFINITY;
    for (size_t k = 1; k < samples; k++)
        if (times[k] != times[k - 1])
            shortest = MIN(shortest, times[k] - times[k - 1]);
    const double steps = nearbyint(span / shortest);
    *out = (lattice){times[0], span / steps, NULL};
    if (samples < FEWEST_SAMPLES || shortest < 0 || steps < 1 ||
        steps > MIN(MOST_SPARSITY * (double)samples, INT32_MAX))
        return CPGD_OK;
    TRY(ALLOCATE(out->nodes, samples));
    for (size_t k = 0; k < samples && out->nodes; k++) {
        out->nodes[k] = (uint32_t)lround((times[k] - times[0]) / out->step);
        if (fabs(times[k] - times[0] - out->nodes[k] * out->step) > rounding) {
            free(out->nodes);
            out->nodes = NULL;
        }
    }
    return CPGD_OK;
}

/* A pair is the cosines of all atoms and then their sines: `width` numbers. */
typedef struct tables {
    size_t half, width;
    double *points, *frequencies, *turns;
    double *columns, *transposed; /* [COLUMNS] pairs, at whole steps; and their transpose */
    double *rows;                 /* [ROWS] pairs */
    double *sums;                 /* [POWERS][ROWS] pairs */
    double *totals; /* [POWERS] pairs: the sums of g rate^power times the cosine and the sine */
} tables;

/* The columns' table is kept while the points stay the same, as they do from range to range. */
static cpgd_status tabulate(const lattice *self, lattice_work *work, size_t count,
                            const double *points, tables *t)
{
    const size_t half = PADDING * divide_up(count, PADDING), width = 2 * half;
    TRY(RESERVE(work->tables, work->capacity,
                size_product(width, 2 + 2 * COLUMNS + ROWS + POWERS * (ROWS + 1))));
    *t = (tables){.half = half, .width = width, .points = work->tables};
    t->frequencies = t->points + width;
    t->turns = t->frequencies + half;
    t->columns = t->turns + half;
    t->transposed = t->columns + COLUMNS * width;
    t->rows = t->transposed + COLUMNS * width;
    t->sums = t->rows + ROWS * width;
    t->totals = t->sums + width * POWERS * ROWS;
    if (count == work->count && memcmp(points, t->points, 2 * count * sizeof *points) == 0)
        return CPGD_OK;
    work->count = count;
    COPY(t->points, points, 2 * count);
    for (size_t i = 0; i < half; i++) {
        t->frequencies[i] = i < count ? points[2 * i] : 0;
        t->turns[i] = i < count ? points[2 * i + 1] / TURN : 0;
    }
    for (size_t j = 0; j < COLUMNS; j++) {
        double *pair = t->columns + j * width;
        WAVES->waves(half, t->frequencies, (double)j * self->step, NULL, 0, pair, pair + half);
        for (size_t e = 0; e < width; e++)
            t->transposed[e * COLUMNS + j] = pair[e];
    }
    return CPGD_OK;
}

/* The samples from `first` up to `end`, which lie within `rows` rows from the node `start` on. */
typedef struct tile {
    size_t first, end, start, rows;
} tile;

/* Moves on to the next tile of the range, and fills in the pairs of its rows. */
static bool next_tile(const lattice *self, const sampler *range, const tables *t, tile *at)
{
    const size_t last = range->first + range->length;
    at->first = at->end;
    if (at->first == last)
        return false;
    at->start = self->nodes[at->first];
    while (at->end < last && self->nodes[at->end] - at->start < (size_t)ROWS * COLUMNS)
        at->end++;
    at->rows = (self->nodes[at->end - 1] - at->start) / COLUMNS + 1;
    for (size_t r = 0; r < at->rows; r++) {
        const double time = self->origin + (double)(at->start + r * COLUMNS) * self->step;
        double *pair = t->rows + r * t->width;
        WAVES->waves(t->half, t->frequencies, time, t->turns, 0, pair, pair + t->half);
    }
    return true;
}

cpgd_status cpgd__lattice_forward(const lattice *self, const sampler *range, lattice_work *work,
                                  size_t count, const double *points, const double *masses,
                                  double *f)
{
    ZERO(f, range->length);
    if (count == 0)
        return CPGD_OK;
    tables t;
    TRY(tabulate(self, work, count, points, &t));
    double *scales = t.totals, grid[ROWS * COLUMNS];
    for (size_t i = 0; i < t.half; i++) {
        scales[i] = i < count ? masses[i] : 0;
        scales[t.half + i] = -scales[i];
    }
    for (tile at = {.end = range->first}; next_tile(self, range, &t, &at);) {
        for (size_t r = 0; r < at.rows; r++)
            for (size_t e = 0; e < t.width; e++)
                t.rows[r * t.width + e] *= scales[e];
        DENSE->multiply(at.rows, COLUMNS, t.width, t.rows, t.width, t.transposed, COLUMNS, grid,
                        COLUMNS);
        for (size_t k = at.first; k < at.end; k++)
            f[k - range->first] = grid[self->nodes[k] - at.start];
    }
    return CPGD_OK;
}

/* Turns a row's sums over its columns by the row's own angle, and adds them to the totals. */
static void add_turned(size_t half, const double *restrict row, const double *restrict sums,
                       double *restrict totals)
{
    for (size_t i = 0; i < half; i++) {
        totals[i] += row[i] * sums[i] - row[half + i] * sums[half + i];
        totals[half + i] += row[half + i] * sums[i] + row[i] * sums[half + i];
    }
}

static void sum_moments(const lattice *self, const sampler *range, const tables *t, size_t powers,
                        const double *g)
{
    double grid[POWERS * ROWS * COLUMNS];
    ZERO(t->totals, POWERS * t->width);
    for (tile at = {.end = range->first}; next_tile(self, range, t, &at);) {
        const size_t size = at.rows * COLUMNS;
        ZERO(grid, powers * size);
        for (size_t k = at.first; k < at.end; k++) {
            double term = g[k - range->first], *node = grid + (self->nodes[k] - at.start);
            for (size_t p = 0; p < powers; p++) {
                node[p * size] += term;
                term *= range->model->rates[k];
            }
        }
        DENSE->multiply(powers * at.rows, t->width, COLUMNS, grid, COLUMNS, t->columns, t->width,
                        t->sums, t->width);
        for (size_t p = 0; p < powers; p++)
            for (size_t r = 0; r < at.rows; r++)
                add_turned(t->half, t->rows + r * t->width, t->sums + (p * at.rows + r) * t->width,
                           t->totals + p * t->width);
    }
}

/* out[count][width]: the model's terms from `first_term` on, whose rows are the cosine and sine. */
static void read_totals(const sampled *model, const tables *t, size_t count, size_t first_term,
                        size_t width, double *out)
{
    for (size_t e = 0; out && e < width; e++) {
        const row_term *term = model->terms + first_term + e;
        for (size_t i = 0; i < count; i++)
            out[i * width + e] =
                term->sign * t->totals[term->power * t->width + term->row * t->half + i];
    }
}

cpgd_status cpgd__lattice_adjoint(const lattice *self, const sampler *range, lattice_work *work,
                                  size_t count, const double *points, const double *g,
                                  double *values, double *gradients, double *hessians)
{
    if (count == 0)
        return CPGD_OK;
    tables t;
    TRY(tabulate(self, work, count, points, &t));
    sum_moments(self, range, &t, hessians ? 3 : gradients ? 2 : 1, g);
    read_totals(range->model, &t, count, 0, 1, values);
    read_totals(range->model, &t, count, 1, 2, gradients);
    read_totals(range->model, &t, count, 3, 4, hessians);
    return CPGD_OK;
}

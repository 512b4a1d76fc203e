#include "model/sinusoid/lattice.h"

#include "simd/dense.h"

#include <float.h>

/* Times may miss their nodes by this share of their span. */
#define TIME_ROUNDING (4 * DBL_EPSILON)

enum {
    COLUMNS = 48,                 /* whole tiles of the small matrix product */
    ROWS = 16,                    /* of one tile, whose sums then stay in the first-level cache */
    POWERS = 3,                   /* of the rates, up to the Hessian's */
    FEWEST_SAMPLES = 8 * COLUMNS, /* that repay the sines of the columns */
    MOST_SPARSITY = 4 /* nodes for each sample, past which the products are mostly over gaps */
};

static const lattice *lattice_of(const lattice_work *work)
{
    return (const lattice *)work->base.model;
}

/* A pair is the cosines of all atoms and then their sines: `width` numbers. */
typedef struct wave_tables {
    size_t half, width;
    double *points, *frequencies, *turns;
    double *columns, *transposed; /* [COLUMNS] pairs, at whole steps; and their transpose */
    double *rows;                 /* [ROWS] pairs */
    double *sums;                 /* [POWERS][ROWS] pairs */
    double *totals; /* [POWERS] pairs: the sums of g rate^power times the cosine and the sine */
} wave_tables;

/* The columns' table is kept while the points stay the same, as they do from range to range. */
static cpgd_status tabulate(lattice_work *work, size_t count, const double *points, wave_tables *t)
{
    const size_t half = whole_vectors(MAX(count, 1)), width = 2 * half;
    TRY(RESERVE(work->tables, work->capacity,
                size_product(width, 2 + 2 * COLUMNS + ROWS + POWERS * (ROWS + 1))));
    *t = (wave_tables){.half = half, .width = width, .points = work->tables};
    t->frequencies = t->points + width;
    t->turns = t->frequencies + half;
    t->columns = t->turns + half;
    t->transposed = t->columns + COLUMNS * width;
    t->rows = t->transposed + COLUMNS * width;
    t->sums = t->rows + ROWS * width;
    t->totals = t->sums + width * POWERS * ROWS;
    if (count && count == work->count && memcmp(points, t->points, 2 * count * sizeof *points) == 0)
        return CPGD_OK;
    work->count = count;
    COPY(t->points, points, 2 * count);
    for (size_t i = 0; i < half; i++) {
        t->frequencies[i] = i < count ? points[2 * i] : 0;
        t->turns[i] = i < count ? points[2 * i + 1] / TURN : 0;
    }
    for (size_t j = 0; j < COLUMNS; j++) {
        double *pair = t->columns + j * width;
        WAVES->waves(half, t->frequencies, (double)j * lattice_of(work)->step, NULL, 0, pair,
                     pair + half);
        for (size_t e = 0; e < width; e++)
            t->transposed[e * COLUMNS + j] = pair[e];
    }
    return CPGD_OK;
}

/* The samples from `first` up to `end`, which lie within `rows` rows from the node `start` on. */
typedef struct lattice_tile {
    size_t first, end, start, rows;
} lattice_tile;

/* Moves on to the next tile of the range, and fills in the pairs of its rows. */
static bool next_tile(const lattice_work *work, const wave_tables *t, lattice_tile *at)
{
    const lattice *self = lattice_of(work);
    const size_t last = work->base.first + work->base.length;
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

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    lattice_work *work = user;
    wave_tables t;
    TRY(tabulate(work, count, points, &t));
    double *scales = t.totals, grid[ROWS * COLUMNS];
    for (size_t i = 0; i < t.half; i++) {
        scales[i] = i < count ? masses[i] : 0;
        scales[t.half + i] = -scales[i];
    }
    for (lattice_tile at = {.end = work->base.first}; next_tile(work, &t, &at);) {
        for (size_t r = 0; r < at.rows; r++)
            for (size_t e = 0; e < t.width; e++)
                t.rows[r * t.width + e] *= scales[e];
        DENSE->multiply(at.rows, COLUMNS, t.width, t.rows, t.width, t.transposed, COLUMNS, grid,
                        COLUMNS);
        for (size_t k = at.first; k < at.end; k++)
            f[k - work->base.first] = grid[lattice_of(work)->nodes[k] - at.start];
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

static cpgd_status sum_moments(lattice_work *work, size_t count, const double *points,
                               const double *g, size_t powers, wave_tables *t)
{
    TRY(tabulate(work, count, points, t));
    double grid[POWERS * ROWS * COLUMNS];
    ZERO(t->totals, POWERS * t->width);
    for (lattice_tile at = {.end = work->base.first}; next_tile(work, t, &at);) {
        const size_t size = at.rows * COLUMNS;
        ZERO(grid, powers * size);
        for (size_t k = at.first; k < at.end; k++) {
            double term = g[k - work->base.first];
            double *node = grid + (lattice_of(work)->nodes[k] - at.start);
            for (size_t p = 0; p < powers; p++) {
                node[p * size] += term;
                term *= work->base.model->rates[k];
            }
        }
        DENSE->multiply(powers * at.rows, t->width, COLUMNS, grid, COLUMNS, t->columns, t->width,
                        t->sums, t->width);
        for (size_t p = 0; p < powers; p++)
            for (size_t r = 0; r < at.rows; r++)
                add_turned(t->half, t->rows + r * t->width, t->sums + (p * at.rows + r) * t->width,
                           t->totals + p * t->width);
    }
    return CPGD_OK;
}

/* out[count][width]: the model's terms from `first_term` on. */
static void read_totals(const lattice_work *work, const wave_tables *t, size_t first_term,
                        size_t width, double *out)
{
    for (size_t e = 0; out && e < width; e++) {
        const row_term *term = work->base.model->terms + first_term + e;
        for (size_t i = 0; i < work->count; i++)
            out[i * width + e] =
                term->sign * t->totals[term->power * t->width + term->row * t->half + i];
    }
}

static int adjoint(void *work, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    wave_tables t;
    TRY(sum_moments(work, count, points, g, gradients ? 2 : 1, &t));
    read_totals(work, &t, 0, 1, values);
    read_totals(work, &t, 1, 2, gradients);
    return CPGD_OK;
}

static int hessian(void *work, size_t count, const double *points, const double *g, double *out)
{
    wave_tables t;
    TRY(sum_moments(work, count, points, g, POWERS, &t));
    read_totals(work, &t, 3, 4, out);
    return CPGD_OK;
}

void cpgd__lattice_offer(lattice *self, const double *times, cpgd_model_ops *ops)
{
    const size_t samples = self->base.features;
    double shortest = INFINITY;
    for (size_t k = 1; k < samples; k++)
        if (times[k] != times[k - 1])
            shortest = MIN(shortest, times[k] - times[k - 1]);
    const double span = times[samples - 1] - times[0], steps = nearbyint(span / shortest);
    if (samples < FEWEST_SAMPLES || shortest < 0 || steps < 1 ||
        steps > MIN(MOST_SPARSITY * (double)samples, INT32_MAX))
        return;
    self->origin = times[0];
    self->step = span / steps;
    for (size_t k = 0; k < samples; k++) {
        self->nodes[k] = (uint32_t)lround((times[k] - times[0]) / self->step);
        if (fabs(times[k] - times[0] - self->nodes[k] * self->step) > TIME_ROUNDING * span)
            return;
    }
    ops->forward = forward;
    ops->adjoint = adjoint;
    ops->hessian = hessian;
}

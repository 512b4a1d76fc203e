#include "inference/frame/surface.h"

#include "simd/pixels.h"
#include "inference/frame/tune.h"

/* Departures are judged over 3, 9 and 27 cells along each axis, and need so many standard errors.
 * In the wider two, squares are clipped, so that an edge does not pass for a rough region. */
enum { NEIGHBOURHOODS = 3 };
static const double clear_roughness[NEIGHBOURHOODS] = {4.5, 3.5, 3};
static const double clip = 4, kept_mean = 0.9205; /* of the square of a normal score */

static size_t lower_node(size_t index, size_t parts, size_t nodes, double *share)
{
    const double place = ((double)index + 0.5) * (double)nodes / (double)parts - 0.5;
    const size_t node = nodes > 1 ? MIN((size_t)MAX(place, 0), nodes - 2) : 0;
    *share = nodes > 1 ? place - (double)node : 0;
    return node;
}

cpgd_status cpgd__regrid(arena *scratch, surface from, surface to)
{
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, size_t, nodes, to.columns);
    SCRATCH(scratch, double, shares, 3 * to.columns);
    double *stretched[] = {shares + to.columns, shares + 2 * to.columns}; /* even and odd rows */
    for (size_t j = 0; j < to.columns; j++)
        nodes[j] = lower_node(j, to.columns, from.columns, shares + j);
    const size_t next = from.columns > 1, below = from.rows > 1;
    for (size_t i = 0, done = 0; i < to.rows; i++) {
        double share;
        const size_t node = lower_node(i, to.rows, from.rows, &share);
        for (; done <= node + below; done++) {
            const double *row = from.values + done * from.columns;
            for (size_t j = 0; j < to.columns; j++)
                stretched[done % 2][j] =
                    row[nodes[j]] + shares[j] * (row[nodes[j] + next] - row[nodes[j]]);
        }
        PIXELS->between(to.columns, stretched[node % 2], stretched[(node + below) % 2], share,
                        to.values + i * to.columns);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

/* Adds to each cell those `step` before and after it, along both axes. */
static void add_neighbours(surface s, size_t step, double *work)
{
    const size_t cells = cells_of(s), down = step * s.columns;
    COPY(work, s.values, cells);
    for (size_t k = 0; k < cells && step < s.columns; k += s.columns) {
        for (size_t j = k + step; j < k + s.columns; j++)
            work[j] += s.values[j - step];
        for (size_t j = k + step; j < k + s.columns; j++)
            work[j - step] += s.values[j];
    }
    COPY(s.values, work, cells);
    for (size_t k = down; k < cells; k++)
        s.values[k] += work[k - down];
    for (size_t k = down; k < cells; k++)
        s.values[k - down] += work[k];
}

/* The variance of the departures beyond their noise, where that is clear, and otherwise 0. */
static cpgd_status find_roughness(arena *scratch, surface departures, const double *weights, smoothing how,
                                  double *out)
{
    const size_t cells = cells_of(departures);
    SCRATCH(scratch, double, work, 4 * cells);
    surface excess = departures, clipped = departures, information = departures;
    excess.values = work + cells;
    clipped.values = work + 2 * cells;
    information.values = work + 3 * cells;
    for (size_t k = 0; k < cells; k++) {
        const double square = weights[k] * departures.values[k] * departures.values[k];
        const double bounded = MIN(square, clip) / kept_mean;
        const double below = how.is_signed ? bounded : departures.values[k] < 0 ? 2 * square : 0;
        excess.values[k] = weights[k] * ((how.guarded ? below : square) - 1);
        clipped.values[k] = weights[k] * (bounded - 1);
        information.values[k] = weights[k] * weights[k];
    }
    add_neighbours(excess, 1, work);
    for (size_t n = 0, step = 1; n < NEIGHBOURHOODS; n++, step *= 3) {
        add_neighbours(clipped, step, work);
        add_neighbours(information, step, work);
        const double *sums = n ? clipped.values : excess.values;
        const double clear = (!n && how.guarded && !how.is_signed ? P(onesided,3) : 2) * clear_roughness[n] * clear_roughness[n];
        for (size_t k = 0; k < cells; k++)
            if (sums[k] * fabs(sums[k]) > clear * information.values[k])
                out[k] = MAX(out[k], sums[k] / information.values[k]);
    }
    return CPGD_OK;
}

/* `parents` gets each column's column in `coarse`. */
static void pool(surface fine, const double *weights, size_t *parents, surface coarse,
                 double *coarse_weights)
{
    ZERO(coarse.values, cells_of(coarse));
    ZERO(coarse_weights, cells_of(coarse));
    for (size_t j = 0; j < fine.columns; j++)
        parents[j] = cell_of(j, fine.columns, coarse.columns);
    for (size_t i = 0, k = 0; i < fine.rows; i++) {
        const size_t first = cell_of(i, fine.rows, coarse.rows) * coarse.columns;
        for (size_t j = 0; j < fine.columns; j++, k++) {
            coarse.values[first + parents[j]] += weights[k] * fine.values[k];
            coarse_weights[first + parents[j]] += weights[k];
        }
    }
    for (size_t k = 0; k < cells_of(coarse); k++)
        coarse.values[k] /= coarse_weights[k];
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the cells along both axes */
cpgd_status cpgd__smooth(arena *scratch, surface measured, const double *weights, smoothing how,
                         double *posterior, double *prior)
{
    const size_t cells = cells_of(measured);
    if (cells == 1) {
        *posterior = *prior = 1 / *weights;
        return CPGD_OK;
    }
    const arena_mark mark = mark_of(scratch);
    surface coarse = {divide_up(measured.rows, 2), divide_up(measured.columns, 2), NULL};
    surface expected = measured;
    const size_t pooled = cells_of(coarse);
    SCRATCH(scratch, size_t, parents, measured.columns);
    SCRATCH(scratch, double, work, 3 * pooled + cells);
    double *coarse_weights = work + pooled, *inherited = work + 2 * pooled;
    coarse.values = work;
    expected.values = work + 3 * pooled;
    pool(measured, weights, parents, coarse, coarse_weights);
    TRY(cpgd__smooth(scratch, coarse, coarse_weights, (smoothing){how.stiff - (how.stiff > 0), how.guarded - (how.guarded > 0), false, how.is_signed}, inherited, prior));
    TRY(cpgd__regrid(scratch, coarse, expected));
    for (size_t k = 0; k < cells; k++)
        measured.values[k] -= expected.values[k];
    ZERO(prior, cells);
    TRY(how.stiff ? CPGD_OK : find_roughness(scratch, measured, weights, how, prior));
    for (size_t i = 0, k = 0; i < measured.rows; i++) {
        const double *above = inherited + cell_of(i, measured.rows, coarse.rows) * coarse.columns;
        for (size_t j = 0; j < measured.columns; j++, k++) {
            double left = 1 / (1 + prior[k] * weights[k]);
            const double rise = how.is_signed ? fabs(measured.values[k]) : MAX(measured.values[k], 0);
            if (how.holds_finest || (how.guarded && rise * rise * weights[k] * left > P(standout,9)))
                left = 1;
            measured.values[k] = expected.values[k] + (1 - left) * measured.values[k];
            posterior[k] = left * (prior[k] + left * above[parents[j]]);
            prior[k] += above[parents[j]];
        }
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}


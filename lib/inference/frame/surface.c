#include "inference/frame/surface.h"

#include "simd/pixels.h"

/* Departures are judged over 3, 9 and 27 cells along each axis, and need so many standard errors.
 * In the wider two, squares are clipped, so that an edge does not pass for a rough region. */
enum { NEIGHBOURHOODS = 3 };
static const double clear_roughness[NEIGHBOURHOODS] = {4.5, 3.5, 3};
static const double clip = 4, kept_mean = 0.9205; /* of the square of a normal score */

/* A guarded step keeps no departure of so many deviations. After the first smoothing it is guarded
 * only where the coarser one's variance is under this share of a cell's. */
static const double peak_score = 3, calm_share = 0.4;

enum { RECENTRINGS = 3 };
/* In cells, an offset that does not matter; and the weight of a neighbour that says nothing. */
static const double least_offset = 0.005, least_trust = 0.001;

static size_t lower_node(size_t index, size_t parts, size_t nodes, double *share)
{
    const double place = ((double)index + 0.5) * (double)nodes / (double)parts - 0.5;
    const size_t node = nodes > 1 ? MIN((size_t)MAX(place, 0), nodes - 2) : 0;
    *share = nodes > 1 ? place - (double)node : 0;
    return node;
}

cpgd_status cpgd__regrid(arena *scratch, surface from, double least, surface to)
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
                        least, to.values + i * to.columns);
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

/* Sets `out` to the variance of the departures beyond their noise, where that is clear, and
 * otherwise to 0. Where `is_guarded`, a source must not count as roughness, so the nearest cells
 * show it only by their dips. */
static cpgd_status find_roughness(arena *scratch, surface departures, const double *weights,
                                  const bool *is_guarded, bool is_signed, double *out)
{
    const size_t cells = cells_of(departures);
    SCRATCH(scratch, double, work, 4 * cells);
    surface excess = departures, clipped = departures, information = departures;
    excess.values = work + cells;
    clipped.values = work + 2 * cells;
    information.values = work + 3 * cells;
    for (size_t k = 0; k < cells; k++) {
        const double square = weights[k] * departures.values[k] * departures.values[k];
        const double bounded = MIN(square, clip) * (1 / kept_mean);
        const double dip = is_signed ? bounded : departures.values[k] < 0 ? 2 * square : 0;
        excess.values[k] = weights[k] * ((is_guarded[k] ? dip : square) - 1);
        clipped.values[k] = weights[k] * (bounded - 1);
        information.values[k] = weights[k] * weights[k];
    }
    ZERO(out, cells);
    add_neighbours(excess, 1, work);
    for (size_t n = 0, step = 1; n < NEIGHBOURHOODS; n++, step *= 3) {
        add_neighbours(clipped, step, work);
        add_neighbours(information, step, work);
        const double *sums = n ? clipped.values : excess.values;
        const double clear = 2 * clear_roughness[n] * clear_roughness[n];
        for (size_t k = 0; k < cells; k++)
            if (sums[k] * fabs(sums[k]) > clear * information.values[k])
                out[k] = MAX(out[k], sums[k] / information.values[k]);
    }
    return CPGD_OK;
}

/* From the middle of a coarse cell to that of fine cell `index` in it, in coarse cells. */
static double offset_in(size_t index, size_t fine, size_t coarse)
{
    return ((double)index + 0.5) * (double)coarse / (double)fine - 0.5 -
           (double)cell_of(index, fine, coarse);
}

/* The slope at a cell along one axis, from the neighbours on both sides as far as they are known.
 */
static double slope_at(const double *values, const double *weights, bool has_before, bool has_after,
                       ptrdiff_t step)
{
    const double before = has_before ? MIN(weights[-step], *weights) : 0;
    const double after = has_after ? MIN(weights[step], *weights) : 0;
    const double rise = (has_before ? before * (*values - values[-step]) : 0) +
                        (has_after ? after * (values[step] - *values) : 0);
    return rise / (before + after + least_trust * *weights);
}

/* A weighted mean holds at its centre of weight. On a slope it must be carried to the middle. */
static void recentre(surface s, const double *weights, const double *offsets, double *means)
{
    COPY(means, s.values, cells_of(s));
    for (int pass = 0; pass < RECENTRINGS; pass++)
        for (size_t i = 0, k = 0; i < s.rows; i++)
            for (size_t j = 0; j < s.columns; j++, k++) {
                const double down = offsets[2 * k], across = offsets[2 * k + 1];
                if (fabs(down) + fabs(across) > least_offset)
                    s.values[k] =
                        means[k] -
                        down * slope_at(s.values + k, weights + k, i > 0, i + 1 < s.rows,
                                        (ptrdiff_t)s.columns) -
                        across * slope_at(s.values + k, weights + k, j > 0, j + 1 < s.columns, 1);
            }
}

/* `parents` gets each column's column in `coarse`. */
static cpgd_status pool(arena *scratch, surface fine, const double *weights, size_t *parents,
                        surface coarse, double *coarse_weights)
{
    const arena_mark mark = mark_of(scratch);
    const size_t cells = cells_of(coarse);
    SCRATCH(scratch, double, offsets, 3 * cells + fine.columns);
    double *across = offsets + 3 * cells;
    ZERO(coarse.values, cells);
    ZERO(coarse_weights, cells);
    ZERO(offsets, 2 * cells);
    for (size_t j = 0; j < fine.columns; j++) {
        parents[j] = cell_of(j, fine.columns, coarse.columns);
        across[j] = offset_in(j, fine.columns, coarse.columns);
    }
    for (size_t i = 0, k = 0; i < fine.rows; i++) {
        const size_t first = cell_of(i, fine.rows, coarse.rows) * coarse.columns;
        const double down = offset_in(i, fine.rows, coarse.rows);
        for (size_t j = 0; j < fine.columns; j++, k++) {
            const size_t parent = first + parents[j];
            coarse.values[parent] += weights[k] * fine.values[k];
            coarse_weights[parent] += weights[k];
            offsets[2 * parent] += weights[k] * down;
            offsets[2 * parent + 1] += weights[k] * across[j];
        }
    }
    for (size_t k = 0; k < cells; k++) {
        const double share = 1 / coarse_weights[k];
        coarse.values[k] *= share;
        offsets[2 * k] *= share;
        offsets[2 * k + 1] *= share;
    }
    recentre(coarse, coarse_weights, offsets, offsets + 2 * cells);
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

/* Sets each cell of `fine` to the value of the coarse one that it lies in. */
static void copy_down(surface coarse, const size_t *parents, surface fine)
{
    for (size_t i = 0; i < fine.rows; i++) {
        const double *above = coarse.values + cell_of(i, fine.rows, coarse.rows) * coarse.columns;
        for (size_t j = 0; j < fine.columns; j++)
            fine.values[i * fine.columns + j] = above[parents[j]];
    }
}

/* At first `posterior` and `prior` hold those of the coarser cells. */
static cpgd_status refine(arena *scratch, surface measured, const double *weights,
                          const double *expected, smoothing how, double *posterior, double *prior)
{
    const size_t cells = cells_of(measured);
    double *values = measured.values;
    SCRATCH(scratch, bool, is_guarded, cells);
    for (size_t k = 0; k < cells; k++) {
        values[k] -= expected[k];
        is_guarded[k] = how.guarded && (how.is_first || prior[k] * weights[k] < calm_share);
    }
    ZERO(prior, cells);
    TRY(how.stiff ? CPGD_OK
                  : find_roughness(scratch, measured, weights, is_guarded, how.is_signed, prior));
    for (size_t k = 0; k < cells; k++) {
        if (prior[k] == 0) {
            values[k] = expected[k];
            prior[k] = posterior[k];
            continue;
        }
        const double share = 1 / (1 + prior[k] * weights[k]), inherited = posterior[k];
        const double square =
            values[k] * (how.is_signed ? values[k] : fabs(values[k])) * weights[k];
        const bool stands_out = is_guarded[k] && square * share > peak_score * peak_score;
        const double left = stands_out || how.is_first ? 1 : share;
        values[k] = expected[k] + (1 - left) * values[k];
        posterior[k] = left * (prior[k] + left * inherited);
        prior[k] += inherited;
    }
    return CPGD_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): each step halves the cells along both axes */
cpgd_status cpgd__smooth(arena *scratch, surface measured, const double *weights, smoothing how,
                         double *posterior, double *prior)
{
    const size_t rows = measured.rows, columns = measured.columns, cells = rows * columns;
    if (cells == 1) {
        *posterior = *prior = 1 / *weights;
        return CPGD_OK;
    }
    const arena_mark mark = mark_of(scratch);
    const size_t down = divide_up(rows, 2), across = divide_up(columns, 2), pooled = down * across;
    SCRATCH(scratch, size_t, parents, columns);
    SCRATCH(scratch, double, work, 4 * pooled + cells);
    const surface coarse = {down, across, work}, expected = {rows, columns, work + 4 * pooled};
    double *coarse_weights = work + pooled, *posteriors = work + 2 * pooled,
           *priors = work + 3 * pooled;
    smoothing coarser = how;
    coarser.stiff -= how.stiff > 0;
    coarser.guarded -= how.guarded > 0;
    coarser.is_first = false;
    TRY(pool(scratch, measured, weights, parents, coarse, coarse_weights));
    TRY(cpgd__smooth(scratch, coarse, coarse_weights, coarser, posteriors, priors));
    TRY(cpgd__regrid(scratch, coarse, -INFINITY, expected));
    copy_down((surface){down, across, posteriors}, parents, (surface){rows, columns, posterior});
    copy_down((surface){down, across, priors}, parents, (surface){rows, columns, prior});
    TRY(refine(scratch, measured, weights, expected.values, how, posterior, prior));
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

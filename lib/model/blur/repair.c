/* Pixels of a bead's stack that are missing, hot or dead. */
#include "model/blur/stack.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_LEVEL_SAMPLES = 1 << 14, CLIPPINGS = 3 };
static const double deviations_in_a_median = 1.4826;
static const double outlying = 4; /* deviations, which leave 99.9% of a Gaussian's variance */

/* A hot pixel is this many times as bright as its second brightest neighbour, which no blur with a
 * sigma over 0.6 is, and by more than so many deviations. */
static const double hot_ratio = 3, hot_deviations = 6;

/* Light can hide a bad pixel in most slices, and chance does not mark it in this share of them. */
static const double lasting_share = 0.25;

/* A blur has next to nothing at the highest frequency along y and x at once, so a pixel is filled
 * with what makes the product of these sixth differences zero. */
enum { FILL_REACH = 3, FILL_SWEEPS = 4 };
static const double sixth_difference[FILL_REACH + 1] = {1, -0.75, 0.3, -0.05};

level cpgd__robust_level(size_t count, double *values)
{
    level found = {gsl_stats_median(values, 1, count), 0};
    const double median = found.mean;
    /* Counts can be mostly equal, so the spread is taken further out than at the quartiles. */
    const double high = gsl_stats_select(values, 1, count, count - 1 - count / 6);
    const double low = gsl_stats_select(values, 1, count, count / 6);
    found.deviation = fmax(high - low, deviations_in_a_median * (median - low)) / 2;
    for (int turn = 0; turn < CLIPPINGS; turn++) {
        double sums[3] = {0};
        for (size_t k = 0; k < count; k++) {
            const double away = values[k] - found.mean;
            if (fabs(away) <= outlying * found.deviation)
                sums[0]++, sums[1] += away, sums[2] += away * away;
        }
        if (sums[0] > 1)
            found = (level){found.mean + sums[1] / sums[0], sqrt(sums[2] / (sums[0] - 1))};
    }
    return found;
}

static cpgd_status find_level(const bead_stack *s, level *out)
{
    const size_t total = s->slices * area_of(s), step = total / MOST_LEVEL_SAMPLES | 1;
    SCRATCH(s->scratch, double, sample, total / step + 1);
    size_t count = 0, known = 0;
    for (size_t e = 0; e < total; e++)
        known += !isnan(s->values[e]);
    for (size_t e = 0; e < total; e += step)
        if (!isnan(s->values[e]))
            sample[count++] = s->values[e];
    REQUIRE(count && 2 * known > total, "Half or more of the bead's pixels are not numbers.");
    *out = cpgd__robust_level(count, sample);
    return CPGD_OK;
}

typedef struct place {
    size_t row, column;
} place;

static place place_of(const bead_stack *s, size_t pixel)
{
    return (place){pixel / s->width, pixel % s->width};
}

/* The known values around a pixel, in increasing order. Returns how many there are. */
static size_t gather_around(const bead_stack *s, const double *slice, place at, double *around)
{
    const size_t i = at.row, j = at.column;
    size_t count = 0;
    for (size_t y = i - (i > 0); y < MIN(i + 2, s->height); y++)
        for (size_t x = j - (j > 0); x < MIN(j + 2, s->width); x++) {
            const double value = slice[y * s->width + x];
            if (isnan(value) || (y == i && x == j))
                continue;
            size_t k = count++;
            for (; k > 0 && around[k - 1] > value; k--)
                around[k] = around[k - 1];
            around[k] = value;
        }
    return count;
}

static bool is_outlier(const bead_stack *s, const double *slice, size_t pixel, level ground)
{
    const double own = slice[pixel] - ground.mean, margin = hot_deviations * ground.deviation;
    double around[8];
    if (!(fabs(own) > margin))
        return false;
    const size_t count = gather_around(s, slice, place_of(s, pixel), around);
    if (count < 2)
        return false;
    const size_t spared = count > 2; /* a neighbour may be as bad */
    return own > 0 ? own > hot_ratio * fmax(around[count - 1 - spared] - ground.mean, 0) + margin
                   : slice[pixel] < around[spared] - margin &&
                         own < hot_ratio * (around[spared] - ground.mean);
}

/* Makes outliers missing, and a pixel that often is one in all slices. */
static void mark_outliers(const bead_stack *s, level ground)
{
    const size_t area = area_of(s);
    for (size_t pixel = 0; pixel < area; pixel++) {
        double marked = 0;
        for (double *slice = s->values; slice < s->values + s->slices * area; slice += area)
            if (is_outlier(s, slice, pixel, ground))
                slice[pixel] = NAN, marked++;
        for (size_t k = 0; k < s->slices && marked > fmax(lasting_share * (double)s->slices, 1);
             k++)
            s->values[k * area + pixel] = NAN;
    }
}

/* Joins the known values of one pixel by lines. False if there are none. */
static bool fill_in_depth(size_t slices, size_t area, double *line)
{
    size_t known = SIZE_MAX;
    for (size_t k = 0; k < slices; k++) {
        if (isnan(line[k * area]))
            continue;
        const double before = line[(known == SIZE_MAX ? k : known) * area];
        for (size_t gap = known + 1; gap < k; gap++)
            line[gap * area] =
                before + (line[k * area] - before) * (double)(gap - known) / (double)(k - known);
        known = k;
    }
    for (size_t gap = known + 1; gap < slices && known != SIZE_MAX; gap++)
        line[gap * area] = line[known * area];
    return known != SIZE_MAX;
}

/* Zero next to the rim, where the differences have no room. */
static double roughness_at(const bead_stack *s, const double *slice, place at)
{
    const size_t i = at.row, j = at.column;
    const ptrdiff_t rows = s->height > 1 ? FILL_REACH : 0;
    if (MIN(i, s->height - 1 - i) < (size_t)rows || MIN(j, s->width - 1 - j) < FILL_REACH)
        return 0;
    double sum = 0;
    for (ptrdiff_t y = -rows; y <= rows; y++)
        for (ptrdiff_t x = -FILL_REACH; x <= FILL_REACH; x++)
            sum += sixth_difference[labs(y)] * sixth_difference[labs(x)] *
                   slice[((ptrdiff_t)i + y) * (ptrdiff_t)s->width + (ptrdiff_t)j + x];
    return sum;
}

static void fill_in_slice(const bead_stack *s, double *slice, size_t count, const place *pixels,
                          double ground)
{
    for (const place *p = pixels; p < pixels + count; p++) {
        double around[8];
        const size_t known = gather_around(s, slice, *p, around);
        slice[p->row * s->width + p->column] =
            known ? (around[known / 2] + around[(known - 1) / 2]) / 2 : ground;
    }
    for (int sweep = 0; sweep < FILL_SWEEPS; sweep++)
        for (const place *p = pixels; p < pixels + count; p++)
            slice[p->row * s->width + p->column] -= roughness_at(s, slice, *p);
}

cpgd_status cpgd__repair_stack(bead_stack *s)
{
    const size_t area = area_of(s);
    const arena_mark mark = mark_of(s->scratch);
    level ground;
    TRY(find_level(s, &ground));
    mark_outliers(s, ground);
    SCRATCH(s->scratch, place, lost, area);
    size_t count = 0;
    for (size_t pixel = 0; pixel < area; pixel++)
        if (!fill_in_depth(s->slices, area, s->values + pixel))
            lost[count++] = place_of(s, pixel);
    for (size_t k = 0; k < s->slices; k++)
        fill_in_slice(s, s->values + k * area, count, lost, ground.mean);
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}

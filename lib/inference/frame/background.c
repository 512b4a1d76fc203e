/* The background and its noise, as surfaces over cells of a few widths of the blur. They are
 * measured where there is little light, and are as smooth as those measurements allow. */
#include "inference/frame/frame.h"

#include "simd/dense.h"
#include "simd/pixels.h"

/* A cell is about as large as the area over which a source's score sums. */
static const double cell_widths = 3, least_cell = 4;
#include "inference/frame/tune.h"
#define distrust P(distrus,0.25) /* share of a source's light that may be wrongly modelled */

/* At the start, a cell that lies so many deviations above the lower envelope holds a source. */
static const double peak_height = 4, peak_weight = 1e-6;

/* Floors on the noise: a share of the largest pixel, and one of a photon. */
static const double dynamic_range = 1e-7, least_photons = 0.03;
static const double steepest_fall = 1e-3; /* of a variance in one update */
enum { COARSER_FOR_NOISE = 1 };           /* levels: one cell has too few pixels for a variance */

typedef struct cell_sums {
    double of[PIXEL_SUMS];
} cell_sums;

static cpgd_status sum_cells(frame *self, cell_sums **out)
{
    const size_t width = self->width, rows = self->levels.rows, columns = self->levels.columns;
    TAKE(&self->scratch, *out, rows * columns);
    SCRATCH(&self->scratch, double, sums, PIXEL_SUMS * width);
    SCRATCH(&self->scratch, size_t, ends, columns);
    for (size_t j = 0; j < width; j++)
        ends[cell_of(j, width, columns)] = j + 1;
    for (size_t row = 0, i = 0; row < rows; row++) {
        ZERO(sums, PIXEL_SUMS * width);
        for (; i < self->height && cell_of(i, self->height, rows) == row; i++)
            PIXELS->gather(width, run_from(self, i * width), distrust, sums);
        for (size_t column = 0, j = 0; column < columns; column++) {
            cell_sums cell = {{0}};
            for (; j < ends[column]; j++)
                for (size_t n = 0; n < PIXEL_SUMS; n++)
                    cell.of[n] += sums[n * width + j];
            (*out)[row * columns + column] = cell;
        }
    }
    return CPGD_OK;
}

static cpgd_status spread_variances(frame *self)
{
    const size_t area = self->height * self->width;
    TRY(cpgd__regrid(&self->scratch, self->variances,
                       (surface){self->height, self->width, self->variance}));
    /* The outer half cells are extrapolated, which could take them to nothing. */
    const double least = DENSE->least(cells_of(self->variances), self->variances.values);
    for (size_t k = 0; k < area; k++)
        self->variance[k] = MAX(self->variance[k], least);
    if (self->read_variance)
        DENSE->add_scaled(area, 1, self->read_variance, self->variance);
    for (const size_t *k = self->flawed; k < self->flawed + self->flawed_count; k++)
        if (self->states[*k] != SATURATED)
            self->variance[*k] = UNSEEN;
    return CPGD_OK;
}

static cpgd_status smooth_levels(frame *self, const double *weights, double *work)
{
    const double side = (double)self->width / (double)self->levels.columns;
    const double halvings = round(log2(self->settings.spacing / side));
    if (isnan(self->settings.background))
        TRY(cpgd__smooth(&self->scratch, self->levels, weights,
                         halvings > 0 ? (size_t)MIN(halvings, 64) : 0, work, self->doubts));
    else
        for (size_t k = 0; k < cells_of(self->levels); k++)
            self->levels.values[k] = self->settings.background;
    return cpgd__regrid(&self->scratch, self->levels,
                          (surface){self->height, self->width, self->background});
}

static double least_variance_at(const frame *self, double level)
{
    const frame_settings *given = &self->settings;
    return MAX(given->least_variance + given->least_slope * (level - given->dark), self->least_variance);
}

/* A cell's mean square about its own mean, and what the noise should give. */
typedef struct scatter {
    double seen, expected, variance; /* the last is that of the first, under noise */
} scatter;

static scatter scatter_in(const frame *self, const cell_sums *cell)
{
    const double *sum = cell->of, mean = sum[SUM_WR] / sum[SUM_W], slope = self->by.slope;
    const double pixels = sum[SUM_W] / sum[SUM_WW] * sum[SUM_W], kept = MAX(1 - 1 / pixels, 0.5);
    const double squares = sum[SUM_WWRR] - mean * (2 * sum[SUM_WWR] - mean * sum[SUM_WW]);
    const double expected = sum[SUM_WWV] / sum[SUM_WW];
    return (scatter){squares / kept / sum[SUM_WW], expected,
                     (2 / sum[SUM_WW] + slope * slope * expected / pixels) / kept};
}

/* The mean square that a plane gives across a cell, as far as the cells on both sides agree. */
static double sloping_square(const double *means, size_t place, size_t length, size_t stride)
{
    if (length < 2)
        return 0;
    const double *first = means - (place ? stride : 0), *last = means + (place + 1 < length ? stride : 0);
    const double before = place ? *means - *first : *last - *means;
    const double after = place + 1 < length ? *last - *means : before;
    return before * after > 0 ? MIN(before * before, after * after) / 12 : 0;
}

/* Light that is not yet modelled makes a cell rough, where haze would leave it smooth. Such a cell
 * says little of the background, but that it lies lower. Adds the residuals' means to the levels. */
static void measure_levels(frame *self, const cell_sums *cells, double *weights, double *means)
{
    const size_t rows = self->levels.rows, columns = self->levels.columns;
    for (size_t k = 0; k < rows * columns; k++)
        means[k] = cells[k].of[SUM_WR] / cells[k].of[SUM_W];
    for (size_t i = 0, k = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++, k++) {
            const scatter s = scatter_in(self, cells + k);
            double excess = s.seen - s.expected;
            weights[k] = cells[k].of[SUM_W];
            self->levels.values[k] += means[k];
            if (excess * fabs(excess) <= P(clearrough,16) * s.variance)
                continue;
            excess -= sqrt(P(clearrough,16) * s.variance) + P(slopef,2) * (sloping_square(means + k, i, rows, columns) + sloping_square(means + k, j, columns, 1));
            if (excess <= 0)
                continue;
            weights[k] = 1 / (1 / weights[k] + P(roughk,16) * excess);
            if (!self->settings.is_signed && !self->count)
                self->levels.values[k] -= P(roughdrop,1) * sqrt(excess);
        }
}

/* Each cell's scatter about its own mean, less what the model expects, corrects its variance. The
 * estimate errs upwards by its own standard error. */
static cpgd_status update_variances(frame *self, const cell_sums *cells, double *work)
{
    const size_t count = cells_of(self->levels);
    double *values = self->variances.values, *weights = work, *posterior = work + count;
    double *least = work + 3 * count;
    for (size_t k = 0; k < count; k++) {
        const scatter s = scatter_in(self, cells + k);
        weights[k] = 1 / s.variance;
        least[k] = MAX(steepest_fall * values[k], least_variance_at(self, self->levels.values[k]));
        values[k] += s.seen - s.expected;
    }
    TRY(cpgd__smooth(&self->scratch, self->variances, weights, COARSER_FOR_NOISE, posterior,
                     work + 2 * count));
    for (size_t k = 0; k < count; k++)
        values[k] = MAX(MAX(values[k], 0) + sqrt(posterior[k]), least[k]);
    return spread_variances(self);
}

cpgd_status cpgd__update_background(frame *self, double *change)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t count = cells_of(self->levels);
    cell_sums *cells;
    TRY(sum_cells(self, &cells));
    SCRATCH(&self->scratch, double, weights, 6 * count);
    double *before = weights + count;
    measure_levels(self, cells, weights, before);
    COPY(before, self->variances.values, count);
    TRY(isnan(self->settings.noise) ? update_variances(self, cells, before + count) : CPGD_OK);
    double largest = 1;
    for (size_t k = 0; k < count; k++) {
        const double ratio = before[k] / self->variances.values[k];
        largest = MAX(largest, MAX(ratio, 1 / ratio));
        weights[k] = MIN(weights[k], cells[k].of[SUM_W] * ratio);
    }
    *change = log(largest);
    TRY(smooth_levels(self, weights, weights + count));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* Takes the weight from the cells that stand out on the side of `sign`. */
static cpgd_status discount_peaks(frame *self, double sign, const cell_sums *cells, double *weights)
{
    const size_t count = cells_of(self->levels);
    surface means = self->levels;
    TAKE(&self->scratch, means.values, 2 * count);
    double *envelope = means.values + count;
    for (size_t k = 0; k < count; k++)
        means.values[k] = cells[k].of[SUM_W] * sqrt(UNSEEN) > 1 ? sign * self->levels.values[k] : NAN;
    TRY(cpgd__lower_envelope(&self->scratch, means, envelope));
    for (size_t k = 0; k < count; k++) {
        const double rise = means.values[k] - envelope[k];
        const double square = rise * rise * weights[k];
        if (square > peak_height * peak_height)
            weights[k] *= peak_weight / square;
    }
    return CPGD_OK;
}

static cpgd_status lay_cells(frame *self)
{
    const size_t lengths[] = {self->height, self->width};
    size_t counts[2];
    for (size_t a = 0; a < 2; a++) {
        const double side = MAX(cell_widths * self->bank.extents[a], least_cell);
        counts[a] = (size_t)MAX(round((double)lengths[a] / side), 1);
    }
    const size_t count = counts[0] * counts[1];
    SCRATCH(&self->planes, double, values, 3 * count);
    ZERO(values, 3 * count);
    self->levels = (surface){counts[0], counts[1], values};
    self->variances = (surface){counts[0], counts[1], values + count};
    self->doubts = values + 2 * count;
    return CPGD_OK;
}

/* Lists the pixels that are not usable, and gives the masked ones a finite value. */
static cpgd_status list_flawed(frame *self)
{
    const size_t area = self->height * self->width;
    size_t count = 0;
    for (size_t k = 0; k < area; k++)
        count += self->states[k] != USABLE;
    TAKE(&self->planes, self->flawed, count + 1);
    for (size_t k = 0; self->flawed_count < count; k++)
        if (self->states[k] != USABLE) {
            self->flawed[self->flawed_count++] = k;
            self->data[k] = self->states[k] == SATURATED ? self->data[k] : 0;
        }
    return CPGD_OK;
}

static cpgd_status start_variances(frame *self)
{
    const size_t area = self->height * self->width;
    const double stated = self->settings.noise;
    double variance = stated * stated;
    if (isnan(stated))
        TRY(cpgd__fine_variance(&self->scratch, pixels_of(self), &variance));
    TRY(list_flawed(self));
    const double least = MAX(dynamic_range * DENSE->largest(area, self->data),
                             MAX(least_photons * self->by.slope, 1 / sqrt(sqrt(UNSEEN))));
    self->least_variance = least * least;
    for (size_t k = 0; k < cells_of(self->variances); k++)
        self->variances.values[k] = MAX(variance, self->least_variance);
    return spread_variances(self);
}

cpgd_status cpgd__start_background(frame *self)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t area = self->height * self->width;
    TRY(lay_cells(self));
    TRY(start_variances(self));
    ZERO(self->background, area);
    ZERO(self->light, area);
    const size_t count = cells_of(self->levels);
    cell_sums *cells;
    TRY(sum_cells(self, &cells));
    SCRATCH(&self->scratch, double, weights, 2 * count);
    measure_levels(self, cells, weights, weights + count);
    TRY(discount_peaks(self, 1, cells, weights));
    TRY(self->settings.is_signed ? discount_peaks(self, -1, cells, weights) : CPGD_OK);
    TRY(smooth_levels(self, weights, weights + count));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

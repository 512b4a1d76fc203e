/* The background and its noise, as surfaces over cells of a few widths of the blur. They are
 * measured where there is little light, and are as smooth as those measurements allow. */
#include "inference/frame/frame.h"

#include "simd/dense.h"
#include "simd/pixels.h"

#include <gsl/gsl_statistics_double.h>

/* A cell is about as large as the area over which a source's score sums. */
static const double cell_widths = 3, least_cell = 4;
#include "inference/frame/tune.h"
#define distrust P(distrus,0.25) /* share of a source's light that may be wrongly modelled */

/* Floors on the noise: a share of the largest pixel, and one of a photon. */
static const double dynamic_range = 1e-7, least_photons = 0.03;
static const double steepest_fall = 1e-3; /* of a variance in one update */
enum { MOST_SAMPLES = 512 };
enum { COARSER_FOR_NOISE = 1 };           /* levels: one cell has too few pixels for a variance */

/* What the residuals in a cell show. */
typedef struct cell {
    double weight, mean;
    double seen, expected; /* their mean square about that, and what noise should give */
    double variance;       /* of `seen`, under noise */
    double sloping;        /* the part of it that a plane explains */
} cell;

/* What a straight line explains of the mean square, from sums of w, w r, w t, w t^2 and w t r. */
static double line_square(double w, double wr, double wt, double wtt, double wtr)
{
    const double spread = wtt * w - wt * wt, rise = wtr - wt * wr / w;
    return spread > 1e-9 * wtt * w ? rise * rise / spread : 0;
}

/* From sums[PIXEL_SUMS][width] of each column, for the columns from `first` up to `end`. */
static cell describe_cell(const frame *self, const double *sums, size_t first, size_t end)
{
    const size_t width = padded(self->width);
    double sum[PIXEL_SUMS] = {0}, wx = 0, wxx = 0, wxr = 0, x = 0;
    for (size_t j = first; j < end; j++, x++) {
        for (size_t n = 0; n < PIXEL_SUMS; n++)
            sum[n] += sums[n * width + j];
        wx += x * sums[SUM_W * width + j];
        wxx += x * x * sums[SUM_W * width + j];
        wxr += x * sums[SUM_WR * width + j];
    }
    const double weight = sum[SUM_W], mean = sum[SUM_WR] / weight, least = 1 / sum[SUM_WW];
    const double share = sum[SUM_WW] / (weight * weight); /* of one pixel */
    const double lost = 1 / MAX(1 - share, 0.5), slope = self->by.slope;
    const double squares = sum[SUM_WWRR] - mean * (2 * sum[SUM_WWR] - mean * sum[SUM_WW]);
    const double expected = sum[SUM_WWV] * least;
    return (cell){weight, mean, self->smoothing * squares * least * lost, expected,
                  (2 * least + slope * slope * expected * share) * lost,
                  self->smoothing * (line_square(weight, sum[SUM_WR], wx, wxx, wxr) +
                      line_square(weight, sum[SUM_WR], sum[SUM_WY], sum[SUM_WYY], sum[SUM_WYR]))};
}

static cpgd_status describe_cells(frame *self, cell **out)
{
    const size_t width = self->width, rows = self->levels.rows, columns = self->levels.columns;
    TAKE(&self->scratch, *out, rows * columns);
    SCRATCH(&self->scratch, double, sums, PIXEL_SUMS * padded(width));
    SCRATCH(&self->scratch, size_t, starts, columns + 1);
    *starts = 0;
    for (size_t j = 0; j < width; j++)
        starts[cell_of(j, width, columns) + 1] = j + 1;
    for (size_t row = 0, i = 0; row < rows; row++) {
        const size_t top = i;
        while (i < self->height && cell_of(i, self->height, rows) == row)
            i++;
        PIXELS->gather(i - top, width, run_from(self, top * width), distrust, sums);
        for (size_t j = 0; j < columns; j++)
            (*out)[row * columns + j] = describe_cell(self, sums, starts[j], starts[j + 1]);
    }
    return CPGD_OK;
}

static cpgd_status spread_variances(frame *self)
{
    const size_t area = self->height * self->width;
    /* The outer half cells are extrapolated, which could take them to nothing. */
    const double least = DENSE->least(cells_of(self->variances), self->variances.values);
    TRY(cpgd__regrid(&self->scratch, self->variances, least,
                     (surface){self->height, self->width, self->variance}));
    if (self->read_variance)
        DENSE->add_scaled(area, 1, self->read_variance, self->variance);
    for (const size_t *k = self->flawed; k < self->flawed + self->flawed_count; k++)
        if (self->states[*k] != SATURATED)
            self->variance[*k] = UNSEEN;
    return CPGD_OK;
}

static cpgd_status smooth_levels(frame *self, const double *weights, bool is_first, double *work)
{
    const double side = (double)self->width / (double)self->levels.columns;
    const double halvings = round(log2(self->settings.spacing / side));
    if (isnan(self->settings.background))
        TRY(cpgd__smooth(&self->scratch, self->levels, weights,
                         (smoothing){halvings > 0 ? (size_t)MIN(halvings, 64) : 0, GUARDED_STEPS, is_first, self->settings.is_signed}, work, self->doubts));
    else
        for (size_t k = 0; k < cells_of(self->levels); k++)
            self->levels.values[k] = self->settings.background;
    return cpgd__regrid(&self->scratch, self->levels, -INFINITY,
                          (surface){self->height, self->width, self->background});
}

static double least_variance_at(const frame *self, double level)
{
    const frame_settings *given = &self->settings;
    return MAX(given->least_variance + given->least_slope * (level - given->dark), self->least_variance);
}

/* Light that is not yet modelled makes a cell rough, where haze would leave it near a plane. Such a
 * cell says little of the background, but that it lies lower. Adds the residuals to the levels. */
static void measure_levels(frame *self, const cell *cells, double *weights)
{
    for (size_t k = 0; k < cells_of(self->levels); k++) {
        const cell *c = cells + k;
        double excess = c->seen - P(slopef,0.9) * c->sloping - c->expected;
        weights[k] = c->weight;
        self->levels.values[k] += c->mean;
        if (excess * fabs(excess) <= P(clearrough,9) * c->variance)
            continue;
        excess -= sqrt(P(clearrough,9) * c->variance);
        weights[k] = 1 / (1 / weights[k] + P(roughk,32) * excess);
        if (!self->settings.is_signed && !self->count && c->sloping < P(plain,0.9) * c->seen)
            self->levels.values[k] -= P(roughdrop,1) * sqrt(excess + c->sloping);
    }
}

/* Each cell's scatter about its own mean, less what the model expects, corrects its variance. The
 * estimate errs upwards by its own standard error. */
static cpgd_status update_variances(frame *self, const cell *cells, double *work)
{
    const size_t count = cells_of(self->levels);
    double *values = self->variances.values, *weights = work, *posterior = work + count;
    double *least = work + 3 * count;
    for (size_t k = 0; k < count; k++) {
        weights[k] = 1 / cells[k].variance;
        least[k] = MAX(steepest_fall * values[k], least_variance_at(self, self->levels.values[k]));
        values[k] += cells[k].seen - cells[k].expected;
    }
    TRY(cpgd__smooth(&self->scratch, self->variances, weights, (smoothing){.stiff = COARSER_FOR_NOISE}, posterior,
                     work + 2 * count));
    for (size_t k = 0; k < count; k++)
        values[k] = MAX(MAX(values[k], 0) + sqrt(posterior[k]), least[k]);
    return spread_variances(self);
}

cpgd_status cpgd__update_background(frame *self, double *change)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t count = cells_of(self->levels);
    cell *cells;
    TRY(describe_cells(self, &cells));
    SCRATCH(&self->scratch, double, weights, 6 * count);
    double *before = weights + count;
    measure_levels(self, cells, weights);
    COPY(before, self->variances.values, count);
    TRY(isnan(self->settings.noise) ? update_variances(self, cells, before + count) : CPGD_OK);
    size_t changed = 0;
    for (size_t k = 0; k < count; k++) {
        const double ratio = before[k] / self->variances.values[k];
        changed += ratio > 2 || ratio < 0.5;
        weights[k] = MIN(weights[k], cells[k].weight * ratio);
    }
    *change = (double)changed / (double)count;
    TRY(smooth_levels(self, weights, false, weights + count));
    cpgd__release(&self->scratch, mark);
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
    SCRATCH(&self->planes, double, values, 4 * count);
    ZERO(values, 4 * count);
    self->glares = values + 3 * count;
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
    variance = isnan(variance) ? 1 : variance; /* all that the data could be */
    const double least = MAX(dynamic_range * DENSE->largest(area, self->data),
                             MAX(least_photons * self->by.slope, 1 / sqrt(sqrt(UNSEEN))));
    self->least_variance = least * least;
    for (size_t k = 0; k < cells_of(self->variances); k++)
        self->variances.values[k] = MAX(variance, self->least_variance);
    return spread_variances(self);
}

static cpgd_status allow_for_smoothing(frame *self, cell **cells)
{
    const size_t count = cells_of(self->levels), columns = self->levels.columns, step = divide_up(count, MOST_SAMPLES) | 1;
    const cell *c = *cells;
    SCRATCH(&self->scratch, double, work, 2 * MOST_SAMPLES);
    size_t n = 0;
    for (size_t k = 0; k < count; k += step)
        work[n++] = (c[k].seen - c[k].sloping) / c[k].expected;
    if (count < 8 || gsl_stats_select(work, 1, n, n / 12) < P(smoothq,1.5))
        return CPGD_OK;
    double skewness;
    TRY(cpgd__peak_skewness(&self->scratch, pixels_of(self), (size_t)ceil(1.5 * self->bank.widths[ALONG_X]), &skewness));
    DBG("smoothing? skew %.2f\n", skewness);
    if (!(skewness < P(smoothskew,0.3)))
        return CPGD_OK;
    const double pixels = (double)(self->height * self->width) / (double)count;
    double *bends = work + MOST_SAMPLES;
    n = 0;
    for (size_t k = 1; k + 1 < count; k += step) {
        if (k % columns == 0 || (k + 1) % columns == 0)
            continue;
        work[n] = c[k].seen;
        bends[n++] = pow(c[k - 1].mean - 2 * c[k].mean + c[k + 1].mean, 2) / 6;
    }
    if (!n)
        return CPGD_OK;
    const double seen = gsl_stats_median(work, 1, n);
    self->smoothing = MIN(MAX(P(smoothf,1.5) * pixels * gsl_stats_median(bends, 1, n) / 0.455 / seen, 1.01), 2 * pixels);
    DBG("smoothing %.2f\n", self->smoothing);
    for (size_t k = 0; k < count; k++)
        self->variances.values[k] = MAX(self->smoothing * seen, self->least_variance);
    TRY(spread_variances(self));
    return describe_cells(self, cells);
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
    cell *cells;
    self->smoothing = 1;
    TRY(describe_cells(self, &cells));
    TRY(isnan(self->settings.noise) ? allow_for_smoothing(self, &cells) : CPGD_OK);
    SCRATCH(&self->scratch, double, weights, 2 * count);
    const bool has_shot_noise = self->by.slope > 0 && isnan(self->settings.noise);
    for (size_t k = 0; k < count; k++)
        weights[k] = cells[k].mean;
    const double usual = gsl_stats_median(weights, divide_up(count, MOST_SAMPLES) | 1, MAX(count / (divide_up(count, MOST_SAMPLES) | 1), 1)), variance = *self->variances.values;
    for (size_t k = 0; k < count && has_shot_noise; k++) {
        const double factor = MAX(1 + self->by.slope * (cells[k].mean - usual) / cells[k].expected, 1);
        cells[k].weight /= factor;
        cells[k].expected *= factor;
        cells[k].variance *= factor * factor;
    }
    measure_levels(self, cells, weights);
    TRY(smooth_levels(self, weights, true, weights + count));
    for (size_t k = 0; k < count && has_shot_noise; k++)
        self->variances.values[k] = variance + self->by.slope * MAX(self->levels.values[k] - usual, 0);
    TRY(spread_variances(self));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* The noise of the background, as a surface over the cells. */
#include "inference/frame/cells.h"

#include "simd/dense.h"

#include <gsl/gsl_statistics_double.h>

/* Floors on the noise: a share of the largest pixel, one of a photon, and one for no data at all.
 */
static const double dynamic_range = 1e-7, least_photons = 0.03, least_noise = 1e-25;
static const double steepest_fall = 1e-3; /* of a variance in one update */
enum { STIFF_STEPS = 1 };                 /* one cell has too few pixels for a variance */

/* Noise has been smoothed if even the quietest cells scatter by so many times what the finest
 * differences show, and the pixels are not as skewed as crowded sources would make them. */
enum { FEWEST_CELLS = 8, QUIET_PART = 12 };
static const double smoothed_scatter = 1.5, crowded_skewness = 0.3, skewness_lag = 1.5;
/* Differences of neighbouring cells miss about a third of what a source meets of such noise. */
static const double missed_correlation = 1.5;

cpgd_status cpgd__spread_variances(frame *self)
{
    /* The outer half cells are extrapolated, which could take them to nothing. */
    const double least = DENSE->least(cells_of(self->variances), self->variances.values);
    TRY(cpgd__regrid(&self->scratch, self->variances, least,
                     (surface){self->height, self->width, self->variance}));
    if (self->read_variance)
        DENSE->add_scaled(self->height * self->width, 1, self->read_variance, self->variance);
    for (const size_t *k = self->flawed; k < self->flawed + self->flawed_count; k++)
        if (self->states[*k] != SATURATED)
            self->variance[*k] = UNSEEN;
    return CPGD_OK;
}

static double least_variance_at(const frame *self, double level)
{
    const frame_settings *given = &self->settings;
    const double stated = given->least_variance + given->least_slope * (level - given->dark);
    return MAX(stated, self->least_variance);
}

/* The estimate errs upwards by its own standard error. */
cpgd_status cpgd__update_variances(frame *self, const cell *cells)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t count = cells_of(self->levels);
    SCRATCH(&self->scratch, double, weights, 4 * count);
    double *values = self->variances.values, *least = weights + count, *posterior = least + count;
    for (size_t k = 0; k < count; k++) {
        weights[k] = 1 / cells[k].variance;
        least[k] = MAX(steepest_fall * values[k], least_variance_at(self, self->levels.values[k]));
        values[k] += cells[k].seen - cells[k].expected;
    }
    TRY(cpgd__smooth(&self->scratch, self->variances, weights, (smoothing){.stiff = STIFF_STEPS},
                     posterior, posterior + count));
    for (size_t k = 0; k < count; k++)
        values[k] = MAX(MAX(values[k], 0) + sqrt(posterior[k]), least[k]);
    cpgd__release(&self->scratch, mark);
    return cpgd__spread_variances(self);
}

/* Also gives the masked ones a finite value. */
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

static cpgd_status describe_at(frame *self, double variance, cell *cells)
{
    for (size_t k = 0; k < cells_of(self->variances); k++)
        self->variances.values[k] = MAX(variance, self->least_variance);
    TRY(cpgd__spread_variances(self));
    return cpgd__describe_cells(self, cells);
}

static cpgd_status find_smoothing(frame *self, const cell *cells)
{
    double ratios[MOST_CELL_SAMPLES], skewness = NAN;
    size_t count = 0;
    for (size_t k = 0; k < cells_of(self->levels); k += sampling_step(self))
        ratios[count++] = (cells[k].seen - cells[k].sloping) / cells[k].expected;
    if (count >= FEWEST_CELLS &&
        gsl_stats_select(ratios, 1, count, count / QUIET_PART) > smoothed_scatter)
        TRY(cpgd__peak_skewness(&self->scratch, pixels_of(self),
                                (size_t)ceil(skewness_lag * self->bank.widths[ALONG_X]),
                                &skewness));
    self->is_smoothed = skewness < crowded_skewness;
    return CPGD_OK;
}

/* Smoothed noise is taken as the white noise that would move the cells' means as much. */
static cpgd_status allow_for_smoothing(frame *self, cell *cells)
{
    const size_t columns = self->levels.columns;
    const double pixels = (double)(self->height * self->width) / (double)cells_of(self->levels);
    double scatters[MOST_CELL_SAMPLES], bends[MOST_CELL_SAMPLES];
    size_t count = 0;
    for (size_t k = 1; k + 1 < cells_of(self->levels); k += sampling_step(self)) {
        const double bend = cells[k - 1].mean - 2 * cells[k].mean + cells[k + 1].mean;
        scatters[count] = cells[k].seen;
        bends[count] = bend * bend / 6;
        count += k % columns && (k + 1) % columns;
    }
    if (!count)
        return CPGD_OK;
    const double scatter = gsl_stats_median(scatters, 1, count);
    const double white = pixels * gsl_stats_median(bends, 1, count) / MEDIAN_SQUARE;
    self->correlation = fmin(fmax(missed_correlation * white / scatter, 1), 2 * pixels);
    return describe_at(self, self->correlation * scatter, cells);
}

cpgd_status cpgd__start_variances(frame *self, cell *cells)
{
    const double stated = self->settings.noise;
    double variance = stated * stated;
    self->is_smoothed = false;
    TRY(isnan(stated) ? cpgd__fine_variance(&self->scratch, pixels_of(self), &variance) : CPGD_OK);
    TRY(list_flawed(self));
    const double range = DENSE->largest(self->height * self->width, self->data);
    const double least =
        MAX(dynamic_range * range, MAX(least_photons * self->by.slope, least_noise));
    self->least_variance = least * least;
    self->correlation = 1;
    /* Where too few pixels show the noise, it may be all that there is. */
    TRY(describe_at(self, isnan(variance) ? range * range : variance, cells));
    TRY(isnan(stated) ? find_smoothing(self, cells) : CPGD_OK);
    return self->is_smoothed ? allow_for_smoothing(self, cells) : CPGD_OK;
}

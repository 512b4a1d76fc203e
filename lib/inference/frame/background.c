/* The background, as a surface over the cells. It is measured where there is little light, and is
 * as smooth as those measurements allow. */
#include "inference/frame/bars.h"
#include "inference/frame/cells.h"

#include <gsl/gsl_statistics_double.h>

/* A cell is rough if its scatter passes the noise by so many deviations, and a plane explains less
 * than this share of it. Its mean is then in doubt by so many times that excess. */
static const double clear_roughness = 3, plane_share = 0.9, rough_doubt = 32;

/* The variances are steady once under this share of them changes by more than this factor. */
static const double few_cells = 0.02, large_factor = 2;

enum { MOST_HALVINGS = 64 };

/* Light that is not yet modelled makes a cell rough, where haze would leave it near a plane. Such a
 * cell says little of the background, but that it lies lower. Adds the residuals to the levels. */
static void measure_levels(frame *self, const cell *cells, bool is_first, double *weights)
{
    for (size_t k = 0; k < cells_of(self->levels); k++) {
        const cell *c = cells + k;
        double excess = c->seen - plane_share * c->sloping - c->expected;
        weights[k] = c->weight;
        self->levels.values[k] += c->mean;
        if (excess * fabs(excess) <= clear_roughness * clear_roughness * c->variance)
            continue;
        excess -= clear_roughness * sqrt(c->variance);
        weights[k] = 1 / (1 / weights[k] + rough_doubt * excess);
        self->rough_share += is_first / (double)cells_of(self->levels);
        if (is_first && !self->settings.is_signed && c->sloping < plane_share * c->seen)
            self->levels.values[k] -= sqrt(excess + c->sloping);
    }
}

static cpgd_status smooth_levels(frame *self, const double *weights, bool is_first)
{
    const frame_settings *given = &self->settings;
    const size_t count = cells_of(self->levels);
    const double halvings =
        round(log2(given->spacing * (double)self->levels.columns / (double)self->width));
    const smoothing how = {halvings > 0 ? (size_t)MIN(halvings, MOST_HALVINGS) : 0, GUARDED_STEPS,
                           is_first, given->is_signed};
    SCRATCH(&self->scratch, double, posterior, count);
    TRY(check_watch(self->guard));
    if (isnan(given->background))
        TRY(cpgd__smooth(&self->scratch, self->levels, weights, how, posterior,
                         self->level_variances));
    for (size_t k = 0; k < count && !isnan(given->background); k++)
        self->levels.values[k] = given->background;
    TRY(check_watch(self->guard));
    return cpgd__regrid(&self->scratch, self->levels, -INFINITY,
                        (surface){self->height, self->width, self->background});
}

/* What the blur gets wrong around a bright source is no background either. */
static void distrust_strays(const frame *self, double *work, double *weights)
{
    const double height = norm_of(self, 1) * norm_of(self, 1);
    cpgd__stray_masses(self, work);
    for (size_t k = 0; k < cells_of(self->levels); k++)
        if (work[k] > 0)
            weights[k] = 1 / (1 / weights[k] + pow(height * work[k], 2));
}

cpgd_status cpgd__update_background(frame *self, bool *is_steady)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t count = cells_of(self->levels);
    SCRATCH(&self->scratch, double, weights, 2 * count);
    const arena_mark before_cells = mark_of(&self->scratch);
    SCRATCH(&self->scratch, cell, cells, count);
    double *before = weights + count;
    TRY(cpgd__describe_cells(self, cells));
    measure_levels(self, cells, false, weights);
    distrust_strays(self, before, weights);
    COPY(before, self->variances.values, count);
    TRY(isnan(self->settings.noise) ? cpgd__update_variances(self, cells) : CPGD_OK);
    size_t changed = 0;
    for (size_t k = 0; k < count; k++) {
        const double ratio = before[k] / self->variances.values[k];
        changed += ratio > large_factor || ratio * large_factor < 1;
        weights[k] = MIN(weights[k], cells[k].weight * ratio);
    }
    *is_steady = (double)changed <= few_cells * (double)count;
    cpgd__release(&self->scratch, before_cells);
    TRY(smooth_levels(self, weights, false));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* The first variance is that of the usual level, and brighter cells have more shot noise. Returns
 * that level. */
static double add_shot_noise(const frame *self, cell *cells)
{
    double means[MOST_CELL_SAMPLES];
    size_t count = 0;
    for (size_t k = 0; k < cells_of(self->levels); k += sampling_step(self))
        means[count++] = cells[k].mean;
    const double usual = gsl_stats_median(means, 1, count);
    for (cell *c = cells; c < cells + cells_of(self->levels); c++) {
        const double factor = 1 + self->by.slope * MAX(c->mean - usual, 0) / c->expected;
        c->weight /= factor;
        c->expected *= factor;
        c->variance *= factor * factor;
    }
    return usual;
}

cpgd_status cpgd__start_background(frame *self)
{
    const arena_mark mark = mark_of(&self->scratch);
    TRY(cpgd__lay_cells(self));
    const size_t count = cells_of(self->levels);
    SCRATCH(&self->scratch, double, weights, 2 * count);
    const arena_mark before_cells = mark_of(&self->scratch);
    SCRATCH(&self->scratch, cell, cells, count);
    ZERO(self->background, self->height * self->width);
    ZERO(self->light, self->height * self->width);
    TRY(cpgd__start_variances(self, cells));
    const double usual = add_shot_noise(self, cells);
    self->rough_share = 0;
    measure_levels(self, cells, true, weights);
    cpgd__release(&self->scratch, before_cells);
    TRY(smooth_levels(self, weights, true));
    for (size_t k = 0; k < count; k++)
        self->variances.values[k] += self->by.slope * MAX(self->levels.values[k] - usual, 0);
    cpgd__release(&self->scratch, mark);
    return cpgd__spread_variances(self);
}

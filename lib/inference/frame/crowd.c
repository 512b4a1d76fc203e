/* What a frame's own sources make likely beforehand: how often one has a close neighbour, and where
 * that is often, how bright one is. A peak of twice the usual mass is then likely to be two. */
#include "inference/frame/bars.h"

#include <gsl/gsl_statistics_double.h>

/* Pairs between these distances are mostly told apart. While they are not yet, those up to twice as
 * far stand in for them, by the ratio of the two rings' areas. */
static const double nearest_pair = 1, farthest_pair = 2.3, area_ratio = 0.27;

/* The bar is bar_at_one - bar_slope log(pairs for each source), and at least one of the last two.
 */
static const double bar_at_one = -1, bar_slope = 4, least_bar = 1.5, least_sample_bar = 6;

enum { FEWEST_MASSES = 30 };
static const double crowded_bar = 10; /* below which masses count */
/* The share of the sources that are blends, for each pair, and at most. */
static const double blends_in_a_pair = 0.9, most_blends = 0.4;
/* The spread is read from the median down to this quantile, which is so many deviations. */
static const double low_quantile = 0.115, low_deviations = 1.2, least_spread = 0.15;

double cpgd__survey_sources(frame *self)
{
    double close = 0, wider = 0;
    cpgd__spread_glare(self);
    for (const source *s = self->sources; s < self->sources + self->count; s++) {
        vicinity near;
        cpgd__vicinity(self, s, 2 * farthest_pair, &near);
        for (size_t n = 0; n < near.count; n++)
            if (near.squares[n] > nearest_pair * nearest_pair)
                *(near.squares[n] > farthest_pair * farthest_pair ? &wider : &close) += 0.5;
    }
    self->crowd.pairs = MAX(MAX(close, area_ratio * wider) - 1, 0) / (double)(self->count + 1);
    const double bar = bar_at_one - bar_slope * log(self->crowd.pairs);
    self->crowd.mass_spread *= bar <= crowded_bar; /* as when the crowd was a wrong background */
    return MIN(MAX(bar, self->settings.is_sample ? least_sample_bar : least_bar), lone_bar(self));
}

/* Blends lie above the usual mass, so only the lighter sources are read. */
cpgd_status cpgd__survey_masses(frame *self)
{
    const size_t count = self->count;
    if (count < FEWEST_MASSES || self->settings.is_sample || self->crowd.bar > crowded_bar)
        return CPGD_OK;
    SCRATCH(&self->scratch, double, masses, count);
    for (size_t i = 0; i < count; i++)
        masses[i] = fabs(self->sources[i].mass);
    const double singles =
        (double)count * (1 - MIN(blends_in_a_pair * self->crowd.pairs, most_blends));
    const double usual = gsl_stats_select(masses, 1, count, (size_t)(singles / 2));
    const double low = gsl_stats_select(masses, 1, count, (size_t)(low_quantile * singles));
    self->crowd.usual_mass = usual;
    self->crowd.mass_spread = MAX(log(usual / low) / low_deviations, least_spread);
    return CPGD_OK;
}

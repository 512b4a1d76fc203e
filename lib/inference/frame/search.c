/* The rounds of the search: births at the peaks of the score, fits and tests of the sources that
 * have been disturbed, and a new background, until none of them changes anything. */
#include "inference/frame/frame.h"
#include "inference/frame/tune.h"

enum { MOST_ROUNDS = 60, MOST_BACKGROUNDS = 10, MOST_SWEEPS = 6 };

/* Factors on the bar for a birth. The first background is rough, so the first births are many. Then
 * a birth takes more than survival, and ever more, so that none is made and undone for ever. */
static const double first_leniency = 0.7, later_leniency = 1.05;
enum { PATIENT_ROUNDS = 10 };

/* The background has settled once no fit gains this much by it, and no variance changes by more
 * than the factor with this logarithm. A source is fitted again if it shifts its score this far. */
static const double settled_gain = 0.05, settled_variance = 0.02, notable_shift = 0.3;

/* Pairs between these distances, in widths, are always told apart, and show how crowded it is. */
static const double nearest_pair = 1, farthest_pair = 2.3;

/* A neighbour is likelier the more crowded the sources are, and its bar is twice the logarithm of
 * the odds against it. */
static double crowded_bar(frame *self)
{
    double pairs = 0, wider = 0;
    vicinity near;
    for (const source *s = self->sources; s < self->sources + self->count; s++) {
        cpgd__vicinity(self, s, 2 * farthest_pair, &near);
        for (size_t n = 0; n < near.count; n++)
            *(near.squares[n] > farthest_pair * farthest_pair ? &wider : &pairs) += near.squares[n] > nearest_pair * nearest_pair ? 0.5 : 0;
    }
    pairs = MAX(pairs, wider * 0.27);
    const double alone = self->bank.threshold * self->bank.threshold;
    const double share = MAX(pairs - 1, 0) / (double)(self->count + 1);
    self->pair_share = share;
    return MIN(MAX(P(barbase,-1) - P(barslope,4) * log(share), self->settings.is_sample ? P(learnbar,6) : P(barleast,1.5)), alone);
}

#include <gsl/gsl_statistics_double.h>
/* Blends lie above the usual mass, so the spread is read from the lighter half. */
static cpgd_status learn_masses(frame *self)
{
    if (self->count < 30 || self->settings.is_sample || self->crowded_bar > P(massbar,10))
        return CPGD_OK;
    SCRATCH(&self->scratch, double, masses, self->count);
    for (size_t i = 0; i < self->count; i++)
        masses[i] = fabs(self->sources[i].mass);
    const double single = 1 - MIN(P(blendshare,0.9) * self->pair_share, 0.4);
    self->usual_mass = gsl_stats_select(masses, 1, self->count, (size_t)(0.5 * single * (double)self->count));
    const double low = gsl_stats_select(masses, 1, self->count, (size_t)(0.115 * single * (double)self->count));
    self->mass_spread = MAX(log(self->usual_mass / low) / P(qdiv,1.2), 0.15);
    DBG("masses %g %g\n", self->usual_mass, self->mass_spread);
    return CPGD_OK;
}

static void unsettle(frame *self, bool all)
{
    const double bar = crowded_bar(self);
    cpgd__spread_glare(self);
    all |= fabs(log(bar / self->crowded_bar)) > P(barchange,0.15);
    self->crowded_bar = all ? bar : self->crowded_bar;
    for (source *s = self->sources; s < self->sources + self->count; s++) {
        const size_t k = pixel_under(self, s->point);
        const double variance = self->variance[k] + self->by.slope * MAX(self->light[k], 0) / 2;
        const double shift = (self->background[k] - s->level) / norm_of(self, size_factor(self, s));
        s->is_settled &= !all && shift * shift < notable_shift * notable_shift * variance;
    }
}

static cpgd_status settle(frame *self, bool *is_settled)
{
    *is_settled = false;
    for (int sweep = 0; sweep < MOST_SWEEPS && !*is_settled; sweep++) {
        *is_settled = true;
        for (size_t i = 0; i < self->count; i++) {
            if (self->sources[i].is_settled || self->sources[i].mass == 0)
                continue;
            *is_settled = false;
            TRY(check_watch(self->guard));
            TRY(cpgd__revisit(self, i));
        }
        cpgd__sweep_sources(self);
    }
    return CPGD_OK;
}

static cpgd_status give_births(frame *self)
{
    size_t count;
    TRY(cpgd__find_peaks(self, &count));
    for (size_t n = 0; n < count; n++) {
        TRY(check_watch(self->guard));
        TRY(cpgd__try_birth(self, self->peaks + n));
    }
    DBG("  peaks %zu births %zu count %zu bar %.1f\n", count, self->births, self->count, self->crowded_bar);
    return CPGD_OK;
}

static cpgd_status start(frame *self)
{
    const size_t lengths[] = {self->height, self->width};
    TRY(cpgd__make_filters(self));
    for (size_t a = 0; a < 2; a++) {
        const double side = MAX(FARTHEST_NEAR * self->bank.widths[a], FARTHEST_NEAR);
        self->bucket_counts[a] = (size_t)MAX((double)lengths[a] / side, 1);
    }
    TAKE(&self->planes, self->buckets, self->bucket_counts[0] * self->bucket_counts[1]);
    cpgd__sweep_sources(self);
    self->crowded_bar = self->bank.threshold * self->bank.threshold;
    self->usual_mass = self->mass_spread = 0;
    self->keeps_all = false;
    self->leniency = first_leniency;
    TRY(cpgd__start_background(self));
    return give_births(self);
}

cpgd_status cpgd__find_sources(frame *self, bool *is_done)
{
    bool is_settled, needs_background = true;
    *is_done = false;
    TRY(start(self));
    self->leniency = later_leniency;
    for (int round = 0; round <= P(early,2); round++) {
        unsettle(self, !round);
        if (round >= P(massfrom,1)) { TRY(learn_masses(self)); unsettle(self, self->mass_spread > 0); }
        TRY(settle(self, &is_settled));
        if (round == P(early,2) || self->crowded_bar > P(earlybar,14))
            break;
        self->births = 0;
        TRY(give_births(self));
    }
    double last_change = INFINITY;
    for (int round = 0, backgrounds = 0; round < MOST_ROUNDS && !*is_done; round++) {
        double variance_change = 0;
        if (needs_background && backgrounds++ < MOST_BACKGROUNDS) {
            TRY(cpgd__update_background(self, &variance_change));
            self->change = 0;
            for (source *s = self->sources; s < self->sources + self->count; s++)
                s->is_settled &= !s->is_marginal;
        }
        self->keeps_all = round >= PATIENT_ROUNDS;
        unsettle(self, variance_change > settled_variance);
        TRY(settle(self, &is_settled));
        self->births = 0;
        TRY(give_births(self));
        needs_background = backgrounds < MOST_BACKGROUNDS &&
                           ((self->change > settled_gain * (double)self->count && (backgrounds < 3 || self->change < last_change)) || variance_change > settled_variance);
        last_change = self->change;
        DBG("round %d change %.3g variance %.3g noise %.3g\n", round, self->change, variance_change, sqrt(*self->variances.values));
        *is_done = !self->births && !needs_background && (is_settled || round >= PATIENT_ROUNDS);
        TRY(self->births ? settle(self, &is_settled) : CPGD_OK);
    }
    return cpgd__merge_close(self);
}

/* The rounds of the search: births at the peaks of the score, fits and tests of the sources that
 * have been disturbed, and a new background, until none of them changes anything. */
#include "inference/frame/frame.h"

enum { MOST_ROUNDS = 60, MOST_SWEEPS = 6 };

/* Backgrounds go on after the first few only while they change less each time. */
enum { FEW_BACKGROUNDS = 3, MOST_BACKGROUNDS = 10 };
static const double few_changes = 0.05; /* for each source */

/* Under this bar it is crowded, and so many more rounds of births come before a new background,
 * which would take the missing sources for its own. */
static const double crowded_bar = 14;
enum { CROWDED_ROUNDS = 2 };

/* Factors on the bar for a birth. The first background is rough, so the first births are many.
 * Later a birth takes more than survival, and after some rounds hardly any source dies, so that
 * none is made and undone for ever. */
static const double first_leniency = 0.7, later_leniency = 1.05;
enum { PATIENT_ROUNDS = 10 };

/* A source is tested again if the background shifts its score, or the crowd its bar, so far. */
static const double notable_shift = 0.3, notable_ratio = 1.16;

static void unsettle(frame *self, bool all)
{
    const double bar = cpgd__survey_sources(self), before = self->crowd.bar;
    all |= MAX(bar / before, before / bar) > notable_ratio;
    self->crowd.bar = all ? bar : before;
    for (source *s = self->sources; s < self->sources + self->count; s++) {
        const size_t k = pixel_under(self, s->point);
        const double variance = (self->variance[k] + variance_in(self, k)) / 2;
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
    TRY(cpgd__find_score_peaks(self, &count));
    self->births = 0;
    for (size_t n = 0; n < count; n++) {
        TRY(check_watch(self->guard));
        TRY(cpgd__try_birth(self, self->peaks + n));
    }
    return CPGD_OK;
}

static cpgd_status lay_buckets(frame *self)
{
    const size_t lengths[] = {self->height, self->width};
    for (size_t a = 0; a < 2; a++) {
        const double side = FARTHEST_NEAR * MAX(self->bank.widths[a], 1);
        self->bucket_counts[a] = (size_t)MAX((double)lengths[a] / side, 1);
    }
    TAKE(&self->planes, self->buckets, self->bucket_counts[0] * self->bucket_counts[1]);
    cpgd__sweep_sources(self);
    return CPGD_OK;
}

/* The sources under the first background. */
static cpgd_status start(frame *self)
{
    bool is_settled;
    TRY(cpgd__make_filters(self));
    TRY(lay_buckets(self));
    TRY(cpgd__start_background(self));
    self->crowd = (crowding){.bar = lone_bar(self)};
    self->keeps_all = false;
    self->leniency = first_leniency;
    TRY(give_births(self));
    self->leniency = later_leniency;
    unsettle(self, true);
    TRY(settle(self, &is_settled));
    for (int round = 0; round < CROWDED_ROUNDS && self->crowd.bar <= crowded_bar; round++) {
        TRY(give_births(self));
        unsettle(self, false);
        TRY(cpgd__survey_masses(self));
        unsettle(self, self->crowd.mass_spread > 0);
        TRY(settle(self, &is_settled));
    }
    return CPGD_OK;
}

static cpgd_status renew_background(frame *self, bool *is_steady)
{
    TRY(cpgd__update_background(self, is_steady));
    self->changes = 0;
    for (source *s = self->sources; s < self->sources + self->count; s++)
        s->is_settled &= !s->is_marginal;
    return CPGD_OK;
}

/* Joins source i to its nearest neighbour of like sign within the user's distance. */
static cpgd_status merge_one(frame *self, size_t i, bool *has_merged)
{
    const double distance = self->settings.merge, *widths = self->bank.widths;
    const double least_width = MIN(widths[self->by.blur->is_signal], widths[ALONG_X]);
    source joined = self->sources[i];
    vicinity near;
    cpgd__vicinity(self, self->sources + i, distance / least_width, &near);
    for (size_t n = 1; n < near.count; n++) {
        const source *other = self->sources + near.indices[n];
        if (other->mass * joined.mass < 0 ||
            hypot(other->point[ALONG_Y] - joined.point[ALONG_Y],
                  other->point[ALONG_X] - joined.point[ALONG_X]) > distance)
            continue;
        cpgd__inherit(&joined, other);
        *has_merged = true;
        TRY(cpgd__remove_source(self, near.indices[n]));
        TRY(cpgd__remove_source(self, i));
        return cpgd__put_source(self, i, &joined);
    }
    return CPGD_OK;
}

static cpgd_status merge_close(frame *self)
{
    for (bool has_merged = self->settings.merge > 0; has_merged; cpgd__sweep_sources(self)) {
        has_merged = false;
        for (size_t i = 0; i < self->count; i++) {
            TRY(check_watch(self->guard));
            TRY(self->sources[i].mass != 0 ? merge_one(self, i, &has_merged) : CPGD_OK);
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__find_sources(frame *self, bool *is_done)
{
    bool needs_background = true;
    size_t last_changes = SIZE_MAX;
    *is_done = false;
    TRY(start(self));
    for (int round = 0, backgrounds = 0; round < MOST_ROUNDS && !*is_done; round++) {
        bool is_settled, is_steady = true;
        backgrounds += needs_background;
        TRY(needs_background ? renew_background(self, &is_steady) : CPGD_OK);
        self->keeps_all = round >= PATIENT_ROUNDS;
        unsettle(self, !is_steady);
        TRY(settle(self, &is_settled));
        TRY(give_births(self));
        const bool has_moved = (double)self->changes > few_changes * (double)self->count &&
                               (backgrounds < FEW_BACKGROUNDS || self->changes < last_changes);
        needs_background = backgrounds < MOST_BACKGROUNDS && (has_moved || !is_steady);
        last_changes = self->changes;
        *is_done = !self->births && !needs_background && (is_settled || self->keeps_all);
        TRY(self->births ? settle(self, &is_settled) : CPGD_OK);
    }
    return merge_close(self);
}

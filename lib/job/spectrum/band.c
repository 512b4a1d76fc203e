/* The frequencies that a series can tell apart. If all times are whole steps apart, f and
 * 1 / step - f give the same samples, and the minimiser would share each line between them. */
#include "job/spectrum/spectrum.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

#define MOST_SPREAD 0.02 /* in steps: of the misses of times that were printed short */
#define STRAY 0.25       /* in steps: an interval this far from whole rules a lattice out at once */
#define DEFAULT_CELLS 1e5 /* for times that cluster, where the median interval is tiny */

/* Uneven times show frequencies without end, so the cost of the search sets the default: so many
 * cells for each sample, up to the second number. Whole steps are followed to Nyquist within the
 * third. */
#define CELLS_FOR_A_SAMPLE 250
#define UNEVEN_CELLS 3e4
#define LATTICE_CELLS 1e6

/* In e-folds over the span. Past it the second coordinate of a damped line loses its accuracy. */
#define MOST_DECAY 1e12

enum {
    REFINE_EVERY = 64,   /* samples, once so many have fixed the step well */
    MOST_DIVISOR = 1000, /* steps in the shortest interval */
    MOST_SPARSITY = 10,  /* steps for each sample, in sampling that still counts as even */
    EARLY_TIMES = 3      /* over which the fastest decay by default falls by as many e-folds */
};

/* The step near `guess` of a lattice that holds all times, or 0. It is refined along the way, so
 * that a rounded guess does not lose count. */
static double lattice_step(const cpgd_spectrum *self, double guess)
{
    const double *t = self->times;
    double step = guess, index = 0, low = 0, high = 0;
    for (size_t k = 1; k < self->count; k++) {
        const double steps = (t[k] - t[k - 1]) / step, whole = nearbyint(steps);
        if (fabs(steps - whole) > STRAY)
            return 0;
        index += whole;
        /* After a long while only a gap needs it, and the divisions would wait for each other. */
        if (index > 0 &&
            (k < REFINE_EVERY || k % REFINE_EVERY == 0 || whole > 1 || k + 1 == self->count))
            step = t[k] / index;
    }
    for (size_t k = 1; k < self->count && high - low <= MOST_SPREAD; k++) {
        const double steps = t[k] / step, miss = steps - nearbyint(steps);
        low = MIN(low, miss);
        high = MAX(high, miss);
    }
    return high - low <= MOST_SPREAD ? step : 0;
}

/* Times such as 0.1 k, or hours as days, miss their lattice by rounding alone. On it they are more
 * exact, and the model is faster. */
static void snap(cpgd_spectrum *self, double step, double rounding)
{
    double *t = self->times;
    for (size_t k = 0; k < self->count; k++)
        if (fabs(t[k] - step * nearbyint(t[k] / step)) > rounding)
            return;
    for (size_t k = 0; k < self->count; k++)
        t[k] = step * nearbyint(t[k] / step);
    self->step = step;
}

/* Intervals no longer than `rounding` lie between samples at one time. */
static cpgd_status find_usual_high(cpgd_spectrum *self, double rounding)
{
    OWNED_ARRAY double *intervals = NULL;
    TRY(ALLOCATE(intervals, self->count));
    size_t count = 0;
    for (size_t k = 1; k < self->count; k++)
        if (self->times[k] - self->times[k - 1] > rounding)
            intervals[count++] = self->times[k] - self->times[k - 1];
    const double median = count ? gsl_stats_select(intervals, 1, count, count / 2) : 0;
    const double at_mean = 0.5 * (double)count / self->span, at_median = 0.5 / median;
    self->usual_high = MIN(MAX(at_mean, MIN(at_median, DEFAULT_CELLS / self->span)), self->nyquist);
    return CPGD_OK;
}

/* The highest frequency to search, if the band starts from 0. A line that decays is seen by few
 * samples, which cannot tell it from its aliases. */
static double default_reach(const cpgd_spectrum *self)
{
    const double count = (double)self->count, cells = self->nyquist * self->span;
    if (2 * cells <= MOST_SPARSITY * count)
        return self->nyquist;
    if (self->most_decay != 0)
        return self->usual_high;
    if (cells * (double)self->parts <= LATTICE_CELLS)
        return self->nyquist;
    return MAX(self->usual_high, MIN(CELLS_FOR_A_SAMPLE * count, UNEVEN_CELLS) / self->span);
}

static cpgd_status default_real_band(cpgd_spectrum *self)
{
    const double low = isnan(self->low) ? 0 : self->low, reach = default_reach(self);
    REQUIRE(low >= 0, "The lowest frequency is %g; for real samples it must not be negative.", low);
    if (isnan(self->high)) {
        const bool folds = reach == self->nyquist && low > 0;
        self->high = reach * (folds ? floor((low + 0.5 / self->span) / reach) + 1 : 1);
        REQUIRE(low < self->high,
                "The lowest frequency, %g, is above the default of the highest, %g; give both.",
                low, self->high);
    }
    if (isnan(self->low))
        self->low = self->most_decay != 0 ? 0 : MIN(0.5 / self->span, self->high / 2);
    REQUIRE(self->high > 0 || (self->high == 0 && self->most_decay != 0),
            "The highest frequency is %g; it must be above 0, or for damped lines at least 0.",
            self->high);
    return CPGD_OK;
}

/* Where one end is given, the other keeps clear of its aliases. */
static void default_complex_band(cpgd_spectrum *self)
{
    const double reach = default_reach(self), period = 2 * self->nyquist;
    if (isnan(self->high))
        self->high = fmin(reach, self->low + period);
    if (isnan(self->low))
        self->low = MAX(-reach, self->high - period);
}

/* A real band may lie between any two multiples of the Nyquist frequency, and a complex one may be
 * twice as wide anywhere. Both may pass that by less than the data resolve, as a rounded figure
 * does.
 */
static cpgd_status check_aliases(const cpgd_spectrum *self)
{
    const double slack = 0.5 / self->span;
    const double fold = self->parts == 2
                            ? self->low + 2 * self->nyquist
                            : self->nyquist * (floor((self->low + slack) / self->nyquist) + 1);
    REQUIRE(self->high <= fold + slack,
            "The times are whole steps of %.7g apart, so frequencies above %.7g are exact aliases "
            "of those below it; the range from %g to %g must not cross it. The Nyquist frequency "
            "is %.7g.",
            0.5 / self->nyquist, fold, self->low, self->high, self->nyquist);
    return CPGD_OK;
}

static cpgd_status choose_decays(cpgd_spectrum *self, double rounding)
{
    const double *t = self->times;
    size_t k = 1, seen = 0;
    for (; k < self->count && seen < EARLY_TIMES; k++)
        seen += t[k] - t[k - 1] > rounding;
    if (isnan(self->most_decay))
        self->most_decay = MIN((double)seen / t[k - 1], MOST_DECAY / self->span);
    REQUIRE(self->most_decay >= 0 && self->most_decay <= MOST_DECAY / self->span &&
                (self->most_decay == 0 || self->most_decay * self->span >= 1 / MOST_DECAY),
            "The fastest decay is %g; it must be 0, or from %g to %g.", self->most_decay,
            1 / MOST_DECAY / self->span, MOST_DECAY / self->span);
    return CPGD_OK;
}

cpgd_status cpgd__spectrum_band(cpgd_spectrum *self)
{
    REQUIRE(!isinf(self->low), "The lowest frequency is %g; it must be finite.", self->low);
    const double *t = self->times;
    const double rounding =
        4 * DBL_EPSILON * MAX(fabs(self->start), fabs(self->start + self->span));
    double shortest = INFINITY, step = 0;
    for (size_t k = 1; k < self->count; k++)
        if (t[k] - t[k - 1] > rounding)
            shortest = MIN(shortest, t[k] - t[k - 1]);
    REQUIRE(isfinite(shortest), "The times differ only in their last digits.");
    for (int divisor = 1; divisor <= MOST_DIVISOR && step == 0; divisor++)
        step = lattice_step(self, shortest / divisor);
    self->nyquist = step > 0 ? 0.5 / step : INFINITY;
    if (step > 0)
        snap(self, step, rounding);
    TRY(find_usual_high(self, rounding));
    TRY(choose_decays(self, rounding));
    if (self->parts == 2)
        default_complex_band(self);
    else
        TRY(default_real_band(self));
    REQUIRE(
        self->low <= self->high && isfinite(self->high),
        "The frequencies run from %g to %g; the second must be finite, and not below the first.",
        self->low, self->high);
    return check_aliases(self);
}

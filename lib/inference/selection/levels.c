/* What the residuals' peaks say of the noise around them. Most are the noise's own, so a run of
 * neighbours measures it there, whatever made it: a colour that the covariance lacks or fits only
 * roughly, or a source that phi does not fit. */
#include "inference/selection/selection.h"

#include <gsl/gsl_statistics_double.h>

enum { LEAST_WINDOW = 12, WINDOW_GROWTH = 2, WINDOW_SIZES = 5, STRIDES_IN_A_WINDOW = 3 };
enum { LEAST_WINDOWS = 3 }; /* that show how loudness scatters */
enum { LEAST_FLANKS = 32 }; /* in the domain, so that a smooth colour hardly varies over one */
enum { QUIET_PEAKS = 600, MOST_QUIET_TRIALS = 16 }; /* which fix their loudness within 2% */

static const double highest_share = 1.7; /* of the median; a source among them counts for no more */
/* Of the logarithm of a loudness: the spread of independent peaks, and the largest error of use. */
static const double least_spread = 0.37, useful_error = 0.14;

/* In those errors: what makes a level clear, and what is then added for its uncertainty. */
static const double clear_excess = 3.5, level_margin = 1;

/* It reorders the values. */
static double clipped_root_mean_square(double *values, size_t count)
{
    const double most = highest_share * gsl_stats_select(values, 1, count, count / 2);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(MIN(values[i], most), 2);
    return sqrt(squares / (double)count);
}

static double loudness(const peak *items, size_t count, double *work)
{
    for (size_t i = 0; i < count; i++)
        work[i] = items[i].height;
    return clipped_root_mean_square(work, count);
}

/* The variance of the logarithm of loudness among windows of this size. */
static double scatter(const peak *items, size_t count, size_t size, double *work)
{
    const size_t windows = count / size;
    double sum = 0, squares = 0;
    for (size_t j = 0; j < windows; j++) {
        const double own = log(loudness(items + j * (count - size) / (windows - 1), size, work));
        sum += own;
        squares += own * own;
    }
    return (squares - sum * sum / (double)windows) / (double)(windows - 1);
}

/* The peaks of series of white noise, one after the other; none if a series has too few. */
static cpgd_status draw_quiet_peaks(selection *s, peak_list *out)
{
    const size_t n = s->problem.features;
    SCRATCH(s->worker.scratch, double, g, n);
    generator random;
    cpgd__seed(&random, 0);
    for (int trials = 0; trials < MOST_QUIET_TRIALS && out->count < QUIET_PEAKS; trials++) {
        for (size_t k = 0; k < n; k++)
            g[k] = sqrt(s->along.weights[k]) * cpgd__normal(&random);
        TRY(cpgd__find_peaks(s, g, &s->peaks));
        if (s->peaks.count < LEAST_WINDOW)
            break;
        TRY(RESERVE(out->items, out->capacity, out->count + s->peaks.count));
        COPY(out->items + out->count, s->peaks.items, s->peaks.count);
        out->count += s->peaks.count;
    }
    return CPGD_OK;
}

/* Gaps in the samples split each peak into fringes that rise and fall together, so only a trial
 * tells how many neighbours a window needs. */
static cpgd_status study_white_noise(selection *s)
{
    SCOPED(free_peaks) peak_list drawn = {0};
    cpgd__whitener_set(&s->filter, &(colour){0});
    TRY(draw_quiet_peaks(s, &drawn));
    cpgd__whitener_set(&s->filter, &s->colour);
    const size_t count = drawn.count;
    SCRATCH(s->worker.scratch, double, work, count);
    quiet_peaks *quiet = &s->quiet;
    *quiet = (quiet_peaks){true, .loudness = count ? loudness(drawn.items, count, work) : 0};
    for (size_t size = LEAST_WINDOW; LEAST_WINDOWS * size <= count && !quiet->window;
         size *= WINDOW_GROWTH) {
        quiet->spread =
            MAX(sqrt(scatter(drawn.items, count, size, work) * (double)size), least_spread);
        quiet->window = quiet->spread <= useful_error * sqrt((double)size) ? size : 0;
    }
    return CPGD_OK;
}

/* A peak gets the level of a window of this size around it, if that is above `least`. Only `share`
 * of the logarithm of its excess over the common level counts, and `margin` is added. */
typedef struct level_rule {
    size_t size;
    double least, share, margin;
    bool is_clear;
} level_rule;

static void raise_levels(const selection *s, peak *items, size_t count, level_rule rule,
                         double *work)
{
    const size_t size = rule.size, stride = size / STRIDES_IN_A_WINDOW;
    const double common = tested_level(&s->noise);
    for (size_t start = 0; start < count; start += stride) {
        const peak *window =
            items + MIN(MAX(start + stride / 2, size / 2) - size / 2, count - size);
        double squares = 0; /* unclipped, which spares most windows their median */
        for (size_t i = 0; i < size; i++)
            squares += window[i].height * window[i].height;
        if (sqrt(squares / (double)size) <= s->quiet.loudness * rule.least)
            continue;
        const double seen = loudness(window, size, work) / s->quiet.loudness;
        const double level = seen * pow(common / seen, 1 - rule.share) * exp(rule.margin);
        for (size_t i = start; i < MIN(start + stride, count) && seen > rule.least; i++) {
            items[i].level = MAX(items[i].level, level);
            items[i].is_loud |= rule.is_clear;
        }
    }
}

static void raise_clear_levels(selection *s, size_t size, double *work)
{
    const double error = s->quiet.spread / sqrt((double)size);
    const level_rule rule = {size, .least = tested_level(&s->noise) * exp(clear_excess * error),
                             .share = 1, .margin = level_margin * error, .is_clear = true};
    raise_levels(s, s->peaks.items, s->peaks.count, rule, work);
}

/* Under a colour that fits only roughly, loudness scatters by more than chance. Then any excess
 * counts by the share of that variance which is real, as in James and Stein's estimate. A colour
 * hardly varies beyond the usual part of the domain, which would dilute that share. */
static void raise_likely_levels(selection *s, size_t size, double *work)
{
    const double reach = s->settings.usual_share > 0 ? s->settings.usual_reach : INFINITY;
    peak *first = s->peaks.items, *end = first + s->peaks.count;
    while (first < end && first->place < -reach)
        first++;
    size_t count = 0;
    while (first + count < end && first[count].place <= reach)
        count++;
    if (count < LEAST_WINDOWS * size)
        return;
    const double chance = pow(s->quiet.spread, 2) / (double)size;
    const double seen = scatter(first, count, size, work);
    if (seen > chance)
        raise_levels(s, first, count,
                     (level_rule){size, tested_level(&s->noise), .share = 1 - chance / seen}, work);
}

cpgd_status cpgd__survey_residuals(selection *s)
{
    const arena_mark mark = mark_of(s->worker.scratch);
    const bool is_learnt = isinf(s->noise.most) && !s->is_fading;
    TRY(s->quiet.is_known || !is_learnt ? CPGD_OK : study_white_noise(s));
    TRY(cpgd__find_peaks(s, s->nu.g, &s->peaks));
    s->are_peaks_coloured = true;
    SCRATCH(s->worker.scratch, double, work, s->peaks.count);
    size_t size = is_learnt ? s->quiet.window : 0;
    for (int sizes = 0; sizes < WINDOW_SIZES && size && size <= s->peaks.count; sizes++) {
        raise_clear_levels(s, size, work);
        if (is_correlated(&s->colour))
            raise_likely_levels(s, size, work);
        size *= WINDOW_GROWTH;
    }
    cpgd__release(s->worker.scratch, mark);
    return CPGD_OK;
}

double cpgd__level_at(const selection *s, const double *point)
{
    const peak *near = peak_near(s, point[s->axis]);
    return MAX(tested_level(&s->noise), near ? near->level : 0);
}

/* Of the masses that fit a run of peaks. */
static double typical_mass(const peak *items, size_t count, double *work)
{
    for (size_t i = 0; i < count; i++)
        work[i] = items[i].deviation > 0 ? items[i].height / items[i].deviation : 0;
    return clipped_root_mean_square(work, count);
}

double cpgd__flank_noise(const selection *s, const double *point, double *work)
{
    const size_t size = s->quiet.window, nearest = size / STRIDES_IN_A_WINDOW;
    if (!size || s->peaks.count < LEAST_FLANKS * size)
        return 0;
    const peak *first = s->peaks.items, *last = first + s->peaks.count - size;
    const peak *own = peak_near(s, point[s->axis]);
    const peak *below = own - MIN((size_t)(own - first), size), *above = MIN(own + 1, last);
    /* Noise beyond a quiet gap is not the point's own. */
    const double lower = fmin(typical_mass(below, size, work),
                              highest_share * typical_mass(below + size - nearest, nearest, work));
    const double upper =
        fmin(typical_mass(above, size, work), highest_share * typical_mass(above, nearest, work));
    return MAX(lower, upper) / s->quiet.loudness;
}

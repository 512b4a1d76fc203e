/* The peaks that residuals give the field <phi, g>, and what they say of the noise around them.
 * Most are the noise's own, so the median of a run of neighbours measures it there, whatever made
 * it: a colour that the covariance lacks, or a source that phi does not fit. */
#include "inference/selection/selection.h"

#include "search/findings.h"

#include <gsl/gsl_statistics_double.h>

/* The deviation is computed at the ends of so many runs of peaks. A run is halved, at most so
 * often, while they differ by more than this factor. */
enum { FIRST_RUNS = 12, MOST_HALVINGS = 14, MOST_DEVIATIONS = 160 };
static const double even_deviation = 1.2;

enum { LEAST_WINDOW = 24, WINDOW_GROWTH = 3, WINDOW_SIZES = 3, STRIDES_IN_A_WINDOW = 3 };
enum { LEAST_WINDOWS = 3 };              /* in the domain, or none would stand out of the others */
static const double least_spread = 0.5;  /* that of independent peaks */
static const double useful_error = 0.13; /* of the logarithm of a median */
/* In those errors: what makes a level clear, and what is then added for its uncertainty. */
static const double clear_excess = 3.2, level_margin = 1;

/* A colour's power at one place is known from about those peaks where the noise is as loud, within
 * this factor in deviation. Each is worth so many observations, and the colour's shape some more.
 */
static const double as_loud = 1.5, peak_freedom = 5, shape_freedom = 4;
enum { LOUDNESS_STEPS = 4, LOUDNESS_BINS = 128 }; /* in that factor, and in all */

static int by_place(const void *first, const void *second)
{
    const peak *a = first, *b = second;
    return a->place != b->place ? order_of(a->place, b->place)
                                : order_of((double)a->valley, (double)b->valley);
}

int cpgd__highest_first(const void *first, const void *second)
{
    const peak *a = first, *b = second;
    return a->height != b->height ? order_of(b->height, a->height) : by_place(first, second);
}

/* Computes the deviation in the middle of each run whose ends differ. */
static cpgd_status halve_runs(selection *s, peak_list *list, size_t *budget)
{
    for (size_t from = 0, to = 1; to < list->count && *budget; to++) {
        const double first = list->items[from].deviation, last = list->items[to].deviation;
        if (isnan(last))
            continue;
        peak *middle = list->items + (from + to) / 2;
        if (to > from + 1 && MAX(first, last) > even_deviation * MIN(first, last)) {
            TRY(cpgd__deviation_at(s, point_of(s, middle), &middle->deviation));
            --*budget;
        }
        from = to;
    }
    return CPGD_OK;
}

static cpgd_status find_deviations(selection *s, peak_list *list)
{
    peak *items = list->items;
    for (size_t run = 0; run <= FIRST_RUNS && list->count; run++) {
        peak *end = items + run * (list->count - 1) / FIRST_RUNS;
        if (isnan(end->deviation))
            TRY(cpgd__deviation_at(s, point_of(s, end), &end->deviation));
    }
    size_t budget = MOST_DEVIATIONS;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++)
        TRY(halve_runs(s, list, &budget));
    for (size_t from = 0, to = 1; to < list->count; to++) {
        if (isnan(items[to].deviation))
            continue;
        const double slope = (items[to].deviation - items[from].deviation) / (double)(to - from);
        for (size_t i = from + 1; i < to; i++)
            items[i].deviation = items[from].deviation + slope * (double)(i - from);
        from = to;
    }
    return CPGD_OK;
}

cpgd_status cpgd__find_peaks(selection *s, const double *g, peak_list *out)
{
    worker *w = &s->worker;
    const arena_mark mark = mark_of(w->scratch);
    const measure *valleys = &s->search.valleys;
    const double level = MIN(tested_level(&s->noise), s->noise.norm + s->noise.floor);
    s->search.scale = level * s->variation.typical;
    w->own->counts[CPGD_COUNT_SEARCHES]++;
    TRY(cpgd__grid_valleys(w, &s->search, g));
    cpgd__release(w->scratch, mark);
    TRY(RESERVE(out->items, out->capacity, valleys->count + 1));
    out->count = 0;
    for (size_t i = 0; i < valleys->count; i++)
        if (valleys->variation[i] < 0)
            out->items[out->count++] = (peak){valleys->points[i * s->problem.coordinates + s->axis],
                                              NAN, -valleys->variation[i], .valley = i};
    qsort(out->items, out->count, sizeof *out->items, by_place);
    TRY(find_deviations(s, out));
    for (peak *own = out->items; own < out->items + out->count; own++)
        own->height = own->deviation > 0 ? own->height / own->deviation : 0;
    return CPGD_OK;
}

cpgd_status cpgd__copy_peaks(peak_list *to, const peak_list *from)
{
    TRY(RESERVE(to->items, to->capacity, from->count + 1));
    to->count = from->count;
    COPY(to->items, from->items, from->count);
    return CPGD_OK;
}

static double median_height(const peak *items, size_t count, double *work)
{
    for (size_t i = 0; i < count; i++)
        work[i] = items[i].height;
    return gsl_stats_select(work, 1, count, count / 2);
}

/* Gaps in the samples split each peak into fringes that rise and fall together, so only a trial
 * tells how many neighbours a median needs. */
static cpgd_status study_white_noise(selection *s)
{
    const size_t n = s->problem.features;
    SCRATCH(s->worker.scratch, double, g, n);
    generator random;
    cpgd__seed(&random, 0);
    for (size_t k = 0; k < n; k++)
        g[k] = sqrt(s->along.weights[k]) * cpgd__normal(&random);
    const colour present = s->colour;
    cpgd__whitener_set(&s->filter, &(colour){0});
    TRY(cpgd__find_peaks(s, g, &s->peaks));
    cpgd__whitener_set(&s->filter, &present);
    const size_t count = s->peaks.count;
    SCRATCH(s->worker.scratch, double, work, count);
    s->quiet =
        (quiet_peaks){true, .median = count ? median_height(s->peaks.items, count, work) : 0};
    for (size_t size = LEAST_WINDOW; LEAST_WINDOWS * size <= count && !s->quiet.window; size *= 2) {
        const size_t windows = count / size;
        double squares = 0;
        for (size_t first = 0; first + size <= count; first += size)
            squares +=
                pow(log(median_height(s->peaks.items + first, size, work) / s->quiet.median), 2);
        s->quiet.spread = MAX(sqrt(squares / (double)(windows - 1) * (double)size), least_spread);
        s->quiet.window = s->quiet.spread <= useful_error * sqrt((double)size) ? size : 0;
    }
    return CPGD_OK;
}

static void raise_levels(selection *s, size_t size, double *work)
{
    const size_t count = s->peaks.count, stride = size / STRIDES_IN_A_WINDOW;
    const double error = s->quiet.spread / sqrt((double)size);
    const double bar = s->quiet.median * tested_level(&s->noise) * exp(clear_excess * error);
    for (size_t start = 0; start < count; start += stride) {
        const size_t first = MIN(MAX(start + stride / 2, size / 2) - size / 2, count - size);
        size_t loud = 0;
        for (size_t i = first; i < first + size; i++)
            loud += s->peaks.items[i].height > bar;
        if (2 * loud < size)
            continue;
        const double level = median_height(s->peaks.items + first, size, work) / s->quiet.median;
        for (peak *own = s->peaks.items + start; own < s->peaks.items + MIN(start + stride, count);
             own++)
            own->level = MAX(own->level, level * exp(level_margin * error));
    }
}

static size_t loudness_bin(const peak *own, double least)
{
    return (size_t)fmin(fmax(LOUDNESS_STEPS * log(own->deviation / least) / log(as_loud), 0),
                        LOUDNESS_BINS - 1);
}

/* The louder the noise, the smaller is the whitened phi. */
static void count_freedom(peak_list *list)
{
    double least = INFINITY, counts[LOUDNESS_BINS + LOUDNESS_STEPS] = {0};
    const peak *end = list->items + list->count;
    for (const peak *own = list->items; own < end; own++)
        least = own->deviation > 0 ? MIN(least, own->deviation) : least;
    for (const peak *own = list->items; own < end; own++)
        counts[loudness_bin(own, least)]++;
    for (size_t bin = 1; bin < LOUDNESS_BINS + LOUDNESS_STEPS; bin++)
        counts[bin] += counts[bin - 1];
    for (peak *own = list->items; own < end; own++) {
        const double count = counts[loudness_bin(own, least) + LOUDNESS_STEPS];
        own->freedom = 2 * count < (double)list->count ? shape_freedom + peak_freedom * count : 0;
    }
}

cpgd_status cpgd__survey_residuals(selection *s)
{
    const arena_mark mark = mark_of(s->worker.scratch);
    const bool is_learnt = isinf(s->noise.most) && !s->is_fading;
    TRY(s->quiet.is_known || !is_learnt ? CPGD_OK : study_white_noise(s));
    TRY(cpgd__find_peaks(s, s->nu.g, &s->peaks));
    s->are_peaks_coloured = true;
    if (is_correlated(&s->colour))
        count_freedom(&s->peaks);
    SCRATCH(s->worker.scratch, double, work, s->peaks.count);
    size_t size = is_learnt ? s->quiet.window : 0;
    for (int sizes = 0; sizes < WINDOW_SIZES && size && size <= s->peaks.count; sizes++) {
        raise_levels(s, size, work);
        size *= WINDOW_GROWTH;
    }
    cpgd__release(s->worker.scratch, mark);
    return CPGD_OK;
}

const peak *cpgd__nearest_peak(const peak_list *list, double place)
{
    if (!list->count)
        return NULL;
    const peak *low = list->items, *high = low + list->count - 1;
    while (high > low + 1) {
        const peak *middle = low + (high - low) / 2;
        *(middle->place <= place ? &low : &high) = middle;
    }
    return place - low->place <= high->place - place ? low : high;
}

double cpgd__level_at(const selection *s, const double *point)
{
    const peak *near = peak_near(s, point[s->axis]);
    return MAX(tested_level(&s->noise), near ? near->level : 0);
}

cpgd_status cpgd__fit_from_peak(selection *s, part_fit *fit, const peak *start)
{
    ZERO(s->part.masses, s->part.count);
    ZERO(s->part.coefficients, term_count(&s->problem));
    COPY(s->part.points, point_of(s, start), s->problem.coordinates);
    s->part.masses[0] = mass_of(s, start);
    s->part.evaluated = false;
    return cpgd__least_squares(s, &fit->worker, &s->part, ROUGH_FIT);
}

/* The peaks that residuals give the field <phi, g>. */
#include "inference/selection/selection.h"

#include "search/findings.h"

/* The deviation is computed at the ends of so many runs of peaks. A run is halved, at most so
 * often, while they differ by more than this factor. */
enum { FIRST_RUNS = 12, MOST_HALVINGS = 14, MOST_DEVIATIONS = 160 };
static const double even_deviation = 1.2;

static int by_place(const void *first, const void *second)
{
    const peak *a = first, *b = second;
    return a->place != b->place ? order_of(a->place, b->place)
                                : order_of((double)a->valley, (double)b->valley);
}

static bool is_in_order(const peak_list *list)
{
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].place < list->items[i - 1].place)
            return false;
    return true;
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
    if (!is_in_order(out))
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

cpgd_status cpgd__fit_from_peak(selection *s, part_fit *fit, const peak *start)
{
    ZERO(s->part.masses, s->part.count);
    ZERO(s->part.coefficients, term_count(&s->problem));
    COPY(s->part.points, point_of(s, start), s->problem.coordinates);
    s->part.masses[0] = mass_of(s, start);
    s->part.evaluated = false;
    return cpgd__least_squares(s, &fit->worker, &s->part, ROUGH_FIT);
}

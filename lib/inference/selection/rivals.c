/* Aliases: other points, outside an atom's errors, at which it would fit nearly as well. */
#include "inference/selection/selection.h"

#include "evaluate/operator.h"

/* In chi-square: odds of 150 to 1, so that the truth is rarely neither the atom nor named. */
static const double nearly_as_well = 10;
static const double within_errors = 3; /* standard errors */

/* Up to this correlation a peak is only a side lobe. Beyond it, noise of so many deviations might
 * have made the wrong one win. */
static const double side_lobe = 0.5, freak_noise = 4;
static const double same_peak = 0.3; /* in resolutions */
/* A height errs by the first share on a grid, and by the second over the root of the observations
 * where its deviation is taken from its neighbours'. */
static const double grid_error = 0.02, deviation_error = 1.5;

enum { MOST_TRIALS = 6 };

static double height_margin(const selection *s)
{
    return 1 + grid_error + deviation_error / sqrt(s->noise.observations);
}

/* The greatest correlation of an atom's phi with that at another peak. */
static cpgd_status find_coherence(selection *s, const double *point, peak_list *list, double *out)
{
    SCRATCH(s->worker.scratch, double, g, s->problem.features);
    TRY(cpgd__forward(&s->worker, 1, point, &(double){-1}, g));
    const double norm = sqrt(cpgd__precision_times(&s->filter, g));
    TRY(cpgd__find_peaks(s, g, list));
    *out = 0;
    for (const peak *own = list->items; own < list->items + list->count; own++)
        if (fabs(own->place - point[s->axis]) > same_peak * s->worker.space->lengths[s->axis])
            *out = MAX(*out, MIN(own->height / norm, 1));
    return CPGD_OK;
}

/* Whether the atom of `part` lies within the errors of atom i, along the longest axis. */
static bool is_covered(const selection *s, const appraisal *found, size_t i)
{
    const size_t c = s->problem.coordinates, d = s->problem.dimension, q = d + 1;
    const double *frame = found->frames + i * d * c + s->axis, *block = found->inverse + i * q * q;
    double variance = 0;
    for (size_t a = 0; a < d; a++)
        for (size_t b = 0; b < d; b++)
            variance += frame[a * c] * block[(a + 1) * q + b + 1] * frame[b * c];
    return fabs((s->part.points[s->axis] - s->nu.points[i * c + s->axis]) * s->nu.masses[i]) <=
           within_errors * found->noises[i * q] * sqrt(variance);
}

static double handicap(const selection *s, const double *point)
{
    return pow(cpgd__common_threshold(s, &s->noise, !point || is_usual(s, point)), 2);
}

/* Sorts out the peaks whose squared heights may be within `behind` of the highest's. */
static void keep_highest(const selection *s, double behind, peak_list *list)
{
    const double margin = height_margin(s);
    double top = 0;
    for (size_t j = 0; j < list->count; j++)
        top = MAX(top, list->items[j].height);
    size_t kept = 0;
    for (size_t j = 0; j < list->count; j++)
        if (top * top - pow(margin * list->items[j].height, 2) <= behind)
            list->items[kept++] = list->items[j];
    list->count = kept;
    qsort(list->items, kept, sizeof *list->items, cpgd__highest_first);
}

static cpgd_status try_rivals(selection *s, appraisal *found, size_t i, peak_list *list,
                              bool may_move, bool *moved)
{
    const size_t c = s->problem.coordinates;
    const double variance = pow(found->noises[i * (s->problem.dimension + 1)], 2);
    const double own = handicap(s, s->nu.points + i * c);
    part_fit fit;
    TRY(cpgd__part_open(s, 1, &i, &fit));
    s->part.masses[0] = 0;
    TRY(cpgd__evaluate(&fit.worker, &s->part));
    TRY(cpgd__find_peaks(s, s->part.g, list));
    keep_highest(s, (nearly_as_well + own - handicap(s, NULL)) * variance, list);
    double least = nearly_as_well;
    int trials[2] = {0}; /* beyond the usual part of the domain, and in it */
    for (const peak *next = list->items; next < list->items + list->count; next++) {
        if (trials[is_usual(s, point_of(s, next))]++ >= MOST_TRIALS)
            continue;
        TRY(cpgd__fit_from_peak(s, &fit, next));
        const double rise = 2 * (s->part.objective - s->nu.objective) / variance;
        const double cost = rise + handicap(s, s->part.points) - own;
        if (s->part.masses[0] == 0 || MIN(rise, cost) >= least || is_covered(s, found, i))
            continue;
        least = MIN(rise, cost);
        COPY(found->rivals + i * c, s->part.points, c);
        if (may_move && cost < -ROUGH_FIT) {
            cpgd__part_keep(s, &fit);
            *moved = true;
            break;
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__find_rivals(selection *s, judgement *of, bool may_move, bool *moved)
{
    const size_t c = s->problem.coordinates, atoms = s->nu.count;
    appraisal *found = &of->found;
    *moved = false;
    TAKE(s->worker.scratch, found->rivals, atoms * c);
    for (size_t e = 0; e < atoms * c; e++)
        found->rivals[e] = NAN;
    SCOPED(free_peaks) peak_list list = {0};
    double coherence = 0;
    TRY(atoms ? find_coherence(s, s->nu.points, &list, &coherence) : CPGD_OK);
    const double apart = sqrt(MAX(1 - pow(height_margin(s) * coherence, 2), 0));
    for (size_t i = 0; i < atoms && coherence > side_lobe; i++) {
        const arena_mark mark = mark_of(s->worker.scratch);
        if (found->scores[i] * apart < sqrt(nearly_as_well) + freak_noise)
            TRY(try_rivals(s, found, i, &list, may_move, moved));
        cpgd__release(s->worker.scratch, mark);
    }
    return CPGD_OK;
}

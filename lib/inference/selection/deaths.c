/* An atom's score is the root of the rise in chi-square when it goes and all else is refitted. The
 * linear model gives that, but understates it where atoms nearly replace each other, so there an
 * atom that fails is taken out and its neighbours are refitted. */
#include "inference/selection/selection.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_NEIGHBOURS = 12 };

/* An atom that keeps this share of its score when the others are unknown stands alone. */
static const double lone_share = 0.8;
static const double strong_overlap = 0.3; /* with an atom that went, which spoils a score */

double cpgd__overlap(const normal_equations *e, size_t i, size_t j)
{
    const size_t q = e->width;
    double sum = 0;
    for (size_t row = j * q; row < (j + 1) * q; row++)
        if (normal_entry(e, row, row) > 0)
            sum += pow(normal_entry(e, i * q, row), 2) / normal_entry(e, row, row);
    return sum > 0 ? sqrt(sum / normal_entry(e, i * q, i * q)) : 0;
}

/* Lists atom i and then those that overlap it most. */
static size_t list_neighbours(const selection *s, const normal_equations *e, size_t i,
                              double *overlaps, size_t *members)
{
    size_t count = 0;
    for (size_t j = 0; j < s->nu.count; j++) {
        overlaps[j] = j == i ? INFINITY : s->nu.masses[j] != 0 ? cpgd__overlap(e, i, j) : 0;
        count += overlaps[j] > OVERLAP;
    }
    count = MIN(count, MOST_NEIGHBOURS + 1);
    gsl_sort_largest_index(members, count, overlaps, 1, s->nu.count);
    return count;
}

/* Drops atom i unless its score turns out to be enough after all. */
static cpgd_status try_without(selection *s, judgement *verdict, size_t i, double needed)
{
    const normal_equations *e = &verdict->equations;
    const arena_mark mark = mark_of(s->worker.scratch);
    const double level = verdict->found.noises[i * e->width];
    const double alone = fabs(s->nu.masses[i]) * sqrt(normal_entry(e, i * e->width, i * e->width));
    double *score = verdict->found.scores + i;
    SCRATCH(s->worker.scratch, double, overlaps, s->nu.count);
    size_t members[MOST_NEIGHBOURS + 1] = {0};
    if (*score * level >= lone_share * alone || isinf(needed)) {
        s->nu.masses[i] = 0;
        s->nu.evaluated = false;
    } else {
        part_fit fit;
        TRY(cpgd__part_open(s, list_neighbours(s, e, i, overlaps, members), members, &fit));
        s->part.masses[0] = 0;
        TRY(cpgd__fit_towards(s, &fit.worker, &s->part,
                              s->nu.objective + pow(needed * level, 2) / 2));
        *score = sqrt(2 * MAX(s->part.objective - s->nu.objective, 0)) / level;
        s->nu.damping[i] = *score * level;
        if (*score < needed)
            cpgd__part_keep(s, &fit);
        for (size_t m = 1; m < fit.count && *score < needed; m++)
            s->nu.damping[members[m]] = 0;
    }
    cpgd__release(s->worker.scratch, mark);
    return CPGD_OK;
}

static cpgd_status appraise(selection *s, judgement *out)
{
    worker *w = &s->worker;
    const size_t q = s->problem.dimension + 1, atoms = s->nu.count;
    TRY(cpgd__normal_equations(s, w, &s->nu, false, &out->equations));
    appraisal *found = &out->found;
    *found =
        (appraisal){out->equations.at.frames, .level = s->noise.level,
                    .threshold = cpgd__threshold_at(s, &s->noise, NULL), .floor = s->noise.floor};
    TRY(cpgd__normal_inverse(s, &out->equations, &found->inverse));
    TAKE(w->scratch, found->noises, atoms * q);
    TAKE(w->scratch, found->scores, atoms);
    SCRATCH(w->scratch, double, work, (q + 1) * q);
    for (size_t i = 0; i < atoms; i++) {
        const double level = cpgd__level_at(s, s->nu.points + i * s->problem.coordinates);
        const double precision = cpgd__lone_precision(q, found->inverse + i * q * q, work);
        for (size_t a = 0; a < q; a++)
            found->noises[i * q + a] = level;
        found->scores[i] = precision > 0 ? fabs(s->nu.masses[i]) * sqrt(precision) / level : 0;
        found->scores[i] = MAX(found->scores[i], s->nu.damping[i] / level);
    }
    return CPGD_OK;
}

cpgd_status cpgd__drop_failures(selection *s, const double *needed, judgement *of)
{
    const size_t atoms = s->nu.count;
    SCRATCH(s->worker.scratch, size_t, order, atoms);
    gsl_sort_index(order, of->found.scores, 1, atoms);
    of->has_dropped = false;
    for (size_t turn = 0; turn < atoms; turn++) {
        const size_t i = order[turn];
        bool waits = s->nu.masses[i] == 0 || of->found.scores[i] >= needed[i];
        for (size_t j = 0; j < atoms && !waits; j++)
            waits = s->nu.masses[j] == 0 && cpgd__overlap(&of->equations, i, j) > strong_overlap;
        TRY(waits ? CPGD_OK : try_without(s, of, i, needed[i]));
        of->has_dropped |= s->nu.masses[i] == 0;
        if (of->has_dropped && isinf(needed[i])) /* the others may yet have enough freedom */
            break;
    }
    return CPGD_OK;
}

cpgd_status cpgd__judge(selection *s, judgement *out)
{
    TRY(appraise(s, out));
    SCRATCH(s->worker.scratch, double, needed, s->nu.count);
    for (size_t i = 0; i < s->nu.count; i++)
        needed[i] = cpgd__threshold_at(s, &s->noise, s->nu.points + i * s->problem.coordinates);
    return cpgd__drop_failures(s, needed, out);
}

/* Too few atoms fit a run of close sources best if some of them meet and nearly cancel. Further
 * births only add to such a knot, and no step unties it. So the run starts anew, evenly spread. */
#include "inference/selection/selection.h"

#include "evaluate/operator.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

/* In resolutions: between the atoms of a knot, and between neighbours in a run. */
static const double knotted = 0.75, adjoining = 6;
static const double widest_step = 2.5; /* likewise; sources that lie further apart make no knot */
static const double clear_gain = 0.5;  /* in prices, which a longer fit alone would not give */

enum { SHORTEST_RUN = 3, LONGEST_RUN = 16, MOST_MEMBERS = 2 * LONGEST_RUN };

/* Moves atom i of `part` to `place`. Its sign and its other coordinates, such as a phase, are those
 * of the member that best fits the residuals there. */
static cpgd_status place_atom(selection *s, part_fit *fit, size_t i, double place)
{
    const size_t c = s->problem.coordinates, n = s->problem.features;
    double *row = s->data.work, best = 0;
    SCRATCH(s->worker.scratch, double, point, c);
    TRY(cpgd__evaluate(&fit->worker, &s->part));
    for (size_t m = 0; m < fit->count; m++) {
        const double sign = sign_of(s->nu.masses[fit->members[m]]);
        COPY(point, s->nu.points + fit->members[m] * c, c);
        point[s->axis] = place;
        TRY(cpgd__forward(&s->worker, 1, point, &sign, row));
        const double pull = -DENSE->dot(n, row, s->part.g);
        if (pull <= best)
            continue;
        best = pull;
        COPY(s->part.points + i * c, point, c);
        s->part.masses[i] = sign * pull / cpgd__whiten(&s->filter, row);
    }
    s->part.evaluated = false;
    return CPGD_OK;
}

/* Fits `used` of the members, from even steps between the first and the last. */
static cpgd_status fit_spread(selection *s, part_fit *fit, size_t used)
{
    const size_t c = s->problem.coordinates;
    const double first = s->nu.points[fit->members[0] * c + s->axis];
    const double last = s->nu.points[fit->members[fit->count - 1] * c + s->axis];
    ZERO(s->part.masses, fit->count);
    for (size_t i = 0; i < used; i++)
        TRY(place_atom(s, fit, i,
                       MIN(first + (last - first) * (double)i / (double)(used - 1), last)));
    return cpgd__least_squares(s, &fit->worker, &s->part, ROUGH_FIT);
}

static double rough_cost(const selection *s, const measure *fitted, double atoms)
{
    return cpgd__noise_deviance(&s->noise, 2 * fitted->objective) +
           atoms * cpgd__price_at(s, 0, NULL);
}

/* `members` are in order along the axis, over so many resolutions. A knot draws in spare atoms, so
 * fewer are tried first. */
static cpgd_status spread_run(selection *s, size_t count, const size_t *members, double length,
                              bool *changed)
{
    const arena_mark mark = mark_of(s->worker.scratch);
    const double goal = rough_cost(s, &s->nu, (double)count - clear_gain);
    const size_t fewest = MAX((size_t)(length / widest_step) + 1, SHORTEST_RUN);
    bool is_better = false;
    for (size_t used = MIN(fewest, count); used <= MIN(count, LONGEST_RUN) && !is_better; used++) {
        part_fit fit;
        TRY(cpgd__part_open(s, count, members, &fit));
        TRY(fit_spread(s, &fit, used));
        is_better = rough_cost(s, &s->part, (double)used) < goal;
        if (is_better) {
            cpgd__part_keep(s, &fit);
            ZERO(s->nu.damping, s->nu.count);
        }
        cpgd__release(s->worker.scratch, mark);
    }
    *changed |= is_better;
    return CPGD_OK;
}

cpgd_status cpgd__spread_knots(selection *s, bool *changed)
{
    const size_t atoms = s->nu.count, c = s->problem.coordinates;
    if (!s->is_narrow || s->settings.has_transients || atoms < SHORTEST_RUN)
        return CPGD_OK;
    const arena_mark mark = mark_of(s->worker.scratch);
    SCRATCH(s->worker.scratch, size_t, order, atoms);
    gsl_sort_index(order, s->nu.points + s->axis, c, atoms);
    for (size_t first = 0, end = 1; first < atoms; first = end++) {
        const double *places = s->nu.points + s->axis;
        bool has_knot = false;
        double length = 0;
        for (; end < atoms; end++) {
            const double apart =
                (places[order[end] * c] - places[order[end - 1] * c]) / s->source.lengths[s->axis];
            if (apart > adjoining)
                break;
            has_knot |= apart < knotted;
            length += apart;
        }
        if (has_knot && end - first >= SHORTEST_RUN && end - first <= MOST_MEMBERS)
            TRY(spread_run(s, end - first, order + first, length, changed));
    }
    cpgd__release(s->worker.scratch, mark);
    return CPGD_OK;
}

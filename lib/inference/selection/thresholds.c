/* What an atom must score under a colour that is learnt from the same data. */
#include "inference/selection/selection.h"

#include "evaluate/operator.h"

#include <gsl/gsl_sort_double.h>

/* With less, no score would pass where a colour has gathered around a true atom. */
static const double least_freedom = 8;

/* An atom at the edge of a band takes the noise there for its own, and the fitted edge retreats. So
 * it needs this share of the threshold under the loudest noise nearby: the fitted one within so
 * many resolutions, and the one measured on its flanks, for a long series shows an edge more
 * sharply than any colour follows it. */
static const double edge_share = 0.8, edge_reach = 10;

enum { MOST_PROBED = 16 }; /* of the weakest atoms; each is whitened once for each parameter */

/* Student's threshold, with the freedom that Satterthwaite gives a power whose logarithm has this
 * variance. The atom's own unknowns take some of that, and leave the power too low by their share.
 */
static double uncertain_threshold(const selection *s, const double *point, double variance)
{
    noise_model there = s->noise;
    const double known = 1 / (1 / s->noise.freedom + variance / 2);
    const double taken = (double)s->unknowns * (1 - known / s->noise.freedom);
    there.freedom = MAX(known - taken, MIN(least_freedom, s->noise.freedom));
    return cpgd__threshold_at(s, &there, point) * sqrt(1 + taken / there.freedom);
}

/* The largest standard error of a mass near a point, by a colour that has edges. The louder the
 * noise, the smaller is the whitened phi. */
static double fitted_edge_noise(const selection *s, const double *point)
{
    if (!is_steep(&s->colour) && s->colour.lags < MANY_LAGS)
        return 0;
    const double reach = edge_reach * s->source.lengths[s->axis];
    const peak *last = peak_near(s, point[s->axis] + reach);
    double least = INFINITY;
    for (const peak *own = peak_near(s, point[s->axis] - reach); own && own <= last; own++)
        least = own->deviation > 0 ? MIN(least, own->deviation) : least;
    return 1 / least;
}

static double edge_threshold(const selection *s, const normal_equations *e, size_t i, double *work)
{
    const double *point = s->nu.points + i * s->problem.coordinates;
    const double measured = cpgd__flank_noise(s, point, work) / cpgd__level_at(s, point);
    return edge_share * cpgd__threshold_at(s, &s->noise, point) *
           sqrt(normal_entry(e, i * e->width, i * e->width)) *
           fmax(fitted_edge_noise(s, point), measured);
}

static cpgd_status allow_for_uncertainty(selection *s, const double *scores, double *needed)
{
    const size_t n = s->problem.features, c = s->problem.coordinates;
    const double sure = uncertain_threshold(s, NULL, INFINITY);
    size_t weakest[MOST_PROBED], count = MIN(s->nu.count, MOST_PROBED);
    gsl_sort_smallest_index(weakest, count, scores, 1, s->nu.count);
    while (count && !(scores[weakest[count - 1]] < sure))
        count--;
    if (!count)
        return CPGD_OK;
    SCRATCH(s->worker.scratch, double, rows, (count + 1) * n);
    double *residuals = rows + count * n, variances[MOST_PROBED];
    for (size_t k = 0; k < n; k++)
        residuals[k] = s->data.target[k] - s->nu.f[k];
    for (size_t m = 0; m < count; m++)
        TRY(cpgd__forward(&s->worker, 1, s->nu.points + weakest[m] * c, &(double){1},
                          rows + m * n));
    TRY(cpgd__colour_variances(&s->worker, residuals, &s->filter, &s->colour, count, rows,
                               variances));
    for (size_t m = 0; m < count; m++)
        needed[weakest[m]] =
            fmax(needed[weakest[m]],
                 uncertain_threshold(s, s->nu.points + weakest[m] * c, variances[m]));
    return CPGD_OK;
}

cpgd_status cpgd__judge_under_colour(selection *s, judgement *of)
{
    SCRATCH(s->worker.scratch, double, needed, s->nu.count);
    SCRATCH(s->worker.scratch, double, work, s->quiet.window);
    /* The whitened phi of a decay says more of its rate than of the noise. */
    for (size_t i = 0; i < s->nu.count; i++)
        needed[i] = s->settings.has_transients ? 0 : edge_threshold(s, &of->equations, i, work);
    TRY(allow_for_uncertainty(s, of->found.scores, needed));
    return cpgd__drop_failures(s, needed, of);
}

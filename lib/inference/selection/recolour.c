/* When the residuals of an account are given a colour. */
#include "inference/selection/selection.h"

/* Of the loss by a new colour, which leaves the measured scores valid. */
static const double slight_change = 0.01;

/* While plain births go on, a colour counts only if it leaves less than this share of the variance.
 * A slighter one is mostly atoms yet to be found, and would only slow their fit. */
static const double strong_colour = 0.5;

/* The same for many atoms at any time. One that leaves more changes their errors by under a tenth.
 */
static const double notable_colour = 0.99;

/* Residuals fade if their early steps are this much larger than their late ones, in variance and in
 * standard errors of that. */
static const double fading_ratio = 1.5, clear_fading = 5;
enum { EARLY_PARTS = 8 }; /* of the samples, of which the first is early */

/* The mean square of the weighted residuals' changes from sample to sample, which red noise leaves
 * nearly independent. */
static double roughness(const sampling *along, const double *residuals, size_t first, size_t end)
{
    const double *w = along->weights;
    double sum = 0;
    for (size_t k = first + along->channels, j = first; k < end; k++, j++)
        if (w[k] > 0 && w[j] > 0)
            sum += pow(residuals[k] - residuals[j], 2) / (1 / w[k] + 1 / w[j]);
    return sum / (double)MAX(end - first - MIN(along->channels, end - first), 1);
}

static bool fades(const sampling *along, const double *residuals)
{
    const size_t n = along->features, early = n / EARLY_PARTS;
    return roughness(along, residuals, 0, early) >
           roughness(along, residuals, n / 2, n) *
               MAX(fading_ratio, 1 + clear_fading * sqrt(3 / (double)MAX(early, 1)));
}

static cpgd_status recolour(selection *s, colour_search scope)
{
    if (!s->along.times)
        return CPGD_OK;
    const arena_mark mark = mark_of(s->worker.scratch);
    SCRATCH(s->worker.scratch, double, residuals, s->problem.features);
    for (size_t k = 0; k < s->problem.features; k++)
        residuals[k] = s->data.target[k] - s->nu.f[k];
    s->is_fading = s->settings.has_transients && fades(&s->along, residuals);
    colour found = s->is_fading ? (colour){0} : s->colour;
    if (!s->is_fading)
        TRY(cpgd__colour_fit(&s->worker, &s->noise, residuals, scope, &s->filter, &found));
    if ((scope == NEW_MEMORIES || s->nu.count >= MANY_ATOMS) && is_correlated(&found)) {
        double squares = 0;
        for (size_t k = 0; k < s->problem.features; k++)
            squares += s->along.weights[k] * residuals[k] * residuals[k];
        if (cpgd__whiten(&s->filter, residuals) >
            (scope == NEW_MEMORIES ? strong_colour : notable_colour) * squares)
            found.memories = found.oscillators = found.lags = 0;
    }
    cpgd__release(s->worker.scratch, mark);
    if (is_white(&found) && is_white(&s->colour)) {
        cpgd__whitener_set(&s->filter, &found);
        s->coloured_loss = s->nu.objective;
        return CPGD_OK;
    }
    const double before = s->nu.objective;
    TRY(cpgd__set_colour(s, found));
    s->coloured_loss = s->nu.objective;
    ZERO(s->nu.damping, fabs(s->nu.objective - before) > slight_change * before ? s->nu.count : 0);
    return CPGD_OK;
}

cpgd_status cpgd__recolour(selection *s)
{
    return recolour(s, !s->may_resonate ? NEW_MEMORIES : s->is_trial ? NEW_LAGS : NEW_OSCILLATORS);
}

cpgd_status cpgd__recolour_smoothly(selection *s)
{
    const colour smooth = cpgd__without_resonances(s->colour, INFINITY);
    const bool is_fitted = smooth.oscillators == s->colour.oscillators;
    TRY(cpgd__set_colour(s, smooth));
    return is_fitted ? CPGD_OK : recolour(s, NEW_MEMORIES);
}

/* A large fit takes its scales from the peaks. */
cpgd_status cpgd__follow_colour(selection *s, bool was_white)
{
    const bool can_wait = /* for the next round of plain births, or for the colour's final form */
        !s->may_resonate && is_correlated(&s->colour) && s->nu.count > MANY_ATOMS;
    if (can_wait || (was_white && is_white(&s->colour)))
        return CPGD_OK;
    TRY(is_correlated(&s->colour) && s->nu.count > MANY_ATOMS ? cpgd__survey_residuals(s)
                                                              : CPGD_OK);
    return cpgd__fit_all(s, ROUGH_FIT);
}

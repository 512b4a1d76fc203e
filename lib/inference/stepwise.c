/* The selection of atoms with amplitudes. Their freedom lets two of them stand in for one between
 * them, or for each other, far from where the penalty left them. So all points move, and an atom
 * counts only if R is higher by enough without it. */
#include "inference/refit.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/quasi_newton.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_RUNS = 10, NEWTON_STEPS = 6, QUASI_NEWTON_STEPS = 60 };
enum { MOST_BIRTHS = 100, BIRTH_TRIALS = 3 };

/* Of lambda. The penalty that stays biases nothing, but keeps two atoms from cancelling each other.
 * A run that gains less than the second share of the noise's variance is the last. */
static const double faint_share = 1e-4, settled_gain = 0.01;
static const double doubt_ratio = 1.5; /* to the threshold: by which the linear model may err */
static const double straddling_overlap =
    0.3; /* from which two atoms may stand for one between them */

static cpgd_status descend(refit *s, worker *w, measure *nu)
{
    const double target = w->problem->lambda / 10;
    if (cpgd__newton_fits(w, nu->count))
        return cpgd__polish(
            w, &s->method, nu, &s->spare,
            &(newton_run){target, .steps = NEWTON_STEPS, .stiffness = 1 / faint_share});
    return cpgd__quasi_newton(w, nu, &s->spare,
                              &(quasi_newton){QUASI_NEWTON_STEPS, .target = target});
}

cpgd_status cpgd__relax(refit *s, measure *nu)
{
    const problem faint = with_lambda(s->problem, faint_share * s->lambda);
    worker w = view_of(&s->worker, &faint);
    w.keeps_gradients = true;
    cpgd__measure_filter(&faint, nu, NULL);
    ZERO(nu->damping, nu->count);
    nu->evaluated = false;
    TRY(cpgd__refresh(&w, nu));
    for (int run = 0; run < MOST_RUNS && nu->count; run++) {
        const double before = nu->objective;
        TRY(descend(s, &w, nu));
        const double noise = MAX(s->noise.level, FLOOR_SHARE * s->noise.floor);
        const double left = nu->objective / (double)w.space->all_features;
        if (before - nu->objective <=
            MAX(settled_gain * MIN(noise * noise, fabs(left)), nu->rounding))
            break;
    }
    TRY(RESERVE(s->limits, s->limit_capacity, nu->count));
    ZERO(s->limits, s->limit_capacity);
    nu->evaluated = false;
    return cpgd__refresh(&s->worker, nu);
}

/* Takes `trial`, which is relaxed, and its noise. */
static cpgd_status adopt(refit *s, const field *variation)
{
    measure_swap(&s->nu, &s->trial);
    TRY(cpgd__noise_fit(&s->worker, &s->nu, &s->noise));
    s->threshold = cpgd__noise_threshold(&s->noise, variation, s->settings.false_alarms);
    return CPGD_OK;
}

/* Those that would not be missed even if nothing made up for them go at once, unless a weaker one
 * overlaps them, whose part they may yet inherit. */
static size_t drop_faint(refit *s, const double *necessities)
{
    size_t dropped = 0;
    for (size_t i = 0; i < s->nu.count; i++)
        s->moves[i] = s->nu.masses[i] * sqrt(s->precision[i]) >= s->threshold * tested_noise(s, i);
    for (size_t n = s->nu.count; n < s->linear.pair_end; n++) {
        const size_t *pair = s->k.pairs + 2 * n;
        if (cpgd__correlation(s, n) > OVERLAP)
            s->moves[pair[necessities[pair[1]] > necessities[pair[0]]]] = true;
    }
    for (size_t i = 0; i < s->nu.count; i++) {
        s->trial.masses[i] = s->moves[i] ? s->nu.masses[i] : 0;
        dropped += !s->moves[i];
    }
    return dropped;
}

/* Relaxes `trial`, which lacks atom i, and tells whether it fits about as well. */
static cpgd_status judge_loss(refit *s, size_t i, bool *is_slight)
{
    const cpgd_status status = cpgd__relax(s, &s->trial);
    *is_slight = status == CPGD_OK && 2 * (s->trial.objective - s->nu.objective) <
                                          pow(s->threshold * tested_noise(s, i), 2);
    return is_refusal(status) ? CPGD_OK : status;
}

/* The linear model cannot tell that a pair on either side of a source would do better as one. */
static cpgd_status try_pairs(refit *s, bool *found)
{
    SCRATCH(s->worker.scratch, size_t, leaders, s->nu.count);
    for (size_t n = s->nu.count; n < s->linear.pair_end && !*found; n++) {
        const size_t *pair = s->k.pairs + 2 * n;
        if (!(cpgd__correlation(s, n) > straddling_overlap))
            continue;
        for (size_t i = 0; i < s->nu.count; i++)
            leaders[i] = i == pair[0] ? pair[1] : i;
        TRY(cpgd__join(&s->worker, &s->nu, leaders, &s->trial));
        TRY(judge_loss(s, pair[0], found));
    }
    return CPGD_OK;
}

/* Sets `trial` to a relaxed measure with fewer atoms, if one is `*found` that fits about as well.
 */
static cpgd_status try_deaths(refit *s, bool *found)
{
    const size_t atoms = s->nu.count, q = s->problem.dimension + 1;
    double *inverse;
    TRY(cpgd__linearise(s, true));
    TRY(cpgd__invert(s, true, &inverse));
    SCRATCH(s->worker.scratch, double, necessities, atoms + q * (q + 1));
    SCRATCH(s->worker.scratch, size_t, order, atoms);
    for (size_t i = 0; i < atoms; i++) {
        const double necessity = cpgd__necessity(s, inverse, i, necessities + atoms);
        necessities[i] = isfinite(necessity) ? necessity : 0;
    }
    TRY(cpgd__measure_copy(&s->problem, &s->trial, &s->nu));
    *found = drop_faint(s, necessities) > 0;
    TRY(*found ? cpgd__relax(s, &s->trial) : CPGD_OK);
    gsl_sort_index(order, necessities, 1, atoms);
    for (size_t k = 0; k < atoms && !*found && necessities[order[k]] < doubt_ratio * s->threshold;
         k++) {
        TRY(cpgd__measure_copy(&s->problem, &s->trial, &s->nu));
        s->trial.masses[order[k]] = 0;
        TRY(judge_loss(s, order[k], found));
    }
    return try_pairs(s, found);
}

static cpgd_status prune(refit *s, const field *variation)
{
    for (bool found = true; found && s->nu.count;) {
        const arena_mark mark = mark_of(s->worker.scratch);
        TRY(try_deaths(s, &found));
        cpgd__release(s->worker.scratch, mark);
        TRY(found ? adopt(s, variation) : CPGD_OK);
    }
    return CPGD_OK;
}

/* Likewise with one more atom, at one of the residuals' highest peaks, if that fits clearly better.
 * The penalty hides such an atom between two close ones. */
static cpgd_status try_births(refit *s, const field *variation, bool *found)
{
    worker *w = &s->worker;
    const measure *peaks = &s->search.valleys;
    s->search.scale = s->lambda;
    TRY(cpgd__find_valleys(w, &s->search, &s->nu));
    TRY(cpgd__keep_deepest(w, BIRTH_TRIALS, 0, &s->search.valleys));
    *found = false;
    for (size_t k = 0; k < peaks->count && !*found; k++) {
        const measure born = {1, .points = peaks->points + k * s->problem.coordinates,
                              .masses = &(double){1}};
        noise_model noise = s->noise;
        TRY(cpgd__measure_copy(&s->problem, &s->trial, &s->nu));
        TRY(cpgd__refresh(w, &s->trial));
        TRY(cpgd__give_birth(w, &s->trial, &born));
        TRY(cpgd__relax(s, &s->trial));
        TRY(cpgd__noise_fit(w, &s->trial, &noise));
        const double needed = cpgd__noise_threshold(&noise, variation, s->settings.false_alarms) *
                              MAX(MAX(noise.level, noise.overall), noise.floor);
        *found = 2 * (s->nu.objective - s->trial.objective) > needed * needed;
    }
    return CPGD_OK;
}

/* Without a threshold, only the user's radii merge pairs. */
static cpgd_status merge_within_radii(refit *s)
{
    s->threshold = 0;
    for (bool merged = s->settings.radius_count; merged && s->nu.count;) {
        const arena_mark mark = mark_of(s->worker.scratch);
        TRY(cpgd__linearise(s, true));
        TRY(cpgd__merge_pairs(s, &merged));
        cpgd__release(s->worker.scratch, mark);
        TRY(merged ? cpgd__relax(s, &s->nu) : CPGD_OK);
    }
    return CPGD_OK;
}

cpgd_status cpgd__select_stepwise(refit *s, const field *variation)
{
    s->threshold = cpgd__noise_threshold(&s->noise, variation, s->settings.false_alarms);
    TRY(prune(s, variation));
    for (int births = 0; births < MOST_BIRTHS; births++) {
        const arena_mark mark = mark_of(s->worker.scratch);
        const double before = s->nu.objective;
        bool found;
        TRY(try_births(s, variation, &found));
        cpgd__release(s->worker.scratch, mark);
        TRY(found ? adopt(s, variation) : CPGD_OK);
        TRY(found ? prune(s, variation) : CPGD_OK);
        if (before - s->nu.objective <= settled_gain * pow(s->noise.level, 2))
            break;
    }
    return merge_within_radii(s);
}

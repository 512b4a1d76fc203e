/* The selection of atoms with amplitudes. Their freedom lets two of them stand in for one between
 * them, or for each other, far from where the penalty left them. So all points move, and an atom
 * counts only if R is higher by enough without it. */
#include "evaluate/operator.h"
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
static const double near_overlap = 0.01;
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

/* `p` has no penalty. */
static cpgd_status relax_in(refit *s, const problem *p, measure *nu)
{
    const problem faint = with_lambda(*p, faint_share * s->lambda);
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
    w.problem = p;
    nu->evaluated = false;
    return cpgd__refresh(&w, nu);
}

cpgd_status cpgd__relax(refit *s, measure *nu)
{
    TRY(RESERVE(s->limits, s->limit_capacity, nu->count));
    ZERO(s->limits, s->limit_capacity);
    return relax_in(s, &s->problem, nu);
}

/* Takes `trial`, which is relaxed, and its noise. */
static cpgd_status adopt(refit *s, const field *variation)
{
    measure_swap(&s->nu, &s->trial);
    TRY(cpgd__noise_fit(&s->worker, &s->nu, &s->noise));
    s->threshold = cpgd__noise_threshold(&s->noise, variation, s->settings.false_alarms);
    return CPGD_OK;
}

/* One pass over the atoms of `nu`, whose losses add up in `trial`. Each is judged with only the
 * atoms near it free, and those are then left alone until the next pass. */
typedef struct sweep {
    double *necessities;
    bool *near, *touched;
    size_t *leaders;
    double *offset; /* the fit less the part of those that are near; NULL where all are */
    bool has_dropped;
} sweep;

/* Those that would not be missed even if nothing made up for them go at once, unless a weaker one
 * overlaps them, whose part they may yet inherit. */
static void drop_faint(refit *s, sweep *pass)
{
    bool *stays = pass->near;
    for (size_t i = 0; i < s->nu.count; i++)
        stays[i] = s->nu.masses[i] * sqrt(s->precision[i]) >= s->threshold * tested_noise(s, i);
    for (size_t n = s->nu.count; n < s->linear.pair_end; n++) {
        const size_t *pair = s->k.pairs + 2 * n;
        if (cpgd__correlation(s, n) > OVERLAP)
            stays[pair[pass->necessities[pair[1]] > pass->necessities[pair[0]]]] = true;
    }
    for (size_t i = 0; i < s->nu.count; i++) {
        s->trial.masses[i] = stays[i] ? s->nu.masses[i] : 0;
        pass->has_dropped |= !stays[i];
    }
}

/* Returns whether none of them is touched. */
static bool mark_near(const refit *s, sweep *pass, size_t i, size_t j)
{
    memset(pass->near, !pass->offset, s->nu.count);
    pass->near[i] = pass->near[j] = true;
    for (size_t e = 2 * s->nu.count; e < 2 * s->linear.pair_end; e++)
        if ((s->k.pairs[e] == i || s->k.pairs[e] == j) &&
            cpgd__correlation(s, e / 2) > near_overlap)
            pass->near[s->k.pairs[e ^ 1]] = true;
    for (size_t k = 0; k < s->nu.count; k++)
        if (pass->near[k] && pass->touched[k])
            return false;
    return true;
}

/* Relaxes in `part` the near atoms, with i and j joined, or without i if the two are one. */
static cpgd_status fit_without(refit *s, sweep *pass, size_t i, size_t j)
{
    const problem p =
        pass->offset ? with_offset(with_terms(s->problem, NULL), pass->offset) : s->problem;
    if (pass->offset) {
        TRY(cpgd__measure_copy(&p, &s->part, &s->nu));
        cpgd__measure_filter(&p, &s->part, pass->near);
        TRY(cpgd__forward(&s->worker, s->part.count, s->part.points, s->part.masses, pass->offset));
        for (size_t k = 0; k < p.features; k++)
            pass->offset[k] = s->nu.f[k] - pass->offset[k];
    }
    for (size_t k = 0; k < s->nu.count; k++)
        pass->leaders[k] = k == i ? j : k;
    TRY(cpgd__join(&s->worker, &s->nu, pass->leaders, &s->part));
    s->part.masses[i] = 0;
    cpgd__measure_filter(&p, &s->part, pass->near);
    return relax_in(s, &p, &s->part);
}

static cpgd_status try_without(refit *s, sweep *pass, size_t i, size_t j)
{
    if (!mark_near(s, pass, i, j))
        return CPGD_OK;
    const arena_mark mark = mark_of(s->worker.scratch);
    const cpgd_status status = fit_without(s, pass, i, j);
    cpgd__release(s->worker.scratch, mark);
    if (status != CPGD_OK ||
        2 * (s->part.objective - s->nu.objective) >= pow(s->threshold * tested_noise(s, i), 2))
        return is_refusal(status) ? CPGD_OK : status;
    for (size_t k = 0; k < s->nu.count; k++) {
        pass->touched[k] |= pass->near[k];
        s->trial.masses[k] = pass->near[k] ? 0 : s->trial.masses[k];
    }
    pass->has_dropped = true;
    return cpgd__measure_extend(&s->problem, &s->trial, &s->part);
}

static cpgd_status open_sweep(refit *s, sweep *pass)
{
    const size_t atoms = s->nu.count, q = s->problem.dimension + 1;
    arena *scratch = s->worker.scratch;
    double *inverse;
    TRY(cpgd__linearise(s, true));
    TRY(cpgd__invert(s, true, &inverse));
    TAKE(scratch, pass->necessities, atoms + q * (q + 1));
    TAKE(scratch, pass->near, atoms);
    TAKE(scratch, pass->touched, atoms);
    TAKE(scratch, pass->leaders, atoms);
    if (s->worker.space->is_sparse)
        TAKE(scratch, pass->offset, s->problem.features);
    ZERO(pass->touched, atoms);
    for (size_t i = 0; i < atoms; i++) {
        const double necessity = cpgd__necessity(s, inverse, i, pass->necessities + atoms);
        pass->necessities[i] = isfinite(necessity) ? necessity : 0;
    }
    return cpgd__measure_copy(&s->problem, &s->trial, &s->nu);
}

/* The linear model cannot tell that a pair on either side of a source would do better as one, so
 * pairs are tried last, whatever it says. */
static cpgd_status sweep_atoms(refit *s, sweep *pass)
{
    const size_t atoms = s->nu.count;
    TRY(open_sweep(s, pass));
    drop_faint(s, pass);
    if (pass->has_dropped)
        return CPGD_OK;
    SCRATCH(s->worker.scratch, size_t, order, atoms);
    gsl_sort_index(order, pass->necessities, 1, atoms);
    for (size_t k = 0; k < atoms && pass->necessities[order[k]] < doubt_ratio * s->threshold; k++)
        TRY(try_without(s, pass, order[k], order[k]));
    const bool tries_pairs = !pass->has_dropped;
    for (size_t n = atoms; n < s->linear.pair_end && tries_pairs; n++)
        if (cpgd__correlation(s, n) > straddling_overlap)
            TRY(try_without(s, pass, s->k.pairs[2 * n], s->k.pairs[2 * n + 1]));
    return CPGD_OK;
}

static cpgd_status prune(refit *s, const field *variation)
{
    while (s->nu.count) {
        const arena_mark mark = mark_of(s->worker.scratch);
        sweep pass = {0};
        TRY(sweep_atoms(s, &pass));
        cpgd__release(s->worker.scratch, mark);
        if (!pass.has_dropped)
            break;
        TRY(cpgd__relax(s, &s->trial));
        TRY(adopt(s, variation));
    }
    return CPGD_OK;
}

/* Sets `trial` to a relaxed measure with one more atom, at one of the residuals' highest peaks, if
 * that fits clearly better. The penalty hides such an atom between two close ones. */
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

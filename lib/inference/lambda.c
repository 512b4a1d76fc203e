/* Lambda comes down from above: each pass solves roughly, and the noise that its refit leaves gives
 * the next. */
#include "inference/refit.h"

enum { MOST_PASSES = 40 };

/* The tests set the false alarms, so lambda can be lower, and then biases less and hides less. It
 * is where noise gives an atom for so many observations, which hardly lowers the residuals. Unless
 * phi is local, each such atom couples to all others, so only a few are allowed. */
static const double observations_for_an_atom = 400, fewest_atoms = 0.5, most_coupled_atoms = 2;
static const double threshold_share = 0.9; /* so that every atom that would pass is proposed */

static const double steepest_fall = 30;  /* of the noise in one pass, so that starts stay warm */
static const double least_freedom = 0.2; /* a fit that leaves less says nothing about the noise */
/* Lambda has arrived once it changes by less than this share, unless J' has valleys of this depth,
 * in which case the residuals still hold sources. */
static const double small_change = 0.1, deep_valley = 2;

/* Seconds for which refits go on after a stop or the deadline, so that a small problem still gets
 * its tests and errors. */
static const double refit_grace = 0.1;

typedef struct passes {
    refit *refit;
    double noise, lambda;
    double violation; /* that the latest pass found */
    bool arrived;
} passes;

static cpgd_status choose_lambda(passes *d, const measure *nu, double noise)
{
    refit *s = d->refit;
    field variation;
    d->noise = MAX(MIN(MAX(noise, s->noise.least), s->noise.most), s->noise.floor);
    TRY(cpgd__field(&s->worker, nu, &variation));
    const double threshold = cpgd__height(&variation, s->settings.false_alarms, INFINITY);
    const double peaks = MIN(MAX(s->noise.observations / observations_for_an_atom, fewest_atoms),
                             s->source.is_local ? INFINITY : most_coupled_atoms);
    const double height = cpgd__height(&variation, peaks, INFINITY);
    d->lambda =
        MIN(MAX(height, LEAST_SCORE), threshold_share * threshold) * variation.typical * d->noise;
    d->lambda = d->lambda > 0 ? d->lambda : 1; /* nothing is left to explain, so any will do */
    return CPGD_OK;
}

static cpgd_status first_pass(passes *d, cpgd_solver *solver)
{
    const noise_model *at_zero = &d->refit->noise;
    TRY(cpgd__refit_open(d->refit, solver));
    const double plain = at_zero->norm / sqrt(MAX(at_zero->freedom, 1));
    return choose_lambda(d, cpgd__measure_of(solver),
                         at_zero->freedom > 0 ? MAX(at_zero->overall, plain / steepest_fall)
                                              : plain);
}

static cpgd_status next_pass(passes *d, const cpgd_solver *solver)
{
    const noise_model *left = &d->refit->noise;
    const double lambda = d->lambda;
    TRY(cpgd__refit_start(d->refit, solver));
    const bool informed = left->freedom >= least_freedom * left->observations;
    TRY(choose_lambda(d, &d->refit->nu,
                      informed ? MAX(left->overall, d->noise / steepest_fall) : d->noise));
    d->arrived = fabs(log(d->lambda / lambda)) < small_change && d->violation < deep_valley;
    return CPGD_OK;
}

/* A rough solve is one round: more would only fit a lambda that is about to change. */
static cpgd_status descend(passes *d, cpgd_solver *solver, double deadline, cpgd_outcome *outcome)
{
    TRY(cpgd__enter(solver, ALONE));
    TRY(cpgd__leave(solver, first_pass(d, solver)));
    *outcome = CPGD_RUNNING;
    for (int pass = 0; pass < MOST_PASSES && !d->arrived; pass++) {
        TRY(cpgd_set_lambda(solver, d->lambda));
        TRY(cpgd__solve_until(solver, deadline, true, outcome, &d->violation));
        if (stopped_short(*outcome))
            return CPGD_OK;
        TRY(cpgd__enter(solver, ALONE));
        TRY(cpgd__leave(solver, next_pass(d, solver)));
    }
    return cpgd__solve_until(solver, deadline, false, outcome, &d->violation);
}

static cpgd_status write_as_reached(cpgd_solver *solver, cpgd_estimate *estimate)
{
    TRY(cpgd__refresh_solver(solver));
    return cpgd__write_untested(cpgd__problem_of(solver), cpgd__measure_of(solver), estimate);
}

static cpgd_status solve_and_refit(refit *s, cpgd_solver *solver, cpgd_estimate *estimate,
                                   cpgd_outcome *outcome)
{
    TRY(descend(&(passes){.refit = s}, solver, s->deadline, outcome));
    RUN(solver, ALONE, cpgd__conclude(s, solver, true, estimate));
}

cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double least_noise,
                                 double deadline, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    stop_request stop = stop_request_of(solver, refit_grace);
    SCOPED(cpgd__refit_free) refit s = {estimate->settings, deadline, .stop = &stop};
    s.settings.least_noise = MIN(MAX(s.settings.least_noise, least_noise), s.settings.most_noise);
    const cpgd_status status = solve_and_refit(&s, solver, estimate, outcome);
    if (status != EXPIRED)
        return status;
    *outcome = was_asked(&stop) ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
    RUN(solver, ALONE, write_as_reached(solver, estimate));
}

cpgd_status cpgd_estimate_solve(cpgd_estimate *estimate, cpgd_solver *solver, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(outcome);
    return cpgd__estimate_until(estimate, solver, 0, deadline_of(solver), outcome);
}

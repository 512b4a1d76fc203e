/* Lambda comes down from above: each pass solves roughly, and the noise that its refit leaves gives
 * the next. */
#include "inference/refit.h"
#include "inference/selection/selection.h"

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

/* "It is all noise" is a fixed point of the passes where sources are crowded. It is in doubt if the
 * atoms leave more than this share of the data, and the residuals are this much smoother than
 * noise. A fixed point further down wins if its atoms gain so many times the square of the
 * threshold. */
static const double unexplained_share = 0.7, smooth_ratio = 2, ample_gain = 2;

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
    const double usual = usual_score(s);
    d->lambda = MIN(MAX(height, LEAST_SCORE), usual + threshold_share * (threshold - usual)) *
                variation.typical * d->noise;
    d->lambda = d->lambda > 0 ? d->lambda : 1; /* nothing is left to explain, so any will do */
    return CPGD_OK;
}

static cpgd_status first_pass(passes *d, cpgd_solver *solver)
{
    const noise_model *at_zero = &d->refit->noise;
    const double plain = at_zero->norm / sqrt(MAX(at_zero->freedom, 1));
    return choose_lambda(d, cpgd__measure_of(solver),
                         at_zero->freedom > 0 ? MAX(at_zero->overall, plain / steepest_fall)
                                              : plain);
}

static cpgd_status next_pass(passes *d, const cpgd_solver *solver)
{
    const noise_model *left = &d->refit->noise;
    const double lambda = d->lambda;
    TRY(cpgd__refit_start(d->refit, solver, true));
    const bool informed = left->freedom >= least_freedom * left->observations;
    TRY(choose_lambda(d, &d->refit->nu,
                      informed ? MAX(left->overall, d->noise / steepest_fall) : d->noise));
    d->arrived = fabs(log(d->lambda / lambda)) < small_change && d->violation < deep_valley;
    return CPGD_OK;
}

/* A rough solve is one round: more would only fit a lambda that is about to change. */
static cpgd_status find_fixed_point(passes *d, cpgd_solver *solver, cpgd_outcome *outcome)
{
    d->arrived = false;
    for (int pass = 0; pass < MOST_PASSES && !d->arrived; pass++) {
        TRY(cpgd_set_lambda(solver, d->lambda));
        TRY(cpgd__solve_until(solver, d->refit->deadline, true, outcome, &d->violation));
        if (stopped_short(*outcome))
            return CPGD_OK;
        TRY(cpgd__enter(solver, ALONE));
        TRY(cpgd__leave(solver, next_pass(d, solver)));
    }
    return CPGD_OK;
}

/* Sets `*in_doubt`, and then moves lambda to the noise that neighbouring residuals differ by. */
static cpgd_status look_below(passes *d, double data_norm, bool *in_doubt)
{
    refit *s = d->refit;
    *in_doubt = s->source.is_concentrated && s->noise.norm > unexplained_share * data_norm;
    double rough = 0;
    TRY(*in_doubt ? cpgd__noise_roughness(&s->worker, &s->nu, &rough) : CPGD_OK);
    *in_doubt &= smooth_ratio * MAX(MAX(rough, s->noise.least), s->noise.floor) < d->noise;
    return *in_doubt ? choose_lambda(d, &s->nu, MAX(rough, d->noise / steepest_fall)) : CPGD_OK;
}

/* Whether the present fixed point beats an earlier one. Atoms that carve up smooth noise leave
 * residuals that are still smooth. */
static cpgd_status compare(passes *d, const noise_model *earlier, size_t earlier_atoms, bool *wins)
{
    refit *s = d->refit;
    field variation;
    double rough;
    TRY(cpgd__field(&s->worker, &s->nu, &variation));
    TRY(cpgd__noise_roughness(&s->worker, &s->nu, &rough));
    const double price = pow(cpgd__height(&variation, s->settings.false_alarms, INFINITY), 2);
    const double gain = cpgd__noise_deviance(&s->noise, pow(earlier->norm, 2)) -
                        cpgd__noise_deviance(&s->noise, pow(s->noise.norm, 2));
    *wins = gain > ample_gain * price * ((double)s->nu.count - (double)earlier_atoms) &&
            d->noise < smooth_ratio * MAX(MAX(rough, s->noise.least), s->noise.floor);
    return CPGD_OK;
}

static cpgd_status descend(passes *d, cpgd_solver *solver, cpgd_outcome *outcome)
{
    const double data_norm = d->refit->noise.norm;
    TRY(cpgd__enter(solver, ALONE));
    TRY(cpgd__leave(solver, first_pass(d, solver)));
    *outcome = CPGD_RUNNING;
    TRY(find_fixed_point(d, solver, outcome));
    if (stopped_short(*outcome))
        return CPGD_OK;
    const noise_model upper = d->refit->noise;
    const size_t upper_atoms = d->refit->nu.count;
    const double upper_lambda = cpgd_lambda(solver);
    bool in_doubt = false, wins = true;
    TRY(cpgd__enter(solver, ALONE));
    TRY(cpgd__leave(solver, look_below(d, data_norm, &in_doubt)));
    if (in_doubt) {
        TRY(find_fixed_point(d, solver, outcome));
        if (stopped_short(*outcome))
            return CPGD_OK;
        TRY(cpgd__enter(solver, ALONE));
        TRY(cpgd__leave(solver, compare(d, &upper, upper_atoms, &wins)));
    }
    TRY(wins ? CPGD_OK : cpgd_set_lambda(solver, upper_lambda));
    return cpgd__solve_until(solver, d->refit->deadline, false, outcome, &d->violation);
}

static cpgd_status write_as_reached(cpgd_solver *solver, cpgd_estimate *estimate)
{
    TRY(cpgd__refresh_solver(solver));
    return cpgd__write_untested(cpgd__problem_of(solver), cpgd__measure_of(solver), estimate);
}

cpgd_status cpgd__estimate_as_reached(cpgd_estimate *estimate, cpgd_solver *solver)
{
    RUN(solver, ALONE, write_as_reached(solver, estimate));
}

static cpgd_status choose_method(refit *s, cpgd_solver *solver, bool *selects)
{
    TRY(cpgd__refit_open(s, solver));
    const bool has_amplitudes = s->problem.model->amplitudes;
    REQUIRE(!has_amplitudes || !s->settings.samples,
            "Noise can be correlated only where atoms have plain masses.");
    *selects = !has_amplitudes && (s->settings.samples || !s->source.is_concentrated);
    if (*selects)
        TRY(cpgd__can_select(&s->worker, cpgd__measure_of(solver), selects));
    REQUIRE(*selects || !s->settings.samples,
            "Noise can be correlated only under a squared loss, which may be weighted, and with a "
            "smooth phi whose domain a grid can cover.");
    return CPGD_OK;
}

static cpgd_status solve_and_refit(refit *s, cpgd_solver *solver, cpgd_estimate *estimate,
                                   cpgd_outcome *outcome)
{
    bool selects = false;
    TRY(cpgd__enter(solver, ALONE));
    TRY(cpgd__leave(solver, choose_method(s, solver, &selects)));
    if (selects) {
        selection_run run = {.deadline = s->deadline};
        TRY(cpgd__select_atoms(estimate, solver, &estimate->settings, &run));
        const cpgd_status status = cpgd__certify_selection(solver, &run, outcome);
        ZERO(estimate->starts, status == CPGD_OK ? 0 : PARTS + 1);
        return status;
    }
    TRY(descend(&(passes){.refit = s}, solver, outcome));
    RUN(solver, ALONE, cpgd__conclude(s, solver, true, estimate));
}

cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double deadline,
                                 cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    stop_request stop = stop_request_of(solver, REFIT_GRACE);
    SCOPED(cpgd__refit_free) refit s = {estimate->settings, deadline, .stop = &stop};
    const cpgd_status status = solve_and_refit(&s, solver, estimate, outcome);
    if (status != EXPIRED)
        return status;
    *outcome = was_asked(&stop) ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
    return cpgd__estimate_as_reached(estimate, solver);
}

cpgd_status cpgd_estimate_solve(cpgd_estimate *estimate, cpgd_solver *solver, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(outcome);
    return cpgd__estimate_until(estimate, solver, deadline_of(solver), outcome);
}

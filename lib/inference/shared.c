/* The search for shared parameters. The likelihood alone cannot find them, since more atoms of a
 * phi that is too narrow fit as well as those of the true one. So each atom has a price, which is
 * what an estimate asks of it, and the search moves between two kinds of step: it estimates the
 * atoms at the present parameters, or it thins them out. After each, all are fitted together. */
#include "inference/shared.h"

#include "evaluate/ranks.h"
#include "inference/estimate.h"

#include <float.h>

enum { MOST_THINNINGS = 6, MOST_ROUNDS = 8 }; /* the second counts estimates after each thinning */

static const double same_place = 0.5; /* in standard errors */
static const double exact_place = 1e-7; /* as a share of a parameter, for data without noise */

typedef struct shared_search {
    model_family family;
    cpgd_estimate *estimate;
    joint_fit best, trial;
    bool has_best;
    bool is_settled; /* an estimate at the best parameters has led back to them */
    double threshold;
} shared_search;

static void free_search(shared_search *s)
{
    cpgd__measure_free(&s->best.nu);
    cpgd__measure_free(&s->trial.nu);
}

/* The caller frees the solver, also after a failure. It starts from `atoms`, unless that is NULL. */
static cpgd_status estimate_at(shared_search *s, const double *parameters, const measure *atoms,
                               cpgd_solver **solver, cpgd_outcome *outcome)
{
    TRY(cpgd__family_solver(&s->family, parameters, solver));
    TRY(atoms ? cpgd_set_particles(*solver, atoms->count, atoms->points, atoms->masses) : CPGD_OK);
    TRY(cpgd_set_time_limit(*solver, fmax(s->family.deadline - cpgd__now(), DBL_MIN)));
    return cpgd_estimate_solve(s->estimate, *solver, outcome);
}

static bool is_near(const shared_search *s, const joint_fit *fit, const double *parameters)
{
    for (size_t j = 0; j < s->family.count; j++)
        if (isfinite(fit->errors[j]) &&
            fabs(fit->parameters[j] - parameters[j]) >
                fmax(same_place * fit->noise * fit->errors[j], exact_place * fabs(parameters[j])))
            return false;
    return true;
}

/* A fit that is wrong takes its misfit for noise, so the lower of the two sets the price. */
static bool is_better(const shared_search *s, const joint_fit *fit)
{
    const double price = pow(s->threshold * fmin(fit->noise, s->best.noise), 2) / 2;
    const double extra = (double)fit->nu.count - (double)s->best.nu.count;
    return !s->has_best || fit->nu.objective + (extra != 0 ? price * extra : 0) < s->best.nu.objective;
}

static cpgd_status copy_fit(const shared_search *s, joint_fit *to, const joint_fit *from)
{
    TRY(cpgd__measure_copy(cpgd__problem_of(s->family.pattern), &to->nu, &from->nu));
    const measure own = to->nu;
    *to = *from;
    to->nu = own;
    to->nu.objective = from->nu.objective;
    return CPGD_OK;
}

/* Estimates the atoms at the trial's parameters, fits them all, and keeps the best. `*arrived` tells
 * whether that led back to those parameters, or to others that are known to do so. */
static cpgd_status take_round(shared_search *s, bool *arrived)
{
    OWNED(solver) *solver = NULL;
    cpgd_outcome outcome;
    double from[MOST_SHARED];
    COPY(from, s->trial.parameters, s->family.count);
    TRY(estimate_at(s, from, NULL, &solver, &outcome));
    TRY(cpgd__joint_start(&s->family, solver, s->estimate, &s->trial));
    TRY(cpgd_estimate_get(s->estimate, CPGD_ESTIMATE_THRESHOLD, 1, &s->threshold));
    cpgd_solver_free(hand_over(&solver));
    TRY(cpgd__joint_minimise(&s->family, &s->trial));
    const bool at_best = s->has_best && is_near(s, &s->trial, s->best.parameters);
    *arrived = is_near(s, &s->trial, from) || (at_best && s->is_settled);
    if (is_better(s, &s->trial)) {
        TRY(copy_fit(s, &s->best, &s->trial));
        s->has_best = true;
        s->is_settled = *arrived;
    }
    s->is_settled |= at_best && *arrived;
    return CPGD_OK;
}

static cpgd_status settle(shared_search *s)
{
    bool arrived = false;
    for (int round = 0; round < MOST_ROUNDS && !arrived; round++)
        TRY(take_round(s, &arrived));
    return CPGD_OK;
}

/* True neighbours go too, which makes phi too wide. Unlike one that is too narrow, that leaves a
 * misfit, and the estimates come back from there. */
static cpgd_status thin_and_settle(shared_search *s)
{
    TRY(copy_fit(s, &s->trial, &s->best));
    TRY(cpgd__joint_thin(&s->family, &s->trial));
    if (s->trial.nu.count == s->best.nu.count)
        return CPGD_OK;
    TRY(cpgd__joint_minimise(&s->family, &s->trial));
    return settle(s);
}

static cpgd_status search_parameters(shared_search *s)
{
    TRY(take_round(s, &(bool){false}));
    for (int turn = 0; turn < MOST_THINNINGS; turn++) {
        double before[MOST_SHARED];
        COPY(before, s->best.parameters, s->family.count);
        TRY(thin_and_settle(s));
        if (!s->is_settled) {
            TRY(copy_fit(s, &s->trial, &s->best));
            TRY(settle(s));
        }
        if (is_near(s, &s->best, before))
            break;
    }
    return CPGD_OK;
}

static cpgd_status search_and_estimate(shared_search *s, cpgd_outcome *outcome)
{
    REQUIRE(!cpgd__team_of(cpgd__caller(s->family.pattern)->space),
            "Shared parameters cannot be fitted over ranks.");
    const cpgd_status status = search_parameters(s);
    const bool cut_short = status == EXPIRED;
    TRY(cut_short ? CPGD_OK : status);
    OWNED(solver) *solver = NULL;
    TRY(estimate_at(s, s->best.parameters, cut_short ? &s->best.nu : NULL, &solver, outcome));
    if (cut_short)
        *outcome = was_asked(&s->family.stop) ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
    for (size_t j = 0; j < s->family.count; j++) {
        const double unit = s->best.errors[j];
        s->best.errors[j] = cut_short || isinf(unit) ? INFINITY : unit > 0 ? unit * s->best.noise : 0;
    }
    return CPGD_OK;
}

static cpgd_status check_bounds(size_t count, const double *lower, const double *upper,
                                const double *parameters)
{
    REQUIRE(count >= 1 && count <= MOST_SHARED, "`count` is %zu; it must be from 1 to %d.", count,
            MOST_SHARED);
    REQUIRE_POINTER(lower);
    REQUIRE_POINTER(upper);
    TRY(cpgd__require_finite(count, parameters, "parameters"));
    for (size_t j = 0; j < count; j++)
        REQUIRE(lower[j] <= parameters[j] && parameters[j] <= upper[j],
                "`parameters[%zu]` is %g, which is not from %g to %g.", j, parameters[j], lower[j],
                upper[j]);
    return CPGD_OK;
}

static cpgd_status run_search(cpgd_estimate *estimate, cpgd_solver *solver, model_family family,
                              double *parameters, double *errors, cpgd_outcome *outcome)
{
    SCOPED(free_search) shared_search s = {family, .estimate = estimate};
    COPY(s.trial.parameters, parameters, family.count);
    COPY(s.best.parameters, parameters, family.count);
    TRY(cpgd__enter(solver, ALONE));
    TRY(cpgd__leave(solver, search_and_estimate(&s, outcome)));
    COPY(parameters, s.best.parameters, family.count);
    COPY(errors, s.best.errors, family.count);
    return CPGD_OK;
}

cpgd_status cpgd_estimate_shared(cpgd_estimate *estimate, cpgd_solver *solver,
                                 cpgd_model_maker make, void *user, size_t count,
                                 const double *lower, const double *upper, double *parameters,
                                 double *errors, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(make);
    TRY(check_bounds(count, lower, upper, parameters));
    REQUIRE_POINTER(errors);
    REQUIRE_POINTER(outcome);
    const model_family family = {solver, make,  user, count, lower, upper, deadline_of(solver), stop_request_of(solver, 0)};
    const cpgd_status status = run_search(estimate, solver, family, parameters, errors, outcome);
    if (status != CPGD_OK) /* the answer of some step is not the answer */
        ZERO(estimate->starts, PARTS + 1);
    return status;
}

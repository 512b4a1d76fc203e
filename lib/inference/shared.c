/* The search for shared parameters. The likelihood alone cannot find them, since more atoms of a
 * phi that is too narrow fit as well as those of the true one. So each atom has a price, and the
 * search keeps the fit with the least R and price together. Its trials take their atoms from an
 * estimate at the latest parameters, or thin out or split those of the best fit. */
#include "inference/shared.h"

#include "evaluate/ranks.h"
#include "inference/estimate.h"

#include <float.h>

enum { MOST_ESTIMATES = 24 };
enum { MOST_TURNS = 8 }; /* of each loop, which needs two or three */

static const double same_place = 0.5;   /* in standard errors */
static const double exact_place = 1e-7; /* as a share of a parameter, for data without noise */

static const double kept_share = 0.8; /* of the mass: tests that drop only noise keep more */

typedef struct shared_search {
    model_family family;
    cpgd_estimate *estimate;
    joint_fit best, trial;
    size_t kept;                                 /* trials that have been the best */
    double visited[MOST_ESTIMATES][MOST_SHARED]; /* by estimates */
    size_t visits;
} shared_search;

static void free_search(shared_search *s)
{
    joint_fit_free(&s->best);
    joint_fit_free(&s->trial);
}

/* The caller frees the solver, also after a failure. It starts from `atoms`, unless that is NULL.
 */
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
    for (size_t j = 0; j < s->family.count; j++) {
        const double error = isfinite(fit->errors[j]) ? fit->noise * fit->errors[j] : 0;
        if (fabs(fit->parameters[j] - parameters[j]) >
            fmax(same_place * error, exact_place * fabs(parameters[j])))
            return false;
    }
    return true;
}

/* A fit that is wrong takes its misfit for noise, so the lower of the two sets the price. */
static bool is_better(const joint_fit *fit, const joint_fit *other)
{
    const double price = price_of_an_atom(fit->threshold, fmin(fit->noise, other->noise));
    const double extra = (double)fit->nu.count - (double)other->nu.count;
    return fit->nu.objective + (extra != 0 ? price * extra : 0) < other->nu.objective;
}

static cpgd_status copy_fit(const shared_search *s, joint_fit *to, const joint_fit *from)
{
    TRY(cpgd__measure_copy(cpgd__problem_of(s->family.pattern), &to->nu, &from->nu));
    const measure own = to->nu;
    *to = *from;
    to->nu = own;
    to->nu.objective = from->nu.objective, to->nu.evaluated = false;
    return CPGD_OK;
}

/* Fits the trial, rids it of atoms that are not worth their price, and keeps it if it is the best.
 * The first is spared the elimination, which is slow for the many atoms of a wrong start. */
static cpgd_status offer(shared_search *s)
{
    joint_fit *trial = &s->trial;
    for (int turn = 1;; turn++) {
        TRY(cpgd__joint_minimise(&s->family, trial));
        TRY(cpgd__joint_weigh(&s->family, s->estimate, trial));
        const size_t before = trial->nu.count;
        TRY(s->kept && turn < MOST_TURNS ? cpgd__joint_eliminate(&s->family, trial) : CPGD_OK);
        if (trial->nu.count == before)
            break;
    }
    if (s->kept && !is_better(trial, &s->best))
        return CPGD_OK;
    s->kept++;
    return copy_fit(s, &s->best, trial);
}

/* An estimate with the wrong phi may take all that it misses for noise, and drop most atoms. Those
 * of its minimiser then serve. */
static cpgd_status estimate_atoms(shared_search *s)
{
    const problem *p = cpgd__problem_of(s->family.pattern);
    joint_fit *trial = &s->trial;
    OWNED(solver) *solver = NULL;
    COPY(s->visited[s->visits], trial->parameters, s->family.count);
    s->visits++;
    TRY(estimate_at(s, trial->parameters, NULL, &solver, &(cpgd_outcome){0}));
    TRY(cpgd_estimate_get(s->estimate, CPGD_ESTIMATE_THRESHOLD, 1, &trial->threshold));
    trial->lambda = cpgd_lambda(solver);
    TRY(cpgd_estimate_get(s->estimate, CPGD_ESTIMATE_NOISE, 1, &trial->noise));
    const measure *minimiser = cpgd__measure_of(solver);
    TRY(cpgd__measure_copy(p, &trial->nu, minimiser));
    TRY(cpgd__take_atoms(p, s->estimate, &trial->nu));
    return cpgd__total_mass(&trial->nu) < kept_share * cpgd__total_mass(minimiser)
               ? cpgd__measure_copy(p, &trial->nu, minimiser)
               : CPGD_OK;
}

/* Follows estimates from the trial's parameters until they come to a place where one was made. */
static cpgd_status settle(shared_search *s)
{
    for (int turn = 0; turn < MOST_TURNS && s->visits < MOST_ESTIMATES; turn++) {
        for (size_t k = 0; k < s->visits; k++)
            if (is_near(s, &s->trial, s->visited[k]))
                return CPGD_OK;
        TRY(estimate_atoms(s));
        TRY(offer(s));
    }
    return CPGD_OK;
}

/* An estimate can miss a close pair for the misfit that it causes, so atoms are then split for as
 * long as that pays. */
static cpgd_status settle_and_split(shared_search *s)
{
    SCOPED(joint_fit_free) joint_fit whole = {0};
    TRY(settle(s));
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        TRY(copy_fit(s, &whole, &s->trial));
        TRY(cpgd__joint_split(&s->family, &s->trial));
        TRY(s->trial.nu.count > whole.nu.count ? offer(s) : CPGD_OK);
        if (s->trial.nu.count <= whole.nu.count || !is_better(&s->trial, &whole))
            break;
    }
    return CPGD_OK;
}

/* Thinning takes true neighbours too, which makes phi too wide. Unlike one that is too narrow, that
 * leaves a misfit, from which the estimates come back. */
static cpgd_status thin_best(shared_search *s)
{
    TRY(copy_fit(s, &s->trial, &s->best));
    TRY(cpgd__joint_thin(&s->family, &s->trial));
    if (s->trial.nu.count == s->best.nu.count)
        return CPGD_OK;
    TRY(offer(s));
    return settle_and_split(s);
}

static cpgd_status search_parameters(shared_search *s)
{
    TRY(estimate_atoms(s));
    TRY(offer(s));
    for (int turn = 0; turn < MOST_TURNS && s->best.nu.count; turn++) {
        const joint_fit before = s->best;
        TRY(thin_best(s));
        TRY(copy_fit(s, &s->trial, &s->best));
        TRY(s->kept == 1 && turn == 0 ? offer(s) : CPGD_OK);
        TRY(settle_and_split(s));
        if (s->best.nu.count == before.nu.count && is_near(s, &s->best, before.parameters))
            break;
    }
    if (!s->best.nu.count)
        COPY(s->best.parameters, *s->visited, s->family.count);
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
        s->best.errors[j] = cut_short || isinf(unit) ? INFINITY
                            : unit > 0               ? unit * s->best.noise
                                                     : 0;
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
    TRY(cpgd__require_masses(solver, __func__));
    REQUIRE_POINTER(make);
    TRY(check_bounds(count, lower, upper, parameters));
    REQUIRE_POINTER(errors);
    REQUIRE_POINTER(outcome);
    const model_family family = {
        solver, make, user, count, lower, upper, deadline_of(solver), stop_request_of(solver, 0)};
    const cpgd_status status = run_search(estimate, solver, family, parameters, errors, outcome);
    if (status != CPGD_OK) /* the answer of some step is not the answer */
        ZERO(estimate->starts, PARTS + 1);
    return status;
}

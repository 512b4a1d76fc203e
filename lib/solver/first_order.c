/* The end game by first derivatives alone: birth, quasi-Newton steps, and merges. */
#include "solver/phases.h"

#include "evaluate/interaction.h"
#include "search/proof.h"
#include "search/valleys.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/quasi_newton.h"

enum { STEPS = 200, MASS_STEPS = 30, FEWEST_BIRTHS = 8, CLUSTERINGS = 3 };

/* Ten steps that gain less than this share of a negligible change end a descent. */
static const double idle_share = 0.02;

/* A change of J that does not matter. J - min J is at most gap lambda |nu|, but where nothing can
 * be proved the gap may never vanish: atoms rest on kinks, and noise has valleys without number.
 * Such a solve is judged by J alone, to the square root of the tolerance. */
static double negligible(const cpgd_solver *solver)
{
    const problem *p = &solver->problem;
    const measure *nu = &solver->current;
    if (cpgd__proof_kind(p) != CPGD_CERTIFICATE_NONE)
        return 0;
    const double size = p->lambda > 0 ? p->lambda * nu->total_mass : fabs(nu->objective);
    return sqrt(solver->tolerance) * size;
}

static cpgd_status give_birth(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *born = &solver->valleys;
    if (!is_local(w->problem))
        TRY(cpgd__keep_deepest(w, FEWEST_BIRTHS + solver->current.count / 4, 0, born));
    return cpgd__fill_valleys(w, &solver->current, born);
}

/* J has no kinks in the masses, so they can move when atoms on kinks block every joint step. */
static cpgd_status descend(cpgd_solver *solver, measure *nu, double least_gain, bool *settled)
{
    worker *w = caller(solver);
    const bool kinked = is_nonsmooth(&solver->problem);
    quasi_newton all = {STEPS, 0.1 * solver->tolerance * solver->scale, .least_gain = least_gain};
    quasi_newton masses = {MASS_STEPS, all.target, all.least_gain, .still = true};
    if (kinked)
        TRY(cpgd__quasi_newton(w, nu, &solver->trial, &masses));
    TRY(cpgd__quasi_newton(w, nu, &solver->trial, &all));
    *settled = all.settled;
    return kinked ? cpgd__quasi_newton(w, nu, &solver->trial, &masses) : CPGD_OK;
}

/* Joins the atoms within `radius`, and drops those that are light on that scale. */
static cpgd_status coarsen(worker *w, const measure *nu, double radius, measure *fewer)
{
    TRY(cpgd__cluster(w, nu, radius, fewer));
    const double light = 0.2 * radius * radius * nu->total_mass / (double)fewer->count;
    for (size_t i = 0; i < fewer->count; i++)
        if (fabs(fewer->masses[i]) < light)
            fewer->masses[i] = 0;
    cpgd__measure_filter(w->problem, fewer, NULL);
    return CPGD_OK;
}

/* J hardly feels the spread of a cluster, so descent does not close it. This takes the coarsest
 * clustering that is as good once it has descended in its turn. */
static cpgd_status simplify(cpgd_solver *solver)
{
    measure *nu = &solver->current, *fewer = &solver->valleys;
    const double ceiling = nu->objective + negligible(solver) / 2;
    size_t refused = SIZE_MAX;
    for (int level = 0; level < CLUSTERINGS && nu->count > 1; level++) {
        TRY(coarsen(caller(solver), nu, ldexp(1, -level), fewer));
        if (10 * fewer->count > 9 * nu->count)
            break;
        if (fewer->count == refused)
            continue;
        refused = fewer->count;
        bool settled;
        const cpgd_status status =
            descend(solver, fewer, idle_share * negligible(solver), &settled);
        if (!is_refusal(status))
            TRY(status);
        if (status == CPGD_OK && fewer->objective <= ceiling) {
            measure_swap(nu, fewer);
            solver->course.polished = settled;
            break;
        }
    }
    return CPGD_OK;
}

/* One pass only halves a cluster. */
static cpgd_status merge(cpgd_solver *solver)
{
    measure *nu = &solver->current;
    for (size_t count = SIZE_MAX; nu->count < count;) {
        count = nu->count;
        TRY(cpgd__merge_met(caller(solver), nu, &solver->trial));
    }
    return cpgd__refresh(caller(solver), nu);
}

cpgd_status cpgd__improve_by_descent(cpgd_solver *solver)
{
    measure *nu = &solver->current;
    course *c = &solver->course;
    const double before = nu->objective;
    TRY(give_birth(solver));
    TRY(descend(solver, nu, idle_share * negligible(solver), &c->polished));
    TRY(simplify(solver));
    TRY(merge(solver));
    if (fabs(before - nu->objective) < negligible(solver)) {
        if (!is_nonsmooth(&solver->problem)) /* the atoms that stay can have full accuracy */
            TRY(descend(solver, nu, 0, &c->polished));
        c->phase = FINISHED;
        c->outcome = CPGD_STATIONARY;
    }
    return CPGD_OK;
}

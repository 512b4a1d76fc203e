/* The public starts, and operations that change the number of particles. */
#include "step/particles.h"
#include "solver/handle.h"
#include "step/birth.h"
#include "step/merge.h"

#include <float.h>

/* Each half of a Sobol set is even by itself, so the two copies take one each. */
static cpgd_status start(cpgd_solver *solver, const size_t *sides, scatter how, size_t count,
                         double mass)
{
    worker *w = &solver->caller;
    measure *nu = &solver->trial;
    const size_t negative = w->problem->manifold->is_signed ? count / 2 : 0;
    nu->count = 0;
    ZERO(nu->coefficients, nu->coefficient_capacity);
    TRY(sides ? cpgd__add_grid(w, &solver->loop.draws, sides, mass, nu)
              : cpgd__add_scattered(w, &solver->loop.draws, how, count, negative, mass, nu));
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

cpgd_status cpgd_start_grid(cpgd_solver *solver, const size_t *sides, double mass)
{
    REQUIRE_POINTER(sides);
    RUN(solver, ALONE, start(solver, sides, INDEPENDENT, 0, mass));
}

cpgd_status cpgd_start_random(cpgd_solver *solver, size_t count, double mass)
{
    RUN(solver, ALONE, start(solver, NULL, INDEPENDENT, count, mass));
}

cpgd_status cpgd_start_low_discrepancy(cpgd_solver *solver, size_t count, double mass)
{
    RUN(solver, ALONE, start(solver, NULL, LOW_DISCREPANCY, count, mass));
}

static cpgd_status birth(cpgd_solver *solver, size_t count)
{
    worker *w = &solver->caller;
    TRY(cpgd__require_particles(w->problem, solver->current.count, count));
    TRY(cpgd__deepest_minima(w, &solver->search, &solver->current, solver->settings.tolerance,
                             count));
    return cpgd__fill_valleys(w, &solver->current, &solver->search.valleys);
}

cpgd_status cpgd_birth(cpgd_solver *solver, size_t count)
{
    RUN(solver, EDIT, birth(solver, count));
}

/* An odd particle takes either sign, or births one at a time would never reach the negative copy.
 */
static cpgd_status birth_random(cpgd_solver *solver, size_t count, double mass)
{
    generator *draws = &solver->loop.draws;
    const size_t odd = cpgd__uniform(draws) < 0.5 ? count % 2 : 0;
    const size_t negative = solver->problem.manifold->is_signed ? count / 2 + odd : 0;
    TRY(cpgd__add_scattered(&solver->caller, draws, INDEPENDENT, count, negative, mass,
                            &solver->current));
    return cpgd__refresh_solver(solver);
}

cpgd_status cpgd_birth_random(cpgd_solver *solver, size_t count, double mass)
{
    RUN(solver, EDIT, birth_random(solver, count, mass));
}

static cpgd_status resample(cpgd_solver *solver, size_t count, double jitter)
{
    TRY(cpgd__resample(&solver->caller, &solver->loop.draws, &solver->current, count, jitter,
                       &solver->trial));
    cpgd__adopt_trial(solver);
    return cpgd__refresh_solver(solver);
}

cpgd_status cpgd_resample(cpgd_solver *solver, size_t count, double jitter)
{
    RUN(solver, EDIT, resample(solver, count, jitter));
}

/* A merged particle moves, which may bring it near another, so this repeats until none is. */
static cpgd_status merge(cpgd_solver *solver, double radius)
{
    TRY(cpgd__require_size(radius, "radius"));
    TRY(cpgd__resolve(&solver->caller));
    do {
        TRY(cpgd__cluster(&solver->caller, &solver->current, MAX(radius, DBL_EPSILON),
                          &solver->trial));
        cpgd__adopt_trial(solver);
    } while (solver->current.count < solver->trial.count);
    return cpgd__refresh_solver(solver);
}

cpgd_status cpgd_merge(cpgd_solver *solver, double radius)
{
    RUN(solver, EDIT, merge(solver, radius));
}

static cpgd_status prune(cpgd_solver *solver, double share)
{
    REQUIRE(share >= 0 && share < 1, "`share` is %g; it must be from 0 to below 1.", share);
    cpgd__prune(&solver->problem, share * cpgd__total_mass(&solver->current), &solver->current);
    return cpgd__refresh_solver(solver);
}

cpgd_status cpgd_prune(cpgd_solver *solver, double share)
{
    RUN(solver, EDIT, prune(solver, share));
}

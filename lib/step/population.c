#include "step/population.h"

#include "evaluate/resolution.h"
#include "search/gap.h"
#include "search/grid.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "solver/ranks.h"
#include "step/birth.h"
#include "step/layout.h"
#include "step/merge.h"

#include <float.h>

enum { RUNNERS_UP = 7 };

/* Takes the solver's `valleys`, and the lowest atoms as further starts, down to their floors. */
static cpgd_status settle_minima(cpgd_solver *solver, size_t count)
{
    worker *w = caller(solver);
    const measure *nu = &solver->current;
    measure *valleys = &solver->valleys;
    TRY(cpgd__append_valleys(w->problem, valleys, nu));
    for (size_t i = 0; i < valleys->count; i++)
        valleys->masses[i] = copysign(0, valleys->masses[i]);
    TRY(cpgd__keep_deepest(w, 2 * count + RUNNERS_UP, INFINITY, valleys));
    TRY(cpgd__descend_valleys(w, nu->g, 4, valleys));
    TRY(cpgd__thin_valleys(w, &(measure){0}, 0, 0.1, valleys));
    return cpgd__keep_deepest(w, count, -DBL_MIN, valleys);
}

cpgd_status cpgd__deepest_minima(cpgd_solver *solver, size_t count)
{
    worker *w = caller(solver);
    measure *nu = &solver->current, *valleys = &solver->valleys;
    TRY(cpgd__refresh(w, nu));
    TRY(cpgd__prepare_search(solver));
    w->counts[CPGD_COUNT_SEARCHES]++;
    if (cpgd__has_grid(w->problem)) {
        TRY(cpgd__grid_valleys(w, nu->g, valleys));
        TRY(cpgd__descend_valleys(w, nu->g, 1, valleys));
    } else {
        TRY(cpgd__find_valleys(w, nu, valleys));
    }
    TRY(settle_minima(solver, count));
    if (DENSE->least(valleys->count, valleys->variation) < -solver->tolerance * solver->scale)
        return CPGD_OK;
    TRY(cpgd__certify(solver)); /* near the optimum, valleys hide between the nodes of a grid */
    return settle_minima(solver, count);
}

cpgd_status cpgd__birth_at_minima(cpgd_solver *solver, size_t count)
{
    measure *born = &solver->valleys;
    TRY(cpgd__deepest_minima(solver, count));
    return cpgd__fill_valleys(caller(solver), &solver->current, born);
}

cpgd_status cpgd_birth(cpgd_solver *solver, size_t count)
{
    REQUIRE_POINTER(solver);
    TRY(cpgd__require_particles(&solver->problem, solver->current.count, count));
    EDIT(solver, cpgd__birth_at_minima(solver, count));
}

static cpgd_status adopt_evaluated(cpgd_solver *solver)
{
    TRY(cpgd__refresh(caller(solver), &solver->trial));
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

static cpgd_status shake(worker *w, generator *random, double jitter, measure *nu)
{
    const problem *p = w->problem;
    const size_t length = nu->count * p->coordinates;
    double *moves = nu->gradients;
    TRY(cpgd__resolve(w));
    for (size_t e = 0; e < length; e++)
        moves[e] = jitter * p->lengths[e % p->coordinates] * cpgd__normal(random);
    REQUIRE(isfinite(DENSE->largest(length, moves)), "`jitter` is too large: %g.", jitter);
    TRY(on_manifold(w, FLATTEN, nu->count, nu->points, moves));
    return on_manifold(w, RETRACT, nu->count, moves, nu->points);
}

static cpgd_status resample(cpgd_solver *solver, size_t count, double jitter)
{
    const problem *p = &solver->problem;
    const measure *nu = &solver->current;
    measure *copies = &solver->trial;
    TRY(cpgd__require_particles(p, 0, count));
    TRY(cpgd__require_size(jitter, "jitter"));
    const double each = cpgd__total_mass(nu) / (double)count;
    if (!(each > 0))
        return FAIL(CPGD_ERROR_STATE, "The measure has no mass to resample.");
    TRY(cpgd__measure_copy(p, copies, nu));
    TRY(cpgd__measure_reserve(p, copies, count));
    copies->count = 0;
    size_t last = nu->count - 1; /* with mass, so that rounding cannot pick one without */
    while (nu->masses[last] == 0)
        last--;
    const double offset = cpgd__uniform(&solver->draws);
    double reached = fabs(nu->masses[0]);
    for (size_t k = 0, i = 0; k < count; k++) {
        while (i < last && reached <= ((double)k + offset) * each)
            reached += fabs(nu->masses[++i]);
        TRY(cpgd__measure_append(p, copies, nu->points + i * p->coordinates,
                                 copysign(each, nu->masses[i])));
    }
    if (jitter > 0)
        TRY(shake(caller(solver), &solver->draws, jitter, copies));
    return adopt_evaluated(solver);
}

cpgd_status cpgd_resample(cpgd_solver *solver, size_t count, double jitter)
{
    RUN_TOGETHER(solver, resample(solver, count, jitter));
}

/* A merged particle moves, which may bring it near another, so this repeats until none is. */
static cpgd_status merge(cpgd_solver *solver, double radius)
{
    worker *w = caller(solver);
    measure *merged = &solver->trial, *before = &solver->valleys;
    TRY(cpgd__require_size(radius, "radius"));
    TRY(cpgd__resolve(w));
    TRY(cpgd__measure_copy(w->problem, merged, &solver->current));
    do {
        measure_swap(merged, before);
        TRY(cpgd__cluster(w, before, MAX(radius, DBL_EPSILON), merged));
    } while (merged->count < before->count);
    return adopt_evaluated(solver);
}

cpgd_status cpgd_merge(cpgd_solver *solver, double radius)
{
    RUN_TOGETHER(solver, merge(solver, radius));
}

static cpgd_status prune(cpgd_solver *solver, double share)
{
    measure *kept = &solver->trial;
    REQUIRE(share >= 0 && share < 1, "`share` is %g; it must be from 0 to below 1.", share);
    TRY(cpgd__measure_copy(&solver->problem, kept, &solver->current));
    const double light = share * cpgd__total_mass(kept);
    for (size_t i = 0; i < kept->count; i++)
        if (fabs(kept->masses[i]) <= light)
            kept->masses[i] = 0;
    cpgd__measure_filter(&solver->problem, kept, NULL);
    return adopt_evaluated(solver);
}

cpgd_status cpgd_prune(cpgd_solver *solver, double share)
{
    RUN_TOGETHER(solver, prune(solver, share));
}

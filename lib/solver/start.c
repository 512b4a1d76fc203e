/* From nothing, or from a cloud of particles, to a few atoms that Newton's method can take. */
#include "solver/phases.h"

#include "evaluate/interaction.h"
#include "search/gap.h"
#include "search/grid.h"
#include "search/valleys.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/newton.h"
#include "step/scaled.h"

enum { FEWEST_PARTICLES = 32, UNRESOLVED_PARTICLES = 256, MOST_PARTICLES = 1 << 16 };

/* One particle for each resolution cell, where those can be counted. */
static size_t spread_count(const problem *p)
{
    double cells = 1;
    for (size_t a = 0; a < p->dimension; a++)
        cells *= MAX(p->spans[a], 1);
    return (size_t)MAX(MIN(cells, UNRESOLVED_PARTICLES), FEWEST_PARTICLES);
}

/* Mass where J' at the zero measure is negative: at the grid's valleys, or at scattered points. */
static cpgd_status spread_by_variation(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *born = &solver->valleys;
    const measure *zero = &solver->current;
    if (cpgd__has_grid(w->problem)) {
        TRY(cpgd__find_valleys(w, zero, born));
        TRY(cpgd__choose_births(solver));
    } else {
        TRY(cpgd__sample_variation(w, zero->g, spread_count(w->problem), born));
    }
    return cpgd__fill_valleys(w, &solver->current, born);
}

/* For a loss that refuses f = 0: even mass, on more points until every observation is reached. */
static cpgd_status spread_evenly(cpgd_solver *solver)
{
    worker *w = caller(solver);
    problem *p = w->problem;
    measure *born = &solver->valleys, *nu = &solver->current;
    cpgd_status status = INFEASIBLE;
    for (size_t count = spread_count(p); count <= MOST_PARTICLES && is_refusal(status);
         count *= 4) {
        TRY(cpgd__measure_reserve(p, born, count));
        TRY(cpgd__spread_points(w, &p->random, count, born->points));
        born->count = count;
        for (size_t i = 0; i < count; i++)
            born->masses[i] = 1 / (double)count;
        nu->count = 0;
        status = cpgd__give_birth(w, nu, born);
    }
    return status;
}

/* Whether the measure is a cloud rather than a set of distinct atoms. */
static cpgd_status is_crowded(cpgd_solver *solver, bool *crowded)
{
    const problem *p = &solver->problem;
    const measure *nu = &solver->current;
    *crowded = nu->count > p->all_features || !cpgd__newton_fits(p, nu->count);
    if (*crowded)
        return CPGD_OK;
    TRY(cpgd__cluster(caller(solver), nu, 0.5, &solver->trial));
    *crowded = 3 * solver->trial.count < 2 * nu->count;
    return CPGD_OK;
}

cpgd_status cpgd__start(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *nu = &solver->current;
    cpgd__seed(&solver->problem.random, solver->seed);
    TRY(cpgd__resolve(w));
    cpgd__measure_filter(w->problem, nu, NULL);
    bool tiled = solver->course.tiles > 0;
    if (!tiled && !nu->count)
        TRY(cpgd__has_tiles(solver, &tiled));
    if (tiled)
        return cpgd__solve_tiles(solver);
    cpgd_status status = cpgd__refresh(w, nu);
    if (status == INFEASIBLE && nu->count) { /* a warm start that does not suit these data */
        nu->count = 0;
        status = cpgd__refresh(w, nu);
    }
    bool crowded = true;
    if (is_refusal(status) && !nu->count) {
        TRY(spread_evenly(solver));
    } else {
        TRY(status);
        TRY(cpgd__prepare_search(solver));
        TRY(nu->count ? is_crowded(solver, &crowded) : spread_by_variation(solver));
    }
    solver->course.phase = crowded && nu->count ? DESCENDING : POLISHING;
    return CPGD_OK;
}

cpgd_status cpgd__descend(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *nu = &solver->current, *atoms = &solver->trial;
    TRY(cpgd__scaled_steps(w, nu, atoms, 8, &solver->course.stride));
    solver->course.phase = POLISHING;
    if (!is_second_order(w->problem))
        return CPGD_OK;
    TRY(cpgd__cluster(w, nu, 0.6, atoms));
    if (atoms->count == nu->count)
        return CPGD_OK;
    const cpgd_status status = cpgd__refresh(w, atoms);
    if (status == CPGD_OK)
        measure_swap(nu, atoms);
    return is_refusal(status) ? CPGD_OK : status;
}

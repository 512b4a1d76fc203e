/* A solver's settings and counters. */
#include "solver/handle.h"

static const double least_flow_tolerance = 1e-14, most_flow_tolerance = 0.1;

/* The whole of a call that only assigns. */
#define SET(solver, ...) RUN(solver, ALONE, (__VA_ARGS__, CPGD_OK))

cpgd_status cpgd_set_tolerance(cpgd_solver *solver, double gap)
{
    REQUIRE(gap > 0 && isfinite(gap), "The tolerance is %g; it must be finite and positive.", gap);
    TRY(cpgd__enter(solver, ALONE));
    if (gap != solver->settings.tolerance)
        cpgd__restart(solver);
    solver->settings.tolerance = gap;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_proof(cpgd_solver *solver, int wanted)
{
    TRY(cpgd__enter(solver, ALONE));
    if (solver->settings.skips_proof != !wanted)
        cpgd__restart(solver);
    solver->settings.skips_proof = !wanted;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_flow_tolerance(cpgd_solver *solver, double tolerance)
{
    REQUIRE(tolerance >= least_flow_tolerance && tolerance <= most_flow_tolerance,
            "The flow's tolerance is %g; it must be from %g to %g.", tolerance,
            least_flow_tolerance, most_flow_tolerance);
    SET(solver, solver->settings.flow_tolerance = tolerance);
}

cpgd_status cpgd_set_step_limit(cpgd_solver *solver, size_t steps)
{
    REQUIRE(steps > 0, "The limit on steps is zero.");
    SET(solver, solver->settings.step_limit = steps, solver->automatic.steps = 0);
}

cpgd_status cpgd_set_time_limit(cpgd_solver *solver, double seconds)
{
    REQUIRE(seconds > 0, "The limit on time is %g seconds; it must be positive.", seconds);
    SET(solver, solver->settings.time_limit = seconds, solver->automatic.seconds = 0);
}

cpgd_status cpgd_set_seed(cpgd_solver *solver, uint64_t seed)
{
    TRY(cpgd__enter(solver, ALONE));
    solver->settings.seed = seed;
    cpgd__seed(&solver->search.random, seed);
    cpgd__seed(&solver->loop.draws, ~seed - 1); /* not the search's sequence */
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_retraction(cpgd_solver *solver, cpgd_retraction retraction)
{
    REQUIRE_POINTER(solver);
    REQUIRE((unsigned)retraction <= CPGD_RETRACTION_INDUCED, "`retraction` is unknown: %d.",
            (int)retraction);
    REQUIRE(retraction != CPGD_RETRACTION_INDUCED || solver->problem.manifold->traits & IS_SPHERE,
            "The induced retraction needs a sphere.");
    SET(solver, solver->settings.retraction = retraction);
}

cpgd_status cpgd_set_progress(cpgd_solver *solver, cpgd_progress progress, void *user)
{
    SET(solver, solver->settings.progress = progress, solver->settings.progress_user = user);
}

cpgd_status cpgd_set_stop(cpgd_solver *solver, cpgd_stop stop, void *user)
{
    SET(solver, solver->settings.stop = stop, solver->settings.stop_user = user);
}

cpgd_status cpgd_set_cache_limit(cpgd_solver *solver, size_t bytes)
{
    SET(solver, cpgd__workspace_set_cache_limit(&solver->space, bytes));
}

cpgd_status cpgd_set_batch_size(cpgd_solver *solver, size_t points)
{
    SET(solver, cpgd__workspace_set_batch(&solver->space, points));
}

cpgd_status cpgd_set_pool(cpgd_solver *solver, cpgd_pool *pool)
{
    RUN(solver, ALONE, cpgd__workspace_set_pool(&solver->space, pool));
}

uint64_t cpgd_count(const cpgd_solver *solver, cpgd_counter counter)
{
    uint64_t total = 0;
    if (!solver || (unsigned)counter >= COUNTERS)
        return 0;
    for (const workspace *space = &solver->space; space; space = space->base)
        for (size_t i = 0; i < space->thread_count; i++)
            total += space->threads[i]->counts[counter];
    return total;
}

cpgd_status cpgd_get_traffic(const cpgd_solver *solver, uint64_t *sums, uint64_t *bytes)
{
    REQUIRE_POINTER(solver);
    const team *t = cpgd__team_of(&solver->space);
    if (sums)
        *sums = t ? t->sums : 0;
    if (bytes)
        *bytes = t ? t->bytes : 0;
    return CPGD_OK;
}

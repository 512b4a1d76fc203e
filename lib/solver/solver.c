/* The life of a solver, and its settings. */
#include "solver/solver.h"

#include "problem/terms.h"
#include "solver/ranks.h"

cpgd_status cpgd__require_size(double value, const char *name)
{
    REQUIRE(!isnan(value), "`%s` is NaN.", name);
    REQUIRE(value >= 0, "`%s` is negative: %g.", name, value);
    REQUIRE(isfinite(value), "`%s` is infinite.", name);
    return CPGD_OK;
}

static cpgd_status check_loss(const cpgd_model *model, const cpgd_loss *loss)
{
    REQUIRE_POINTER(loss);
    REQUIRE(model->features == loss->features, "The model has %zu features but the loss has %zu.",
            model->features, loss->features);
    return CPGD_OK;
}

static void seed_draws(cpgd_solver *solver)
{
    cpgd__seed(&solver->draws, ~solver->seed - 1); /* not the search's sequence */
}

cpgd_status cpgd_solver_new(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss,
                            double lambda, cpgd_solver **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(manifold);
    REQUIRE_POINTER(model);
    TRY(check_loss(model, loss));
    REQUIRE(model->coordinates == manifold->coordinates,
            "The model has %zu coordinates but the manifold has %zu.", model->coordinates,
            manifold->coordinates);
    TRY(cpgd__require_size(lambda, "lambda"));
    cpgd_solver *solver;
    TRY(ALLOCATE(solver, 1));
    solver->tolerance = 1e-6;
    solver->flow_tolerance = 1e-8;
    solver->step_limit = 2000;
    solver->time_limit = INFINITY;
    seed_draws(solver);
    const cpgd_status status = cpgd__problem_start(&solver->problem, manifold, model, loss, lambda);
    if (status == CPGD_OK)
        *out = solver;
    else
        cpgd_solver_free(solver);
    return status;
}

void cpgd_solver_free(cpgd_solver *solver)
{
    if (!solver)
        return;
    solver->abandoned = true;
    if (solver->busy || solver->visits)
        return;
    solver->busy = true; /* against the parts' own `destroy` callbacks */
    cpgd__measure_free(&solver->current);
    cpgd__measure_free(&solver->trial);
    cpgd__measure_free(&solver->valleys);
    cpgd__measure_free(&solver->backup);
    cpgd__problem_end(&solver->problem);
    free(solver);
}

cpgd_status cpgd__enter(cpgd_solver *solver)
{
    REQUIRE_POINTER(solver);
    if (solver->busy)
        return FAIL(CPGD_ERROR_STATE, "A callback may not call the solver that is calling it.");
    solver->busy = true;
    return CPGD_OK;
}

cpgd_status cpgd__leave(cpgd_solver *solver, cpgd_status status)
{
    status = cpgd__leave_together(solver, status);
    cpgd__release(&caller(solver)->scratch, (arena_mark){0});
    solver->busy = false;
    if (!solver->abandoned)
        return cpgd__public(status);
    cpgd_solver_free(solver);
    return FAIL(CPGD_ERROR_STATE, "The solver was freed by one of its own callbacks.");
}

static void restart(cpgd_solver *solver)
{
    solver->course = (course){0};
    solver->problem.shows_kinks = false;
    solver->steps = 0;
    solver->seconds = 0;
    solver->searched = false;
    solver->until_refit = 0;
}

void cpgd__adopt_trial(cpgd_solver *solver)
{
    measure_swap(&solver->current, &solver->trial);
    solver->stride = 0;
    restart(solver);
}

cpgd_status cpgd__open_edit(cpgd_solver *solver)
{
    TRY(cpgd__enter_together(solver));
    const cpgd_status status =
        cpgd__measure_copy(&solver->problem, &solver->backup, &solver->current);
    return status == CPGD_OK ? status : cpgd__leave(solver, status);
}

cpgd_status cpgd__close_edit(cpgd_solver *solver, cpgd_status status)
{
    if (status != CPGD_OK)
        measure_swap(&solver->current, &solver->backup);
    restart(solver);
    return cpgd__leave(solver, status);
}

static cpgd_status problem_changed(cpgd_solver *solver)
{
    solver->current.evaluated = false;
    solver->scale = 0;
    solver->stride = 0;
    restart(solver);
    return CPGD_OK;
}

cpgd_status cpgd_set_lambda(cpgd_solver *solver, double lambda)
{
    TRY(cpgd__require_size(lambda, "lambda"));
    TRY(cpgd__enter(solver));
    solver->problem.lambda = lambda;
    return cpgd__leave(solver, problem_changed(solver));
}

double cpgd_lambda(const cpgd_solver *solver)
{
    return solver ? solver->problem.lambda : NAN;
}

static cpgd_status set_loss(cpgd_solver *solver, cpgd_loss *loss)
{
    TRY(check_loss(solver->problem.model, loss));
    retain(&loss->references);
    cpgd_loss_free(solver->problem.loss);
    solver->problem.loss = loss;
    return problem_changed(solver);
}

cpgd_status cpgd_set_loss(cpgd_solver *solver, cpgd_loss *loss)
{
    RUN(solver, set_loss(solver, loss));
}

static cpgd_status set_terms(cpgd_solver *solver, size_t count, const size_t *starts,
                             const size_t *indices, const double *values)
{
    problem *p = &solver->problem;
    measure *nu = &solver->current;
    terms *made = NULL;
    if (count)
        TRY(cpgd__terms_new(&caller(solver)->scratch, p->features, count, starts, indices, values,
                            &made));
    const cpgd_status status = RESERVE(nu->coefficients, nu->coefficient_capacity, count);
    cpgd__terms_free(status == CPGD_OK ? p->terms : made);
    TRY(status);
    p->terms = made;
    ZERO(nu->coefficients, count);
    return problem_changed(solver);
}

cpgd_status cpgd_set_terms(cpgd_solver *solver, size_t count, const size_t *starts,
                           const size_t *indices, const double *values)
{
    RUN(solver, set_terms(solver, count, starts, indices, values));
}

cpgd_status cpgd_set_tolerance(cpgd_solver *solver, double gap)
{
    REQUIRE(gap > 0 && isfinite(gap), "The tolerance is %g; it must be finite and positive.", gap);
    TRY(cpgd__enter(solver));
    if (gap != solver->tolerance)
        restart(solver);
    solver->tolerance = gap;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_flow_tolerance(cpgd_solver *solver, double tolerance)
{
    REQUIRE(tolerance >= 1e-14 && tolerance <= 0.1,
            "The flow's tolerance is %g; it must be from 1e-14 to 0.1.", tolerance);
    TRY(cpgd__enter(solver));
    solver->flow_tolerance = tolerance;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_step_limit(cpgd_solver *solver, size_t steps)
{
    REQUIRE(steps > 0, "The limit on steps is zero.");
    TRY(cpgd__enter(solver));
    solver->step_limit = steps;
    solver->steps = 0;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_time_limit(cpgd_solver *solver, double seconds)
{
    REQUIRE(seconds > 0, "The limit on time is %g seconds; it must be positive.", seconds);
    TRY(cpgd__enter(solver));
    solver->time_limit = seconds;
    solver->seconds = 0;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_seed(cpgd_solver *solver, uint64_t seed)
{
    TRY(cpgd__enter(solver));
    solver->seed = seed;
    cpgd__seed(&solver->problem.random, seed);
    seed_draws(solver);
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_progress(cpgd_solver *solver, cpgd_progress progress, void *user)
{
    TRY(cpgd__enter(solver));
    solver->progress = progress;
    solver->progress_user = user;
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_cache_limit(cpgd_solver *solver, size_t bytes)
{
    TRY(cpgd__enter(solver));
    solver->problem.cache_limit = bytes;
    cpgd__drop_caches(&solver->problem);
    return cpgd__leave(solver, CPGD_OK);
}

cpgd_status cpgd_set_pool(cpgd_solver *solver, cpgd_pool *pool)
{
    RUN(solver, cpgd__problem_set_pool(&solver->problem, pool));
}

uint64_t cpgd_count(const cpgd_solver *solver, cpgd_counter counter)
{
    uint64_t total = 0;
    for (size_t i = 0; solver && (unsigned)counter < COUNTERS && i < solver->problem.worker_count;
         i++)
        total += solver->problem.workers[i]->counts[counter];
    return total;
}

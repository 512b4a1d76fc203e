/* The life of a solver, the two ends of each call, and changes of its problem. */
#include "solver/handle.h"

#include "linalg/blas.h"

static const solver_settings defaults = {
    .tolerance = 1e-6, .time_limit = INFINITY, .flow_tolerance = 1e-8, .step_limit = 2000};

static cpgd_status check_loss(const cpgd_model *model, const cpgd_loss *loss)
{
    REQUIRE_POINTER(loss);
    const lifting *of = model->amplitudes;
    REQUIRE(!of || model->features == loss->features,
            "There are %zu snapshots of %zu features, but the loss has %zu.", of->snapshots,
            of->samples, loss->features);
    REQUIRE(model->features == loss->features, "The model has %zu features but the loss has %zu.",
            model->features, loss->features);
    return CPGD_OK;
}

cpgd_status cpgd_solver_new(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss,
                            double lambda, cpgd_solver **out)
{
    REQUIRE_OUT(out);
    TRY(require_match(manifold, model));
    TRY(check_loss(model, loss));
    TRY(cpgd__require_size(lambda, "lambda"));
    TRY(cpgd__require_blas());
    cpgd_solver *solver;
    TRY(ALLOCATE(solver, 1));
    retain(&manifold->references);
    retain(&model->references);
    retain(&loss->references);
    solver->problem = problem_from(manifold, model, loss, lambda);
    solver->settings = defaults;
    solver->misfit.bound = INFINITY;
    const cpgd_status status =
        cpgd__workspace_start(&solver->space, &solver->problem, &solver->caller);
    if (status != CPGD_OK) {
        cpgd_solver_free(solver);
        return status;
    }
    *out = solver;
    return cpgd_set_seed(solver, defaults.seed);
}

cpgd_status cpgd_solver_with_amplitudes(cpgd_manifold *manifold, cpgd_model *model, size_t rows,
                                        size_t snapshots, cpgd_numbers numbers, cpgd_loss *loss,
                                        double lambda, cpgd_solver **out)
{
    REQUIRE_OUT(out);
    TRY(require_match(manifold, model));
    OWNED(manifold) *lifted_manifold = NULL;
    OWNED(model) *lifted_model = NULL;
    TRY(cpgd__lift((lifting){manifold, model, rows, snapshots, .numbers = numbers},
                   &lifted_manifold, &lifted_model));
    return cpgd_solver_new(lifted_manifold, lifted_model, loss, lambda, out);
}

cpgd_status cpgd__solver_like(const cpgd_solver *pattern, cpgd_model *model, cpgd_solver **out)
{
    const problem *p = &pattern->problem;
    TRY(cpgd_solver_new(p->manifold, model, p->loss, p->lambda, out));
    cpgd_solver *solver = *out;
    measure *nu = &solver->current;
    TRY(RESERVE(nu->coefficients, nu->coefficient_capacity, term_count(p)));
    ZERO(nu->coefficients, term_count(p));
    solver->problem = with_terms(solver->problem, p->terms);
    solver->settings = pattern->settings;
    solver->settings.progress = NULL;
    TRY(cpgd_set_seed(solver, pattern->settings.seed));
    TRY(cpgd_set_cache_limit(solver, pattern->space.cache_limit));
    TRY(cpgd_set_batch_size(solver, pattern->space.batch));
    return cpgd_set_pool(solver, pattern->space.pool);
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
    cpgd__measure_free(&solver->before.measure);
    cpgd__search_free(&solver->search);
    newton_free(&solver->newton);
    survey_free(&solver->survey);
    cpgd__workspace_end(&solver->space);
    cpgd__terms_free(solver->terms);
    cpgd_loss_free(solver->problem.loss);
    cpgd_model_free(solver->problem.model);
    cpgd__constraints_free(solver->constraints);
    cpgd_manifold_free(solver->problem.manifold);
    free(solver);
}

const problem *cpgd__problem_of(const cpgd_solver *solver)
{
    return &solver->problem;
}

const solver_settings *cpgd__settings_of(const cpgd_solver *solver)
{
    return &solver->settings;
}

const measure *cpgd__measure_of(const cpgd_solver *solver)
{
    return &solver->current;
}

cpgd_loss *cpgd__given_loss(const cpgd_solver *solver)
{
    return solver->constraints ? solver->constraints->lagrangian.base : solver->problem.loss;
}

cpgd_status cpgd__require_unconstrained(const cpgd_solver *solver, const char *name)
{
    REQUIRE_POINTER(solver);
    if (is_constrained(&solver->problem) || solver->misfit.bound < INFINITY)
        return FAIL(CPGD_ERROR_STATE, "%s needs a problem without constraints.", name);
    return CPGD_OK;
}

cpgd_status cpgd__require_masses(const cpgd_solver *solver, const char *name)
{
    REQUIRE_POINTER(solver);
    if (solver->problem.model->amplitudes)
        return FAIL(CPGD_ERROR_STATE, "%s needs atoms with plain masses, not amplitudes.", name);
    return CPGD_OK;
}

worker *cpgd__caller(cpgd_solver *solver)
{
    return &solver->caller;
}

cpgd_status cpgd__refresh_solver(cpgd_solver *solver)
{
    return cpgd__refresh(&solver->caller, &solver->current);
}

void cpgd__restart(cpgd_solver *solver)
{
    solver->automatic = (automatic_state){0};
    solver->loop.until_refit = 0;
}

void cpgd__adopt_trial(cpgd_solver *solver)
{
    measure_swap(&solver->current, &solver->trial);
    cpgd__hold_mass(&solver->problem, &solver->current);
    solver->loop.stride = 0;
    cpgd__restart(solver);
}

cpgd_status cpgd__take_checkpoint(cpgd_solver *solver)
{
    checkpoint *before = &solver->before;
    if (before->is_taken)
        return CPGD_OK;
    TRY(cpgd__measure_copy(&solver->problem, &before->measure, &solver->current));
    *before =
        (checkpoint){true, before->measure, solver->automatic, solver->loop, solver->search.random};
    return CPGD_OK;
}

/* What was derived from the measure goes, also on a rank that could not take its checkpoint. */
static void roll_back(cpgd_solver *solver)
{
    checkpoint *before = &solver->before;
    if (before->is_taken) {
        measure_swap(&solver->current, &before->measure);
        solver->automatic = before->automatic;
        solver->loop = before->loop;
        solver->search.random = before->search_random;
    }
    solver->current.evaluated = solver->automatic.certified = false;
    solver->search.scale = 0;
}

static common_state common_state_of(const cpgd_solver *solver)
{
    return (common_state){&solver->current, solver->settings.tolerance, solver->settings.seed,
                          solver->settings.skips_proof};
}

cpgd_status cpgd__enter(cpgd_solver *solver, call_kind kind)
{
    REQUIRE_POINTER(solver);
    if (solver->busy)
        return FAIL(CPGD_ERROR_STATE, "A callback may not call the solver that is calling it.");
    solver->busy = true;
    solver->call = kind;
    if (kind == ALONE)
        return CPGD_OK;
    cpgd_status status = cpgd__open_collective(&solver->caller, common_state_of(solver));
    /* Another rank may fail when this one has already finished. */
    if (status == CPGD_OK && (kind == EDIT || cpgd__team_of(&solver->space)))
        status = cpgd__take_checkpoint(solver);
    return status == CPGD_OK ? status : cpgd__leave(solver, status);
}

cpgd_status cpgd__leave(cpgd_solver *solver, cpgd_status status)
{
    if (solver->abandoned)
        status = FAIL(CPGD_ERROR_STATE, "The solver was freed by one of its own callbacks.");
    const bool collective =
        cpgd__close_collective(&solver->caller, common_state_of(solver), &status);
    if (status != CPGD_OK && (collective || solver->before.is_taken))
        roll_back(solver);
    else if (status == CPGD_OK && solver->call == EDIT)
        cpgd__restart(solver);
    cpgd__release(solver->caller.scratch, (arena_mark){0});
    solver->busy = solver->before.is_taken = false;
    if (solver->abandoned)
        cpgd_solver_free(solver);
    return cpgd__public(status);
}

void cpgd__replace_problem(cpgd_solver *solver, problem other)
{
    solver->problem = other;
    cpgd__hold_mass(&other, &solver->current);
    solver->current.evaluated = false;
    solver->search.scale = 0;
    solver->loop.stride = 0;
    cpgd__restart(solver);
}

cpgd_status cpgd_set_lambda(cpgd_solver *solver, double lambda)
{
    TRY(cpgd__require_size(lambda, "lambda"));
    TRY(cpgd__enter(solver, ALONE));
    cpgd__replace_problem(solver, with_lambda(solver->problem, lambda));
    return cpgd__leave(solver, CPGD_OK);
}

static cpgd_status set_loss(cpgd_solver *solver, cpgd_loss *loss)
{
    constraints *bounds = solver->constraints;
    TRY(check_loss(bounds ? bounds->stack.phi : solver->problem.model, loss));
    if (bounds)
        TRY(cpgd__constraints_set_loss(bounds, loss, &loss));
    else
        retain(&loss->references);
    cpgd_loss_free(solver->problem.loss);
    cpgd__replace_problem(solver, with_loss(solver->problem, loss));
    return CPGD_OK;
}

cpgd_status cpgd_set_loss(cpgd_solver *solver, cpgd_loss *loss)
{
    RUN(solver, ALONE, set_loss(solver, loss));
}

static cpgd_status set_terms(cpgd_solver *solver, const term_rows *b)
{
    measure *nu = &solver->current;
    terms *made = NULL;
    if (solver->constraints)
        return FAIL(CPGD_ERROR_STATE, "Unpenalised terms must be set before the constraints.");
    TRY(b->count ? cpgd__terms_new(solver->caller.scratch, b, &made) : CPGD_OK);
    const cpgd_status status = RESERVE(nu->coefficients, nu->coefficient_capacity, b->count);
    cpgd__terms_free(status == CPGD_OK ? solver->terms : made);
    TRY(status);
    solver->terms = made;
    ZERO(nu->coefficients, b->count);
    cpgd__replace_problem(solver, with_terms(solver->problem, made));
    return CPGD_OK;
}

cpgd_status cpgd__set_terms(cpgd_solver *solver, const term_rows *b)
{
    RUN(solver, ALONE, set_terms(solver, b));
}

cpgd_status cpgd_set_terms(cpgd_solver *solver, size_t count, const size_t *starts,
                           const size_t *indices, const double *values)
{
    RUN(solver, ALONE,
        set_terms(solver, &(term_rows){solver->problem.features, count, starts, indices,
                                       .values = values}));
}

cpgd_status cpgd_set_ranks(cpgd_solver *solver, size_t rank, size_t ranks, cpgd_sum sum, void *user)
{
    team t;
    TRY(cpgd__team_start(&t, rank, ranks, sum, user));
    cpgd_status status = cpgd__require_made(solver, "solver");
    if (status == CPGD_OK) {
        TRY(cpgd__enter(solver, ALONE));
        status = solver->constraints
                     ? FAIL(CPGD_ERROR_STATE, "Constraints cannot be spread over ranks.")
                     : cpgd__join_ranks(&solver->caller, &t, common_state_of(solver));
    }
    if (status == CPGD_OK) {
        cpgd__seed(&solver->search.random, solver->settings.seed);
        cpgd__replace_problem(solver, solver->problem);
    } else {
        status = cpgd__team_finish(&t, status);
    }
    free(t.buffer);
    return solver ? cpgd__leave(solver, status) : status;
}

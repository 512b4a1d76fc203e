/* The public calls that set constraints and read their multipliers. */
#include "solver/handle.h"

enum { ARRAYS = 7 }; /* that have an entry for each bounded feature */

void cpgd__constraints_free(constraints *self)
{
    if (!self)
        return;
    cpgd_loss_free(self->lagrangian.base);
    cpgd_model_free(self->stack.phi);
    cpgd_model_free(self->stack.psi);
    free(self->stack.mixing);
    free(self->unmixing);
    free(self->sizes);
    free(self);
}

static cpgd_status require_apart(bool has_misfit_bound, bool has_others)
{
    return has_misfit_bound && has_others
               ? FAIL(CPGD_ERROR_STATE, "A bound on the misfit does not go with other constraints.")
               : CPGD_OK;
}

static cpgd_status set_total_mass(cpgd_solver *solver, double mass)
{
    TRY(require_apart(solver->misfit.bound<INFINITY, mass> 0));
    cpgd__replace_problem(solver, with_total_mass(solver->problem, mass));
    return CPGD_OK;
}

cpgd_status cpgd_set_total_mass(cpgd_solver *solver, double mass)
{
    TRY(cpgd__require_size(mass, "mass"));
    RUN(solver, ALONE, set_total_mass(solver, mass));
}

static cpgd_status set_misfit_bound(cpgd_solver *solver, double bound)
{
    TRY(require_apart(bound < INFINITY, is_constrained(&solver->problem)));
    solver->misfit.bound = bound;
    cpgd__restart(solver);
    return CPGD_OK;
}

cpgd_status cpgd_set_misfit_bound(cpgd_solver *solver, double bound)
{
    REQUIRE(bound > -INFINITY, "`bound` is %g; it must be finite or INFINITY.", bound);
    RUN(solver, ALONE, set_misfit_bound(solver, bound));
}

cpgd_status cpgd__constraints_set_loss(constraints *self, cpgd_loss *base, cpgd_loss **out)
{
    cpgd_loss *old = self->lagrangian.base;
    self->lagrangian.base = base;
    const cpgd_status status = cpgd__loss_augmented(&self->lagrangian, out);
    if (status != CPGD_OK) {
        self->lagrangian.base = old;
        return status;
    }
    retain(&base->references);
    cpgd_loss_free(old);
    return CPGD_OK;
}

/* The parts of a solver that constraints replace. Each is owned, and may be NULL. */
typedef struct posing {
    constraints *constraints;
    cpgd_model *model;
    cpgd_loss *loss;
    terms *terms;
    workspace space;
} posing;

static void free_posing(posing *self)
{
    cpgd__workspace_end(&self->space);
    cpgd__terms_free(self->terms);
    cpgd_loss_free(self->loss);
    cpgd_model_free(self->model);
    cpgd__constraints_free(self->constraints);
}

static cpgd_status check_bounds(size_t count, const double *lower, const double *upper)
{
    for (size_t k = 0; k < count; k++) {
        const double low = lower ? lower[k] : -INFINITY, high = upper ? upper[k] : INFINITY;
        REQUIRE(low <= high && low < INFINITY && high > -INFINITY,
                "No number lies from `lower[%zu]`, %g, to `upper[%zu]`, %g.", k, low, k, high);
    }
    return CPGD_OK;
}

static cpgd_status new_constraints(const problem *given, size_t count, constraints **out)
{
    TRY(ALLOCATE(*out, 1));
    constraints *self = *out;
    TRY(ALLOCATE(self->sizes, size_product(ARRAYS, count)));
    double *arrays = self->sizes;
    self->proof = arrays + count;
    self->positive = arrays + 6 * count;
    self->lagrangian = (lagrangian){.count = count,
                                    arrays + 2 * count,
                                    arrays + 3 * count,
                                    arrays + 4 * count,
                                    .penalty = 1,
                                    arrays + 5 * count};
    retain(&given->model->references);
    self->stack = (stack){given->manifold, .phi = given->model};
    return CPGD_OK;
}

static cpgd_status pose_bounds(const problem *given, cpgd_model *psi, const double *lower,
                               const double *upper, posing *out)
{
    const size_t count = psi ? psi->features : given->features;
    REQUIRE(!psi || !given->model->amplitudes, "With amplitudes, `psi` must be NULL.");
    TRY(psi ? require_match(given->manifold, psi) : CPGD_OK);
    TRY(check_bounds(count, lower, upper));
    TRY(new_constraints(given, count, &out->constraints));
    TRY(cpgd__scale_constraints(given, psi, lower, upper, out->constraints));
    TRY(cpgd__constraints_set_loss(out->constraints, given->loss, &out->loss));
    return out->constraints->stack.psi ? cpgd__model_stacked(&out->constraints->stack, &out->model)
                                       : CPGD_OK;
}

/* Fills in what the bounds left as it was given, and a workspace like the solver's. */
static cpgd_status complete_posing(cpgd_solver *solver, const problem *given, posing *next)
{
    if (!next->model)
        retain(&(next->model = given->model)->references);
    if (!next->loss)
        retain(&(next->loss = given->loss)->references);
    if (given->terms)
        TRY(cpgd__terms_copy(solver->caller.scratch, given->terms, given->features,
                             next->model->features, &next->terms));
    const problem p = problem_from(given->manifold, next->model, next->loss, given->lambda);
    TRY(cpgd__workspace_start(&next->space, &p, &(worker){0}));
    cpgd__workspace_set_cache_limit(&next->space, solver->space.cache_limit);
    cpgd__workspace_set_batch(&next->space, solver->space.batch);
    for (size_t k = 0; k < COUNTERS; k++)
        next->space.threads[0]->counts[k] = cpgd_count(solver, (cpgd_counter)k);
    return cpgd__workspace_set_pool(&next->space, solver->space.pool);
}

/* Leaves the solver's old parts in `next`. No measure may keep room for the old features. */
static void exchange(cpgd_solver *solver, posing *next)
{
    const problem old = solver->problem;
    const posing before = {solver->constraints, old.model, old.loss, solver->terms, solver->space};
    problem p =
        with_terms(problem_from(old.manifold, next->model, next->loss, old.lambda), next->terms);
    p.scale = next->constraints ? MAX(old.lambda, 1) : 0;
    solver->constraints = next->constraints;
    solver->terms = next->terms;
    solver->space = next->space;
    solver->caller.own = solver->space.threads[0];
    solver->caller.scratch = &solver->caller.own->scratch;
    *next = before;
    measure *const measures[] = {&solver->current,        &solver->trial,
                                 &solver->before.measure, &solver->newton.aside,
                                 &solver->survey.trial,   &solver->survey.scout};
    for (size_t k = 0; k < sizeof measures / sizeof(measure *); k++)
        free(hand_over(&measures[k]->f));
    cpgd__replace_problem(solver, with_total_mass(p, old.total_mass));
}

static cpgd_status set_constraints(cpgd_solver *solver, cpgd_model *psi, const double *lower,
                                   const double *upper)
{
    const problem *p = &solver->problem;
    cpgd_model *model = solver->constraints ? solver->constraints->stack.phi : p->model;
    const problem given =
        with_terms(problem_from(p->manifold, model, cpgd__given_loss(solver), p->lambda), p->terms);
    if (!lower && !upper && !solver->constraints)
        return CPGD_OK;
    if (cpgd__team_of(&solver->space))
        return FAIL(CPGD_ERROR_STATE, "Constraints cannot be spread over ranks.");
    TRY(require_apart(solver->misfit.bound < INFINITY, true));
    SCOPED(free_posing) posing next = {0};
    TRY(lower || upper ? pose_bounds(&given, psi, lower, upper, &next) : CPGD_OK);
    TRY(complete_posing(solver, &given, &next));
    exchange(solver, &next);
    if (solver->constraints)
        cpgd__set_penalty(solver);
    return CPGD_OK;
}

cpgd_status cpgd_set_constraints(cpgd_solver *solver, cpgd_model *psi, const double *lower,
                                 const double *upper)
{
    RUN(solver, ALONE, set_constraints(solver, psi, lower, upper));
}

static cpgd_status get_multipliers(cpgd_solver *solver, size_t capacity, double *multipliers,
                                   double *of_mass)
{
    const constraints *self = solver->constraints;
    const measure *nu = &solver->current;
    const size_t count = self ? self->lagrangian.count : 0;
    const bool is_proof = self && solver->automatic.outcome == CPGD_INFEASIBLE;
    REQUIRE_CAPACITY(capacity, count, "multipliers");
    REQUIRE(multipliers || !count, "`multipliers` is NULL.");
    TRY(cpgd__refresh_solver(solver));
    SCRATCH(solver->caller.scratch, double, own, count);
    for (size_t k = 0; k < count; k++)
        own[k] = is_proof
                     ? self->proof[k]
                     : bound_term_at(&self->lagrangian, k, nu->f[self->lagrangian.first + k]).slope;
    if (count && self->stack.psi)
        cpgd__mix(&self->stack, true, 1, own, multipliers, count);
    else
        COPY(multipliers, own, count);
    if (of_mass)
        *of_mass = is_proof ? self->proof_of_mass : nu->level - solver->problem.lambda;
    return CPGD_OK;
}

cpgd_status cpgd_get_multipliers(cpgd_solver *solver, size_t capacity, double *multipliers,
                                 double *of_mass)
{
    RUN(solver, TOGETHER, get_multipliers(solver, capacity, multipliers, of_mass));
}

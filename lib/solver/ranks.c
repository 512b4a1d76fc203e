/* Joining a solver to other ranks, and the two ends of each collective call. */
#include "solver/ranks.h"

#include "loss/log_likelihood.h"
#include "problem/terms.h"

static void expect_state(team *t, const cpgd_solver *solver)
{
    const problem *p = &solver->problem;
    const measure *nu = &solver->current;
    EXPECT(t, p->lambda, solver->tolerance, (double)solver->seed, (double)term_count(p));
    cpgd__team_expect(t, nu->count, nu->masses);
    cpgd__team_expect(t, nu->count * p->coordinates, nu->points);
}

/* Drops all that was derived from the features, and makes `nu` the present measure. */
static void start_from(cpgd_solver *solver, measure *nu, bool keep_resolution)
{
    problem *p = &solver->problem;
    if (!keep_resolution) {
        free(p->lengths);
        p->lengths = p->spans = NULL;
        cpgd__drop_caches(p);
    }
    measure_swap(&solver->trial, nu);
    solver->trial.evaluated = false;
    cpgd__adopt_trial(solver);
    solver->scale = 0;
}

/* Refuses the parts that took a scale from this rank's samples alone. */
static cpgd_status check_shard(const team *t, const problem *p)
{
    REQUIRE(t->size == 1 || !cpgd__loss_is_mean(p->loss),
            "This log-likelihood is a mean over one rank's samples. Use cpgd_mixture_join, or "
            "weight it by the rank's share of all counts.");
    REQUIRE(t->size == 1 || !p->terms || !p->terms->is_relative,
            "A trend or a background is laid out over one rank's samples. Give the common terms "
            "with cpgd_set_terms.");
    return CPGD_OK;
}

cpgd_status cpgd__enter_together(cpgd_solver *solver)
{
    TRY(cpgd__enter(solver));
    const problem *p = &solver->problem;
    shard *s = p->shard;
    if (!s)
        return CPGD_OK;
    s->open = true;
    s->team.digest = 0;
    s->team.failure = CPGD_OK;
    s->team.late = false;
    expect_state(&s->team, solver);
    s->random = p->random;
    s->draws = solver->draws;
    s->stride = solver->stride;
    s->resolved = p->lengths;
    cpgd_status status = cpgd__measure_copy(p, &s->measure, &solver->current);
    s->saved = status == CPGD_OK;
    status = s->saved ? check_shard(&s->team, p) : status;
    return status == CPGD_OK ? status : cpgd__leave(solver, status);
}

cpgd_status cpgd__leave_together(cpgd_solver *solver, cpgd_status status)
{
    shard *s = solver->problem.shard;
    if (!s || !s->open)
        return status;
    if (solver->abandoned)
        status = FAIL(CPGD_ERROR_STATE, "The solver was freed by one of its own callbacks.");
    expect_state(&s->team, solver);
    status = cpgd__team_finish(&s->team, status);
    s->open = false;
    if (status != CPGD_OK) {
        start_from(solver, s->saved ? &s->measure : &solver->current, s->resolved);
        solver->problem.random = s->random;
        solver->draws = s->draws;
        solver->stride = s->stride;
    }
    return status;
}

cpgd_status cpgd__count_votes(cpgd_solver *solver, double *votes)
{
    RUN_TOGETHER(solver, TOTAL(caller(solver), CPGD_OK, {votes, 1}));
}

cpgd_status cpgd__require_made(const void *object, const char *name)
{
    REQUIRE(object, "`%s` is NULL. Last error: %s", name, cpgd_last_error());
    return CPGD_OK;
}

/* What decides the course of a search. */
static cpgd_status compare_parts(team *t, const problem *p)
{
    const cpgd_manifold *m = p->manifold;
    const cpgd_model_ops *ops = &p->model->ops;
    t->subject = "their manifolds";
    EXPECT(t, (double)m->dimension, (double)m->coordinates, m->is_signed, m->has_walls);
    for (size_t k = 0; k < m->coordinates; k++)
        EXPECT(t, m->axes[k].kind, m->axes[k].lower + 0., m->axes[k].upper + 0.);
    TRY(cpgd__exchange(t, CPGD_OK, 0, NULL));
    t->subject = "the epochs of their sinusoids, which are the means of their own times";
    EXPECT(t, p->model->epoch);
    TRY(cpgd__exchange(t, CPGD_OK, 0, NULL));
    t->subject = "which of resolution, hessian, scan, bound and CPGD_NONSMOOTH their models have";
    EXPECT(t, !ops->resolution, !ops->hessian, !ops->scan, !ops->bound,
           !(ops->flags & CPGD_NONSMOOTH));
    return cpgd__exchange(t, CPGD_OK, 0, NULL);
}

static cpgd_status join(team *t, cpgd_solver *solver, shard **made)
{
    problem *p = &solver->problem;
    TRY(check_shard(t, p));
    TRY(ALLOCATE(*made, 1));
    TRY(compare_parts(t, p));
    t->subject = "their calls, particles, lambda, tolerance, seed or number of terms";
    expect_state(t, solver);
    double totals[2] = {(double)p->features, !has_reach(p->model)};
    TRY(cpgd__exchange(t, CPGD_OK, SLICES({totals, 2})));
    TRY(cpgd__team_finish(t, CPGD_OK));
    cpgd__shard_free(p->shard);
    p->shard = *made;
    p->shard->team = (team){t->rank, t->size, t->sum, t->user, .subject = t->subject};
    *made = NULL;
    p->all_features = (size_t)totals[0];
    p->is_local = totals[1] == 0;
    cpgd__seed(&p->random, solver->seed);
    start_from(solver, &solver->current, false);
    solver->stride = 0;
    return CPGD_OK;
}

cpgd_status cpgd_set_ranks(cpgd_solver *solver, size_t rank, size_t ranks, cpgd_sum sum, void *user)
{
    team t;
    shard *made = NULL;
    TRY(cpgd__team_start(&t, rank, ranks, sum, user));
    cpgd_status status = cpgd__require_made(solver, "solver");
    if (status == CPGD_OK) {
        TRY(cpgd__enter(solver));
        status = join(&t, solver, &made);
    }
    if (status != CPGD_OK)
        status = cpgd__team_finish(&t, status);
    free(made);
    free(t.buffer);
    return solver ? cpgd__leave(solver, status) : status;
}

cpgd_status cpgd_get_traffic(const cpgd_solver *solver, uint64_t *sums, uint64_t *bytes)
{
    REQUIRE_POINTER(solver);
    const shard *s = solver->problem.shard;
    if (sums)
        *sums = s ? s->team.sums : 0;
    if (bytes)
        *bytes = s ? s->team.bytes : 0;
    return CPGD_OK;
}

#include "evaluate/ranks.h"

#include "evaluate/table.h"
#include "evaluate/total.h"

static void expect_state(team *t, const problem *p, common_state state)
{
    EXPECT(t, p->lambda, p->total_mass, state.tolerance, (double)state.seed, state.skips_proof,
           (double)term_count(p));
    cpgd__team_expect(t, state.nu->count, state.nu->masses);
    cpgd__team_expect(t, state.nu->count * p->coordinates, state.nu->points);
}

static void drop_derived(workspace *space)
{
    free(space->lengths);
    space->lengths = space->spans = NULL;
    cpgd__table_free(space->table);
    space->table = NULL;
    cpgd__drop_caches(space);
    if (space->base)
        drop_derived(space->base);
}

/* Refuses the parts that took a scale from this rank's samples alone. */
static cpgd_status check_shareable(const team *t, const problem *p)
{
    REQUIRE(t->size == 1 || !p->loss->unshareable, "%s", p->loss->unshareable);
    REQUIRE(t->size == 1 || !p->terms || !p->terms->unshareable, "%s", p->terms->unshareable);
    return CPGD_OK;
}

/* What decides the steps of a search. */
static cpgd_status compare_parts(team *t, const problem *p)
{
    const lifting *of = p->model->amplitudes;
    const cpgd_manifold *m = p->manifold;
    const cpgd_model *model = physical_model(p);
    const cpgd_model_ops *ops = &model->ops;
    t->subject = "their manifolds";
    EXPECT(t, (double)m->dimension, (double)m->coordinates, m->is_signed, m->traits & HAS_WALLS);
    for (size_t k = 0; k < m->coordinates; k++)
        EXPECT(t, m->axes[k].kind, m->axes[k].lower + 0., m->axes[k].upper + 0.);
    TRY(cpgd__exchange(t, CPGD_OK, 0, NULL));
    t->subject = model->origin_name ? model->origin_name : "their models";
    EXPECT(t, model->origin, of ? (double)of->rows : 0, of ? (double)of->numbers : 0);
    TRY(cpgd__exchange(t, CPGD_OK, 0, NULL));
    t->subject = "which of phi, adjoint, resolution, hessian, scan, bound and CPGD_NONSMOOTH their "
                 "models have";
    EXPECT(t, !ops->resolution, !ops->hessian, !ops->scan, !ops->bound, p->has_kinks, !ops->phi,
           !ops->adjoint, !model->runs);
    return cpgd__exchange(t, CPGD_OK, 0, NULL);
}

cpgd_status cpgd__join_ranks(worker *w, team *t, common_state state)
{
    const problem *p = w->problem;
    workspace *space = w->space;
    TRY(check_shareable(t, p));
    TRY(compare_parts(t, p));
    t->subject =
        "their calls, particles, lambda, total mass, tolerance, proof, seed or number of terms";
    expect_state(t, p, state);
    workspace *base = space->base ? space->base : space;
    double totals[3] = {(double)p->features, !has_reach(base->model),
                        (double)base->model->features};
    TRY(cpgd__exchange(t, CPGD_OK, SLICES({totals, 3})));
    ranks *made = NULL;
    const cpgd_status status = cpgd__team_finish(t, ALLOCATE(made, 1));
    cpgd__ranks_free(status == CPGD_OK ? space->ranks : made);
    TRY(status);
    space->ranks = base->ranks = made;
    made->team = (team){t->rank, t->size, t->sum, t->user, .subject = t->subject};
    space->all_features = (size_t)totals[0];
    base->all_features = (size_t)totals[2];
    space->is_sparse = space->has_reach = base->is_sparse = base->has_reach = totals[1] == 0;
    drop_derived(space);
    return CPGD_OK;
}

cpgd_status cpgd__open_collective(worker *w, common_state state)
{
    ranks *self = w->space->ranks;
    if (!self)
        return CPGD_OK;
    self->open = true;
    self->team.digest = 0;
    self->team.failure = CPGD_OK;
    self->team.late = false;
    expect_state(&self->team, w->problem, state);
    return check_shareable(&self->team, w->problem);
}

bool cpgd__close_collective(worker *w, common_state state, cpgd_status *status)
{
    ranks *self = w->space->ranks;
    if (!self || !self->open)
        return false;
    expect_state(&self->team, w->problem, state);
    *status = cpgd__team_finish(&self->team, *status);
    self->open = false;
    if (*status != CPGD_OK)
        drop_derived(w->space);
    return true;
}

cpgd_status cpgd__on_any_rank(worker *w, size_t count, double *flags)
{
    return TOTAL(w, CPGD_OK, {flags, count});
}

const team *cpgd__team_of(const workspace *space)
{
    return space->ranks ? &space->ranks->team : NULL;
}

cpgd_status cpgd__require_made(const void *object, const char *name)
{
    REQUIRE(object, "`%s` is NULL. Last error: %s", name, cpgd_last_error());
    return CPGD_OK;
}

/* The problems of a family, one for each value of its parameters. */
#include "inference/shared.h"

enum { POLISH_STEPS = 12 };
static const double polished_share = 1e-3; /* of lambda, which is about three deviations of J' */
static const double accuracy =
    1e-9; /* of K and of its ridge, since a difference is taken from it */

cpgd_status cpgd__family_model(const model_family *family, const double *parameters,
                               cpgd_model **out)
{
    const problem *p = cpgd__problem_of(family->pattern);
    cpgd_model *made = NULL;
    TRY(cpgd__callback_status(family->make(family->user, parameters, &made), "the model's maker"));
    *out = made;
    if (!made)
        return FAIL(CPGD_ERROR_NUMERIC, "The model's maker did not write its output.");
    REQUIRE(
        made->coordinates == p->coordinates && made->features == p->features,
        "The model's maker gave %zu coordinates and %zu features, for a solver with %zu and %zu.",
        made->coordinates, made->features, p->coordinates, p->features);
    return CPGD_OK;
}

cpgd_status cpgd__family_solver(const model_family *family, const double *parameters,
                                cpgd_solver **out)
{
    OWNED(model) *model = NULL;
    TRY(cpgd__family_model(family, parameters, &model));
    return cpgd__solver_like(family->pattern, model, out);
}

cpgd_status cpgd__member_open(model_family *family, const double *parameters, member *m)
{
    TRY(cpgd__family_solver(family, parameters, &m->solver));
    m->problem = with_lambda(*cpgd__problem_of(m->solver), 0);
    m->worker = view_of(cpgd__caller(m->solver), &m->problem);
    m->worker.deadline = family->deadline;
    m->worker.stop = &family->stop;
    TRY(cpgd__check_time(&m->worker));
    return cpgd__resolve(&m->worker);
}

void cpgd__member_close(member *m)
{
    newton_free(&m->newton);
    cpgd__measure_free(&m->trial);
    cpgd_solver_free(m->solver);
}

cpgd_status cpgd__member_polish(member *m, double lambda, measure *nu)
{
    newton_run run = {polished_share * lambda, .steps = POLISH_STEPS};
    const arena_mark mark = mark_of(m->worker.scratch);
    nu->evaluated = false;
    TRY(cpgd__refresh(&m->worker, nu));
    TRY(nu->count ? cpgd__polish(&m->worker, &m->newton, nu, &m->trial, &run) : CPGD_OK);
    TRY(cpgd__refresh(&m->worker, nu));
    cpgd__release(m->worker.scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__member_system(member *m, const measure *nu, newton_system *s)
{
    worker *w = &m->worker;
    *s = (newton_system){atoms_of(nu), .matrix = &m->newton.matrix};
    TRY(cpgd__local_frames(w, &s->at));
    TRY(cpgd__system_build(w, nu, nu->variation, accuracy, s));
    TRY(cpgd__system_plan(w, s));
    for (size_t e = 0; e < nu->count * s->width; e++) {
        s->held[e] = NAN;
        s->ridge[e] = accuracy * system_block(s, e / s->width)[e % s->width * (s->width + 1)];
        s->factor.diagonal[e] = s->ridge[e];
    }
    return CPGD_OK;
}

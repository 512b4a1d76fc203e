#include "step/focus.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "evaluate/ranks.h"
#include "manifold/neighbours.h"

enum { FEWEST_ATOMS = 32 };

double cpgd__violation(const problem *p, const measure *nu, const local *all, size_t i)
{
    double worst = fabs(nu->variation[i]);
    for (size_t a = 0; a < p->dimension; a++)
        worst = MAX(worst, fabs(all->slopes[i * p->dimension + a]));
    return worst;
}

cpgd_status cpgd__mark_unsettled(worker *w, const measure *nu, const local *all, double target,
                                 double tolerance, double share, bool *marks)
{
    const problem *p = w->problem;
    SCRATCH(&w->scratch, bool, violates, nu->count);
    SCRATCH(&w->scratch, double, radii, p->coordinates);
    size_t count = 0;
    for (size_t i = 0; i < nu->count; i++) {
        marks[i] = violates[i] = cpgd__violation(p, nu, all, i) > 0.3 * target;
        count += marks[i];
    }
    if (!is_local(p) || (double)count > share * (double)nu->count) {
        memset(marks, true, nu->count);
        return CPGD_OK;
    }
    neighbours near;
    TRY(cpgd__reach(w, tolerance, radii));
    TRY(cpgd__neighbours(w, nu->count, nu->points, radii, &near));
    for (size_t e = 0; e < 2 * near.count; e++)
        marks[near.pairs[e]] |= violates[near.pairs[e ^ 1]];
    return CPGD_OK;
}

cpgd_status cpgd__focus(worker *w, measure *nu, double target, measure *rest)
{
    problem *p = w->problem;
    rest->count = 0;
    /* A change of the unpenalised terms would unsettle the rest. */
    if (!is_local(p) || p->terms || nu->count < FEWEST_ATOMS)
        return CPGD_OK;
    local all = {nu->count, nu->points, nu->masses, .gradients = nu->gradients};
    SCRATCH(&w->scratch, bool, near, nu->count);
    SCRATCH(&w->scratch, bool, far, nu->count);
    TRY(cpgd__local_frames(w, &all));
    TRY(cpgd__mark_unsettled(w, nu, &all, target, 1e-6, 0.25, near));
    size_t count = 0;
    for (size_t i = 0; i < nu->count; i++) {
        far[i] = !near[i];
        count += near[i];
    }
    if (!count || 2 * count > nu->count)
        return CPGD_OK;
    SCRATCH(&w->scratch, double, frozen, p->features);
    TRY(cpgd__measure_copy(p, rest, nu));
    cpgd__measure_filter(p, rest, far);
    cpgd__measure_filter(p, nu, near);
    TRY(AGREE(w, cpgd__forward(w, nu->count, nu->points, nu->masses, frozen)));
    for (size_t k = 0; k < p->features; k++)
        frozen[k] = nu->f[k] - frozen[k];
    p->frozen = frozen;
    return cpgd__evaluate(w, nu);
}

/* `rest` had room for all atoms, and a run of steps adds none. */
void cpgd__unfocus(problem *p, measure *nu, measure *rest)
{
    p->frozen = NULL;
    if (!rest->count)
        return;
    COPY(rest->points + rest->count * p->coordinates, nu->points, nu->count * p->coordinates);
    COPY(rest->masses + rest->count, nu->masses, nu->count);
    COPY(rest->damping + rest->count, nu->damping, nu->count);
    rest->count += nu->count;
    rest->evaluated = false;
    measure_swap(nu, rest);
    rest->count = 0;
}

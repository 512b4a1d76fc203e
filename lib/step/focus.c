#include "step/focus.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"

enum { FEWEST_ATOMS = 32 };

static const double near_target = 0.3; /* an atom this near could be pushed over by a neighbour */
/* Atoms are set aside if at most this share is unsettled, and if they interact less than this with
 * any of those. */
static const double unsettled_share = 0.25, aside_tolerance = 1e-6;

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
    SCRATCH(w->scratch, bool, violates, nu->count);
    SCRATCH(w->scratch, double, radii, p->coordinates);
    size_t count = 0;
    for (size_t i = 0; i < nu->count; i++) {
        marks[i] = violates[i] = cpgd__violation(p, nu, all, i) > near_target * target;
        count += marks[i];
    }
    if (!w->space->has_reach || (double)count > share * (double)nu->count) {
        memset(marks, true, nu->count);
        return CPGD_OK;
    }
    neighbours near;
    TRY(cpgd__reach(w, tolerance, radii));
    TRY(cpgd__neighbours((geometry){p->manifold, radii, w->scratch}, 1, nu->count, nu->points,
                         &near));
    for (size_t e = 0; e < 2 * near.count; e++)
        marks[near.pairs[e]] |= violates[near.pairs[e ^ 1]];
    return CPGD_OK;
}

cpgd_status cpgd__focus(worker *w, measure *nu, double target, measure *rest, const double **offset)
{
    const problem *p = w->problem;
    rest->count = 0;
    /* A change of the unpenalised terms, or of a fixed mass's multiplier, would unsettle the rest.
     */
    if (!w->space->has_reach || p->terms || p->total_mass > 0 || nu->count < FEWEST_ATOMS)
        return CPGD_OK;
    local all = atoms_of(nu);
    SCRATCH(w->scratch, bool, near, nu->count);
    SCRATCH(w->scratch, bool, far, nu->count);
    TRY(cpgd__local_frames(w, &all));
    TRY(cpgd__mark_unsettled(w, nu, &all, target, aside_tolerance, unsettled_share, near));
    size_t count = 0;
    for (size_t i = 0; i < nu->count; i++) {
        far[i] = !near[i];
        count += near[i];
    }
    if (!count || 2 * count > nu->count)
        return CPGD_OK;
    SCRATCH(w->scratch, double, settled, p->features);
    TRY(cpgd__measure_copy(p, rest, nu));
    cpgd__measure_filter(p, rest, far);
    cpgd__measure_filter(p, nu, near);
    TRY(cpgd__forward(w, nu->count, nu->points, nu->masses, settled));
    for (size_t k = 0; k < p->features; k++)
        settled[k] = nu->f[k] - settled[k];
    *offset = settled;
    return CPGD_OK;
}

/* `rest` had room for all atoms, and a run of steps adds none. */
void cpgd__unfocus(const problem *p, measure *nu, measure *rest)
{
    if (!rest->count)
        return;
    cpgd__measure_extend(p, rest, nu);
    rest->evaluated = false;
    measure_swap(nu, rest);
    rest->count = 0;
}

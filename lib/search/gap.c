/* The least values of J', and the gap that follows from them. */
#include "search/descent.h"
#include "search/findings.h"
#include "search/physical.h"
#include "simd/dense.h"

#include <float.h>

enum { SCALE_SAMPLES = 1024, RUNNERS_UP = 7, SETTLING_STEPS = 4 };

static const double proof_share = 0.5;  /* of the tolerance, by which the bound may fall short */
static const double same_minimum = 0.1; /* in resolutions, once points have settled */

cpgd_status cpgd__unpenalised_size(worker *w, search *s, const measure *nu, double *out)
{
    const problem free = with_total_mass(with_lambda(*w->problem, 0), 0);
    worker view = view_of(w, &free);
    SCOPED(cpgd__measure_free) measure zero = {0};
    const cpgd_status status = cpgd__refresh_zero(&view, nu, &zero);
    *out = 0;
    if (is_refusal(status) && !nu->evaluated)
        return CPGD_OK;
    if (!is_refusal(status))
        TRY(status);
    TRY(cpgd__sample_variation(&view, s, status == CPGD_OK ? zero.g : nu->g, SCALE_SAMPLES));
    *out = MAX(DENSE->largest(SCALE_SAMPLES, s->valleys.variation), DBL_MIN);
    return CPGD_OK;
}

cpgd_status cpgd__prepare_search(worker *w, search *s, const measure *nu)
{
    const problem *p = w->problem;
    TRY(cpgd__resolve(w));
    if (p->scale > 0 || (p->lambda > 0 && p->total_mass == 0)) {
        s->scale = MAX(p->scale, p->lambda);
        return CPGD_OK;
    }
    TRY(s->scale > 0 ? CPGD_OK : cpgd__unpenalised_size(w, s, nu, &s->size));
    s->scale = p->total_mass > 0 ? constrained_scale(p, nu->level, s->size) : s->size;
    return CPGD_OK;
}

/* The second term of the gap, in the units of J', with what the unpenalised terms leave. */
static double excess_on_support(const measure *nu, double scale)
{
    double integral = 0;
    for (size_t i = 0; i < nu->count; i++)
        integral += fabs(nu->masses[i]) * nu->variation[i];
    const double unfitted =
        nu->unfitted > nu->rounding ? nu->unfitted / MAX(fabs(nu->objective), nu->unfitted) : 0;
    return (nu->total_mass > 0 ? MAX(integral, 0) / nu->total_mass : 0) + scale * unfitted;
}

/* Sets `*lowest` to the least J' that may be left, if that is negative. Only a `complete` proof
 * makes that a bound. */
static cpgd_status find_lowest(worker *w, search *s, const measure *nu, double tolerance,
                               double *lowest, bool *complete)
{
    measure *valleys = &s->valleys;
    if (w->space->base) {
        physical_view base;
        TRY(cpgd__open_physical(w, s, nu, &base));
        TRY(find_lowest(&base.worker, base.search, &base.nu, tolerance, lowest, complete));
        *lowest = lifted_value(w, &base, *lowest);
        return cpgd__lift_valleys(w, &base, nu->g, s);
    }
    const bool provable = cpgd__proof_kind(w) != CPGD_CERTIFICATE_NONE;
    *lowest = MIN(0, DENSE->least(nu->count, nu->variation));
    *complete = false;
    if (provable) {
        TRY(cpgd__prove(w, s, nu->g, *lowest, proof_share * tolerance * s->scale, lowest,
                        complete));
        TRY(cpgd__descend_valleys(w, nu->g, 2, valleys));
    }
    if (!*complete && (!provable || !valleys->count))
        TRY(cpgd__search_thoroughly(w, s, nu, tolerance));
    *lowest = fmin(*lowest, DENSE->least(valleys->count, valleys->variation));
    return CPGD_OK;
}

cpgd_status cpgd__certify(worker *w, search *s, measure *nu, double tolerance)
{
    double lowest;
    bool complete;
    TRY(cpgd__refresh(w, nu));
    TRY(cpgd__prepare_search(w, s, nu));
    const problem seen = at_level(w->problem, nu);
    worker view = view_of(w, &seen);
    TRY(find_lowest(&view, s, nu, tolerance, &lowest, &complete));
    s->gap = (excess_on_support(nu, s->scale) - lowest) / s->scale;
    s->certificate = complete && (w->problem->lambda > 0 || is_constrained(w->problem))
                         ? cpgd__proof_kind(w)
                         : CPGD_CERTIFICATE_NONE;
    return CPGD_OK;
}

/* Takes the valleys, and the lowest atoms as further starts, down to their floors. */
static cpgd_status settle_minima(worker *w, const measure *nu, size_t count, measure *valleys)
{
    TRY(cpgd__measure_extend(w->problem, valleys, nu));
    for (size_t i = 0; i < valleys->count; i++)
        valleys->masses[i] = copysign(0, valleys->masses[i]);
    TRY(cpgd__keep_deepest(w, 2 * count + RUNNERS_UP, INFINITY, valleys));
    TRY(cpgd__descend_valleys(w, nu->g, SETTLING_STEPS, valleys));
    TRY(cpgd__thin_valleys(w, &(measure){0}, 0, same_minimum, valleys));
    return cpgd__keep_deepest(w, count, -DBL_MIN, valleys);
}

static cpgd_status find_minima(worker *w, search *s, const measure *nu, double tolerance,
                               size_t count)
{
    measure *valleys = &s->valleys;
    if (w->space->base) {
        physical_view base;
        TRY(cpgd__open_physical(w, s, nu, &base));
        TRY(find_minima(&base.worker, base.search, &base.nu, tolerance, count));
        return cpgd__lift_valleys(w, &base, nu->g, s);
    }
    if (cpgd__has_grid(w)) {
        TRY(cpgd__grid_valleys(w, s, nu->g));
        TRY(cpgd__descend_valleys(w, nu->g, 1, valleys));
    } else {
        TRY(cpgd__find_valleys(w, s, nu));
    }
    TRY(settle_minima(w, nu, count, valleys));
    if (DENSE->least(valleys->count, valleys->variation) < -tolerance * s->scale)
        return CPGD_OK;
    /* Near the optimum, valleys hide between the nodes of a grid. */
    TRY(find_lowest(w, s, nu, tolerance, &(double){0}, &(bool){false}));
    return settle_minima(w, nu, count, valleys);
}

cpgd_status cpgd__deepest_minima(worker *w, search *s, measure *nu, double tolerance, size_t count)
{
    TRY(cpgd__refresh(w, nu));
    TRY(cpgd__prepare_search(w, s, nu));
    w->own->counts[CPGD_COUNT_SEARCHES]++;
    const problem seen = at_level(w->problem, nu);
    worker view = view_of(w, &seen);
    return find_minima(&view, s, nu, tolerance, count);
}

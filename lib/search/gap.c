#include "search/gap.h"

#include "evaluate/operator.h"
#include "search/proof.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "solver/ranks.h"

#include <float.h>

enum { SCALE_SAMPLES = 1024 };

/* Without a penalty, J' is measured against its size at the zero measure, or where the loss refuses
 * that, at the present one. */
static cpgd_status unpenalised_scale(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *zero = &solver->trial;
    TRY(cpgd__measure_copy(w->problem, zero, &solver->current));
    zero->count = 0;
    const cpgd_status status = cpgd__refresh(w, zero);
    if (is_refusal(status) && !solver->current.evaluated)
        return CPGD_OK;
    if (!is_refusal(status))
        TRY(status);
    TRY(cpgd__sample_variation(w, status == CPGD_OK ? zero->g : solver->current.g, SCALE_SAMPLES,
                               &solver->valleys));
    solver->scale = MAX(DENSE->largest(SCALE_SAMPLES, solver->valleys.variation), DBL_MIN);
    return CPGD_OK;
}

cpgd_status cpgd__prepare_search(cpgd_solver *solver)
{
    TRY(cpgd__resolve(caller(solver)));
    if (solver->problem.lambda > 0)
        solver->scale = solver->problem.lambda;
    return solver->scale > 0 ? CPGD_OK : unpenalised_scale(solver);
}

/* The second term of the gap, in the units of J', with what the unpenalised terms leave. */
static double excess_on_support(const cpgd_solver *solver)
{
    const measure *nu = &solver->current;
    const double total = nu->total_mass;
    double integral = 0;
    for (size_t i = 0; i < nu->count; i++)
        integral += fabs(nu->masses[i]) * nu->variation[i];
    const double unfitted =
        nu->unfitted > 0 ? nu->unfitted / MAX(fabs(nu->objective), nu->unfitted) : 0;
    const bool settled = nu->unfitted <= cpgd__rounding(&solver->problem, nu);
    return (total > 0 ? MAX(integral, 0) / total : 0) + (settled ? 0 : solver->scale * unfitted);
}

cpgd_status cpgd__certify(cpgd_solver *solver)
{
    worker *w = caller(solver);
    const measure *nu = &solver->current;
    measure *valleys = &solver->valleys;
    TRY(cpgd__refresh(w, &solver->current));
    TRY(cpgd__prepare_search(solver));
    double lowest = MIN(0, DENSE->least(nu->count, nu->variation));
    const cpgd_certificate kind = cpgd__proof_kind(w->problem);
    bool complete = false;
    if (kind != CPGD_CERTIFICATE_NONE) {
        TRY(cpgd__prove(w, nu->g, lowest, 0.5 * solver->tolerance * solver->scale, &lowest,
                        &complete, valleys));
        TRY(cpgd__descend_valleys(w, nu->g, 2, valleys));
    }
    if (!complete && (kind == CPGD_CERTIFICATE_NONE || !valleys->count))
        TRY(cpgd__find_valleys(w, nu, valleys));
    lowest = fmin(lowest, DENSE->least(valleys->count, valleys->variation));
    solver->gap = (excess_on_support(solver) - lowest) / solver->scale;
    solver->certificate = complete && w->problem->lambda > 0 ? kind : CPGD_CERTIFICATE_NONE;
    solver->searched = true;
    return CPGD_OK;
}

cpgd_status cpgd_gap(cpgd_solver *solver, double *gap, cpgd_certificate *kind)
{
    REQUIRE_POINTER(gap);
    TRY(cpgd__enter_together(solver));
    TRY(cpgd__leave(solver, solver->searched ? CPGD_OK : cpgd__certify(solver)));
    *gap = solver->gap;
    if (kind)
        *kind = solver->certificate;
    return CPGD_OK;
}

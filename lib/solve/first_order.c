#include "solve/phases.h"

#include "simd/dense.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/scaled.h"

enum { STEPS = 50 };

cpgd_status cpgd__improve_by_descent(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *nu = &solver->current, *born = &solver->valleys;
    const double deepest = DENSE->least(born->count, born->variation);
    for (size_t i = 0; i < born->count; i++)
        born->masses[i] = sign_of(born->masses[i]) * born->variation[i] / deepest;
    TRY(cpgd__give_birth(w, nu, born));
    TRY(cpgd__scaled_steps(w, nu, &solver->trial, STEPS, &solver->course.stride));
    solver->course.polished =
        DENSE->largest(nu->count, nu->variation) <= 0.4 * solver->tolerance * solver->scale;
    return cpgd__merge_met(w, nu, &solver->trial);
}

/* What all multiplicative steps share. */
#ifndef CPGD_STEP_CONIC_H
#define CPGD_STEP_CONIC_H

#include "solver/solver.h"

/* mass times factor. Multiplication would drive a dying mass into the subnormal numbers, which are
 * slow, so it stops well above them. */
static inline double scaled_mass(double mass, double factor)
{
    const double floor = MIN(fabs(mass), 1e-200), size = mass == 0 ? 0 : fabs(mass) * factor;
    return copysign(size < floor ? floor : size, mass);
}

/* Evaluates the outcome of a step. INFEASIBLE if its masses, points or J are not finite. */
cpgd_status cpgd__evaluate_step(worker *w, measure *moved);

/* The sizes of a fixed step, and its rule. */
typedef struct fixed_step {
    double alpha, beta;
    cpgd_retraction retraction;
    bool additive; /* p = 1, which has no retraction to choose */
} fixed_step;

/* Checks the sizes, and takes the solver's retraction. */
cpgd_status cpgd__fixed_step(const cpgd_solver *solver, double alpha, double beta, fixed_step *out);

/* Sets `to`, unevaluated, one step from `from`, of which only `variation` and `gradients` need be
 * known. INFEASIBLE if the result is not finite. */
cpgd_status cpgd__move(worker *w, const fixed_step *step, const measure *from, measure *to);

#endif

/* What all multiplicative steps share. */
#ifndef CPGD_STEP_CONIC_H
#define CPGD_STEP_CONIC_H

#include "problem/solver.h"

/* mass times factor. Multiplication would drive a dying mass into the subnormal numbers, which are
 * slow, so it stops well above them. */
static inline double scaled_mass(double mass, double factor)
{
    const double floor = MIN(fabs(mass), 1e-200), size = mass == 0 ? 0 : fabs(mass) * factor;
    return copysign(size < floor ? floor : size, mass);
}

/* Evaluates the outcome of a step. INFEASIBLE if its masses, points or J are not finite. */
cpgd_status cpgd__evaluate_step(worker *w, measure *moved);

#endif

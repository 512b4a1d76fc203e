/* The talk's dynamics: fixed steps, the flow, and what all multiplicative steps share. */
#ifndef CPGD_STEP_CONIC_H
#define CPGD_STEP_CONIC_H

#include "evaluate/measure.h"

/* Multiplication would drive a dying mass into the subnormal numbers, which are slow. */
#define LEAST_MASS 1e-200

static inline double scaled_mass(double mass, double factor)
{
    const double floor = MIN(fabs(mass), LEAST_MASS), size = mass == 0 ? 0 : fabs(mass) * factor;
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

/* Sets `to`, unevaluated, one step from `from`, of which only `variation` and `gradients` need be
 * known. The two may be the same, if that is unevaluated. INFEASIBLE if the result is not finite.
 */
cpgd_status cpgd__move(worker *w, const fixed_step *step, const measure *from, measure *to);

/* Sets `to` to the refreshed result of `steps` steps that all use the g of the evaluated `from`. */
cpgd_status cpgd__fixed_steps(worker *w, const fixed_step *step, size_t steps, const measure *from,
                              measure *to);

/* Integrates the flow with the step's alpha and beta. A failure leaves `nu` partway. */
cpgd_status cpgd__flow(worker *w, const fixed_step *step, double duration, double tolerance,
                       measure *nu, measure *trial);

#endif

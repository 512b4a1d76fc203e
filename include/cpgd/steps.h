/* The three regimes, for hosts that drive the descent from their own loop. All particles move at
 * once, from J' at the old measure, with no line search, birth, merge or pruning. A step that
 * fails leaves the measure as it was. alpha, beta and duration are finite and not negative. */
#ifndef CPGD_STEPS_H
#define CPGD_STEPS_H

#include "core.h"

/* mass <- mass exp(-4 alpha J'),  point <- retract(point, -beta grad J') */
CPGD_API cpgd_status cpgd_step_conic(cpgd_solver *solver, double alpha, double beta);

/* The same with beta = 0: the points stay where they are. */
CPGD_API cpgd_status cpgd_step_mirror(cpgd_solver *solver, double alpha);

/* Integrates mass' = -4 alpha J' mass, point' = -beta grad J' for `duration`, with error control.
 */
CPGD_API cpgd_status cpgd_step_flow(cpgd_solver *solver, double alpha, double beta,
                                    double duration);

/* The error allowed in one internal step of the flow: relative for masses, and as a share of the
 * resolution of phi for points. From 1e-14 to 0.1; default 1e-8. */
CPGD_API cpgd_status cpgd_set_flow_tolerance(cpgd_solver *solver, double tolerance);

#endif

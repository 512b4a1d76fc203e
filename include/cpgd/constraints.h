/* Constraints on the measure. Each call keeps the measure, as a warm start. With any of them, the
 * gap also holds how far they are from being met, and lambda may be 0. A solve may end as
 * CPGD_INFEASIBLE. Estimates and paths of lambda are refused. */
#ifndef CPGD_CONSTRAINTS_H
#define CPGD_CONSTRAINTS_H

#include "core.h"

/* Holds |nu| at `mass`, or with 0 frees it. Every measure is scaled to it, also by each step. */
CPGD_API cpgd_status cpgd_set_total_mass(cpgd_solver *solver, double mass);

/* lower[k] <= integral of psi[k] d nu <= upper[k], for each feature of `psi`, to which it takes a
 * reference. A NULL `psi` puts the bounds on the fit f itself, which is the only choice with
 * amplitudes. Bounds may be equal or infinite. A NULL array has no bounds, and two remove the
 * constraints. Unpenalised terms must be set before, and ranks cannot be used. */
CPGD_API cpgd_status cpgd_set_constraints(cpgd_solver *solver, cpgd_model *psi, const double *lower,
                                          const double *upper);

/* The least |nu| with R(f) <= `bound`, or with INFINITY no such bound. A solve then finds lambda,
 * whose inverse is the multiplier. It does not go with the two calls above. */
CPGD_API cpgd_status cpgd_set_misfit_bound(cpgd_solver *solver, double bound);

/* The multipliers y of cpgd_set_constraints, and unless `of_mass` is NULL mu of the total mass:
 *     J' = <phi, grad R> + lambda + <psi, y> + mu
 * y[k] is positive only for an upper bound, and negative only for a lower one. Let b[k] be that
 * bound. After CPGD_INFEASIBLE they are the proof: <psi, y> + mu >= 0 everywhere, and yet
 * <b, y> + mu mass < 0. */
CPGD_API cpgd_status cpgd_get_multipliers(cpgd_solver *solver, size_t capacity, double *multipliers,
                                          double *of_mass);

#endif

/* A convex quadratic over nonnegative unknowns. */
#ifndef CPGD_LINALG_NONNEGATIVE_H
#define CPGD_LINALG_NONNEGATIVE_H

#include "base/memory.h"

/* Moves x[size] >= 0 to the minimum of the quadratic that has the positive definite
 * hessian[size][size], and at x the gradient[size], which is kept up to date. An unknown stays at
 * zero unless its slope is below -`least_slope`. */
cpgd_status cpgd__minimise_nonnegative(arena *scratch, size_t size, const double *hessian,
                                       double least_slope, double *gradient, double *x);

#endif

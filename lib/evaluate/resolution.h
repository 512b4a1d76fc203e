/* The lengths over which phi changes. Every distance and step is measured in them, which is what
 * frees the solver from the user's units. */
#ifndef CPGD_EVALUATE_RESOLUTION_H
#define CPGD_EVALUATE_RESOLUTION_H

#include "problem/problem.h"

/* Sets the problem's `lengths` and `spans`, unless they are known. */
cpgd_status cpgd__resolve(worker *w);

/* `count` points of low discrepancy on the manifold. */
cpgd_status cpgd__spread_points(worker *w, generator *random, size_t count, double *points);

/* The length of a vector in resolutions. */
double cpgd__scaled_norm(const problem *p, const double *vector);

/* Turns gradients in coordinates into the directions of steepest ascent in that metric. */
cpgd_status cpgd__steepest(worker *w, size_t count, const double *points, double *gradients);

#endif

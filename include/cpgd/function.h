/* Global minimisation of a smooth function h on a manifold. */
#ifndef CPGD_FUNCTION_H
#define CPGD_FUNCTION_H

#include "job.h"

typedef struct cpgd_function_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* values[i] = h(points[i]); gradients[count][coordinates] is its gradient, or NULL. */
    int (*evaluate)(void *user, size_t count, const double *points, double *values,
                    double *gradients);
    uint64_t flags; /* cpgd_flag bits */
} cpgd_function_ops;

/* A solver whose optimal measures are those on the global minimisers of h. With `low` and `high`
 * the extremes of h over 256 samples, its problem has one feature:
 *     phi = (h - high) / (high - low),   R(f) = (f + 1)^2 / 2,   lambda = 1/2
 * Once it is optimal, the best atom is within about gap (high - min h) of min h. */
CPGD_API cpgd_status cpgd_function_solver(const cpgd_function_ops *ops, void *user,
                                          cpgd_manifold *manifold, cpgd_solver **out);

/* The particle of such a solver at which h is least: point[coordinates], and h there. */
CPGD_API cpgd_status cpgd_function_minimum(cpgd_solver *solver, double *point, double *value);

/* Both as a job. Its one row has the columns x_1, x_2, ... and value, and it has no fit. */
CPGD_API cpgd_status cpgd_function_job(const cpgd_function_ops *ops, void *user,
                                       cpgd_manifold *manifold, cpgd_job **out);

#endif

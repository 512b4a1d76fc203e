/* Networks with one hidden layer, and the global minimisation of a smooth function. */
#ifndef CPGD_NETWORK_H
#define CPGD_NETWORK_H

#include "core.h"

/* ---- The model: a particle is a hidden unit, and its mass is that unit's output weight ---- */

typedef enum cpgd_activation {
    CPGD_RELU = 0,   /* max(z, 0); for weights on the sphere */
    CPGD_SIGMOID = 1 /* 1 / (1 + exp(-z)); for weights in a box */
} cpgd_activation;

/* phi[k] = activation(<point, x[k]>), for x[samples][inputs]. For a bias, give x a column of ones.
 * Beyond its copy of x, each thread holds at most 2^20 activations (8 MiB) at a time. */
CPGD_API cpgd_status cpgd_model_network(cpgd_activation activation, size_t samples, size_t inputs,
                                        const double *x, cpgd_model **out);

/* ---- Global minimisation of a smooth function h on a manifold ---- */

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
CPGD_API cpgd_status cpgd_solver_function(cpgd_manifold *manifold, const cpgd_function_ops *ops,
                                          void *user, cpgd_solver **out);

/* The particle of such a solver at which h is least: point[coordinates], and h there. */
CPGD_API cpgd_status cpgd_get_minimum(cpgd_solver *solver, double *point, double *value);

#endif

/* The loss R: a smooth convex function of the `features` fitted values. */
#ifndef CPGD_LOSS_H
#define CPGD_LOSS_H

#include "core.h"

/* Give value and gradient, or pointwise. Outside its domain, R is INFINITY or the callback
 * rejects the point. */
typedef struct cpgd_loss_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    int (*value)(void *user, const double *f, double *out);    /* R(f) */
    int (*gradient)(void *user, const double *f, double *out); /* out[features] */

    /* Optional, where the Hessian of R is diagonal: out[features] is that diagonal.
     * Fallback: differences of the gradient. */
    int (*curvature)(void *user, const double *f, double *out);

    /* For R(f) = sum_k r_k(f_k), which can then be weighted and split into minibatches. Writes
     * r_k, r_k' and r_k'' for the `length` features from `first` on; all four arrays start at
     * feature `first`, and `curvatures` may be NULL. */
    int (*pointwise)(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures);

    uint64_t flags; /* cpgd_flag bits */

    /* Optional, where the Hessian of R is not diagonal: out[count][features] is the Hessian at f
     * times each of vectors[count][features]. Fallback: a difference of the gradient for each. */
    int (*hessian_times)(void *user, const double *f, size_t count, const double *vectors,
                         double *out);
} cpgd_loss_ops;

CPGD_API cpgd_status cpgd_loss_custom(const cpgd_loss_ops *ops, void *user, size_t features,
                                      cpgd_loss **out);

/* |f - target|^2 / 2 */
CPGD_API cpgd_status cpgd_loss_squared(size_t features, const double *target, cpgd_loss **out);

/* <costs, f>, or 0 if `costs` is NULL: for a problem that constraints keep in bounds. */
CPGD_API cpgd_status cpgd_loss_linear(size_t features, const double *costs, cpgd_loss **out);

/* sum_k weights[k] r_k(f_k), for a pointwise `base`. Weights are finite and not negative; a zero
 * masks its observation. */
CPGD_API cpgd_status cpgd_loss_weighted(cpgd_loss *base, const double *weights, cpgd_loss **out);

CPGD_API void cpgd_loss_free(cpgd_loss *loss);

#endif

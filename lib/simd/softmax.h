/* The softmax p[c] = exp(f[c]) / sum exp(f) of each sample. Arrays are [classes][samples]. */
#ifndef CPGD_SIMD_SOFTMAX_H
#define CPGD_SIMD_SOFTMAX_H

#include "simd/simd.h"

typedef struct softmax_kernels {
    /* `p` may be `f`. */
    void (*probabilities)(size_t classes, size_t samples, const double *f, double *p);
    /* Returns -sum counts log p, and sets its gradient `g` unless that is NULL. */
    double (*cross_entropy)(size_t classes, size_t samples, const double *f, const double *counts,
                            double *g);
    /* out = totals p (v - <p, v>), with totals[samples]. `out` may be `p`. */
    void (*curve)(size_t classes, size_t samples, const double *p, const double *totals,
                  const double *v, double *out);
} softmax_kernels;

SIMD_DECLARE(softmax_kernels, softmax);
#define SOFTMAX SIMD_CHOOSE(softmax)

#endif

/* Products of matrices that are kept in 16 bits, and multiplied in single precision. */
#ifndef CPGD_SIMD_FACTORS_H
#define CPGD_SIMD_FACTORS_H

#include "simd/simd.h"

#include <stdint.h>

enum { GROUP_TERMS = 128 };

/* Numbers that share a scale. */
typedef struct factor_group {
    double scale;
    int16_t factors[GROUP_TERMS];
} factor_group;

typedef struct factor_kernels {
    /* Rounds x[count], and pads it with zeros. */
    void (*round)(size_t count, const double *x, factor_group *out);
    /* c[i][j] += scale sum_k a[i][k] weights[k] b[j][k], for weights of at most 1 in size. `spare`
     * has room for `rows` groups. */
    void (*multiply)(size_t rows, size_t columns, const factor_group *a, const factor_group *b,
                     const float *weights, double scale, float *spare, double *c, size_t c_stride);
} factor_kernels;

SIMD_DECLARE(factor_kernels, factors);
#define FACTORS SIMD_CHOOSE(factors)

#endif

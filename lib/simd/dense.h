/* Reductions, and matrix products too small to repay a call to BLAS. */
#ifndef CPGD_SIMD_DENSE_H
#define CPGD_SIMD_DENSE_H

#include "simd/simd.h"

#include <stdint.h>

typedef struct dense_kernels {
    double (*sum)(size_t count, const double *x);
    double (*dot)(size_t count, const double *x, const double *y);
    /* max |x|, which is finite only if every entry is. */
    double (*largest)(size_t count, const double *x);
    /* min x, for finite entries; INFINITY for none. */
    double (*least)(size_t count, const double *x);
    /* y += scale x */
    void (*add_scaled)(size_t count, double scale, const double *x, double *y);
    /* c[rows][columns] = a[rows][inner] b[inner][columns]; fastest for 12 columns at a time. */
    void (*multiply)(size_t rows, size_t columns, size_t inner, const double *a, size_t a_stride,
                     const double *b, size_t b_stride, double *c, size_t c_stride);
    /* The indices at which sign * line is no higher than beside it in the line and at the same
     * place in the lines `above` and `below`. Returns how many there are. */
    size_t (*dips)(size_t count, double sign, const double *above, const double *line,
                   const double *below, uint32_t *indices);
} dense_kernels;

SIMD_DECLARE(dense_kernels, dense);
#define DENSE SIMD_CHOOSE(dense)

#endif

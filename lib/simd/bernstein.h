/* De Casteljau's halving of a tensor polynomial in the Bernstein basis. */
#ifndef CPGD_SIMD_BERNSTEIN_H
#define CPGD_SIMD_BERNSTEIN_H

#include "simd/simd.h"

enum { ORDER = 12 }; /* coefficients along each axis: a whole number of vectors */

typedef struct bernstein_kernels {
    /* halves[2][size] are the coefficients on the two halves of the axis whose entries lie `stride`
     * apart in in[size], and lowest[2] are the least of each. Both sizes are powers of ORDER. */
    void (*halve)(size_t size, size_t stride, const double *in, double *halves, double *lowest);
} bernstein_kernels;

SIMD_DECLARE(bernstein_kernels, bernstein);
#define BERNSTEIN SIMD_CHOOSE(bernstein)

#endif

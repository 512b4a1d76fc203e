/* Elementary functions of arrays, within four units in the last place. The result for an element
 * depends neither on its place in the array nor on its neighbours. An output may be the input. */
#ifndef CPGD_SIMD_ELEMENTARY_H
#define CPGD_SIMD_ELEMENTARY_H

#include "simd/simd.h"

typedef struct elementary_kernels {
    /* Exactly 0 below -700: no result is subnormal. */
    void (*exp)(size_t count, const double *x, double *out);
    void (*log)(size_t count, const double *x, double *out);
    void (*log1p)(size_t count, const double *x, double *out);
    void (*sincos)(size_t count, const double *x, double *sines, double *cosines);
} elementary_kernels;

SIMD_DECLARE(elementary_kernels, elementary);
#define ELEMENTARY SIMD_CHOOSE(elementary)

#endif

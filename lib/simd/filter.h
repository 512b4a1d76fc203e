/* A short linear filter over a block of numbers: one axis of a tensor spline. */
#ifndef CPGD_SIMD_FILTER_H
#define CPGD_SIMD_FILTER_H

#include "simd/simd.h"

/* The coefficients that meet at a point of a spline, which is one more than its degree. Across the
 * pixels a high order costs little and comes close to band-limited interpolation. */
enum { LATERAL_TAPS = 8, DEPTH_TAPS = 6 };

typedef struct taps {
    size_t count; /* 1, or one of the above */
    size_t offsets[LATERAL_TAPS];
    double weights[LATERAL_TAPS], slopes[LATERAL_TAPS];
} taps;

typedef struct filter_block {
    size_t rows, columns, in_pitch, out_pitch;
} filter_block;

typedef struct filter_kernels {
    /* values[i][j] = sum_t weights[t] in[i][j + offsets[t]], and likewise `slopes` unless it is
     * NULL. Neither overlaps `in`. */
    void (*apply)(const taps *by, const filter_block *block, const double *in, double *values,
                  double *slopes);
} filter_kernels;

SIMD_DECLARE(filter_kernels, filter);
#define FILTER SIMD_CHOOSE(filter)

#endif

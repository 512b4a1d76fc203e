/* Splines with even knots, one at each sample, as sums of B-splines. */
#ifndef CPGD_MODEL_BLUR_SPLINE_H
#define CPGD_MODEL_BLUR_SPLINE_H

#include "base/memory.h"
#include "simd/filter.h"

/* The `count` B-splines that meet at a `share` of the way through an interval, and their slopes for
 * a place that moves at `speed`. The offsets are left to the caller. */
KERNEL void spline_taps(size_t count, double share, double speed, taps *out)
{
    double *w = out->weights;
    out->count = count;
    w[0] = 1;
#pragma GCC unroll 8
    for (size_t degree = 1; degree < count; degree++) {
        w[degree] = 0;
#pragma GCC unroll 8
        for (size_t k = 0; k <= degree; k++) {
            const size_t t = degree - k;
            const double before = t ? w[t - 1] : 0;
            out->slopes[t] = speed * (before - w[t]);
            w[t] = ((share + (double)k) * before + ((double)(t + 1) - share) * w[t]) *
                   (1 / (double)degree);
        }
    }
}

/* A spline in depth through so many samples has these coefficients. */
static inline size_t depth_planes(size_t samples)
{
    return samples > 1 ? samples + DEPTH_TAPS - 2 : 1;
}

/* Its taps at a place from 0 to samples - 1, past which it goes on for half a step and is then
 * held. Returns the first coefficient that they meet. */
size_t cpgd__depth_taps(size_t samples, double place, double speed, taps *out);

/* map[depth_planes(samples)][samples] takes samples to those coefficients. The spline has no knots
 * next to its ends, so it is as accurate there as inside. */
cpgd_status cpgd__depth_map(arena *scratch, size_t samples, double *map);

/* Replaces the samples along the middle axis of array[outer][count][inner] by the coefficients of
 * the spline of LATERAL_TAPS that passes through them and has no others. */
cpgd_status cpgd__lateral_coefficients(arena *scratch, size_t outer, size_t count, size_t inner,
                                       double *array);

#endif

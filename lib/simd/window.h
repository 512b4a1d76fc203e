/* Kernels of the separable model. A window is a point's profile along one axis, and a point acts
 * on a box of a three-dimensional array through the outer product of its three windows. */
#ifndef CPGD_SIMD_WINDOW_H
#define CPGD_SIMD_WINDOW_H

#include "simd/simd.h"

enum {
    AXES = 3,
    ORDERS = 3,  /* values, and first and second derivatives in the point */
    PRODUCTS = 4 /* of two windows: index 2 a + b for order a of the first and b of the second */
};

/* The windows of some points along one axis: point i covers `width` entries from starts[i] on,
 * with the derivative of order n at rows[n] + i * stride. The stride is whole vectors, and 0 for
 * an absent axis. */
typedef struct band {
    size_t width, stride;
    size_t *starts;
    double *rows[ORDERS];
} band;

/* The steps between the planes and between the rows of an array. */
typedef struct pitches {
    size_t plane, row;
} pitches;

/* Entries `first` to `end` - 1 of an axis, and a point's value and slope from `first` on. */
typedef struct cut {
    size_t first, end;
    const double *value, *slope;
} cut;

/* The sum over a box of an array times one row for each axis, by the rows' indices. */
typedef double contraction[PRODUCTS][PRODUCTS][PRODUCTS];

typedef struct window_kernels {
    /* Adds each point's box, times its mass, to an array. */
    void (*spread)(const band *bands, size_t count, const double *masses, pitches pitch,
                   double *array);
    /* Contracts each point's box with its windows' derivatives of total order below `orders`. The
     * outputs are the values, gradients and Hessians along the last `dimension` axes, or NULL. */
    void (*gather)(const band *bands, size_t dimension, size_t orders, size_t count, pitches pitch,
                   const double *array, double *const *out);
    /* out[pair_count][PRODUCTS]: the dot products of each pair's first window with its second,
     * whose rows come from `weighted`. The axis wraps after `period` entries, unless that is 0. */
    void (*overlap)(const band *windows, const band *weighted, size_t period, size_t pair_count,
                    const size_t *pairs, double *out);
    /* Contracts an array with the products of two points' cuts, which cover the same box. Each
     * point is differentiated at most once. `scratch` holds PRODUCTS rows for each axis. */
    void (*weigh)(const cut *a, const cut *b, size_t dimension, pitches pitch, const double *array,
                  double *scratch, contraction out);
} window_kernels;

SIMD_DECLARE(window_kernels, window);
#define WINDOW SIMD_CHOOSE(window)

/* How far `to` lies after `from`, the short way round if `period` is not 0. */
static inline ptrdiff_t shift_between(size_t from, size_t to, size_t period)
{
    const ptrdiff_t shift = (ptrdiff_t)to - (ptrdiff_t)from, turn = (ptrdiff_t)period;
    return 2 * shift > turn ? shift - turn : 2 * shift < -turn ? shift + turn : shift;
}

#endif

/* Sinusoids in turns, and the gridding of a non-uniform Fourier transform. */
#ifndef CPGD_SIMD_WAVES_H
#define CPGD_SIMD_WAVES_H

#include "simd/simd.h"

enum {
    BLOCK = 256, /* samples taken at once: a few rows of them stay in the first-level cache */
    PADDING = LEAST_LANES, /* kernels may read and write up to the next whole vector */
    TAPS = 16,     /* the fewest whole vectors of nodes whose window aliases less than 1e-13 */
    TAP_TERMS = 18 /* of a tap's Taylor series, after which they are lost in rounding */
};

/* A window TAPS nodes wide. At the position n + 1/2 + s, with n whole and |s| <= 1/2, the node
 * n + 1 - TAPS / 2 + tap has the weight sum_p terms[p][tap] s^p. */
typedef struct grid_window {
    double terms[TAP_TERMS][TAPS];
} grid_window;

typedef struct wave_kernels {
    /* The cosines and sines of 2 pi (frequency times[k] + shifts[k] + shift), to about 2e-15. Whole
     * turns are removed before the product is rounded where the processor can do so, which keeps J
     * smooth over long series. `shifts` may be NULL. `count` is rounded up to a whole vector. */
    void (*waves)(size_t count, const double *times, double frequency, const double *shifts,
                  double shift, double *cosines, double *sines);
    /* Adds real[k] + i imaginary[k] to the nodes of a complex grid around positions[k]. */
    void (*spread)(const grid_window *window, size_t count, const double *positions,
                   const double *real, const double *imaginary, double *grid);
    /* out[count][grids], complex: the weighted sums around each position, in `grids` complex grids
     * that lie `stride` doubles apart. */
    void (*gather)(const grid_window *window, size_t count, const double *positions, size_t grids,
                   size_t stride, const double *grid, double *out);
} wave_kernels;

SIMD_DECLARE(wave_kernels, waves);
#define WAVES SIMD_CHOOSE(waves)

#endif

/* Kernels that evaluate the separable model's profiles. */
#ifndef CPGD_SIMD_PROFILE_H
#define CPGD_SIMD_PROFILE_H

#include "simd/window.h"

enum {
    MOST_TERMS = 12, /* of a Taylor series; pieces are so short that these reach rounding */
    HALF_BLOCK = 12, /* a Fourier sum takes its pixels in blocks, folded about their centres */
    PIXEL_BLOCK = 2 * HALF_BLOCK
};

/* A local profile by its derivatives at `pieces` even steps across a pixel. The window of x covers
 * `length` pixels from floor(x - lead) on, before it is moved to start from 0 to `last_start`.
 * The derivatives are [pieces][terms + ORDERS - 1][pitch], with zeros around each row. */
typedef struct taylor_table {
    size_t pieces, terms, length, pitch, last_start;
    double lead;
    double *derivatives;
} taylor_table;

/* Complex numbers are stored as pairs of doubles, and z[i] is cosines[i] + i sines[i]. */
typedef struct profile_kernels {
    /* Fills the starts and the rows of one order for the points x[i * step]. */
    void (*taylor)(const taylor_table *table, size_t order, size_t count, const double *x,
                   size_t step, const band *out);
    /* out[count][stride] = scale z[i]^k for k = 0, 1, ..., where |z[i]| = 1. */
    void (*harmonics)(size_t count, const double *cosines, const double *sines, double scale,
                      size_t stride, double *out);
    /* out[i][k] = rates[k] in[i][k ^ 1], which differentiates harmonics. */
    void (*differentiate)(size_t count, size_t stride, const double *rates, const double *in,
                          double *out);
    /* spectrum += turns (sum over q of pixels[q] h(q + 1/2 - HALF_BLOCK)) for one block, where
     * h(-t) = conj h(t). The basis holds h(1/2), h(3/2), ... as [stride / 4][HALF_BLOCK][4]. */
    void (*analyse)(size_t stride, const double *basis, const double *turns, const double *pixels,
                    double *spectrum);
    /* Its transpose, which sets the pixels. */
    void (*synthesise)(size_t stride, const double *basis, const double *turns,
                       const double *spectrum, double *pixels);
    /* out[i] = Re sum over k < terms of conj(coefficients[k]) z[i]^k */
    void (*series)(size_t terms, const double *coefficients, size_t count, const double *cosines,
                   const double *sines, double *out);
} profile_kernels;

SIMD_DECLARE(profile_kernels, profile);
#define PROFILE SIMD_CHOOSE(profile)

#endif

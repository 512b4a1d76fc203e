/* Kernels on runs of pixels. A pixel's variance is that of its background plus a `slope` times the
 * light of the sources on it. */
#ifndef CPGD_SIMD_PIXELS_H
#define CPGD_SIMD_PIXELS_H

#include "simd/simd.h"

enum { WIDEST_VECTOR = 8 }; /* in any build; padded rows are multiples of it */

static inline size_t padded(size_t length)
{
    return (length + WIDEST_VECTOR - 1) / WIDEST_VECTOR * WIDEST_VECTOR;
}

typedef struct pixel_run {
    const double *data, *background, *light, *variance;
    double slope;
} pixel_run;

/* What `gather` sums, for residuals r of variance v under weights w, in a row y. */
enum { SUM_W, SUM_WR, SUM_WY, SUM_WYY, SUM_WYR, SUM_WW, SUM_WWR, SUM_WWRR, SUM_WWV, PIXEL_SUMS };

typedef struct pixel_kernels {
    /* A Gaussian of width `sigma` over `count` pixels, of which the first starts `offset` from its
     * centre. Row 0 of `out` gets their shares, row 1 the derivatives by the centre, and row 2
     * those by log sigma. The rows are padded(count + 1) long. */
    void (*gaussian)(size_t count, double offset, double sigma, double *out);
    /* out[height][width] = down across', plus more_down more_across' unless those are NULL. */
    void (*outer)(size_t height, size_t width, const double *down, const double *across,
                  const double *more_down, const double *more_across, double *out);
    /* out = r / sqrt(v) */
    void (*whiten)(size_t count, pixel_run run, double *out);
    /* Adds to sums[PIXEL_SUMS][count], with 1 / w = v + (distrust light)^2. */
    void (*gather)(size_t count, pixel_run run, double distrust, double y, double *sums);
    /* out = from + share (to - from) */
    void (*between)(size_t count, const double *from, const double *to, double share, double *out);

    /* The rest take padded counts. The first gives the deviance of `light` from `target`, where
     * `base` is the variance without it, and sets 1 / sqrt(v) and r / sqrt(v). */
    double (*deviance)(size_t count, const double *target, const double *base, const double *light,
                       double slope, double *roots, double *whitened);
    /* Multiplies each of rows[count][length] by `factors`. */
    void (*scale_rows)(size_t count, size_t length, const double *factors, double *rows);
    /* out[i * pitch + j] = <row i, row j>, for j <= i and first <= i < end. */
    void (*products)(size_t first, size_t end, size_t length, const double *rows, size_t pitch,
                     double *out);
} pixel_kernels;

SIMD_DECLARE(pixel_kernels, pixels);
#define PIXELS SIMD_CHOOSE(pixels)

#endif

/* Kernels on runs of pixels. A pixel's variance is that of its background plus a `slope` times the
 * light of the sources on it. */
#ifndef CPGD_SIMD_PIXELS_H
#define CPGD_SIMD_PIXELS_H

#include "simd/simd.h"

#include <stdint.h>

#define PIXEL_VARIANCE (1.0 / 12) /* that integration over a pixel adds to a blur's */

enum { WIDEST_VECTOR = 8 }; /* in any build; padded rows are multiples of it */

static inline size_t padded(size_t length)
{
    return (length + WIDEST_VECTOR - 1) / WIDEST_VECTOR * WIDEST_VECTOR;
}

typedef struct pixel_run {
    const double *data, *background, *light, *variance;
    double slope;
} pixel_run;

/* A profile with elliptical contours, seen from a box of pixels. */
typedef struct radial_view {
    double top, left;  /* the first pixel's middle, from the centre */
    double yy, xy, xx; /* radius^2 = yy y^2 + 2 xy x y + xx x^2 */
    double height, axes;
    double density, last;     /* nodes in a unit of the radius, and the one from which all are 0 */
    const double (*nodes)[2]; /* the profile, and minus its slope over the radius */
} radial_view;

/* What `gather` sums, for residuals r of variance v under weights w, in a row y. */
enum { SUM_W, SUM_WR, SUM_WY, SUM_WYY, SUM_WYR, SUM_WW, SUM_WWR, SUM_WWRR, SUM_WWV, PIXEL_SUMS };

typedef struct pixel_kernels {
    /* A Gaussian of width `sigma` over `count` pixels, of which the first starts `offset` from its
     * centre. Row 0 of `out` gets their shares, row 1 the derivatives by the centre, and row 2
     * those by log sigma. The rows are padded(count + 1) long. */
    void (*gaussian)(size_t count, double offset, double sigma, double *out);
    /* Sets values[height][width], and unless `slopes` is NULL three more such arrays `stride`
     * apart: the derivatives by the centre's y and x, and by the log of the size at a constant
     * mass. */
    void (*radial)(const radial_view *view, size_t height, size_t width, double *values,
                   double *slopes, size_t stride);
    /* out[height][width] = down across', plus more_down more_across' unless those are NULL. */
    void (*outer)(size_t height, size_t width, const double *down, const double *across,
                  const double *more_down, const double *more_across, double *out);
    /* out = r / sqrt(v) */
    void (*whiten)(size_t count, pixel_run run, double *out);
    /* Sets sums[PIXEL_SUMS][padded(width)] for each column of run[height][width], with
     * 1 / w = v + (distrust light)^2. */
    void (*gather)(size_t height, size_t width, pixel_run run, double distrust, double *sums);
    /* out = from + share (to - from), and at least `least` */
    void (*between)(size_t count, const double *from, const double *to, double share, double least,
                    double *out);
    /* Lists the k below `count` at which x[k] is not within `bar` of x[k - step] or of x[k + step].
     * Returns how many there are. */
    size_t (*isolated)(size_t count, const double *x, size_t step, double bar, uint32_t *indices);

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

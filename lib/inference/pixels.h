/* What a camera's pixels tell before any fit. */
#ifndef CPGD_INFERENCE_PIXELS_H
#define CPGD_INFERENCE_PIXELS_H

#include "base/memory.h"

enum { MOST_AXES = 3 };

#define MEDIAN_SQUARE 0.455      /* of a normal score */
#define LEAST_READ_VARIANCE 0.25 /* keeps the weight of a dark pixel finite */

typedef unsigned char pixel_state;
enum { USABLE, SATURATED, MISSING, HOT, BLANK };

/* A row-major grid. Its pixels that are not finite are MISSING. */
typedef struct raster {
    size_t dimension, shape[MOST_AXES], area;
    const double *pixels;
    pixel_state *states;
} raster;

/* Checks a user's grid, also against `model` unless that is NULL, and counts its pixels. */
cpgd_status cpgd__check_grid(size_t dimension, const size_t *shape, const cpgd_model *model,
                             size_t *area);

/* Sets all states: MISSING, SATURATED from `level` up, and otherwise USABLE. A level of NaN is
 * found from the pixels. */
cpgd_status cpgd__mark_saturated(arena *scratch, raster grid, double level);

/* How a source on a pixel lights the others along an axis: the share that the next one gets, and
 * how many get any to speak of. */
typedef struct sharpness {
    double lift;
    ptrdiff_t reach;
} sharpness;

sharpness cpgd__gaussian_sharpness(double sigma);

/* Marks as HOT the pixels that stand out of their neighbours more than along[dimension] allows. */
cpgd_status cpgd__mark_spikes(arena *scratch, raster grid, const sharpness *along);

/* Marks as BLANK the regions of one value that end abruptly, as a border or a mask does. */
void cpgd__mark_blanks(raster grid);

/* ---- texture.c: figures of the whole grid, from a sample of its pixels ---- */

enum { MOST_SAMPLES = 4096 };

/* Samples step through the grid by the golden section, so that they meet no pattern in it. */
static inline size_t sample_at(size_t area, size_t n)
{
    const double turns = (double)n * 0.6180339887498949;
    return area <= MOST_SAMPLES ? n : (size_t)((turns - floor(turns)) * (double)area);
}

/* Of the usable pixels; NaN if there are none. */
cpgd_status cpgd__find_levels(arena *scratch, raster grid, double *median, double *least);

/* The finest difference, which a blur hardly reaches, is the second along a row and then the second
 * by this step: down a column, or in a signal along the row again. */
static inline size_t fine_step(raster grid)
{
    const size_t width = grid.shape[grid.dimension - 1];
    return grid.area >= 3 * width && width >= 3 ? width : 1;
}

/* Its square, scaled to a pixel's variance, over the pixels from `first` on; NaN if any is flawed.
 */
double cpgd__fine_square(raster grid, size_t first);

/* A robust mean of that over the grid, or NaN. */
cpgd_status cpgd__fine_variance(arena *scratch, raster grid, double *out);

/* The skewness of a pixel less those `lag` away, with outliers clipped: near 0 for noise, however
 * smooth, and positive among crowded sources. */
cpgd_status cpgd__peak_skewness(arena *scratch, raster grid, size_t lag, double *out);

/* Where sources overlap everywhere, the pixels are a smooth random field. This is the sigma of the
 * Gaussian blur that would give its correlation, or NaN if a few peaks stand out of it. */
cpgd_status cpgd__packed_width(arena *scratch, raster grid, double *out);

/* How the variance would rise with the light if all of it were shot noise, and the darkest pixel
 * had none. */
cpgd_status cpgd__guess_slope(arena *scratch, raster grid, double *out);

#endif

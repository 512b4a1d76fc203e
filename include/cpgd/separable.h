/* Point sources on a grid of pixels in one to three dimensions: phi is a product of one profile
 * for each axis. Features are the pixels in row-major order, and coordinate a runs along axis a,
 * so a point in an image is (y, x). Pixel j of an axis covers [j, j + 1). */
#ifndef CPGD_SEPARABLE_H
#define CPGD_SEPARABLE_H

#include "core.h"

/* A Gaussian of unit mass and width sigma[a] pixels, integrated over each pixel. Its manifold is
 * a box, usually from 0 to shape[a]. Each sigma is from 0.01 to 1e9. */
CPGD_API cpgd_status cpgd_model_gaussian(size_t dimension, const size_t *shape, const double *sigma,
                                         cpgd_model **out);

/* The Dirichlet kernel (1/N) sum over |k| <= K of cos(2 pi k (j + 1/2 - x) / N), with
 * N = shape[a] > 2 K and K = cutoff[a]. Its manifold is the torus with periods shape[a]. */
CPGD_API cpgd_status cpgd_model_dirichlet(size_t dimension, const size_t *shape,
                                          const size_t *cutoff, cpgd_model **out);

/* A profile p for each axis: a source at x gives pixel j the factor p(j + 1/2 - x). */
typedef struct cpgd_profile_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* values[i] = p(offsets[i]) and slopes[i] = p'(offsets[i]) along `axis`. No offset is larger in
     * size than the axis's radius, or than half its period. */
    int (*evaluate)(void *user, size_t axis, size_t count, const double *offsets, double *values,
                    double *slopes);
    /* Optional: `*out` >= |d^order p / dt^order| everywhere, for each order from 0 to 16. It gives
     * bounded certificates, so p must be that smooth, to rounding also at its radius or seam. */
    int (*bound)(void *user, size_t axis, size_t order, double *out);
    uint64_t flags; /* cpgd_flag bits */
} cpgd_profile_ops;

/* A separable model with your own profile, which is taken as zero beyond radii[a] pixels. A radius
 * of INFINITY, or NULL `radii`, makes it global. Where periodic[a] is not 0 the axis has the period
 * shape[a]; NULL means none has. The callbacks are first called here, to measure the profile. */
CPGD_API cpgd_status cpgd_model_separable(const cpgd_profile_ops *ops, void *user, size_t dimension,
                                          const size_t *shape, const double *radii,
                                          const int *periodic, cpgd_model **out);

#endif

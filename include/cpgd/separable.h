/* Point sources on a grid of pixels in one to three dimensions: phi is a product of one profile
 * for each axis. Features are the pixels in row-major order, and coordinate a runs along axis a,
 * so a point in an image is (y, x). Pixel j of an axis covers [j, j + 1). */
#ifndef CPGD_SEPARABLE_H
#define CPGD_SEPARABLE_H

#include "core.h"

/* A Gaussian of unit mass and width sigma[a] pixels, integrated over each pixel. Its manifold is
 * a box, usually from 0 to shape[a]. */
CPGD_API cpgd_status cpgd_model_gaussian(size_t dimension, const size_t *shape, const double *sigma,
                                         cpgd_model **out);

/* The Dirichlet kernel (1/N) sum over |k| <= K of cos(2 pi k (j + 1/2 - x) / N), with
 * N = shape[a] > 2 K and K = cutoff[a]. Its manifold is the torus with periods shape[a]. */
CPGD_API cpgd_status cpgd_model_dirichlet(size_t dimension, const size_t *shape,
                                          const size_t *cutoff, cpgd_model **out);

#endif

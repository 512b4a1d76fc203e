/* Point sources under a measured blur, in an image of shape[2] = {height, width} pixels. Features
 * are the pixels in row-major order, and pixel (i, j) covers [i, i + 1) in y and [j, j + 1) in x.
 *
 * The blur comes as `slices` images of blur_shape[2] samples, with the source at the middle of
 * each. A point is (y, x, depth), where depth counts slices from the middle one, so its manifold is
 * the box from (0, 0, -(slices - 1) / 2) to (height, width, (slices - 1) / 2). With one slice a
 * point has no depth. For a signal both heights are 1, and a point has no y.
 *
 * There may be 1,024 slices, and 400 * 256 * 256 samples in all. */
#ifndef CPGD_TABULATED_H
#define CPGD_TABULATED_H

#include "core.h"

/* From a table without noise or background. Each sample is what a unit mass gives a whole pixel
 * whose middle lies there, and samples are 1 / `oversampling` of a pixel apart, from 1 to 16. Phi
 * is a spline through them, which fades to zero within four samples past their rim. */
CPGD_API cpgd_status cpgd_model_tabulated(const size_t *shape, size_t slices,
                                          const size_t *blur_shape, size_t oversampling,
                                          const double *table, cpgd_model **out);

/* From the stack of one bead near the middle of its image, as the camera gave it: with an offset, a
 * background, noise, and hot or missing (NaN) pixels. Each side needs at least 7 pixels. A mass is
 * all the light of its source in focus, in the units of the image. */
CPGD_API cpgd_status cpgd_model_bead(const size_t *shape, size_t slices, const size_t *blur_shape,
                                     const double *stack, cpgd_model **out);

#endif

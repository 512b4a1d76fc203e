/* The point sources in a signal or an image, as `cpgd deconvolve` finds them. Pixel (i, j) covers
 * [j, j + 1) in x and [i, i + 1) in y. The columns are x, y, mass, x_error, y_error and mass_error,
 * without y in a signal, and the rows are sorted by y and then x. The fit includes the background.
 */
#ifndef CPGD_IMAGE_H
#define CPGD_IMAGE_H

#include "job.h"

/* The values of CPGD_SETTING_LOSS. */
typedef enum cpgd_image_loss {
    CPGD_IMAGE_SQUARED = 0, /* the default */
    CPGD_IMAGE_POISSON = 1  /* shot and read noise; masses and the fit are then in photons */
} cpgd_image_loss;

/* The `dimension` is 1, or 2 for a `shape` of (height, width). A pixel that is not finite is
 * missing, and with NULL `pixels` all are. The blur is cpgd_model_gaussian with this `sigma`, or
 * cpgd_model_dirichlet with this `cutoff`; the other of the two is NAN. Unless `is_signed` is 0,
 * masses may be negative. */
CPGD_API cpgd_status cpgd_image_job(size_t dimension, const size_t *shape, const double *pixels,
                                    double sigma, double cutoff, int is_signed, cpgd_job **out);

/* The next frame, of the same shape, for the same model and solver. It discards the answer, and
 * the next one does not depend on earlier frames. */
CPGD_API cpgd_status cpgd_image_set_pixels(cpgd_job *job, const double *pixels);

#endif

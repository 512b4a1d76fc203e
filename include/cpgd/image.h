/* The point sources in a signal or an image, as `cpgd deconvolve` finds them. Pixel (i, j) covers
 * [j, j + 1) in x and [i, i + 1) in y. The columns are x, y, z and mass, without y in a signal and
 * without z unless the blur has depth. Unless lambda is given, their errors follow, as x_error and
 * so on, and then, unless there is a cutoff, sigma, background, misfit and doubtful. The rows are
 * sorted by y and then x. */
#ifndef CPGD_IMAGE_H
#define CPGD_IMAGE_H

#include "job.h"

/* The values of CPGD_SETTING_LOSS. */
typedef enum cpgd_image_loss {
    CPGD_IMAGE_SQUARED = 0, /* the default */
    CPGD_IMAGE_POISSON = 1  /* the pixels are photons, with shot and read noise */
} cpgd_image_loss;

/* The `dimension` is 1, or 2 for a `shape` of (height, width). A pixel that is not finite is
 * missing, and with NULL `pixels` all are. Unless `is_signed` is 0, masses may be negative.
 *
 * The blur is learnt, starting from a Gaussian of width `sigma` unless that is NAN. If lambda is
 * given, it is cpgd_model_gaussian with just that `sigma`. With a `cutoff` in place of `sigma` it
 * is cpgd_model_dirichlet; otherwise `cutoff` is NAN. */
CPGD_API cpgd_status cpgd_image_job(size_t dimension, const size_t *shape, const double *pixels,
                                    double sigma, double cutoff, int is_signed, cpgd_job **out);

/* The same under a blur that you know: a model of tabulated.h, whose depth is z, or any other on
 * these pixels that looks the same everywhere and whose points are (y, x), or (x). */
CPGD_API cpgd_status cpgd_image_job_with_blur(size_t dimension, const size_t *shape,
                                              const double *pixels, cpgd_model *model,
                                              int is_signed, cpgd_job **out);

/* Gives CPGD_SETTING_OFFSET, GAIN or READ_NOISE a value for each pixel, in place of the setting's
 * one. A pixel whose value is not finite, or whose gain is not positive, is missing. NULL removes
 * the map. Like a setting, it discards the answer and what was learnt. */
CPGD_API cpgd_status cpgd_image_set_map(cpgd_job *job, cpgd_setting setting, const double *map);

/* ---- Stacks ---- */

/* The next frame, of the same shape. It discards the answer, and the next one does not depend on
 * earlier frames. */
CPGD_API cpgd_status cpgd_image_set_pixels(cpgd_job *job, const double *pixels);

/* Learns the blur and the noise from a sample of `count` frames, for all later runs. Without this,
 * each run learns from its own frame. `read` writes frame `index`, from 0, and returns nonzero to
 * fail. Which frames it is asked for depends only on them and on the settings, so give those first.
 * If the solver's time limit or stop ends it, nothing is learnt, and `outcome` says so. */
typedef int (*cpgd_frame_reader)(void *user, size_t index, double *pixels);
CPGD_API cpgd_status cpgd_image_learn(cpgd_job *job, size_t count, cpgd_frame_reader read,
                                      void *user, cpgd_outcome *outcome);

/* Gives a job what another has learnt, such as one for another thread that was made alike. */
CPGD_API cpgd_status cpgd_image_copy_learning(cpgd_job *job, const cpgd_job *from);

#endif

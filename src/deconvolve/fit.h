/* The deconvolution problem, and its solution on one frame. */
#ifndef COMMAND_FIT_H
#define COMMAND_FIT_H

#include "base/run.h"
#include "deconvolve/frames.h"

#include <math.h>

typedef struct fit_options {
    double sigma;    /* NaN, or else: */
    uint64_t cutoff; /* NOT_GIVEN */
    bool is_signed;
    const char *loss; /* or NULL */
    bool is_poisson;
    /* Each of these is NaN unless it is given. */
    double lambda, background, spacing, offset, gain, read_noise, saturation;
    double noise, false_alarms, merge;
} fit_options;

/* What all frames and threads share. */
typedef struct problem {
    fit_options options;
    const frames *frames;
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_pool *pool; /* for the work within a frame; or NULL */
} problem;

/* What one thread keeps from frame to frame. It starts zeroed. */
typedef struct fitter {
    double *pixels; /* the frame; after fit_frame, as the loss sees it, and NaN where masked */
    double level;   /* the constant that the loss adds to the solver's fit */
    cpgd_solver *solver;
    cpgd_estimate *estimate; /* NULL if lambda is given */
} fitter;

typedef struct source {
    double x, y, mass;
    double x_error, y_error, mass_error;
} source;

typedef struct frame_fit {
    verdict verdict;
    source *sources; /* verdict.atoms of them, by rising y and then x; for the caller to free */
    size_t masked, saturated, hot;
    bool has_sharp_background; /* it needed the closest knots */
    double noise, read_noise;  /* NaN where they are not used */
    char failure[256];         /* empty, or why there is no answer */
} frame_fit;

/* Refuses options that do not go together, and sets `is_poisson`. */
void fit_check_options(fit_options *given);

static inline bool fit_masks_defects(const fit_options *given)
{
    return isnan(given->lambda) || !isnan(given->saturation);
}

problem problem_new(const fit_options *given, const frames *input_frames);
void problem_free(problem *self);

/* The answer does not depend on the frames that `worker` has seen. `*out` starts zeroed. */
void fit_frame(run *invocation, const problem *self, fitter *worker, frame_fit *out);

/* values[area]: the fit that goes with the frame's sources, in the units of `pixels`. */
void fitter_get_fit(const fitter *worker, size_t area, double *values);
void fitter_free(fitter *worker);

#endif

/* The deconvolution problem, and its solution on one frame. */
#ifndef COMMAND_FIT_H
#define COMMAND_FIT_H

#include "base/run.h"
#include "deconvolve/frames.h"

typedef struct fit_options {
    double sigma;    /* NaN, or else: */
    uint64_t cutoff; /* NOT_GIVEN */
    double lambda, background;
    bool is_signed;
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
    double *pixels; /* the frame; after fit_frame, less the background, and NaN where masked */
    cpgd_solver *solver;
} fitter;

typedef struct source {
    double x, y, mass;
} source;

typedef struct frame_fit {
    verdict verdict;
    source *sources; /* verdict.atoms of them, by rising y and then x; for the caller to free */
    size_t masked;
    char failure[256]; /* empty, or why there is no answer */
} frame_fit;

void fit_check_options(const fit_options *given);
problem problem_new(const fit_options *given, const frames *input_frames);
void problem_free(problem *self);

/* The answer does not depend on the frames that `worker` has seen. `*out` starts zeroed. */
void fit_frame(run *session, const problem *self, fitter *worker, frame_fit *out);
void fitter_free(fitter *worker);

#endif

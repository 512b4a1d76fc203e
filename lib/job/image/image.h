/* The subject of an image job. */
#ifndef CPGD_JOB_IMAGE_IMAGE_H
#define CPGD_JOB_IMAGE_IMAGE_H

#include "inference/estimate.h"
#include "inference/frame/learn.h"
#include "job/job.h"

enum { OFFSETS, GAINS, READ_NOISES, MAPS }; /* in the order of their settings */

/* A frame holds (photons - zero) / unit, which is of about unit size. */
typedef struct units {
    double zero, unit;
} units;

typedef struct image {
    size_t dimension, shape[2], area; /* a signal is one row */
    double sigma, cutoff;             /* or NaN */
    bool is_signed;
    cpgd_model *model;
    blur *measured;     /* or NULL */
    double *pixels;     /* as they were given */
    double *maps[MAPS]; /* or NULL */

    calibration learnt; /* with its slope in photons */
    radial_blur drawn;  /* from its outline, unless the blur is measured */
    frame frame;
    units units;
    bool has_planes; /* the frame has a background and scores */

    double level; /* the constant that the loss adds to the solver's fit */
} image;

static inline bool is_poisson(const cpgd_job *job)
{
    return SETTING(job, LOSS) == CPGD_IMAGE_POISSON;
}

/* Whether the rows come from the solver's minimiser, and not from a search of the frame. */
static inline bool uses_solver(const cpgd_job *job)
{
    return IS_GIVEN(job, LAMBDA) || !isnan(((const image *)job->subject)->cutoff);
}

/* The shape as the user gave it. */
static inline const size_t *grid_of(const image *self)
{
    return self->shape + 2 - self->dimension;
}

/* The number of a row's coordinates, which its mass follows. */
static inline size_t coordinates_in(const image *self)
{
    return self->dimension + (self->measured && self->measured->has_depth);
}

/* Writes a row's x, y and z from a point or its errors, and then its mass. Returns what follows. */
double *cpgd__write_place(const image *self, const double *y_x_z, double mass, double *row);

/* ---- camera.c ---- */

/* Opens a frame on a `part` of the image, whose own pixels[height][width] are given: converts them
 * to photons, and marks those that are flawed, or sharper than a Gaussian of `width` allows. */
cpgd_status cpgd__load_photons(const cpgd_job *job, const double *pixels, box part, double width,
                               frame *into);

/* Sets the frame's units, or keeps `*in` if it has a unit; converts to them; and sets the frame's
 * read noise and settings. */
cpgd_status cpgd__adopt_units(const cpgd_job *job, box part, units *in, frame *f);

/* Counts the flawed pixels in the answer's summary, and refuses a frame that has no others. */
cpgd_status cpgd__count_flaws(cpgd_job *job, const frame *f);

/* The given background, or NaN. */
double cpgd__background_photons(const cpgd_job *job);

/* ---- learning.c ---- */

/* Ends work at the solver's time limit or stop. It is not moved. */
typedef struct run_limits {
    stop_request stop;
    worker worker;
} run_limits;

watch cpgd__watch_limits(cpgd_job *job, run_limits *self);

static inline cpgd_outcome outcome_of(const run_limits *self)
{
    return was_asked(&self->stop) ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
}

/* Sets `learnt` and `drawn`. With a NULL `read`, the sample is the job's own frame. */
cpgd_status cpgd__learn_image(cpgd_job *job, size_t count, cpgd_frame_reader read, void *user,
                              watch guard);

/* ---- sources.c and minimiser.c: the two ways to an answer ---- */

cpgd_status cpgd__search_image(cpgd_job *job, cpgd_outcome *outcome);
void cpgd__get_searched(const image *self, cpgd_answer_part part, double *out);

cpgd_status cpgd__minimise_image(cpgd_job *job, cpgd_outcome *outcome);
cpgd_status cpgd__get_minimised(cpgd_job *job, cpgd_answer_part part, double *out);

#endif

/* The frames, and all that an image job is told about them. */
#ifndef COMMAND_MOVIE_H
#define COMMAND_MOVIE_H

#include "deconvolve/camera.h"

#include <math.h>

typedef struct movie {
    frames frames;
    settings given;
    camera camera;
    bool is_signed;
    double sigma, cutoff; /* or NaN */
    double pixel_size;    /* in nm; or NaN */

    const char *psf;  /* the file of a bead's stack, or NULL, */
    double psf_step;  /* the nm between its slices, or NaN, */
    size_t slices;    /* their number, or 0, */
    cpgd_model *blur; /* and the blur that they show */
} movie;

/* Refuses options that do not go together. It comes before any file is opened. */
void movie_check(movie *self);

/* Opens the frames, and reads the blur and the camera's maps. */
void movie_open(movie *self, const options *common, frame_options reading);

/* A job without pixels. Several threads may call this at once. */
cpgd_job *movie_job(const movie *self);

void movie_close(movie *self);

static inline bool movie_has(const movie *self, cpgd_setting setting)
{
    return !isnan(self->given.of[setting]);
}

static inline bool movie_is_poisson(const movie *self)
{
    return self->given.of[CPGD_SETTING_LOSS] == CPGD_IMAGE_POISSON;
}

static inline bool movie_has_photons(const movie *self)
{
    return self->camera.texts[GAIN] || movie_is_poisson(self);
}

/* Whether the rows come from a search under what was learnt, and not from a minimiser. */
static inline bool movie_is_searched(const movie *self)
{
    return !movie_has(self, CPGD_SETTING_LAMBDA) && isnan(self->cutoff);
}

static inline bool movie_is_stack(const movie *self)
{
    return frames_count(&self->frames) > 1;
}

#endif

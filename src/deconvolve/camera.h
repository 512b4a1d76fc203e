/* A camera's figures, each of which is one number or a file with one for each pixel. */
#ifndef COMMAND_CAMERA_H
#define COMMAND_CAMERA_H

#include "base/job.h"
#include "deconvolve/frames.h"

enum { OFFSET, GAIN, READ_NOISE, READ_VARIANCE, FIGURES }; /* three in the order of cpgd_setting */

typedef struct camera {
    const char *texts[FIGURES]; /* of the options; or NULL */
    double numbers[FIGURES];    /* NaN for a map, and if none is given */
    double *maps[FIGURES];      /* on the frames' region; or NULL */
} camera;

/* Puts the numbers among the settings, and keeps the maps' files from being written over. */
void camera_parse(camera *self, settings *given);

void camera_read_maps(camera *self, const frames *grid);
void camera_give_maps(const camera *self, cpgd_job *job);
void camera_free_maps(camera *self);

static inline bool camera_has_read_noise(const camera *self)
{
    return self->texts[READ_NOISE] || self->texts[READ_VARIANCE];
}

#endif

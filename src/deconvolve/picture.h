#ifndef COMMAND_PICTURE_H
#define COMMAND_PICTURE_H

#include "base/run.h"
#include "deconvolve/frames.h"

/* The frames, and what cpgd_image_job is told about them. */
typedef struct movie {
    frames frames;
    double sigma, cutoff; /* one is NaN */
    bool is_signed;
} movie;

/* Draws the frame that `job` has just solved: its data, the fit, the atoms and J'. */
void picture_draw(FILE *stream, const movie *self, cpgd_job *job, const verdict *result,
                  size_t frame);

#endif

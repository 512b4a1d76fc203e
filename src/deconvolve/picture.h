#ifndef COMMAND_PICTURE_H
#define COMMAND_PICTURE_H

#include "base/run.h"
#include "deconvolve/movie.h"

/* Draws the frame that `job` has just solved: its data, the fit, the atoms and the evidence. */
void picture_draw(FILE *stream, const movie *self, const double *pixels, cpgd_job *job,
                  const verdict *result, size_t frame);

#endif

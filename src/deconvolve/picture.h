#ifndef COMMAND_PICTURE_H
#define COMMAND_PICTURE_H

#include "deconvolve/fit.h"

/* Draws the frame that `worker` has just solved: its data, the fit, the atoms and J'. */
void picture_draw(FILE *stream, const problem *self, const fitter *worker, const frame_fit *fit,
                  size_t frame);

#endif

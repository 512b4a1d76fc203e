/* The stream of frames from the input to the rows. */
#ifndef COMMAND_BATCH_H
#define COMMAND_BATCH_H

#include "base/run.h"
#include "deconvolve/movie.h"

/* Learns from the whole stack, solves the chosen frames, and writes the rows, the plot and the
 * summary. */
verdict batch_solve(run *owner, movie *source);

#endif

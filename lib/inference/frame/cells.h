/* The residuals of a frame, cell by cell. Pixels count for less the more light they hold. */
#ifndef CPGD_INFERENCE_FRAME_CELLS_H
#define CPGD_INFERENCE_FRAME_CELLS_H

#include "inference/frame/frame.h"

typedef struct cell {
    double mean, weight;   /* the latter is the mean's precision */
    double seen, expected; /* the mean square about it, and what noise should give */
    double variance;       /* of `seen`, under noise */
    double sloping;        /* the part of it that a plane explains */
} cell;

/* Makes the frame's surfaces, as zeros. */
cpgd_status cpgd__lay_cells(frame *self);

cpgd_status cpgd__describe_cells(frame *self, cell *out);

/* A figure of the whole frame reads at most so many cells, which lie this far apart. */
enum { MOST_CELL_SAMPLES = 512 };

static inline size_t sampling_step(const frame *self)
{
    return divide_up(cells_of(self->levels), MOST_CELL_SAMPLES) | 1;
}

/* ---- variances.c ---- */

/* Sets one variance for all, lists the flawed pixels, and describes the cells of the bare data. */
cpgd_status cpgd__start_variances(frame *self, cell *cells);

/* Corrects each cell's variance by its scatter. */
cpgd_status cpgd__update_variances(frame *self, const cell *cells);

/* Gives the pixels the cells' variances. */
cpgd_status cpgd__spread_variances(frame *self);

#endif

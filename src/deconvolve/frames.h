/* The inputs of deconvolve as one sequence of frames, whether they are TIFFs or tables. */
#ifndef COMMAND_FRAMES_H
#define COMMAND_FRAMES_H

#include "deconvolve/grid.h"
#include "deconvolve/tiff.h"

typedef struct frame_options {
    const char *range;          /* "A-B", "A-" or "A"; NULL for all */
    const char *labels[LABELS]; /* the channel and the position: a number, "all" or NULL */
    grid_options table;
} frame_options;

typedef struct frames {
    const char *name; /* of the first input */
    size_t dimension; /* 1 for a single row or column */
    size_t shape[2];  /* (height, width), or (length, 1) */
    frame_range range;
    double *coordinates; /* as those of a grid */
    struct frame_reader *reader;
} frames;

/* Checks all inputs, and notes what it found. */
frames frames_open(const options *common, const frame_options *given);

/* Replaces `*pixels`, which may be NULL, by the next frame. A missing pixel is not finite.
 * Returns NULL, or why the frame cannot be read, until the next call. */
const char *frames_read(frames *self, double **pixels);

/* Turns a position in a signal, and its standard error, from samples to the `coordinates`. */
void frames_to_coordinates(const frames *self, double *x, double *error);

void frames_close(frames *self);

static inline size_t frames_count(const frames *self)
{
    return self->range.last + 1 - self->range.first;
}

static inline size_t frames_area(const frames *self)
{
    return self->shape[0] * self->shape[1];
}

#endif

/* The input of deconvolve as a sequence of frames, whether it is a TIFF or a table. */
#ifndef COMMAND_FRAMES_H
#define COMMAND_FRAMES_H

#include "base/options.h"
#include "deconvolve/tiff.h"

typedef struct frame_options {
    const char *range;  /* "A-B", "A-" or "A"; NULL for all */
    const char *column; /* that holds a signal; or NULL */
    bool image;         /* the table is one, whatever it looks like */
} frame_options;

typedef struct frames {
    const char *name;
    size_t dimension; /* 1 for a single row or column */
    size_t shape[2];  /* (height, width), or (length, 1) */
    frame_range range;
    tiff_stack *stack; /* or else: */
    double *pixels;
} frames;

/* Notes what it found. */
frames frames_open(const options *common, const frame_options *given);

/* Replaces `*pixels`, which may be NULL, by the next frame. A missing pixel is not finite.
 * Returns NULL, or why the frame cannot be read, until the next call. */
const char *frames_read(frames *self, double **pixels);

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

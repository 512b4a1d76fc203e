/* The inputs of deconvolve as one sequence of frames, whether they are TIFFs or tables. */
#ifndef COMMAND_FRAMES_H
#define COMMAND_FRAMES_H

#include "deconvolve/grid.h"
#include "deconvolve/tiff.h"

typedef struct frame_options {
    const char *range;          /* "A-B", "A-" or "A"; NULL for all */
    const char *labels[LABELS]; /* the channel and the position: a number, "all" or NULL */
    const char *region;         /* "X,Y,W,H", or "X,W" in a signal; NULL for all */
    grid_options table;
    bool wants_all; /* frames outside the range will be read too */
} frame_options;

typedef struct frames {
    const char *name; /* of the first input */
    size_t dimension; /* 1 for a single row or column */
    size_t whole[2];  /* the height and the width, as the frames are stored */
    window region;    /* the part that is read */
    size_t shape[2];  /* of that: (height, width), or (length, 1) */
    frame_range range;
    size_t total;        /* in all inputs, if all are wanted */
    double *coordinates; /* as those of a grid */
    struct frame_reader *reader;
} frames;

/* Checks all inputs, and notes what it found. */
frames frames_open(const options *common, const frame_options *given);

/* All frames of a file that describes the instrument of `movie`, such as a camera's map. */
frames frames_open_calibration(const char *path, const frames *movie);

/* Chooses the part to read, which lies within the frames. */
void frames_set_region(frames *self, window region);

/* Writes the region of any frame, counted from 1. A missing pixel is not finite. Returns NULL, or
 * why the frame cannot be read, until the next call. */
const char *frames_read(frames *self, size_t frame, double *pixels);

/* All frames one after another, for the caller to free. Refuses one that cannot be read. */
double *frames_read_all(frames *self);

/* Turns a position in a whole signal, and its standard error, from samples to the `coordinates`. */
void frames_to_coordinates(const frames *self, double *x, double *error);

void frames_close(frames *self);

static inline size_t frames_count(const frames *self)
{
    return self->range.last + 1 - self->range.first;
}

/* Where the region starts. A signal lies along x, however it is stored. */
static inline double frames_left(const frames *self)
{
    return (double)(self->region.left + (self->dimension == 1 ? self->region.top : 0));
}

static inline double frames_top(const frames *self)
{
    return self->dimension == 1 ? 0 : (double)self->region.top;
}

static inline size_t frames_area(const frames *self)
{
    return self->shape[0] * self->shape[1];
}

#endif

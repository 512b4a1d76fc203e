/* Greyscale TIFF stacks, a frame at a time. */
#ifndef COMMAND_TIFF_H
#define COMMAND_TIFF_H

#include "base/input.h"
#include "deconvolve/planes.h"

#include <stdbool.h>

/* Frames count from 1, and both ends are included. */
typedef struct frame_range {
    size_t first, last;
} frame_range;

/* The pixels of a frame that are wanted. */
typedef struct window {
    size_t top, left, height, width;
} window;

enum { MOST_PIXELS = 1 << 26 }; /* in one frame */

typedef struct tiff_stack tiff_stack;

bool tiff_is(const input *in);

/* The file's frames are numbered on from `before`. Checks all in `range` before any is solved, and
 * counts on past it if `wants_all`, as far as the file is whole. shape[2] is the height and the
 * width: zeros, which it sets, or what they must be. It and `*choice` must outlive the stack. */
tiff_stack *tiff_open(input *in, plane_choice *choice, size_t before, frame_range range,
                      bool wants_all, size_t *shape);

/* The number of the last frame that was counted. */
size_t tiff_last(const tiff_stack *self);

/* Reads a part of any frame. Returns NULL, or why it cannot be read, until the next call. */
const char *tiff_read(tiff_stack *self, size_t frame, window part, double *pixels);

/* Closes the file until it is next read, unless it came through a pipe. */
void tiff_put_aside(tiff_stack *self);

void tiff_close(tiff_stack *self);

#endif

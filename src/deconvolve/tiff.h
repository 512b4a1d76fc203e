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

enum { MOST_PIXELS = 1 << 26 }; /* in one frame */

typedef struct tiff_stack tiff_stack;

bool tiff_is(const input *in);

/* The file's frames are numbered on from `before`, which is below the range. Checks all in `*range`
 * before any is solved, and cuts `last` to the file's end. shape[2] is the height and the width:
 * zeros, which it sets, or what they must be. `*choice` must outlive the stack. */
tiff_stack *tiff_open(input *in, plane_choice *choice, size_t before, frame_range *range,
                      size_t *shape);

/* Reads the next frame. Returns NULL, or why it cannot be decoded, until the next call. */
const char *tiff_read(tiff_stack *self, double *pixels);

void tiff_close(tiff_stack *self);

#endif

/* Greyscale TIFF stacks, a frame at a time. */
#ifndef COMMAND_TIFF_H
#define COMMAND_TIFF_H

#include "base/input.h"

#include <stdbool.h>

/* Frames count from 1, and both ends are included. */
typedef struct frame_range {
    size_t first, last;
} frame_range;

enum { MOST_PIXELS = 1 << 26 }; /* in one frame */

typedef struct tiff_stack tiff_stack;

bool tiff_is(const input *in);

/* Checks all frames in `*range` before any is solved, and cuts it to those that exist; if none
 * does, `last` is the length of the stack. shape[2] is the height and the width. */
tiff_stack *tiff_open(input *in, frame_range *range, size_t *shape);

/* Reads the next frame. Returns NULL, or why it cannot be decoded, until the next call. */
const char *tiff_read(tiff_stack *self, double *pixels);

void tiff_close(tiff_stack *self);

#endif

/* How a TIFF frame stores its samples, and their conversion to pixels. */
#ifndef COMMAND_SAMPLES_H
#define COMMAND_SAMPLES_H

#include "deconvolve/tiff.h"

#include <tiffio.h>

typedef struct layout {
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, format, compression;
} layout;

static inline size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

layout layout_of(TIFF *file);

uint64_t frame_bytes(const layout *form);

bool can_convert(const layout *form);

/* The palette's levels, or NULL unless all are grey. */
const uint16_t *greys_of(TIFF *file, const layout *form);

/* Levels have 16 bits, except from old writers, and are cut to the pixels' depth. */
void apply_greys(const uint16_t *greys, const layout *form, size_t count, double *pixels);

/* Where two windows meet; it may have no rows or no columns. */
window overlap(window a, window b);

/* `samples` are those of `block`, and `pixels` those of `part`. */
void convert_block(const layout *form, window block, const char *samples, window part,
                   double *pixels);

#endif

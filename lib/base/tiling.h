/* A grid of cells[a] along each axis, cut into tiles of at most size[a]. */
#ifndef CPGD_BASE_TILING_H
#define CPGD_BASE_TILING_H

#include "base/memory.h"

/* No grid covers more dimensions than this. */
enum { MOST_CHART_AXES = 6 };

typedef struct tiling {
    size_t dimension, count;
    size_t cells[MOST_CHART_AXES], size[MOST_CHART_AXES];
} tiling;

/* Sets `size` and `count` from `cells`, for tiles of at most `largest` cells. */
void cpgd__cut_tiles(tiling *grid, size_t largest);

/* The first cell and the number of cells along each axis of one tile; returns their product. */
size_t cpgd__tile(const tiling *grid, size_t index, size_t *first, size_t *counts);

#endif

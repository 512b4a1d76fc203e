/* A table as the pixels of an image, or as the samples of a signal. */
#ifndef COMMAND_GRID_H
#define COMMAND_GRID_H

#include "table/table.h"

typedef struct grid_options {
    const char *value, *x; /* the columns of a signal and of its coordinate; or NULL */
    bool image;            /* the table is one, whatever it looks like */
} grid_options;

/* The caller frees both arrays. */
typedef struct pixel_grid {
    size_t shape[2];
    double *pixels; /* NaN where one is missing */
    double
        *coordinates; /* of the middle of each sample, if a column was chosen for them; or NULL */
} pixel_grid;

pixel_grid grid_read(table *source, const grid_options *given);

#endif

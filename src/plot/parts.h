/* What the files of this folder share. */
#ifndef PLOT_PARTS_H
#define PLOT_PARTS_H

#include "plot.h"

enum { MOST_TICKS = 32 }; /* more would crowd any axis */

/* From values to pixels. */
typedef struct scale {
    double low, high; /* they differ, and are logarithms on a logarithmic axis */
    double from, to;  /* their pixels */
    bool log;
} scale;

typedef struct tick {
    double pixel;
    char label[32];
} tick;

/* `least` and `most` are those of the data, or infinite if there are none. */
scale scale_of(const plot_axis *axis, double least, double most, double from, double to);

/* NaN for a value that has no place. */
double scale_pixel(const scale *self, double value);

/* Round values, some `spacing` pixels apart or more. Returns their number. */
size_t scale_ticks(const scale *self, double spacing, tick ticks[MOST_TICKS]);

/* As an image in this rectangle. Its colours run from `low` to `high`, which differ. */
void map_write(FILE *stream, const plot_map *map, double left, double top, double width,
               double height);

void series_write(FILE *stream, const plot_series *series, const scale *x, const scale *y);

#endif

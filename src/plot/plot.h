/* Figures as SVG. A figure is described by plain structs, in which zero is always a sensible
 * default, and written by one call. This folder depends on nothing else in the project.
 *
 *     const plot_series line = {PLOT_LINE, count, steps, errors, .label = "conic"};
 *     const plot_panel panel = {"Rate", {.label = "step"}, {.label = "J - J*", .log = true},
 *                               .count = 1, .series = &line};
 *     plot_write(stream, &(plot_figure){.title = "Descent"}, 1, &panel);
 *
 * Text is UTF-8 and may be NULL. The file's size is bounded by what its pixels can show. */
#ifndef PLOT_H
#define PLOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum plot_mark {
    PLOT_LINE,
    PLOT_DASHES,
    PLOT_POINTS,
    PLOT_RINGS,
    PLOT_STEMS /* from y = 0 */
} plot_mark;

/* They stay apart for the colour-blind. Larger numbers go round again. */
enum plot_colour {
    PLOT_BLUE,
    PLOT_RED,
    PLOT_GREEN,
    PLOT_ORANGE,
    PLOT_PURPLE,
    PLOT_SKY,
    PLOT_BLACK,
    PLOT_GREY
};

/* A point that is not finite, or not positive on a logarithmic axis, is left out and breaks the
 * line, so one series can hold many paths. */
typedef struct plot_series {
    plot_mark mark;
    size_t count;
    const double *x, *y;
    const double *sizes; /* optional: the areas of points and rings follow their absolute values */
    const char *label;   /* for the legend */
    unsigned colour;
    bool faint; /* thin and half transparent, for many paths at once */
} plot_series;

typedef struct plot_axis {
    const char *label;
    double low, high; /* at the left or bottom, and opposite; if equal, they come from the data */
    bool log;
} plot_axis;

typedef enum plot_palette { PLOT_SEQUENTIAL, PLOT_DIVERGING, PLOT_GREYS } plot_palette;

/* A heat map that fills its panel, whose axes must have their ends given. */
typedef struct plot_map {
    size_t rows, columns;
    const double *values; /* [rows][columns], the top row first; NaN has a colour of its own */
    plot_palette palette;
    double low, high; /* the ends of the colour bar; if equal, they come from the values */
    bool smooth;      /* samples of a function, rather than pixels */
} plot_map;

typedef struct plot_panel {
    const char *title;
    plot_axis x, y;
    const plot_map *map; /* or NULL */
    size_t count;
    const plot_series *series;
} plot_panel;

typedef struct plot_figure {
    const char *title, *subtitle;
    size_t columns;       /* of panels; 0 puts all in one row */
    double width, height; /* inside each panel's axes, in pixels; 0 is 420 by 280 */
} plot_figure;

typedef struct plot_range {
    double low, high;
} plot_range;

/* The extremes of the values that are not NaN; from infinity to its negative if there are none. */
plot_range plot_range_of(size_t count, const double *values);

/* A failure, of the stream or of memory, shows in ferror(stream) or as a missing map. */
void plot_write(FILE *stream, const plot_figure *figure, size_t count, const plot_panel *panels);

#endif

#include "parts.h"

#include <math.h>
#include <stdlib.h>

/* Okabe and Ito's palette, with a grey for its yellow. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#e69f00",
                                      "#cc79a7", "#56b4e9", "#222222", "#999999"};

#define RUN_WIDTH 0.5    /* in pixels, within which the eye tells no points of a line apart */
#define LEAST_RADIUS 0.6 /* of a mark that can still be seen */

/* Marks shrink as they crowd: a radius is a share of their spacing, between limits in pixels. */
static const struct radius_rule {
    double share, least, most;
} sized_radius = {1. / 3, 2, 9}, ring_radius = {0.1, 1, 5}, point_radius = {0.1, 1, 3};

typedef struct pixel_point {
    double x, y;
} pixel_point;

static pixel_point point_at(const plot_series *series, size_t i, const scale *x, const scale *y)
{
    return (pixel_point){scale_pixel(x, series->x[i]), scale_pixel(y, series->y[i])};
}

/* A run of points within RUN_WIDTH is drawn as its ends and its extremes. */
static void write_line(FILE *stream, const plot_series *series, const scale *x, const scale *y)
{
    bool joined = false;
    for (size_t i = 0; i < series->count;) {
        const pixel_point first = point_at(series, i++, x, y);
        if (isnan(first.x + first.y)) {
            joined = false;
            continue;
        }
        pixel_point last = first;
        double least = first.y, most = first.y;
        const size_t second = i;
        for (; i < series->count; i++) {
            const pixel_point next = point_at(series, i, x, y);
            if (isnan(next.y) || !(fabs(next.x - first.x) < RUN_WIDTH))
                break;
            least = fmin(least, next.y);
            most = fmax(most, next.y);
            last = next;
        }
        fprintf(stream, "%c%.1f %.1f", joined ? 'L' : 'M', first.x, first.y);
        if (least < fmin(first.y, last.y) || most > fmax(first.y, last.y))
            fprintf(stream, "V%.1fV%.1f", least, most);
        if (i > second)
            fprintf(stream, "L%.1f %.1f", last.x, last.y);
        joined = true;
    }
}

static double base_radius(const plot_series *series, const scale *x, const scale *y)
{
    const double room = sqrt(fabs((x->to - x->from) * (y->to - y->from)) / (double)series->count);
    const struct radius_rule rule = series->sizes                ? sized_radius
                                    : series->mark == PLOT_RINGS ? ring_radius
                                                                 : point_radius;
    return fmin(fmax(room * rule.share, rule.least), rule.most);
}

/* Marks of one size that fall on the same pixel are drawn once. */
static void write_marks(FILE *stream, const plot_series *series, const scale *x, const scale *y)
{
    const double left = fmin(x->from, x->to), top = fmin(y->from, y->to);
    const size_t width = (size_t)fabs(x->to - x->from) + 2,
                 height = (size_t)fabs(y->to - y->from) + 2;
    bool *taken = series->sizes ? NULL : calloc(width * height, sizeof *taken);
    double largest = 0;
    for (size_t i = 0; series->sizes && i < series->count; i++)
        largest = fmax(largest, fabs(series->sizes[i]));
    const double full = base_radius(series, x, y),
                 floor_pixel = y->log ? y->from : scale_pixel(y, 0);
    for (size_t i = 0; i < series->count; i++) {
        const pixel_point at = point_at(series, i, x, y);
        const double column = round(at.x - left), row = round(at.y - top);
        const bool inside =
            column >= 0 && column < (double)width && row >= 0 && row < (double)height;
        bool *pixel = taken && inside ? &taken[(size_t)row * width + (size_t)column] : NULL;
        if (isnan(at.x + at.y) || (pixel && *pixel) || (!inside && series->mark != PLOT_STEMS))
            continue;
        if (pixel)
            *pixel = true;
        const double radius =
            series->sizes ? fmax(full * sqrt(fabs(series->sizes[i]) / largest), LEAST_RADIUS)
                          : full;
        if (series->mark == PLOT_STEMS)
            fprintf(stream, "<path d='M%.1f %.1fV%.1f'/>", at.x, floor_pixel, at.y);
        fprintf(stream, "<circle cx='%.1f' cy='%.1f' r='%.1f'/>\n", at.x, at.y, radius);
    }
    free(taken);
}

void series_write(FILE *stream, const plot_series *series, const scale *x, const scale *y)
{
    const char *colour = colours[series->colour % (sizeof colours / sizeof *colours)];
    const bool is_line = series->mark == PLOT_LINE || series->mark == PLOT_DASHES;
    const bool is_filled = series->mark == PLOT_POINTS || series->mark == PLOT_STEMS;
    fprintf(stream, "<g fill='%s' stroke='%s' stroke-width='%g' stroke-linejoin='round'%s%s>\n",
            is_filled ? colour : "none", series->mark == PLOT_POINTS ? "none" : colour,
            series->faint               ? 0.8
            : series->mark == PLOT_LINE ? 1.5
                                        : 1.1,
            series->mark == PLOT_DASHES ? " stroke-dasharray='5 4'" : "",
            series->faint ? " opacity='0.5'" : "");
    if (is_line) {
        fputs("<path d='", stream);
        write_line(stream, series, x, y);
        fputs("'/>", stream);
    } else {
        write_marks(stream, series, x, y);
    }
    fputs("</g>\n", stream);
}

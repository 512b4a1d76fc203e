/* The point sources in one frame of pixels, under a local blur that is not known exactly:
 *     pixel = background + sum of mass * blur + noise.
 * The noise has the variance of the background where it lies, plus a slope times the sources'
 * light. Work follows the pixels and the sources: a few passes over the frame measure the
 * background and find the peaks of the score, and sources are fitted a few neighbours at a time. */
#ifndef CPGD_INFERENCE_FRAME_FRAME_H
#define CPGD_INFERENCE_FRAME_FRAME_H

#include "base/watch.h"
#include "inference/frame/surface.h"
#include "inference/pixels.h"
#include "model/blur/blur.h"
#include "simd/pixels.h"

#define UNSEEN 1e100 /* the variance of a masked pixel, where the data are of about unit size */

#define LEAST_BLUR_ERROR 1e-6 /* what drawing it leaves */

/* What all frames of a recording share. */
typedef struct instrument {
    const blur *blur;
    double spread; /* the standard deviation of the sources' forms */
    double error;  /* by how much a source's image departs from the blur, over its norm */
    double slope;  /* of the variance */
    double glare;  /* the same as the error, as far from a source as the blur is no longer drawn */
} instrument;

/* The user's statements. NaN leaves a number to the data. */
typedef struct frame_settings {
    bool is_signed, holds_width, is_sample;
    double false_alarms, merge;
    double noise, background, spacing;
    double least_slope, dark; /* the variance is at least that slope times the level above `dark`, */
    double least_variance;    /* plus this */
} frame_settings;

typedef struct source {
    double point[BLUR_COORDINATES], mass; /* a mass of 0 is gone */
    bool is_odd;                          /* its width is its own, whatever the spread */
    bool is_held;
    bool is_settled;                      /* nothing near it has changed since it was tested */
    bool is_marginal;                     /* that test was close */
    double level;                         /* of the background at that time */
    size_t next;                          /* in its bucket, plus 1 */
} source;

/* A blur as the search sees it. Each filter is a sum of separable terms. */
typedef struct filter {
    double form, norm;
    size_t terms;
    double *taps[2]; /* [terms][2 radii + 1], along y and x; the whole has unit norm */
} filter;

typedef struct filter_bank {
    size_t count, radii[2];
    filter *filters;
    double widths[2]; /* of a Gaussian with the same resolution */
    double extents[2]; /* of one with the same core */
    double core[2];   /* the radii that hold nearly all of the blur's energy */
    double margin;    /* the least share of a source's score that some filter and pixel sees */
    double threshold; /* the score that noise passes anywhere with the chance of a false alarm */
} filter_bank;

typedef struct peak {
    double score; /* negative for a negative source */
    size_t pixel;
    const filter *filter;
} peak;

/* It starts as zeros, and can take one frame after another. */
typedef struct frame {
    size_t height, width;
    instrument by;
    frame_settings settings;
    watch guard;
    filter_bank bank;

    /* [height][width]. The caller sets the first three; the third may be NULL. */
    double *data;
    pixel_state *states;
    const double *read_variance;
    double *background, *light, *variance; /* the last without the sources' part */
    float *scores;
    bool is_scored; /* all of these have values */
    size_t *flawed, flawed_count; /* the pixels that are not usable */

    surface levels, variances; /* of the background, in cells of a few widths */
    double *doubts;            /* the variance of each cell's level, without its own pixels */
    double *glares;            /* the mass that distant sources may scatter into each cell */
    double least_variance;
    double smoothing; /* 1, or for correlated noise what a source meets of it over a cell's scatter */

    peak *peaks;
    size_t peak_capacity;
    source *sources;
    size_t count, capacity;
    size_t *buckets, bucket_counts[2]; /* the first source in each, plus 1 */
    double crowded_bar;                /* what a source beside another must gain */
    double pair_share;
    double usual_mass, mass_spread; /* of the logarithms, in a crowded frame; otherwise both are 0 */
    double leniency;                   /* a factor on what a new source must gain */
    bool keeps_all;                    /* no source dies any more */
    size_t births;                     /* in the present round */
    double change;                     /* the most that a fit has gained since the last background */

    arena planes, scratch;
} frame;

/* Makes room for a frame of this shape, and forgets the last. */
cpgd_status cpgd__frame_open(frame *self, size_t height, size_t width);
void cpgd__frame_free(frame *self);

/* The whole search, once the pixels, `by`, `settings` and `guard` are set. `*is_done` says that no
 * further source passes the threshold anywhere. If the guard ends it, the sources so far remain. */
cpgd_status cpgd__find_sources(frame *self, bool *is_done);

/* ---- The parts of the search ---- */

cpgd_status cpgd__make_filters(frame *self);

/* Sets `scores`, and lists in `peaks` those that may pass the threshold, or beside a source its
 * lower bar, the highest first. */
cpgd_status cpgd__find_peaks(frame *self, size_t *count);

/* Measures the background and its noise: at first under the peaks, and then from the residuals. */
cpgd_status cpgd__start_background(frame *self);
/* `*change` is the logarithm of the largest factor by which a variance changed. */
cpgd_status cpgd__update_background(frame *self, double *change);

/* Sets `glares`. */
void cpgd__spread_glare(frame *self);

/* Each fits a few neighbours, and keeps what the data support. */
cpgd_status cpgd__try_birth(frame *self, const peak *at);
cpgd_status cpgd__revisit(frame *self, size_t index);

/* Joins the sources that lie within the user's distance of each other. */
cpgd_status cpgd__merge_close(frame *self);

/* Whether a step, a ridge or a smooth hill explains the pixels around a source as well as it and
 * its like do. */
cpgd_status cpgd__is_background(frame *self, const source *s, double bar, bool *out);

/* ---- The sources ---- */

/* Adds `sign` times a source's light to a plane. */
cpgd_status cpgd__shine(frame *self, const source *s, double sign, double *plane);

/* Puts a source in the place of one that was removed, or with NEW_SOURCE after all others. */
#define NEW_SOURCE SIZE_MAX
cpgd_status cpgd__put_source(frame *self, size_t index, const source *s);
cpgd_status cpgd__remove_source(frame *self, size_t index);

/* Closes the gaps of those that were removed, which changes the indices. */
void cpgd__sweep_sources(frame *self);

enum { MOST_NEAR = 48 };
#define FARTHEST_NEAR 7.0 /* in widths */

/* The sources within `radius` widths of one, and the squares of their distances, nearest first.
 * If it is one of the frame's own, it is the very first. */
typedef struct vicinity {
    size_t count, indices[MOST_NEAR];
    double squares[MOST_NEAR];
} vicinity;

void cpgd__vicinity(const frame *self, const source *centre, double radius, vicinity *out);

/* The pixels within radii[2] of a point. */
box cpgd__box_around(const frame *self, const double *point, const double *radii);

static inline raster pixels_of(const frame *self)
{
    return (raster){2, {self->height, self->width}, self->height * self->width, self->data,
                    self->states};
}

static inline pixel_run run_from(const frame *self, size_t k)
{
    return (pixel_run){self->data + k, self->background + k, self->light + k, self->variance + k,
                       self->by.slope};
}

/* The radius, in widths, within which the cores of two sources overlap by much. */
static inline double overlap_radius(const frame *self, double extents)
{
    const filter_bank *bank = &self->bank;
    const double across = bank->extents[ALONG_X] / bank->widths[ALONG_X];
    return extents * MAX(bank->extents[ALONG_Y] / bank->widths[ALONG_Y], across);
}

/* Of a source's blur. */
static inline double norm_of(const frame *self, double size_factor)
{
    return self->bank.filters[self->bank.count / 2].norm /
           (self->by.blur->is_signal ? sqrt(size_factor) : size_factor);
}

static inline double narrowest_width(const blur *b)
{
    return MIN(b->widths[b->is_signal], b->widths[ALONG_X]);
}

static inline double size_factor(const frame *self, const source *s)
{
    return self->by.blur->has_depth || s->point[ALONG_FORM] == 0 ? 1 : exp(s->point[ALONG_FORM]);
}

static inline size_t pixel_under(const frame *self, const double *point)
{
    return MIN((size_t)point[ALONG_Y], self->height - 1) * self->width +
           MIN((size_t)point[ALONG_X], self->width - 1);
}

static inline size_t cell_under(const frame *self, const double *point)
{
    const size_t pixel = pixel_under(self, point);
    return cell_of(pixel / self->width, self->height, self->levels.rows) * self->levels.columns +
           cell_of(pixel % self->width, self->width, self->levels.columns);
}

/* The square of the distance between two points, in widths of the blur. */
static inline double square_apart(const frame *self, const double *a, const double *b)
{
    const double y = (a[ALONG_Y] - b[ALONG_Y]) / self->bank.widths[ALONG_Y];
    const double x = (a[ALONG_X] - b[ALONG_X]) / self->bank.widths[ALONG_X];
    return y * y + x * x;
}

#endif

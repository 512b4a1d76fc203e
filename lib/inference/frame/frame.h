/* The point sources in one frame of pixels, under a local blur that is not known exactly:
 *     pixel = background + sum of mass * blur + noise.
 * The noise has the variance of the background where it lies, plus a slope times the sources'
 * light. Work follows the pixels and the sources: a few passes over the frame measure the
 * background and find the peaks of the score, and sources are fitted a few neighbours at a time.
 *
 * A gain is a fall in deviance, and a bar is the gain that a source needs. Distances are in widths
 * of the blur. */
#ifndef CPGD_INFERENCE_FRAME_FRAME_H
#define CPGD_INFERENCE_FRAME_FRAME_H

#include "base/watch.h"
#include "inference/frame/surface.h"
#include "inference/pixels.h"
#include "model/blur/blur.h"
#include "simd/pixels.h"

#define UNSEEN 1e100 /* the variance of a masked pixel, where the data are of about unit size */
#define LEAST_BLUR_ERROR 1e-6 /* which its truncation leaves */

/* What all frames of a recording share. */
typedef struct instrument {
    const blur *blur;
    double spread; /* the standard deviation of the sources' forms */
    double error;  /* by how much a source's image departs from the blur, over its norm */
    double glare;  /* the same outside its core, where wings go on that are not drawn */
    double slope;  /* of the variance */
} instrument;

/* The user's statements. NaN leaves a number to the data. */
typedef struct frame_settings {
    bool is_signed, holds_width;
    double false_alarms, merge;
    double noise, background, spacing;
    /* The variance is at least least_variance + least_slope (level - dark). */
    double least_variance, least_slope, dark;
    bool is_sample; /* to learn from, for which a false split does more harm than a missed one */
} frame_settings;

/* How a source's width may differ from the blur's. */
typedef enum width_rule { BY_SPREAD, OWN_WIDTH, HELD_WIDTH } width_rule;

typedef struct source {
    double point[BLUR_COORDINATES], mass; /* a mass of 0 is gone */
    width_rule rule;
    bool is_settled;  /* nothing near it has changed since it was tested */
    bool is_marginal; /* that test was close */
    double level;     /* of the background at that time */
    size_t next;      /* in its bucket, plus 1 */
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
    double widths[2];  /* of a Gaussian with the same resolution */
    double extents[2]; /* of one with the same core */
    double core[2];    /* the radii that hold nearly all of the blur's energy */
    double margin;     /* the least share of a source's score that some filter and pixel sees */
    double threshold;  /* the score that noise passes anywhere with the chance of a false alarm */
} filter_bank;

typedef struct peak {
    double score; /* negative for a negative source */
    size_t pixel;
    const filter *filter;
} peak;

/* What the sources so far make likely. */
typedef struct crowding {
    double pairs;                   /* close ones, for each source */
    double bar;                     /* for a source beside another */
    double usual_mass, mass_spread; /* the latter of the logarithms; 0 unless it is crowded */
} crowding;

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
    bool is_scored;               /* all of these have values */
    size_t *flawed, flawed_count; /* the pixels that are not usable */

    /* In cells of a few widths. */
    surface levels, variances; /* of the background */
    double *level_variances;   /* of each level, without the cell's own pixels */
    double *glares;            /* the mass that distant sources may scatter into each */
    double least_variance;
    double rough_share; /* of them, in which the bare data show sources */
    bool is_smoothed;   /* the noise is correlated between pixels */
    double correlation; /* what a source meets of it, over a cell's scatter; otherwise 1 */

    peak *peaks;
    size_t peak_capacity;
    source *sources;
    size_t count, capacity;
    size_t *buckets, bucket_counts[2]; /* the first source in each, plus 1 */

    crowding crowd;
    double leniency; /* a factor on the bar for a new source */
    bool keeps_all;  /* only a source that gains nothing may die */
    size_t births;   /* since the last peaks */
    size_t changes;  /* fits that gained much, since the last background */

    arena planes, scratch;
} frame;

/* Makes room for a frame of this shape, and forgets the last. */
cpgd_status cpgd__frame_open(frame *self, size_t height, size_t width);
void cpgd__frame_free(frame *self);

/* The whole search, once the pixels, `by`, `settings` and `guard` are set. `*is_done` says that no
 * further source passes its bar anywhere. If the guard ends it, the sources so far remain. */
cpgd_status cpgd__find_sources(frame *self, bool *is_done);

/* ---- The parts of the search ---- */

cpgd_status cpgd__make_filters(frame *self);

/* Sets `scores`, and lists in `peaks` those that may pass their bar, the highest first. */
cpgd_status cpgd__find_score_peaks(frame *self, size_t *count);

/* Measure the background and its noise: at first under the peaks, and then from the residuals.
 * `*is_steady` says that few variances changed by much. */
cpgd_status cpgd__start_background(frame *self);
cpgd_status cpgd__update_background(frame *self, bool *is_steady);

/* Sets `glares` and the crowd's pairs, and returns the bar that those call for. */
double cpgd__survey_sources(frame *self);

/* Sets the crowd's masses, if it is crowded enough. */
cpgd_status cpgd__survey_masses(frame *self);

/* Each fits a few neighbours, and keeps what the data support. */
cpgd_status cpgd__try_birth(frame *self, const peak *at);
cpgd_status cpgd__revisit(frame *self, size_t index);

/* Whether a step, a ridge or a smooth hill explains the pixels around one of the frame's sources as
 * well as it and its like do, or it gains less than `bar` on top of such a hill. */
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

/* Moves `heir` to the centre of mass of the two, and gives it both masses. */
void cpgd__inherit(source *heir, const source *from);

enum { MOST_NEAR = 48 };
#define FARTHEST_NEAR 7.0

/* The sources within `radius` of one, and the squares of their distances, nearest first. If it is
 * one of the frame's own, it is the very first. */
typedef struct vicinity {
    size_t count, indices[MOST_NEAR];
    double squares[MOST_NEAR];
} vicinity;

void cpgd__vicinity(const frame *self, const source *centre, double radius, vicinity *out);

/* The pixels within `factor` times radii[2] of a point. */
box cpgd__box_around(const frame *self, const double *point, double factor, const double *radii);

static inline raster pixels_of(const frame *self)
{
    return (raster){
        2, {self->height, self->width}, self->height * self->width, self->data, self->states};
}

static inline pixel_run run_from(const frame *self, size_t k)
{
    return (pixel_run){self->data + k, self->background + k, self->light + k, self->variance + k,
                       self->by.slope};
}

/* The index of a box's pixel in the frame. */
static inline size_t pixel_in(const frame *self, box where, size_t i, size_t j)
{
    return ((size_t)where.top + i) * self->width + (size_t)where.left + j;
}

static inline double variance_in(const frame *self, size_t k)
{
    return self->variance[k] + self->by.slope * MAX(self->light[k], 0);
}

static inline double lone_bar(const frame *self)
{
    return self->bank.threshold * self->bank.threshold;
}

/* So many of the blur's extents, as a distance. The two differ where it has lobes or depth. */
static inline double overlap_radius(const frame *self, double extents)
{
    const filter_bank *bank = &self->bank;
    const double across = bank->extents[ALONG_X] / bank->widths[ALONG_X];
    return extents * MAX(bank->extents[ALONG_Y] / bank->widths[ALONG_Y], across);
}

/* Of the blur at so many times its size. */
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
    const size_t i = MIN((size_t)point[ALONG_Y], self->height - 1);
    const size_t j = MIN((size_t)point[ALONG_X], self->width - 1);
    return cell_of(i, self->height, self->levels.rows) * self->levels.columns +
           cell_of(j, self->width, self->levels.columns);
}

/* Of the background's noise. */
static inline double variance_under(const frame *self, const double *point)
{
    return self->variances.values[cell_under(self, point)];
}

static inline double square_apart(const frame *self, const double *a, const double *b)
{
    const double y = (a[ALONG_Y] - b[ALONG_Y]) / self->bank.widths[ALONG_Y];
    const double x = (a[ALONG_X] - b[ALONG_X]) / self->bank.widths[ALONG_X];
    return y * y + x * x;
}

#endif

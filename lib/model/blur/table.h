/* A blur from samples: a tensor spline through them, of degree 7 across the pixels and 5 in depth.
 * All pixels lie at the same place between its knots, so drawing is three short filters. */
#ifndef CPGD_MODEL_BLUR_TABLE_H
#define CPGD_MODEL_BLUR_TABLE_H

#include "model/blur/blur.h"
#include "simd/filter.h"

enum { MOST_SLICES = 1024, MOST_OVERSAMPLING = 16, MOST_TABLE_SAMPLES = 400 * 256 * 256 };

/* values[slices][shape[0]][shape[1]]: the light in a pixel whose middle lies that far from the
 * source, which is at the middle of each slice. One slice has no depth, and one row is a signal. */
typedef struct blur_samples {
    size_t slices, shape[2];
    size_t oversampling; /* samples in a pixel, along y and x */
    double spacing;      /* of the slices, in the units of the form */
    const double *values;
} blur_samples;

/* An argument error unless a table may have this size. */
cpgd_status cpgd__require_table_size(size_t slices, const size_t *shape);

/* It takes the samples' values exactly, and fades to zero within four samples past their rim.
 * `free` releases it. */
cpgd_status cpgd__blur_of_table(const blur_samples *samples, blur **out);

/* For any kind: the sigma of the nearest Gaussian, as the geometric mean of its two. */
double cpgd__blur_width_at(const blur *self, double form);

enum { TABLE_MARGIN = LATERAL_TAPS - 1 }; /* zeros around the coefficients */

typedef struct blur_table {
    blur base;
    size_t slices, shape[2], oversampling;
    double spacing;
    size_t rows, columns; /* of a plane, with its margin; the columns are those of one phase */
    /* The width at each slice, and then coefficients[planes][rows][oversampling][columns]. Columns
     * that are a pixel apart, and so share a phase, lie side by side. */
    double numbers[];
} blur_table;

/* NULL for another kind. */
const blur_table *cpgd__as_table(const blur *self);

/* The index of a coefficient, whose row and column count from the margin. */
static inline size_t table_index(const blur_table *t, size_t plane, size_t row, size_t column)
{
    return t->slices +
           ((plane * t->rows + row) * t->oversampling + column % t->oversampling) * t->columns +
           column / t->oversampling;
}

/* For a source at `position` along y or x, pixel 0 meets the coefficients from the whole part of
 * this on, counted from the margin. Each further pixel adds the oversampling. */
static inline double table_place(const blur_table *t, size_t along, double position)
{
    return (double)t->oversampling * (0.5 - position) +
           (double)(t->shape[along] - 1 + LATERAL_TAPS) / 2;
}

/* The same in depth, counted in the table's slices. */
static inline double table_depth(const blur_table *t, double form)
{
    return (form - t->base.forms[0]) / t->spacing;
}

#endif

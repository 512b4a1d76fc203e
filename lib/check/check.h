/* What the checks of callbacks share. They know nothing of the user's units, so a derivative is
 * compared with difference quotients over a wide range of steps. A fault is reported only where
 * those settle on another value, well clear of the noise that they show. */
#ifndef CPGD_CHECK_CHECK_H
#define CPGD_CHECK_CHECK_H

#include "evaluate/measure.h"

enum { CHECKED_POINTS = 16, STEPS = 22, MOST_STEPS = 40 };

/* Values that should be equal may differ by this share of their size: enough for callbacks that
 * work in single precision. */
#define AGREEMENT 1e-4

#define FAULT(...) FAIL(CPGD_ERROR_CALLBACK, __VA_ARGS__)

/* A function of one variable, at zero and at steps that shrink fourfold. */
typedef struct line_values {
    size_t count;
    double steps[MOST_STEPS], values[MOST_STEPS]; /* a value is NaN where it was refused */
    double start;                                 /* the value at zero */
    double size;                                  /* of the terms that make up a value */
} line_values;

typedef struct words {
    char text[72];
} words;

/* What a callback gave, and what it should have. */
typedef struct finding {
    bool wrong;
    double claimed, found;
    words where; /* like "feature 3" */
} finding;

finding cpgd__judge_derivative(const line_values *l, double claimed);

static inline finding judge_value(double claimed, double found, double size)
{
    return (finding){!(fabs(claimed - found) <= AGREEMENT * size), claimed, .found = found};
}

/* A test of some sum over features, with the given weights[features]. */
typedef cpgd_status weighted_test(void *context, const double *weights, finding *out);

/* Runs a test. If it fails, halves the features for as long as one half fails alone. The finding is
 * per unit of weight if only one is left. */
cpgd_status cpgd__locate_fault(arena *scratch, weighted_test *test, void *context, size_t features,
                               const double *weights, finding *out);

/* The first coordinates of a point. */
words cpgd__point_text(size_t coordinates, const double *point);

/* extents[c]: about how far CHECKED_POINTS points range along each coordinate. */
static inline void sample_extents(size_t c, const double *points, double *extents)
{
    ZERO(extents, c);
    for (size_t e = c; e < CHECKED_POINTS * c; e++)
        extents[e % c] = MAX(extents[e % c], fabs(points[e] - points[e % c]));
}

/* ---- A model under test ---- */

typedef struct model_check {
    worker *w;        /* whose problem has `model` for its model */
    cpgd_model model; /* a copy, whose table is cut down to reach each form of it in turn */
    generator random;
    double *points, *extents;   /* [CHECKED_POINTS][coordinates], and their range along each */
    double *g;                  /* [features]: random */
    double *values, *gradients; /* of u = <phi, g> at the points */
    double size;                /* the largest |u| there */
} model_check;

/* The callbacks that only add speed or bounds, against those that have been checked. */
cpgd_status cpgd__check_options(model_check *s);

#endif

/* What the checks of callbacks share. They know nothing of the user's units, so a derivative is
 * compared with difference quotients over a whole ladder of steps. A fault is reported only where
 * those settle on another value, well clear of the noise that they show. */
#ifndef CPGD_CHECK_CHECK_H
#define CPGD_CHECK_CHECK_H

#include "evaluate/measure.h"

enum { CHECKED_POINTS = 16, RUNGS = 22, MOST_RUNGS = 40, POINT_TEXT = 72 };

/* Values that should be equal may differ by this share of their size: enough for callbacks that
 * work in single precision. */
#define AGREEMENT 1e-4

#define FAULT(...) FAIL(CPGD_ERROR_CALLBACK, __VA_ARGS__)

/* A function of one variable, at zero and at steps that shrink fourfold. */
typedef struct ladder {
    size_t count;
    double steps[MOST_RUNGS], values[MOST_RUNGS]; /* a value is NaN where it was refused */
    double start;                                 /* the value at zero */
    double size;                                  /* of the terms that make up a value */
} ladder;

/* What a callback gave, and what it should have. */
typedef struct verdict {
    bool wrong;
    double claimed, found;
} verdict;

verdict cpgd__judge_derivative(const ladder *l, double claimed);

static inline verdict judge_value(double claimed, double found, double size)
{
    return (verdict){!(fabs(claimed - found) <= AGREEMENT * size), claimed, found};
}

/* A test of some sum over features, with the given weights[features]. */
typedef cpgd_status weighted_test(void *context, const double *weights, verdict *out);

/* Runs a test. If it fails, halves the features for as long as one half fails alone. `where` gets
 * words like "feature 3", and the verdict is per unit of weight if only one is left. */
cpgd_status cpgd__locate_fault(arena *scratch, weighted_test *test, void *context, size_t features,
                               const double *weights, verdict *out, char where[POINT_TEXT]);

/* Writes the first coordinates of a point into `text`, and returns that. */
const char *cpgd__point_text(size_t coordinates, const double *point, char text[POINT_TEXT]);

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

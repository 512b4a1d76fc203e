/* What the checks of callbacks share. They know nothing of the user's units, so a derivative is
 * compared with difference quotients over a wide range of steps. A fault is reported only where
 * those settle on another value, well clear of the noise that they show. */
#ifndef CPGD_CHECK_CHECK_H
#define CPGD_CHECK_CHECK_H

#include "evaluate/measure.h"

#include <float.h>

enum { CHECKED_POINTS = 16, STEPS = 22, MOST_STEPS = 40 };

/* Values that should be equal may differ by this share of their size: enough for callbacks that
 * work in single precision. */
#define AGREEMENT 1e-4

/* How many times its bound a difference must be, before rounding cannot have made it. */
#define ROUNDINGS 16

#define FAULT(...) FAIL(CPGD_ERROR_CALLBACK, __VA_ARGS__)

/* A function of one variable, at zero and at steps that shrink fourfold. */
typedef struct line_values {
    size_t count;
    double steps[MOST_STEPS], values[MOST_STEPS]; /* a value is NaN where it was refused */
    double start;                                 /* the value at zero */
    double size;                                  /* of the terms that make up a value */
    double leverage; /* sum |argument| |slope|: what a relative change of the arguments does */
    double argument; /* its size in steps, if the slope may grow far beyond that of `leverage` */
} line_values;

typedef struct words {
    char text[72];
} words;

/* What a callback gave, and what it should have. */
typedef struct finding {
    bool wrong;
    double claimed, found;
    bool is_single; /* the function ignored a step that double precision would have shown */
    bool
        is_faint; /* a term in single precision, among others that are not, could feign the fault */
    words where;  /* like "feature 3" */
} finding;

finding cpgd__judge_derivative(const line_values *l, double claimed);

/* Judges a fault again, given the callback's own derivative at each step. A step says nothing
 * unless those, followed back, lead to the claim: it has passed a kink, or a peak that rounding
 * hides. */
finding cpgd__confirm_fault(line_values l, const double *claims, finding fault);

static inline finding judge_value(double claimed, double found, double size)
{
    return (finding){!(fabs(claimed - found) <= AGREEMENT * size), claimed, .found = found};
}

/* A test of some sum over features, with the given weights[features]. */
typedef cpgd_status weighted_test(void *context, const double *weights, finding *out);

/* Runs a test. If it fails, halves the features for as long as one half fails alone. The finding is
 * per unit of weight if only one is left. A faint fault counts only then. */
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
    double size, leverage;      /* the largest there: of |u|, and as in line_values */
    bool is_single;             /* as some finding has said */
} model_check;

/* Sets the values, gradients, size and leverage for these weights. */
cpgd_status cpgd__evaluate_points(model_check *s, const double *g);

/* The size against which two values of u are judged. In single precision it also covers the
 * rounding of the point, which two ways of computing phi need not share. */
static inline double value_scale(const model_check *s)
{
    return s->size + (s->is_single ? ROUNDINGS * FLT_EPSILON / AGREEMENT * s->leverage : 0);
}

/* That phi is one function on the manifold, where a point has two sets of coordinates. */
cpgd_status cpgd__check_seams(model_check *s);

/* The callbacks that only add speed or bounds, against those that have been checked. */
cpgd_status cpgd__check_options(model_check *s);

#endif

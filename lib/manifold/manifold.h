/* The domain, as a table of batched operations that all have one signature. */
#ifndef CPGD_MANIFOLD_MANIFOLD_H
#define CPGD_MANIFOLD_MANIFOLD_H

#include "base/random.h"
#include "base/tiling.h"

enum { LARGEST_DIMENSION = 1 << 16 };

/* What each operation reads from `in` and does to `out`. Rows have `coordinates` entries unless
 * stated. */
typedef enum operation {
    PROJECT,    /* in: points.  out: gradients, made Riemannian */
    FLATTEN,    /* in: points.  out: vectors, projected orthogonally on the tangent space */
    RETRACT,    /* in: tangent vectors.  out: points, moved */
    DISPLACE,   /* in: any short vectors.  out: points, moved to the nearest of point + vector */
    DIFFERENCE, /* in: points.  out: other points, replaced by the vectors that lead to them */
    WALLS,      /* in: points.  out: very short tangent vectors, less what a wall would stop */
    FRAME,      /* in: points.  out: [dimension] orthonormal tangent vectors for each */
    SAMPLE,     /* in: [dimension] numbers in [0, 1).  out: points, spread evenly */
    CHART,      /* as SAMPLE, but as smooth as can be and not so even: for the search */
    ADMIT,      /* in: unused.  out: a user's points, checked and put exactly on the manifold */
    OPERATIONS
} operation;

/* One call of an operation, on `count` rows. */
typedef struct manifold_call {
    const cpgd_manifold *manifold;
    operation which;
    arena *scratch;
    size_t count;
} manifold_call;

typedef cpgd_status manifold_operation(manifold_call call, const double *in, double *out);

typedef enum axis_kind { WALLED, PERIODIC, CURVED } axis_kind;

/* One coordinate. A CURVED one of a custom manifold has no stated range, and equal ends. */
typedef struct axis {
    axis_kind kind;
    double lower, upper;
} axis;

/* What a manifold states about itself. A product has each trait that either factor has, but for the
 * last. Without the first, the chart is affine and the frame is the identity. */
typedef enum manifold_trait {
    HAS_CURVED_AXES = 1,
    HAS_WALLS = 2,        /* or may have */
    HAS_CURVED_WALLS = 4, /* which only a very short move shows */
    HAS_HIDDEN_SEAMS = 8, /* points may be close though their CURVED coordinates are far apart */
    HAS_OWN_METRIC = 16,  /* PROJECT does more than FLATTEN */
    NEEDS_ONE_THREAD = 32,
    HAS_ODD_AXES = 64, /* a sphere on which a mass at -x is the opposite mass at x */
    IS_SPHERE = 128    /* the unit sphere, whose points can be scaled along their rays */
} manifold_trait;

struct cpgd_manifold {
    atomic_size_t references;
    manifold_operation *const *operations; /* [OPERATIONS]; NULL is that of a base, or nothing */
    size_t dimension, coordinates;
    bool is_signed;
    unsigned traits;         /* manifold_trait bits */
    axis_kind *chart;        /* [dimension]: what lies at the two ends of each axis of the CHART */
    cpgd_manifold *parts[2]; /* the factors of a product, or the base of a variant */
    cpgd_manifold_ops ops;   /* of a custom manifold */
    void *user;
    axis axes[];
};

/* A manifold with CURVED axes, in its coordinates and in its chart, and no other property. */
cpgd_status cpgd__manifold_new(manifold_operation *const *operations, size_t dimension,
                               size_t coordinates, cpgd_manifold **out);

/* A variant of `base`, which has its properties, and its operations where `operations` has none. */
cpgd_status cpgd__manifold_over(cpgd_manifold *base, manifold_operation *const *operations,
                                cpgd_manifold **out);

cpgd_status cpgd__on_manifold(const cpgd_manifold *self, operation which, arena *scratch,
                              size_t count, const double *in, double *out);

/* -1 if the shortest way from x to y turns the sign of a mass, and otherwise 1. */
double cpgd__parity(const cpgd_manifold *self, const double *x, const double *y);

/* `count` points of low discrepancy. */
cpgd_status cpgd__spread_points(const cpgd_manifold *self, arena *scratch, generator *random,
                                size_t count, double *points);

/* Checks a user's points, and replaces them by copies that lie exactly on the manifold. `prefix`
 * starts the names of the arguments in a message. */
cpgd_status cpgd__admit_points(const cpgd_manifold *self, arena *scratch, const char *prefix,
                               size_t count, const double **points);

typedef struct given_measure {
    size_t count;
    const double *points, *masses;
} given_measure;

/* The same with masses, which must suit the manifold's signs. */
cpgd_status cpgd__admit_measure(const cpgd_manifold *self, arena *scratch, const char *prefix,
                                given_measure *given);

/* Sets frames[count][size][size] to the coordinate axes. */
void cpgd__identity_frames(size_t count, size_t size, double *frames);

/* Boxes, tori and their products. */
extern manifold_operation *const cpgd__flat_operations[OPERATIONS];

/* Copies one row into each of the `count` rows of `out`. */
static inline void repeat_row(size_t count, size_t width, const double *row, double *out)
{
    for (size_t i = 0; i < count; i++)
        COPY(out + i * width, row, width);
}

static inline void copy_columns(size_t rows, size_t width, const double *from, size_t from_stride,
                                double *to, size_t to_stride)
{
    for (size_t i = 0; i < rows; i++)
        COPY(to + i * to_stride, from + i * from_stride, width);
}

/* Gives x[c] the norm 1, and returns the norm that it had. Zero becomes the first axis. */
double cpgd__normalise(size_t c, double *x);

/* The extremes of `count` values that lie `stride` apart. */
static inline axis range_of(size_t count, size_t stride, const double *values)
{
    axis range = {CURVED, count ? *values : 0, count ? *values : 0};
    for (size_t i = 0; i < count; i++) {
        range.lower = MIN(range.lower, values[i * stride]);
        range.upper = MAX(range.upper, values[i * stride]);
    }
    return range;
}

/* The shortest signed distance along an axis that is not CURVED, between points on it. */
static inline double axis_difference(const axis *along, double from, double to)
{
    const double straight = to - from, period = along->upper - along->lower;
    if (along->kind != PERIODIC)
        return straight;
    return straight > period / 2 ? straight - period
                                 : straight + (straight < -period / 2 ? period : 0);
}

#endif

/* The domain, as a table of batched operations that all have one signature. */
#ifndef CPGD_MANIFOLD_MANIFOLD_H
#define CPGD_MANIFOLD_MANIFOLD_H

#include "base/memory.h"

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

typedef cpgd_status manifold_operation(const cpgd_manifold *self, arena *scratch, size_t count,
                                       const double *in, double *out);

typedef enum axis_kind { WALLED, PERIODIC, CURVED } axis_kind;

/* One coordinate. A CURVED one, of a sphere or a custom manifold, has no stated range. */
typedef struct axis {
    axis_kind kind;
    double lower, upper;
} axis;

struct cpgd_manifold {
    atomic_size_t references;
    manifold_operation *const *operations; /* [OPERATIONS]; NULL does nothing */
    size_t dimension, coordinates;
    bool is_signed;
    bool is_flat; /* no axis is CURVED, so the chart is affine and the frame is the identity */
    bool is_concurrent;
    bool has_walls;
    cpgd_manifold *parts[2]; /* the factors of a product, or the base of a signed manifold */
    cpgd_manifold_ops ops;   /* of a custom manifold */
    void *user;
    axis axes[];
};

/* A manifold with CURVED axes and nothing else set. */
cpgd_status cpgd__manifold_new(manifold_operation *const *operations, size_t dimension,
                               size_t coordinates, cpgd_manifold **out);

cpgd_status cpgd__on_manifold(const cpgd_manifold *self, operation which, arena *scratch,
                              size_t count, const double *in, double *out);

/* Boxes, tori and their products. */
extern manifold_operation *const cpgd__flat_operations[OPERATIONS];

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

/* A manifold measured in given lengths, one for each coordinate. With the resolution of phi for
 * those, nothing depends on the user's units. */
#ifndef CPGD_MANIFOLD_GEOMETRY_H
#define CPGD_MANIFOLD_GEOMETRY_H

#include "manifold/manifold.h"

typedef struct geometry {
    const cpgd_manifold *manifold;
    const double *lengths; /* [coordinates] */
    arena *scratch;
} geometry;

/* The length of a vector. */
double cpgd__scaled_norm(geometry in, const double *vector);

/* Turns gradients in coordinates into the directions of steepest ascent. */
cpgd_status cpgd__steepest(geometry in, size_t count, const double *points, double *gradients);

/* Takes from velocities of any size the part that pushes through a wall on which their point lies.
 */
cpgd_status cpgd__stop_at_walls(geometry in, size_t count, const double *points,
                                double *velocities);

/* frames[count][dimension][coordinates], orthonormal. A vector along which descent from `gradients`
 * would push through a wall is zero. `*diagonal` tells whether all lie along the coordinate axes.
 */
cpgd_status cpgd__scaled_frames(geometry in, size_t count, const double *points,
                                const double *gradients, double *frames, bool *diagonal);

/* Shortens `lengths` to half of each coordinate's range, so that a domain is never a single cell,
 * and sets spans[dimension] to the length of each axis of the chart. */
cpgd_status cpgd__measure_chart(const cpgd_manifold *manifold, arena *scratch, double *lengths,
                                double *spans);

/* A move that is short enough to show a curved wall, and long enough to outlast rounding. */
#define TOUCH 1e-8

/* Pairs (i, j) with j < i, sorted by i, in scratch memory. */
typedef struct neighbours {
    size_t count;
    size_t *pairs;     /* [count][2] */
    double *distances; /* [count]: squared, over the squared radius */
} neighbours;

/* The pairs that are at most `radius` apart. A length may be infinite, to ignore its coordinate. */
cpgd_status cpgd__neighbours(geometry in, double radius, size_t count, const double *points,
                             neighbours *out);

#endif

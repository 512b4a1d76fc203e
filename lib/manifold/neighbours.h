/* Which points are near each other. */
#ifndef CPGD_MANIFOLD_NEIGHBOURS_H
#define CPGD_MANIFOLD_NEIGHBOURS_H

#include "manifold/geometry.h"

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

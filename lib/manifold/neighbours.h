/* Which points are near each other. */
#ifndef CPGD_MANIFOLD_NEIGHBOURS_H
#define CPGD_MANIFOLD_NEIGHBOURS_H

#include "problem/problem.h"

/* Pairs (i, j) with j < i, sorted by i, in scratch memory. */
typedef struct neighbours {
    size_t count;
    size_t *pairs;     /* [count][2] */
    double *distances; /* [count]: squared, in units of the radii */
} neighbours;

/* The pairs with sum_c (difference_c / radii[c])^2 <= 1. A radius may be infinite. */
cpgd_status cpgd__neighbours(worker *w, size_t count, const double *points, const double *radii,
                             neighbours *out);

/* The pairs within `radius` resolutions. */
cpgd_status cpgd__close_pairs(worker *w, size_t count, const double *points, double radius,
                              neighbours *out);

#endif

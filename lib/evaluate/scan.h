/* u = <phi, g> on tensor grids of the manifold's chart, and bounds on its derivatives. */
#ifndef CPGD_EVALUATE_SCAN_H
#define CPGD_EVALUATE_SCAN_H

#include "evaluate/workspace.h"

/* Call once for each new g, before its scans and bounds. */
static inline void start_scans(worker *w)
{
    w->space->scans++;
}

/* Tells the model of g if this thread has not yet. The functions below do so by themselves. */
cpgd_status cpgd__announce(worker *w, const double *g);

/* values[counts[0]][counts[1]]... at the chart's points (nodes[0][i], nodes[1][j], ...). */
cpgd_status cpgd__scan(worker *w, const double *g, const size_t *counts, double *const *nodes,
                       double *values);

/* The points from number `first` on of such a grid, in scratch memory. */
cpgd_status cpgd__grid_points(worker *w, const size_t *counts, double *const *nodes, size_t first,
                              size_t count, double **points);

/* The model's `bound`, for all ranks' features. */
cpgd_status cpgd__bound(worker *w, const double *g, size_t order, const double *lower,
                        const double *upper, double *derivatives, double *error);

#endif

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

/* Lets a model that has only phi keep its values on the first tiles of a grid that recurs. */
cpgd_status cpgd__keep_grid(worker *w, size_t tiles, size_t tile_nodes);

#define NOT_KEPT SIZE_MAX

/* values[counts[0]][counts[1]]... at the chart's points (nodes[0][i], nodes[1][j], ...). `tile` is
 * an index in the kept grid, or NOT_KEPT. */
cpgd_status cpgd__scan(worker *w, const double *g, const size_t *counts, double *const *nodes,
                       size_t tile, double *values);

/* The model's `bound`, for all ranks' features. */
cpgd_status cpgd__bound(worker *w, const double *g, size_t order, const double *lower,
                        const double *upper, double *derivatives, double *error);

#endif

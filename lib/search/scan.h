/* u = <phi, g> on tensor grids of the manifold's chart, a tile at a time. */
#ifndef CPGD_SEARCH_SCAN_H
#define CPGD_SEARCH_SCAN_H

#include "evaluate/measure.h"
#include "evaluate/resolution.h"

/* A grid of cells[a] along each axis, cut into tiles of at most size[a]. */
typedef struct tiling {
    size_t dimension, count;
    size_t cells[MOST_CHART_AXES], size[MOST_CHART_AXES];
} tiling;

/* Sets `size` and `count` from `cells`, for tiles of at most `largest` cells. */
void cpgd__cut_tiles(tiling *grid, size_t largest);

/* The first cell and the number of cells along each axis of one tile; returns their product. */
size_t cpgd__tile(const tiling *grid, size_t index, size_t *first, size_t *counts);

/* Whether the model scans whole grids by itself. */
static inline bool has_scan(const problem *p)
{
    return p->model->ops.scan && p->manifold->is_flat;
}

/* Call once for each new g, before its scans. */
static inline void start_scans(problem *p)
{
    p->scans++;
}

/* Tells the model of g if this worker has not yet. cpgd__scan does so by itself. */
cpgd_status cpgd__announce(worker *w, const double *g);

/* Lets a model that has only phi keep its values on the first tiles of a grid that recurs. */
cpgd_status cpgd__keep_grid(problem *p, const tiling *grid);

#define NOT_KEPT SIZE_MAX

/* values[counts[0]][counts[1]]... at the chart's points (nodes[0][i], nodes[1][j], ...). `tile` is
 * an index in the kept grid, or NOT_KEPT. */
cpgd_status cpgd__scan(worker *w, const double *g, const size_t *counts, double *const *nodes,
                       size_t tile, double *values);

/* Empties the problem's lists of findings, and makes sure of one for each of `count` tiles. */
cpgd_status cpgd__open_findings(problem *p, size_t count);
cpgd_status cpgd__add_finding(findings *list, const finding *found);

/* Sets `out` to all findings, as particles of zero mass with their values as `variation`. */
cpgd_status cpgd__collect_findings(worker *w, measure *out);

#endif

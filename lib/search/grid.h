/* The low nodes of J' on a grid that resolves phi. */
#ifndef CPGD_SEARCH_GRID_H
#define CPGD_SEARCH_GRID_H

#include "search/scan.h"

/* Whether such a grid is small enough to scan in every round. */
bool cpgd__has_grid(const problem *p);

/* Sets `out` to the grid's local minima that may lie in a negative valley. */
cpgd_status cpgd__grid_valleys(worker *w, const double *g, measure *out);

#endif

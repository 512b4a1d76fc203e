/* The state of one proof, which its tiles share. */
#ifndef CPGD_SEARCH_PROOF_H
#define CPGD_SEARCH_PROOF_H

#include "evaluate/table.h"
#include "search/findings.h"
#include "search/panel.h"

#define PROOF_SHARE 0.01 /* of the lowest value, to which it is found */
#define ERROR_SHARE 0.25 /* of the slack, left to the error of interpolation */

typedef struct proof {
    const double *g;
    double known, slack;
    double noise; /* that phi adds to each value of u */
    bool bounded;
    const table *table; /* from which the first values come, or NULL */
    double table_error;
    tiling grid; /* of panels */
    panel_basis basis;
    struct tile_proof *tiles;
    findings *lists;
} proof;

typedef struct tile_proof {
    const proof *proof;
    findings *witnesses;
    double derivatives[MOST_CHART_AXES], truncation; /* the model's bounds, along the chart */
    double bound;
    double seen_error; /* the largest by which the table differed from phi */
    size_t budget;     /* of nodes to scan again */
    bool complete;
} tile_proof;

typedef enum source { FROM_PHI, FROM_TABLE } source;

/* The counts of panels along each axis of a single one. */
#define ONE_PANEL ((const size_t[MOST_CHART_AXES]){1, 1, 1, 1, 1, 1})

/* Scans counts[a] panels along each axis, of which `first` is the lowest. */
cpgd_status cpgd__scan_panels(worker *w, const proof *s, source from, const region *first,
                              const size_t *counts, double *values);

/* Scans such panels and lowers the tile's bound to theirs. */
cpgd_status cpgd__decide_panels(worker *w, tile_proof *t, source from, const region *first,
                                const size_t *counts);

/* The same for one panel, from `values` that are `off` by at most so much. They have room for two.
 */
cpgd_status cpgd__decide(worker *w, tile_proof *t, source from, const region *r, double *values,
                         double off);

/* Decides one copy of a panel whose `coefficients` come from the table, with too large an `error`.
 */
cpgd_status cpgd__settle_doubts(worker *w, tile_proof *t, const region *r,
                                const double *coefficients, double error);

/* Decides the two halves of a region along axis `a`, if the tile's budget allows. */
cpgd_status cpgd__halve(worker *w, tile_proof *t, source from, const region *r, size_t a);

/* Looks all over the table for the fringes of bumps that it does not resolve, and decides those. */
cpgd_status cpgd__pursue_defects(worker *w, tile_proof *t);

#endif

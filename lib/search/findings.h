/* The two searches that cover the whole chart, and the low points of J' that they find. */
#ifndef CPGD_SEARCH_FINDINGS_H
#define CPGD_SEARCH_FINDINGS_H

#include "search/search.h"

#define PLANE_PANEL 1.5
#define WIDEST_SAMPLED_PANEL 2.5
enum { GRID_DENSITY = 3 }; /* nodes in a resolution, for the search of the valleys */

/* In resolutions. Wide panels need fewer nodes in all, which counts for more in more dimensions. */
static inline double usual_width(const problem *p)
{
    return p->dimension <= 2 ? PLANE_PANEL : WIDEST_SAMPLED_PANEL;
}

enum { TILE_NODES = 1 << 15, LINE_NODES = 1 << 12 }; /* of one task, which stay in the cache */

typedef struct finding {
    double place[MOST_CHART_AXES]; /* in the chart */
    double sign, value;            /* the copy, and an estimate of J' */
} finding;

typedef struct findings {
    size_t count, capacity;
    finding *items;
} findings;

/* Empties the search's lists, and makes sure of one for each of `count` tiles. */
cpgd_status cpgd__open_findings(search *s, size_t count);
cpgd_status cpgd__add_finding(findings *list, const finding *found);

/* Makes all findings the search's valleys, with their values as `variation`. */
cpgd_status cpgd__collect_findings(worker *w, search *s);

/* Whether the searches start from a table of phi. A model's own scan needs none. */
bool cpgd__uses_table(const worker *w);

/* The nodes of a proof that takes every value from phi, and whether those are too cheap to save. */
double cpgd__dense_nodes(const worker *w);
bool cpgd__is_cheap(const worker *w);

/* Readies the scans of a new g, and the table if it is used. */
cpgd_status cpgd__start_search(worker *w, const search *s, const double *g);

/* The valleys become the grid's local minima that may lie in a negative one. */
cpgd_status cpgd__grid_valleys(worker *w, search *s, const double *g);

/* The valleys become the answers to a query of the model's own `peaks`. */
cpgd_status cpgd__own_search(worker *w, search *s, const double *g, peak_query *query);

/* Sets `*bound` <= min J', short of min(`known`, min J') by at most `slack` or a hundredth. Points
 * where J' is below `known` by half the slack, one at most from each panel, become the valleys.
 * `*complete` is false if some panel could not be resolved, and then the bound leaves it out. */
cpgd_status cpgd__prove(worker *w, search *s, const double *g, double known, double slack,
                        double *bound, bool *complete);

#endif

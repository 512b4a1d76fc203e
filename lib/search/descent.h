/* The search of J' where no grid covers the domain: descents by first derivatives from many starts.
 */
#ifndef CPGD_SEARCH_DESCENT_H
#define CPGD_SEARCH_DESCENT_H

#include "search/search.h"

/* When a point stops. With only `steps` set, it goes on until rounding stops it. */
typedef struct descent_run {
    int steps;
    bool is_rough;        /* once it has little left to gain against its own |J'|, */
    double floor;         /* or less than this, */
    double capture;       /* or is within so many resolutions of a lower point, */
    const measure *atoms; /* or of one of these, which may be NULL */
    size_t probes;        /* out: grows by each point at which J' is evaluated */
} descent_run;

/* Between kinks, a valley can be far narrower than the resolution of a phi that is not local. */
static inline bool has_narrow_valleys(const worker *w)
{
    return w->problem->has_kinks && !w->space->is_sparse;
}

static inline bool needs_random_starts(const worker *w)
{
    return !cpgd__has_grid(w) || has_narrow_valleys(w);
}

/* Moves each point down J' by its own quasi-Newton method, and sets `variation` and `gradients`. */
cpgd_status cpgd__descend_points(worker *w, const double *g, descent_run *run, measure *points);

/* Adds to the search's valleys those that a few random starts lead to. */
cpgd_status cpgd__add_random_valleys(worker *w, search *s, const measure *nu);

/* The valleys become those that many more lead to, and starts beside each atom. If `nu` has
 * atoms, it ends early once some violate the `tolerance`. */
cpgd_status cpgd__search_thoroughly(worker *w, search *s, const measure *nu, double tolerance);

#endif

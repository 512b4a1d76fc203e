/* The valleys of J': where mass should be born. This search is quick and proves nothing. Valleys
 * are held as particles of zero mass, whose sign bit tells their copy. */
#ifndef CPGD_SEARCH_VALLEYS_H
#define CPGD_SEARCH_VALLEYS_H

#include "evaluate/measure.h"

/* Valleys that may be negative and hold no atom of the evaluated `nu`. They come from a grid where
 * one can resolve phi, and otherwise from random points. */
cpgd_status cpgd__find_valleys(worker *w, const measure *nu, measure *valleys);

/* `count` points of low discrepancy, each on the copy where J' is lower, with that `variation`. */
cpgd_status cpgd__sample_variation(worker *w, const double *g, size_t count, measure *out);

/* Moves each point down J' for a few steps, and sets its `variation`. */
cpgd_status cpgd__descend_valleys(worker *w, const double *g, int steps, measure *valleys);

/* Drops valleys within `from_atoms` resolutions of an atom of the same sign, or within
 * `from_others` of a deeper one. */
cpgd_status cpgd__thin_valleys(worker *w, const measure *nu, double from_atoms, double from_others,
                               measure *valleys);

/* Keeps at most `count` of the deepest, and none above `ceiling`. */
cpgd_status cpgd__keep_deepest(worker *w, size_t count, double ceiling, measure *valleys);

/* Whether second derivatives are worth their cost. */
static inline bool is_second_order(const problem *p)
{
    return p->dimension <= 16 && !is_nonsmooth(p);
}

#endif

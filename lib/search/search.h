/* The search of J' for its valleys, where mass should be born, and for the gap. Valleys are held as
 * particles of zero mass, whose sign bit tells their copy. */
#ifndef CPGD_SEARCH_SEARCH_H
#define CPGD_SEARCH_SEARCH_H

#include "evaluate/measure.h"

/* All zeros is a valid start. */
typedef struct search {
    generator random;
    double scale;    /* against which J' is measured: lambda, if that is positive; 0 until known */
    double size;     /* as from cpgd__unpenalised_size, where the scale needs it */
    measure valleys; /* that the latest call found */
    measure found;   /* so far, while a search takes several turns */
    size_t longest;  /* that a thorough search of this solve took to find a valley, in points */
    double gap;      /* these two are the result of cpgd__certify */
    cpgd_certificate certificate;

    struct findings *lists; /* one for each tile, which fixes their order whatever the threads do */
    size_t list_count;
    struct search *physical; /* that does the work where atoms have amplitudes */
} search;

void cpgd__search_free(search *s);

/* The largest |<phi, g>| at the zero measure, or where the loss refuses that, at `nu`. It is 0 if
 * that is not evaluated either. Without a penalty, J' is measured against it. */
cpgd_status cpgd__unpenalised_size(worker *w, search *s, const measure *nu, double *out);

/* Under constraints, the mean of <phi, grad R> over the measure takes the part of lambda. It may
 * vanish, so the scale is at least a share of that size. */
static inline double constrained_scale(const problem *p, double mean, double size)
{
    const double least_share = 1e-3;
    return MAX(MAX(p->lambda, fabs(mean)), least_share * size);
}

/* Sets `scale` and the workspace's resolution, which the other functions need. */
cpgd_status cpgd__prepare_search(worker *w, search *s, const measure *nu);

/* Valleys that may be negative and hold no atom of the evaluated `nu`. They come from a grid where
 * one can resolve phi, and otherwise from random points. This is quick, and proves nothing. */
cpgd_status cpgd__find_valleys(worker *w, search *s, const measure *nu);

/* Refreshes `nu` and finds its gap. The valleys are the points that violate the `tolerance`. */
cpgd_status cpgd__certify(worker *w, search *s, measure *nu, double tolerance);

/* Refreshes `nu`, and finds at most `count` of the deepest negative minima of its J', also those
 * next to an atom. */
cpgd_status cpgd__deepest_minima(worker *w, search *s, measure *nu, double tolerance, size_t count);

/* In place of valleys, `count` scattered points, each on the copy where J' is lower. */
cpgd_status cpgd__sample_variation(worker *w, search *s, const double *g, size_t count);

/* Moves each point down J' for a few steps, and sets its `variation`. */
cpgd_status cpgd__descend_valleys(worker *w, const double *g, int steps, measure *valleys);

/* Drops valleys within `from_atoms` resolutions of an atom of the same sign, or within
 * `from_others` of a deeper one. Where kinks make valleys narrow, it drops only repeats. */
cpgd_status cpgd__thin_valleys(worker *w, const measure *nu, double from_atoms, double from_others,
                               measure *valleys);

/* Keeps at most `count` of the deepest, and none above `ceiling`. */
cpgd_status cpgd__keep_deepest(worker *w, size_t count, double ceiling, measure *valleys);

/* Whether a grid that resolves phi is small enough to scan in every round. */
bool cpgd__has_grid(const worker *w);

/* What a proof can give on this domain: none if it is too large to cover, or phi has kinks. */
cpgd_certificate cpgd__proof_kind(const worker *w);

enum { MOST_SECOND_ORDER_DIMENSIONS = 16 }; /* each costs one more gradient of every point */
enum { USUAL_BIRTHS = 48 };                 /* in a round, unless there are more atoms than that */
#define SAME_VALLEY 0.3                     /* in resolutions: closer minima are one */

#define NOISE_IN_A_GAP 4 /* times the noise of J': at the atoms, in the slack and in the error */

/* Whether second derivatives are worth their cost. */
static inline bool is_second_order(const problem *p)
{
    return p->dimension <= MOST_SECOND_ORDER_DIMENSIONS && !p->has_kinks;
}

#endif

/* What is learnt about phi itself. For a random g, u = <phi, g> is as smooth as phi and has the
 * same ratios between its derivatives, so a few such probes stand for all features. */
#ifndef CPGD_EVALUATE_PROBES_H
#define CPGD_EVALUATE_PROBES_H

#include "evaluate/workspace.h"

enum { PROBES = 4 };

/* Entries of phi that cost about a millisecond, below which no sample is worth saving. */
#define CHEAP_ENTRIES 0x1p18

typedef struct probes {
    double *g;          /* [PROBES][features], of unit variance */
    double most_chunks; /* that held anything, in any row that was probed with gradients */
} probes;

/* In scratch memory. They are the same each time, so that results do not depend on the past. */
cpgd_status cpgd__draw_probes(worker *w, probes *out);

/* values[PROBES][count], and unless they are NULL, gradients[PROBES][count][coordinates]. */
cpgd_status cpgd__apply_probes(worker *w, probes *s, size_t count, const double *points,
                               double *values, double *gradients);

/* Sets the workspace's `phi_noise` and `probe_noise`, given its `lengths`. */
cpgd_status cpgd__measure_noise(worker *w, probes *s, const double *lengths);

/* How far phi's noise can move u = <phi, g> anywhere, and a polynomial through its values. */
cpgd_status cpgd__noise_in(worker *w, const double *g, double *noise);

#endif

/* Joining particles of the same sign at their centre of mass. Radii are in resolutions. */
#ifndef CPGD_STEP_MERGE_H
#define CPGD_STEP_MERGE_H

#include "evaluate/measure.h"

/* leaders[count]: for the closest pairs of one sign that share no atom, the heavier leads both. An
 * atom that leads or follows already, by `taken`, is passed over. */
cpgd_status cpgd__match_pairs(worker *w, const measure *nu, const neighbours *near, bool *taken,
                              size_t *leaders);

/* Sets `out` to `nu` with each particle's mass given to its leader, which moves to their centre.
 * The others stay, without mass. */
cpgd_status cpgd__join(worker *w, const measure *nu, const size_t *leaders, measure *out);

/* Sets `out` to `nu` with each heavy particle joined by all lighter ones within `radius`. */
cpgd_status cpgd__cluster(worker *w, const measure *nu, double radius, measure *out);

/* Joins pairs of atoms of the evaluated `nu` that share one valley of J', if that lowers J. */
cpgd_status cpgd__merge_met(worker *w, measure *nu, measure *trial);

/* The same until no pair is left, since one pass only halves a cluster. It refreshes `nu`. */
cpgd_status cpgd__merge_all_met(worker *w, measure *nu, measure *trial);

/* Whether the masses of a pair of close particles would add up rather than cancel. */
bool cpgd__same_sign(const problem *p, const measure *nu, const size_t *pair);

#endif

/* Rows of phi at the last few sets of atoms. A Newton step returns to its old atoms for each
 * correction and mixes the atoms of two trials, and a merge changes only a few. */
#ifndef CPGD_EVALUATE_KEPT_H
#define CPGD_EVALUATE_KEPT_H

#include "evaluate/workspace.h"

#define ATOMS_SHARE 0.25 /* of the cache limit; the table has the rest */

/* The set that has exactly these points, in order and for the selected features, or NULL. */
kept_rows *cpgd__kept_set(worker *w, bool packed, size_t count, const double *points);

/* The set that has one point, or NULL. `*index` is where the search starts, and where it ends. */
const kept_rows *cpgd__kept_point(worker *w, bool packed, bool with_slopes, const double *point,
                                  size_t *index);

/* Empties the least recently used set for these points, whose rows take so many `doubles`. It
 * counts as empty until its `count` is set. `*out` is NULL if the cache limit has no room for it.
 */
cpgd_status cpgd__open_set(worker *w, bool packed, size_t count, const double *points,
                           size_t doubles, kept_rows **out);

/* Whether each thread may keep so many doubles. */
bool cpgd__may_keep(const worker *w, size_t doubles);

void cpgd__kept_rows_free(kept_rows *self);

#endif

/* With a local phi, most atoms settle long before the last. These functions find the others, and
 * set the settled ones aside so that a run of steps need not evaluate them again and again. */
#ifndef CPGD_STEP_FOCUS_H
#define CPGD_STEP_FOCUS_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* The largest of |J'| and its slopes at atom i, given the frames of all atoms. */
double cpgd__violation(const problem *p, const measure *nu, const local *all, size_t i);

/* Marks the atoms whose violation is near `target` or above, and those that interact with them by
 * more than `tolerance`. If the first are more than a `share` of the atoms, it marks all. */
cpgd_status cpgd__mark_unsettled(worker *w, const measure *nu, const local *all, double target,
                                 double tolerance, double share, bool *marks);

/* Moves the settled atoms of the evaluated `nu` to `rest`, if they are most, and points `*offset`
 * at their fit in scratch memory. Otherwise it empties `rest`. */
cpgd_status cpgd__focus(worker *w, measure *nu, double target, measure *rest,
                        const double **offset);

/* Puts them back, without evaluating. It cannot fail, and must follow whatever the status was. */
void cpgd__unfocus(const problem *p, measure *nu, measure *rest);

#endif

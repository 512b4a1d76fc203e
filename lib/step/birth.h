/* Adding mass where there is none. */
#ifndef CPGD_STEP_BIRTH_H
#define CPGD_STEP_BIRTH_H

#include "evaluate/measure.h"

/* Appends the particles of `born` to `nu`, with their masses scaled by one line search. `nu` is
 * evaluated, or else it is a zero measure that the loss refuses. */
cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born);

/* The same in the negative `valleys`, with masses in proportion to their depth. */
cpgd_status cpgd__fill_valleys(worker *w, measure *nu, measure *valleys);

/* Appends valleys with no mass, for Newton's method to fill; the evaluation stays valid. */
cpgd_status cpgd__append_valleys(const problem *p, measure *nu, const measure *valleys);

/* This rank's part of R, and its gradient, at a line search's trial fit. */
cpgd_status cpgd__trial_loss(worker *w, const double *f, double *value, double *g);

#endif

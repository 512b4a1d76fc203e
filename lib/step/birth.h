/* Adding mass where there is none. */
#ifndef CPGD_STEP_BIRTH_H
#define CPGD_STEP_BIRTH_H

#include "problem/measure.h"

/* Appends the particles of `born` to `nu`, with their masses scaled by one line search. `nu` is
 * evaluated, or else it is a zero measure that the loss refuses. */
cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born);

/* Appends them with no mass, for Newton's method to fill; the evaluation stays valid. */
cpgd_status cpgd__append_valleys(const problem *p, measure *nu, const measure *valleys);

#endif

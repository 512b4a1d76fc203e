/* Adding mass where there is none. */
#ifndef CPGD_STEP_BIRTH_H
#define CPGD_STEP_BIRTH_H

#include "evaluate/measure.h"

/* Appends the particles of `born` to `nu`, with their masses scaled by one line search. `nu` is
 * evaluated, or else it is a zero measure that the loss refuses. */
cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born);

/* The same in the negative `valleys`, with masses in proportion to their depth. */
cpgd_status cpgd__fill_valleys(worker *w, measure *nu, measure *valleys);

/* The best measure s nu + t delta with s, t >= 0, for the evaluated `nu` and the one point of
 * `lowest`, which may also have none. */
cpgd_status cpgd__frank_wolfe(worker *w, measure *nu, const measure *lowest);

#endif

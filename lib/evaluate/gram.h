/* The Hessian of J in the masses alone. */
#ifndef CPGD_EVALUATE_GRAM_H
#define CPGD_EVALUATE_GRAM_H

#include "evaluate/measure.h"

/* out[count][count] = <phi_i, diag(Hessian of R) phi_j> for the particles of the evaluated `nu`,
 * each on its own copy. If the unpenalised terms are few, what they can fit is taken out of phi. */
cpgd_status cpgd__gram(worker *w, const measure *nu, double *out);

#endif

/* Selected inversion: the entries of an inverse that lie on the pattern of its Cholesky factor
 * depend only on each other, so variances cost about as much as the factor did. */
#ifndef CPGD_LINALG_INVERSE_H
#define CPGD_LINALG_INVERSE_H

#include "linalg/sparse.h"

/* out[nodes][width][width]: the diagonal blocks of the inverse, with zeros for unknowns that depend
 * on others. It uses up the factor. */
cpgd_status cpgd__inverse_diagonal(arena *scratch, cholesky *factor, double *out);

#endif

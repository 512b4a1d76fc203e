/* A guess at the Hessian of J in the cone metric, which costs no call to the model. */
#ifndef CPGD_STEP_PRECONDITIONER_H
#define CPGD_STEP_PRECONDITIONER_H

#include "evaluate/measure.h"

/* It has one dense block for each group of close atoms, and lives in scratch memory. */
typedef struct preconditioner {
    size_t width, groups; /* the first is the length of an atom's row, coordinates + 1 */
    size_t *atoms;        /* group by group */
    size_t *starts;       /* [groups + 1]: in `atoms` */
    double *diagonal;     /* [count][width] */
    double **factors;     /* [groups]: Cholesky's; NULL where the diagonal serves alone */
    double *gathered;
} preconditioner;

/* labels[count]: equal for the atoms of one small group of close ones. */
cpgd_status cpgd__group_atoms(worker *w, const measure *nu, size_t *labels);

/* `interaction` is a typical <phi, H phi>, with H the Hessian of R. bending[count][width] is what
 * the bending of phi adds to the diagonal; where it is infinite, the unknown is held. */
cpgd_status cpgd__preconditioner_build(worker *w, const measure *nu, const size_t *labels,
                                       double interaction, const double *bending,
                                       preconditioner *out);

/* Multiplies vector[count][width] by the inverse of the guess. */
void cpgd__precondition(const preconditioner *self, double *vector);

#endif

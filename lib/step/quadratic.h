/* The damped quadratic model of J around a set of atoms, and its minimum over nonnegative masses.
 * The bending of phi adds the Hessian of J' over the mass to each atom's own block of K. */
#ifndef CPGD_STEP_QUADRATIC_H
#define CPGD_STEP_QUADRATIC_H

#include "step/system.h"

typedef struct quadratic {
    newton_system system;
    double *damping; /* [atoms]: for each, as a share of the diagonal of K */
    double *own;     /* [atoms][width]: the diagonal of K */
    double *image;   /* [length]: the undamped matrix times the step */
    bool *dead;      /* [atoms]: the step takes all their mass */
} quadratic;

/* Completes a model whose atoms, with frames, and whose `damping` are set. `variation` is J' at the
 * atoms, and K has the relative `accuracy`. */
cpgd_status cpgd__quadratic_build(worker *w, const measure *nu, const double *variation,
                                  double accuracy, quadratic *m);

/* Sets `step`, `image` and `dead` for the present damping. */
cpgd_status cpgd__quadratic_solve(quadratic *m);

/* Corrects `step`, given the gradient `g` of R and the `level` at its end, for what the bending of
 * phi added to the fit. Close atoms lie in a narrow, curved valley of J, which a straight step
 * leaves at once. */
cpgd_status cpgd__quadratic_correct(worker *w, const double *g, double level, quadratic *m);

#endif

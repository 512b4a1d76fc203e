/* The quadratic model of J around a set of atoms, and its minimum over nonnegative masses.
 *
 * An atom's unknowns are its change of mass, and its mass times its move in the frame. The fit is
 * then linear in them up to the bending of phi, which adds H / mass to the atom's own block. */
#ifndef CPGD_STEP_QUADRATIC_H
#define CPGD_STEP_QUADRATIC_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

typedef struct quadratic {
    local at;        /* the atoms; `signs` holds their masses */
    double *damping; /* [atoms]: for each, as a share of the diagonal of K */
    size_t width, length;
    block_matrix *matrix;
    cholesky factor;
    double *own;      /* [length]: the diagonal of K */
    double *gradient; /* [length] */
    double *step;     /* [length] */
    double *image;    /* [length]: the undamped matrix times the step */
    bool *dead;       /* [atoms]: the step takes all their mass */
} quadratic;

/* Completes a model whose `at` has frames and whose `damping` is set. `variation` is J' at the
 * atoms, and K has the relative `accuracy`. */
cpgd_status cpgd__quadratic_build(worker *w, const measure *nu, const double *variation,
                                  double accuracy, quadratic *s);

/* Sets `step`, `image` and `dead` for the present damping. */
void cpgd__quadratic_solve(quadratic *s);

/* Corrects `step`, given the gradient `g` of R at its end, for what the bending of phi added to the
 * fit. Close atoms lie in a narrow, curved valley of J, which a straight step leaves at once. */
cpgd_status cpgd__quadratic_correct(worker *w, const double *g, quadratic *s);

/* The factor that turns an atom's unknowns into its move. */
static inline double move_per_unknown(double mass, double new_mass)
{
    return new_mass > 0 ? 1 / MAX(0.1 * fabs(mass), new_mass) : 0;
}

#endif

/* Damped Newton steps on the masses and points of atoms, and on the unpenalised terms. */
#ifndef CPGD_STEP_NEWTON_H
#define CPGD_STEP_NEWTON_H

#include "evaluate/measure.h"

/* What the method keeps from run to run, beside each atom's damping. All zeros is a valid start. */
typedef struct newton {
    block_matrix matrix;
    measure aside;                    /* settled atoms, while a run works on the others */
    measure physical, physical_trial; /* of a run in which amplitudes are eliminated */
} newton;

static inline void newton_free(newton *self)
{
    cpgd__matrix_free(&self->matrix);
    cpgd__measure_free(&self->aside);
    cpgd__measure_free(&self->physical);
    cpgd__measure_free(&self->physical_trial);
}

typedef struct newton_run {
    double target;    /* in: atoms whose violation is well below this are left alone */
    bool masses_only; /* in: the points are held */
    int steps;        /* in and out: left to take */
    double accuracy;  /* in and out: of K, or 0 for the usual; tightened if K proves indefinite */
    double violation; /* out: before the last step, the largest |J'| or slope of J' at an atom */
    bool moved;       /* out: false if the target was met, or if no step lowers J */
    double stiffness; /* in: J' over lambda where the solve began; 0 if that is not known */
} newton_run;

/* Beyond this stiffness the valley of J is so narrow that a point just off its floor has the wrong
 * Hessian. A step that beats its prediction shows that, and is corrected too. */
#define GREAT_STIFFNESS 1e5

/* Whether the matrix for so many atoms is small or sparse enough to factor. */
bool cpgd__newton_fits(const worker *w, size_t atoms);

/* One step from the evaluated `nu`. Atoms that die are left in it without mass. */
cpgd_status cpgd__newton_step(worker *w, newton *self, measure *nu, measure *trial,
                              newton_run *run);

/* Steps until the target is met or progress stops. Atoms that die go, and atoms that meet merge. */
cpgd_status cpgd__polish(worker *w, newton *self, measure *nu, measure *trial, newton_run *run);

#endif

/* Damped Newton steps on the masses and points of atoms, and on the unpenalised terms. */
#ifndef CPGD_STEP_NEWTON_H
#define CPGD_STEP_NEWTON_H

#include "evaluate/measure.h"

typedef struct newton_step {
    double target;    /* in: atoms whose violation is well below this are left alone */
    bool masses_only; /* in: the points are held */
    double accuracy;  /* in and out: of K; it is tightened if K proves indefinite */
    double violation; /* out: before the step, the largest |J'| or slope of J' at an atom */
    bool moved;       /* out: false if the target was met, or if no step lowers J */
} newton_step;

/* Whether the matrix for so many atoms is small or sparse enough to factor. */
bool cpgd__newton_fits(const problem *p, size_t atoms);

/* One step from the evaluated `nu`. Atoms that die are left in it without mass. */
cpgd_status cpgd__newton(worker *w, measure *nu, measure *trial, newton_step *step);

#endif

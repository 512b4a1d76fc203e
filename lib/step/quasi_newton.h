/* Limited-memory BFGS on all masses and positions, in the cone metric. It needs only J and J', and
 * memory for a few tens of copies of the particles. */
#ifndef CPGD_STEP_QUASI_NEWTON_H
#define CPGD_STEP_QUASI_NEWTON_H

#include "evaluate/measure.h"

typedef struct quasi_newton {
    int steps;         /* the most to take */
    double target;     /* stop once the violation is no larger, */
    double least_gain; /* or once ten steps together lower J by less than this */
    double enough;     /* or is within this and no longer falls quickly */
    bool masses_only;  /* the points are held */
    bool is_ungrouped; /* close atoms get no block of their own, which a few steps do not repay */

    double violation; /* out: the largest |J'|, or slope of J' over one resolution, at an atom */
    bool settled;     /* out: it stopped for one of those reasons, or since no step lowers J */
} quasi_newton;

/* Descends from `nu`, which it leaves evaluated, also when the time runs out. Atoms that die are
 * dropped, and so are those that come without mass: cpgd__give_birth gives them some. */
cpgd_status cpgd__quasi_newton(worker *w, measure *nu, measure *trial, quasi_newton *run);

#endif

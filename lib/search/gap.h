/* The gap of a solver's present measure. */
#ifndef CPGD_SEARCH_GAP_H
#define CPGD_SEARCH_GAP_H

#include "solver/solver.h"

/* Sets the solver's `scale`, against which J' is measured, and the problem's resolution. */
cpgd_status cpgd__prepare_search(cpgd_solver *solver);

/* Sets the solver's `gap` and `certificate`, and leaves the points that violate it in `valleys`. */
cpgd_status cpgd__certify(cpgd_solver *solver);

#endif

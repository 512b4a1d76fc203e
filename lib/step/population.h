/* The public operations that add, drop and join particles. */
#ifndef CPGD_STEP_POPULATION_H
#define CPGD_STEP_POPULATION_H

#include "solver/solver.h"

/* Evaluates the present measure, and sets the solver's `valleys` to at most `count` of the deepest
 * negative minima of its J', also those next to an atom. */
cpgd_status cpgd__deepest_minima(cpgd_solver *solver, size_t count);

/* Gives birth in those. */
cpgd_status cpgd__birth_at_minima(cpgd_solver *solver, size_t count);

#endif

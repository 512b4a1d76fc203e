#ifndef CPGD_THEORY_ATOMS_H
#define CPGD_THEORY_ATOMS_H

#include "evaluate/local.h"
#include "solver/solver.h"

/* The accuracy of K that a report asks for. */
#define REPORT_ACCURACY 1e-15

/* Evaluates the solver's measure, and sets `at` to its particles with their frames. */
cpgd_status cpgd__frame_atoms(cpgd_solver *solver, local *at);

#endif

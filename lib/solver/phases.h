/* The phases of the automatic solver. Each call is one public step, and advances the course. */
#ifndef CPGD_SOLVER_PHASES_H
#define CPGD_SOLVER_PHASES_H

#include "solver/solver.h"

/* Spreads particles over the domain, unless there is a warm start. */
cpgd_status cpgd__start(cpgd_solver *solver);

/* Whether the problem is large and local enough to start from its tiles. */
cpgd_status cpgd__has_tiles(cpgd_solver *solver, bool *tiled);

/* Adds the atoms of the next few tiles, and after the last goes on to polishing. */
cpgd_status cpgd__solve_tiles(cpgd_solver *solver);

/* Takes self-scaled conic steps, and clusters what survives into atoms. */
cpgd_status cpgd__descend(cpgd_solver *solver);

/* Searches J', and either finishes or gives birth in its valleys and polishes. */
cpgd_status cpgd__round(cpgd_solver *solver);

/* Keeps those of the solver's `valleys` that deserve an atom. */
cpgd_status cpgd__choose_births(cpgd_solver *solver);

/* The second half of a round where Newton's method is too costly: birth in the solver's `valleys`,
 * and descent by first derivatives alone. Sets the course's `polished`. */
cpgd_status cpgd__improve_by_descent(cpgd_solver *solver);

#endif

/* The public calls that all ranks make together. */
#ifndef CPGD_SOLVER_RANKS_H
#define CPGD_SOLVER_RANKS_H

#include "evaluate/ranks.h"
#include "solver/solver.h"

/* As cpgd__enter and RUN, for a call that works on shards. No other call may evaluate J there. */
cpgd_status cpgd__enter_together(cpgd_solver *solver);

#define RUN_TOGETHER(solver, work)                                                                 \
    do {                                                                                           \
        TRY(cpgd__enter_together(solver));                                                         \
        return cpgd__leave(solver, work);                                                          \
    } while (0)

/* For cpgd__leave: gives all ranks one status, and after a failure undoes the call on each. */
cpgd_status cpgd__leave_together(cpgd_solver *solver, cpgd_status status);

/* A whole call that adds up one number, for a loop of calls that any rank may want to end. */
cpgd_status cpgd__count_votes(cpgd_solver *solver, double *votes);

/* The status of a rank whose `object` may be NULL because it could not be made. */
cpgd_status cpgd__require_made(const void *object, const char *name);

#endif

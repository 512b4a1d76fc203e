/* The public handle. Each public call runs between cpgd__enter and cpgd__leave. */
#ifndef CPGD_SOLVER_SOLVER_H
#define CPGD_SOLVER_SOLVER_H

#include "evaluate/measure.h"
#include "solver/course.h"

struct cpgd_solver {
    problem problem;
    measure current;
    measure trial, valleys, backup; /* room to work in, which holds nothing between calls */

    double tolerance, time_limit, flow_tolerance;
    size_t step_limit;
    uint64_t seed;
    cpgd_progress progress;
    void *progress_user;

    cpgd_retraction retraction;
    generator draws;    /* for starts and steps, so that a search does not disturb them */
    double stride;      /* of the adaptive steps */
    size_t until_refit; /* samples that minibatches may see before the terms are fitted again */

    course course;
    size_t steps;   /* spent of the present budget */
    double seconds; /* likewise */
    double scale;   /* of J': lambda, if that is positive; 0 until it is known */
    bool searched;  /* the next two describe the present measure */
    double gap;
    cpgd_certificate certificate;

    bool busy, reporting; /* inside a call, and inside its progress callback */
    size_t visits;        /* under way on a path: they may use the solver, so it outlasts them */
    bool abandoned;       /* freed from a callback, which takes effect when the call ends */
};

static inline worker *caller(cpgd_solver *solver)
{
    return solver->problem.workers[0];
}

cpgd_status cpgd__enter(cpgd_solver *solver);

/* Ends a call with the public form of `status`. After a failure the solver may be gone. */
cpgd_status cpgd__leave(cpgd_solver *solver, cpgd_status status);

/* The whole of a public call whose work is one expression. */
#define RUN(solver, work)                                                                          \
    do {                                                                                           \
        TRY(cpgd__enter(solver));                                                                  \
        return cpgd__leave(solver, work);                                                          \
    } while (0)

/* Makes `trial` the present measure, from which the automatic solver starts afresh. */
void cpgd__adopt_trial(cpgd_solver *solver);

/* The same as RUN for work that changes the present measure in several moves. A failure undoes
 * them all, from `backup`. */
#define EDIT(solver, work)                                                                         \
    do {                                                                                           \
        TRY(cpgd__open_edit(solver));                                                              \
        return cpgd__close_edit(solver, work);                                                     \
    } while (0)

cpgd_status cpgd__open_edit(cpgd_solver *solver);
cpgd_status cpgd__close_edit(cpgd_solver *solver, cpgd_status status);

/* An argument error unless `value` is finite and not negative. */
cpgd_status cpgd__require_size(double value, const char *name);

#endif

/* What the layers above may know of a solver: they read its problem, settings and measure, and
 * evaluate through its workspace. Each public call runs between cpgd__enter and cpgd__leave. */
#ifndef CPGD_SOLVER_SOLVER_H
#define CPGD_SOLVER_SOLVER_H

#include "evaluate/measure.h"

typedef struct solver_settings {
    double tolerance, time_limit, flow_tolerance;
    size_t step_limit;
    uint64_t seed;
    bool skips_proof;
    cpgd_retraction retraction;
    cpgd_progress progress;
    void *progress_user;
    cpgd_stop stop;
    void *stop_user;
} solver_settings;

const problem *cpgd__problem_of(const cpgd_solver *solver);
cpgd_loss *cpgd__given_loss(const cpgd_solver *solver); /* without what constraints add to it */
const solver_settings *cpgd__settings_of(const cpgd_solver *solver);
const measure *cpgd__measure_of(const cpgd_solver *solver);

/* Errors, in which `name` is the call's, if there are constraints, or if atoms have amplitudes. */
cpgd_status cpgd__require_unconstrained(const cpgd_solver *solver, const char *name);
cpgd_status cpgd__require_masses(const cpgd_solver *solver, const char *name);

/* A new solver with another model, the zero measure and no progress callback. It borrows the terms
 * of `pattern`, which must outlast it. The caller frees `*out`, also after a failure. */
cpgd_status cpgd__solver_like(const cpgd_solver *pattern, cpgd_model *model, cpgd_solver **out);

typedef enum call_kind {
    ALONE,    /* no other rank takes part, so with ranks it may not evaluate J */
    TOGETHER, /* all ranks make it, and all get one status */
    EDIT      /* the same, and it changes the measure in place; a failure undoes that */
} call_kind;

cpgd_status cpgd__enter(cpgd_solver *solver, call_kind kind);

/* Ends a call with the public form of `status`. After a failure the solver may be gone. */
cpgd_status cpgd__leave(cpgd_solver *solver, cpgd_status status);

/* The whole of a public call whose work is one expression. */
#define RUN(solver, kind, work)                                                                    \
    do {                                                                                           \
        TRY(cpgd__enter(solver, kind));                                                            \
        return cpgd__leave(solver, work);                                                          \
    } while (0)

/* Within a call: the calling thread's view of the problem, and the measure's evaluation. */
worker *cpgd__caller(cpgd_solver *solver);
cpgd_status cpgd__refresh_solver(cpgd_solver *solver);

/* Whole calls. The first is cpgd_set_terms. */
cpgd_status cpgd__set_terms(cpgd_solver *solver, const term_rows *b);

/* cpgd_solve with a `deadline` in place of the time limit. With `one_round` it returns as running
 * after its first search of J', and `*violation` is what that found, over lambda. */
cpgd_status cpgd__solve_until(cpgd_solver *solver, double deadline, bool one_round,
                              cpgd_outcome *outcome, double *violation);

static inline double deadline_of(const cpgd_solver *solver)
{
    return cpgd__now() + cpgd__settings_of(solver)->time_limit;
}

static inline stop_request stop_request_of(const cpgd_solver *solver, double grace)
{
    const solver_settings *settings = cpgd__settings_of(solver);
    return (stop_request){settings->stop, settings->stop_user, grace, INFINITY};
}

static inline bool stopped_short(cpgd_outcome outcome)
{
    return outcome == CPGD_BUDGET_SPENT || outcome == CPGD_CANCELLED;
}

#endif

/* The public handle, for this folder alone. It owns a problem, a workspace, the present measure and
 * the state of each algorithm. */
#ifndef CPGD_SOLVER_HANDLE_H
#define CPGD_SOLVER_HANDLE_H

#include "evaluate/ranks.h"
#include "solver/automatic.h"
#include "solver/constraints.h"
#include "solver/solver.h"
#include "step/suggest.h"

/* What the steps for a host's own loop carry from one call to the next. */
typedef struct loop_state {
    generator draws;    /* their own, so that a search does not disturb them */
    double stride;      /* of the adaptive steps */
    size_t until_refit; /* samples that minibatches may see before the terms are fitted again */
} loop_state;

/* What a call began with, for a failure to return to. */
typedef struct checkpoint {
    bool is_taken;
    measure measure;
    automatic_state automatic;
    loop_state loop;
    generator search_random;
} checkpoint;

enum { EXPLANATION_LENGTH = 512 };

struct cpgd_solver {
    problem problem;          /* replaced as a whole. The solver holds a reference to each part */
    terms *terms;             /* the problem's, which it owns */
    constraints *constraints; /* NULL for none */
    misfit_bound misfit;
    solver_settings settings;
    workspace space;
    worker caller;
    measure current, trial; /* a step builds the second, and swaps it in if it is accepted */

    search search;
    newton newton;
    survey survey;
    automatic_state automatic;
    loop_state loop;
    char explanation[EXPLANATION_LENGTH];

    call_kind call;
    checkpoint before;
    bool busy, reporting; /* inside a call, and inside its progress callback */
    size_t visits;        /* under way on a path: they may use the solver, so it outlasts them */
    bool abandoned;       /* freed from a callback, which takes effect when the call ends */
};

/* Lets a failure of the present call undo what follows. */
cpgd_status cpgd__take_checkpoint(cpgd_solver *solver);

/* After a change of the measure or the problem, the algorithms start afresh. */
void cpgd__restart(cpgd_solver *solver);

/* Changes the problem but for its model, and restarts. */
void cpgd__replace_problem(cpgd_solver *solver, problem other);

/* The work of cpgd_largest_lambda. It leaves the zero measure in `trial`, evaluated. */
cpgd_status cpgd__largest_lambda(cpgd_solver *solver, const worker *caller, double *out);

/* Makes `trial` the present measure, and restarts. */
void cpgd__adopt_trial(cpgd_solver *solver);

/* The problem, with the kinks that the automatic solver has met. */
static inline problem problem_as_found(const cpgd_solver *solver)
{
    return with_kinks(solver->problem, solver->problem.has_kinks || solver->automatic.found_kinks);
}

static inline automatic automatic_of(cpgd_solver *solver, worker *w)
{
    return (automatic){w,
                       &solver->current,
                       &solver->trial,
                       &solver->search,
                       &solver->newton,
                       &solver->automatic,
                       solver->settings.tolerance,
                       solver->settings.skips_proof};
}

#endif

/* The public step of the automatic solver: budgets, progress, and keeping the last good measure. */
#include "solver/handle.h"

const char *cpgd_outcome_name(cpgd_outcome outcome)
{
    static const char *const names[] = {"running",      "optimal",   "stationary", "stalled",
                                        "budget spent", "cancelled", "infeasible"};
    return (unsigned)outcome <= CPGD_INFEASIBLE ? names[outcome] : "unknown";
}

/* The worker of `a` sees `seen`, which constraints may change. */
static cpgd_status advance(cpgd_solver *solver, const automatic *a, problem *seen)
{
    a->state->certified = false;
    TRY(cpgd__resolve(a->w));
    if (a->state->phase == STARTING) {
        TRY(cpgd__loosen(solver, a, seen));
        return cpgd__start(a);
    }
    TRY(cpgd__refresh(a->w, a->nu));
    if (a->state->phase == DESCENDING)
        return cpgd__descend(a);
    cpgd__review(solver);
    TRY(cpgd__round(a));
    if (a->w->problem->has_kinks && a->state->phase == FINISHED) { /* descent may have ended it */
        TRY(cpgd__refresh(a->w, a->nu));
        cpgd__review(solver);
        a->state->is_loose_enough = a->state->is_tightening;
        a->state->outcome = a->state->unmet > a->tolerance ? CPGD_STALLED : a->state->outcome;
    }
    return a->state->is_loose_enough ? cpgd__tighten(solver, a, seen) : CPGD_OK;
}

/* A loss may refuse the zero measure, and then there is nothing to keep until the start is done. */
static cpgd_status keep_partial(cpgd_solver *solver, const automatic *a, problem *seen)
{
    cpgd__measure_filter(a->w->problem, a->nu, NULL);
    const cpgd_status status = cpgd__refresh_solver(solver);
    if (!is_refusal(status))
        return status;
    a->w->deadline = INFINITY;
    a->w->stop = NULL;
    return advance(solver, a, seen);
}

/* Runs one phase against the clock. A failure undoes it; running out of time keeps what it did. */
static cpgd_status timed_advance(cpgd_solver *solver, double deadline, stop_request *stop)
{
    problem seen = problem_as_found(solver);
    worker w = view_of(&solver->caller, &seen);
    w.deadline = deadline;
    w.stop = stop;
    w.keeps_gradients = solver->automatic.phase == POLISHING;
    const automatic a = automatic_of(solver, &w);
    TRY(cpgd__take_checkpoint(solver));
    if (a.state->phase == STARTING) {
        cpgd__seed(&a.search->random, solver->settings.seed);
        a.search->longest = 0;
    }
    const cpgd_status status = advance(solver, &a, &seen);
    TRY(status == EXPIRED ? keep_partial(solver, &a, &seen) : status);
    cpgd__measure_filter(&seen, a.nu, NULL);
    return cpgd__refresh_solver(solver); /* with or without a progress callback, which needs J */
}

static bool report(cpgd_solver *solver)
{
    const automatic_state *state = &solver->automatic;
    solver->reporting = true;
    const int stop = solver->settings.progress(solver->settings.progress_user, state->steps,
                                               solver->current.objective,
                                               state->rounds ? state->violation : INFINITY);
    solver->reporting = false;
    return stop != 0;
}

/* A `deadline` of NaN is that of the time limit. */
static cpgd_status step(cpgd_solver *solver, double deadline, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(outcome);
    automatic_state *state = &solver->automatic;
    *outcome = state->outcome;
    if (state->phase == FINISHED)
        return CPGD_OK;
    const double start = cpgd__now();
    deadline = isnan(deadline) ? start + solver->settings.time_limit - state->seconds : deadline;
    stop_request stop = stop_request_of(solver, 0);
    TRY(timed_advance(solver, deadline, &stop));
    const double end = cpgd__now();
    state->seconds += end - start;
    state->steps++;
    solver->caller.own->counts[CPGD_COUNT_STEPS]++;
    double stops[] = {(solver->settings.progress && report(solver)) || is_asked(&stop),
                      state->steps >= solver->settings.step_limit || end >= deadline};
    TRY(cpgd__on_any_rank(&solver->caller, 2, stops));
    if (state->phase == FINISHED)
        *outcome = state->outcome;
    else if (stops[0] > 0 || stops[1] > 0)
        *outcome = stops[0] > 0 ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
    if (*outcome != CPGD_RUNNING) {
        state->steps = 0;
        state->seconds = 0;
    }
    return CPGD_OK;
}

cpgd_status cpgd_step(cpgd_solver *solver, cpgd_outcome *outcome)
{
    RUN(solver, TOGETHER, step(solver, NAN, outcome));
}

cpgd_status cpgd__solve_until(cpgd_solver *solver, double deadline, bool one_round,
                              cpgd_outcome *outcome, double *violation)
{
    do {
        TRY(cpgd__enter(solver, TOGETHER));
        solver->automatic.is_rough = one_round;
        TRY(cpgd__leave(solver, step(solver, deadline, outcome)));
    } while (*outcome == CPGD_RUNNING && !(one_round && solver->automatic.rounds));
    *violation = solver->automatic.violation;
    return CPGD_OK;
}

cpgd_status cpgd_solve(cpgd_solver *solver, cpgd_outcome *outcome)
{
    double violation;
    return cpgd__solve_until(solver, NAN, false, outcome, &violation);
}

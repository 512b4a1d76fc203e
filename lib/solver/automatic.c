/* The public step of the automatic solver: budgets, progress, and keeping the last good measure. */
#include "solver/phases.h"

#include "solver/ranks.h"

const char *cpgd_outcome_name(cpgd_outcome outcome)
{
    static const char *const names[] = {"running", "optimal",      "stationary",
                                        "stalled", "budget spent", "cancelled"};
    return (unsigned)outcome <= CPGD_CANCELLED ? names[outcome] : "unknown";
}

static cpgd_status advance(cpgd_solver *solver)
{
    solver->searched = false;
    if (solver->course.phase == STARTING)
        return cpgd__start(solver);
    TRY(cpgd__refresh(caller(solver), &solver->current));
    return solver->course.phase == DESCENDING ? cpgd__descend(solver) : cpgd__round(solver);
}

/* Runs one phase against the clock. A failure undoes it; running out of time keeps what it did. */
static cpgd_status guarded_advance(cpgd_solver *solver)
{
    problem *p = &solver->problem;
    const course before = solver->course;
    const double start = cpgd__now();
    TRY(cpgd__measure_copy(p, &solver->backup, &solver->current));
    p->deadline = start + (solver->time_limit - solver->seconds);
    p->keeps_gradients = before.phase == POLISHING;
    cpgd_status status = advance(solver);
    p->deadline = INFINITY;
    p->keeps_gradients = false;
    solver->seconds += cpgd__now() - start;
    if (status == CPGD_OK || status == EXPIRED) {
        cpgd__measure_filter(p, &solver->current, NULL);
        /* Another rank may have a progress callback, and then needs J. */
        status = solver->progress || p->shard ? cpgd__refresh(caller(solver), &solver->current)
                                              : CPGD_OK;
    }
    if (status != CPGD_OK) {
        measure_swap(&solver->current, &solver->backup);
        solver->course = before;
        solver->searched = false;
    }
    return status;
}

static bool report(cpgd_solver *solver)
{
    const course *c = &solver->course;
    solver->reporting = true;
    const int stop =
        solver->progress(solver->progress_user, solver->steps, solver->current.objective,
                         c->rounds ? c->violation : INFINITY);
    solver->reporting = false;
    return stop != 0;
}

static cpgd_status step(cpgd_solver *solver, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(outcome);
    const course *c = &solver->course;
    *outcome = c->outcome;
    if (c->phase == FINISHED)
        return CPGD_OK;
    TRY(guarded_advance(solver));
    solver->steps++;
    caller(solver)->counts[CPGD_COUNT_STEPS]++;
    double cancelled = solver->progress && report(solver);
    double spent = solver->steps >= solver->step_limit || solver->seconds >= solver->time_limit;
    TRY(TOTAL(caller(solver), CPGD_OK, {&cancelled, 1}, {&spent, 1}));
    if (c->phase == FINISHED)
        *outcome = c->outcome;
    else if (cancelled > 0)
        *outcome = CPGD_CANCELLED;
    else if (spent > 0)
        *outcome = CPGD_BUDGET_SPENT;
    if (*outcome != CPGD_RUNNING) {
        solver->steps = 0;
        solver->seconds = 0;
    }
    return CPGD_OK;
}

cpgd_status cpgd_step(cpgd_solver *solver, cpgd_outcome *outcome)
{
    RUN_TOGETHER(solver, step(solver, outcome));
}

cpgd_status cpgd_solve(cpgd_solver *solver, cpgd_outcome *outcome)
{
    do
        TRY(cpgd_step(solver, outcome));
    while (*outcome == CPGD_RUNNING);
    return CPGD_OK;
}

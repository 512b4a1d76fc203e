/* The public steps for a host's own loop. */
#include "solver/handle.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/quasi_newton.h"

#include <limits.h>

static cpgd_status sized_step(const cpgd_solver *solver, double alpha, double beta, fixed_step *out)
{
    REQUIRE_POINTER(solver);
    *out = (fixed_step){alpha, beta, solver->settings.retraction, false};
    TRY(cpgd__require_size(alpha, "alpha"));
    return cpgd__require_size(beta, "beta");
}

/* All of them use the present grad R. */
static cpgd_status take_steps(cpgd_solver *solver, const fixed_step *step, size_t steps)
{
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__fixed_steps(&solver->caller, step, steps, &solver->current, &solver->trial));
    cpgd__adopt_trial(solver);
    solver->caller.own->counts[CPGD_COUNT_CONIC_STEPS] += steps;
    return CPGD_OK;
}

cpgd_status cpgd_step_delayed(cpgd_solver *solver, double alpha, double beta, size_t steps)
{
    fixed_step step;
    TRY(sized_step(solver, alpha, beta, &step));
    RUN(solver, TOGETHER, steps ? take_steps(solver, &step, steps) : CPGD_OK);
}

cpgd_status cpgd_step_conic(cpgd_solver *solver, double alpha, double beta)
{
    return cpgd_step_delayed(solver, alpha, beta, 1);
}

static cpgd_status step_without_retraction(cpgd_solver *solver, double alpha, double beta,
                                           bool additive)
{
    fixed_step step;
    TRY(sized_step(solver, alpha, beta, &step));
    step.retraction = CPGD_RETRACTION_MIRROR;
    step.additive = additive;
    RUN(solver, TOGETHER, take_steps(solver, &step, 1));
}

cpgd_status cpgd_step_mirror(cpgd_solver *solver, double alpha)
{
    return step_without_retraction(solver, alpha, 0, false);
}

cpgd_status cpgd_step_additive(cpgd_solver *solver, double alpha, double beta)
{
    return step_without_retraction(solver, alpha, beta, true);
}

static cpgd_status take_phases(cpgd_solver *solver, const fixed_step *step, size_t first,
                               size_t second)
{
    fixed_step slow = *step;
    slow.beta /= MAX((double)first * (double)first, 1);
    for (size_t k = 0; k < first; k++)
        TRY(take_steps(solver, &slow, 1));
    for (size_t k = 0; k < second; k++)
        TRY(take_steps(solver, step, 1));
    return CPGD_OK;
}

cpgd_status cpgd_step_two_phase(cpgd_solver *solver, double alpha, double beta, size_t first,
                                size_t second)
{
    fixed_step step;
    TRY(sized_step(solver, alpha, beta, &step));
    RUN(solver, EDIT, take_phases(solver, &step, first, second));
}

cpgd_status cpgd_step_flow(cpgd_solver *solver, double alpha, double beta, double duration)
{
    fixed_step step;
    TRY(sized_step(solver, alpha, beta, &step));
    TRY(cpgd__require_size(duration, "duration"));
    RUN(solver, EDIT,
        cpgd__flow(&solver->caller, &step, duration, solver->settings.flow_tolerance,
                   &solver->current, &solver->trial));
}

static cpgd_status step_stochastic(cpgd_solver *solver, const fixed_step *step, size_t batch)
{
    worker *w = &solver->caller;
    loop_state loop = solver->loop;
    REQUIRE(batch > 0, "`batch` is zero.");
    if (!loop.until_refit) {
        TRY(w->problem->terms ? cpgd__refresh_solver(solver) : CPGD_OK);
        loop.until_refit = w->space->all_features;
    }
    measure seen = solver->current; /* the same particles, with the batch's J' */
    TRY(cpgd__estimate_variation(w, &loop.draws, batch, &seen));
    TRY(cpgd__move(w, step, &seen, &solver->trial));
    cpgd__adopt_trial(solver);
    solver->loop =
        (loop_state){loop.draws, .until_refit = loop.until_refit - MIN(batch, loop.until_refit)};
    w->own->counts[CPGD_COUNT_CONIC_STEPS]++;
    return CPGD_OK;
}

cpgd_status cpgd_step_stochastic(cpgd_solver *solver, double alpha, double beta, size_t batch)
{
    fixed_step step;
    TRY(sized_step(solver, alpha, beta, &step));
    RUN(solver, TOGETHER, step_stochastic(solver, &step, batch));
}

static cpgd_status suggest(cpgd_solver *solver, double *alpha, double *beta)
{
    fixed_step step = {.retraction = solver->settings.retraction};
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__suggest_steps(&solver->caller, &solver->survey, &solver->current, &step));
    *alpha = step.alpha;
    *beta = step.beta;
    return CPGD_OK;
}

cpgd_status cpgd_suggest_steps(cpgd_solver *solver, double *alpha, double *beta)
{
    REQUIRE_POINTER(alpha);
    REQUIRE_POINTER(beta);
    RUN(solver, TOGETHER, suggest(solver, alpha, beta));
}

cpgd_status cpgd_step_adaptive(cpgd_solver *solver, size_t steps)
{
    TRY(cpgd__enter(solver, EDIT));
    const automatic a = automatic_of(solver, &solver->caller);
    return cpgd__leave(solver, cpgd__adaptive_steps(&a, steps, &solver->loop.stride));
}

cpgd_status cpgd_fine_tune(cpgd_solver *solver, size_t steps, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(outcome);
    TRY(cpgd__enter(solver, EDIT));
    const automatic a = automatic_of(solver, &solver->caller);
    return cpgd__leave(solver, cpgd__fine_tune(&a, steps, &solver->loop.stride, outcome));
}

static cpgd_status step_conditional(cpgd_solver *solver, bool slides, size_t iterations)
{
    const automatic a = automatic_of(solver, &solver->caller);
    TRY(cpgd__deepest_minima(a.w, a.search, a.nu, a.tolerance, 1));
    if (!slides && a.w->problem->total_mass == 0)
        return cpgd__frank_wolfe(a.w, a.nu, &a.search->valleys);
    TRY(cpgd__fill_valleys(a.w, a.nu, &a.search->valleys));
    if (!slides)
        return CPGD_OK;
    quasi_newton slide = {(int)MIN(iterations, INT_MAX - 1), .target = settled_violation(&a),
                          .is_ungrouped = true};
    TRY(cpgd__quasi_newton(a.w, a.nu, a.trial, &slide));
    return cpgd__merge_met(a.w, a.nu, a.trial);
}

cpgd_status cpgd_step_frank_wolfe(cpgd_solver *solver)
{
    RUN(solver, EDIT, step_conditional(solver, false, 0));
}

cpgd_status cpgd_step_sliding(cpgd_solver *solver, size_t iterations)
{
    RUN(solver, EDIT, step_conditional(solver, true, iterations));
}

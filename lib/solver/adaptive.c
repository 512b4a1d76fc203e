/* The automatic solver's self-scaled conic steps for a host's own loop, and fine tuning. */
#include "evaluate/resolution.h"
#include "search/gap.h"
#include "step/merge.h"
#include "step/newton.h"
#include "step/quasi_newton.h"
#include "step/scaled.h"

enum { STEPS_AT_ONCE = 64, NEWTON_STEPS_AT_ONCE = 32, MOST_IDLE_TURNS = 4 };

/* Takes some of the steps that are left. */
static cpgd_status take_turn(cpgd_solver *solver, size_t *left)
{
    const size_t steps = MIN(*left, STEPS_AT_ONCE);
    *left -= steps;
    return cpgd__scaled_steps(caller(solver), &solver->current, &solver->trial, (int)steps,
                              &solver->stride);
}

static cpgd_status step_adaptive(cpgd_solver *solver, size_t steps)
{
    TRY(cpgd__refresh(caller(solver), &solver->current));
    TRY(cpgd__resolve(caller(solver)));
    while (steps && solver->current.count)
        TRY(take_turn(solver, &steps));
    return CPGD_OK;
}

cpgd_status cpgd_step_adaptive(cpgd_solver *solver, size_t steps)
{
    EDIT(solver, step_adaptive(solver, steps));
}

/* The root mean square over the mass of J', and of its fall over a resolution along the steepest
 * way that the walls allow. */
static cpgd_status unrest(worker *w, const measure *nu, double scale, double *out)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    const double touch = 1e-8; /* in resolutions, since only a short move shows a wall */
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, moves, nu->count * c);
    SCRATCH(&w->scratch, double, slopes, nu->count);
    COPY(moves, nu->gradients, nu->count * c);
    TRY(cpgd__steepest(w, nu->count, nu->points, moves));
    for (size_t i = 0; i < nu->count; i++) {
        slopes[i] = cpgd__scaled_norm(p, moves + i * c);
        for (size_t e = i * c; e < (i + 1) * c && slopes[i] > 0; e++)
            moves[e] *= -touch / slopes[i];
    }
    TRY(on_manifold(w, WALLS, nu->count, nu->points, moves));
    double squares = 0;
    for (size_t i = 0; i < nu->count; i++) {
        const double slope = slopes[i] * cpgd__scaled_norm(p, moves + i * c) / touch;
        squares += fabs(nu->masses[i]) * pow(hypot(nu->variation[i], slope) / scale, 2);
    }
    *out = nu->total_mass > 0 ? sqrt(squares / nu->total_mass) : 0;
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

/* Conic steps crawl where atoms are closer than a resolution, and steps with curvature do not. */
static cpgd_status take_curved_turn(cpgd_solver *solver, size_t *left)
{
    worker *w = caller(solver);
    measure *nu = &solver->current;
    const double target = 0.5 * solver->tolerance * solver->scale;
    if (!cpgd__newton_fits(w->problem, nu->count)) {
        quasi_newton run = {.steps = (int)MIN(*left, 4 * STEPS_AT_ONCE), .target = target};
        *left -= (size_t)run.steps;
        return cpgd__quasi_newton(w, nu, &solver->trial, &run);
    }
    newton_step step = {.target = target, .accuracy = 1e-5, .moved = true};
    for (int k = 0; k < NEWTON_STEPS_AT_ONCE && *left && step.moved; k++, --*left) {
        TRY(cpgd__newton(w, nu, &solver->trial, &step));
        cpgd__measure_filter(w->problem, nu, NULL);
        TRY(cpgd__merge_met(w, nu, &solver->trial));
    }
    return CPGD_OK;
}

static cpgd_status fine_tune(cpgd_solver *solver, size_t steps, cpgd_outcome *outcome)
{
    worker *w = caller(solver);
    measure *nu = &solver->current;
    TRY(cpgd__refresh(w, nu));
    TRY(cpgd__prepare_search(solver));
    bool curved = false;
    for (int idle = 0;;) {
        double left;
        TRY(unrest(w, nu, solver->scale, &left));
        if (left <= solver->tolerance || idle == MOST_IDLE_TURNS || !steps) {
            *outcome = left <= solver->tolerance ? CPGD_STATIONARY
                       : steps                   ? CPGD_STALLED
                                                 : CPGD_BUDGET_SPENT;
            return CPGD_OK;
        }
        const double before = nu->objective;
        const size_t particles = nu->count;
        TRY(curved ? take_curved_turn(solver, &steps) : take_turn(solver, &steps));
        for (size_t count = SIZE_MAX; nu->count < count;) { /* each call joins only pairs */
            count = nu->count;
            TRY(cpgd__merge_met(w, nu, &solver->trial));
        }
        TRY(cpgd__refresh(w, nu));
        idle = nu->objective < before ? 0 : idle + 1;
        /* A cloud that is still thinning out would make Newton's matrix large and singular. */
        curved = !curved && 10 * nu->count >= 9 * particles;
    }
}

cpgd_status cpgd_fine_tune(cpgd_solver *solver, size_t steps, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(outcome);
    EDIT(solver, fine_tune(solver, steps, outcome));
}

/* The automatic solver's self-scaled conic steps for a host's own loop, and fine tuning. */
#include "solver/automatic.h"
#include "step/merge.h"
#include "step/quasi_newton.h"
#include "step/scaled.h"

enum { STEPS_AT_ONCE = 64, NEWTON_STEPS_AT_ONCE = 32, QUASI_NEWTON_STEPS_AT_ONCE = 256 };
enum { MOST_IDLE_TURNS = 4 };

/* A cloud that keeps less than this share in a turn is still thinning out, and would make Newton's
 * matrix large and singular. */
static const double steady_share = 0.9;

/* Takes some of the steps that are left. */
static cpgd_status take_turn(const automatic *a, size_t *left, double *stride)
{
    const size_t steps = MIN(*left, STEPS_AT_ONCE);
    *left -= steps;
    return cpgd__scaled_steps(a->w, a->nu, a->trial, (int)steps, stride);
}

cpgd_status cpgd__adaptive_steps(const automatic *a, size_t steps, double *stride)
{
    TRY(cpgd__refresh(a->w, a->nu));
    TRY(cpgd__resolve(a->w));
    while (steps && a->nu->count)
        TRY(take_turn(a, &steps, stride));
    return CPGD_OK;
}

/* The root mean square over the mass of J', and of its fall over a resolution along the steepest
 * way that the walls allow. */
static cpgd_status mean_violation(worker *w, const measure *nu, double scale, double *out)
{
    const size_t c = w->problem->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, moves, nu->count * c);
    for (size_t e = 0; e < nu->count * c; e++)
        moves[e] = -nu->gradients[e] / scale;
    TRY(cpgd__steepest(in_resolutions(w), nu->count, nu->points, moves));
    TRY(cpgd__stop_at_walls(in_resolutions(w), nu->count, nu->points, moves));
    double squares = 0;
    for (size_t i = 0; i < nu->count; i++)
        squares += fabs(nu->masses[i]) *
                   pow(hypot(nu->variation[i] / scale, scaled_norm(w, moves + i * c)), 2);
    *out = nu->total_mass > 0 ? sqrt(squares / nu->total_mass) : 0;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Conic steps crawl where atoms are closer than a resolution, and steps with curvature do not. */
static cpgd_status take_curved_turn(const automatic *a, size_t *left)
{
    const double target = a->tolerance * a->search->scale / 2;
    if (!cpgd__newton_fits(a->w, a->nu->count)) {
        quasi_newton run = {(int)MIN(*left, QUASI_NEWTON_STEPS_AT_ONCE), .target = target};
        *left -= (size_t)run.steps;
        return cpgd__quasi_newton(a->w, a->nu, a->trial, &run);
    }
    const int steps = (int)MIN(*left, NEWTON_STEPS_AT_ONCE);
    newton_run run = {target, .steps = steps};
    TRY(cpgd__polish(a->w, a->newton, a->nu, a->trial, &run));
    *left -= (size_t)(steps - run.steps);
    return CPGD_OK;
}

cpgd_status cpgd__fine_tune(const automatic *a, size_t steps, double *stride, cpgd_outcome *outcome)
{
    measure *nu = a->nu;
    TRY(cpgd__refresh(a->w, nu));
    TRY(cpgd__prepare_search(a->w, a->search, nu));
    bool curved = false;
    for (int idle = 0;;) {
        double left;
        TRY(mean_violation(a->w, nu, a->search->scale, &left));
        if (left <= a->tolerance || idle == MOST_IDLE_TURNS || !steps) {
            *outcome = left <= a->tolerance ? CPGD_STATIONARY
                       : steps              ? CPGD_STALLED
                                            : CPGD_BUDGET_SPENT;
            return CPGD_OK;
        }
        const double before = nu->objective, particles = (double)nu->count;
        TRY(curved ? take_curved_turn(a, &steps) : take_turn(a, &steps, stride));
        TRY(cpgd__merge_all_met(a->w, nu, a->trial));
        idle = nu->objective < before ? 0 : idle + 1;
        curved = !curved && (double)nu->count >= steady_share * particles;
    }
}

/* The end game where Newton's method is too costly for every round: births and masses by their own
 * convex problem, and the points by quasi-Newton steps. */
#include "solver/automatic.h"

#include "evaluate/local.h"
#include "simd/dense.h"
#include "step/masses.h"
#include "step/merge.h"
#include "step/quasi_newton.h"

/* Quasi-Newton steps in a round: while valleys are deep, once they are not, before Newton's method
 * takes over where it can, and among kinks. */
enum { ROUGH_DESCENT = 100, FINE_DESCENT = 200, BEFORE_NEWTON = 15, KINKED_DESCENT = 100 };

/* With more unknowns, a dense Newton step costs more than the hundreds of others that it saves. */
enum { NEWTON_STEPS = 6, MOST_NEWTON_UNKNOWNS = 1024 };
enum { KINKED_ROUNDS = 3 }; /* in a row on a kink, after which phi counts as nonsmooth */

static const double depth_share = 0.03; /* of the deepest valley, to which a round settles atoms */
static const double slope_share = 0.1;  /* of the root of the tolerance: the slope that may stay */
static const double rough_ratio = 10; /* of a target to that slope, above which a round is rough */

/* Among kinks a valley is deep if it passes this power of the tolerance: 0.19 lambda by default. */
static const double deep_power = 0.12;
static const double birth_share = 0.1, mass_share = 0.25; /* of that, to which masses are fitted */
/* Shares of a negligible gain: of ten steps that end a descent, and of a round that ends the solve
 * though a valley is deep. */
static const double idle_share = 0.1, futile_share = 0.01;

cpgd_status cpgd__kink_along_slopes(worker *w, const double *g, const measure *nu, bool *found)
{
    const size_t c = w->problem->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    local at = atoms_of(nu);
    TAKE(w->scratch, at.frames, nu->count * c);
    TAKE(w->scratch, at.slopes, nu->count);
    COPY(at.frames, nu->gradients, nu->count * c);
    TRY(cpgd__steepest(in_resolutions(w), nu->count, nu->points, at.frames));
    for (size_t i = 0; i < nu->count; i++) {
        const double length = scaled_norm(w, at.frames + i * c);
        for (size_t k = 0; k < c && length > 0; k++)
            at.frames[i * c + k] /= length;
        at.slopes[i] = short_dot(c, at.frames + i * c, nu->gradients + i * c);
    }
    problem on_lines = *w->problem;
    on_lines.dimension = 1;
    worker view = view_of(w, &on_lines);
    const cpgd_status status = cpgd__local_kinks(&view, g, &at, found);
    cpgd__release(w->scratch, mark);
    return is_refusal(status) ? CPGD_OK : status;
}

static bool newton_can_help(const automatic *a)
{
    const problem *p = a->w->problem;
    return is_second_order(p) && a->nu->count * (p->dimension + 1) <= MOST_NEWTON_UNKNOWNS;
}

/* Close atoms lie in long, curved valleys of J. Where quasi-Newton steps crawl along one, Newton's
 * repay their cost. */
static cpgd_status settle(const automatic *a, double target, bool rough)
{
    automatic_state *state = a->state;
    const bool helped = !rough && newton_can_help(a);
    const int fine_steps = helped ? BEFORE_NEWTON : FINE_DESCENT;
    quasi_newton run = {rough ? ROUGH_DESCENT : fine_steps, rough ? target : settled_violation(a),
                        .enough = target};
    TRY(cpgd__quasi_newton(a->w, a->nu, a->trial, &run));
    state->polished = run.settled || run.violation <= target;
    bool on_kink = false;
    if (run.violation > target)
        TRY(cpgd__kink_along_slopes(a->w, a->nu->g, a->nu, &on_kink));
    state->kinked_rounds = on_kink ? state->kinked_rounds + 1 : 0;
    state->found_kinks = state->kinked_rounds >= KINKED_ROUNDS;
    if (helped && run.violation > target && !on_kink) {
        newton_run finer = {target, .steps = NEWTON_STEPS, .accuracy = state->accuracy};
        TRY(cpgd__polish(a->w, a->newton, a->nu, a->trial, &finer));
        state->accuracy = finer.accuracy;
        state->polished = !finer.moved || finer.steps;
    }
    return cpgd__merge_all_met(a->w, a->nu, a->trial);
}

/* A slope hides a valley only as deep as its square, so the points need only the square root of the
 * masses' accuracy, unless a valley or an idle round says otherwise. While deep valleys keep
 * opening, rough steps do: the next births would undo finer ones. */
static cpgd_status improve_smooth(const automatic *a)
{
    measure *valleys = &a->search->valleys;
    const double depth = deepest(valleys), settled = settled_violation(a);
    const double fine = fmax(slope_share * sqrt(a->tolerance) * a->search->scale, settled);
    double target = depth > 0 ? fmin(fmax(depth_share * depth, fine), depth) : fine;
    target = a->state->idle_rounds ? settled : fmax(target, settled);
    TRY(cpgd__fit_masses(a->w, a->nu, a->trial, valleys, target / 2));
    TRY(settle(a, target, target > rough_ratio * fine));
    a->state->polished &= target <= fine;
    return cpgd__fit_masses(a->w, a->nu, a->trial, valleys, a->state->polished ? settled : target);
}

/* Atoms rest on kinks, where the slope of J' does not vanish, and noise has valleys without number,
 * so the gap may never meet the tolerance. J - min J is at most gap lambda |nu|. The solve ends
 * when a round gains less than the root of the tolerance on that scale, and has met no deep valley.
 */
static cpgd_status improve_kinked(const automatic *a)
{
    const problem *p = a->w->problem;
    measure *nu = a->nu, *valleys = &a->search->valleys;
    const double before = nu->objective, depth = deepest(valleys);
    const double deep = pow(a->tolerance, deep_power) * a->search->scale;
    TRY(cpgd__fit_masses(a->w, nu, a->trial, valleys,
                         birth_share * fmin(depth, deep) + settled_violation(a)));
    const double negligible =
        sqrt(a->tolerance) * (p->lambda > 0 ? p->lambda * nu->total_mass : fabs(nu->objective));
    quasi_newton run = {KINKED_DESCENT, settled_violation(a),
                        .least_gain = idle_share * negligible};
    TRY(cpgd__quasi_newton(a->w, nu, a->trial, &run));
    a->state->polished = run.settled;
    const double gain = before - nu->objective;
    const bool ends = gain < (depth < deep ? 1 : futile_share) * negligible;
    TRY(cpgd__merge_all_met(a->w, nu, a->trial));
    TRY(cpgd__fit_masses(a->w, nu, a->trial, valleys, mass_share * deep));
    if (ends) {
        a->state->phase = FINISHED;
        a->state->outcome = CPGD_STATIONARY;
    }
    return CPGD_OK;
}

cpgd_status cpgd__improve_by_descent(const automatic *a)
{
    return a->w->problem->has_kinks ? improve_kinked(a) : improve_smooth(a);
}

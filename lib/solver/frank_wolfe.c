/* Conditional gradient: one new atom a step, at the minimum of J'. */
#include "evaluate/operator.h"
#include "evaluate/ranks.h"
#include "simd/dense.h"
#include "step/birth.h"
#include "step/merge.h"
#include "step/population.h"
#include "step/quasi_newton.h"

#include <limits.h>

enum { MOST_NEWTON_STEPS = 50, MOST_HALVINGS = 50 };

/* J on the measures x[0] nu + x[1] delta, where it is convex and needs no call to the model. */
typedef struct plane {
    const measure *nu;
    double *images[2], costs[2]; /* of nu and of delta: the fit, and the penalty */
    double x[2], objective;
    double *f, *g, *spare; /* the first two at the latest point tried */
} plane;

static cpgd_status loss_at(worker *w, const plane *s, const double *x, double *objective)
{
    const problem *p = w->problem;
    COPY(s->f, s->nu->f, p->features);
    DENSE->add_scaled(p->features, x[0] - 1, s->images[0], s->f);
    DENSE->add_scaled(p->features, x[1], s->images[1], s->f);
    return cpgd__trial_loss(w, s->f, objective, s->g);
}

static cpgd_status objective_at(worker *w, const plane *s, const double *x, double *objective)
{
    TRY(TOTAL(w, loss_at(w, s, x, objective), {objective, 1}));
    *objective += DENSE->dot(2, s->costs, x);
    return CPGD_OK;
}

/* The best change of one unknown that keeps it at zero or above. Without curvature it doubles. */
static double best_change(double x, double slope, double bend)
{
    if (bend > 0)
        return fmax(-slope / bend, -x);
    return slope > 0 ? -x : slope < 0 ? fmax(x, 1) : 0;
}

/* Newton's step within x >= 0. With two unknowns, that is the free minimum in one of them followed
 * by a turn of each. `*gain` is the fall of J to first order. */
static cpgd_status propose(worker *w, const plane *s, double *step, double *gain)
{
    const problem *p = w->problem;
    double slopes[2], bends[2], cross = 0;
    for (int k = 0; k < 2; k++) {
        TRY(cpgd__loss_hessian_times(p->loss, &w->scratch, s->f, s->g, s->images[k], s->spare));
        slopes[k] = DENSE->dot(p->features, s->g, s->images[k]);
        bends[k] = DENSE->dot(p->features, s->spare, s->images[k]);
        cross += DENSE->dot(p->features, s->spare, s->images[1 - k]) / 2;
    }
    TRY(TOTAL(w, CPGD_OK, {slopes, 2}, {bends, 2}, {&cross, 1}));
    DENSE->add_scaled(2, 1, s->costs, slopes);
    const double share = bends[0] > 0 ? cross / bends[0] : 0;
    step[1] = best_change(s->x[1], slopes[1] - share * slopes[0],
                          fmax(bends[1] - share * cross, 1e-6 * bends[1]));
    for (int turn = 0, k = 0; turn < 3; turn++, k = 1 - k)
        step[k] = best_change(s->x[k], slopes[k] + cross * step[1 - k], bends[k]);
    *gain = -DENSE->dot(2, slopes, step);
    return CPGD_OK;
}

static cpgd_status backtrack(worker *w, plane *s, const double *step, bool *moved)
{
    *moved = false;
    for (int halvings = 0; halvings < MOST_HALVINGS && !*moved; halvings++) {
        const double x[2] = {s->x[0] + ldexp(step[0], -halvings),
                             s->x[1] + ldexp(step[1], -halvings)};
        double objective;
        const cpgd_status status = objective_at(w, s, x, &objective);
        if (is_refusal(status))
            continue;
        TRY(status);
        *moved = objective < s->objective;
        if (*moved) {
            COPY(s->x, x, 2);
            s->objective = objective;
        }
    }
    return CPGD_OK;
}

static cpgd_status minimise(worker *w, plane *s)
{
    const double rounding = cpgd__rounding(w->problem, s->nu);
    TRY(objective_at(w, s, s->x, &s->objective));
    bool moved = true;
    for (int k = 0; k < MOST_NEWTON_STEPS && moved; k++) {
        double step[2], gain;
        TRY(propose(w, s, step, &gain));
        if (!(gain > rounding))
            break;
        TRY(backtrack(w, s, step, &moved));
    }
    return CPGD_OK;
}

static cpgd_status step_frank_wolfe(cpgd_solver *solver)
{
    worker *w = caller(solver);
    const problem *p = w->problem;
    measure *nu = &solver->current;
    const measure *lowest = &solver->valleys; /* none if J' is nowhere negative */
    TRY(cpgd__deepest_minima(solver, 1));
    const double sign = lowest->count ? sign_of(lowest->masses[0]) : 1;
    plane s = {nu, .costs = {p->lambda * nu->total_mass, p->lambda}, .x = {1, 0}};
    double **const rows[] = {s.images, s.images + 1, &s.f, &s.g, &s.spare};
    for (size_t k = 0; k < sizeof rows / sizeof *rows; k++)
        TAKE(&w->scratch, *rows[k], p->features);
    COPY(s.images[0], nu->f, p->features);
    if (p->terms)
        TRY(cpgd__forward(w, nu->count, nu->points, nu->masses, s.images[0]));
    TRY(cpgd__forward(w, lowest->count, lowest->points, &sign, s.images[1]));
    TRY(minimise(w, &s));
    for (size_t i = 0; i < nu->count; i++)
        nu->masses[i] *= s.x[0];
    nu->evaluated = false;
    if (s.x[1] > 0)
        TRY(cpgd__measure_append(p, nu, lowest->points, sign * s.x[1]));
    cpgd__measure_filter(p, nu, NULL);
    return cpgd__refresh(w, nu);
}

cpgd_status cpgd_step_frank_wolfe(cpgd_solver *solver)
{
    EDIT(solver, step_frank_wolfe(solver));
}

static cpgd_status step_sliding(cpgd_solver *solver, size_t iterations)
{
    worker *w = caller(solver);
    TRY(cpgd__birth_at_minima(solver, 1));
    quasi_newton slide = {.steps = (int)MIN(iterations, INT_MAX - 1),
                          .target = 0.1 * solver->tolerance * solver->scale};
    TRY(cpgd__quasi_newton(w, &solver->current, &solver->trial, &slide));
    return cpgd__merge_met(w, &solver->current, &solver->trial);
}

cpgd_status cpgd_step_sliding(cpgd_solver *solver, size_t iterations)
{
    EDIT(solver, step_sliding(solver, iterations));
}

/* Conditional gradient: one new atom a step, at the minimum of J'. */
#include "evaluate/operator.h"
#include "evaluate/span.h"
#include "step/birth.h"

enum { MOST_NEWTON_STEPS = 50, MOST_HALVINGS = 50 };

static const double least_bend = 1e-6; /* share of its own that delta keeps beside nu */

/* J on the measures x[0] nu + x[1] delta, where it is convex and needs no call to the model. */
typedef struct plane {
    span fits; /* from the fit of nu */
    double costs[2];
    double x[2], objective, slopes[2]; /* the last are of R, at the latest point tried */
} plane;

static cpgd_status objective_at(worker *w, plane *s, const double *x, double *objective)
{
    TRY(cpgd__span_loss(w, &s->fits, (double[]){x[0] - 1, x[1]}, objective, s->slopes));
    *objective += short_dot(2, s->costs, x);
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
    double h[4];
    TRY(cpgd__span_bends(w, &s->fits, h));
    const double slopes[] = {s->slopes[0] + s->costs[0], s->slopes[1] + s->costs[1]};
    const double bends[] = {h[0], h[3]}, cross = (h[1] + h[2]) / 2;
    const double share = bends[0] > 0 ? cross / bends[0] : 0;
    step[1] = best_change(s->x[1], slopes[1] - share * slopes[0],
                          fmax(bends[1] - share * cross, least_bend * bends[1]));
    for (int turn = 0, k = 0; turn < 3; turn++, k = 1 - k)
        step[k] = best_change(s->x[k], slopes[k] + cross * step[1 - k], bends[k]);
    *gain = -short_dot(2, slopes, step);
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

static cpgd_status minimise(worker *w, plane *s, double rounding)
{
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

cpgd_status cpgd__frank_wolfe(worker *w, measure *nu, const measure *lowest)
{
    const problem *p = w->problem;
    const double sign = lowest->count ? sign_of(lowest->masses[0]) : 1;
    SCRATCH(w->scratch, double, of_nu, 2 * p->features);
    double *of_delta = of_nu + p->features;
    plane s = {{2, nu->f, .directions = {of_nu, of_delta}},
               {p->lambda * nu->total_mass, p->lambda},
               .x = {1, 0}};
    TRY(cpgd__span_open(w, &s.fits));
    COPY(of_nu, nu->f, p->features);
    if (p->terms || p->offset)
        TRY(cpgd__forward(w, nu->count, nu->points, nu->masses, of_nu));
    TRY(cpgd__forward(w, lowest->count, lowest->points, &sign, of_delta));
    TRY(minimise(w, &s, nu->rounding));
    for (size_t i = 0; i < nu->count; i++)
        nu->masses[i] *= s.x[0];
    nu->evaluated = false;
    if (s.x[1] > 0)
        TRY(cpgd__measure_append(p, nu, lowest->points, sign * s.x[1]));
    cpgd__measure_filter(p, nu, NULL);
    return cpgd__refresh(w, nu);
}

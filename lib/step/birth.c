#include "step/birth.h"

#include "evaluate/operator.h"
#include "evaluate/span.h"
#include "simd/dense.h"

enum { MOST_TRIALS = 200, FEASIBLE_TRIALS = 40, EXPANSION = 8 };

/* The search only has to start a descent: it ends within this ratio, or this share of the slope. */
static const double bracket_ratio = 1.1, slope_share = 0.05;

/* t -> R(base + t direction) + t cost, which is convex. */
typedef struct line {
    span fits;
    double cost, longest;
} line;

static cpgd_status slope_at(worker *w, const line *s, double t, double *slope)
{
    double value, of_loss;
    if (t > s->longest)
        return INFEASIBLE;
    TRY(cpgd__span_loss(w, &s->fits, &t, &value, &of_loss));
    *slope = of_loss + s->cost;
    return CPGD_OK;
}

/* Tries scales ever further above and below `*t` until the loss accepts one. */
static cpgd_status find_feasible(worker *w, const line *s, double *t)
{
    cpgd_status status = CPGD_OK;
    for (int trial = 0; trial < FEASIBLE_TRIALS; trial++) {
        const double guess = ldexp(*t, trial % 2 ? 2 * trial : -2 * trial);
        double slope;
        status = slope_at(w, s, guess, &slope);
        if (!is_refusal(status)) {
            *t = guess;
            break;
        }
    }
    return status;
}

/* Finds where the slope vanishes, roughly, by brackets in the logarithm of t. `feasible` is a scale
 * that the loss accepts, which tells on which side a refusal lies. */
static cpgd_status minimise(worker *w, const line *s, double first_slope, double feasible,
                            double *t)
{
    double low = 0, high = INFINITY, guess = *t;
    *t = feasible;
    for (int trial = 0; trial < MOST_TRIALS && high > bracket_ratio * low; trial++) {
        double slope = guess - feasible;
        const cpgd_status status = slope_at(w, s, guess, &slope);
        if (!is_refusal(status))
            TRY(status);
        const bool close = status == CPGD_OK && fabs(slope) <= -slope_share * first_slope;
        if (close || (status == CPGD_OK && slope < 0))
            *t = guess;
        if (close)
            break;
        *(slope < 0 ? &low : &high) = guess;
        guess = low == 0           ? high / EXPANSION
                : high == INFINITY ? low * EXPANSION
                                   : sqrt(low) * sqrt(high);
    }
    return CPGD_OK;
}

static cpgd_status search_line(worker *w, const measure *nu, line *s, double *t)
{
    const problem *p = w->problem;
    if (!nu->evaluated) {
        SCRATCH(w->scratch, double, base, p->features);
        ZERO(base, p->features);
        TRY(cpgd__add_unpenalised(w, nu->coefficients, base));
        s->fits.base = base;
        *t = s->cost > 0 ? 1 / s->cost : 1;
        TRY(find_feasible(w, s, t));
        return minimise(w, s, 0, *t, t);
    }
    double slope, bend;
    TRY(slope_at(w, s, 0, &slope));
    *t = 0;
    if (!(slope < 0))
        return CPGD_OK;
    TRY(cpgd__span_bends(w, &s->fits, &bend));
    *t = MIN(bend > 0 ? -slope / bend : 1, s->longest);
    return minimise(w, s, slope, 0, t);
}

/* Under a fixed total, the mass that is born is taken from all that is there, up to all of it. */
static cpgd_status take_from_all(worker *w, const measure *nu, double mass, double *direction,
                                 line *s)
{
    const problem *p = w->problem;
    SCRATCH(w->scratch, double, own, p->features);
    TRY(cpgd__forward(w, nu->count, nu->points, nu->masses, own));
    s->cost = 0;
    s->longest = p->total_mass / mass;
    DENSE->add_scaled(p->features, -1 / s->longest, own, direction);
    return CPGD_OK;
}

cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born)
{
    const problem *p = w->problem;
    const double mass = cpgd__total_mass(born);
    const bool is_fixed = p->total_mass > 0;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, direction, p->features);
    line s = {{1, nu->f, .directions = {direction}}, p->lambda * mass, INFINITY};
    TRY(cpgd__span_open(w, &s.fits));
    TRY(cpgd__forward(w, born->count, born->points, born->masses, direction));
    TRY(is_fixed && nu->count ? take_from_all(w, nu, mass, direction, &s) : CPGD_OK);
    double t = 1;
    TRY(is_fixed && !nu->count ? CPGD_OK : search_line(w, nu, &s, &t));
    for (size_t i = 0; i < nu->count && is_fixed; i++)
        nu->masses[i] *= 1 - t / s.longest;
    for (size_t i = 0; i < born->count && t > 0; i++)
        TRY(cpgd__measure_append(p, nu, born->points + i * p->coordinates, t * born->masses[i]));
    cpgd__release(w->scratch, mark);
    return cpgd__refresh(w, nu);
}

cpgd_status cpgd__fill_valleys(worker *w, measure *nu, measure *valleys)
{
    const double deepest = DENSE->least(valleys->count, valleys->variation);
    for (size_t i = 0; i < valleys->count; i++)
        if (valleys->variation[i] < 0)
            valleys->masses[i] = copysign(valleys->variation[i] / deepest, valleys->masses[i]);
    cpgd__measure_filter(w->problem, valleys, NULL);
    return cpgd__give_birth(w, nu, valleys);
}

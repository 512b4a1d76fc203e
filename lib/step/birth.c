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
    double cost;
} line;

static cpgd_status slope_at(worker *w, const line *s, double t, double *slope)
{
    double value, of_loss;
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
    *t = bend > 0 ? -slope / bend : 1;
    return minimise(w, s, slope, 0, t);
}

cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, direction, p->features);
    line s = {{1, nu->f, .directions = {direction}}, p->lambda * cpgd__total_mass(born)};
    TRY(cpgd__span_open(w, &s.fits));
    TRY(cpgd__forward(w, born->count, born->points, born->masses, direction));
    double t;
    TRY(search_line(w, nu, &s, &t));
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

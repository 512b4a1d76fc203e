#include "step/birth.h"

#include "evaluate/operator.h"
#include "evaluate/ranks.h"
#include "problem/terms.h"
#include "simd/dense.h"

enum { MOST_TRIALS = 200 };

/* t -> R(base + t direction) + t cost, which is convex. */
typedef struct line {
    const double *base, *direction;
    double cost;
    double *f, *g;
} line;

cpgd_status cpgd__trial_loss(worker *w, const double *f, double *value, double *g)
{
    const problem *p = w->problem;
    if (!isfinite(DENSE->largest(p->features, f)))
        return FAIL(INFEASIBLE, "The objective falls without bound.");
    w->counts[CPGD_COUNT_LOSS_CALLS]++;
    return cpgd__loss_evaluate(p->loss, 0, p->features, f, value, g);
}

static cpgd_status loss_slope(worker *w, const line *s, double t, double *slope)
{
    const problem *p = w->problem;
    double value;
    COPY(s->f, s->base, p->features);
    DENSE->add_scaled(p->features, t, s->direction, s->f);
    TRY(cpgd__trial_loss(w, s->f, &value, s->g));
    *slope = DENSE->dot(p->features, s->g, s->direction);
    return CPGD_OK;
}

static cpgd_status slope_at(worker *w, const line *s, double t, double *slope)
{
    double of_loss = 0;
    TRY(TOTAL(w, loss_slope(w, s, t, &of_loss), {&of_loss, 1}));
    *slope = of_loss + s->cost;
    return CPGD_OK;
}

/* Tries scales ever further above and below `*t` until the loss accepts one. */
static cpgd_status find_feasible(worker *w, const line *s, double *t)
{
    cpgd_status status = CPGD_OK;
    for (int trial = 0; trial < 40; trial++) {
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
    for (int trial = 0; trial < MOST_TRIALS && high > 1.1 * low; trial++) {
        double slope = guess - feasible;
        const cpgd_status status = slope_at(w, s, guess, &slope);
        if (!is_refusal(status))
            TRY(status);
        const bool close = status == CPGD_OK && fabs(slope) <= -0.05 * first_slope;
        if (close || (status == CPGD_OK && slope < 0))
            *t = guess;
        if (close)
            break;
        *(slope < 0 ? &low : &high) = guess;
        guess = low == 0 ? high / 8 : high == INFINITY ? low * 8 : sqrt(low) * sqrt(high);
    }
    return CPGD_OK;
}

static cpgd_status search_line(worker *w, const measure *nu, line *s, double *t)
{
    const problem *p = w->problem;
    if (!nu->evaluated) {
        SCRATCH(&w->scratch, double, base, p->features);
        ZERO(base, p->features);
        if (p->terms)
            TRY(cpgd__terms_add(w, nu->coefficients, base));
        s->base = base;
        *t = s->cost > 0 ? 1 / s->cost : 1;
        TRY(find_feasible(w, s, t));
        return minimise(w, s, 0, *t, t);
    }
    double slope = DENSE->dot(p->features, nu->g, s->direction);
    TRY(TOTAL(w, CPGD_OK, {&slope, 1}));
    slope += s->cost;
    *t = 0;
    if (!(slope < 0))
        return CPGD_OK;
    TRY(AGREE(w, cpgd__loss_hessian_times(p->loss, &w->scratch, nu->f, nu->g, s->direction, s->g)));
    double bend = DENSE->dot(p->features, s->g, s->direction);
    TRY(TOTAL(w, CPGD_OK, {&bend, 1}));
    *t = bend > 0 ? -slope / bend : 1;
    return minimise(w, s, slope, 0, t);
}

cpgd_status cpgd__give_birth(worker *w, measure *nu, const measure *born)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, direction, p->features);
    line s = {nu->f, direction, .cost = p->lambda * cpgd__total_mass(born)};
    TAKE(&w->scratch, s.f, p->features);
    TAKE(&w->scratch, s.g, p->features);
    TRY(cpgd__forward(w, born->count, born->points, born->masses, direction));
    double t;
    TRY(search_line(w, nu, &s, &t));
    for (size_t i = 0; i < born->count && t > 0; i++)
        TRY(cpgd__measure_append(p, nu, born->points + i * p->coordinates, t * born->masses[i]));
    cpgd__release(&w->scratch, mark);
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

cpgd_status cpgd__append_valleys(const problem *p, measure *nu, const measure *valleys)
{
    const size_t c = p->coordinates, count = valleys->count;
    TRY(cpgd__measure_reserve(p, nu, nu->count + count));
    COPY(nu->points + nu->count * c, valleys->points, count * c);
    COPY(nu->gradients + nu->count * c, valleys->gradients, count * c);
    COPY(nu->variation + nu->count, valleys->variation, count);
    COPY(nu->masses + nu->count, valleys->masses, count);
    ZERO(nu->damping + nu->count, count);
    nu->count += count;
    return CPGD_OK;
}

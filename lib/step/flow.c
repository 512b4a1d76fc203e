/* The gradient flow, by the embedded Runge-Kutta pair of Dormand and Prince (1980). The unknowns
 * are the logarithms of the masses, which so keep their sign, and the coordinates of the points.
 * Each stage is put back on the manifold at its nearest point, which keeps the method's order. */
#include "simd/dense.h"
#include "simd/elementary.h"
#include "step/conic.h"

enum { STAGES = 7, MOST_STEPS = 1000000, MOST_REFUSALS = 20, ERROR_ORDER = 5 };

/* The usual control of the step: a margin on the predicted one, and the most that it changes. */
static const double safety = 0.9, most_change = 5;
static const double shortest_step = 1e-14; /* of the time so far; rounding would lose it */
static const double wildest_growth = 1e10; /* of a trial's masses, before a callback overflows */

/* Row s gives stage s; the last stage is the result. The row after it gives the error. */
static const double tableau[STAGES + 1][STAGES] = {
    {0},
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
    {71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}};

typedef struct flow {
    double alpha, beta;
    measure *base, *stage;
    size_t length;  /* of a velocity: the masses, and then the points */
    double *slopes; /* [STAGES][length] */
    double *change;
} flow;

static cpgd_status velocity(worker *w, const flow *s, const measure *nu, double *out)
{
    double *motion = out + nu->count;
    ZERO(out, s->length);
    DENSE->add_scaled(nu->count, -4 * s->alpha, nu->variation, out);
    DENSE->add_scaled(s->length - nu->count, -s->beta, nu->gradients, motion);
    if (!isfinite(DENSE->largest(s->length, out)))
        return FAIL(INFEASIBLE,
                    "The flow's velocity is not finite; `alpha` or `beta` is too large.");
    TRY(on_manifold(w, PROJECT, nu->count, nu->points, motion));
    /* Without this, a point that leaves a wall within a step would do so late, unseen by the error
     * estimate. A plane wall counts only if the step began on it: a point that arrives is simply
     * stopped by its retraction, which needs no short steps. */
    const measure *judged = w->problem->manifold->traits & HAS_CURVED_WALLS ? nu : s->base;
    return cpgd__stop_at_walls(in_resolutions(w), nu->count, judged->points, motion);
}

static void combine(const flow *s, size_t row, double step)
{
    ZERO(s->change, s->length);
    for (size_t k = 0; k < MIN(row, STAGES); k++)
        DENSE->add_scaled(s->length, step * tableau[row][k], s->slopes + k * s->length, s->change);
}

/* The largest change of a logarithm of mass, or of a point in resolutions. */
static double size_of(const worker *w, size_t count, const double *change)
{
    double size = DENSE->largest(count, change);
    for (size_t i = 0; i < count; i++)
        size = fmax(size, scaled_norm(w, change + count + i * w->problem->coordinates));
    return size;
}

/* Evaluates `base` plus `change` as the stage. */
static cpgd_status take_stage(worker *w, const flow *s)
{
    const size_t count = s->base->count;
    double *masses = s->change;
    TRY(cpgd__measure_copy(w->problem, s->stage, s->base));
    if (!isfinite(DENSE->largest(s->length, s->change)))
        return FAIL(INFEASIBLE, "The flow's step is not finite.");
    ELEMENTARY->exp(count, masses, masses);
    for (size_t i = 0; i < count; i++)
        s->stage->masses[i] = scaled_mass(s->base->masses[i], masses[i]);
    if (DENSE->largest(count, s->stage->masses) >
        wildest_growth * DENSE->largest(count, s->base->masses))
        return FAIL(INFEASIBLE, "The flow's masses grow without bound.");
    if (s->beta > 0)
        TRY(on_manifold(w, DISPLACE, count, s->change + count, s->stage->points));
    return cpgd__evaluate_step(w, s->stage);
}

/* Leaves the result in `stage`. */
static cpgd_status try_step(worker *w, const flow *s, double step, double *error)
{
    for (size_t row = 1; row < STAGES; row++) {
        combine(s, row, step);
        TRY(take_stage(w, s));
        TRY(velocity(w, s, s->stage, s->slopes + row * s->length));
    }
    combine(s, STAGES, step);
    *error = size_of(w, s->base->count, s->change);
    return CPGD_OK;
}

static cpgd_status integrate(worker *w, const flow *s, double duration, double tolerance)
{
    TRY(velocity(w, s, s->base, s->slopes));
    double step = pow(tolerance, 1.0 / ERROR_ORDER) / size_of(w, s->base->count, s->slopes);
    double left = duration;
    const arena_mark mark = mark_of(w->scratch);
    for (int steps = 0, refusals = 0; left > 0; steps++) {
        step = MIN(step, left);
        if (steps == MOST_STEPS)
            return FAIL(CPGD_ERROR_NUMERIC,
                        "The flow needs more than %d steps for this `duration`.", MOST_STEPS);
        double error = INFINITY;
        const cpgd_status status = try_step(w, s, step, &error);
        cpgd__release(w->scratch, mark);
        refusals = is_refusal(status) ? refusals + 1 : 0;
        if (!refusals || refusals > MOST_REFUSALS || step < shortest_step * (duration - left))
            TRY(status);
        if (error <= tolerance) {
            left -= step;
            measure_swap(s->base, s->stage);
            TRY(velocity(w, s, s->base, s->slopes));
        }
        step *= fmin(fmax(safety * pow(tolerance / error, 1.0 / ERROR_ORDER), 1 / most_change),
                     most_change);
    }
    return CPGD_OK;
}

cpgd_status cpgd__flow(worker *w, const fixed_step *step, double duration, double tolerance,
                       measure *nu, measure *trial)
{
    flow s = {step->alpha, step->beta, nu, trial,
              .length = nu->count * (w->problem->coordinates + 1)};
    TAKE(w->scratch, s.slopes, STAGES * s.length);
    TAKE(w->scratch, s.change, s.length);
    TRY(cpgd__resolve(w));
    TRY(cpgd__refresh(w, s.base));
    return integrate(w, &s, duration, tolerance);
}

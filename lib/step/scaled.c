/* Each particle has its own alpha and beta, inverse to the stiffness of J' there: K times the mass
 * around it. One common stride is then near 1 in any units. Momentum is dropped when J rises, and
 * the stride is cut if it rises without. */
#include "step/scaled.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "step/conic.h"

enum { STEPS_PER_STIFFNESS = 4 };

static const double momentum = 0.7;
/* The stride grows slowly after a fall. A rise is blamed on the momentum first. */
static const double after_fall = 1.1, after_momentum = 0.8, after_rise = 0.4;
static const double longest_stride = 16, lost_stride = 1e-6; /* one that is lost starts afresh */
static const double light_share = 1e-2; /* of the mean mass: a particle that may be dropped */

typedef struct scaled_descent {
    measure *nu, *trial;
    double *stiffness;
    double *growth, *motion; /* the last step: in the logarithms of masses, and in the points */
    double momentum;
} scaled_descent;

/* |<phi, H sum |mass| phi>|: both copies add to it, since either can cause an overshoot. */
static cpgd_status measure_stiffness(worker *w, const scaled_descent *s)
{
    const problem *p = w->problem;
    const measure *nu = s->nu;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, f, p->features);
    double energy;
    for (size_t i = 0; i < nu->count; i++)
        s->stiffness[i] = fabs(nu->masses[i]);
    TRY(cpgd__curved_forward(w, nu, s->stiffness, f, &energy));
    TRY(cpgd__adjoint(w, nu->count, nu->points, f, s->stiffness, NULL));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status try_step(worker *w, const scaled_descent *s, double stride)
{
    const problem *p = w->problem;
    const measure *nu = s->nu;
    const size_t c = p->coordinates;
    TRY(cpgd__measure_copy(p, s->trial, nu));
    double *ascent = s->trial->gradients;
    COPY(ascent, nu->gradients, nu->count * c);
    TRY(cpgd__steepest(in_resolutions(w), nu->count, nu->points, ascent));
    TRY(on_manifold(w, FLATTEN, nu->count, nu->points, s->motion));
    for (size_t i = 0; i < nu->count; i++) {
        /* The last two terms keep a lone particle, which feels no stiffness, from leaping. */
        const double stiffness =
            fabs(s->stiffness[i]) + fabs(nu->variation[i]) + scaled_norm(w, ascent + i * c);
        const double rate = stiffness > 0 ? stride / stiffness : 0;
        s->growth[i] = s->momentum * s->growth[i] - rate * nu->variation[i];
        for (size_t e = i * c; e < (i + 1) * c; e++)
            s->motion[e] = s->momentum * s->motion[e] - rate * ascent[e];
        s->trial->masses[i] = scaled_mass(nu->masses[i], exp(s->growth[i]));
    }
    TRY(on_manifold(w, RETRACT, nu->count, s->motion, s->trial->points));
    return cpgd__evaluate_step(w, s->trial);
}

/* Drops the shrinking particles that are too light to matter, if J agrees. */
static cpgd_status drop_dead(worker *w, measure *nu, measure *trial)
{
    const double light = light_share * nu->total_mass / (double)nu->count;
    TRY(cpgd__measure_copy(w->problem, trial, nu));
    for (size_t i = 0; i < nu->count; i++)
        if (nu->variation[i] > 0 && fabs(nu->masses[i]) < light)
            trial->masses[i] = 0;
    cpgd__measure_filter(w->problem, trial, NULL);
    if (trial->count == nu->count)
        return CPGD_OK;
    const cpgd_status status = cpgd__refresh(w, trial);
    if (status == CPGD_OK && trial->objective <= nu->objective + nu->rounding)
        measure_swap(nu, trial);
    return is_refusal(status) ? CPGD_OK : status;
}

cpgd_status cpgd__scaled_steps(worker *w, measure *nu, measure *trial, int steps, double *stride)
{
    const size_t c = w->problem->coordinates;
    if (!nu->count)
        return CPGD_OK;
    const arena_mark start = mark_of(w->scratch);
    scaled_descent s = {nu, trial, .momentum = 0};
    TAKE(w->scratch, s.stiffness, nu->count);
    TAKE(w->scratch, s.growth, nu->count * (c + 1));
    s.motion = s.growth + nu->count;
    ZERO(s.growth, nu->count * (c + 1));
    *stride = *stride > lost_stride ? *stride : 1;
    for (int step = 0; step < steps; step++) {
        TRY(cpgd__check_time(w));
        if (step % STEPS_PER_STIFFNESS == 0)
            TRY(measure_stiffness(w, &s));
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status = try_step(w, &s, *stride);
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        const bool better = status == CPGD_OK && trial->objective <= nu->objective;
        if (better)
            measure_swap(nu, trial);
        *stride = MIN(*stride * (better           ? after_fall
                                 : s.momentum > 0 ? after_momentum
                                                  : after_rise),
                      longest_stride);
        s.momentum = better ? momentum : 0;
        w->own->counts[CPGD_COUNT_CONIC_STEPS]++;
    }
    cpgd__release(w->scratch, start);
    return drop_dead(w, nu, trial);
}

/* Step sizes under which J falls. A step gains the integral of 4 alpha J'^2 + beta |grad J'|^2.
 * By Cauchy-Schwarz, second-order terms take back at most about half of it if
 *
 *     4 alpha (mass K0 + |J'|) <= 1   and   beta (mass K1 + |Hessian of J'|) <= 1,
 *
 * where K0 and K1 are the parts of an atom's own block of K, for a unit mass, that belong to its
 * mass and to its point. The terms in J' also allow for the mass to come, about -J' / K0. Particles
 * will move, so each term is the largest over a survey of the manifold. */
#include "step/suggest.h"
#include "evaluate/operator.h"
#include "simd/dense.h"
#include "step/scaled.h"

enum { SPREAD = 256, DEEPEST = 16, PROBES = 32, POWERS = 16, MOST_HALVINGS = 100 };
enum { SCOUTING_STEPS = 64 };

static const double bend_step = 0.1; /* in resolutions */

typedef struct stiffness {
    double of_mass, of_point;
} stiffness;

/* The deepest valleys of J', the particles and an even spread, with J' and its gradient. */
static cpgd_status choose_sites(worker *w, const measure *nu, search *s)
{
    measure *sites = &s->valleys;
    const problem *p = w->problem;
    TRY(cpgd__find_valleys(w, s, nu));
    TRY(cpgd__keep_deepest(w, DEEPEST, INFINITY, sites));
    TRY(cpgd__measure_extend(p, sites, nu));
    TRY(cpgd__measure_reserve(p, sites, sites->count + SPREAD));
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &s->random, SPREAD,
                            sites->points + sites->count * p->coordinates));
    ZERO(sites->masses + sites->count, SPREAD);
    ZERO(sites->damping + sites->count, SPREAD);
    sites->count += SPREAD;
    return cpgd__probe(w, nu->g, sites);
}

/* How fast the gradient of J' changes over a short step downhill, at most. */
static cpgd_status largest_bend(worker *w, const double *g, const measure *sites, measure *moved,
                                double *bend)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, count = sites->count;
    SCRATCH(w->scratch, double, before, count * c);
    SCRATCH(w->scratch, double, moves, count * c);
    COPY(before, sites->gradients, count * c);
    TRY(on_manifold(w, PROJECT, count, sites->points, before));
    for (size_t i = 0; i < count; i++) {
        const double length = scaled_norm(w, before + i * c);
        for (size_t e = i * c; e < (i + 1) * c; e++)
            moves[e] = length > 0 ? -bend_step * (before[e] / length) : 0;
    }
    TRY(on_manifold(w, FLATTEN, count, sites->points, moves));
    TRY(cpgd__measure_copy(p, moved, sites));
    TRY(on_manifold(w, RETRACT, count, moves, moved->points));
    TRY(cpgd__probe(w, g, moved));
    TRY(on_manifold(w, PROJECT, count, moved->points, moved->gradients));
    DENSE->add_scaled(count * c, -1, before, moved->gradients);
    *bend = 0;
    for (size_t e = 0; e < count * c; e += c) {
        const double *change = moved->gradients + e, run = DENSE->dot(c, moves + e, moves + e);
        if (run > 0)
            *bend = fmax(*bend, sqrt(DENSE->dot(c, change, change) / run));
    }
    return CPGD_OK;
}

/* The diagonal h of the Hessian of R. If that is not all of it, its largest eigenvalue throughout,
 * by power iteration. */
static cpgd_status bound_curvature(worker *w, const measure *nu, generator *random, double *h)
{
    const problem *p = w->problem;
    bool diagonal;
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, &diagonal));
    if (diagonal)
        return CPGD_OK;
    SCRATCH(w->scratch, double, v, p->features);
    cpgd__draw_for_features(w, random, cpgd__normal, p->features, h);
    double norm = sqrt(DENSE->dot(p->features, h, h));
    for (int turn = 0; turn < POWERS && norm > 0; turn++) {
        for (size_t k = 0; k < p->features; k++)
            v[k] = h[k] / norm;
        TRY(cpgd__loss_hessian_times(p->loss, w->scratch, nu->f, nu->g, v, h));
        norm = sqrt(DENSE->dot(p->features, h, h));
    }
    for (size_t k = 0; k < p->features; k++)
        h[k] = norm;
    return CPGD_OK;
}

/* For a random g of covariance diag(h), u = <phi, g> has the variance K0. The product of the
 * gradients of two such u has the variance |K1|^2, in Frobenius's norm. So the adjoint alone gives
 * both, in any metric and dimension. */
static cpgd_status largest_diagonal(worker *w, const measure *nu, search *s, stiffness *out)
{
    measure *sites = &s->valleys;
    const problem *p = w->problem;
    const size_t c = p->coordinates, count = sites->count;
    SCRATCH(w->scratch, double, g, p->features);
    SCRATCH(w->scratch, double, earlier, count * c);
    SCRATCH(w->scratch, double, sums, 2 * count);
    SCRATCH(w->scratch, double, h, p->features);
    TRY(bound_curvature(w, nu, &s->random, h));
    ZERO(earlier, count * c);
    ZERO(sums, 2 * count);
    for (int probe = 0; probe < PROBES; probe++) {
        cpgd__draw_for_features(w, &s->random, cpgd__uniform, p->features, g);
        for (size_t k = 0; k < p->features; k++)
            g[k] = copysign(sqrt(MAX(h[k], 0)), g[k] - 0.5);
        TRY(cpgd__adjoint(w, count, sites->points, g, sites->variation, sites->gradients));
        for (size_t i = 0; i < count; i++) {
            sums[i] += sites->variation[i] * sites->variation[i];
            sums[count + i] =
                hypot(sums[count + i], DENSE->dot(c, earlier + i * c, sites->gradients + i * c));
        }
        COPY(earlier, sites->gradients, count * c);
        TRY(on_manifold(w, PROJECT, count, sites->points, earlier));
    }
    *out = (stiffness){DENSE->largest(count, sums) / PROBES,
                       DENSE->largest(count, sums + count) / sqrt(PROBES - 1)};
    return CPGD_OK;
}

/* Raises `most` to the stiffness of J at `nu`. */
static cpgd_status include_stiffness(worker *w, survey *s, const measure *nu, stiffness *most)
{
    const measure *sites = &s->sites.valleys;
    stiffness unit;
    double bend;
    const arena_mark mark = mark_of(w->scratch);
    TRY(choose_sites(w, nu, &s->sites));
    const double height = DENSE->largest(sites->count, sites->variation) + w->problem->lambda;
    TRY(largest_bend(w, nu->g, sites, &s->trial, &bend));
    TRY(largest_diagonal(w, nu, &s->sites, &unit));
    const double to_come = unit.of_mass > 0 ? height / unit.of_mass : 0;
    const double of_mass = nu->total_mass * unit.of_mass + height;
    const double of_point = nu->total_mass * unit.of_point + fmax(bend, to_come * unit.of_point);
    if (!isfinite(of_mass + of_point))
        return FAIL(CPGD_ERROR_NUMERIC, "The curvature of J is not finite at this measure.");
    *most = (stiffness){fmax(most->of_mass, of_mass), fmax(most->of_point, of_point)};
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* The mass and the curvature of R change on the way down, so self-scaled steps scout ahead. */
static cpgd_status estimate(worker *w, survey *s, const measure *nu, fixed_step *step)
{
    measure *scout = &s->scout;
    stiffness most = {0, 0};
    double stride = 0;
    const uint64_t counted = w->own->counts[CPGD_COUNT_CONIC_STEPS];
    TRY(include_stiffness(w, s, nu, &most));
    TRY(cpgd__measure_copy(w->problem, scout, nu));
    TRY(cpgd__refresh(w, scout));
    TRY(cpgd__scaled_steps(w, scout, &s->trial, SCOUTING_STEPS, &stride));
    w->own->counts[CPGD_COUNT_CONIC_STEPS] = counted;
    TRY(include_stiffness(w, s, scout, &most));
    /* Where nothing resists, nothing pushes either, and any size will do. */
    step->alpha = isnormal(most.of_mass) ? 0.25 / most.of_mass : 1;
    step->beta = isnormal(most.of_point) ? 1 / most.of_point : 1;
    return CPGD_OK;
}

/* Halves the sizes until a step does not raise J. */
static cpgd_status confirm(worker *w, survey *s, const measure *nu, fixed_step *step)
{
    const double ceiling = nu->objective + nu->rounding;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const cpgd_status status = cpgd__fixed_steps(w, step, 1, nu, &s->trial);
        if (!is_refusal(status))
            TRY(status);
        if (status == CPGD_OK && s->trial.objective <= ceiling)
            return CPGD_OK;
        step->alpha /= 2;
        step->beta /= 2;
    }
    return FAIL(CPGD_ERROR_NUMERIC, "Even the shortest step raises J; a gradient may be wrong.");
}

cpgd_status cpgd__suggest_steps(worker *w, survey *s, const measure *nu, fixed_step *step)
{
    TRY(cpgd__resolve(w));
    cpgd__seed(&s->sites.random, 0);
    TRY(estimate(w, s, nu, step));
    return confirm(w, s, nu, step);
}

#include "step/quadratic.h"

#include "evaluate/interaction.h"
#include "problem/terms.h"
#include "simd/dense.h"

enum { MOST_PIVOTS = 12 };

/* An unknown is held by a diagonal entry so much larger than its own that nothing else counts.
 * The pattern stays, so only the columns of the factor that depend on it are computed again. */
static const double hold = 1e24;
static const double least_damping = 1e-13;

static void add_bending(const measure *nu, quadratic *s, size_t i)
{
    const size_t q = s->width, d = q - 1;
    const double mass = fabs(s->at.signs[i]);
    double *block = s->matrix->blocks + i * q * q;
    /* Where R has no curvature, a mass may still only change a thousandfold. */
    const double typical = nu->total_mass / (double)nu->count;
    if (typical > 0)
        block[0] = MAX(block[0], 1e-3 * fabs(s->gradient[i * q]) / MAX(mass, typical));
    for (size_t a = 0; a < q; a++)
        s->own[i * q + a] = block[a * q + a];
    for (size_t a = 0; a < d && mass > 0; a++)
        for (size_t b = 0; b < d; b++)
            block[(a + 1) * q + b + 1] += s->at.hessians[(i * d + a) * d + b] / mass;
}

cpgd_status cpgd__quadratic_build(worker *w, const measure *nu, const double *variation,
                                  double accuracy, quadratic *s)
{
    problem *p = w->problem;
    const size_t d = p->dimension, q = d + 1, atoms = s->at.count;
    s->matrix = &p->hessian;
    TRY(cpgd__interaction(w, nu, &s->at, accuracy, s->matrix));
    TRY(cpgd__local_hessians(w, nu->g, &s->at));
    TRY(cpgd__local_convexify(w, &s->at));
    s->width = q;
    s->length = s->matrix->nodes * q;
    TAKE(&w->scratch, s->own, atoms * q);
    TAKE(&w->scratch, s->gradient, s->length);
    TAKE(&w->scratch, s->step, s->length);
    TAKE(&w->scratch, s->image, s->length);
    TAKE(&w->scratch, s->dead, atoms);
    ZERO(s->gradient, s->length);
    for (size_t i = 0; i < atoms; i++) {
        s->gradient[i * q] = variation[i];
        COPY(s->gradient + i * q + 1, s->at.slopes + i * d, d);
        add_bending(nu, s, i);
        /* An atom that would die even if all others stood still need not cost a pivot. */
        s->dead[i] = variation[i] > fabs(s->at.signs[i]) * s->own[i * q];
    }
    if (p->terms)
        TRY(cpgd__terms_transpose(w, nu->g, s->gradient + atoms * q));
    return cpgd__cholesky_plan(&w->scratch, s->matrix, s->matrix->nodes - atoms, &s->factor);
}

static double norm(size_t count, const double *x)
{
    double squares = 0;
    for (size_t k = 0; k < count; k++)
        squares += x[k] * x[k];
    return sqrt(squares);
}

/* An atom without mass has no position to speak of. */
static bool is_held(const quadratic *s, size_t i, size_t a)
{
    return s->dead[i] || (a && s->at.signs[i] == 0);
}

/* The fit is linear in the masses, so they are damped less than the points, until things go badly.
 */
static double mass_share(const quadratic *s, size_t i)
{
    return MIN(0.1 + s->damping[i], 1);
}

/* Sets an atom's damping or hold in the factor, and its part of the right-hand side in `step`. */
static void constrain(quadratic *s, size_t i)
{
    const size_t q = s->width;
    const double mass = fabs(s->at.signs[i]), *own = s->own + i * q;
    const double *block = s->matrix->blocks + i * q * q;
    /* Alone, this term would limit the move to a few resolutions. It works where R has
     * no curvature, and fades as the slope does. */
    const double leash = mass > 0 ? 0.3 * norm(q - 1, s->gradient + i * q + 1) / mass : 0;
    for (size_t a = 0; a < q; a++) {
        const bool held = is_held(s, i, a);
        const double damping = s->damping[i] * (a ? 1 : mass_share(s, i));
        const double added =
            held ? hold * block[a * q + a]
                 : (least_damping + damping) * own[a] + (a ? leash * (1 + damping) : 0);
        if (s->factor.diagonal[i * q + a] != added)
            cholesky_touch(&s->factor, i);
        s->factor.diagonal[i * q + a] = added;
        s->step[i * q + a] = held ? (a ? 0 : -mass * added) : -s->gradient[i * q + a];
    }
}

static void solve_once(quadratic *s)
{
    const size_t q = s->width;
    for (size_t e = s->at.count * q; e < s->length; e++)
        s->step[e] = -s->gradient[e];
    for (size_t i = 0; i < s->at.count; i++)
        constrain(s, i);
    cpgd__cholesky_apply(&s->factor, s->step);
    for (size_t i = 0; i < s->at.count; i++) {
        const double mass = fabs(s->at.signs[i]);
        if (s->dead[i] || mass == 0)
            ZERO(s->step + i * q + 1, q - 1);
        if (s->dead[i])
            s->step[i * q] = -mass;
    }
}

/* Kills the atoms whose mass would cross zero. Once there are none, and while `revive` allows, it
 * frees the dead that J would rather have back. Returns whether anything changed. */
static bool pivot(quadratic *s, bool revive)
{
    const size_t q = s->width;
    bool changed = false;
    for (size_t i = 0; i < s->at.count; i++)
        if (!s->dead[i] && fabs(s->at.signs[i]) + s->step[i * q] < 0)
            s->dead[i] = changed = true;
    if (changed)
        return true;
    cpgd__matrix_times(s->matrix, s->step, s->image);
    for (size_t i = 0, e = 0; i < s->at.count && revive; i++, e += q) {
        const double pull = s->damping[i] * mass_share(s, i) * s->own[e] * s->step[e];
        if (s->dead[i] && s->at.signs[i] != 0 && s->gradient[e] + s->image[e] + pull < 0) {
            s->dead[i] = false;
            changed = true;
        }
    }
    return changed;
}

void cpgd__quadratic_solve(quadratic *s)
{
    for (int pivots = 0; pivots < MOST_PIVOTS; pivots++) {
        solve_once(s);
        if (!pivot(s, pivots < 3))
            return;
    }
    for (size_t i = 0; i < s->at.count; i++)
        s->step[i * s->width] = MAX(s->step[i * s->width], -fabs(s->at.signs[i]));
    cpgd__matrix_times(s->matrix, s->step, s->image);
}

cpgd_status cpgd__quadratic_correct(worker *w, const double *g, quadratic *s)
{
    const size_t q = s->width, d = q - 1, atoms = s->at.count;
    SCRATCH(&w->scratch, double, change, s->length);
    ZERO(change, s->length);
    TRY(cpgd__local_adjoint(w, &s->at, atoms, g, change));
    if (w->problem->terms)
        TRY(cpgd__terms_transpose(w, g, change + atoms * q));
    for (size_t i = 0; i < atoms; i++) {
        const double mass = fabs(s->at.signs[i]), *step = s->step + i * q;
        double *own = change + i * q;
        own[0] += w->problem->lambda;
        for (size_t a = 0; a < d && mass > 0; a++)
            for (size_t b = 0; b < d; b++)
                own[a + 1] += s->at.hessians[(i * d + a) * d + b] * step[b + 1] / mass;
        for (size_t a = 0; a < q; a++)
            own[a] = is_held(s, i, a) ? 0 : own[a] + s->factor.diagonal[i * q + a] * step[a];
    }
    cpgd__cholesky_apply(&s->factor, change);
    for (size_t i = 0, e = 0; i < s->matrix->nodes; i++)
        for (size_t a = 0; a < q; a++, e++)
            s->step[e] -= i < atoms && is_held(s, i, a) ? 0 : change[e];
    return CPGD_OK;
}

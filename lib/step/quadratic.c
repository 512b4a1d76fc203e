#include "step/quadratic.h"

#include "evaluate/elimination.h"
#include "evaluate/terms.h"
#include "simd/dense.h"

enum { MOST_PIVOTS = 12, REVIVING_PIVOTS = 3 };

static const double least_damping = 1e-13; /* keeps the factor of dependent atoms finite */
static const double most_growth = 1e3;     /* of a mass, where R has no curvature */
/* Alone, a term of this share of the slope would limit a move to a few resolutions. It works where
 * R has no curvature, and fades as the slope does. */
static const double slope_stiffness = 0.3;
/* The fit is linear in the masses, so they get this share of the damping, until things go badly. */
static const double least_mass_share = 0.1;

static void add_bending(const measure *nu, quadratic *m, size_t i)
{
    const newton_system *s = &m->system;
    const size_t q = s->width, d = q - 1;
    const double mass = fabs(s->at.signs[i]), typical = nu->total_mass / (double)nu->count;
    double *block = system_block(s, i);
    if (typical > 0)
        block[0] = MAX(block[0], fabs(s->gradient[i * q]) / most_growth / MAX(mass, typical));
    for (size_t a = 0; a < q; a++)
        m->own[i * q + a] = block[a * q + a];
    for (size_t a = 0; a < d && mass > 0; a++)
        for (size_t b = 0; b < d; b++)
            block[(a + 1) * q + b + 1] += s->at.hessians[(i * d + a) * d + b] / mass;
}

cpgd_status cpgd__quadratic_build(worker *w, const measure *nu, const double *variation,
                                  double accuracy, quadratic *m)
{
    newton_system *s = &m->system;
    TRY(cpgd__system_build(w, nu, variation, accuracy, s));
    TRY(cpgd__local_hessians(w, nu->g, &s->at));
    if (w->problem->elimination)
        DENSE->add_scaled(s->at.count * w->problem->dimension * w->problem->dimension, 1,
                          w->problem->elimination->bends, s->at.hessians);
    TRY(cpgd__local_convexify(w, &s->at));
    TAKE(w->scratch, m->own, s->at.count * s->width);
    TAKE(w->scratch, m->image, s->length);
    TAKE(w->scratch, m->dead, s->at.count);
    for (size_t i = 0; i < s->at.count; i++) {
        add_bending(nu, m, i);
        /* An atom that would die even if all others stood still need not cost a pivot. */
        m->dead[i] = variation[i] > fabs(s->at.signs[i]) * m->own[i * s->width];
    }
    return cpgd__system_plan(w, s);
}

static double mass_damping(const quadratic *m, size_t i)
{
    return m->damping[i] * MIN(least_mass_share + m->damping[i], 1);
}

/* Sets an atom's damping or holds it. One without mass has no position to speak of. */
static void constrain(quadratic *m, size_t i)
{
    const newton_system *s = &m->system;
    const size_t q = s->width, e = i * q;
    const double mass = fabs(s->at.signs[i]), damping = m->damping[i];
    const double stiffness =
        mass > 0 ? slope_stiffness * short_norm(q - 1, s->gradient + e + 1) / mass : 0;
    s->held[e] = m->dead[i] ? -mass : NAN;
    s->ridge[e] = (least_damping + mass_damping(m, i)) * m->own[e];
    for (size_t a = 1; a < q; a++) {
        s->held[e + a] = m->dead[i] || mass == 0 ? 0 : NAN;
        s->ridge[e + a] = (least_damping + damping) * m->own[e + a] + stiffness * (1 + damping);
    }
}

/* Kills the atoms whose mass would cross zero. Once there are none, and while `revive` allows, it
 * frees the dead that J would rather have back. Returns whether anything changed. */
static bool pivot(quadratic *m, bool revive)
{
    const newton_system *s = &m->system;
    bool changed = false;
    for (size_t i = 0; i < s->at.count; i++)
        if (!m->dead[i] && fabs(s->at.signs[i]) + s->step[i * s->width] < 0)
            m->dead[i] = changed = true;
    if (changed)
        return true;
    cpgd__matrix_times(s->matrix, s->step, m->image);
    for (size_t i = 0, e = 0; i < s->at.count && revive; i++, e += s->width) {
        const double pull = mass_damping(m, i) * m->own[e] * s->step[e] + s->multiplier;
        if (m->dead[i] && s->at.signs[i] != 0 && s->gradient[e] + m->image[e] + pull < 0) {
            m->dead[i] = false;
            changed = true;
        }
    }
    return changed;
}

cpgd_status cpgd__quadratic_solve(quadratic *m)
{
    newton_system *s = &m->system;
    for (int pivots = 0; pivots < MOST_PIVOTS; pivots++) {
        for (size_t i = 0; i < s->at.count; i++)
            constrain(m, i);
        TRY(cpgd__system_solve(s));
        if (!pivot(m, pivots < REVIVING_PIVOTS))
            return CPGD_OK;
    }
    for (size_t i = 0; i < s->at.count; i++)
        s->step[i * s->width] = MAX(s->step[i * s->width], -fabs(s->at.signs[i]));
    cpgd__matrix_times(s->matrix, s->step, m->image);
    return CPGD_OK;
}

cpgd_status cpgd__quadratic_correct(worker *w, const double *g, double level, quadratic *m)
{
    newton_system *s = &m->system;
    const size_t q = s->width, d = q - 1, atoms = s->at.count;
    SCRATCH(w->scratch, double, change, s->length);
    ZERO(change, s->length);
    TRY(cpgd__local_adjoint(w, &s->at, atoms, g, change));
    if (w->problem->terms)
        TRY(cpgd__terms_transpose(w, g, change + atoms * q));
    for (size_t i = 0; i < atoms; i++) {
        const double mass = fabs(s->at.signs[i]);
        change[i * q] += level;
        for (size_t a = 0; a < d && mass > 0; a++)
            change[i * q + a + 1] +=
                short_dot(d, s->at.hessians + (i * d + a) * d, s->step + i * q + 1) / mass;
    }
    for (size_t e = 0; e < atoms * q; e++)
        change[e] = isnan(s->held[e]) ? change[e] + s->ridge[e] * s->step[e] : 0;
    TRY(cpgd__cholesky_apply(&s->factor, change));
    for (size_t e = 0; e < s->length; e++)
        s->step[e] -= e >= atoms * q || isnan(s->held[e]) ? change[e] : 0;
    cpgd__system_balance(s, s->step);
    return CPGD_OK;
}

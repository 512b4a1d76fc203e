/* Fixed steps on the whole of J', under each rule. */
#include "step/conic.h"

#include "simd/dense.h"
#include "simd/elementary.h"

static cpgd_status check_finite(size_t count, const double *values, const char *what,
                                const char *size)
{
    if (isfinite(DENSE->largest(count, values)))
        return CPGD_OK;
    return FAIL(INFEASIBLE, "The step's %s are not finite; `%s` is too large.", what, size);
}

static cpgd_status check_particles(const problem *p, const measure *moved)
{
    TRY(check_finite(moved->count, moved->masses, "masses", "alpha"));
    return check_finite(moved->count * p->coordinates, moved->points, "points", "beta");
}

cpgd_status cpgd__evaluate_step(worker *w, measure *moved)
{
    TRY(check_particles(w->problem, moved));
    moved->evaluated = false;
    return cpgd__refresh(w, moved);
}

/* -beta grad J', and for p = 1 that times the mass. */
static cpgd_status tangent_moves(worker *w, const fixed_step *step, const measure *from,
                                 double *moves)
{
    const size_t c = w->problem->coordinates, length = from->count * c;
    ZERO(moves, length);
    DENSE->add_scaled(length, -step->beta, from->gradients, moves);
    for (size_t e = 0; e < length && step->additive; e++)
        moves[e] *= fabs(from->masses[e / c]);
    TRY(check_finite(length, moves, "moves", "beta"));
    return on_manifold(w, PROJECT, from->count, from->points, moves);
}

/* The induced retraction also moves each point along its own ray, by the change of its radius. */
static void grow_masses(const problem *p, const fixed_step *step, const measure *from,
                        double *moves, double *masses)
{
    const size_t c = p->coordinates;
    for (size_t i = 0; i < from->count; i++)
        masses[i] = -4 * (step->alpha * from->variation[i]);
    if (step->retraction == CPGD_RETRACTION_MIRROR)
        ELEMENTARY->exp(from->count, masses, masses);
    for (size_t i = 0; i < from->count && step->retraction != CPGD_RETRACTION_MIRROR; i++) {
        const double radial = masses[i] / 2;
        masses[i] = (1 + radial) * (1 + radial);
        if (step->retraction == CPGD_RETRACTION_INDUCED) {
            masses[i] += DENSE->dot(c, moves + i * c, moves + i * c);
            DENSE->add_scaled(c, radial, from->points + i * c, moves + i * c);
        }
    }
    for (size_t i = 0; i < from->count; i++)
        masses[i] = scaled_mass(from->masses[i], masses[i]);
}

static void shift_masses(double alpha, const measure *from, double *masses)
{
    for (size_t i = 0; i < from->count; i++) {
        const double size = fabs(from->masses[i]) - alpha * from->variation[i];
        masses[i] = copysign(MAX(size, 0), from->masses[i]);
    }
}

cpgd_status cpgd__move(worker *w, const fixed_step *step, const measure *from, measure *to)
{
    const bool induced = step->retraction == CPGD_RETRACTION_INDUCED;
    const bool moving = step->beta > 0 || induced;
    TRY(to == from ? CPGD_OK : cpgd__measure_copy(w->problem, to, from));
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, moves, from->count * w->problem->coordinates);
    SCRATCH(w->scratch, double, masses, from->count);
    if (moving)
        TRY(tangent_moves(w, step, from, moves));
    if (step->additive)
        shift_masses(step->alpha, from, masses);
    else
        grow_masses(w->problem, step, from, moves, masses);
    COPY(to->masses, masses, from->count);
    if (moving)
        TRY(on_manifold(w, induced ? DISPLACE : RETRACT, from->count, moves, to->points));
    cpgd__release(w->scratch, mark);
    cpgd__hold_mass(w->problem, to);
    return check_particles(w->problem, to);
}

cpgd_status cpgd__fixed_steps(worker *w, const fixed_step *step, size_t steps, const measure *from,
                              measure *to)
{
    TRY(cpgd__move(w, step, from, to));
    for (size_t k = 1; k < steps; k++) {
        TRY(cpgd__probe(w, from->g, to));
        cpgd__find_level(w->problem, to);
        TRY(cpgd__move(w, step, to, to));
    }
    return cpgd__refresh(w, to);
}

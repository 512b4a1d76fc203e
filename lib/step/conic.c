/* Fixed steps on the whole of J', under each rule. */
#include "step/conic.h"

#include "simd/dense.h"
#include "simd/elementary.h"
#include "solver/ranks.h"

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
    TRY(cpgd__measure_copy(w->problem, to, from));
    double *moves = to->gradients;
    if (moving)
        TRY(tangent_moves(w, step, from, moves));
    if (step->additive)
        shift_masses(step->alpha, from, to->masses);
    else
        grow_masses(w->problem, step, from, moves, to->masses);
    if (moving)
        TRY(on_manifold(w, induced ? DISPLACE : RETRACT, from->count, moves, to->points));
    return check_particles(w->problem, to);
}

cpgd_status cpgd__fixed_step(const cpgd_solver *solver, double alpha, double beta, fixed_step *out)
{
    REQUIRE_POINTER(solver);
    *out = (fixed_step){alpha, beta, solver->retraction, false};
    TRY(cpgd__require_size(alpha, "alpha"));
    return cpgd__require_size(beta, "beta");
}

static cpgd_status take_step(cpgd_solver *solver, const fixed_step *step)
{
    worker *w = caller(solver);
    const arena_mark mark = mark_of(&w->scratch);
    TRY(cpgd__refresh(w, &solver->current));
    TRY(cpgd__move(w, step, &solver->current, &solver->trial));
    TRY(cpgd__refresh(w, &solver->trial));
    cpgd__adopt_trial(solver);
    cpgd__release(&w->scratch, mark);
    w->counts[CPGD_COUNT_CONIC_STEPS]++;
    return CPGD_OK;
}

cpgd_status cpgd_step_conic(cpgd_solver *solver, double alpha, double beta)
{
    fixed_step step;
    TRY(cpgd__fixed_step(solver, alpha, beta, &step));
    RUN_TOGETHER(solver, take_step(solver, &step));
}

static cpgd_status step_without_retraction(cpgd_solver *solver, double alpha, double beta,
                                           bool additive)
{
    fixed_step step;
    TRY(cpgd__fixed_step(solver, alpha, beta, &step));
    step.retraction = CPGD_RETRACTION_MIRROR;
    step.additive = additive;
    RUN_TOGETHER(solver, take_step(solver, &step));
}

cpgd_status cpgd_step_mirror(cpgd_solver *solver, double alpha)
{
    return step_without_retraction(solver, alpha, 0, false);
}

cpgd_status cpgd_step_additive(cpgd_solver *solver, double alpha, double beta)
{
    return step_without_retraction(solver, alpha, beta, true);
}

static cpgd_status take_phases(cpgd_solver *solver, const fixed_step *step, size_t first,
                               size_t second)
{
    fixed_step slow = *step;
    slow.beta /= MAX((double)first * (double)first, 1);
    for (size_t k = 0; k < first; k++)
        TRY(take_step(solver, &slow));
    for (size_t k = 0; k < second; k++)
        TRY(take_step(solver, step));
    return CPGD_OK;
}

cpgd_status cpgd_step_two_phase(cpgd_solver *solver, double alpha, double beta, size_t first,
                                size_t second)
{
    fixed_step step;
    TRY(cpgd__fixed_step(solver, alpha, beta, &step));
    EDIT(solver, take_phases(solver, &step, first, second));
}

static cpgd_status take_delayed(cpgd_solver *solver, const fixed_step *step, size_t steps)
{
    worker *w = caller(solver);
    const measure *from = &solver->current;
    TRY(cpgd__refresh(w, &solver->current));
    for (size_t k = 1; k < steps; k++) {
        TRY(cpgd__move(w, step, from, &solver->trial));
        TRY(cpgd__probe(w, solver->current.g, &solver->trial));
        measure_swap(&solver->trial, &solver->valleys);
        from = &solver->valleys;
    }
    TRY(cpgd__move(w, step, from, &solver->trial));
    TRY(cpgd__refresh(w, &solver->trial));
    cpgd__adopt_trial(solver);
    w->counts[CPGD_COUNT_CONIC_STEPS] += steps;
    return CPGD_OK;
}

cpgd_status cpgd_step_delayed(cpgd_solver *solver, double alpha, double beta, size_t steps)
{
    fixed_step step;
    TRY(cpgd__fixed_step(solver, alpha, beta, &step));
    RUN_TOGETHER(solver, steps ? take_delayed(solver, &step, steps) : CPGD_OK);
}

/* Of the manifolds that are neither made of others nor a user's, only the sphere is curved. */
static bool is_sphere(const cpgd_manifold *m)
{
    if (m->parts[0])
        return !m->parts[1] && is_sphere(m->parts[0]);
    return !m->is_flat && !m->ops.retract;
}

cpgd_status cpgd_set_retraction(cpgd_solver *solver, cpgd_retraction retraction)
{
    REQUIRE_POINTER(solver);
    REQUIRE((unsigned)retraction <= CPGD_RETRACTION_INDUCED, "`retraction` is unknown: %d.",
            (int)retraction);
    REQUIRE(retraction != CPGD_RETRACTION_INDUCED || is_sphere(solver->problem.manifold),
            "The induced retraction needs a sphere.");
    TRY(cpgd__enter(solver));
    solver->retraction = retraction;
    return cpgd__leave(solver, CPGD_OK);
}

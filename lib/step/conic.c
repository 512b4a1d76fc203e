/* The fixed steps: conic, and mirror descent as its case without motion. */
#include "step/conic.h"

#include "simd/dense.h"

cpgd_status cpgd__evaluate_step(worker *w, measure *moved)
{
    if (!isfinite(DENSE->largest(moved->count, moved->masses)))
        return FAIL(INFEASIBLE, "The step's masses are not finite; `alpha` is too large.");
    if (!isfinite(DENSE->largest(moved->count * w->problem->coordinates, moved->points)))
        return FAIL(INFEASIBLE, "The step's points are not finite; `beta` is too large.");
    moved->evaluated = false;
    return cpgd__refresh(w, moved);
}

static cpgd_status move_points(worker *w, const measure *from, double beta, measure *to)
{
    const size_t length = from->count * w->problem->coordinates;
    double *moves = to->gradients;
    COPY(moves, from->gradients, length);
    TRY(on_manifold(w, PROJECT, from->count, from->points, moves));
    for (size_t e = 0; e < length; e++)
        moves[e] *= -beta;
    if (!isfinite(DENSE->largest(length, moves)))
        return FAIL(INFEASIBLE, "The step's moves are not finite; `beta` is too large.");
    return on_manifold(w, RETRACT, from->count, moves, to->points);
}

static cpgd_status step_conic(cpgd_solver *solver, double alpha, double beta)
{
    worker *w = caller(solver);
    measure *from = &solver->current, *to = &solver->trial;
    TRY(cpgd__require_size(alpha, "alpha"));
    TRY(cpgd__require_size(beta, "beta"));
    TRY(cpgd__refresh(w, from));
    TRY(cpgd__measure_copy(w->problem, to, from));
    for (size_t i = 0; i < from->count; i++)
        to->masses[i] = scaled_mass(from->masses[i], exp(-4 * (alpha * from->variation[i])));
    if (beta > 0)
        TRY(move_points(w, from, beta, to));
    TRY(cpgd__evaluate_step(w, to));
    cpgd__adopt_trial(solver);
    w->counts[CPGD_COUNT_CONIC_STEPS]++;
    return CPGD_OK;
}

cpgd_status cpgd_step_conic(cpgd_solver *solver, double alpha, double beta)
{
    RUN(solver, step_conic(solver, alpha, beta));
}

cpgd_status cpgd_step_mirror(cpgd_solver *solver, double alpha)
{
    return cpgd_step_conic(solver, alpha, 0);
}

/* The public view of a solver's measure: its particles, J, the fit, J' and the gap. */
#include "evaluate/operator.h"
#include "solver/handle.h"

static cpgd_status set_particles(cpgd_solver *solver, given_measure given)
{
    const problem *p = &solver->problem;
    const size_t count = given.count;
    measure *nu = &solver->trial;
    TRY(cpgd__admit_measure(p->manifold, solver->caller.scratch, "", &given));
    TRY(cpgd__measure_reserve(p, nu, count));
    COPY(nu->points, given.points, count * p->coordinates);
    COPY(nu->masses, given.masses, count);
    ZERO(nu->damping, count);
    ZERO(nu->coefficients, term_count(p));
    nu->count = count;
    nu->evaluated = false;
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

cpgd_status cpgd_set_particles(cpgd_solver *solver, size_t count, const double *points,
                               const double *masses)
{
    RUN(solver, ALONE, set_particles(solver, (given_measure){count, points, masses}));
}

size_t cpgd_particle_count(const cpgd_solver *solver)
{
    return solver ? solver->current.count : 0;
}

cpgd_status cpgd_get_particles(const cpgd_solver *solver, size_t capacity, double *points,
                               double *masses)
{
    REQUIRE_POINTER(solver);
    if (solver->busy && !solver->reporting)
        return FAIL(CPGD_ERROR_STATE, "Only the progress callback may read the particles.");
    const measure *nu = &solver->current;
    REQUIRE_CAPACITY(capacity, nu->count, "particles");
    REQUIRE(points || masses || !nu->count, "`points` and `masses` are both NULL.");
    COPY(points, nu->points, points ? nu->count * solver->problem.coordinates : 0);
    COPY(masses, nu->masses, masses ? nu->count : 0);
    return CPGD_OK;
}

static cpgd_status evaluated(cpgd_solver *solver)
{
    RUN(solver, TOGETHER, cpgd__refresh_solver(solver));
}

cpgd_status cpgd_objective(cpgd_solver *solver, double *out)
{
    REQUIRE_POINTER(out);
    TRY(evaluated(solver));
    *out = solver->current.objective;
    return CPGD_OK;
}

cpgd_status cpgd_get_fit(cpgd_solver *solver, size_t capacity, double *f)
{
    REQUIRE_POINTER(f);
    TRY(evaluated(solver));
    REQUIRE_CAPACITY(capacity, solver->problem.features, "features");
    COPY(f, solver->current.f, solver->problem.features);
    return CPGD_OK;
}

double cpgd_lambda(const cpgd_solver *solver)
{
    return solver ? solver->problem.lambda : NAN;
}

size_t cpgd_term_count(const cpgd_solver *solver)
{
    return solver ? term_count(&solver->problem) : 0;
}

cpgd_status cpgd_get_coefficients(cpgd_solver *solver, size_t capacity, double *coefficients)
{
    TRY(evaluated(solver));
    const size_t count = term_count(&solver->problem);
    REQUIRE_CAPACITY(capacity, count, "terms");
    REQUIRE(coefficients || !count, "`coefficients` is NULL.");
    COPY(coefficients, solver->current.coefficients, count);
    return CPGD_OK;
}

static cpgd_status first_variation(cpgd_solver *solver, size_t count, const double *points,
                                   double *values, double *gradients)
{
    worker *w = &solver->caller;
    const problem *p = w->problem;
    REQUIRE(values || !count, "`values` is NULL.");
    TRY(cpgd__admit_points(p->manifold, w->scratch, "", count, &points));
    TRY(cpgd__refresh(w, &solver->current));
    TRY(cpgd__adjoint(w, count, points, solver->current.g, values, gradients));
    for (size_t i = 0; i < count; i++)
        values[i] += p->lambda;
    return gradients ? on_manifold(w, PROJECT, count, points, gradients) : CPGD_OK;
}

cpgd_status cpgd_first_variation(cpgd_solver *solver, size_t count, const double *points,
                                 double *values, double *gradients)
{
    RUN(solver, TOGETHER, first_variation(solver, count, points, values, gradients));
}

static cpgd_status certify(cpgd_solver *solver)
{
    automatic_state *state = &solver->automatic;
    const problem seen = problem_as_found(solver);
    worker w = view_of(&solver->caller, &seen);
    stop_request stop = stop_request_of(solver, 0);
    w.stop = &stop;
    const cpgd_status status =
        state->certified
            ? CPGD_OK
            : cpgd__certify(&w, &solver->search, &solver->current, solver->settings.tolerance);
    TRY(status == EXPIRED ? FAIL(CPGD_ERROR_CALLBACK, "The stop callback ended the search.")
                          : status);
    state->certified = true;
    return CPGD_OK;
}

cpgd_status cpgd_gap(cpgd_solver *solver, double *gap, cpgd_certificate *kind)
{
    REQUIRE_POINTER(gap);
    TRY(cpgd__enter(solver, TOGETHER));
    TRY(cpgd__leave(solver, certify(solver)));
    *gap = solver->search.gap;
    if (kind)
        *kind = solver->search.certificate;
    return CPGD_OK;
}

/* The public view of a solver's measure: its particles, J, the fit, J' and the gap. */
#include "evaluate/amplitudes.h"
#include "evaluate/operator.h"
#include "solver/handle.h"

/* Each of the given amplitudes has only its first `width` entries. */
static void lift_atoms(const problem *p, const double *amplitudes, size_t width, measure *nu)
{
    const size_t size = amplitude_size(p);
    for (size_t i = 0; i < nu->count; i++) {
        double *direction = nu->points + (i + 1) * p->coordinates - size;
        ZERO(direction, size);
        COPY(direction, amplitudes + i * width, width);
        nu->masses[i] = cpgd__normalise(size, direction);
    }
}

static cpgd_status set_particles(cpgd_solver *solver, given_measure given, size_t width)
{
    const problem *p = &solver->problem;
    const cpgd_manifold *physical = physical_manifold(p);
    const size_t count = given.count;
    arena *scratch = solver->caller.scratch;
    measure *nu = &solver->trial;
    if (p->model->amplitudes) {
        TRY(cpgd__admit_points(physical, scratch, "", count, &given.points));
        TRY(cpgd__require_finite(count * width, given.masses, width > 1 ? "amplitudes" : "masses"));
    } else {
        TRY(cpgd__admit_measure(physical, scratch, "", &given));
    }
    TRY(cpgd__measure_reserve(p, nu, count));
    nu->count = count;
    copy_columns(count, physical->coordinates, given.points, physical->coordinates, nu->points,
                 p->coordinates);
    if (p->model->amplitudes)
        lift_atoms(p, given.masses, width, nu);
    else
        COPY(nu->masses, given.masses, count);
    ZERO(nu->damping, count);
    ZERO(nu->coefficients, term_count(p));
    nu->evaluated = false;
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

cpgd_status cpgd_set_particles(cpgd_solver *solver, size_t count, const double *points,
                               const double *masses)
{
    RUN(solver, ALONE, set_particles(solver, (given_measure){count, points, masses}, 1));
}

size_t cpgd_amplitude_size(const cpgd_solver *solver)
{
    return solver ? amplitude_size(&solver->problem) : 0;
}

cpgd_status cpgd_set_amplitudes(cpgd_solver *solver, size_t count, const double *points,
                                const double *amplitudes)
{
    RUN(solver, ALONE,
        set_particles(solver, (given_measure){count, points, amplitudes},
                      cpgd_amplitude_size(solver)));
}

size_t cpgd_particle_count(const cpgd_solver *solver)
{
    return solver ? solver->current.count : 0;
}

static cpgd_status require_readable(const cpgd_solver *solver, size_t capacity)
{
    REQUIRE_POINTER(solver);
    if (solver->busy && !solver->reporting)
        return FAIL(CPGD_ERROR_STATE, "Only the progress callback may read the particles.");
    REQUIRE_CAPACITY(capacity, solver->current.count, "particles");
    return CPGD_OK;
}

cpgd_status cpgd_get_particles(const cpgd_solver *solver, size_t capacity, double *points,
                               double *masses)
{
    TRY(require_readable(solver, capacity));
    const measure *nu = &solver->current;
    const size_t c = physical_manifold(&solver->problem)->coordinates;
    REQUIRE(points || masses || !nu->count, "`points` and `masses` are both NULL.");
    copy_columns(points ? nu->count : 0, c, nu->points, solver->problem.coordinates, points, c);
    COPY(masses, nu->masses, masses ? nu->count : 0);
    return CPGD_OK;
}

cpgd_status cpgd_get_amplitudes(const cpgd_solver *solver, size_t capacity, double *amplitudes)
{
    TRY(require_readable(solver, capacity));
    REQUIRE(amplitudes || !solver->current.count, "`amplitudes` is NULL.");
    cpgd__amplitudes_of(&solver->problem, &solver->current, amplitudes);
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
    *out = solver->current.objective -
           cpgd__added_by_constraints(solver->constraints, &solver->current);
    return CPGD_OK;
}

cpgd_status cpgd_get_fit(cpgd_solver *solver, size_t capacity, double *f)
{
    REQUIRE_POINTER(f);
    TRY(evaluated(solver));
    const size_t features = cpgd__given_loss(solver)->features;
    REQUIRE_CAPACITY(capacity, features, "features");
    COPY(f, solver->current.f, features);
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

/* <phi, g> along the best direction of an amplitude, and its physical gradients. */
static cpgd_status least_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients)
{
    const size_t wide = w->problem->coordinates, c = physical_manifold(w->problem)->coordinates;
    SCRATCH(w->scratch, double, lifted, size_product(count, 2 * wide));
    TRY(cpgd__best_directions(w, count, points, g, lifted, values));
    TRY(gradients ? cpgd__adjoint(w, count, lifted, g, NULL, lifted + count * wide) : CPGD_OK);
    copy_columns(gradients ? count : 0, c, lifted + count * wide, wide, gradients, c);
    return CPGD_OK;
}

static cpgd_status first_variation(cpgd_solver *solver, size_t count, const double *points,
                                   double *values, double *gradients)
{
    worker *w = &solver->caller;
    const problem *p = w->problem;
    const cpgd_manifold *physical = physical_manifold(p);
    REQUIRE(values || !count, "`values` is NULL.");
    TRY(cpgd__admit_points(physical, w->scratch, "", count, &points));
    TRY(cpgd__refresh(w, &solver->current));
    TRY((p->model->amplitudes ? least_adjoint : cpgd__adjoint)(w, count, points, solver->current.g,
                                                               values, gradients));
    for (size_t i = 0; i < count; i++)
        values[i] += solver->current.level;
    return cpgd__on_manifold(physical, PROJECT, w->scratch, gradients ? count : 0, points,
                             gradients);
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
    if (state->certified)
        return CPGD_OK;
    const cpgd_status status =
        cpgd__certify(&w, &solver->search, &solver->current, solver->settings.tolerance);
    TRY(status == EXPIRED ? FAIL(CPGD_ERROR_CALLBACK, "The stop callback ended the search.")
                          : status);
    cpgd__review(solver);
    solver->search.gap += state->unmet;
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

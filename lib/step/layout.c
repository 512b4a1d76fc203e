#include "step/layout.h"

#include "evaluate/resolution.h"

enum { MOST_NUMBERS = 1 << 27 }; /* in the points and masses of a measure: 1 GiB */

static size_t most_particles(const problem *p)
{
    return MOST_NUMBERS / (p->coordinates + 1);
}

cpgd_status cpgd__require_particles(const problem *p, size_t present, size_t count)
{
    const size_t limit = most_particles(p);
    REQUIRE(count > 0, "`count` is zero.");
    REQUIRE(count <= limit && present <= limit - count,
            "`count` is %zu; the limit is %zu particles in all.", count, limit);
    return CPGD_OK;
}

/* Gives `nu` more particles, of which the last `negative` lie on the negative copy. Their points
 * are left for the caller to write at `*points`. */
static cpgd_status extend(const problem *p, measure *nu, size_t count, size_t negative, double mass,
                          double **points)
{
    TRY(cpgd__require_size(mass, "mass"));
    TRY(cpgd__require_particles(p, nu->count, count));
    TRY(cpgd__measure_reserve(p, nu, nu->count + count));
    for (size_t i = 0; i < count; i++)
        nu->masses[nu->count + i] = copysign(mass / (double)count, i + negative < count ? 1 : -1);
    ZERO(nu->damping + nu->count, count);
    *points = nu->points + nu->count * p->coordinates;
    nu->count += count;
    nu->evaluated = false;
    return CPGD_OK;
}

static measure *empty_trial(cpgd_solver *solver)
{
    measure *nu = &solver->trial;
    nu->count = 0;
    ZERO(nu->coefficients, nu->coefficient_capacity);
    return nu;
}

static cpgd_status count_cells(const problem *p, const size_t *sides, size_t *cells)
{
    REQUIRE_POINTER(sides);
    *cells = 1;
    for (size_t a = 0; a < p->dimension; a++) {
        REQUIRE(sides[a] > 0, "`sides[%zu]` is zero.", a);
        *cells = size_product(*cells, sides[a]);
    }
    REQUIRE(*cells <= most_particles(p) / (p->manifold->is_signed ? 2 : 1),
            "The grid is too large: in %zu dimensions the limit is %zu particles.", p->dimension,
            most_particles(p));
    return CPGD_OK;
}

static cpgd_status start_grid(cpgd_solver *solver, const size_t *sides, double mass)
{
    worker *w = caller(solver);
    const problem *p = w->problem;
    const size_t d = p->dimension;
    size_t cells;
    double *points;
    TRY(count_cells(p, sides, &cells));
    const size_t negative = p->manifold->is_signed ? cells : 0;
    TRY(extend(p, empty_trial(solver), cells + negative, negative, mass, &points));
    SCRATCH(&w->scratch, double, centres, cells * d);
    for (size_t i = 0; i < cells; i++)
        for (size_t a = d, rest = i; a-- > 0; rest /= sides[a])
            centres[i * d + a] = ((double)(rest % sides[a]) + 0.5) / (double)sides[a];
    TRY(on_manifold(w, SAMPLE, cells, centres, points));
    COPY(points + cells * p->coordinates, points, negative * p->coordinates);
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

cpgd_status cpgd_start_grid(cpgd_solver *solver, const size_t *sides, double mass)
{
    RUN(solver, start_grid(solver, sides, mass));
}

static cpgd_status random_points(worker *w, generator *random, size_t count, double *points)
{
    const size_t length = count * w->problem->dimension;
    SCRATCH(&w->scratch, double, uniform, length);
    for (size_t e = 0; e < length; e++)
        uniform[e] = cpgd__uniform(random);
    return on_manifold(w, SAMPLE, count, uniform, points);
}

/* Each half of a Sobol set is even by itself, so the two copies take one each. */
static cpgd_status start_scattered(cpgd_solver *solver, size_t count, double mass, bool even)
{
    worker *w = caller(solver);
    const problem *p = w->problem;
    double *points;
    TRY(extend(p, empty_trial(solver), count, p->manifold->is_signed ? count / 2 : 0, mass,
               &points));
    TRY((even ? cpgd__spread_points : random_points)(w, &solver->draws, count, points));
    cpgd__adopt_trial(solver);
    return CPGD_OK;
}

cpgd_status cpgd_start_random(cpgd_solver *solver, size_t count, double mass)
{
    RUN(solver, start_scattered(solver, count, mass, false));
}

cpgd_status cpgd_start_low_discrepancy(cpgd_solver *solver, size_t count, double mass)
{
    RUN(solver, start_scattered(solver, count, mass, true));
}

/* An odd particle takes either sign, or births one at a time would never reach the negative copy.
 */
static cpgd_status birth_random(cpgd_solver *solver, size_t count, double mass)
{
    worker *w = caller(solver);
    const problem *p = w->problem;
    const size_t odd = cpgd__uniform(&solver->draws) < 0.5 ? count % 2 : 0;
    double *points;
    TRY(extend(p, &solver->current, count, p->manifold->is_signed ? count / 2 + odd : 0, mass,
               &points));
    TRY(random_points(w, &solver->draws, count, points));
    return cpgd__refresh(w, &solver->current);
}

cpgd_status cpgd_birth_random(cpgd_solver *solver, size_t count, double mass)
{
    EDIT(solver, birth_random(solver, count, mass));
}

#include "step/particles.h"

#include "simd/dense.h"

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

static cpgd_status count_cells(const problem *p, const size_t *sides, size_t *cells)
{
    *cells = 1;
    const size_t d = physical_manifold(p)->dimension;
    for (size_t a = 0; a < d; a++) {
        REQUIRE(sides[a] > 0, "`sides[%zu]` is zero.", a);
        *cells = size_product(*cells, sides[a]);
    }
    REQUIRE(*cells <= most_particles(p) / (p->manifold->is_signed ? 2 : 1),
            "The grid is too large: in %zu dimensions the limit is %zu particles.", d,
            most_particles(p));
    return CPGD_OK;
}

cpgd_status cpgd__add_grid(worker *w, generator *random, const size_t *sides, double mass,
                           measure *nu)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    size_t cells;
    double *points;
    TRY(count_cells(p, sides, &cells));
    const size_t negative = p->manifold->is_signed ? cells : 0;
    TRY(extend(p, nu, cells + negative, negative, mass, &points));
    SCRATCH(w->scratch, double, centres, cells * d);
    const size_t gridded = physical_manifold(p)->dimension;
    for (size_t i = 0; i < cells; i++) {
        for (size_t a = gridded, rest = i; a-- > 0; rest /= sides[a])
            centres[i * d + a] = ((double)(rest % sides[a]) + 0.5) / (double)sides[a];
        for (size_t a = gridded; a < d; a++)
            centres[i * d + a] = cpgd__uniform(random);
    }
    TRY(on_manifold(w, SAMPLE, cells, centres, points));
    COPY(points + cells * p->coordinates, points, negative * p->coordinates);
    return CPGD_OK;
}

cpgd_status cpgd__add_scattered(worker *w, generator *random, scatter how, size_t count,
                                size_t negative, double mass, measure *nu)
{
    const problem *p = w->problem;
    double *points;
    TRY(extend(p, nu, count, negative, mass, &points));
    if (how == LOW_DISCREPANCY)
        return cpgd__spread_points(p->manifold, w->scratch, random, count, points);
    SCRATCH(w->scratch, double, uniform, count * p->dimension);
    for (size_t e = 0; e < count * p->dimension; e++)
        uniform[e] = cpgd__uniform(random);
    return on_manifold(w, SAMPLE, count, uniform, points);
}

static cpgd_status shake(worker *w, generator *random, double jitter, measure *nu)
{
    const problem *p = w->problem;
    const size_t length = nu->count * p->coordinates;
    double *moves = nu->gradients;
    TRY(cpgd__resolve(w));
    for (size_t e = 0; e < length; e++)
        moves[e] = jitter * w->space->lengths[e % p->coordinates] * cpgd__normal(random);
    REQUIRE(isfinite(DENSE->largest(length, moves)), "`jitter` is too large: %g.", jitter);
    TRY(on_manifold(w, FLATTEN, nu->count, nu->points, moves));
    return on_manifold(w, RETRACT, nu->count, moves, nu->points);
}

cpgd_status cpgd__resample(worker *w, generator *random, const measure *nu, size_t count,
                           double jitter, measure *copies)
{
    const problem *p = w->problem;
    TRY(cpgd__require_particles(p, 0, count));
    TRY(cpgd__require_size(jitter, "jitter"));
    const double each = cpgd__total_mass(nu) / (double)count;
    if (!(each > 0))
        return FAIL(CPGD_ERROR_STATE, "The measure has no mass to resample.");
    TRY(cpgd__measure_copy(p, copies, nu));
    TRY(cpgd__measure_reserve(p, copies, count));
    copies->count = 0;
    size_t last = nu->count - 1; /* with mass, so that rounding cannot pick one without */
    while (nu->masses[last] == 0)
        last--;
    const double offset = cpgd__uniform(random);
    double reached = fabs(nu->masses[0]);
    for (size_t k = 0, i = 0; k < count; k++) {
        while (i < last && reached <= ((double)k + offset) * each)
            reached += fabs(nu->masses[++i]);
        TRY(cpgd__measure_append(p, copies, nu->points + i * p->coordinates,
                                 copysign(each, nu->masses[i])));
    }
    return jitter > 0 ? shake(w, random, jitter, copies) : CPGD_OK;
}

void cpgd__prune(const problem *p, double light, measure *nu)
{
    for (size_t i = 0; i < nu->count; i++)
        if (fabs(nu->masses[i]) <= light)
            nu->masses[i] = 0;
    nu->evaluated = false;
    cpgd__measure_filter(p, nu, NULL);
}

#include "inference/answer.h"

#include "linalg/blas.h"
#include "simd/dense.h"

static void fill(cpgd_estimate *self, cpgd_estimate_part part, double value)
{
    for (size_t e = 0; e < self->starts[part + 1] - self->starts[part]; e++)
        part_of(self, part)[e] = value;
}

/* Makes room for all parts, and writes those that the measure holds. */
static cpgd_status lay_out(const problem *p, const measure *nu, cpgd_estimate *self)
{
    const size_t c = physical_manifold(p)->coordinates, t = term_count(p), atoms = nu->count;
    const size_t vectors = p->model->amplitudes ? atoms * amplitude_size(p) : 0;
    const size_t sizes[PARTS] = {
        atoms * c, atoms,     atoms * c, atoms,       atoms * (c + 1) * (c + 1),
        atoms,     t,         t,         p->features, 1,
        1,         atoms * c, atoms,     vectors,     vectors};
    size_t starts[PARTS + 1] = {0};
    for (size_t part = 0; part < PARTS; part++)
        starts[part + 1] = starts[part] + sizes[part];
    TRY(RESERVE(self->answer, self->capacity, starts[PARTS]));
    COPY(self->starts, starts, PARTS + 1);
    copy_columns(atoms, c, nu->points, p->coordinates, part_of(self, CPGD_ESTIMATE_POINTS), c);
    if (vectors)
        cpgd__amplitudes_of(p, nu, part_of(self, CPGD_ESTIMATE_AMPLITUDES));
    COPY(part_of(self, CPGD_ESTIMATE_MASSES), nu->masses, nu->count);
    COPY(part_of(self, CPGD_ESTIMATE_COEFFICIENTS), nu->coefficients, term_count(p));
    COPY(part_of(self, CPGD_ESTIMATE_FIT), nu->f, p->features);
    fill(self, CPGD_ESTIMATE_RIVALS, NAN);
    fill(self, CPGD_ESTIMATE_MISFITS, 0);
    for (size_t j = 0; j < PROFILE_POINTS; j++)
        self->profile[j] = NAN;
    return CPGD_OK;
}

cpgd_status cpgd__write_untested(const problem *p, const measure *nu, cpgd_estimate *self)
{
    const size_t wide = physical_manifold(p)->coordinates + 1;
    TRY(lay_out(p, nu, self));
    fill(self, CPGD_ESTIMATE_POINT_ERRORS, INFINITY);
    fill(self, CPGD_ESTIMATE_MASS_ERRORS, INFINITY);
    fill(self, CPGD_ESTIMATE_AMPLITUDE_ERRORS, INFINITY);
    fill(self, CPGD_ESTIMATE_COEFFICIENT_ERRORS, INFINITY);
    fill(self, CPGD_ESTIMATE_SCORES, 0);
    fill(self, CPGD_ESTIMATE_NOISE, NAN);
    fill(self, CPGD_ESTIMATE_THRESHOLD, 0);
    for (size_t e = 0; e < nu->count * wide * wide; e++)
        part_of(self, CPGD_ESTIMATE_COVARIANCES)[e] = e / wide % wide == e % wide ? INFINITY : 0;
    return CPGD_OK;
}

/* An unknown that the inverse left out is not determined. */
static double variance_of(double entry, double noise)
{
    return entry > 0 ? entry * noise * noise : INFINITY;
}

/* rows[coordinates + 1][width] take one atom's unknowns to its mass and coordinates. They allow for
 * the noise under each, over that under the mass. */
static void jacobian_of(const problem *p, const appraisal *of, size_t i, double mass, double *rows)
{
    const size_t q = p->dimension + 1, c = p->coordinates;
    const double *frame = of->frames + i * (q - 1) * c, *noises = of->noises + i * q;
    ZERO(rows, (c + 1) * q);
    rows[0] = sign_of(mass);
    for (size_t k = 0; k < c; k++)
        for (size_t a = 1; a < q; a++)
            rows[(k + 1) * q + a] =
                frame[(a - 1) * c + k] / fabs(mass) *
                (noises[0] > 0 && noises[0] < INFINITY ? noises[a] / noises[0] : 1);
}

static double bilinear(size_t q, const double *left, const double *inverse, const double *right)
{
    double sum = 0;
    for (size_t a = 0; a < q; a++)
        sum += left[a] * DENSE->dot(q, inverse + a * q, right);
    return sum;
}

/* Of atom i's mass and physical coordinates. */
static void write_covariance(const problem *p, const appraisal *of, size_t i, const double *rows,
                             cpgd_estimate *self)
{
    const size_t q = p->dimension + 1, c = physical_manifold(p)->coordinates, wide = c + 1;
    const double noise = of->noises[i * q];
    double *out = part_of(self, CPGD_ESTIMATE_COVARIANCES) + i * wide * wide;
    for (size_t e = 0; e < wide * wide; e++) {
        const double sum =
            bilinear(q, rows + e / wide * q, of->inverse + i * q * q, rows + e % wide * q);
        if (e / wide == e % wide)
            out[e] = variance_of(sum, noise);
        else
            out[e] = isfinite(noise) ? sum * noise * noise : 0;
    }
    part_of(self, CPGD_ESTIMATE_MASS_ERRORS)[i] = sqrt(out[0]);
    for (size_t k = 0; k < c; k++)
        part_of(self, CPGD_ESTIMATE_POINT_ERRORS)[i * c + k] = sqrt(out[(k + 1) * (c + 2)]);
}

/* An amplitude is the mass times the direction, whose `rows` it spoils. */
static void write_amplitude_errors(const problem *p, const measure *nu, const appraisal *of,
                                   size_t i, double *rows, cpgd_estimate *self)
{
    const size_t q = p->dimension + 1, size = amplitude_size(p), c = p->coordinates - size;
    for (size_t j = 0; j < size; j++) {
        double *row = rows + (c + j + 1) * q;
        row[0] = nu->points[i * p->coordinates + c + j] / nu->masses[i];
        part_of(self, CPGD_ESTIMATE_AMPLITUDE_ERRORS)[i * size + j] =
            nu->masses[i] *
            sqrt(variance_of(bilinear(q, row, of->inverse + i * q * q, row), of->noises[i * q]));
    }
}

double cpgd__lone_precision(size_t width, const double *block, double *work)
{
    double *unit = work + width * width;
    COPY(work, block, width * width);
    for (size_t a = 1; a < width; a++) /* an unknown that was left out */
        work[a * (width + 1)] += work[a * (width + 1)] == 0;
    ZERO(unit, width);
    unit[0] = 1;
    if (!cpgd__cholesky(width, work))
        return NAN;
    cpgd__cholesky_solve(width, work, 1, unit);
    return unit[0];
}

cpgd_status cpgd__write_answer(worker *w, const measure *nu, const appraisal *of,
                               cpgd_estimate *self)
{
    const problem *p = w->problem;
    const size_t q = p->dimension + 1, c = p->coordinates;
    SCRATCH(w->scratch, double, rows, (c + 1) * q);
    TRY(lay_out(p, nu, self));
    *part_of(self, CPGD_ESTIMATE_NOISE) = of->level;
    self->floor = of->floor;
    *part_of(self, CPGD_ESTIMATE_THRESHOLD) = of->threshold;
    COPY(part_of(self, CPGD_ESTIMATE_SCORES), of->scores, nu->count);
    COPY(part_of(self, CPGD_ESTIMATE_RIVALS), of->rivals, of->rivals ? nu->count * c : 0);
    COPY(part_of(self, CPGD_ESTIMATE_MISFITS), of->misfits, of->misfits ? nu->count : 0);
    for (size_t i = 0; i < nu->count; i++) {
        jacobian_of(p, of, i, nu->masses[i], rows);
        write_covariance(p, of, i, rows, self);
        if (p->model->amplitudes)
            write_amplitude_errors(p, nu, of, i, rows, self);
    }
    for (size_t t = 0, a = 0; t < term_count(p); t++, a = a < p->dimension ? a + 1 : 0)
        part_of(self, CPGD_ESTIMATE_COEFFICIENT_ERRORS)[t] =
            sqrt(variance_of(of->inverse[(nu->count * q + t) * q + a], of->level));
    return CPGD_OK;
}

/* Plain masses are their own amplitudes. */
static cpgd_estimate_part stored_part(const cpgd_estimate *estimate, cpgd_estimate_part part)
{
    if (part < CPGD_ESTIMATE_AMPLITUDES || estimate->starts[part + 1] > estimate->starts[part])
        return part;
    return part == CPGD_ESTIMATE_AMPLITUDES ? CPGD_ESTIMATE_MASSES : CPGD_ESTIMATE_MASS_ERRORS;
}

size_t cpgd_estimate_size(const cpgd_estimate *estimate, cpgd_estimate_part part)
{
    if (!estimate || (unsigned)part >= PARTS)
        return 0;
    part = stored_part(estimate, part);
    return estimate->starts[part + 1] - estimate->starts[part];
}

cpgd_status cpgd_estimate_get(const cpgd_estimate *estimate, cpgd_estimate_part part,
                              size_t capacity, double *out)
{
    REQUIRE_POINTER(estimate);
    REQUIRE((unsigned)part < PARTS, "An estimate has no part %d.", (int)part);
    if (!estimate->starts[PARTS])
        return FAIL(CPGD_ERROR_STATE, "The estimate holds no answer.");
    const size_t size = cpgd_estimate_size(estimate, part);
    REQUIRE(capacity >= size, "`capacity` is %zu, but the part has %zu numbers.", capacity, size);
    REQUIRE(out || !size, "`out` is NULL.");
    COPY(out, part_of(estimate, stored_part(estimate, part)), size);
    return CPGD_OK;
}

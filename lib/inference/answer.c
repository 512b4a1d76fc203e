#include "inference/answer.h"

#include "linalg/blas.h"
#include "simd/dense.h"

static void fill(cpgd_estimate *self, cpgd_estimate_part part, double value)
{
    for (size_t e = 0; e < cpgd_estimate_size(self, part); e++)
        part_of(self, part)[e] = value;
}

/* Makes room for all parts, and writes those that the measure holds. */
static cpgd_status lay_out(const problem *p, const measure *nu, cpgd_estimate *self)
{
    const size_t c = p->coordinates, t = term_count(p), atoms = nu->count;
    const size_t sizes[PARTS] = {
        atoms * c, atoms, atoms * c, atoms, atoms * (c + 1) * (c + 1), atoms, t, t, p->features,
        1,         1,     atoms * c, atoms};
    size_t starts[PARTS + 1] = {0};
    for (size_t part = 0; part < PARTS; part++)
        starts[part + 1] = starts[part] + sizes[part];
    TRY(RESERVE(self->answer, self->capacity, starts[PARTS]));
    COPY(self->starts, starts, PARTS + 1);
    COPY(part_of(self, CPGD_ESTIMATE_POINTS), nu->points, nu->count * c);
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
    const size_t wide = p->coordinates + 1;
    TRY(lay_out(p, nu, self));
    fill(self, CPGD_ESTIMATE_POINT_ERRORS, INFINITY);
    fill(self, CPGD_ESTIMATE_MASS_ERRORS, INFINITY);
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

/* From one atom's unknowns to its mass and coordinates. `rows` is room for [c + 1][width]. */
static void covariance_of(const problem *p, const appraisal *of, size_t i, double mass,
                          double *rows, double *out)
{
    const size_t q = p->dimension + 1, c = p->coordinates, wide = c + 1;
    const double *frame = of->frames + i * (q - 1) * c, *inverse = of->inverse + i * q * q;
    const double *noises = of->noises + i * q, noise = noises[0];
    ZERO(rows, wide * q);
    rows[0] = sign_of(mass);
    for (size_t k = 0; k < c; k++)
        for (size_t a = 1; a < q; a++)
            rows[(k + 1) * q + a] = frame[(a - 1) * c + k] / fabs(mass) *
                                    (noise > 0 && noise < INFINITY ? noises[a] / noise : 1);
    for (size_t e = 0; e < wide * wide; e++) {
        double sum = 0;
        for (size_t a = 0; a < q; a++)
            sum += rows[e / wide * q + a] * DENSE->dot(q, inverse + a * q, rows + e % wide * q);
        if (e / wide == e % wide)
            out[e] = variance_of(sum, noise);
        else
            out[e] = isfinite(noise) ? sum * noise * noise : 0;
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
        double *block = part_of(self, CPGD_ESTIMATE_COVARIANCES) + i * (c + 1) * (c + 1);
        covariance_of(p, of, i, nu->masses[i], rows, block);
        part_of(self, CPGD_ESTIMATE_MASS_ERRORS)[i] = sqrt(block[0]);
        for (size_t k = 0; k < c; k++)
            part_of(self, CPGD_ESTIMATE_POINT_ERRORS)[i * c + k] = sqrt(block[(k + 1) * (c + 2)]);
    }
    for (size_t t = 0, a = 0; t < term_count(p); t++, a = a < p->dimension ? a + 1 : 0)
        part_of(self, CPGD_ESTIMATE_COEFFICIENT_ERRORS)[t] =
            sqrt(variance_of(of->inverse[(nu->count * q + t) * q + a], of->level));
    return CPGD_OK;
}

size_t cpgd_estimate_size(const cpgd_estimate *estimate, cpgd_estimate_part part)
{
    return estimate && (unsigned)part < PARTS ? estimate->starts[part + 1] - estimate->starts[part]
                                              : 0;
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
    COPY(out, part_of(estimate, part), size);
    return CPGD_OK;
}

#include "inference/field.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "evaluate/resolution.h"
#include "problem/terms.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

enum { FIELD_SAMPLES = 64 };

cpgd_status cpgd__whole_frames(worker *w, const measure *nu, local *at)
{
    const size_t c = w->problem->coordinates;
    SCRATCH(&w->scratch, double, outwards, nu->count * c);
    for (size_t e = 0; e < nu->count * c; e++) {
        const axis *along = &w->problem->manifold->axes[e % c];
        outwards[e] = along->kind == WALLED ? 2 * nu->points[e] - along->lower - along->upper : 0;
    }
    *at = (local){nu->count, nu->points, nu->masses, .gradients = outwards};
    return cpgd__local_frames(w, at);
}

cpgd_status cpgd__atom_blocks(worker *w, cpgd_loss *loss, const measure *nu, const local *at,
                              block_matrix *out)
{
    problem *p = w->problem;
    cpgd_loss *own_loss = p->loss;
    terms *own_terms = p->terms;
    p->loss = loss;
    p->terms = NULL;
    const cpgd_status status = cpgd__interaction(w, nu, at, 1e-2, out);
    p->loss = own_loss;
    p->terms = own_terms;
    return status;
}

/* out[FIELD_SAMPLES][width][width]: the diagonal blocks of K at scattered points, which are the
 * covariances of the field and its slopes. Small batches keep a dense K cheap. */
static cpgd_status sample_covariances(worker *w, const measure *nu, double *out)
{
    problem *p = w->problem;
    const size_t area = (p->dimension + 1) * (p->dimension + 1);
    double signs[FIELD_SAMPLES] = {0};
    measure batch = {.count = is_local(p) ? FIELD_SAMPLES : 8, .masses = signs};
    SCRATCH(&w->scratch, double, points, FIELD_SAMPLES * p->coordinates);
    generator random;
    cpgd__seed(&random, 0);
    TRY(cpgd__spread_points(w, &random, FIELD_SAMPLES, points));
    for (size_t i = 0; i < FIELD_SAMPLES; i += batch.count) {
        local at;
        batch.points = points + i * p->coordinates;
        TRY(cpgd__whole_frames(w, &batch, &at));
        TRY(cpgd__atom_blocks(w, p->loss, nu, &at, &p->hessian));
        COPY(out + i * area, p->hessian.blocks, batch.count * area);
    }
    return CPGD_OK;
}

/* The length of an axis in correlation lengths of the field over its own deviation. */
static double correlation_span(const problem *p, const double *blocks, size_t axis_number)
{
    const size_t q = p->dimension + 1, a = axis_number + 1;
    double total = 0;
    for (size_t i = 0; i < FIELD_SAMPLES; i++) {
        const double *k = blocks + i * q * q;
        total += k[0] > 0 ? sqrt(MAX(k[a * q + a] - k[a] / k[0] * k[a], 0) / k[0]) : 0;
    }
    return p->spans[axis_number] * total / FIELD_SAMPLES;
}

/* The lower decile: under a Poisson loss, where the sources are. Edges and masks could take it to
 * nothing if it had no bound. */
static double low_deviation(size_t count, double *deviations)
{
    gsl_sort(deviations, 1, count);
    return count ? MAX(deviations[count / (int)10], deviations[count / 2] / 4) : 0;
}

/* The sum of phi cubed over the cube of its norm, at one atom. */
static cpgd_status measure_skewness(worker *w, const measure *nu, field *out)
{
    const size_t n = w->problem->features;
    SCRATCH(&w->scratch, double, phi, n);
    TRY(cpgd__forward(w, 1, nu->points, &(double){1}, phi));
    const double norm = sqrt(DENSE->dot(n, phi, phi));
    for (size_t k = 0; k < n && norm > 0; k++)
        out->skewness += phi[k] / norm * (phi[k] / norm) * (phi[k] / norm);
    return CPGD_OK;
}

cpgd_status cpgd__field(worker *w, const measure *nu, field *out)
{
    const problem *p = w->problem;
    const size_t q = p->dimension + 1;
    if (p->dimension > MOST_CHART_AXES)
        return FAIL(CPGD_ERROR_STATE,
                    "False alarms can be counted in at most %d dimensions, and there are %zu.",
                    MOST_CHART_AXES, p->dimension);
    const arena_mark mark = mark_of(&w->scratch);
    TRY(cpgd__resolve(w));
    SCRATCH(&w->scratch, double, blocks, FIELD_SAMPLES * q * q);
    TRY(sample_covariances(w, nu, blocks));
    double deviations[FIELD_SAMPLES];
    size_t seen = 0;
    for (size_t i = 0; i < FIELD_SAMPLES; i++) {
        deviations[seen] = sqrt(blocks[i * q * q]);
        seen += deviations[seen] > 0;
    }
    *out = (field){.largest = DENSE->largest(seen, deviations),
                   .typical = low_deviation(seen, deviations),
                   .volumes = {p->manifold->is_signed ? 2 : 1}};
    for (size_t a = 0; a < p->dimension; a++) {
        const double span = correlation_span(p, blocks, a);
        const bool closed = p->manifold->is_flat && p->manifold->axes[a].kind == PERIODIC;
        for (size_t j = a + 2; j-- > 0;)
            out->volumes[j] = (closed ? 0 : out->volumes[j]) + (j ? span * out->volumes[j - 1] : 0);
    }
    TRY(nu->count && is_local(p) ? measure_skewness(w, nu, out) : CPGD_OK);
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

/* The expected Euler characteristic of the set where a Student field exceeds t, with each density
 * replaced by its leading term, which is larger. */
static double expected_peaks(const field *of, double t, double freedom)
{
    double sum = 0;
    for (size_t j = MOST_CHART_AXES + 1; j-- > 0;)
        sum = sum * t / sqrt(2 * M_PI) + of->volumes[j];
    const double decay = isinf(freedom) ? t * t : (freedom - 1) * log1p(t * t / freedom);
    return sum / (t * sqrt(2 * M_PI)) * exp(-decay / 2);
}

double cpgd__height(const field *of, double peaks, double freedom)
{
    double low = 1, high = 1e9;
    if (freedom <= 1 || expected_peaks(of, high, freedom) > peaks)
        return INFINITY;
    while (high > low * (1 + 1e-9)) {
        const double middle = sqrt(low * high);
        *(expected_peaks(of, middle, freedom) > peaks ? &low : &high) = middle;
    }
    return high;
}

cpgd_status cpgd__require_probability(double probability)
{
    REQUIRE(probability >= 1e-100 && probability <= 0.5,
            "The probability of a false alarm is %g; it must be from 1e-100 to 0.5.", probability);
    return CPGD_OK;
}

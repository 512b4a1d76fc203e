/* What noise does to J'. */
#include "inference/noise.h"

#include "evaluate/interaction.h"
#include "simd/dense.h"
#include "solver/solver.h"

#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>

enum { FIELD_SAMPLES = 64 };

/* The typical deviation is the lower decile: under a Poisson loss, that is where the sources are.
 * Edges and masks could take it to nothing, so it is at least this share of the median. */
static const double low_quantile = 0.1, least_share = 0.25;
static const double greatest_height = 1e9, height_accuracy = 1e-9;
static const double least_probability = 1e-100, most_probability = 0.5;

/* The length of an axis in correlation lengths of the field over its own deviation. */
static double correlation_span(const worker *w, const double *blocks, size_t axis_number)
{
    const size_t q = w->problem->dimension + 1, a = axis_number + 1;
    double total = 0;
    for (size_t i = 0; i < FIELD_SAMPLES; i++) {
        const double *k = blocks + i * q * q;
        total += k[0] > 0 ? sqrt(MAX(k[a * q + a] - k[a] / k[0] * k[a], 0) / k[0]) : 0;
    }
    return w->space->spans[axis_number] * total / FIELD_SAMPLES;
}

static double low_deviation(size_t count, double *deviations)
{
    gsl_sort(deviations, 1, count);
    return count ? MAX(deviations[(size_t)(low_quantile * (double)count)],
                       least_share * deviations[count / 2])
                 : 0;
}

/* The covariances of the field and its physical slopes at a few points. */
static cpgd_status sample_blocks(worker *w, worker *physical, const measure *nu, double **blocks)
{
    const size_t c = w->problem->coordinates, d = physical->problem->dimension;
    local at;
    TRY(cpgd__local_samples(w, FIELD_SAMPLES, &at));
    copy_columns(FIELD_SAMPLES, d * c, at.frames, w->problem->dimension * c, at.frames, d * c);
    TAKE(w->scratch, *blocks, FIELD_SAMPLES * (d + 1) * (d + 1));
    return cpgd__own_blocks(physical, nu, &at, NULL, *blocks);
}

cpgd_status cpgd__field(worker *w, const measure *nu, field *out)
{
    problem narrowed = *w->problem;
    narrowed.dimension = physical_manifold(&narrowed)->dimension;
    worker physical = view_of(w, &narrowed);
    const problem *p = &narrowed;
    const size_t q = p->dimension + 1;
    if (p->dimension > MOST_CHART_AXES)
        return FAIL(CPGD_ERROR_STATE,
                    "False alarms can be counted in at most %d dimensions, and there are %zu.",
                    MOST_CHART_AXES, p->dimension);
    const arena_mark mark = mark_of(w->scratch);
    double *blocks;
    TRY(sample_blocks(w, &physical, nu, &blocks));
    double deviations[FIELD_SAMPLES];
    size_t seen = 0;
    for (size_t i = 0; i < FIELD_SAMPLES; i++) {
        deviations[seen] = sqrt(blocks[i * q * q]);
        seen += deviations[seen] > 0;
    }
    *out = (field){.largest = DENSE->largest(seen, deviations),
                   .typical = low_deviation(seen, deviations),
                   .volumes = {p->manifold->is_signed ? 2 : 1},
                   .directions = (double)amplitude_size(p) - 1};
    for (size_t a = 0; a < p->dimension; a++) {
        const double span = correlation_span(&physical, blocks, a);
        const bool closed = p->manifold->chart[a] == PERIODIC;
        for (size_t j = a + 2; j-- > 0;)
            out->volumes[j] = (closed ? 0 : out->volumes[j]) + (j ? span * out->volumes[j - 1] : 0);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* The logarithm of the factor by which a field of vectors, a chi or F field, has more peaks. */
static double log_directions(double directions, double t, double freedom)
{
    const double half = directions / 2;
    const double of_sphere =
        log(2 * sqrt(M_PI)) + half * log(t * t / 2) - gsl_sf_lngamma(half + 0.5);
    return isinf(freedom)
               ? of_sphere
               : of_sphere + gsl_sf_lnpoch(freedom / 2, half) - half * log((freedom + t * t) / 2);
}

/* The expected Euler characteristic of the set where a Student field exceeds t, with each density
 * replaced by its leading term, which is larger. */
static double expected_peaks(const field *of, double t, double freedom)
{
    double sum = 0;
    for (size_t j = MOST_CHART_AXES + 1; j-- > 0;)
        sum = sum * t / sqrt(2 * M_PI) + of->volumes[j];
    const double decay = isinf(freedom) ? t * t : (freedom - 1) * log1p(t * t / freedom);
    return sum / (t * sqrt(2 * M_PI)) *
           exp((of->directions > 0 ? log_directions(of->directions, t, freedom) : 0) - decay / 2);
}

double cpgd__height(const field *of, double peaks, double freedom)
{
    double low = sqrt(of->directions + 1), high = greatest_height;
    if (freedom <= 1 || expected_peaks(of, high, freedom) > peaks)
        return INFINITY;
    while (high > low * (1 + height_accuracy)) {
        const double middle = sqrt(low * high);
        *(expected_peaks(of, middle, freedom) > peaks ? &low : &high) = middle;
    }
    return high;
}

cpgd_status cpgd__require_probability(double probability)
{
    REQUIRE(probability >= least_probability && probability <= most_probability,
            "The probability of a false alarm is %g; it must be from 1e-100 to 0.5.", probability);
    return CPGD_OK;
}

static cpgd_status lambda_for_noise(cpgd_solver *solver, double noise, double false_alarms,
                                    double *out)
{
    field variation;
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__field(cpgd__caller(solver), cpgd__measure_of(solver), &variation));
    *out = noise * variation.largest * cpgd__height(&variation, false_alarms, INFINITY);
    return CPGD_OK;
}

cpgd_status cpgd_lambda_for_noise(cpgd_solver *solver, double noise, double false_alarms,
                                  double *out)
{
    REQUIRE_POINTER(out);
    TRY(cpgd__require_size(noise, "noise"));
    TRY(cpgd__require_probability(false_alarms));
    TRY(cpgd__require_unconstrained(solver, __func__));
    RUN(solver, ALONE, lambda_for_noise(solver, noise, false_alarms, out));
}

#include "simd/likelihoods.h"

#include "simd/vector_math.h"

#include <stdbool.h>

/* A logarithm and its first two derivatives. */
typedef struct jet {
    vector value, slope, bend;
} jet;

/* Just off the boundary the logarithm has derivatives, and those of the likelihood have reached
 * their limits. */
static double off_zero(double x)
{
    return copysign(fmax(fabs(x), 1e-20), x);
}

/* The logarithm of a Poisson likelihood over its peak, from the roots of the count and of its mean.
 * In this form nothing cancels when both are large. */
KERNEL vector log_poisson(vector root, vector s)
{
    const vector ratio = choose(root > 0, s, splat(1)) / greater(root, splat(1));
    return 2 * root * root * (vector_log(ratio) - (ratio - 1)) - (s - root) * (s - root);
}

/* For a count, (s, c) is (x, unused), or the sine and cosine of x. A binomial likelihood is the
 * product of the Poisson likelihoods of its successes and its failures. */
KERNEL jet log_likelihood(family kind, const sample_columns *samples, size_t k, size_t left,
                          double s, double c)
{
    const vector y = load_padded(samples->values + k, left);
    const vector rate = load_padded(samples->rates + k, left);
    if (kind == GAUSSIAN) {
        const vector z = (y - samples->origin - s) * rate;
        return (jet){-0.5 * z * z, z * rate, -rate * rate};
    }
    const vector up = y * y * (2 / s);
    if (kind == POISSON)
        return (jet){log_poisson(y, rate * (fabs(s) / 2)), up - rate * rate * (s / 2),
                     -up * (1 / s) - rate * rate * 0.5};
    const vector rest = load_padded(samples->failures + k, left), down = rest * rest * (2 / c);
    return (jet){log_poisson(y, rate * (fabs(s) / 2)) + log_poisson(rest, rate * (fabs(c) / 2)),
                 up * c - down * s, -up * (1 / s) - down * (1 / c)};
}

KERNEL void fill_family(family kind, sample_columns samples, size_t first, size_t length, double s,
                        double c, bool derivatives, size_t stride, double *out)
{
    for (size_t k = 0; k < length; k += LANES) {
        const jet log = log_likelihood(kind, &samples, first + k, length - k, s, c);
        store_padded(out + k, length - k, log.value);
        if (derivatives) {
            store_padded(out + stride + k, length - k, log.slope);
            store_padded(out + 2 * stride + k, length - k, log.slope * log.slope + log.bend);
        }
    }
}

static void fill(const sample_columns *samples, size_t first, size_t length, double x,
                 likelihood_form form, size_t stride, double *out)
{
    const bool derivatives = form == WITH_DERIVATIVES;
    x += samples->kind == GAUSSIAN ? 0 : samples->origin;
    if (samples->kind == GAUSSIAN)
        fill_family(GAUSSIAN, *samples, first, length, x, 0, derivatives, stride, out);
    else if (samples->kind == POISSON)
        fill_family(POISSON, *samples, first, length, off_zero(x), 0, derivatives, stride, out);
    else
        fill_family(BINOMIAL, *samples, first, length, off_zero(sin(x)), off_zero(cos(x)),
                    derivatives, stride, out);
    for (size_t k = 0; k < length && form != LOGARITHMS; k += LANES) {
        /* What is dropped here would give subnormal products. */
        const vector log = load_padded(out + k, length - k);
        const vector_bits kept = log > -200;
        const vector likelihood = choose(kept, vector_exp(log), splat(0));
        store_padded(out + k, length - k, likelihood);
        for (size_t at = k + stride; derivatives && at <= k + 2 * stride; at += stride)
            store_padded(out + at, length - k,
                         choose(kept, load_padded(out + at, length - k) * likelihood, splat(0)));
    }
}

/* Four vectors at a time, since each recurrence waits on itself. */
enum { CHAINS = 4, STRIDE = CHAINS * LANES };

KERNEL void expand_chains(size_t chains, size_t left, const double *weights, const double *offsets,
                          const double *excesses, vector *sums)
{
    vector term[CHAINS], before[CHAINS] = {{0}};
    UNROLL
    for (size_t c = 0; c < chains; c++)
        term[c] = load_padded(weights + c * LANES, left);
    for (int n = 0; n < HERMITE_TERMS; n++) {
        UNROLL
        for (size_t c = 0; c < chains; c++) {
            const vector next = load_padded(offsets + c * LANES, left) * term[c] + before[c];
            sums[n] += term[c];
            before[c] = load_padded(excesses + c * LANES, left) * (double)(n + 1) * term[c];
            term[c] = next;
        }
    }
}

static void expand(size_t count, const double *weights, const double *offsets,
                   const double *excesses, double *series)
{
    vector sums[HERMITE_TERMS] = {{0}};
    size_t k = 0;
    for (; k + STRIDE <= count; k += STRIDE)
        expand_chains(CHAINS, STRIDE, weights + k, offsets + k, excesses + k, sums);
    for (; k < count; k += LANES)
        expand_chains(1, count - k, weights + k, offsets + k, excesses + k, sums);
    for (size_t n = 0; n < HERMITE_TERMS; n++)
        series[n] += lane_sum(sums[n]);
}

/* Clenshaw's rule, with He_(n+1) = z He_n - n He_(n-1). */
static void add_series(const double *series, double centre, double width, size_t count,
                       const double *nodes, double *values)
{
    double terms[HERMITE_TERMS], factorial = 1;
    for (int n = 0; n < HERMITE_TERMS; n++) {
        terms[n] = series[n] / factorial;
        factorial *= n + 1;
    }
    for (size_t first = 0; first < count; first += STRIDE) {
        const size_t length = count - first < STRIDE ? count - first : STRIDE;
        double z[STRIDE] = {0};
        vector sum[CHAINS] = {{0}}, later[CHAINS] = {{0}};
        for (size_t j = 0; j < length; j++)
            z[j] = (nodes[first + j] - centre) * (1 / width);
        for (int n = HERMITE_TERMS; n > 0; n--) {
            UNROLL
            for (size_t c = 0; c < CHAINS; c++) {
                const vector next =
                    AT(z + c * LANES) * sum[c] + (terms[n - 1] - (double)n * later[c]);
                later[c] = sum[c];
                sum[c] = next;
            }
        }
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            AT(z + c * LANES) = sum[c] * vector_exp(-0.5 * AT(z + c * LANES) * AT(z + c * LANES));
        for (size_t j = 0; j < length; j++)
            values[first + j] += z[j];
    }
}

const likelihood_kernels SIMD_TABLE(likelihoods) = {fill, expand, add_series};

/* The whitening filters against dense covariances that are written out from their definitions. */
#include "loss/covariance.h"
#include "linalg/blas.h"
#include "support/check.h"

enum { SAMPLES = 40, CHANNELS = 2, N = SAMPLES * CHANNELS, GAP = 17, MASKED = 51 };

static double times[SAMPLES], weights[N];
static size_t groups[SAMPLES];

typedef double covariance_entry(const sampling *along, const colour *of, size_t j, size_t k);

static double oscillator_correlation(const double *numbers, double t)
{
    const double rate = exp(numbers[1]), square = exp(2 * numbers[2]) - rate * rate;
    const double w = sqrt(fabs(square));
    return exp(-rate * t) *
           (square > 0 ? cos(w * t) + rate / w * sin(w * t) : cosh(w * t) + rate / w * sinh(w * t));
}

/* The cosine transform of its power, by the trapezoid rule. */
static double band_correlation(const double *numbers, size_t order, double t)
{
    enum { STEPS = 1500 };
    const double step = 0.008;
    double sum = 0, total = 0;
    for (int j = 0; j < STEPS; j++) {
        const double power = cpgd__oscillator_power(numbers, order, j * step) / (j ? 1 : 2);
        sum += power * cos(j * step * t);
        total += power;
    }
    return sum / total;
}

static double state_entry(const sampling *along, const colour *of, size_t j, size_t k)
{
    const double t = fabs(times[j / CHANNELS] - times[k / CHANNELS]);
    double sum =
        j == k && of->has_jitter ? exp(of->numbers[JITTER_NUMBERS + groups[j / CHANNELS]]) : 0;
    for (const double *own = of->numbers; own < of->numbers + 2 * of->memories; own += 2)
        sum += exp(own[0] - exp(own[1]) * t) / cpgd__gained_share(along, own, false);
    for (size_t a = 0; a < of->oscillators; a++) {
        const double *own = of->numbers + OSCILLATOR_NUMBERS + 3 * a;
        sum += exp(own[0]) / cpgd__gained_share(along, own, true) *
               (of->orders[a] == 1 ? oscillator_correlation(own, t)
                                   : band_correlation(own, of->orders[a], t));
    }
    return along->variance * sum + (j == k ? 1 / weights[k] : 0);
}

/* Of order 2, by Yule and Walker's recurrence, within each unbroken run. */
static double regression_entry(const sampling *along, const colour *of, size_t j, size_t k)
{
    (void)along;
    const size_t first = MIN(j, k), last = MAX(j, k);
    if ((first / CHANNELS < GAP) != (last / CHANNELS < GAP) ||
        (first < MASKED && last > MASKED && first % CHANNELS == MASKED % CHANNELS))
        return 0;
    const double *r = of->reflections;
    double before = r[0], correlation = 1;
    for (size_t lag = first; lag < last; lag += CHANNELS) {
        const double next = r[0] * (1 - r[1]) * correlation + r[1] * before;
        before = correlation;
        correlation = next;
    }
    return correlation / sqrt(weights[j] * weights[k]);
}

static void check_against(covariance_entry *entry, const colour *of, bool is_even)
{
    static double dense[N * N];
    uint64_t seed = 1;
    double x[N], solved[N], filtered[N];
    for (size_t j = 0; j < SAMPLES; j++) {
        times[j] = j ? times[j - 1] + (is_even ? 0.5 * (1 + (j == GAP)) : uniform(&seed, 0, 1)) : 7;
        groups[j] = j % 3;
    }
    for (size_t k = 0; k < N; k++) {
        weights[k] = k == MASKED ? 0 : uniform(&seed, 1, 9);
        filtered[k] = x[k] = normal(&seed);
        solved[k] = k == MASKED ? 0 : x[k];
    }
    LOCAL_ARENA(memory);
    sampling along = {N, CHANNELS, weights, times, .groups = groups};
    whitener filter;
    assert_ok(cpgd__require_blas());
    assert_ok(cpgd__sampling_start(&memory, &along));
    assert_ok(cpgd__whitener_start(&memory, &along, &filter));
    cpgd__whitener_set(&filter, of);
    for (size_t j = 0; j < N; j++)
        for (size_t k = 0; k < N; k++)
            dense[j * N + k] = j == MASKED || k == MASKED ? j == k
                               : (j + k) % CHANNELS       ? 0
                                                          : entry(&along, of, j, k);
    assert_true(cpgd__cholesky(N, dense));
    cpgd__cholesky_solve(N, dense, 1, solved);
    double log_determinant = 0; /* over that of the weights */
    for (size_t k = 0; k < N; k++)
        log_determinant += k == MASKED ? 0 : 2 * log(dense[k * (N + 1)]) + log(weights[k]);
    const double scale = exp(log_determinant / (N - 1));
    assert_near(cpgd__precision_times(&filter, filtered), scale * dot(N, x, solved), 1e-8);
    for (size_t k = 0; k < N; k++)
        assert_near(filtered[k], scale * solved[k], 1e-9);
}

static void kalmans_filter_inverts_the_covariance(void **state)
{
    (void)state;
    colour of = {
        .orders = {1, 1, 1},
        .numbers = {0.5, -1, -1, 0.7, 1, -3, 0.3, -1.5, 1, -2, -0.5, -2, -1, 0, 0.4, 0.2, -1, 2}};
    for (of.memories = 0; of.memories <= MOST_MEMORIES; of.memories++)
        for (of.oscillators = 0; of.oscillators <= MOST_OSCILLATORS; of.oscillators++) {
            of.has_jitter = !of.has_jitter;
            check_against(state_entry, &of, false);
        }
}

static void a_steep_band_has_the_stated_power(void **state)
{
    (void)state;
    const colour of = {1, 2, .orders = {5, 1},
                       .numbers = {0.5, -1, [OSCILLATOR_NUMBERS] = 1, -0.7, 0.8, -1, -2, 0}};
    check_against(state_entry, &of, false);
}

static void an_autoregression_starts_anew_after_a_gap(void **state)
{
    (void)state;
    check_against(regression_entry, &(colour){.lags = 2, .reflections = {0.8, -0.6}}, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kalmans_filter_inverts_the_covariance),
                                       cmocka_unit_test(a_steep_band_has_the_stated_power),
                                       cmocka_unit_test(an_autoregression_starts_anew_after_a_gap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

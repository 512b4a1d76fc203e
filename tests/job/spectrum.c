/* A series as the library poses it: its band, its answer in the host's terms, and its errors. */
#include "support/check.h"

enum { N = 120 };

static double times[N], values[N];

static void draw(uint64_t *seed, bool even, double amplitude)
{
    for (size_t k = 0; k < N; k++) {
        times[k] = even ? (double)k : k ? uniform(seed, 0, N) : 0;
        values[k] = amplitude * cos(2 * M_PI * 0.21 * times[k] + 1) + normal(seed);
    }
}

static double property_of(size_t count, double low, cpgd_spectrum_key property)
{
    cpgd_spectrum *spectrum;
    assert_ok(cpgd_spectrum_new(count, times, values, NULL, NULL, low, NAN, &spectrum));
    const double value = cpgd_spectrum_property(spectrum, property);
    cpgd_spectrum_free(spectrum);
    return value;
}

static void the_default_band_follows_the_sampling(void **state)
{
    (void)state;
    uint64_t seed = 1;
    draw(&seed, false, 0);
    assert_true(isinf(property_of(N, NAN, CPGD_SPECTRUM_NYQUIST)));
    /* Uneven times show frequencies far above their rate. */
    assert_true(property_of(N, NAN, CPGD_SPECTRUM_HIGH) > 100);
    /* No two of these are one step apart. */
    for (size_t k = 0; k < N; k++)
        times[k] = 2.4e6 + 0.1 * floor(2.5 * (double)k);
    assert_near(property_of(N, NAN, CPGD_SPECTRUM_HIGH), 5, 1e-8);
    assert_near(property_of(N, NAN, CPGD_SPECTRUM_LOW), 0.5 / (times[N - 1] - times[0]), 1e-12);
    assert_near(property_of(N, 11, CPGD_SPECTRUM_HIGH), 15, 1e-8);
    /* Months are whole days apart, and so are these few. */
    for (size_t k = 0; k < N; k++)
        times[k] = floor(30.44 * (double)k);
    assert_near(property_of(N, NAN, CPGD_SPECTRUM_NYQUIST), 0.5, 1e-12);
    assert_near(property_of(N, NAN, CPGD_SPECTRUM_HIGH), 0.5, 1e-12);
    for (size_t k = 0; k < N; k++)
        times[k] = floor(uniform(&seed, 0, 50000));
    assert_near(property_of(N, NAN, CPGD_SPECTRUM_HIGH), 0.5, 1e-12);
}

/* The number of lines, and the strongest. */
static size_t estimate_lines(double false_alarms, double strongest[CPGD_LINE_COLUMNS])
{
    cpgd_spectrum *spectrum;
    cpgd_solver *solver;
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    double lines[N][CPGD_LINE_COLUMNS] = {{0}};
    assert_ok(cpgd_spectrum_new(N, times, values, NULL, NULL, NAN, 0.5, &spectrum));
    assert_ok(cpgd_spectrum_solver(spectrum, 0, 1, &solver));
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_set_false_alarms(estimate, false_alarms));
    assert_ok(cpgd_spectrum_estimate(spectrum, solver, estimate, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_spectrum_lines(spectrum, solver, estimate, N, *lines));
    memcpy(strongest, lines, sizeof *lines);
    const size_t count = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    cpgd_spectrum_free(spectrum);
    return count;
}

static void noise_gives_lines_at_the_stated_rate(void **state)
{
    (void)state;
    uint64_t seed = 2;
    size_t alarms = 0;
    double line[CPGD_LINE_COLUMNS];
    for (int run = 0; run < 200; run++) {
        draw(&seed, run % 2, 0);
        alarms += estimate_lines(0.1, line) > 0;
    }
    assert_in_range(alarms, 3, 30);
}

static void standard_errors_match_the_scatter(void **state)
{
    (void)state;
    enum { RUNS = 150 };
    const double truth[] = {0.21, 3, 1};
    uint64_t seed = 3;
    double squares[3] = {0}, line[CPGD_LINE_COLUMNS];
    for (int run = 0; run < RUNS; run++) {
        draw(&seed, run % 2, truth[CPGD_LINE_AMPLITUDE]);
        assert_true(estimate_lines(0.01, line) >= 1);
        for (size_t c = 0; c < 3; c++)
            squares[c] += pow((line[c] - truth[c]) / line[CPGD_LINE_FREQUENCY_ERROR + c], 2);
    }
    for (size_t c = 0; c < 3; c++)
        assert_near(sqrt(squares[c] / RUNS), 1, 0.2);
}

/* With as many parts as this, each is sampled at its middle alone. */
static void the_variation_is_the_least_over_phases(void **state)
{
    (void)state;
    enum { PARTS = 400, PHASES = 720 };
    uint64_t seed = 4;
    draw(&seed, false, 3);
    double errors[N], least[PARTS], points[PHASES][2], direct[PHASES];
    for (size_t k = 0; k < N; k++)
        errors[k] = uniform(&seed, 0.5, 2);
    cpgd_spectrum *spectrum;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    assert_ok(cpgd_spectrum_new(N, times, values, errors, NULL, 0.1, 0.3, &spectrum));
    assert_ok(cpgd_spectrum_solver(spectrum, 2, 20, &solver));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_ok(cpgd_spectrum_variation(spectrum, solver, PARTS, least));
    for (size_t j = 0; j < PARTS; j += 57) {
        for (size_t i = 0; i < PHASES; i++) {
            points[i][0] = 0.1 + 0.2 * ((double)j + 0.5) / PARTS;
            points[i][1] = 2 * M_PI * (double)i / PHASES;
        }
        assert_ok(cpgd_first_variation(solver, PHASES, *points, direct, NULL));
        double lowest = INFINITY;
        for (size_t i = 0; i < PHASES; i++)
            lowest = fmin(lowest, direct[i]);
        assert_near(least[j], lowest, 1e-3);
    }
    cpgd_solver_free(solver);
    cpgd_spectrum_free(spectrum);
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double t[] = {0, 1, 2}, wild[] = {1, NAN, 1}, zero[] = {1, 0, 1};
    const size_t skipping[] = {0, 2, 2};
    cpgd_spectrum *spectrum, *other;
    assert_refused(cpgd_spectrum_new(0, t, t, NULL, NULL, NAN, NAN, &spectrum), "samples");
    assert_refused(cpgd_spectrum_new(3, wild, t, NULL, NULL, NAN, NAN, &spectrum), "times[1]");
    assert_refused(cpgd_spectrum_new(3, t, wild, NULL, NULL, NAN, NAN, &spectrum), "values[1]");
    assert_refused(cpgd_spectrum_new(3, t, t, zero, NULL, NAN, NAN, &spectrum), "errors[1]");
    assert_refused(cpgd_spectrum_new(3, t, t, NULL, skipping, NAN, NAN, &spectrum), "Group 1");
    assert_refused(cpgd_spectrum_new(3, t, t, NULL, NULL, -1, NAN, &spectrum), "negative");
    assert_refused(cpgd_spectrum_new(3, t, t, NULL, NULL, 0, 2, &spectrum), "aliases");
    assert_null(spectrum);

    cpgd_solver *solver;
    cpgd_estimate *estimate;
    double out[3];
    assert_ok(cpgd_spectrum_new(3, t, t, NULL, NULL, NAN, NAN, &spectrum));
    assert_ok(cpgd_spectrum_new(3, t, t, NULL, NULL, NAN, NAN, &other));
    assert_refused(cpgd_spectrum_solver(spectrum, 9, 1, &solver), "degree");
    assert_ok(cpgd_spectrum_solver(spectrum, 0, 1, &solver));
    assert_ok(cpgd_estimate_new(&estimate));
    assert_refused(cpgd_spectrum_fit(other, solver, NULL, 3, out), "not made from");
    assert_refused(cpgd_spectrum_fit(spectrum, solver, estimate, 3, out), "no answer");
    assert_refused(cpgd_spectrum_fit(spectrum, solver, NULL, 2, out), "capacity");
    assert_refused(cpgd_spectrum_coefficients(spectrum, solver, NULL, 0, out), "capacity");
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    cpgd_spectrum_free(spectrum);
    cpgd_spectrum_free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_default_band_follows_the_sampling),
                                       cmocka_unit_test(noise_gives_lines_at_the_stated_rate),
                                       cmocka_unit_test(standard_errors_match_the_scatter),
                                       cmocka_unit_test(the_variation_is_the_least_over_phases),
                                       cmocka_unit_test(bad_arguments_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

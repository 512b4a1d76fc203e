/* Estimates under noise that is not white, and where sources pass for noise. */
#include "support/check.h"

enum { N = 400, LONG = 4000, MOST_ROWS = 64, MOST_COLUMNS = 16, BURN_IN = 200 };

static double times[LONG], values[LONG], rows[MOST_ROWS][MOST_COLUMNS];

/* Two in three steps are kept where there are `gaps`. */
static void draw_noise(uint64_t *seed, double first, double second, bool gaps)
{
    double last[2] = {0};
    for (size_t step = 0, k = 0; k < N; step++) {
        const double next = first * last[0] + second * last[1] + normal(seed);
        last[1] = last[0];
        last[0] = next;
        if (step < BURN_IN || (gaps && uniform(seed, 0, 3) < 1))
            continue;
        times[k] = (double)(step - BURN_IN);
        values[k++] = next;
    }
}

static size_t find_lines_in(size_t samples, double most_decay)
{
    cpgd_spectrum *spectrum;
    cpgd_job *job;
    cpgd_outcome outcome;
    assert_ok(cpgd_spectrum_new_general(samples, times, values, NULL, NULL, NULL, NAN, NAN,
                                        most_decay, &spectrum));
    assert_ok(cpgd_spectrum_job(spectrum, &job));
    assert_ok(cpgd_job_run(job, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_ROWS, MOST_ROWS * MOST_COLUMNS, *rows));
    const size_t count = cpgd_job_row_count(job);
    cpgd_job_free(job);
    cpgd_spectrum_free(spectrum);
    return count;
}

static size_t find_lines(double most_decay)
{
    return find_lines_in(N, most_decay);
}

static void coloured_noise_has_no_lines(void **state)
{
    (void)state;
    const double colours[][2] = {{0.4, 0}, {0.95, 0}, {1, 0}, {-0.7, 0}, {1.1, -0.85}};
    uint64_t seed = 1;
    size_t alarms = 0;
    for (size_t run = 0; run < 8 * LENGTH(colours); run++) {
        draw_noise(&seed, colours[run / 8][0], colours[run / 8][1], run % 2);
        alarms += find_lines(0) > 0;
    }
    assert_in_range(alarms, 0, 2);
}

/* Many sinusoids for each cell of the band make Gaussian noise, with this root mean square. */
static void add_band(uint64_t *seed, size_t samples, double low, double high, double size)
{
    const int waves = (int)(10 * (high - low) * (double)samples);
    for (int j = 0; j < waves; j++) {
        const double frequency = uniform(seed, low, high), phase = uniform(seed, 0, 2 * M_PI);
        for (size_t k = 0; k < samples; k++)
            values[k] += size * sqrt(2.0 / waves) * cos(2 * M_PI * frequency * times[k] + phase);
    }
}

static void a_sharp_band_has_no_lines_and_hides_none(void **state)
{
    (void)state;
    enum { RUNS = 8 };
    const double frequency = 0.4;
    uint64_t seed = 6;
    size_t alarms = 0;
    for (int run = 0; run < RUNS; run++) {
        const double low = uniform(&seed, 0.05, 0.2);
        draw_noise(&seed, 0, 0, true);
        add_band(&seed, N, low, low + 0.08, 20);
        for (size_t k = 0; k < N; k++)
            values[k] += 1.5 * cos(2 * M_PI * frequency * times[k]);
        const size_t count = find_lines(0);
        assert_true(count >= 1);
        alarms += count > 1 || fabs(rows[0][CPGD_LINE_FREQUENCY] - frequency) > 1e-3;
    }
    assert_in_range(alarms, 0, 1);
}

static void the_edges_of_a_band_in_a_long_series_are_no_lines(void **state)
{
    (void)state;
    uint64_t seed = 34; /* an edge that the fitted colour alone does not cover */
    for (size_t k = 0; k < LONG; k++) {
        times[k] = (double)k;
        values[k] = normal(&seed);
    }
    add_band(&seed, LONG, 0.1, 0.2, 6);
    assert_int_equal(find_lines_in(LONG, 0), 0);
}

/* Neither a band of noise nor a knot of cancelling lines may take their place. */
static void runs_of_close_lines_are_resolved(void **state)
{
    (void)state;
    const struct {
        size_t lines;
        double cells, amplitude;
        bool gaps;
    } runs[] = {{6, 1, 1e5, false}, {8, 1, 1e4, false}, {10, 1.5, 5, true}, {24, 2, 10, true}};
    uint64_t seed = 7;
    size_t wrong = 0;
    for (size_t run = 0; run < 5 * LENGTH(runs); run++) {
        const size_t kind = run % LENGTH(runs);
        draw_noise(&seed, 0, 0, runs[kind].gaps);
        for (size_t i = 0; i < runs[kind].lines; i++) {
            const double frequency = 0.2 + (double)i * runs[kind].cells / times[N - 1];
            const double amplitude = runs[kind].amplitude * uniform(&seed, 0.5, 1.5);
            const double phase = uniform(&seed, 0, 2 * M_PI);
            for (size_t k = 0; k < N; k++)
                values[k] += amplitude * cos(2 * M_PI * frequency * times[k] + phase);
        }
        wrong += find_lines(0) != runs[kind].lines;
    }
    assert_in_range(wrong, 0, 1);
}

static void huge_values_give_the_same_lines(void **state)
{
    (void)state;
    enum { LINES = 40 }; /* so many that they pass for white noise until they are born together */
    uint64_t seed = 8;
    draw_noise(&seed, 0, 0, false);
    for (size_t k = 0; k < N; k++) {
        for (int i = 1; i <= LINES; i++)
            values[k] += 20 * cos(2 * M_PI * 0.0119 * i * times[k] + i * i);
        values[k] *= 1e90;
    }
    assert_int_equal(find_lines(0), LINES);
}

/* The line would be lost under white noise of the same variance. An autoregression's spectrum gives
 * the bound on its amplitude. */
static void errors_follow_the_colour(void **state)
{
    (void)state;
    enum { RUNS = 50 };
    const double memory = 0.9, frequency = 0.37, amplitude = 0.5;
    const double bound = sqrt(2.0 / N / (1 + memory * (memory - 2 * cos(2 * M_PI * frequency))));
    uint64_t seed = 2;
    double squares = 0, errors = 0;
    for (int run = 0; run < RUNS; run++) {
        draw_noise(&seed, memory, 0, false);
        for (size_t k = 0; k < N; k++)
            values[k] += amplitude * cos(2 * M_PI * frequency * times[k]);
        assert_true(find_lines(0) >= 1);
        assert_near(rows[0][CPGD_LINE_FREQUENCY], frequency,
                    5 * rows[0][CPGD_LINE_FREQUENCY_ERROR]);
        squares += pow(rows[0][CPGD_LINE_AMPLITUDE] - amplitude, 2) / RUNS;
        errors += rows[0][CPGD_LINE_AMPLITUDE_ERROR] / RUNS;
    }
    assert_near(sqrt(squares) / bound, 1, 0.25);
    assert_near(errors / bound, 1, 0.05);
}

static void a_decay_is_covered_under_red_noise(void **state)
{
    (void)state;
    enum { RUNS = 50, DECAY = 4, DECAY_ERROR = 9 };
    const double decay = 0.02;
    uint64_t seed = 3;
    double squares = 0;
    for (int run = 0; run < RUNS; run++) {
        draw_noise(&seed, 0.8, 0, false);
        for (size_t k = 0; k < N; k++)
            values[k] += 20 * exp(-decay * times[k]) * cos(0.7 * times[k] + 1);
        assert_true(find_lines(NAN) >= 1);
        squares += pow((rows[0][DECAY] - decay) / rows[0][DECAY_ERROR], 2) / RUNS;
    }
    assert_near(sqrt(squares), 1, 0.25);
}

/* The number of Gaussian peaks, with the noise correlated along the pixels or not. */
static size_t count_peaks(size_t count, bool is_correlated)
{
    const double sigma = 2;
    double points[MOST_ROWS], masses[MOST_ROWS], data[N];
    cpgd_model *model;
    cpgd_manifold *line;
    cpgd_loss *loss;
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    for (size_t i = 0; i < count; i++) {
        points[i] = ((double)i + 0.5 + 0.1 * sin((double)i)) * N / (double)count;
        masses[i] = 200;
    }
    assert_ok(cpgd_model_gaussian(1, (size_t[]){N}, &sigma, &model));
    assert_ok(cpgd_model_forward(model, count, points, masses, data));
    for (size_t k = 0; k < N; k++)
        data[k] += values[k];
    assert_ok(cpgd_manifold_box(1, &(double){0}, &(double){N}, &line));
    assert_ok(cpgd_loss_squared(N, data, &loss));
    cpgd_solver *solver = solver_of(line, model, loss, 0);
    assert_ok(cpgd_add_offsets(solver, 1, NULL));
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_set_times(estimate, is_correlated ? N : 0, times, NULL));
    assert_ok(cpgd_estimate_solve(estimate, solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    const size_t found = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    return found;
}

static void any_phi_may_have_correlated_noise(void **state)
{
    (void)state;
    uint64_t seed = 4;
    size_t as_white = 0, extra = 0;
    for (int run = 0; run < 20; run++) {
        draw_noise(&seed, 0.8, 0, false);
        const size_t found = count_peaks(3, true);
        assert_true(found >= 3);
        extra += found - 3;
        as_white += count_peaks(3, false) - 3;
    }
    assert_in_range(extra, 0, 3);
    assert_true(as_white > 100);
}

static void crowded_peaks_are_not_taken_for_noise(void **state)
{
    (void)state;
    uint64_t seed = 5;
    draw_noise(&seed, 0, 0, false);
    assert_int_equal(count_peaks(25, false), 25);
    assert_int_equal(count_peaks(25, true), 25);
}

static void times_are_checked(void **state)
{
    (void)state;
    const double counts[] = {3, 1, 4, 1, 5, 9}, sigma = 1;
    cpgd_estimate *estimate;
    cpgd_model *model;
    cpgd_manifold *line;
    cpgd_loss *loss;
    cpgd_outcome outcome;
    assert_ok(cpgd_estimate_new(&estimate));
    assert_refused(cpgd_estimate_set_times(estimate, 3, counts, NULL), "in order");
    assert_refused(cpgd_estimate_set_times(estimate, 2, counts + 1, (size_t[]){0, 2}), "groups[1]");
    assert_ok(cpgd_model_gaussian(1, (size_t[]){6}, &sigma, &model));
    assert_ok(cpgd_manifold_box(1, &(double){0}, &(double){6}, &line));
    assert_ok(cpgd_loss_poisson(6, counts, counts, 0, &loss));
    cpgd_solver *solver = solver_of(line, model, loss, 0);
    assert_ok(cpgd_estimate_set_times(estimate, 4, (double[]){0, 1, 2, 3}, NULL));
    assert_refused(cpgd_estimate_solve(estimate, solver, &outcome), "4 times for 6 features");
    assert_ok(cpgd_estimate_set_times(estimate, 3, counts + 3, NULL));
    assert_refused(cpgd_estimate_solve(estimate, solver, &outcome), "squared loss");
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coloured_noise_has_no_lines),
        cmocka_unit_test(a_sharp_band_has_no_lines_and_hides_none),
        cmocka_unit_test(the_edges_of_a_band_in_a_long_series_are_no_lines),
        cmocka_unit_test(runs_of_close_lines_are_resolved),
        cmocka_unit_test(huge_values_give_the_same_lines),
        cmocka_unit_test(errors_follow_the_colour),
        cmocka_unit_test(a_decay_is_covered_under_red_noise),
        cmocka_unit_test(any_phi_may_have_correlated_noise),
        cmocka_unit_test(crowded_peaks_are_not_taken_for_noise),
        cmocka_unit_test(times_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

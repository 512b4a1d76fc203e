/* Damped lines: the model's callbacks, and its own proof against a plain search. */
#include "model/damped/damped.h"
#include "model/conformance.h"

enum { N = 48, SAMPLINGS = 3, DECAYS = 60, FREQUENCIES = 480 };

static double times[N], weights[N], real[N], imaginary[N];

/* Even, even with gaps, or uneven. */
static void draw(uint64_t *seed, size_t sampling)
{
    for (size_t k = 0; k < N; k++) {
        const double step = sampling == 2 ? uniform(seed, 0.2, 1.8) : 1 + (sampling && k % 7 == 0);
        times[k] = k ? times[k - 1] + step : 0;
        weights[k] = sampling ? uniform(seed, 0.5, 2) : 1;
        const double complex z =
            3 * cexp(CMPLX(-0.2, 0.9) * times[k]) + cexp(CMPLX(-0.01, 2) * times[k]);
        real[k] = creal(z) + 0.3 * normal(seed);
        imaginary[k] = cimag(z) + 0.3 * normal(seed);
    }
}

static void the_callbacks_agree(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t turn = 0; turn < 2 * SAMPLINGS; turn++) {
        draw(&seed, turn / 2);
        const damped_series series = {N, 1 + turn % 2, times, weights, turn / 2 < 2, -0.2, 0.4, 1};
        model_case given = {
            .lower = {-0.2, 0.01, 0}, .upper = {0.4, 3.8, 6}, .accuracy = 1e-11, .seed = turn};
        assert_ok(cpgd__damped_model(&series, &given.model));
        check_model(given);
    }
}

/* From the documented objective alone: the largest |<phi, g>| at one frequency and decay. */
static double pull(size_t parts, const double *g, double frequency, double decay)
{
    double complex sum = 0;
    double squares = 0, total = 0;
    for (size_t k = 0; k < N; k++) {
        const double complex z = cexp(CMPLX(-decay, 2 * M_PI * frequency) * times[k]);
        sum += z * (parts == 2 ? CMPLX(g[2 * k], -g[2 * k + 1]) : g[k]);
        squares += weights[k] * (creal(z) * creal(z) + cimag(z) * cimag(z));
        total += weights[k];
    }
    return cabs(sum) / sqrt(squares / total);
}

static double largest_pull(const cpgd_spectrum *spectrum, cpgd_solver *solver, size_t parts)
{
    double g[2 * N], largest = 0, at[2] = {0};
    assert_ok(cpgd_spectrum_fit(spectrum, solver, NULL, 2 * N, g));
    for (size_t k = 0; k < parts * N; k++)
        g[k] = weights[k / parts] * (g[k] - (k % parts ? imaginary : real)[k / parts]);
    const double low = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_LOW),
                 high = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_HIGH),
                 most = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_MOST_DECAY);
    for (int i = 0; i <= DECAYS; i++)
        for (int j = 0; j <= (low < high ? FREQUENCIES : 0); j++) {
            const double point[] = {low + (high - low) * j / FREQUENCIES,
                                    most * pow(1.0 * i / DECAYS, 3)};
            const double own = pull(parts, g, point[0], point[1]);
            if (own > largest)
                memcpy(at, point, sizeof at);
            largest = fmax(largest, own);
        }
    for (uint64_t seed = 1, tries = 0; tries < 2000; tries++) { /* a climb in ever smaller steps */
        const double size = 0.01 * pow(0.995, (double)tries);
        const double point[] = {fmin(fmax(at[0] + size * normal(&seed), low), high),
                                fmin(fmax(at[1] + size * normal(&seed), 0), most)};
        const double own = pull(parts, g, point[0], point[1]);
        if (own > largest)
            memcpy(at, point, sizeof at);
        largest = fmax(largest, own);
    }
    return largest;
}

static void the_gap_is_that_of_a_plain_search(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t turn = 0; turn <= 2 * SAMPLINGS; turn++) {
        const size_t parts = 1 + turn % 2;
        const bool only_decays = turn == 2 * SAMPLINGS;
        const double lambda = 3;
        double errors[N], gap;
        draw(&seed, turn / 2 % SAMPLINGS);
        for (size_t k = 0; k < N; k++)
            errors[k] = 1 / sqrt(weights[k]);
        cpgd_spectrum *spectrum;
        cpgd_solver *solver;
        cpgd_outcome outcome;
        cpgd_certificate kind;
        assert_ok(cpgd_spectrum_new_general(N, times, real, parts == 2 ? imaginary : NULL, errors,
                                            NULL, NAN, only_decays ? 0 : NAN, NAN, &spectrum));
        assert_ok(cpgd_spectrum_solver(spectrum, 0, lambda, &solver));
        assert_ok(cpgd_gap(solver, &gap, &kind));
        const double violation = largest_pull(spectrum, solver, parts) / lambda - 1;
        assert_int_equal(kind, CPGD_CERTIFICATE_BOUNDED);
        assert_true(violation > 0);
        assert_near(gap / violation, 1.006, 0.006 + 1e-9);
        assert_ok(cpgd_solve(solver, &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_near(largest_pull(spectrum, solver, parts) / lambda, 1, 1e-6);
        cpgd_solver_free(solver);
        cpgd_spectrum_free(spectrum);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_callbacks_agree),
                                       cmocka_unit_test(the_gap_is_that_of_a_plain_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

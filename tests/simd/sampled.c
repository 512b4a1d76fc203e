/* Every build of these kernels. The models' tests reach only the best that the processor has. */
#include "simd/builds.h"
#include "simd/likelihoods.h"
#include "simd/waves.h"

enum { N = 44 }; /* whole vectors of four, but not of eight */

static void draw(uint64_t seed, size_t count, double low, double high, double *out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = uniform(&seed, low, high);
}

static void assert_alike(size_t count, const double *portable, const double *chosen)
{
    for (size_t k = 0; k < count; k++)
        assert_near(portable[k], chosen[k], 1e-12 * (1 + fabs(chosen[k])));
}

static void waves_are_accurate(void **state)
{
    (void)state;
    const wave_kernels *builds[] = ALL_TABLES(waves);
    double times[N], shifts[N], cosines[N], sines[N];
    draw(1, N, -1e6, 1e6, times);
    draw(2, N, -1, 1, shifts);
    for (size_t b = 0; b < BUILDS; b++) {
        builds[b]->waves(N, times, 0.25, shifts, 0.125, cosines, sines); /* an exact product */
        for (size_t k = 0; k < N; k++) {
            const long double angle = 2 * acosl(-1) * (fmodl(times[k] / 4, 1) + shifts[k] + 0.125);
            assert_near(cosines[k], (double)cosl(angle), 3e-15);
            assert_near(sines[k], (double)sinl(angle), 3e-15);
        }
    }
}

static void gridding_agrees(void **state)
{
    (void)state;
    const wave_kernels *builds[] = ALL_TABLES(waves);
    grid_window window;
    double positions[N], values[2 * N], grids[BUILDS][2 * 40] = {{0}}, sums[BUILDS][2 * N];
    for (size_t p = 0; p < TAP_TERMS; p++)
        draw(p, TAPS, -1, 1, window.terms[p]);
    draw(3, N, 8, 31, positions);
    draw(4, 2 * N, -1, 1, values);
    for (size_t b = 0; b < BUILDS; b++) {
        builds[b]->spread(&window, N, positions, values, values + N, grids[b]);
        builds[b]->gather(&window, N, positions, 1, 0, grids[b], sums[b]);
        assert_alike(2 * N, sums[0], sums[b]);
    }
}

static void likelihoods_agree(void **state)
{
    (void)state;
    const likelihood_kernels *builds[] = ALL_TABLES(likelihoods);
    double rates[N], values[N], failures[N], small[2 * N];
    for (size_t k = 0; k < N; k++) {
        rates[k] = 2 * sqrt(6);
        values[k] = sqrt((double)(k % 7));
        failures[k] = sqrt((double)(6 - k % 7));
    }
    draw(5, 2 * N, -0.1, 0.1, small);
    for (family kind = GAUSSIAN; kind <= BINOMIAL; kind++) {
        const sample_columns samples = {kind, rates, values, failures, 0};
        double out[BUILDS][4 * N] = {{0}};
        for (size_t b = 0; b < BUILDS; b++) {
            double series[HERMITE_TERMS] = {0};
            builds[b]->fill(&samples, 0, N, 0.9, WITH_DERIVATIVES, N, out[b]);
            builds[b]->expand(N, out[b], small, small + N, series);
            builds[b]->add_series(series, 1, 0.7, N - 1, values, out[b] + 3 * N);
            assert_alike(4 * N, out[0], out[b]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(waves_are_accurate),
                                       cmocka_unit_test(gridding_agrees),
                                       cmocka_unit_test(likelihoods_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

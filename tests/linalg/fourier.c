/* The non-uniform transforms, against their plain sums in extended precision. */
#include "linalg/fourier.h"
#include "support/check.h"

#include <complex.h>
#include <float.h>

enum { SAMPLES = BLOCK + 45, POINTS = 37, SERIES = 2 };

static long double complex wave(long double turns)
{
    return cexpl(2 * acosl(-1) * I * turns);
}

static void draw(uint64_t *seed, size_t count, double low, double high, double *out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = uniform(seed, low, high);
}

static void check_band(size_t samples, double span, double low, double high, uint64_t seed)
{
    double times[SAMPLES + PADDING] = {0}, frequencies[POINTS], shifts[POINTS];
    draw(&seed, samples, -span / 4, 3 * span / 4, times);
    draw(&seed, POINTS, low, high, frequencies);
    draw(&seed, POINTS, -1, 1, shifts);
    COPY(frequencies, ((double[]){low, high, low - 0.1, high + 0.1}), 4); /* the ends, and beyond */
    fourier *transform;
    assert_ok(cpgd__fourier_new(samples, times, low, high, SERIES, &transform));
    double *weights = cpgd__fourier_weights(transform), found[POINTS][SERIES][2];
    draw(&seed, SERIES * samples, -1, 1, weights);
    cpgd__fourier_transform(transform);
    cpgd__fourier_evaluate(transform, POINTS, frequencies, shifts, (double *)found);
    for (size_t s = 0; s < SERIES; s++, weights += samples)
        for (size_t j = 0; j < POINTS; j++) {
            long double complex sum = 0;
            double size = 0;
            for (size_t k = 0; k < samples; k++) {
                sum += weights[k] * wave((long double)frequencies[j] * times[k] + shifts[j]);
                size += fabs(weights[k]);
            }
            assert_near((double)cabsl(found[j][s][0] + I * found[j][s][1] - sum), 0,
                        FOURIER_ERROR * size);
        }
    cpgd__fourier_free(transform);
}

/* The spans give FFTs with each last factor. */
static void sums_in_a_band_are_within_their_stated_error(void **state)
{
    (void)state;
    const double spans[] = {0, 0.1, 20, 35, 50, 65, 80, 500};
    for (size_t i = 0; i < LENGTH(spans); i++) {
        check_band(2, spans[i], 0.2, 1.2, i);
        check_band(SAMPLES, spans[i], -0.7, 0.3, i);
    }
    check_band(SAMPLES, 10, 0, 0, 1);
}

static void check_circle(size_t cutoff, uint64_t seed)
{
    enum { SOURCES = 3 };
    const double gain = 0.3, speed = 0.01, x[SOURCES] = {-0.5, uniform(&seed, -0.5, 0.5), 0.5};
    double weights[SOURCES], y[POINTS] = {-0.5, 0.5, x[1]}, found[POINTS];
    draw(&seed, SOURCES, -1, 1, weights);
    draw(&seed, POINTS - 3, -0.5, 0.5, y + 3);
    fourier_grid *grid;
    size_t size;
    double *array;
    assert_ok(cpgd__circle_new(cutoff, &grid, &size));
    assert_ok(ALLOCATE(array, 2 * size));
    cpgd__circle_spread(grid, SOURCES, x, weights, array);
    cpgd__circle_filter(grid, cutoff, gain, array, array + size);
    for (size_t order = 0; order <= 2; order++) {
        cpgd__circle_gather(grid, order, speed, POINTS, y, array, found);
        const double peak =
            gain * (double)(2 * cutoff + 1) * pow(TURN * speed * (double)cutoff, (double)order);
        for (size_t j = 0; j < POINTS; j++) {
            long double sum = 0;
            for (size_t i = 0; i < SOURCES; i++)
                for (long k = -(long)cutoff; k <= (long)cutoff; k++) /* a derivative leads by 1/4 */
                    sum += weights[i] * powl(TURN * speed * (double)k, order) *
                           creall(wave(k * ((long double)y[j] - x[i]) + order / 4.0L));
            assert_near(found[j], gain * (double)sum,
                        (FOURIER_ERROR + 4 * DBL_EPSILON * (double)cutoff) * peak);
        }
    }
    free(array);
    free(grid);
}

static void the_circle_filter_keeps_its_harmonics(void **state)
{
    (void)state;
    const size_t cutoffs[] = {5, 16, 19, 25, 38, 51, 409};
    for (size_t i = 0; i < LENGTH(cutoffs); i++)
        check_circle(cutoffs[i], i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_in_a_band_are_within_their_stated_error),
        cmocka_unit_test(the_circle_filter_keeps_its_harmonics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

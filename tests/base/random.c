#include "support/check.h"

#include "base/random.h"

#include <gsl/gsl_rng.h>

static void the_state_of_gsl_fits_ours(void **state)
{
    (void)state;
    assert_in_range(gsl_rng_taus113->size, 1, sizeof(generator));
}

static double first_number(uint64_t seed)
{
    generator random;
    cpgd__seed(&random, seed);
    return cpgd__uniform(&random);
}

static void every_bit_of_the_seed_counts(void **state)
{
    (void)state;
    double firsts[66] = {[64] = first_number(0), [65] = first_number(UINT64_MAX)};
    for (unsigned bit = 0; bit < 64; bit++)
        firsts[bit] = first_number((uint64_t)1 << bit);
    for (size_t i = 0; i < LENGTH(firsts); i++)
        for (size_t j = 0; j < i; j++)
            assert_true(firsts[i] != firsts[j]);
    assert_near(first_number(0), firsts[64], 0);
}

/* The Kolmogorov-Smirnov distance on a grid; it passes 2 / sqrt(draws) once in 1,500 seeds. */
static void draws_follow_their_distributions(void **state)
{
    (void)state;
    enum { DRAWS = 40000, BINS = 50 };
    generator random;
    cpgd__seed(&random, 1);
    for (int gaussian = 0; gaussian < 2; gaussian++) {
        double shares[BINS] = {0}, below = 0;
        for (size_t i = 0; i < DRAWS; i++) {
            const double level =
                gaussian ? erfc(-cpgd__normal(&random) / M_SQRT2) / 2 : cpgd__uniform(&random);
            assert_that(level > 0 && level < 1, "a draw is at level %g", level);
            shares[(size_t)(level * BINS)] += 1.0 / DRAWS;
        }
        for (size_t bin = 0; bin < BINS; bin++) {
            below += shares[bin];
            assert_near(below, (double)(bin + 1) / BINS, 2 / sqrt(DRAWS));
        }
    }
}

/* Independent points would stray by about 8 from each bin's share. GSL's Sobol sequence ends at
 * 40 dimensions. */
static void low_discrepancy_points_are_even_on_every_axis(void **state)
{
    (void)state;
    enum { COUNT = 1024, BINS = 16 };
    const size_t dimensions[] = {1, 2, 40, 41, 100};
    static double points[COUNT * 100];
    generator random;
    cpgd__seed(&random, 2);
    arena scratch = {0};
    for (size_t d = 0; d < LENGTH(dimensions); d++) {
        const size_t dimension = dimensions[d];
        assert_ok(cpgd__low_discrepancy(&random, &scratch, COUNT, dimension, points));
        for (size_t a = 0; a < dimension; a++) {
            double counts[BINS] = {0}, covariance = 0;
            for (const double *point = points; point < points + COUNT * dimension;
                 point += dimension) {
                assert_that(point[a] > 0 && point[a] < 1, "a coordinate is %g", point[a]);
                counts[(size_t)(point[a] * BINS)]++;
                covariance += (point[a] - 0.5) * (point[0] - 0.5) / COUNT;
            }
            for (size_t bin = 0; bin < BINS; bin++)
                assert_near(counts[bin], (double)COUNT / BINS, 2);
            assert_near(12 * covariance, a == 0, 0.15);
        }
    }
    cpgd__arena_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_state_of_gsl_fits_ours),
        cmocka_unit_test(every_bit_of_the_seed_counts),
        cmocka_unit_test(draws_follow_their_distributions),
        cmocka_unit_test(low_discrepancy_points_are_even_on_every_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "simd/softmax.h"

#include "simd/builds.h"

enum { CLASSES = 3, SAMPLES = 11, SIZE = CLASSES * SAMPLES };

/* The first sample's exponentials would overflow, and the second's vanish. */
static void kernels_match_their_formulas(void **state)
{
    const softmax_kernels *kernels = *state;
    uint64_t seed = 1;
    double *f = random_array(&seed, SIZE), *counts = random_array(&seed, SIZE);
    double *v = random_array(&seed, SIZE), *totals = random_array(&seed, SAMPLES);
    double p[SIZE], g[SIZE], image[SIZE], entropy = 0;
    for (size_t e = 0; e < SIZE; e += SAMPLES) {
        f[e] += 1000;
        f[e + 1] -= 1000;
    }
    kernels->probabilities(CLASSES, SAMPLES, f, p);
    kernels->curve(CLASSES, SAMPLES, p, totals, v, image);
    const double found = kernels->cross_entropy(CLASSES, SAMPLES, f, counts, g);
    for (size_t e = 0; e < SIZE; e++) {
        double odds = 0, seen = 0, mean = 0;
        for (size_t other = e % SAMPLES; other < SIZE; other += SAMPLES) {
            odds += exp(f[other] - f[e]);
            seen += counts[other];
            mean += p[other] * v[other];
        }
        entropy += counts[e] * log(odds);
        assert_near(p[e], 1 / odds, 1e-15);
        assert_near(g[e], seen / odds - counts[e], 1e-14);
        assert_near(image[e], totals[e % SAMPLES] / odds * (v[e] - mean), 1e-14);
    }
    assert_near(found, entropy, 1e-13);
    assert_near(kernels->cross_entropy(CLASSES, SAMPLES, f, counts, NULL), found, 1e-14);
    free(f);
    free(counts);
    free(v);
    free(totals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_EACH_BUILD(kernels_match_their_formulas, softmax)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

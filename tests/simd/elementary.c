/* Both builds of the array functions against long double libm. */
#include "simd/elementary.h"
#include "simd/builds.h"

#include <float.h>

enum { COUNT = 403 };

typedef void (*array_function)(size_t count, const double *x, double *out);

static const elementary_kernels *kernels;

static void sines(size_t count, const double *x, double *out)
{
    double other[COUNT];
    kernels->sincos(count, x, out, other);
}

static void cosines(size_t count, const double *x, double *out)
{
    double other[COUNT];
    kernels->sincos(count, x, other, out);
}

static void check(array_function function, long double (*exact)(long double), double low,
                  double high)
{
    uint64_t seed = 1;
    double x[COUNT], out[COUNT], again[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        x[i] = uniform(&seed, low, high) * pow(10, -(double)(i % 5));
    function(COUNT, x, out);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(out[i], (double)exact(x[i]), 4 * DBL_EPSILON * fabs(out[i]));
    for (size_t first = 0; first < 6; first++) /* in place, at any place and with any tail */
        for (size_t count = 0; count < 10; count++) {
            memcpy(again, x, sizeof x);
            function(count, again + first, again + first);
            assert_memory_equal(again + first, out + first, count * sizeof *out);
            assert_true(again[first + count] == x[first + count]);
        }
}

static void all_builds_match_libm(void **state)
{
    (void)state;
    const elementary_kernels *builds[] = ALL_TABLES(elementary);
    for (size_t b = 0; b < LENGTH(builds); b++) {
        kernels = builds[b];
        check(kernels->exp, expl, -700, 700);
        check(kernels->log, logl, 0, 1e3);
        check(kernels->log1p, log1pl, -1, 3);
        check(sines, sinl, -1e9, 1e9);
        check(cosines, cosl, -1e9, 1e9);
        double x[] = {-701, -INFINITY, NAN, 710, 0};
        kernels->exp(LENGTH(x), x, x);
        assert_true(x[0] == 0 && x[1] == 0 && isnan(x[2]) && x[3] == INFINITY && x[4] == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_builds_match_libm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

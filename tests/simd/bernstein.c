/* Each half of a polynomial must take the values of the whole. */
#include "simd/bernstein.h"
#include "simd/builds.h"

enum { MOST = ORDER * ORDER * ORDER };

static double value_at(const double *coefficients, size_t stride, double t)
{
    double sum = 0, binomial = 1;
    for (size_t i = 0; i < ORDER; i++) {
        sum += coefficients[i * stride] * binomial * pow(t, (double)i) *
               pow(1 - t, (double)(ORDER - 1 - i));
        binomial *= (double)(ORDER - 1 - i) / (double)(i + 1);
    }
    return sum;
}

static void check_axis(const bernstein_kernels *kernels, size_t size, size_t stride)
{
    static double in[MOST], halves[2 * MOST];
    double lowest[2], least[2] = {INFINITY, INFINITY};
    uint64_t seed = size + stride;
    for (size_t e = 0; e < size; e++)
        in[e] = normal(&seed);
    kernels->halve(size, stride, in, halves, lowest);
    for (size_t side = 0; side < 2; side++)
        for (size_t e = 0; e < size; e++) {
            const double t = uniform(&seed, 0, 1), *half = halves + side * size;
            const size_t line = e - e / stride % ORDER * stride;
            assert_near(value_at(half + line, stride, t),
                        value_at(in + line, stride, ((double)side + t) / 2), 1e-13);
            least[side] = fmin(least[side], half[e]);
        }
    assert_memory_equal(lowest, least, sizeof least);
}

static void halves_agree_with_the_whole(void **state)
{
    for (size_t size = ORDER; size <= MOST; size *= ORDER)
        for (size_t stride = 1; stride < size; stride *= ORDER)
            check_axis(*state, size, stride);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_EACH_BUILD(halves_agree_with_the_whole, bernstein)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

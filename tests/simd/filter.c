#include "simd/filter.h"

#include "simd/builds.h"

enum { ROWS = 3, WIDEST = 19 };

static void check_filter(const filter_kernels *kernels, size_t count, size_t columns, bool sloped)
{
    uint64_t seed = count * WIDEST + columns;
    taps by = {.count = count};
    for (size_t t = 0; t < count; t++) {
        by.offsets[t] = 2 * t;
        by.weights[t] = uniform(&seed, -1, 1);
        by.slopes[t] = uniform(&seed, -1, 1);
    }
    const filter_block block = {ROWS, columns, columns + 2 * (count - 1), columns + 1};
    double *in = random_array(&seed, ROWS * block.in_pitch), out[2][ROWS * (WIDEST + 1)] = {{0}};
    kernels->apply(&by, &block, in, out[0], sloped ? out[1] : NULL);
    for (size_t e = 0; e < LENGTH(out[0]); e++) {
        const size_t i = e / block.out_pitch, j = e % block.out_pitch;
        double value = 0, slope = 0;
        for (size_t t = 0; t < count && i < ROWS && j < columns; t++) {
            value += by.weights[t] * in[i * block.in_pitch + j + 2 * t];
            slope += by.slopes[t] * in[i * block.in_pitch + j + 2 * t];
        }
        assert_near(out[0][e], value, 1e-14);
        assert_near(out[1][e], sloped ? slope : 0, 1e-14);
    }
    free(in);
}

static void filters_match_plain_loops(void **state)
{
    const size_t counts[] = {1, DEPTH_TAPS, LATERAL_TAPS};
    for (size_t k = 0; k < 2 * LENGTH(counts); k++)
        for (size_t columns = 1; columns <= WIDEST; columns++)
            check_filter(*state, counts[k / 2], columns, k % 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_EACH_BUILD(filters_match_plain_loops, filter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Each build of the kernels on pixels against plain loops. */
#include "simd/pixels.h"
#include "simd/builds.h"

enum { LONGEST = 21 };

static void a_gaussian_has_the_shares_of_erf(void **state)
{
    const pixel_kernels *kernels = *state;
    double out[3 * (LONGEST + WIDEST_VECTOR)];
    for (size_t count = 1; count <= LONGEST; count++) {
        kernels->gaussian(count, -4.3, 1.7, out);
        for (size_t k = 0; k < count; k++) {
            const double edge = ((double)k - 4.3) / (1.7 * M_SQRT2), step = 1 / (1.7 * M_SQRT2);
            assert_near(out[k], (erf(edge + step) - erf(edge)) / 2, 1e-15);
        }
    }
}

static void outer_products_stay_in_their_box(void **state)
{
    const pixel_kernels *kernels = *state;
    uint64_t seed = 1;
    for (size_t width = 1; width <= LONGEST; width++) {
        double *down = random_array(&seed, 3), *across = random_array(&seed, padded(width));
        double *out = random_array(&seed, 2 * width);
        kernels->outer(2, width, down, across, down + 1, across, out);
        for (size_t k = 0; k < 2 * width; k++)
            assert_near(out[k], (down[k / width] + down[k / width + 1]) * across[k % width], 1e-15);
        free(down), free(across), free(out);
    }
}

static void columns_are_summed_under_their_weights(void **state)
{
    const pixel_kernels *kernels = *state;
    uint64_t seed = 2;
    for (size_t width = 1; width <= LONGEST; width++) {
        const size_t area = 3 * width, pitch = padded(width);
        double *planes = random_array(&seed, 4 * area),
               *sums = random_array(&seed, PIXEL_SUMS * pitch);
        for (size_t k = 0; k < area; k++)
            planes[3 * area + k] += 2;
        const pixel_run run = {planes, planes + area, planes + 2 * area, planes + 3 * area, 0.7};
        kernels->gather(3, width, run, 0.5, sums);
        for (size_t k = 0; k < area; k++) {
            const size_t row = k / width;
            const double v = run.variance[k] + 0.7 * fmax(run.light[k], 0), y = (double)row;
            const double w = 1 / (v + pow(0.5 * run.light[k], 2));
            const double r = run.data[k] - run.background[k] - run.light[k];
            const double terms[] = {1, r, y, y * y, y * r, w, w * r, w * r * r, w * v};
            for (size_t n = 0; n < PIXEL_SUMS; n++)
                sums[n * pitch + k % width] -= w * terms[n];
        }
        for (size_t e = 0; e < PIXEL_SUMS * width; e++)
            assert_near(sums[e / width * pitch + e % width], 0, 1e-13);
        free(planes), free(sums);
    }
}

static void isolated_pixels_are_listed(void **state)
{
    const pixel_kernels *kernels = *state;
    uint64_t seed = 3;
    uint32_t indices[LONGEST];
    for (size_t count = 1; count <= LONGEST; count++) {
        double *x = random_array(&seed, count + 4);
        const size_t found = kernels->isolated(count, x + 2, 2, 0.4, indices);
        size_t wanted = 0;
        for (size_t k = 0; k < count; k++)
            if (fabs(x[k + 2] - x[k]) > 0.4 && fabs(x[k + 2] - x[k + 4]) > 0.4)
                assert_int_equal(indices[wanted++], k);
        assert_int_equal(found, wanted);
        free(x);
    }
}

/* A slope of 1 is Poisson's law on the counts base + target, and a faint one is nearly normal. */
static void the_deviance_is_poissons(void **state)
{
    const pixel_kernels *kernels = *state;
    enum { COUNT = 2 * WIDEST_VECTOR };
    double target[COUNT], base[COUNT], light[COUNT], roots[COUNT], whitened[COUNT];
    double poisson = 0, squares = 0;
    uint64_t seed = 4;
    for (size_t k = 0; k < COUNT; k++) {
        base[k] = uniform(&seed, 1, 3);
        light[k] = uniform(&seed, 0, 9);
        target[k] = uniform(&seed, 0, 9);
        const double counts = base[k] + target[k], mean = base[k] + light[k];
        poisson += 2 * (counts * log(counts / mean) - counts + mean);
        squares += pow(counts - mean, 2) / base[k];
    }
    assert_near(kernels->deviance(COUNT, target, base, light, 1e-12, roots, whitened), squares,
                1e-8);
    assert_near(kernels->deviance(COUNT, target, base, light, 0, roots, whitened), squares, 1e-12);
    assert_near(dot(COUNT, whitened, whitened), squares, 1e-12);
    assert_near(kernels->deviance(COUNT, target, base, light, 1, roots, whitened), poisson, 1e-11);
}

static void rows_give_their_products(void **state)
{
    const pixel_kernels *kernels = *state;
    enum { ROWS = 15, COUNT = 3 * WIDEST_VECTOR };
    uint64_t seed = 5;
    double *rows = random_array(&seed, (size_t)ROWS * COUNT), out[ROWS * ROWS];
    kernels->products(2, ROWS, COUNT, rows, ROWS, out);
    for (size_t i = 2; i < ROWS; i++)
        for (size_t j = 0; j <= i; j++)
            assert_near(out[i * ROWS + j], dot(COUNT, rows + i * COUNT, rows + j * COUNT), 1e-14);
    free(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_BUILD(a_gaussian_has_the_shares_of_erf, pixels),
        FOR_EACH_BUILD(outer_products_stay_in_their_box, pixels),
        FOR_EACH_BUILD(columns_are_summed_under_their_weights, pixels),
        FOR_EACH_BUILD(isolated_pixels_are_listed, pixels),
        FOR_EACH_BUILD(the_deviance_is_poissons, pixels),
        FOR_EACH_BUILD(rows_give_their_products, pixels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

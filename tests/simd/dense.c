#include "simd/dense.h"

#include "linalg/product.h"
#include "simd/builds.h"

enum { LONGEST = 77 }; /* past two unrolled turns and every length of tail */

static void vectors_match_plain_loops(void **state)
{
    const dense_kernels *kernels = *state;
    uint64_t seed = 1;
    for (size_t count = 0; count <= LONGEST; count++) {
        double *x = random_array(&seed, count), *y = random_array(&seed, count), updated[LONGEST];
        double sum = 0, dot = 0, largest = 0, least = INFINITY;
        for (size_t i = 0; i < count; i++) {
            sum += x[i];
            dot += x[i] * y[i];
            largest = fmax(largest, fabs(x[i]));
            least = fmin(least, x[i]);
            updated[i] = y[i] - 0.3 * x[i];
        }
        assert_near(kernels->sum(count, x), sum, 1e-14);
        assert_near(kernels->dot(count, x, y), dot, 1e-14);
        assert_true(kernels->largest(count, x) == largest);
        assert_true(kernels->least(count, x) == least);
        kernels->add_scaled(count, -0.3, x, y);
        for (size_t i = 0; i < count; i++)
            assert_near(y[i], updated[i], 1e-15);
        free(x);
        free(y);
    }
}

static void largest_shows_any_entry_that_is_not_finite(void **state)
{
    const dense_kernels *kernels = *state;
    const double bad[] = {NAN, INFINITY, -INFINITY};
    for (size_t trial = 0; trial < LONGEST * LENGTH(bad); trial++) {
        double x[LONGEST] = {1e308, -1e308};
        assert_true(isfinite(kernels->largest(LONGEST, x)));
        x[trial / LENGTH(bad)] = bad[trial % LENGTH(bad)];
        assert_false(isfinite(kernels->largest(LONGEST, x)));
    }
}

static void products_match_plain_loops(void **state)
{
    const dense_kernels *kernels = *state;
    uint64_t seed = 2;
    for (size_t rows = 1; rows <= 9; rows++)
        for (size_t columns = 1; columns <= 53; columns++) {
            const size_t inner = (rows + columns) % 7, gap = columns % 3, stride = columns + gap;
            double *a = random_array(&seed, rows * (inner + 1));
            double *b = random_array(&seed, inner * columns),
                   *c = random_array(&seed, rows * stride);
            const double last = c[rows * stride - 1];
            kernels->multiply(rows, columns, inner, a, inner + 1, b, columns, c, stride);
            for (size_t i = 0; i < rows * columns; i++) {
                double sum = 0;
                for (size_t k = 0; k < inner; k++)
                    sum += a[i / columns * (inner + 1) + k] * b[k * columns + i % columns];
                assert_near(c[i / columns * stride + i % columns], sum, 1e-14);
            }
            assert_true(!gap || c[rows * stride - 1] == last);
            free(a);
            free(b);
            free(c);
        }
}

static void strided_products_match_plain_loops(void **state)
{
    enum { ROWS = 7, COLUMNS = 29, INNER = 200 };
    const product_kernels *kernels = *state;
    uint64_t seed = 3;
    double *a = random_array(&seed, ROWS * INNER), *b = random_array(&seed, COLUMNS * INNER);
    double *c = random_array(&seed, ROWS * COLUMNS), wanted[ROWS * COLUMNS];
    for (size_t e = 0; e < LENGTH(wanted); e++)
        wanted[e] = c[e] - 2 * dot(INNER, a + e / COLUMNS * INNER, b + e % COLUMNS * INNER);
    kernels->multiply(&(matrix_product){
        ROWS, COLUMNS, INNER, -2, 1, {a, INNER, 1}, {b, 1, INNER}, c, COLUMNS, false});
    for (size_t e = 0; e < LENGTH(wanted); e++)
        assert_near(c[e], wanted[e], 1e-12);
    free(a);
    free(b);
    free(c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_BUILD(vectors_match_plain_loops, dense),
        FOR_EACH_BUILD(largest_shows_any_entry_that_is_not_finite, dense),
        FOR_EACH_BUILD(products_match_plain_loops, dense),
        FOR_EACH_BUILD(strided_products_match_plain_loops, product)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

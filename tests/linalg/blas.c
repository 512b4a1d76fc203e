#include "support/check.h"

#include "linalg/blas.h"

/* Large enough for calls to be cut into pieces, where OpenBLAS has threads or is serial. */
enum { SIDE = 210, ROOM = SIDE * SIDE };

static const double rounding = 1e-11;

static void fill(uint64_t *seed, double *matrix)
{
    for (size_t i = 0; i < ROOM; i++)
        matrix[i] = uniform(seed, -1, 1);
}

/* Sizes include 0, which reference BLAS would answer by ending the process. */
static size_t any_size(uint64_t *seed)
{
    const double small = pow(SIDE, uniform(seed, -0.2, 1));
    return (size_t)(uniform(seed, 0, 1) < 0.5 ? small : SIDE - small / 2);
}

/* An output that is not kept starts as NaN, which must not come through. */
static double prepare_output(uint64_t *seed, double kept, double *before, double *output)
{
    const double keep = uniform(seed, 0, 1) < 0.5 ? 0 : kept;
    fill(seed, before);
    for (size_t i = 0; i < ROOM; i++)
        output[i] = keep == 0 ? NAN : before[i];
    return keep;
}

static double strided_dot(size_t count, const double *x, size_t x_step, const double *y,
                          size_t y_step)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += x[k * x_step] * y[k * y_step];
    return sum;
}

static void assert_untouched_outside(size_t rows, size_t columns, double keep, const double *before,
                                     const double *output)
{
    for (size_t e = 0; e < ROOM; e++)
        if (e / SIDE >= rows || e % SIDE >= columns)
            assert_true(keep == 0 ? isnan(output[e]) : output[e] == before[e]);
}

static void gemm_matches_its_definition(void **state)
{
    (void)state;
    static double a[ROOM], b[ROOM], c[ROOM], before[ROOM];
    for (uint64_t trial = 0, seed = 1; trial < 200; trial++) {
        const bool turn_a = trial & 1, turn_b = trial & 2;
        const size_t rows = any_size(&seed), columns = any_size(&seed), inner = any_size(&seed);
        fill(&seed, a);
        fill(&seed, b);
        const double keep = prepare_output(&seed, uniform(&seed, -2, 2), before, c);
        cpgd__gemm(turn_a ? TRANSPOSED : AS_IS, turn_b ? TRANSPOSED : AS_IS, rows, columns, inner,
                   a, SIDE, b, SIDE, keep, c, SIDE);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < columns; j++) {
                const double product =
                    strided_dot(inner, a + i * (turn_a ? 1 : SIDE), turn_a ? SIDE : 1,
                                b + j * (turn_b ? SIDE : 1), turn_b ? 1 : SIDE);
                assert_near(c[i * SIDE + j], product + keep * before[i * SIDE + j], rounding);
            }
        assert_untouched_outside(rows, columns, keep, before, c);
    }
}

static void gemv_and_syrk_match_their_definitions(void **state)
{
    (void)state;
    static double a[ROOM], x[ROOM], out[ROOM], before[ROOM];
    for (uint64_t trial = 0, seed = 2; trial < 100; trial++) {
        const size_t rows = any_size(&seed), columns = any_size(&seed);
        fill(&seed, a);
        fill(&seed, x);
        double keep = prepare_output(&seed, 1, before, out);
        cpgd__gemv(AS_IS, rows, columns, a, x, keep, out);
        for (size_t i = 0; i < rows; i++)
            assert_near(out[i], strided_dot(columns, a + i * columns, 1, x, 1) + keep * before[i],
                        rounding);
        keep = prepare_output(&seed, 1, before, out);
        cpgd__gemv(TRANSPOSED, rows, columns, a, x, keep, out);
        for (size_t j = 0; j < columns; j++)
            assert_near(out[j], strided_dot(rows, a + j, columns, x, 1) + keep * before[j],
                        rounding);
        keep = prepare_output(&seed, 1, before, out);
        cpgd__syrk(rows, columns, a, keep, out);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < rows; j++)
                assert_near(out[i * rows + j] - keep * before[i * rows + j],
                            j > i ? 0 : dot(columns, a + i * columns, a + j * columns), rounding);
    }
}

static void gemv_takes_rows_of_any_length(void **state)
{
    (void)state;
    enum { ROWS = 11, COLUMNS = ROOM / ROWS };
    static double a[ROOM], x[ROOM], y[COLUMNS];
    uint64_t seed = 5;
    fill(&seed, a);
    fill(&seed, x);
    cpgd__gemv(AS_IS, ROWS, COLUMNS, a, x, 0, y);
    for (size_t i = 0; i < ROWS; i++)
        assert_near(y[i], dot(COLUMNS, a + i * COLUMNS, x), rounding);
    cpgd__gemv(TRANSPOSED, ROWS, COLUMNS, a, x, 0, y);
    for (size_t j = 0; j < COLUMNS; j++)
        assert_near(y[j], strided_dot(ROWS, a + j, COLUMNS, x, 1), rounding);
}

static void fill_symmetric(uint64_t *seed, size_t size, double shift, double *a)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            a[i * size + j] = a[j * size + i] = uniform(seed, -1, 1) + (i == j ? shift : 0);
}

static void cholesky_solves_what_is_definite_and_refuses_the_rest(void **state)
{
    (void)state;
    static double a[ROOM], factor[ROOM], right[ROOM], x[ROOM];
    uint64_t seed = 3;
    for (size_t size = 1; size <= SIDE; size += 1 + size / 8) {
        fill_symmetric(&seed, size, SIDE, a);
        COPY(factor, a, size * size);
        assert_true(cpgd__cholesky(size, factor));
        for (size_t e = 0; e < size * size; e++)
            assert_true(e % size <= e / size || factor[e] == a[e]);
        for (size_t count = 0; count < SIDE; count = count * count + 1 + count) {
            fill(&seed, right);
            COPY(x, right, ROOM);
            cpgd__cholesky_solve(size, factor, count, x);
            for (size_t e = 0; e < count * size; e++)
                assert_near(strided_dot(size, a + e % size * size, 1, x + e / size * size, 1),
                            right[e], rounding);
        }
        const double faults[] = {-2 * SIDE, NAN, INFINITY};
        for (size_t i = 0; i < LENGTH(faults); i++) {
            COPY(factor, a, size * size);
            factor[(size - 1) * size] = faults[i];
            assert_false(cpgd__cholesky(size, factor));
        }
    }
}

static void assert_eigen_decomposition(size_t size, const double *a, double scale)
{
    static double vectors[ROOM], values[SIDE];
    arena scratch = {0};
    for (size_t e = 0; e < size * size; e++)
        vectors[e] = scale * a[e];
    assert_ok(cpgd__eigen(&scratch, size, vectors, values));
    cpgd__arena_free(&scratch);
    for (size_t k = 0; k < size; k++) {
        const double *vector = vectors + k * size;
        assert_true(k == 0 || values[k - 1] <= values[k]);
        for (size_t i = 0; i < size; i++) {
            assert_near(strided_dot(size, a + i * size, 1, vector, 1),
                        values[k] / scale * vector[i], rounding);
            assert_near(strided_dot(size, vectors + i * size, 1, vector, 1), i == k, rounding);
        }
    }
}

static void eigenvectors_are_orthonormal_and_in_order_at_any_scale(void **state)
{
    (void)state;
    static double a[ROOM], values[2];
    for (uint64_t trial = 0, seed = 4; trial < 120; trial++) {
        const size_t size = trial % 20 ? trial % 6 : trial / 2;
        fill_symmetric(&seed, size, 0, a);
        assert_eigen_decomposition(size, a, pow(10, uniform(&seed, -300, 300)));
    }
    const double special[][4] = {
        {0, 0, 0, 0}, {2, 0, 0, 1}, {1, 1, 1, 1}, {1, -1, -1, 1}, {1, 1e-200, 1e-200, 2}};
    for (size_t i = 0; i < LENGTH(special); i++)
        assert_eigen_decomposition(2, special[i], 1);
    assert_fails(cpgd__eigen(NULL, 2, (double[]){1, NAN, NAN, 1}, values), CPGD_ERROR_NUMERIC,
                 "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_matches_its_definition),
        cmocka_unit_test(gemv_and_syrk_match_their_definitions),
        cmocka_unit_test(gemv_takes_rows_of_any_length),
        cmocka_unit_test(cholesky_solves_what_is_definite_and_refuses_the_rest),
        cmocka_unit_test(eigenvectors_are_orthonormal_and_in_order_at_any_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The block Cholesky factor, on random graphs, against the product that it must undo. */
#include "linalg/sparse.h"
#include "linalg/blas.h"
#include "simd/blocks.h"
#include "simd/builds.h"

enum { MOST_UNKNOWNS = 1200, WIDEST = 7 };

/* Adds v v' for a random v on two nodes, so that the sum is positive semidefinite. */
static void add_edge(block_matrix *m, size_t i, size_t j, uint64_t *seed)
{
    const size_t q = m->width, nodes[] = {i, j};
    double v[2][WIDEST] = {{0}};
    for (size_t e = 0; e < 2 * q; e++)
        v[e / q][e % q] = normal(seed);
    assert_ok(cpgd__matrix_reserve(m, 3));
    for (size_t row = 0; row < 2; row++)
        for (size_t column = row; column < 2; column++) {
            double *block = cpgd__matrix_append(m, nodes[row], nodes[column]);
            for (size_t e = 0; e < q * q; e++)
                block[e] = v[row][e / q] * v[column][e % q];
        }
}

static void assert_solves(cholesky *factor, uint64_t *seed)
{
    const size_t length = factor->matrix->nodes * factor->matrix->width;
    double x[MOST_UNKNOWNS] = {0}, right[MOST_UNKNOWNS], again[MOST_UNKNOWNS];
    for (size_t e = 0; e < length; e++)
        x[e] = normal(seed);
    cpgd__matrix_times(factor->matrix, x, right);
    for (size_t e = 0; e < length; e++)
        x[e] = right[e] += factor->diagonal[e] * x[e];
    cpgd__cholesky_apply(factor, x);
    cpgd__matrix_times(factor->matrix, x, again);
    for (size_t e = 0; e < length; e++)
        assert_near(again[e] + factor->diagonal[e] * x[e], right[e], 1e-9);
}

static void check_graph(size_t nodes, size_t width, size_t edges, uint64_t seed)
{
    block_matrix m = {0};
    arena scratch = {0};
    cholesky factor;
    cpgd__matrix_reset(&m, nodes, width);
    for (size_t e = 0; e < edges && nodes > 1; e++) {
        const size_t i = (size_t)uniform(&seed, 1, (double)nodes);
        add_edge(&m, i, (size_t)uniform(&seed, 0, (double)i), &seed);
    }
    assert_ok(cpgd__cholesky_plan(&scratch, &m, nodes / 10, &factor));
    for (size_t e = 0; e < nodes * width; e++) /* some nodes have nothing at all */
        factor.diagonal[e] = edges || e % 2 ? 0.1 : 0;
    assert_solves(&factor, &seed);
    for (size_t node = 0; node < nodes; node += 17) {
        factor.diagonal[node * width] = 50;
        cholesky_touch(&factor, node);
        assert_solves(&factor, &seed);
    }
    assert_int_equal(factor.negative, 0);
    cpgd__matrix_free(&m);
    cpgd__arena_free(&scratch);
}

static void factors_solve_and_follow_their_diagonal(void **state)
{
    (void)state;
    for (size_t width = 1; width <= WIDEST; width++)
        for (size_t density = 0; density < 4; density++) {
            check_graph(1, width, density, width);
            check_graph(60, width, 40 * density * density, width);
        }
    check_graph(100, WIDEST, 2000, 1); /* full enough for LAPACK */
}

static int looks_left;

static cpgd_status count_down(const void *context)
{
    (void)context;
    return --looks_left ? CPGD_OK : EXPIRED;
}

/* The dense factor has two panels after its first rows, and the other goes by blocks. */
static void a_large_factor_heeds_its_watch(void **state)
{
    (void)state;
    for (size_t is_dense = 0; is_dense < 2; is_dense++) {
        const size_t width = is_dense ? WIDEST : 1, nodes = is_dense ? 170 : 400;
        uint64_t seed = 1;
        block_matrix m = {0};
        arena scratch = {0};
        cpgd__matrix_reset(&m, nodes, width);
        for (size_t e = 0; e < 4000; e++) {
            const size_t i = (size_t)uniform(&seed, 1, (double)nodes);
            add_edge(&m, i, (size_t)uniform(&seed, 0, (double)i), &seed);
        }
        for (int looks = 0; looks <= 3; looks += 3) {
            cholesky factor;
            assert_ok(cpgd__cholesky_plan(&scratch, &m, 0, &factor));
            assert_int_equal(factor.dense != NULL, is_dense);
            for (size_t e = 0; e < nodes * width; e++)
                factor.diagonal[e] = 0.1;
            factor.watch.check = count_down;
            looks_left = looks;
            if (looks)
                assert_int_equal(cpgd__cholesky_apply(&factor, (double[MOST_UNKNOWNS]){0}),
                                 EXPIRED);
            else
                assert_solves(&factor, &seed);
        }
        cpgd__matrix_free(&m);
        cpgd__arena_free(&scratch);
    }
}

static void every_build_solves(void **state)
{
    (void)state;
    size_t starts[] = {0, 2, 3}, row_starts[] = {0, 0, 1};
    uint32_t rows[] = {0, 1, 1}, columns[] = {0}, places[] = {1};
    const block_kernels *builds[] = ALL_TABLES(blocks);
    for (size_t b = 0; b < LENGTH(builds); b++) {
        double values[3 * 8], work[2 * 8] = {4, 2, 0, 0, 2, 5, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0};
        const block_factor l = {2, 2, 4, starts, rows, values, row_starts, columns, places};
        builds[b]->eliminate(&l, 0, work);
        work[8] = work[13] = 3;
        builds[b]->eliminate(&l, 1, work);
        double x[8] = {11, 16, 0, 0, 10, 14}; /* the matrix times (1, 2, 3, 4) */
        builds[b]->solve(&l, x);
        for (size_t e = 0; e < 4; e++)
            assert_near(x[e / 2 * 4 + e % 2], (double)e + 1, 1e-14);
    }
}

/* Rows that are narrow bumps are cut to a few stretches, and wide ones are not. */
static void a_gram_matrix_of_local_rows_is_their_product(void **state)
{
    (void)state;
    enum { ROWS = 20, COLUMNS = 1000 };
    static double a[ROWS][COLUMNS];
    arena scratch = {0};
    for (int width = 10; width <= 1000; width *= 100) {
        double c[ROWS][ROWS] = {{0}};
        for (size_t i = 0; i < ROWS; i++)
            for (size_t k = 0; k < COLUMNS; k++)
                a[i][k] = exp(-pow(((double)k - 52.5 * (double)i) / width, 2));
        assert_ok(cpgd__add_gram(&scratch, ROWS, COLUMNS, *a, 1e-12, *c));
        for (size_t i = 0; i < ROWS; i++)
            for (size_t j = 0; j <= i; j++) {
                double sum = 0;
                for (size_t k = 0; k < COLUMNS; k++)
                    sum += a[i][k] * a[j][k];
                assert_near(c[i][j], sum, 1e-12 * width);
            }
    }
    cpgd__arena_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_solve_and_follow_their_diagonal),
        cmocka_unit_test(a_large_factor_heeds_its_watch), cmocka_unit_test(every_build_solves),
        cmocka_unit_test(a_gram_matrix_of_local_rows_is_their_product)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

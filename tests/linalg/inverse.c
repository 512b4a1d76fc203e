/* Selected inversion, against the columns of the inverse that full solves give. */
#include "linalg/inverse.h"
#include "support/check.h"

static void selected_inversion_matches_full_solves(void **state)
{
    (void)state;
    enum { NODES = 30, WIDEST = 5 };
    uint64_t seed = 1;
    for (size_t q = 2; q <= WIDEST; q++) {
        block_matrix matrix = {.nodes = NODES, .width = q};
        assert_ok(cpgd__matrix_reserve(&matrix, NODES * (size_t)NODES));
        for (size_t i = 0; i < NODES; i++)
            for (size_t j = 0; j < i; j++) {
                double *block =
                    uniform(&seed, 0, 1) < 0.1 ? cpgd__matrix_append(&matrix, i, j) : NULL;
                for (size_t e = 0; block && e < q * q; e++)
                    block[e] = normal(&seed);
            }
        arena scratch = {0};
        cholesky factor;
        assert_ok(cpgd__cholesky_plan(&scratch, &matrix, 0, &factor));
        double wanted[NODES * WIDEST * WIDEST], found[LENGTH(wanted)];
        for (size_t e = 0; e < NODES * q; e++)
            factor.diagonal[e] = 15;
        for (size_t e = 0; e < NODES * q; e++) {
            double column[NODES * WIDEST] = {0};
            column[e] = 1;
            cpgd__cholesky_apply(&factor, column);
            COPY(wanted + e * q, column + e / q * q, q);
        }
        assert_ok(cpgd__inverse_diagonal(&scratch, &factor, found));
        for (size_t e = 0; e < NODES * q * q; e++)
            assert_near(found[e], wanted[e], 1e-13);
        cpgd__arena_free(&scratch);
        cpgd__matrix_free(&matrix);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selected_inversion_matches_full_solves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

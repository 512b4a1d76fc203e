/* The nonnegative minimum of a quadratic, against the conditions of optimality. */
#include "linalg/nonnegative.h"
#include "support/check.h"

enum { SIZE = 40, MOST_RANK = 60 };

/* |A'x - y|^2 / 2 + sum x, from a start that has some zeros. */
static void check_rank(size_t rank, uint64_t seed)
{
    double a[SIZE][MOST_RANK], y[MOST_RANK], hessian[SIZE][SIZE], linear[SIZE];
    double x[SIZE], gradient[SIZE];
    for (size_t k = 0; k < rank; k++)
        y[k] = 5 * normal(&seed);
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t k = 0; k < rank; k++)
            a[i][k] = normal(&seed);
        for (size_t j = 0; j <= i; j++)
            hessian[i][j] = hessian[j][i] = dot(rank, a[i], a[j]) * (1 + 1e-12 * (i == j));
        linear[i] = 1 - dot(rank, a[i], y);
        x[i] = fmax(normal(&seed), 0);
    }
    for (size_t i = 0; i < SIZE; i++)
        gradient[i] = linear[i] + dot(SIZE, hessian[i], x);
    arena scratch = {0};
    assert_ok(cpgd__minimise_nonnegative(&scratch, SIZE, hessian[0], 1e-10, gradient, x));
    cpgd__arena_free(&scratch);
    size_t positive = 0;
    for (size_t i = 0; i < SIZE; i++) {
        const double slope = linear[i] + dot(SIZE, hessian[i], x);
        assert_near(gradient[i], slope, 1e-9);
        assert_true(x[i] >= 0);
        assert_near(x[i] > 0 ? slope : fmin(slope, 0), 0, 1e-9);
        positive += x[i] > 0;
    }
    assert_in_range(positive, 1, rank);
}

static void meets_the_conditions_also_with_dependent_unknowns(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        check_rank(MOST_RANK, seed);
        check_rank(6, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meets_the_conditions_also_with_dependent_unknowns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

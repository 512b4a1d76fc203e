/* Random problems with amplitudes, each checked by direct sums.
 *
 *     amplitudes_soak [FIRST COUNT]
 *
 * Without arguments it runs a few, all of which must be certified. With them, 99% must. */
#include "support/vectors.h"

#include <stdio.h>

static uint64_t first = 0, count = 24;

static size_t pick(uint64_t *seed, size_t low, size_t high)
{
    return (size_t)uniform(seed, (double)low, (double)high + 1);
}

static vectors at_random(uint64_t seed)
{
    seed = seed * 2654435761U + 1;
    uniform(&seed, 0, 1);
    vectors v = {.kernel = pick(&seed, 0, 23) ? (pick(&seed, 0, 1) ? ARRIVALS : BLURS) : DIPOLES};
    v.sensors = pick(&seed, 8, v.kernel == BLURS ? 120 : 40);
    v.rows = v.kernel == DIPOLES ? 3 : pick(&seed, 0, 2) ? 1 : pick(&seed, 2, 3);
    v.snapshots = (size_t)exp(uniform(&seed, 0, 2.6));
    v.numbers = pick(&seed, 1, 2);
    v.atoms = pick(&seed, 1, 5);
    v.noise = exp(uniform(&seed, -7, 0));
    v.separation = pick(&seed, 0, 2) ? 0 : uniform(&seed, 0.3, 1.2) / (double)v.sensors;
    v.fraction = exp(uniform(&seed, -5, 0));
    v.has_adjoint = v.kernel == ARRIVALS && v.snapshots < 4 && !pick(&seed, 0, 2);
    return v;
}

static bool certified(uint64_t seed)
{
    vectors v = at_random(seed);
    vectors_start(&v, seed);
    cpgd_solver *solver = vectors_solver(&v);
    cpgd_outcome outcome;
    double gap;
    assert_ok(cpgd_solve(solver, &outcome));
    vectors_objective(&v, solver, &gap);
    if (outcome != CPGD_OPTIMAL || gap > 1e-6)
        printf("seed %llu: kernel %d, %zu rows, %zu snapshots, fraction %.2g: %s, gap %.2g\n",
               (unsigned long long)seed, v.kernel, v.rows, v.snapshots, v.fraction,
               cpgd_outcome_name(outcome), gap);
    cpgd_solver_free(solver);
    vectors_end(&v);
    assert_false(outcome == CPGD_OPTIMAL && gap > 1e-6);
    return outcome == CPGD_OPTIMAL;
}

static void random_problems_are_certified_truly(void **state)
{
    (void)state;
    size_t missed = 0;
    for (uint64_t seed = first; seed < first + count; seed++)
        missed += !certified(seed);
    printf("%zu of %llu not certified\n", missed, (unsigned long long)count);
    assert_true(missed <= count / 100);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first = strtoull(argv[1], NULL, 10);
        count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_problems_are_certified_truly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

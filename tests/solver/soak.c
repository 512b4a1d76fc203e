/* Random problems over manifolds, models, losses, scales and lambda, each checked by brute force.
 *
 *     solver_soak [FIRST COUNT]
 *
 * Odd seeds go through callbacks with enough features for the search to start from a table.
 * Without arguments it runs a few, all of which must be certified. With them, 99.9% must. */
#include "search/findings.h"
#include "solver/solver.h"
#include "support/scene.h"

#include <stdio.h>

static uint64_t first = 0, count = 60;

static size_t tabulated, sparse; /* of the problems so far */

static bool certified(scene s, uint64_t seed)
{
    scene_start(&s, seed);
    cpgd_outcome outcome = CPGD_RUNNING;
    const bool failed = cpgd_solve(s.solver, &outcome) != CPGD_OK;
    const double gap = failed ? NAN : scene_gap(&s, s.is_lattice && s.domain.dimension < 3 ? 4 : 8);
    const worker *w = cpgd__caller(s.solver);
    const bool from_table = w->space->table && !cpgd__is_cheap(w);
    tabulated += from_table;
    sparse += from_table && w->space->has_sparse_rows;
    if (outcome != CPGD_OPTIMAL || gap > 1e-6)
        printf("seed %llu: %s, kernel %d, misfit %d, signed %d, offset %d, fraction %.2g: %s, gap "
               "%.2g\n",
               (unsigned long long)seed, s.domain.name, s.kernel, s.misfit, s.is_signed,
               s.has_offset, s.fraction, failed ? cpgd_last_error() : cpgd_outcome_name(outcome),
               gap);
    scene_end(&s);
    assert_false(outcome == CPGD_OPTIMAL && gap > 1e-6);
    return outcome == CPGD_OPTIMAL;
}

static void random_problems_are_certified_truly(void **state)
{
    (void)state;
    size_t missed = tabulated = sparse = 0;
    for (uint64_t seed = first; seed < first + count; seed++)
        missed += !certified(seed % 2 ? scene_for_a_table(seed) : scene_at_random(seed), seed);
    printf("%zu of %llu not certified; %zu were proved from a table, %zu of them sparse\n", missed,
           (unsigned long long)count, tabulated, sparse);
    assert_true(tabulated >= count / 2);
    assert_true(missed <= count / 1000);
}

/* Atoms on walls under a model with only forward and adjoint, and a valley at a chart's jump. */
static void problems_with_walls_and_jumps_are_certified(void **state)
{
    (void)state;
    const uint64_t seeds[] = {12676, 12706, 13025, 14779};
    for (size_t i = 0; i < LENGTH(seeds); i++)
        assert_true(certified(scene_at_random(seeds[i]), seeds[i]));
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first = strtoull(argv[1], NULL, 10);
        count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(problems_with_walls_and_jumps_are_certified),
        cmocka_unit_test(random_problems_are_certified_truly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

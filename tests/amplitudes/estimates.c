/* Estimates with amplitudes: the atoms that are there, and errors that cover. */
#include "support/vectors.h"

#include <stdio.h>

enum { MOST_ATOMS = 16, LARGEST_SIZE = 32 };

typedef struct tally {
    size_t runs, wrong, points, entries;
    double point_squares, entry_squares, noise; /* sums over those, in standard errors */
} tally;

static void compare(const vectors *v, const cpgd_estimate *estimate, tally *t)
{
    double points[MOST_ATOMS], errors[MOST_ATOMS];
    double amplitudes[MOST_ATOMS * LARGEST_SIZE], spreads[MOST_ATOMS * LARGEST_SIZE];
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, MOST_ATOMS, points));
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINT_ERRORS, MOST_ATOMS, errors));
    assert_ok(
        cpgd_estimate_get(estimate, CPGD_ESTIMATE_AMPLITUDES, LENGTH(amplitudes), amplitudes));
    assert_ok(
        cpgd_estimate_get(estimate, CPGD_ESTIMATE_AMPLITUDE_ERRORS, LENGTH(spreads), spreads));
    for (size_t i = 0; i < v->atoms; i++, t->points++) {
        size_t j = 0;
        for (size_t other = 1; other < v->atoms; other++)
            j = fabs(points[other] - v->points[i]) < fabs(points[j] - v->points[i]) ? other : j;
        t->point_squares += pow((points[j] - v->points[i]) / errors[j], 2);
        for (size_t e = 0; e < v->size; e++, t->entries++)
            t->entry_squares += pow((amplitudes[j * v->size + e] - v->amplitudes[i * v->size + e]) /
                                        spreads[j * v->size + e],
                                    2);
    }
}

static tally estimate_many(vectors pattern, size_t runs, double false_alarms)
{
    tally t = {.runs = runs};
    cpgd_estimate *estimate;
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_set_false_alarms(estimate, false_alarms));
    for (uint64_t seed = 0; seed < runs; seed++) {
        vectors v = pattern;
        vectors_start(&v, seed);
        cpgd_solver *solver = vectors_solver(&v);
        cpgd_outcome outcome;
        double noise;
        assert_ok(cpgd_estimate_solve(estimate, solver, &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_NOISE, 1, &noise));
        t.noise += noise / v.noise / (double)runs;
        if (cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES) == v.atoms)
            compare(&v, estimate, &t);
        else
            t.wrong++;
        cpgd_solver_free(solver);
        vectors_end(&v);
    }
    cpgd_estimate_free(estimate);
    return t;
}

static void errors_are_those_of_the_truth(void **state)
{
    (void)state;
    const vectors cases[] = {{ARRIVALS, 24, 1, 1, CPGD_COMPLEX, 3, .noise = 0.2},
                             {ARRIVALS, 16, 1, 6, CPGD_COMPLEX, 3, 0.2, .separation = 0.3},
                             {BLURS, 60, 2, 2, CPGD_REAL, 3, .noise = 0.03}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        const tally t = estimate_many(cases[k], 16, 0.01);
        assert_that(t.wrong <= 1, "case %zu: %zu wrong", k, t.wrong);
        assert_near(t.noise, 1, 0.08);
        assert_near(sqrt(t.point_squares / (double)t.points), 1, 0.35);
        assert_near(sqrt(t.entry_squares / (double)t.entries), 1, 0.25);
    }
}

static void noise_gives_atoms_about_as_often_as_was_asked(void **state)
{
    (void)state;
    for (size_t snapshots = 1; snapshots <= 8; snapshots *= 8) {
        const tally t =
            estimate_many((vectors){ARRIVALS, 12, 1, snapshots, CPGD_COMPLEX, .noise = 1}, 50, 0.3);
        assert_in_range(t.wrong, 2, 20);
    }
}

static void plain_masses_are_their_own_amplitudes(void **state)
{
    (void)state;
    vectors v = {BLURS, 40, 1, 1, CPGD_REAL, 2, .noise = 0.02};
    vectors_start(&v, 1);
    cpgd_solver *solver = vectors_solver(&v);
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    double masses[2], amplitudes[2];
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_solve(estimate, solver, &outcome));
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASS_ERRORS, 2, masses));
    assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_AMPLITUDE_ERRORS, 2, amplitudes));
    assert_int_equal(cpgd_estimate_size(estimate, CPGD_ESTIMATE_AMPLITUDES), 2);
    assert_memory_equal(masses, amplitudes, sizeof masses);
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_are_those_of_the_truth),
        cmocka_unit_test(noise_gives_atoms_about_as_often_as_was_asked),
        cmocka_unit_test(plain_masses_are_their_own_amplitudes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The table of phi: its memory, its bytes on any number of threads, and its reuse. */
#include "evaluate/table.h"
#include "search/findings.h"
#include "solver/solver.h"
#include "support/scene.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { KINDS = 3, MOST_ATOMS = 64 };

/* Sparse rows on a square, dense ones on a signed torus, and patches along a line. */
static void start(scene *s, size_t kind)
{
    static const shape shapes[KINDS] = {SQUARE, TORUS, INTERVAL};
    static const size_t sides[KINDS] = {32, 13, 600};
    *s = scene_on(shapes[kind]);
    s->kernel = kind == 1 ? WAVES : BUMPS;
    s->is_signed = kind == 1;
    s->fraction = 0.2;
    scene_set_lattice(s, sides[kind], 0.65);
    scene_start(s, kind);
}

typedef struct result {
    double objective, gap, points[2 * MOST_ATOMS], masses[MOST_ATOMS];
} result;

static const table *table_of(const scene *s)
{
    const worker *w = cpgd__caller(s->solver);
    assert_that(w->space->table && !cpgd__is_cheap(w), "the proof did not use a table");
    return w->space->table;
}

static result solve_from_zero(scene *s)
{
    result r = {0};
    cpgd_outcome outcome;
    assert_ok(cpgd_set_particles(s->solver, 0, NULL, NULL));
    assert_ok(cpgd_solve(s->solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_get_particles(s->solver, MOST_ATOMS, r.points, r.masses));
    assert_ok(cpgd_gap(s->solver, &r.gap, NULL));
    r.objective = objective_of(s->solver);
    return r;
}

/* As the allocator sees it, where it can be asked, and otherwise as the table counts it. */
static double bytes_held(const scene *s)
{
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 33
    const struct mallinfo2 heap = mallinfo2();
    if (heap.uordblks)
        return (double)(heap.uordblks + heap.hblkhd);
#endif
    return (double)table_of(s)->bytes;
}

/* One live solver is given less and less, down to nothing. */
static void the_cache_limit_bounds_memory_and_changes_no_result(void **state)
{
    (void)state;
    static scene s;
    for (size_t kind = 0; kind < KINDS; kind++) {
        start(&s, kind);
        const result wanted = solve_from_zero(&s);
        assert_near(scene_gap(&s, 4), 0, 1e-6);
        const size_t whole = table_of(&s)->bytes, limits[] = {whole / 2, whole / 5, 0};
        double held[LENGTH(limits)];
        for (size_t k = 0; k < LENGTH(limits); k++) {
            assert_ok(cpgd_set_cache_limit(s.solver, limits[k]));
            const result found = solve_from_zero(&s);
            assert_near(found.objective, wanted.objective, 1e-12 * wanted.objective);
            for (size_t i = 0; i < MOST_ATOMS; i++)
                assert_near(found.masses[i], wanted.masses[i], 1e-6);
            assert_in_range(table_of(&s)->bytes, table_of(&s)->factors ? 0 : limits[k] / 4,
                            limits[k]);
            held[k] = bytes_held(&s);
        }
        /* Each set of kept rows has room to spare for packing one more, with its slopes. */
        const size_t spare = KEPT_SETS * (s.domain.coordinates + 1) * s.features * sizeof(double);
        for (size_t k = 0; k < LENGTH(limits); k++)
            assert_true(held[k] - held[LENGTH(limits) - 1] <= (double)(limits[k] + spare));
        scene_end(&s);
    }
}

/* Under a tight limit, which blocks of rows are kept depends on the order of the threads. */
static void bytes_are_the_same_on_any_number_of_threads(void **state)
{
    (void)state;
    static const size_t threads[] = {1, 2, 5}, limits[] = {1 << 28, 1 << 17};
    static scene s;
    for (size_t e = 0; e < KINDS * LENGTH(limits); e++) {
        result results[LENGTH(threads)];
        for (size_t k = 0; k < LENGTH(threads); k++) {
            cpgd_pool *pool;
            start(&s, e % KINDS);
            assert_ok(cpgd_pool_new(threads[k], &pool));
            assert_ok(cpgd_set_pool(s.solver, pool));
            assert_ok(cpgd_set_cache_limit(s.solver, limits[e / KINDS]));
            results[k] = solve_from_zero(&s);
            assert_memory_equal(&results[k], &results[0], sizeof *results);
            assert_true(table_of(&s)->factors || table_of(&s)->block_count > 1);
            assert_true(table_of(&s)->bytes <= limits[e / KINDS]);
            cpgd_pool_free(pool);
            scene_end(&s);
        }
    }
}

/* The points at which phi is asked for, as a share of the table's nodes. */
static double share_for_a_solve(scene *s)
{
    const size_t before = s->points;
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(s->solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_near(scene_gap(s, 4), 0, 1e-6);
    return (double)(s->points - before) / (double)table_of(s)->nodes;
}

static void the_table_is_kept_across_lambda_and_data(void **state)
{
    (void)state;
    static scene s;
    for (size_t kind = 0; kind < KINDS; kind++) {
        start(&s, kind);
        assert_true(share_for_a_solve(&s) > 1);
        assert_ok(cpgd_set_lambda(s.solver, s.lambda *= 1.5));
        assert_near(share_for_a_solve(&s), 0, 0.8);
        uint64_t seed = 1;
        for (size_t k = 0; k < s.features; k++)
            s.data[k] += s.noise * normal(&seed);
        cpgd_loss_free(s.loss);
        assert_ok(cpgd_loss_squared(s.features, s.data, &s.loss));
        assert_ok(cpgd_set_loss(s.solver, s.loss));
        assert_near(share_for_a_solve(&s), 0, 0.8);
        assert_ok(cpgd_set_cache_limit(s.solver, 0));
        assert_ok(cpgd_set_lambda(s.solver, s.lambda *= 1.5));
        assert_true(share_for_a_solve(&s) > 1);
        scene_end(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_limit_bounds_memory_and_changes_no_result),
        cmocka_unit_test(bytes_are_the_same_on_any_number_of_threads),
        cmocka_unit_test(the_table_is_kept_across_lambda_and_data)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A table that passes the cache limit is held as factors. They must give the answer of its rows for
 * far fewer points, and give way to the rows where they are wrong. */
#include "support/check.h"

#include <stdatomic.h>

enum { WAVES = 150, FEATURES = 2 * WAVES, SOURCES = 6, ROOM = 64 };
enum { ROOMY = 1 << 28, ONE_PASS = 1 << 21, TWO_PASSES = 300000 }; /* cache limits */

static const double patch_centre[] = {0.21, -0.33}, patch_width = 0.008;

/* Plane waves, under a beam that is not separable, and with another pattern in a small patch. */
typedef struct sky {
    double beam, patch;
    double rates[WAVES][2], pattern[FEATURES], data[FEATURES];
    atomic_size_t points;
} sky;

static void row_at(const sky *s, const double *x, double *phi, double *slopes)
{
    const double off[] = {(x[0] - patch_centre[0]) / patch_width,
                          (x[1] - patch_centre[1]) / patch_width};
    const double bump = s->patch * exp(-fmin(dot(2, off, off), 200) / 2);
    const double gain = 1 + s->beam * x[0] * x[1];
    for (size_t k = 0; k < FEATURES; k++) {
        const double *rate = s->rates[k / 2], angle = dot(2, rate, x) + (double)(k % 2) * M_PI_2;
        const double wave = cos(angle), extra = bump * s->pattern[k];
        if (phi)
            phi[k] = gain * wave + extra;
        for (size_t a = 0; a < 2 && slopes; a++)
            slopes[a * FEATURES + k] = s->beam * x[1 - a] * wave - gain * rate[a] * sin(angle) -
                                       extra * off[a] / patch_width;
    }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    sky *s = user;
    s->points += count;
    for (size_t i = 0; i < count; i++)
        row_at(s, points + 2 * i, out + i * FEATURES, NULL);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    for (size_t i = 0; i < count; i++)
        row_at(user, points + 2 * i, NULL, out + 2 * i * FEATURES);
    return 0;
}

/* The patch's pattern is in the data without the waves of its place, so only the patch shows it. */
static void observe(sky *s)
{
    uint64_t seed = 11;
    for (size_t k = 0; k < FEATURES; k++) {
        s->rates[k / 2][k % 2] = uniform(&seed, -110, 110);
        s->pattern[k] = normal(&seed);
        s->data[k] = 0.3 * normal(&seed) + s->patch * s->pattern[k];
    }
    for (int i = 0; i < SOURCES; i++) {
        double row[FEATURES], x[] = {0.15 * i - 0.4, uniform(&seed, -0.2, 0.5)};
        row_at(s, x, row, NULL);
        for (size_t k = 0; k < FEATURES; k++)
            s->data[k] += pow(1.6, i) * row[k];
    }
}

typedef struct answer {
    double points[2 * ROOM], masses[ROOM], objective;
    size_t atoms, asked; /* the second counts the points that phi was given */
} answer;

static answer solve(sky *s, size_t cache_limit, size_t workers)
{
    const cpgd_model_ops ops = {sizeof ops, .flags = CPGD_CONCURRENT, .phi = phi,
                                .grad_phi = grad_phi};
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_pool *pool;
    assert_ok(cpgd_manifold_box(2, (double[]){-0.5, -0.5}, (double[]){0.5, 0.5}, &box));
    assert_ok(cpgd_model_custom(&ops, s, 2, FEATURES, &model));
    assert_ok(cpgd_loss_squared(FEATURES, s->data, &loss));
    assert_ok(cpgd_pool_new(workers, &pool));
    cpgd_solver *solver = solver_of(box, model, loss, 40);
    assert_ok(cpgd_set_pool(solver, pool));
    assert_ok(cpgd_set_cache_limit(solver, cache_limit));
    cpgd_outcome outcome;
    s->points = 0;
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    answer out = {.atoms = cpgd_particle_count(solver), .asked = s->points};
    out.objective = objective_of(solver);
    assert_ok(cpgd_get_particles(solver, ROOM, out.points, out.masses));
    cpgd_solver_free(solver);
    cpgd_pool_free(pool);
    return out;
}

static void assert_same_minimum(const answer *a, const answer *b)
{
    assert_int_equal(a->atoms, b->atoms);
    assert_near(a->objective, b->objective, 1e-9 * b->objective);
}

/* Kept rows ask for each node once, as the check of the factors does. Rows that are not kept would
 * ask again in each round. */
static void factors_replace_rows_that_do_not_fit(void **state)
{
    (void)state;
    for (int beam = 0; beam < 2; beam++) {
        sky s = {.beam = beam};
        observe(&s);
        const answer rows = solve(&s, ROOMY, 1), factors = solve(&s, ONE_PASS, 1);
        assert_int_equal(rows.atoms, SOURCES);
        assert_same_minimum(&factors, &rows);
        assert_true(factors.asked > rows.asked && factors.asked < rows.asked * 3 / 2);
    }
}

static void passes_and_threads_change_no_byte(void **state)
{
    (void)state;
    sky s = {0};
    observe(&s);
    const answer whole = solve(&s, ONE_PASS, 1), parts = solve(&s, TWO_PASSES, 3);
    assert_true(parts.asked > whole.asked * 5 / 4 && parts.asked < 5 * whole.asked / 2);
    assert_memory_equal(parts.points, whole.points, sizeof whole.points);
    assert_memory_equal(parts.masses, whole.masses, sizeof whole.masses);
}

static void a_patch_between_the_lines_is_not_lost(void **state)
{
    (void)state;
    sky s = {.patch = 1};
    observe(&s);
    const answer rows = solve(&s, ROOMY, 1), tight = solve(&s, ONE_PASS, 1);
    assert_true(rows.atoms > SOURCES);
    assert_same_minimum(&tight, &rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_replace_rows_that_do_not_fit),
        cmocka_unit_test(passes_and_threads_change_no_byte),
        cmocka_unit_test(a_patch_between_the_lines_is_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The batch size sets how many points a callback gets, and nothing else. */
#include "support/check.h"

#include <stdatomic.h>

enum { FEATURES = 1500, SOURCES = 100, MANY = 5000 };

typedef enum form { SPARSE_ROWS, DENSE_ROWS, ADJOINT, FORMS } form;

static atomic_size_t most_values, most_slopes; /* points in one call */
static form present;
static double signal[FEATURES];

static void note(atomic_size_t *most, size_t count)
{
    for (size_t seen = *most; seen < count && !atomic_compare_exchange_weak(most, &seen, count);)
        continue;
}

/* A bump, which for dense rows stands on a faint floor. */
static double entry(double x, size_t k, bool slope)
{
    const double t = ((double)k - x) / 3, bump = fabs(t) < 9 ? exp(-t * t / 2) : 0;
    return slope ? bump * t / 3 : bump + (present == DENSE_ROWS ? 1e-4 : 0);
}

static int rows(size_t count, const double *points, bool slope, double *out)
{
    note(slope ? &most_slopes : &most_values, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < FEATURES; k++)
            out[i * FEATURES + k] = entry(points[i], k, slope);
    return 0;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    return rows(count, points, false, out);
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    return rows(count, points, true, out);
}

static size_t near_start(double x)
{
    return (size_t)fmax(x - 30, 0);
}

static size_t near_end(double x)
{
    return (size_t)fmin(x + 30, FEATURES);
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    (void)user;
    memset(f, 0, FEATURES * sizeof *f);
    for (size_t i = 0; i < count; i++)
        for (size_t k = near_start(points[i]); k < near_end(points[i]); k++)
            f[k] += masses[i] * entry(points[i], k, false);
    return 0;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    (void)user;
    note(gradients ? &most_slopes : &most_values, count);
    for (int slope = 0; slope <= (gradients != NULL); slope++)
        for (size_t i = 0; i < count; i++) {
            double sum = 0;
            for (size_t k = near_start(points[i]); k < near_end(points[i]); k++)
                sum += g[k] * entry(points[i], k, slope);
            (slope ? gradients : values)[i] = sum;
        }
    return 0;
}

static cpgd_solver *start(size_t batch)
{
    const cpgd_model_ops by_rows = {sizeof by_rows, .phi = phi, grad_phi, .flags = CPGD_CONCURRENT};
    const cpgd_model_ops by_maps = {sizeof by_maps, .forward = forward, adjoint,
                                    .flags = CPGD_CONCURRENT};
    double points[SOURCES], masses[SOURCES];
    uint64_t seed = 1;
    for (size_t i = 0; i < SOURCES; i++) {
        points[i] = ((double)i + uniform(&seed, 0.3, 0.7)) * FEATURES / SOURCES;
        masses[i] = uniform(&seed, 1, 2);
    }
    cpgd_manifold *line;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){FEATURES}, &line));
    assert_ok(
        cpgd_model_custom(present == ADJOINT ? &by_maps : &by_rows, NULL, 1, FEATURES, &model));
    assert_ok(cpgd_model_forward(model, SOURCES, points, masses, signal));
    assert_ok(cpgd_loss_squared(FEATURES, signal, &loss));
    cpgd_solver *solver = solver_of(line, model, loss, 0.1);
    assert_ok(cpgd_set_batch_size(solver, batch));
    most_values = most_slopes = 0;
    return solver;
}

static void a_solve_gets_its_batches(void **state)
{
    (void)state;
    cpgd_pool *pool;
    assert_ok(cpgd_pool_new(3, &pool));
    for (present = 0; present < FORMS; present++) {
        const double usual = solve_and_free(start(0));
        assert_near(solve_and_free(start(3)), usual, 1e-7 * usual);
        assert_int_equal(most_values, 3);
        assert_int_equal(most_slopes, 3);
        const double alone = solve_and_free(start(600));
        assert_near(alone, usual, 1e-7 * usual);
        assert_int_equal(most_values, 600);
        assert_in_range(most_slopes, SOURCES, 600);
        cpgd_solver *solver = start(600);
        assert_ok(cpgd_set_pool(solver, pool));
        assert_true(solve_and_free(solver) == alone);
    }
    cpgd_pool_free(pool);
}

static void it_may_change_between_steps(void **state)
{
    (void)state;
    present = SPARSE_ROWS;
    const double usual = solve_and_free(start(0));
    cpgd_solver *solver = start(0);
    cpgd_outcome outcome = CPGD_RUNNING;
    for (size_t step = 0; outcome == CPGD_RUNNING; step++) {
        assert_ok(cpgd_set_batch_size(solver, step % 2 ? 7 : SIZE_MAX));
        most_values = most_slopes = 0;
        assert_ok(cpgd_step(solver, &outcome));
        assert_true(step % 2 == 0 || (most_values <= 7 && most_slopes <= 7));
    }
    assert_near(solve_and_free(solver), usual, 1e-7 * usual);
}

static void a_long_list_of_points_is_one_batch(void **state)
{
    (void)state;
    static double points[MANY], values[MANY], slopes[MANY];
    present = ADJOINT;
    cpgd_solver *solver = start(MANY);
    assert_ok(cpgd_first_variation(solver, MANY, points, values, slopes));
    assert_int_equal(most_slopes, MANY);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_solve_gets_its_batches),
                                       cmocka_unit_test(it_may_change_between_steps),
                                       cmocka_unit_test(a_long_list_of_points_is_one_batch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

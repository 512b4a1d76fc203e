/* A problem that starts from tiles must end at the same minimiser as one solved whole. */
#include "support/check.h"

enum { MOST_PIXELS = 150 * 150, SOURCES = 150 };

static double minimum(cpgd_solver *solver, size_t count, const double *start)
{
    cpgd_outcome outcome;
    double objective;
    assert_ok(cpgd_set_particles(solver, count, start, (double[]){1}));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_objective(solver, &objective));
    return objective;
}

static void compare(size_t dimension, size_t side, bool is_signed, bool has_background)
{
    static double image[MOST_PIXELS], points[2 * SOURCES], masses[SOURCES];
    const size_t shape[] = {side, side}, pixels = dimension == 1 ? side : side * side;
    const double lower[] = {0, 0}, upper[] = {(double)side, (double)side};
    uint64_t seed = side;
    for (size_t e = 0; e < dimension * SOURCES; e++) /* a third lie near the middle, a seam */
        points[e] = e % 3 ? uniform(&seed, 0, upper[0]) : upper[0] / 2 + normal(&seed);
    for (size_t i = 0; i < SOURCES; i++)
        masses[i] = uniform(&seed, 100, 300) * (is_signed && i % 2 ? -1 : 1);
    cpgd_manifold *box, *both;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    assert_ok(cpgd_manifold_box(dimension, lower, upper, &box));
    assert_ok(cpgd_manifold_signed(box, &both));
    assert_ok(cpgd_model_gaussian(dimension, shape, (double[]){0.6, 0.6}, &model));
    assert_ok(cpgd_model_forward(model, SOURCES, points, masses, image));
    for (size_t k = 0; k < pixels; k++)
        image[k] += normal(&seed) + 20 * has_background;
    assert_ok(cpgd_loss_squared(pixels, image, &loss));
    assert_ok(cpgd_solver_new(is_signed ? both : box, model, loss, 3, &solver));
    if (has_background)
        assert_ok(cpgd_add_background(solver, dimension, shape, (double[]){40, 40}));

    cpgd_outcome outcome;
    assert_ok(cpgd_step(solver, &outcome));
    assert_true(cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS) > 0); /* only tiles take any so early */
    const double tiled = minimum(solver, 0, NULL), whole = minimum(solver, 1, upper);
    assert_near(tiled, whole, 1e-8 * whole);
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(both);
    cpgd_manifold_free(box);
}

static void tiles_leave_no_seam(void **state)
{
    (void)state;
    compare(2, 150, false, false);
    compare(2, 149, true, true);
    compare(1, MOST_PIXELS, true, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiles_leave_no_seam)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

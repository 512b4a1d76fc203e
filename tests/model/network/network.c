/* The network model against its formula, and the conformance suite. */
#include "model/conformance.h"
#include "model/model.h"

static double *normals(uint64_t seed, size_t count)
{
    double *values = malloc(count * sizeof *values);
    assert_that(values, "out of memory");
    for (size_t e = 0; e < count; e++)
        values[e] = normal(&seed);
    return values;
}

static void both_conform(void **state)
{
    (void)state;
    enum { SAMPLES = 203, INPUTS = 3 };
    double *x = normals(1, (size_t)SAMPLES * INPUTS);
    model_case given = {.lower = {-2, -2, -2}, .upper = {2, 2, 2}, .seed = 2};
    assert_ok(cpgd_model_network(CPGD_SIGMOID, SAMPLES, INPUTS, x, &given.model));
    check_model(given);

    /* No kink crosses this box: the first input decides whether a unit is on. */
    for (size_t k = 0; k < SAMPLES; k++)
        x[k * INPUTS] += copysign(2, x[k * INPUTS]);
    given = (model_case){.lower = {0.9, -0.2, -0.2}, .upper = {1.1, 0.2, 0.2}, .seed = 3};
    assert_ok(cpgd_model_network(CPGD_RELU, SAMPLES, INPUTS, x, &given.model));
    check_model(given);
    free(x);
}

static void check_formula(cpgd_activation activation, size_t n, size_t d, size_t count)
{
    double *x = normals(4, n * d), *points = normals(5, count * d), *masses = normals(6, count);
    double *g = normals(7, n), *f = normals(0, n), *values = normals(0, count);
    double *gradients = normals(0, count * d);
    cpgd_model *model;
    void *work;
    assert_ok(cpgd_model_network(activation, n, d, x, &model));
    assert_ok(model->ops.workspace_new(model->user, &work));
    assert_ok(model->ops.forward(work, count, points, masses, f));
    assert_ok(model->ops.adjoint(work, count, points, g, values, gradients));
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < n; k++) {
            double z = 0;
            for (size_t c = 0; c < d; c++)
                z += points[i * d + c] * x[k * d + c];
            const double a = activation == CPGD_RELU ? fmax(z, 0) : 1 / (1 + exp(-z));
            const double slope = activation == CPGD_RELU ? z > 0 : a * (1 - a);
            f[k] -= masses[i] * a;
            values[i] -= g[k] * a;
            for (size_t c = 0; c < d; c++)
                gradients[i * d + c] -= g[k] * slope * x[k * d + c];
        }
        assert_near(values[i], 0, 1e-10);
        for (size_t c = 0; c < d; c++)
            assert_near(gradients[i * d + c], 0, 1e-10);
    }
    for (size_t k = 0; k < n; k++)
        assert_near(f[k], 0, 1e-10);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
    double *arrays[] = {x, points, masses, g, f, values, gradients};
    for (size_t a = 0; a < LENGTH(arrays); a++)
        free(arrays[a]);
}

static void tiles_match_the_formula(void **state)
{
    (void)state;
    for (cpgd_activation activation = CPGD_RELU; activation <= CPGD_SIGMOID; activation++) {
        check_formula(activation, 1, 1, 1);
        check_formula(activation, 77, 37, 130);
        check_formula(activation, 33, 48, 515);
        check_formula(activation, 2051, 33, 515); /* two tiles each way */
        for (size_t few = 2; few <= 4; few++)     /* each remainder of inputs and of units */
            check_formula(activation, 531, few * few, few + 3);
        check_formula(activation, 17, 32, 4);
    }
}

/* Through a solver, so that the samples come in ranges. */
static void check_fields(cpgd_activation activation, size_t n, size_t d, size_t count)
{
    enum { FIELDS = 5 };
    const size_t width = FIELDS * n + count * (d + 1);
    double *x = normals(4, n * d), *points = normals(5, count * d), *y = normals(6, FIELDS * n);
    double *amplitudes = normals(7, count * FIELDS), *results = normals(0, 2 * width);
    for (size_t e = 0; e < count * d; e++)
        points[e] = fmod(points[e], 1);
    double *upper = normals(0, 2 * d), *lower = upper + d;
    for (size_t c = 0; c < 2 * d; c++)
        upper[c] = c < d ? 1 : -1;
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_box(d, lower, upper, &box));
    assert_ok(cpgd_model_network(activation, n, d, x, &model));
    assert_ok(cpgd_loss_squared(FIELDS * n, y, &loss));
    for (double *out = results; out < results + 2 * width; out += width) {
        cpgd_solver *solver;
        double *values = out + FIELDS * n;
        assert_ok(cpgd_solver_with_amplitudes(box, model, 1, FIELDS, CPGD_REAL, loss, 1, &solver));
        assert_ok(cpgd_set_amplitudes(solver, count, points, amplitudes));
        assert_ok(cpgd_get_fit(solver, FIELDS * n, out));
        assert_ok(cpgd_first_variation(solver, count, points, values, values + count));
        cpgd_solver_free(solver);
        model->forward_fields = NULL;
        model->adjoint_fields = NULL;
    }
    for (size_t e = 0; e < width; e++)
        assert_near(results[e], results[width + e], 1e-9 * (1 + fabs(results[e])));
    cpgd_manifold_free(box);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    double *arrays[] = {x, points, y, amplitudes, results, upper};
    for (size_t a = 0; a < LENGTH(arrays); a++)
        free(arrays[a]);
}

static void all_fields_at_once_match_one_at_a_time(void **state)
{
    (void)state;
    for (cpgd_activation activation = CPGD_RELU; activation <= CPGD_SIGMOID; activation++) {
        check_fields(activation, 1, 1, 1);
        check_fields(activation, 2101, 7, 6);
        check_fields(activation, 531, 37, 70);
    }
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double x[] = {1, NAN};
    cpgd_model *model;
    assert_refused(cpgd_model_network(2, 1, 1, x, &model), "activation");
    assert_refused(cpgd_model_network(CPGD_RELU, 0, 1, x, &model), "samples");
    assert_refused(cpgd_model_network(CPGD_RELU, 1, SIZE_MAX, x, &model), "inputs");
    assert_refused(cpgd_model_network(CPGD_RELU, 1, 1, NULL, &model), "NULL");
    assert_refused(cpgd_model_network(CPGD_RELU, 1, 2, x, &model), "x[1]");
    assert_null(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_conform),
                                       cmocka_unit_test(tiles_match_the_formula),
                                       cmocka_unit_test(all_fields_at_once_match_one_at_a_time),
                                       cmocka_unit_test(bad_arguments_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

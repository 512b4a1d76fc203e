/* Zonal kernels against their formulas, and through the suite that all models pass. */
#include "model/conformance.h"

static int quartic(void *user, size_t count, const double *cosines, double *values, double *slopes)
{
    for (size_t k = 0; k < count; k++) {
        values[k] = pow(cosines[k], 4);
        slopes[k] = 4 * pow(cosines[k], 3);
    }
    return *(int *)user;
}

static void count_destruction(void *user)
{
    ++*(int *)user;
}

static void zonal_kernels_conform(void **state)
{
    (void)state;
    enum { DIRECTIONS = 31 };
    uint64_t seed = 4;
    double directions[DIRECTIONS][3], b[DIRECTIONS], f[DIRECTIONS];
    for (size_t k = 0; k < DIRECTIONS; k++) {
        b[k] = (double)(k % 3) * 1000;
        for (size_t c = 0; c < 3; c++)
            directions[k][c] = normal(&seed);
    }
    int code = 0;
    const cpgd_zonal_ops ops = {sizeof ops, count_destruction, quartic, 0};
    model_case own = {.lower = {-0.55, -0.55, -0.55}, .upper = {0.55, 0.55, 0.55}}, fibre = own;
    assert_ok(cpgd_model_zonal(&ops, &code, 3, DIRECTIONS, *directions, &own.model));
    const double x[] = {0, 0, -1}, mass = 1, *u = directions[1];
    code = -1;
    assert_fails(cpgd_model_forward(own.model, 1, x, &mass, f), CPGD_ERROR_CALLBACK,
                 "zonal profile");
    code = 0;
    check_model(own);
    assert_int_equal(code, 1);
    directions[0][0] = NAN;
    assert_refused(cpgd_model_zonal(&ops, &code, 3, DIRECTIONS, *directions, &own.model),
                   "Direction 0");
    assert_int_equal(code, 1);
    assert_ok(cpgd_model_fibre(DIRECTIONS, b, *directions, 1.7e-3, 0.3e-3, &fibre.model));
    assert_ok(cpgd_model_forward(fibre.model, 1, x, &mass, f));
    assert_near(f[0], 1, 0);
    assert_near(f[1], exp(-0.3 - 1.4 * u[2] * u[2] / (u[0] * u[0] + u[1] * u[1] + u[2] * u[2])),
                1e-15);
    check_model(fibre);
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double good[] = {1, 2, 3};
    cpgd_model *model;
    cpgd_manifold *manifold;
    assert_refused(cpgd_manifold_axes(0, &manifold), "dimension");
    assert_refused(cpgd_model_fibre(1, good, good, 1, 2, &model), "diffusivities");
    assert_refused(cpgd_model_fibre(1, (double[]){1000}, good, 1.7, 0.3, &model), "units");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zonal_kernels_conform),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

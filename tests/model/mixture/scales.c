/* A mixture's scan where widths span decades, against the plain sum of its adjoint. */
#include "model/model.h"
#include "support/check.h"

enum { N = 300, NODES = 3000 };

static void check_scan(cpgd_mixture *mixture, double low, double high, uint64_t *seed)
{
    cpgd_model *model;
    assert_ok(cpgd_mixture_parts(mixture, NULL, &model, NULL));
    static double g[N], nodes[NODES], scanned[NODES], summed[NODES];
    for (size_t k = 0; k < N; k++)
        g[k] = uniform(seed, -1, 1);
    for (size_t j = 0; j < NODES; j++)
        nodes[j] = low + (high - low) * pow((double)j / NODES, 2);
    assert_ok(cpgd_mixture_points(mixture, NODES, nodes, nodes));
    void *work;
    assert_ok(model->ops.workspace_new(model->user, &work));
    assert_ok(model->ops.scan_start(work, g));
    assert_ok(model->ops.scan(work, g, &(size_t){NODES}, &(const double *){nodes}, scanned));
    assert_ok(model->ops.adjoint(work, NODES, nodes, g, summed, NULL));
    for (size_t j = 0; j < NODES; j++)
        assert_near(scanned[j], summed[j], 1e-11);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
    cpgd_mixture_free(mixture);
}

static void wide_and_narrow_samples_add_up(void **state)
{
    (void)state;
    uint64_t seed = 1;
    double values[N], scales[N];
    cpgd_mixture *mixture;
    for (size_t k = 0; k < N; k++) {
        scales[k] = pow(10, uniform(&seed, -2, 2));
        values[k] = normal(&seed) * hypot(2, scales[k]);
    }
    assert_ok(cpgd_mixture_gaussian(N, values, scales, NULL, &mixture));
    check_scan(mixture, -3, 40, &seed);
    for (size_t k = 0; k < N; k++) {
        scales[k] = floor(pow(10, uniform(&seed, 0, 5)));
        values[k] = floor(uniform(&seed, 0, scales[k] + 1));
    }
    assert_ok(cpgd_mixture_binomial(N, values, scales, NULL, &mixture));
    check_scan(mixture, 0, 1, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(wide_and_narrow_samples_add_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

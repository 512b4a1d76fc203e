/* Sinusoids against their formulas, and through the suite that all models pass. */
#include "model/sinusoid/sinusoid.h"
#include "model/conformance.h"

enum { N = 700 };

static double times[N];

static void draw_times(uint64_t seed, size_t count, double span)
{
    for (size_t k = 0; k < count; k++) /* unsorted, lopsided and far from 0 */
        times[k] = 5e4 + span * pow(uniform(&seed, 0, 1), 2);
}

static void sinusoids_conform(void **state)
{
    (void)state;
    const size_t counts[] = {1, 37, N};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        model_case real = {.lower = {0.1, 0}, .upper = {0.6, 2 * M_PI}, .seed = i};
        model_case both = {.lower = {-0.4, 0}, .upper = {0.2, 2 * M_PI}, .seed = i};
        draw_times(i, counts[i], 40);
        assert_ok(cpgd_model_sinusoid(counts[i], times, 0.1, 0.6, &real.model));
        assert_ok(cpgd_model_complex_sinusoid(counts[i], times, -0.4, 0.2, &both.model));
        check_model(real);
        check_model(both);
    }
    model_case outside = {.lower = {0.1, 0}, .upper = {0.6, 2 * M_PI}};
    assert_ok(cpgd_model_sinusoid(N, times, 0.3, 0.3, &outside.model));
    check_model(outside);
}

/* With a gap longer than a tile, missing samples and repeated ones. */
static void evenly_sampled_sinusoids_conform(void **state)
{
    (void)state;
    for (size_t k = 0, node = 0; k < N; k++) {
        node += k == 300 ? 900 : k % 7 == 0 ? 2 : k % 11 != 0;
        times[k] = 5e4 + (double)node / 64;
    }
    model_case even = {.lower = {0.1, 0}, .upper = {0.6, 2 * M_PI}};
    assert_ok(cpgd_model_sinusoid(N, times, 0.1, 0.6, &even.model));
    check_model(even);
}

/* So many atoms go through transforms. */
static void transforms_agree_with_plain_sums(void **state)
{
    (void)state;
    enum { ATOMS = 150, OUTPUTS = N + 7 * ATOMS };
    uint64_t seed = 5;
    double points[ATOMS][2], masses[ATOMS], g[N], out[2][OUTPUTS];
    draw_times(seed, N, 400);
    for (size_t k = 0; k < N; k++)
        g[k] = normal(&seed);
    for (size_t i = 0; i < ATOMS; i++) {
        points[i][0] = i ? uniform(&seed, 0.1, 0.6) : 0.6;
        points[i][1] = uniform(&seed, 0, 2 * M_PI);
        masses[i] = uniform(&seed, 0, 1);
    }
    for (size_t whole = 0; whole < 2; whole++) {
        cpgd_model *model;
        void *work;
        double *own = out[whole] + N;
        assert_ok(cpgd__sinusoid_model(1, N, times, 0.1, 0.6, whole, &model));
        assert_int_equal(model->ops.select == NULL, whole);
        assert_ok(model->ops.workspace_new(model->user, &work));
        assert_ok(model->ops.forward(work, ATOMS, *points, masses, out[whole]));
        assert_ok(model->ops.adjoint(work, ATOMS, *points, g, own, own + ATOMS));
        assert_ok(model->ops.hessian(work, ATOMS, *points, g, own + 3 * ATOMS));
        model->ops.workspace_free(work);
        cpgd_model_free(model);
    }
    for (size_t e = 0; e < OUTPUTS; e++) /* each derivative in frequency gains up to 2 pi span */
        assert_near(out[1][e], out[0][e], e < N + ATOMS ? 1e-10 : e < N + 3 * ATOMS ? 1e-7 : 1e-4);
}

static void sinusoids_follow_their_formula(void **state)
{
    (void)state;
    draw_times(1, N, 1e3);
    const double point[] = {0.73, 2.1}, mass = 1.5, epoch = cpgd_sinusoid_epoch(N, times);
    double f[N], z[N][2], mean = 0;
    cpgd_model *real, *both;
    assert_ok(cpgd_model_sinusoid(N, times, 0, 1, &real));
    assert_ok(cpgd_model_complex_sinusoid(N, times, 0, 1, &both));
    assert_ok(cpgd_model_forward(real, 1, point, &mass, f));
    assert_ok(cpgd_model_forward(both, 1, point, &mass, *z));
    for (size_t k = 0; k < N; k++) {
        const double angle = 2 * M_PI * point[0] * (times[k] - epoch) + point[1];
        assert_near(f[k], mass * cos(angle), 3e-12);
        assert_near(z[k][0], mass * cos(angle), 3e-12);
        assert_near(z[k][1], mass * sin(angle), 3e-12);
        mean += times[k] / N;
    }
    assert_near(epoch, mean, 1e-8);
    cpgd_model_free(real);
    cpgd_model_free(both);
}

/* One sample at an end of the span is the worst case, since its error cannot average out. The
 * spans give FFTs with each last factor. */
static void the_fast_scan_is_within_its_stated_error(void **state)
{
    (void)state;
    const double spans[] = {0.1, 20, 35, 50, 65, 80, 2037, 1e5};
    for (size_t s = 0; s < LENGTH(spans); s++) {
        enum { NODES = 301 };
        const double ends[] = {0, spans[s] / 3, spans[s]}, g[] = {0, 0, 1}, phases[] = {0, 2};
        double frequencies[NODES], values[NODES][2], derivatives[2], error;
        for (size_t j = 0; j < NODES; j++)
            frequencies[j] = 0.2 + pow((double)j / (NODES - 1), 1.01);
        cpgd_model *model;
        void *work;
        assert_ok(cpgd_model_sinusoid(3, ends, 0.2, 1.2, &model));
        assert_ok(model->ops.workspace_new(model->user, &work));
        assert_ok(model->ops.scan_start(work, g));
        assert_ok(model->ops.scan(work, g, (size_t[]){NODES, 2},
                                  (const double *[]){frequencies, phases}, *values));
        assert_ok(model->ops.bound(work, g, 1, (double[]){0.2, 0}, (double[]){1.2, 2}, derivatives,
                                   &error));
        const double time = spans[s] - cpgd_sinusoid_epoch(3, ends), rounding = 4e-15 * spans[s];
        for (size_t e = 0; e < 2 * NODES; e++)
            assert_near(values[e / 2][e % 2],
                        cos(2 * M_PI * frequencies[e / 2] * time + phases[e % 2]),
                        error + rounding);
        model->ops.workspace_free(work);
        cpgd_model_free(model);
    }
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double good[] = {1, 2, 3}, nan[] = {1, NAN, 3};
    cpgd_model *model;
    cpgd_manifold *manifold;
    assert_refused(cpgd_model_sinusoid(0, good, 0, 1, &model), "samples");
    assert_refused(cpgd_model_sinusoid(3, nan, 0, 1, &model), "times[1]");
    assert_refused(cpgd_model_sinusoid(3, good, 0, 5e11, &model), "1e+12 resolution cells");
    assert_refused(cpgd_model_complex_sinusoid(3, good, 1e13, 1e13, &model), "cycles");
    assert_refused(cpgd_manifold_sinusoid(2, 1, &manifold), "in order");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sinusoids_conform),
        cmocka_unit_test(evenly_sampled_sinusoids_conform),
        cmocka_unit_test(transforms_agree_with_plain_sums),
        cmocka_unit_test(sinusoids_follow_their_formula),
        cmocka_unit_test(the_fast_scan_is_within_its_stated_error),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

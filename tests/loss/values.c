/* The losses against their formulas, and what they say to bad arguments and bad callbacks. */
#include "loss/loss.h"
#include "support/check.h"

static double value_at(const cpgd_loss *loss, size_t k, double f)
{
    double value, slope;
    assert_ok(cpgd__loss_evaluate(loss, k, 1, &f, &value, &slope));
    return value;
}

static void poisson_is_a_deviance(void **state)
{
    (void)state;
    const double counts[] = {7, 1e4, 0, -1.5, -40}, background[] = {2, 0, 0, 0, 0};
    for (int variance = 0; variance <= 2; variance += 2) {
        cpgd_loss *loss;
        assert_ok(cpgd_loss_poisson(LENGTH(counts), counts, background, variance, &loss));
        const double y = 7 + variance, m = 3 + 2 + variance;
        assert_near(value_at(loss, 0, 3), m - y - y * log(m / y), 1e-14);
        assert_near(value_at(loss, 4, 9) - value_at(loss, 4, 5), 4, 1e-14);
        for (size_t k = 0; k < LENGTH(counts); k++) {
            const double best = fmax(counts[k], -variance) - background[k];
            assert_near(value_at(loss, k, best), 0, 1e-15);
            for (int power = -3; power < 12; power++) {
                assert_true(value_at(loss, k, best + pow(10, power)) > 0);
                assert_true(value_at(loss, k, best - pow(10, power)) > 0);
            }
        }
        cpgd_loss_free(loss);
    }
}

static void logistic_holds_at_the_extremes(void **state)
{
    (void)state;
    cpgd_loss *loss;
    assert_ok(cpgd_loss_logistic(3, (double[]){0, 1, 0.25}, &loss));
    assert_near(value_at(loss, 2, 0.7), log(1 + exp(0.7)) - 0.25 * 0.7, 1e-15);
    assert_near(value_at(loss, 0, 1e5), 1e5, 0);
    assert_near(value_at(loss, 1, -1e5), 1e5, 0);
    assert_near(value_at(loss, 1, 50), exp(-50), 1e-14 * exp(-50));
    cpgd_loss_free(loss);
}

static void log_likelihood_rejects_a_zero_density_unless_masked(void **state)
{
    (void)state;
    cpgd_loss *loss, *masked;
    double value, g[3];
    assert_ok(cpgd_loss_log_likelihood(3, (double[]){3, 1, 0}, &loss));
    assert_ok(cpgd_loss_weighted(loss, (double[]){2, 0, 1}, &masked));
    assert_ok(cpgd__loss_evaluate(loss, 0, 3, (double[]){0.5, 3, -1}, &value, g));
    assert_near(value, -0.75 * log(0.5) - 0.25 * log(3), 1e-15);
    for (int f = -1; f <= 0; f++) {
        assert_int_equal(cpgd__loss_evaluate(loss, 0, 3, (double[]){1, f, 1}, &value, g),
                         INFEASIBLE);
        assert_ok(cpgd__loss_evaluate(masked, 0, 3, (double[]){2, f, 1}, &value, g));
        assert_near(value, -1.5 * log(2), 1e-15);
    }
    cpgd_loss_free(loss);
    cpgd_loss_free(masked);
}

#define assert_no_loss(call, words)                                                                \
    do {                                                                                           \
        loss = (cpgd_loss *)&loss;                                                                 \
        assert_refused(call, words);                                                               \
        assert_null(loss);                                                                         \
    } while (0)

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double good[] = {1, 0}, nan[] = {1, NAN}, negative[] = {1, -1}, zero[] = {0, 0};
    cpgd_loss *loss, *base;
    assert_no_loss(cpgd_loss_squared(0, good, &loss), "features");
    assert_no_loss(cpgd_loss_squared(2, nan, &loss), "target[1]");
    assert_no_loss(cpgd_loss_poisson(SIZE_MAX, good, NULL, 0, &loss), "features");
    assert_no_loss(cpgd_loss_poisson(2, NULL, NULL, 0, &loss), "counts");
    assert_no_loss(cpgd_loss_poisson(2, good, nan, 0, &loss), "background[1]");
    assert_no_loss(cpgd_loss_poisson(2, good, NULL, -1, &loss), "read_variance");
    assert_no_loss(cpgd_loss_logistic(2, negative, &loss), "labels[1]");
    assert_no_loss(cpgd_loss_logistic(2, nan, &loss), "labels[1]");
    assert_no_loss(cpgd_loss_log_likelihood(2, negative, &loss), "counts[1]");
    assert_no_loss(cpgd_loss_log_likelihood(2, zero, &loss), "sum of `counts`");
    assert_no_loss(cpgd_loss_weighted(NULL, good, &loss), "base");
    assert_refused(cpgd_loss_logistic(2, good, NULL), "out");
    const cpgd_loss_ops empty = {.struct_size = sizeof empty};
    assert_no_loss(cpgd_loss_custom(&empty, NULL, 2, &loss), "pointwise");
    assert_ok(cpgd_loss_squared(2, good, &base));
    assert_no_loss(cpgd_loss_weighted(base, negative, &loss), "weights[1]");
    cpgd_loss_free(base);
}

typedef struct fault {
    int code;
    bool writes;
    double output;
    cpgd_status wanted;
} fault;

static int faulty(void *user, const double *f, double *out)
{
    (void)f;
    const fault *plan = user;
    if (plan->writes)
        *out = plan->output;
    return plan->code;
}

static int sound(void *user, const double *f, double *out)
{
    (void)user;
    *out = *f;
    return 0;
}

static int faulty_slopes(void *user, size_t first, size_t length, const double *f, double *values,
                         double *slopes, double *curvatures)
{
    (void)first;
    (void)length;
    sound(user, f, curvatures ? curvatures : values);
    sound(user, f, values);
    return faulty(user, f, slopes);
}

static void failing_callbacks_are_named(void **state)
{
    (void)state;
    fault faults[] = {{1, true, 1, REJECTED},
                      {-1, true, 1, CPGD_ERROR_CALLBACK},
                      {0, true, NAN, CPGD_ERROR_NUMERIC},
                      {0, false, 0, CPGD_ERROR_NUMERIC}};
    const size_t size = sizeof(cpgd_loss_ops);
    const cpgd_loss_ops tables[] = {
        {.struct_size = size, .value = faulty, .gradient = sound},
        {.struct_size = size, .value = sound, .gradient = faulty},
        {.struct_size = size, .value = sound, .gradient = sound, .curvature = faulty},
        {.struct_size = size, .pointwise = faulty_slopes}};
    const char *names[] = {"loss's value", "loss's gradient", "loss's curvature", "loss's"};
    arena scratch = {0};
    for (size_t t = 0; t < LENGTH(tables); t++)
        for (size_t i = 0; i < LENGTH(faults); i++) {
            cpgd_loss *loss;
            double f = 1, value, g, h;
            bool diagonal;
            assert_ok(cpgd_loss_custom(&tables[t], &faults[i], 1, &loss));
            cpgd_status status = cpgd__loss_evaluate(loss, 0, 1, &f, &value, &g);
            if (status == CPGD_OK)
                status = cpgd__loss_curvature(loss, &scratch, &f, &g, &h, &diagonal);
            assert_fails(status, faults[i].wanted, names[t]);
            cpgd_loss_free(loss);
        }
    cpgd__arena_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poisson_is_a_deviance),
        cmocka_unit_test(logistic_holds_at_the_extremes),
        cmocka_unit_test(log_likelihood_rejects_a_zero_density_unless_masked),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(failing_callbacks_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Mixtures against their formulas, and through the suite that all models pass. */
#include "model/conformance.h"
#include "model/model.h"

enum { N = 700 };

static void check_between(const cpgd_mixture *mixture, double low, double high)
{
    model_case given = {0};
    assert_ok(cpgd_mixture_points(mixture, 1, &low, given.lower));
    assert_ok(cpgd_mixture_points(mixture, 1, &high, given.upper));
    assert_ok(cpgd_mixture_parts(mixture, NULL, &given.model, NULL));
    check_model(given);
}

static void check_mixture(cpgd_mixture *mixture)
{
    check_between(mixture, -1e300, 1e300);
    cpgd_mixture_free(mixture);
}

/* Across a precise sample, and from where the coordinate leaves it to the end. */
static void check_around(cpgd_mixture *mixture, double location, double width)
{
    check_between(mixture, location - 4 * width, location + 8 * width);
    check_between(mixture, location + 0.1, 1e300);
    cpgd_mixture_free(mixture);
}

static void mixtures_conform(void **state)
{
    (void)state;
    uint64_t seed = 2;
    double values[N], scales[N];
    cpgd_mixture *mixture;
    for (size_t k = 0; k < N; k++) { /* close enough together to be scanned by bins */
        values[k] = uniform(&seed, -2, 2);
        scales[k] = uniform(&seed, 1, 1.4);
    }
    assert_ok(cpgd_mixture_gaussian(N, values, scales, NULL, &mixture));
    check_mixture(mixture);
    for (int wide = 0; wide < 2; wide++) {
        for (size_t k = 0; k < N; k++) {
            values[k] = uniform(&seed, -1, 1) * (wide ? 100 : 4);
            scales[k] = uniform(&seed, 0.5, 1.5);
        }
        assert_ok(cpgd_mixture_gaussian(N, values, scales, NULL, &mixture));
        check_mixture(mixture);
        for (size_t k = 0; k < N; k++)
            values[k] = floor(uniform(&seed, 0, wide ? 12000 : 9));
        assert_ok(cpgd_mixture_poisson(N, values, NULL, &mixture));
        check_mixture(mixture);
        for (size_t k = 0; k < N; k++) {
            scales[k] = floor(uniform(&seed, wide ? 5000 : 1, wide ? 10000 : 12));
            values[k] = floor(uniform(&seed, 0, scales[k] + 1));
        }
        assert_ok(cpgd_mixture_binomial(N, values, scales, NULL, &mixture));
        check_mixture(mixture);
        assert_ok(cpgd_mixture_poisson_exposed(N, values, scales, NULL, &mixture));
        check_mixture(mixture);
    }
}

static void mixtures_with_precise_samples_conform(void **state)
{
    (void)state;
    const double means[] = {-1, -1.5, -2, 0.5, 2}, errors[] = {1e-11, 1e-5, 1, 1.4, 1};
    const double events[] = {2.5e7, 0, 1, 4, 9}, trials[] = {1e8, 1e6, 7, 12, 9};
    cpgd_mixture *mixture;
    assert_ok(cpgd_mixture_gaussian(LENGTH(means), means, errors, NULL, &mixture));
    check_around(mixture, -1, 1e-11);
    assert_ok(cpgd_mixture_binomial(LENGTH(events), events, trials, NULL, &mixture));
    check_around(mixture, 0.25, 5e-5);
    assert_ok(cpgd_mixture_poisson_exposed(LENGTH(events), events, trials, NULL, &mixture));
    check_around(mixture, 0.25, 5e-5);
}

/* With counts 0, 1 and 2, phi is exp(-x^2) times 1, e x^2 and e^2 x^4 / 4. */
static void poisson_derivatives_hold_on_the_boundary(void **state)
{
    (void)state;
    cpgd_mixture *mixture;
    cpgd_model *model;
    void *work;
    assert_ok(cpgd_mixture_poisson(3, (double[]){2, 0, 1}, NULL, &mixture));
    assert_ok(cpgd_mixture_parts(mixture, NULL, &model, NULL));
    assert_ok(model->ops.workspace_new(model->user, &work));
    const double zero = 0, g[] = {3, 5, 7};
    double value, slope, bend;
    assert_ok(model->ops.adjoint(work, 1, &zero, g, &value, &slope));
    assert_ok(model->ops.hessian(work, 1, &zero, g, &bend));
    assert_near(value, 3, 1e-15);
    assert_near(slope, 0, 1e-15);
    assert_near(bend, -2 * 3 + 2 * M_E * 5, 1e-11);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
    cpgd_mixture_free(mixture);
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double good[] = {1, 2, 3}, nan[] = {1, NAN, 3}, zero[] = {1, 0, 1}, half[] = {1, 0.5, 1};
    cpgd_mixture *mixture;
    assert_refused(cpgd_mixture_gaussian(3, nan, good, NULL, &mixture), "values[1]");
    assert_refused(cpgd_mixture_gaussian(3, good, zero, NULL, &mixture), "errors[1]");
    assert_refused(cpgd_mixture_gaussian(1, good, (double[]){INFINITY}, NULL, &mixture),
                   "errors[0]");
    assert_refused(cpgd_mixture_gaussian(3, good, (double[]){1, 1e-19, 1}, NULL, &mixture),
                   "range");
    assert_refused(cpgd_mixture_poisson_exposed(3, good, zero, NULL, &mixture), "exposures[1]");
    assert_refused(cpgd_mixture_gaussian(3, good, NULL, NULL, &mixture), "errors");
    assert_refused(cpgd_mixture_poisson(3, half, NULL, &mixture), "whole number");
    assert_refused(cpgd_mixture_poisson(3, good, nan, &mixture), "counts[1]");
    assert_refused(cpgd_mixture_binomial(3, zero, zero, NULL, &mixture), "trials[1]");
    assert_refused(cpgd_mixture_binomial(2, good + 1, good, NULL, &mixture),
                   "more than its 1 trials");
    assert_null(mixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixtures_conform),
        cmocka_unit_test(mixtures_with_precise_samples_conform),
        cmocka_unit_test(poisson_derivatives_hold_on_the_boundary),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

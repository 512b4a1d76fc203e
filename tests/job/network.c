/* Training and prediction, judged on rows that the learner has not seen. */
#include "support/check.h"

enum { ROWS = 100, UNSEEN = 500, INPUTS = 4 };

typedef struct data {
    double x[ROWS + UNSEEN][INPUTS], y[ROWS + UNSEEN];
} data;

typedef double law(double a, double b, double noise);

/* Two inputs in odd units, a copy of the first, and a constant. */
static data simulate(law *target)
{
    data d;
    uint64_t seed = 1;
    for (size_t k = 0; k < ROWS + UNSEEN; k++) {
        const double a = normal(&seed), b = normal(&seed);
        memcpy(d.x[k], (double[]){1e9 + a, 1e-7 * b, -2 * a, 0.1}, sizeof d.x[k]);
        d.y[k] = target(a, b, normal(&seed));
    }
    return d;
}

static cpgd_predictor *train(cpgd_activation activation, cpgd_goal goal, size_t rows, const data *d)
{
    cpgd_learner *learner;
    cpgd_predictor *predictor;
    cpgd_outcome outcome;
    double fit[ROWS], predictions[ROWS];
    assert_ok(cpgd_learner_new(activation, goal, rows, INPUTS, d->x[0], d->y, &learner));
    assert_ok(cpgd_learner_choose_lambda(learner, &outcome));
    assert_int_equal(outcome, CPGD_STATIONARY);
    assert_ok(cpgd_set_tolerance(cpgd_learner_solver(learner), 1e-3));
    assert_ok(cpgd_solve(cpgd_learner_solver(learner), &outcome));
    assert_in_range(outcome, CPGD_OPTIMAL, CPGD_STATIONARY);
    assert_ok(cpgd_learner_predictor(learner, &predictor));
    assert_ok(cpgd_get_fit(cpgd_learner_solver(learner), ROWS, fit));
    assert_ok(cpgd_predict(predictor, rows, d->x[0], predictions));
    for (size_t k = 0; k < rows; k++)
        assert_near(predictions[k], goal == CPGD_REGRESSION ? fit[k] : 1 / (1 + exp(-fit[k])),
                    1e-6);
    cpgd_learner_free(learner);
    return predictor;
}

static double unseen_error(cpgd_activation activation, cpgd_goal goal, law *target)
{
    const data d = simulate(target);
    cpgd_predictor *predictor = train(activation, goal, ROWS, &d);
    double predictions[UNSEEN], squares = 0;
    assert_ok(cpgd_predict(predictor, UNSEEN, d.x[ROWS], predictions));
    for (size_t k = 0; k < UNSEEN; k++)
        squares += pow(predictions[k] - d.y[ROWS + k], 2);
    cpgd_predictor_free(predictor);
    return sqrt(squares / UNSEEN);
}

static double crease(double a, double b, double noise)
{
    return fabs(a) + b + 0.2 * noise;
}

static double nothing(double a, double b, double noise)
{
    (void)a, (void)b;
    return noise;
}

static double band(double a, double b, double noise)
{
    (void)b;
    return fabs(a) + 0.1 * noise < 0.7;
}

static double separable(double a, double b, double noise)
{
    (void)noise;
    return a > b;
}

static double constant(double a, double b, double noise)
{
    (void)a, (void)b, (void)noise;
    return 42;
}

/* A linear fit leaves 0.63 of the crease, and no linear rule beats 0.5 on the band. */
static void errors_come_near_the_noise(void **state)
{
    (void)state;
    assert_near(unseen_error(CPGD_RELU, CPGD_REGRESSION, crease), 0.2, 0.04);
    assert_near(unseen_error(CPGD_SIGMOID, CPGD_REGRESSION, crease), 0.2, 0.08);
    assert_near(unseen_error(CPGD_RELU, CPGD_REGRESSION, nothing), 1, 0.08);
    assert_near(unseen_error(CPGD_RELU, CPGD_REGRESSION, constant), 0, 1e-12);
    assert_near(unseen_error(CPGD_RELU, CPGD_CLASSIFICATION, band), 0, 0.25);
}

/* No unit helps on held-out rows until lambda has fallen by a decade or two. */
static void learns_a_quick_oscillation(void **state)
{
    (void)state;
    enum { COUNT = 250 };
    double x[COUNT], y[COUNT], fit[COUNT], squares = 0;
    uint64_t seed = 1;
    for (size_t k = 0; k < COUNT; k++) {
        x[k] = uniform(&seed, 0, 1);
        y[k] = sin(50 * x[k]) + 0.2 * normal(&seed);
    }
    cpgd_learner *learner;
    cpgd_outcome outcome;
    assert_ok(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, COUNT, 1, x, y, &learner));
    assert_ok(cpgd_learner_choose_lambda(learner, &outcome));
    assert_ok(cpgd_solve(cpgd_learner_solver(learner), &outcome));
    assert_ok(cpgd_get_fit(cpgd_learner_solver(learner), COUNT, fit));
    for (size_t k = 0; k < COUNT; k++)
        squares += pow(fit[k] - sin(50 * x[k]), 2);
    assert_near(sqrt(squares / COUNT), 0, 0.14);
    cpgd_learner_free(learner);
}

/* With the labels as given, R would fall towards 0 as the linear term grew without end. */
static void separable_classes_keep_some_doubt(void **state)
{
    (void)state;
    const data d = simulate(separable);
    double fit[ROWS];
    cpgd_learner *learner;
    assert_ok(
        cpgd_learner_new(CPGD_RELU, CPGD_CLASSIFICATION, ROWS, INPUTS, d.x[0], d.y, &learner));
    assert_ok(cpgd_get_fit(cpgd_learner_solver(learner), ROWS, fit));
    size_t right = 0;
    for (size_t k = 0; k < ROWS; k++) {
        assert_near(fit[k], 0, 30);
        right += (fit[k] > 0) == (d.y[k] == 1);
    }
    assert_in_range(right, ROWS - 5, ROWS);
    cpgd_learner_free(learner);
}

static void a_few_rows_are_enough(void **state)
{
    (void)state;
    const data d = simulate(crease);
    for (size_t rows = 1; rows <= 6; rows++) {
        cpgd_predictor *predictor = train(CPGD_RELU, CPGD_REGRESSION, rows, &d);
        double prediction;
        assert_ok(cpgd_predict(predictor, 1, d.x[ROWS], &prediction));
        assert_near(prediction, d.y[0], rows == 1 ? 1e-14 : 10);
        cpgd_predictor_free(predictor);
    }
}

static int cancel_late(void *user, size_t step, double objective, double gap)
{
    (void)step, (void)objective, (void)gap;
    return cpgd_learner_path_length(user) == 5;
}

static void cancelling_keeps_the_best_so_far(void **state)
{
    (void)state;
    const data d = simulate(crease);
    double lambdas[5], losses[5];
    cpgd_learner *learner;
    cpgd_outcome outcome;
    assert_ok(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, ROWS, INPUTS, d.x[0], d.y, &learner));
    cpgd_solver *solver = cpgd_learner_solver(learner);
    assert_ok(cpgd_set_progress(solver, cancel_late, learner));
    assert_ok(cpgd_learner_choose_lambda(learner, &outcome));
    assert_int_equal(outcome, CPGD_CANCELLED);
    assert_int_equal(cpgd_learner_path_length(learner), 5);
    assert_refused(cpgd_learner_path(learner, 4, lambdas, losses), "`capacity`");
    assert_ok(cpgd_learner_path(learner, 5, lambdas, losses));
    assert_true(losses[4] < losses[0] / 2 && cpgd_particle_count(solver) > 0);
    assert_near(cpgd_lambda(solver), lambdas[4], 0);
    cpgd_learner_free(learner);
}

static void predicts_by_its_formula(void **state)
{
    (void)state;
    const double centres[] = {1, 0}, scales[] = {2, 0}, linear[] = {3, 9, -1};
    const double weights[] = {1, 9, -1}, mass = 5, x[] = {7, NAN, 1, 4, NAN, 4};
    double predictions[3];
    cpgd_predictor *predictor;
    assert_ok(cpgd_predictor_new(CPGD_RELU, CPGD_REGRESSION, 2, centres, scales, linear, 1, weights,
                                 &mass, &predictor));
    assert_ok(cpgd_predict(predictor, 3, x, predictions));
    assert_near(predictions[0], 3 * 3 - 1 + 5 * (3 - 1), 0);
    assert_near(predictions[1], -1, 0);
    assert_true(isnan(predictions[2]));
    cpgd_predictor_free(predictor);
    assert_refused(cpgd_predictor_new(CPGD_RELU, CPGD_REGRESSION, 1, centres, linear + 2, linear, 0,
                                      NULL, NULL, &predictor),
                   "negative");
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const double x[] = {1, 2, NAN};
    cpgd_learner *learner;
    assert_refused(cpgd_learner_new(CPGD_RELU, CPGD_CLASSIFICATION, 2, 1, x, x, &learner), "y[1]");
    assert_refused(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, 2, 1, x + 1, x, &learner), "x[1]");
    assert_refused(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, 1, 5000, x, x, &learner), "inputs");
    assert_refused(cpgd_learner_new(7, CPGD_REGRESSION, 2, 1, x, x, &learner), "activation");
    assert_null(learner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_come_near_the_noise),
                                       cmocka_unit_test(learns_a_quick_oscillation),
                                       cmocka_unit_test(separable_classes_keep_some_doubt),
                                       cmocka_unit_test(a_few_rows_are_enough),
                                       cmocka_unit_test(cancelling_keeps_the_best_so_far),
                                       cmocka_unit_test(predicts_by_its_formula),
                                       cmocka_unit_test(bad_arguments_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

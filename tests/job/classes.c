/* Several classes: the softmax loss in the solver, and the learner against a known Bayes rule. */
#include "support/check.h"

enum { CLASSES = 4, INPUTS = 2, ROWS = 400, UNSEEN = 2000, ALL = ROWS + UNSEEN };

static double x[ALL][INPUTS], y[ALL], truth[ALL][CLASSES], found[ALL][CLASSES];

/* The first class lies in two opposite corners, so no linear rule finds it. */
static int simulate(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t k = 0; k < ALL; k++) {
        const double a = x[k][0] = normal(&seed), b = normal(&seed);
        const double f[CLASSES] = {3 * fabs(a + b) - 3, 3 * (a - b) - 2, 3 * (b - a) - 2, 0};
        double sum = 0, drawn = uniform(&seed, 0, 1);
        x[k][1] = 100 + 10 * b;
        for (size_t c = 0; c < CLASSES; c++)
            sum += exp(f[c]);
        for (size_t c = 0; c < CLASSES; c++) {
            y[k] = drawn > 0 ? (double)c : y[k];
            drawn -= truth[k][c] = exp(f[c]) / sum;
        }
    }
    return 0;
}

/* Sets `found` for all rows, and returns J. A NaN leaves lambda to the held-out rows. */
static double train(cpgd_activation activation, size_t rows, const double *labels, double lambda,
                    cpgd_pool *pool)
{
    static double fit[CLASSES * ALL];
    cpgd_learner *learner;
    cpgd_predictor *predictor;
    cpgd_job *job;
    cpgd_outcome outcome;
    assert_ok(cpgd_learner_with_classes(activation, CLASSES, rows, INPUTS, *x, labels, &learner));
    assert_ok(cpgd_learner_job(learner, &job));
    assert_ok(cpgd_set_pool(cpgd_job_solver(job), pool));
    assert_ok(cpgd_job_set(job, CPGD_SETTING_LAMBDA, lambda));
    assert_ok(cpgd_job_run(job, &outcome));
    assert_int_equal(outcome, CPGD_STATIONARY);
    assert_ok(cpgd_learner_predictor(learner, &predictor));
    assert_int_equal(cpgd_predictor_outputs(predictor), CLASSES);
    assert_ok(cpgd_predict(predictor, ALL, *x, *found));
    assert_int_equal(cpgd_job_size(job, CPGD_ANSWER_FIT), CLASSES * rows);
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_FIT, LENGTH(fit), fit));
    for (size_t k = 0; k < rows; k++)
        for (size_t c = 0; c < CLASSES; c++)
            assert_near(log(found[k][c] / found[k][0]), fit[c * rows + k] - fit[k], 1e-8);
    const double objective = cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE);
    cpgd_predictor_free(predictor);
    cpgd_job_free(job);
    cpgd_learner_free(learner);
    return objective;
}

/* The mean log loss on unseen rows, beyond that of the true probabilities. */
static double divergence(void)
{
    double sum = 0;
    for (size_t k = ROWS; k < ALL; k++)
        for (size_t c = 0; c < CLASSES; c++)
            sum += truth[k][c] * log(truth[k][c] / found[k][c]);
    return sum / UNSEEN;
}

/* With no unit it is above 0.7. */
static void probabilities_come_near_the_truth(void **state)
{
    (void)state;
    for (cpgd_activation activation = CPGD_RELU; activation <= CPGD_SIGMOID; activation++) {
        train(activation, ROWS, y, NAN, NULL);
        assert_near(divergence(), 0.04, 0.04);
    }
}

static void the_order_of_classes_does_not_matter(void **state)
{
    (void)state;
    static const size_t moved[CLASSES] = {2, 0, 3, 1};
    static double labels[ROWS], before[ALL][CLASSES];
    for (size_t k = 0; k < ROWS; k++)
        labels[k] = (double)moved[(size_t)y[k]];
    const double objective = train(CPGD_RELU, ROWS, y, 5, NULL);
    memcpy(before, found, sizeof found);
    assert_near(train(CPGD_RELU, ROWS, labels, 5, NULL), objective, 2e-3 * objective);
    double apart = 0;
    for (size_t k = 0; k < ALL; k++)
        for (size_t c = 0; c < CLASSES; c++)
            apart += fabs(found[k][moved[c]] - before[k][c]) / ALL;
    assert_near(apart, 0, 0.02);
}

static void a_pool_changes_no_byte(void **state)
{
    (void)state;
    static double before[ALL][CLASSES];
    cpgd_pool *pool;
    assert_ok(cpgd_pool_new(2, &pool));
    train(CPGD_RELU, ALL, y, 100, NULL);
    memcpy(before, found, sizeof found);
    train(CPGD_RELU, ALL, y, 100, pool);
    assert_memory_equal(before, found, sizeof found);
    cpgd_pool_free(pool);
}

static void rare_and_absent_classes_keep_a_small_probability(void **state)
{
    (void)state;
    enum { FEW = 100 };
    double labels[FEW], means[CLASSES] = {0};
    for (size_t k = 0; k < FEW; k++)
        labels[k] = k == 0 ? 2 : x[k][0] > 0;
    train(CPGD_RELU, FEW, labels, NAN, NULL);
    for (size_t k = ROWS; k < ALL; k++)
        for (size_t c = 0; c < CLASSES; c++)
            means[c] += found[k][c] / UNSEEN;
    assert_near(means[2], 0.02, 0.019);
    assert_near(means[3], 0.01, 0.009);
}

/* Takes over the loss. Each snapshot has an offset. */
static cpgd_solver *sigmoids(size_t rows, size_t snapshots, cpgd_loss *loss, double lambda)
{
    double z[ROWS][2];
    size_t groups[CLASSES * ROWS];
    for (size_t k = 0; k < rows; k++)
        memcpy(z[k], (double[]){x[k][0], 1}, sizeof z[k]);
    for (size_t e = 0; e < snapshots * rows; e++)
        groups[e] = e / rows;
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_solver *solver;
    assert_ok(cpgd_manifold_box(2, (double[]){0.5, -3}, (double[]){3, 3}, &box));
    assert_ok(cpgd_model_network(CPGD_SIGMOID, rows, 2, *z, &model));
    assert_ok(
        cpgd_solver_with_amplitudes(box, model, 1, snapshots, CPGD_REAL, loss, lambda, &solver));
    assert_ok(cpgd_add_offsets(solver, snapshots, groups));
    cpgd_manifold_free(box);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return solver;
}

/* Log-odds of size b take the amplitude (-b, b) / 2, whose norm is b / sqrt 2. */
static void two_classes_have_the_logistic_minimum(void **state)
{
    (void)state;
    enum { FEW = 101 };
    double counts[2][FEW];
    for (size_t k = 0; k < FEW; k++) {
        counts[1][k] = y[k] == 3;
        counts[0][k] = y[k] != 3;
    }
    cpgd_loss *logistic, *softmax;
    assert_ok(cpgd_loss_logistic(FEW, counts[1], &logistic));
    assert_ok(cpgd_loss_softmax(2, FEW, *counts, &softmax));
    cpgd_solver *both[] = {sigmoids(FEW, 1, logistic, 0.3),
                           sigmoids(FEW, 2, softmax, 0.3 * M_SQRT2)};
    for (size_t s = 0; s < LENGTH(both); s++) {
        cpgd_outcome outcome;
        assert_ok(cpgd_solve(both[s], &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_true(cpgd_particle_count(both[s]) > 1);
    }
    assert_near(objective_of(both[1]), objective_of(both[0]), 1e-5);
    cpgd_solver_free(both[0]);
    cpgd_solver_free(both[1]);
}

/* The best offsets give each class as much probability as it has rows. They start from zero, where
 * a heavy unit leaves some classes none at all. */
static void offsets_are_found_from_far_away(void **state)
{
    (void)state;
    static double counts[CLASSES][ROWS], f[CLASSES][ROWS];
    for (size_t k = 0; k < ROWS; k++)
        counts[(size_t)y[k]][k] = 1;
    for (int power = 0; power <= 8; power += 2) {
        const double mass = ldexp(1, power);
        cpgd_loss *loss;
        assert_ok(cpgd_loss_softmax(CLASSES, ROWS, *counts, &loss));
        cpgd_solver *solver = sigmoids(ROWS, CLASSES, loss, 1);
        assert_ok(cpgd_set_amplitudes(solver, 1, (double[]){0.5, 3},
                                      (double[]){mass, -3 * mass, 2 * mass, 0}));
        assert_ok(cpgd_get_fit(solver, sizeof f / sizeof **f, *f));
        for (size_t c = 0; c < CLASSES; c++) {
            double excess = 0;
            for (size_t k = 0; k < ROWS; k++) {
                double sum = 0;
                for (size_t other = 0; other < CLASSES; other++)
                    sum += exp(f[other][k] - f[c][k]);
                excess += 1 / sum - counts[c][k];
            }
            assert_near(excess, 0, 1e-7);
        }
        cpgd_solver_free(solver);
    }
}

static void predicts_by_its_formula(void **state)
{
    (void)state;
    const double centre = 1, scale = 2, linear[] = {0, 0, 1, 0, 0, -1}, weights[] = {1, -1};
    const double masses[] = {1, 0, 2}, rows[] = {7, 1e6, NAN};
    double p[3][3];
    cpgd_predictor *predictor;
    assert_ok(cpgd_predictor_with_classes(CPGD_RELU, 3, 1, &centre, &scale, linear, 1, weights,
                                          masses, &predictor));
    assert_ok(cpgd_predict(predictor, 3, rows, *p));
    for (size_t c = 0; c < 3; c++) {
        assert_near(p[0][c], exp(c ? 3 : 2) / (exp(2) + 2 * exp(3)), 1e-15);
        assert_near(p[1][c], c == 2, 0);
        assert_true(isnan(p[2][c]));
    }
    cpgd_predictor_free(predictor);
}

static void bad_classes_are_named(void **state)
{
    (void)state;
    const double labels[] = {0, 3, 0.5, -1};
    cpgd_learner *learner;
    cpgd_loss *loss;
    for (size_t k = 1; k < LENGTH(labels); k++)
        assert_refused(cpgd_learner_with_classes(CPGD_RELU, 3, 1, 1, *x, labels + k, &learner),
                       "from 0 to 2");
    assert_refused(cpgd_learner_with_classes(CPGD_RELU, 1, 1, 1, *x, labels, &learner), "2 to 100");
    assert_refused(cpgd_learner_with_classes(CPGD_RELU, 101, 1, 1, *x, labels, &learner), "101");
    assert_refused(cpgd_loss_softmax(2, 2, labels, &loss), "counts[3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probabilities_come_near_the_truth),
        cmocka_unit_test(the_order_of_classes_does_not_matter),
        cmocka_unit_test(a_pool_changes_no_byte),
        cmocka_unit_test(rare_and_absent_classes_keep_a_small_probability),
        cmocka_unit_test(two_classes_have_the_logistic_minimum),
        cmocka_unit_test(offsets_are_found_from_far_away),
        cmocka_unit_test(predicts_by_its_formula),
        cmocka_unit_test(bad_classes_are_named)};
    return cmocka_run_group_tests(tests, simulate, NULL);
}

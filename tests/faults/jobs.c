/* The ready-made problems, from their data to their answers, survive every fault. */
#include "faults/spies.h"

enum { SAMPLES = 24 };

static double x[SAMPLES], y[SAMPLES], ones[SAMPLES], out[SAMPLES * CPGD_LINE_COLUMNS];

static void solve(void)
{
    if (watched)
        assert_ok(cpgd_set_progress(watched, spy_progress, NULL));
    ATTEMPT_LOOP(cpgd_solve(watched, &ending));
}

static answer mixture(const void *setting)
{
    (void)setting;
    cpgd_mixture *gaussian = NULL, *poisson = NULL, *binomial = NULL, *exposed = NULL;
    const double places[] = {2, 20}, trials[] = {9, 9, 9}, counts[] = {1, 2, 7};
    double likelihood = 0;
    ATTEMPT(cpgd_mixture_poisson(3, counts, NULL, &poisson));
    ATTEMPT(cpgd_mixture_poisson_exposed(3, counts, (double[]){1, 1e9, 1}, NULL, &exposed));
    ATTEMPT(cpgd_mixture_binomial(3, counts, trials, counts, &binomial));
    ATTEMPT(cpgd_mixture_gaussian(SAMPLES, y, ones, NULL, &gaussian));
    ATTEMPT(cpgd_mixture_log_likelihood(poisson, 2, places, ones, &likelihood));
    ATTEMPT(cpgd_mixture_posterior(gaussian, 2, places, ones, out, out + SAMPLES));
    ATTEMPT(cpgd_mixture_solver(gaussian, &watched));
    cpgd_mixture_free(gaussian);
    cpgd_mixture_free(poisson);
    cpgd_mixture_free(binomial);
    cpgd_mixture_free(exposed);
    solve();
    return (answer){finish(), likelihood + *out};
}

static answer spectrum(const void *setting)
{
    (void)setting;
    cpgd_spectrum *series = NULL;
    cpgd_estimate *estimate = NULL;
    ATTEMPT(cpgd_spectrum_new(SAMPLES, x, y, NULL, NULL, NAN, 0.5, &series));
    ATTEMPT(cpgd_estimate_new(&estimate));
    ATTEMPT(cpgd_estimate_set_times(estimate, SAMPLES, x, NULL));
    ATTEMPT(cpgd_spectrum_solver(series, 1, 1, &watched));
    assert_ok(cpgd_set_progress(watched, spy_progress, NULL));
    ATTEMPT_LOOP(cpgd_spectrum_estimate(series, watched, estimate, &ending));
    ATTEMPT(cpgd_spectrum_variation(series, watched, 4, out));
    ATTEMPT(cpgd_spectrum_coefficients(series, watched, estimate, SAMPLES, out));
    ATTEMPT(cpgd_spectrum_fit(series, watched, NULL, SAMPLES, out));
    ATTEMPT(cpgd_spectrum_lines(series, watched, estimate, SAMPLES, out));
    cpgd_estimate_free(estimate);
    cpgd_spectrum_free(series);
    finish();
    return (answer){0, out[CPGD_LINE_FREQUENCY]};
}

/* Frees the learner. */
static answer predict(cpgd_learner *learner)
{
    cpgd_predictor *predictor = NULL;
    ATTEMPT(cpgd_learner_predictor(learner, &predictor));
    ATTEMPT(cpgd_predict(predictor, SAMPLES, x, out));
    cpgd_predictor_free(predictor);
    cpgd_learner_free(learner);
    return (answer){0, *out};
}

static answer network(const void *setting)
{
    (void)setting;
    cpgd_learner *learner = NULL;
    double bend[SAMPLES];
    for (size_t k = 0; k < SAMPLES; k++)
        bend[k] = fabs(x[k] - 12) + y[k] / 8;
    ATTEMPT(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, SAMPLES, 1, x, bend, &learner));
    assert_ok(cpgd_set_step_limit(cpgd_learner_solver(learner), 2));
    ATTEMPT(cpgd_learner_choose_lambda(learner, &ending));
    return predict(learner);
}

static cpgd_learner *learner_of_thirds(void)
{
    cpgd_learner *learner = NULL;
    double thirds[SAMPLES];
    for (size_t k = 0; k < SAMPLES; k++)
        thirds[k] = floor(3 * x[k] / SAMPLES);
    ATTEMPT(cpgd_learner_with_classes(CPGD_RELU, 3, SAMPLES, 1, x, thirds, &learner));
    return learner;
}

static answer classes(const void *setting)
{
    (void)setting;
    cpgd_learner *learner = learner_of_thirds();
    ATTEMPT_LOOP(cpgd_solve(cpgd_learner_solver(learner), &ending));
    return predict(learner);
}

static answer classes_path(const void *setting)
{
    (void)setting;
    cpgd_learner *learner = learner_of_thirds();
    ATTEMPT(cpgd_learner_choose_lambda(learner, &ending));
    return predict(learner);
}

/* With inputs enough for matrix products. */
static answer wide_fields(const void *setting)
{
    (void)setting;
    enum { ROWS = 2, INPUTS = 33 };
    const double inputs[ROWS * INPUTS] = {1, 2}, point[INPUTS] = {1};
    cpgd_manifold *sphere;
    cpgd_model *model;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver;
    assert_ok(cpgd_manifold_sphere(INPUTS - 1, &sphere));
    assert_ok(cpgd_model_network(CPGD_RELU, ROWS, INPUTS, inputs, &model));
    ATTEMPT(cpgd_loss_softmax(3, ROWS, x, &loss));
    assert_ok(cpgd_solver_with_amplitudes(sphere, model, 1, 3, CPGD_REAL, loss, 1, &solver));
    assert_ok(cpgd_set_amplitudes(solver, 1, point, y));
    ATTEMPT(cpgd_first_variation(solver, 1, point, out, out + 1));
    cpgd_solver_free(solver);
    cpgd_manifold_free(sphere);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return (answer){0, *out};
}

static answer function(const void *setting)
{
    (void)setting;
    cpgd_manifold *circle = NULL;
    void *user = ticket();
    double least = 0;
    ATTEMPT(cpgd_manifold_torus(1, &circle));
    ATTEMPT(cpgd_function_solver(&ripples, user, circle, &watched));
    cpgd_manifold_free(circle);
    solve();
    ATTEMPT(cpgd_function_minimum(watched, out, &least));
    return (answer){finish(), least};
}

/* Runs and frees a job, whose solver is not the story's to watch. */
static answer conclude(cpgd_job *whole)
{
    ATTEMPT_LOOP(cpgd_job_run(whole, &ending));
    ATTEMPT(cpgd_job_get(whole, CPGD_ANSWER_FIT, SAMPLES, out));
    ATTEMPT(cpgd_job_get(whole, CPGD_ANSWER_ROWS, LENGTH(out), out));
    const answer found = {cpgd_job_summary(whole, CPGD_SUMMARY_OBJECTIVE),
                          (double)cpgd_job_row_count(whole)};
    cpgd_job_free(whole);
    return found;
}

static int read_signal(void *user, size_t index, double *signal)
{
    (void)user, (void)index;
    for (size_t k = 0; k < SAMPLES; k++)
        signal[k] = k == 2 ? NAN : 9 + y[k] + 200 * exp(-pow((double)k - 14.2, 2) / 2);
    return 0;
}

static answer image_job(const void *setting)
{
    (void)setting;
    cpgd_job *whole = NULL;
    double signal[SAMPLES];
    read_signal(NULL, 0, signal);
    ATTEMPT(cpgd_image_job(1, (size_t[]){SAMPLES}, NULL, 1, NAN, 1, &whole));
    ATTEMPT(cpgd_image_set_pixels(whole, signal));
    ATTEMPT(cpgd_job_set(whole, CPGD_SETTING_LOSS, CPGD_IMAGE_POISSON));
    ATTEMPT(cpgd_job_set(whole, CPGD_SETTING_BACKGROUND_SPACING, SAMPLES));
    ATTEMPT(cpgd_image_set_map(whole, CPGD_SETTING_READ_NOISE, y));
    ATTEMPT(cpgd_image_learn(whole, 2, read_signal, NULL, &ending));
    return conclude(whole);
}

/* Under a model's own blur, for a given lambda. */
static answer solved_image(const void *setting)
{
    (void)setting;
    cpgd_job *whole = NULL;
    cpgd_model *blur = NULL;
    double signal[SAMPLES];
    read_signal(NULL, 0, signal);
    ATTEMPT(cpgd_model_gaussian(1, (size_t[]){SAMPLES}, &(double){1}, &blur));
    ATTEMPT(cpgd_image_job_with_blur(1, (size_t[]){SAMPLES}, signal, blur, 0, &whole));
    cpgd_model_free(blur);
    ATTEMPT(cpgd_job_set(whole, CPGD_SETTING_LOSS, CPGD_IMAGE_POISSON));
    ATTEMPT(cpgd_job_set(whole, CPGD_SETTING_LAMBDA, 0.5));
    return conclude(whole);
}

static answer damped_job(const void *setting)
{
    (void)setting;
    cpgd_spectrum *series = NULL;
    cpgd_job *whole = NULL;
    double fading[SAMPLES];
    for (size_t k = 0; k < SAMPLES; k++)
        fading[k] = y[k] * exp(-x[k] / SAMPLES);
    ATTEMPT(
        cpgd_spectrum_new_general(SAMPLES, x, fading, NULL, NULL, NULL, NAN, NAN, NAN, &series));
    ATTEMPT(cpgd_spectrum_job(series, &whole));
    cpgd_spectrum_free(series);
    return conclude(whole);
}

/* The stories above cover the solves of these four. */
static answer other_jobs(const void *setting)
{
    (void)setting;
    cpgd_spectrum *series;
    cpgd_mixture *counts;
    cpgd_learner *learner;
    cpgd_manifold *circle;
    cpgd_job *all[4] = {NULL};
    void *user = ticket();
    assert_ok(cpgd_spectrum_new(SAMPLES, x, y, NULL, NULL, NAN, 0.5, &series));
    assert_ok(cpgd_mixture_poisson(3, (double[]){1, 2, 17}, NULL, &counts));
    assert_ok(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, SAMPLES, 1, x, y, &learner));
    assert_ok(cpgd_manifold_torus(1, &circle));
    ATTEMPT(cpgd_spectrum_job(series, all));
    ATTEMPT(cpgd_mixture_job(counts, all + 1));
    ATTEMPT(cpgd_learner_job(learner, all + 2));
    ATTEMPT(cpgd_function_job(&ripples, user, circle, all + 3));
    cpgd_spectrum_free(series);
    cpgd_mixture_free(counts);
    cpgd_learner_free(learner);
    cpgd_manifold_free(circle);
    ATTEMPT(cpgd_job_set(all[0], CPGD_SETTING_LAMBDA, 20));
    ATTEMPT(cpgd_job_set(all[2], CPGD_SETTING_LAMBDA, 100));
    answer sum = {0, 0};
    for (size_t i = 0; i < LENGTH(all); i++)
        sum.objective += conclude(all[i]).objective;
    return sum;
}

/* What no other story calls. */
static answer parts(const void *setting)
{
    (void)setting;
    cpgd_manifold *sphere = NULL, *band = NULL, *both = NULL;
    cpgd_model *fibre = NULL, *waves = NULL;
    cpgd_loss *loss = NULL;
    ATTEMPT(cpgd_manifold_sphere(2, &sphere));
    ATTEMPT(cpgd_manifold_sinusoid(0, 1, &band));
    ATTEMPT(cpgd_manifold_product(sphere, band, &both));
    ATTEMPT(cpgd_check_manifold(both));
    ATTEMPT(cpgd_model_fibre(4, ones, x, 2, 1, &fibre));
    ATTEMPT(cpgd_model_complex_sinusoid(SAMPLES, x, 0, 1, &waves));
    ATTEMPT(cpgd_model_forward(waves, 2, ones, ones, out));
    ATTEMPT(cpgd_loss_logistic(SAMPLES, ones, &loss));
    cpgd_model *blur = NULL;
    double image[SAMPLES];
    size_t saturated, hot;
    memcpy(image, x, sizeof image);
    ATTEMPT(cpgd_model_gaussian(2, (size_t[]){4, 6}, ones, &blur));
    ATTEMPT(cpgd_camera_mask_defects(blur, 2, (size_t[]){4, 6}, NAN, image, &saturated, &hot));
    ATTEMPT(cpgd_camera_read_variance(2, (size_t[]){4, 6}, image, out + 1));
    cpgd_model_free(blur);
    cpgd_manifold_free(sphere);
    cpgd_manifold_free(band);
    cpgd_manifold_free(both);
    cpgd_model_free(fibre);
    cpgd_model_free(waves);
    cpgd_loss_free(loss);
    return (answer){0, *out};
}

typedef struct job {
    story *tell;
    size_t most;
} job;

static void run(void **state)
{
    const job *j = *state;
    survive(j->tell, NULL, j->most);
}

#define JOB(tell, most)                                                                            \
    {                                                                                              \
#tell, run, .initial_state = &(job)                                                        \
        {                                                                                          \
            tell, most                                                                             \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    uint64_t seed = 1;
    for (size_t k = 0; k < SAMPLES; k++) {
        x[k] = (double)k + uniform(&seed, 0, 0.5);
        y[k] = 3 * cos(1.3 * x[k]) + 0.2 * normal(&seed);
        ones[k] = 1;
    }
    const struct CMUnitTest tests[] = {
        JOB(parts, EACH),     JOB(function, ALL),  JOB(mixture, ALL),     JOB(spectrum, 40),
        JOB(network, 20),     JOB(image_job, ALL), JOB(solved_image, 40), JOB(damped_job, 40),
        JOB(other_jobs, ALL), JOB(classes, 160),   JOB(classes_path, 4),  JOB(wide_fields, ALL)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

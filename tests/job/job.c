/* What all jobs share, and the image job against known sources. */
#include "support/check.h"

enum { HEIGHT = 20, WIDTH = 28, AREA = HEIGHT * WIDTH, ROOM = 600, LEVEL = 20 };
static const size_t SHAPE[] = {HEIGHT, WIDTH};

static double share(size_t pixel, double centre)
{
    const double edge = (double)pixel - centre;
    return (erf((edge + 1) / M_SQRT2) - erf(edge / M_SQRT2)) / 2;
}

/* A mass of 2,000 at (x, 14.5) and one of 1,000 at (20.25, 5), with a sigma of 1. */
static void expose(uint64_t seed, double x, double *pixels)
{
    for (size_t k = 0; k < AREA; k++)
        pixels[k] = LEVEL + 2000 * share(k / WIDTH, 14.5) * share(k % WIDTH, x) +
                    1000 * share(k / WIDTH, 5) * share(k % WIDTH, 20.25) + normal(&seed);
}

static cpgd_job *image_of(const double *pixels)
{
    cpgd_job *job;
    assert_ok(cpgd_image_job(2, SHAPE, pixels, 1, NAN, 0, &job));
    return job;
}

static size_t run(cpgd_job *job, double *rows)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_job_run(job, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_ROWS, ROOM, rows));
    return cpgd_job_size(job, CPGD_ANSWER_ROWS);
}

static void an_image_gives_its_sources_and_defects(void **state)
{
    (void)state;
    static const char *const names[] = {"x",          "y",     "mass",       "x_error", "y_error",
                                        "mass_error", "sigma", "background", "misfit",  "doubtful"};
    const double truth[2][3] = {{20.25, 5, 1000}, {7.7, 14.5, 2000}};
    double pixels[AREA], data[AREA], fit[AREA], rows[ROOM];
    expose(1, 7.7, pixels);
    pixels[3] = INFINITY;
    pixels[40] = 900;
    cpgd_job *job = image_of(pixels);
    for (size_t c = 0; c < LENGTH(names); c++)
        assert_string_equal(cpgd_job_column_name(job, c), names[c]);
    assert_null(cpgd_job_column_name(job, LENGTH(names)));
    assert_int_equal(run(job, rows), 2 * LENGTH(names));
    for (size_t e = 0; e < 6; e++) {
        const double *cell = rows + e / 3 * LENGTH(names) + e % 3;
        assert_near(*cell, truth[e / 3][e % 3], fmin(4 * cell[3], 0.02 * *cell));
    }
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_NOISE), 1, 0.15);
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_MISSING), 1, 0);
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_HOT), 1, 0);
    assert_true(isnan(cpgd_job_summary(job, CPGD_SUMMARY_LOG_LIKELIHOOD)));
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_DATA, AREA, data));
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_FIT, AREA, fit));
    assert_true(isnan(data[3]) && isnan(data[40]));
    for (size_t k = 41; k < AREA; k++)
        assert_near(fit[k], data[k], 5);
    cpgd_job_free(job);
}

/* Each case follows another frame under its own setting, and before that under the last case's. */
static void rows_depend_on_no_earlier_frame_or_setting(void **state)
{
    (void)state;
    const struct {
        cpgd_setting key;
        double value;
    } cases[] = {{CPGD_SETTING_BACKGROUND_SPACING, 9},
                 {CPGD_SETTING_BACKGROUND, LEVEL},
                 {CPGD_SETTING_LAMBDA, 3},
                 {CPGD_SETTING_LOSS, CPGD_IMAGE_POISSON},
                 {CPGD_SETTING_NOISE, NAN}};
    double other[AREA], pixels[AREA], rows[ROOM], wanted[ROOM];
    expose(2, 3, other);
    expose(3, 11.1, pixels);
    other[7] = NAN;
    cpgd_job *used = image_of(NULL);
    const cpgd_solver *solver = cpgd_job_solver(used);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        cpgd_job *fresh = image_of(pixels);
        assert_ok(cpgd_job_set(fresh, cases[i].key, cases[i].value));
        assert_ok(cpgd_job_set(used, cases[i].key, cases[i].value));
        assert_ok(cpgd_image_set_pixels(used, other));
        run(used, rows);
        assert_ok(cpgd_image_set_pixels(used, pixels));
        const size_t size = run(fresh, wanted);
        assert_int_equal(run(used, rows), size);
        assert_memory_equal(rows, wanted, size * sizeof *rows);
        assert_ok(cpgd_job_set(used, cases[i].key, NAN));
        cpgd_job_free(fresh);
    }
    assert_ptr_equal(cpgd_job_solver(used), solver);
    cpgd_job_free(used);
}

static void a_refused_setting_loses_nothing(void **state)
{
    (void)state;
    double pixels[AREA], rows[ROOM];
    cpgd_outcome outcome;
    cpgd_job *job = image_of(NULL);
    assert_refused(cpgd_job_run(job, &outcome), "Every pixel is missing");
    assert_fails(cpgd_job_get(job, CPGD_ANSWER_ROWS, ROOM, rows), CPGD_ERROR_STATE, "run it first");
    expose(4, 9, pixels);
    assert_ok(cpgd_image_set_pixels(job, pixels));
    assert_ok(cpgd_job_set(job, CPGD_SETTING_LAMBDA, 9));
    assert_int_equal(cpgd_job_column_count(job), 3);
    const size_t size = run(job, rows);
    assert_refused(cpgd_job_set(job, CPGD_SETTING_TREND, 1), "`trend` does not apply to an image");
    assert_refused(cpgd_job_set(job, CPGD_SETTING_MERGE, 1), "minimiser itself");
    assert_refused(cpgd_job_set(job, CPGD_SETTING_LOSS, 0.5), "`loss` must be");
    assert_int_equal(cpgd_job_size(job, CPGD_ANSWER_ROWS), size);
    assert_ok(cpgd_job_set(job, CPGD_SETTING_LAMBDA, NAN));
    assert_int_equal(cpgd_job_row_count(job), 0);
    assert_true(isnan(cpgd_job_summary(job, CPGD_SUMMARY_LAMBDA)));
    cpgd_job_free(job);
    assert_refused(cpgd_image_job(2, SHAPE, NULL, 1, 3, 0, &job), "Only one");
    assert_refused(cpgd_image_job(2, SHAPE, NULL, NAN, 10, 0, &job), "at most 9");
}

static int meddle(void *job, size_t step, double objective, double gap)
{
    (void)step, (void)objective, (void)gap;
    cpgd_outcome outcome;
    assert_fails(cpgd_job_run(job, &outcome), CPGD_ERROR_STATE, "callback");
    assert_fails(cpgd_job_set(job, CPGD_SETTING_NOISE, 1), CPGD_ERROR_STATE, "callback");
    assert_fails(cpgd_image_set_pixels(job, (double[AREA]){0}), CPGD_ERROR_STATE, "callback");
    cpgd_job_free(job);
    return 1;
}

static void a_callback_cannot_disturb_a_run(void **state)
{
    (void)state;
    double pixels[AREA];
    cpgd_outcome outcome;
    expose(5, 9, pixels);
    cpgd_job *job = image_of(pixels);
    assert_ok(cpgd_job_set(job, CPGD_SETTING_LAMBDA, 9));
    assert_ok(cpgd_set_progress(cpgd_job_solver(job), meddle, job));
    assert_fails(cpgd_job_run(job, &outcome), CPGD_ERROR_STATE, "freed");
}

/* Two groups far apart, so each posterior mean is its group's own mean. */
static void a_mixture_fits_posterior_means(void **state)
{
    (void)state;
    const double values[] = {50.5, -0.25, 49.5, 0.25, 0}, errors[] = {1, 1, 1, 1, 1};
    double rows[ROOM], fit[5];
    cpgd_mixture *mixture;
    cpgd_job *job;
    assert_ok(cpgd_mixture_gaussian(5, values, errors, NULL, &mixture));
    assert_ok(cpgd_mixture_job(mixture, &job));
    cpgd_mixture_free(mixture);
    assert_refused(cpgd_job_set(job, CPGD_SETTING_LAMBDA, 1), "does not apply to a mixture");
    assert_refused(cpgd_image_set_pixels(job, values), "no pixels");
    assert_int_equal(run(job, rows), 4);
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_FIT, 5, fit));
    for (size_t e = 0; e < 4; e++)
        assert_near(rows[e], ((double[]){0, 0.6, 50, 0.4})[e], 1e-3);
    for (size_t k = 0; k < 5; k++)
        assert_near(fit[k], values[k] > 9 ? 50 : 0, 1e-3);
    cpgd_job_free(job);
}

static int bowl(void *user, size_t count, const double *points, double *values, double *gradients)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const double x = points[2 * i] - 0.25, y = points[2 * i + 1] - 0.5;
        values[i] = 7 + x * x + y * y;
        if (gradients)
            memcpy(gradients + 2 * i, (double[]){2 * x, 2 * y}, 2 * sizeof x);
    }
    return 0;
}

static void a_function_gives_one_row(void **state)
{
    (void)state;
    const cpgd_function_ops ops = {sizeof ops, .evaluate = bowl};
    double rows[ROOM];
    cpgd_manifold *box;
    cpgd_job *job;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){1, 1}, &box));
    assert_ok(cpgd_function_job(&ops, NULL, box, &job));
    cpgd_manifold_free(box);
    assert_int_equal(run(job, rows), 3);
    for (size_t c = 0; c < 3; c++) {
        assert_string_equal(cpgd_job_column_name(job, c), ((char *[]){"x_1", "x_2", "value"})[c]);
        assert_near(rows[c], ((double[]){0.25, 0.5, 7})[c], 1e-3);
    }
    cpgd_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_image_gives_its_sources_and_defects),
                                       cmocka_unit_test(rows_depend_on_no_earlier_frame_or_setting),
                                       cmocka_unit_test(a_refused_setting_loses_nothing),
                                       cmocka_unit_test(a_callback_cannot_disturb_a_run),
                                       cmocka_unit_test(a_mixture_fits_posterior_means),
                                       cmocka_unit_test(a_function_gives_one_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

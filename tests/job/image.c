/* The image job where the blur, the noise or the background is not what it would assume. */
#include "support/check.h"

enum { SIDE = 56, AREA = SIDE * SIDE, MOST = 200, ROOM = 10 * 2 * MOST, SUBPIXELS = 3 };
enum { X, Y, MASS, X_ERROR, Y_ERROR, MASS_ERROR, SIGMA, BACKGROUND, MISFIT, DOUBTFUL, COLUMNS };
static const size_t SHAPE[] = {SIDE, SIDE};

/* A density of unit mass at (u, v) from its source, and a background at (x, y). */
typedef double density(double u, double v);

typedef struct scene {
    uint64_t seed;
    size_t count;
    double sources[MOST][3]; /* x, y and mass */
    double pixels[AREA];
} scene;

static double normal_density(double u, double v, double along, double across)
{
    return exp(-(pow(u / along, 2) + pow(v / across, 2)) / 2) / (2 * M_PI * along * across);
}

static double round_blur(double u, double v)
{
    return normal_density(u, v, 1.25, 1.25);
}

static double tilted_blur(double u, double v)
{
    return normal_density((u + v) / M_SQRT2, (u - v) / M_SQRT2, 1.6, 1.1);
}

/* Moffat's, with the power 3. */
static double winged_blur(double u, double v)
{
    return 2 / (M_PI * 6.25) * pow(1 + (u * u + v * v) / 6.25, -3);
}

static double lopsided_blur(double u, double v)
{
    return 0.8 * round_blur(u + 0.25, v) + 0.2 * normal_density(u - 1, v, 1.8, 1.8);
}

static double flat(double x, double y)
{
    (void)x, (void)y;
    return 25;
}

static double stepped(double x, double y)
{
    return x + 0.4 * y < 38 ? 20 : 70;
}

static double hilly(double x, double y)
{
    return 60 + 40 * sin(x / 7) * cos(y / 5.5);
}

static double steep(double x, double y)
{
    return 10 + 12 * x + 5 * y;
}

static double ridged(double x, double y)
{
    return 25 + 30 * exp(-pow((x - 0.3 * y - 27) / 2.2, 2) / 2);
}

static double counted(uint64_t *seed, double mean)
{
    if (mean > 50)
        return round(mean + sqrt(mean) * normal(seed));
    double product = 1;
    int count = -1;
    for (const double limit = exp(-mean); product >= limit; count++)
        product *= uniform(seed, 0, 1);
    return count;
}

static void add_source(scene *s, density *blur, double x, double y, double mass)
{
    const double size = 10, step = 1.0 / SUBPIXELS;
    memcpy(s->sources[s->count++], (double[]){x, y, mass}, sizeof *s->sources);
    for (size_t k = 0; k < AREA; k++) {
        const size_t row = k / SIDE;
        const double u = (double)(k % SIDE) - x, v = (double)row - y;
        for (int i = 0; i < SUBPIXELS && fabs(u) < 2 * size && fabs(v) < 2 * size; i++)
            for (int j = 0; j < SUBPIXELS; j++)
                s->pixels[k] +=
                    mass * step * step * blur(u + (j + 0.5) * step, v + (i + 0.5) * step);
    }
}

/* So many sources along each axis, each a little off its place in a grid. */
static void add_grid(scene *s, density *blur, size_t along, double mass)
{
    const double spacing = (double)SIDE / (double)along;
    for (size_t i = 0; i < along; i++)
        for (size_t j = 0; j < along; j++) {
            const double x = ((double)j + 0.5) * spacing + uniform(&s->seed, -1, 1);
            add_source(s, blur, x, ((double)i + 0.5) * spacing + uniform(&s->seed, -1, 1), mass);
        }
}

static void expose(scene *s, density *background)
{
    for (size_t k = 0; k < AREA; k++) {
        const size_t row = k / SIDE;
        const double level = background((double)(k % SIDE) + 0.5, (double)row + 0.5);
        s->pixels[k] = counted(&s->seed, s->pixels[k] + level);
    }
}

static cpgd_job *job_of(const scene *s, double sigma)
{
    cpgd_job *job;
    assert_ok(cpgd_image_job(2, SHAPE, s->pixels, sigma, NAN, 0, &job));
    return job;
}

static size_t run(cpgd_job *job, double (*rows)[COLUMNS])
{
    cpgd_outcome outcome;
    assert_ok(cpgd_job_run(job, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_job_get(job, CPGD_ANSWER_ROWS, ROOM, *rows));
    return cpgd_job_row_count(job);
}

static const double *nearest(const double *source, size_t count, double (*rows)[COLUMNS])
{
    const double *best = *rows;
    for (size_t i = 1; i < count; i++)
        if (hypot(rows[i][X] - source[X], rows[i][Y] - source[Y]) <
            hypot(best[X] - source[X], best[Y] - source[Y]))
            best = rows[i];
    return best;
}

/* Each source has one row within `radius`, with its mass to within `share`, and there is no other.
 */
static void assert_found(const scene *s, cpgd_job *job, double radius, double share)
{
    double rows[2 * MOST][COLUMNS];
    assert_int_equal(run(job, rows), s->count);
    for (size_t i = 0; i < s->count; i++) {
        const double *source = s->sources[i], *row = nearest(source, s->count, rows);
        assert_near(hypot(row[X] - source[X], row[Y] - source[Y]), 0, radius);
        assert_near(row[MASS] / source[MASS], 1, share);
    }
}

static void the_width_is_learnt_from_any_start(void **state)
{
    (void)state;
    const double starts[] = {NAN, 0.8, 1.25, 1.4, 2.2};
    for (size_t i = 0; i < LENGTH(starts); i++) {
        scene s = {.seed = i};
        add_grid(&s, round_blur, 4, 20000);
        expose(&s, flat);
        cpgd_job *job = job_of(&s, starts[i]);
        assert_found(&s, job, 0.06, 0.04);
        assert_near(cpgd_job_summary(job, CPGD_SUMMARY_SIGMA), 1.25, 0.015);
        assert_near(cpgd_job_summary(job, CPGD_SUMMARY_SHOT_NOISE), 1, 0.5);
        cpgd_job_free(job);
    }
}

static void a_tilt_and_wings_are_learnt(void **state)
{
    (void)state;
    scene tilted = {.seed = 1}, winged = {.seed = 2};
    add_grid(&tilted, tilted_blur, 4, 3e4);
    add_grid(&winged, winged_blur, 3, 3e5);
    expose(&tilted, flat);
    expose(&winged, flat);
    cpgd_job *job = job_of(&tilted, 1.3);
    assert_found(&tilted, job, 0.06, 0.04);
    const double variance = (1.6 * 1.6 + 1.1 * 1.1) / 2, covariance = (1.6 * 1.6 - 1.1 * 1.1) / 2;
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_SIGMA_X), sqrt(variance), 0.02);
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_TILT), covariance / (variance + 1.0 / 12), 0.02);
    assert_ok(cpgd_image_set_pixels(job, winged.pixels));
    assert_found(&winged, job, 0.02, 0.03);
    assert_true(cpgd_job_summary(job, CPGD_SUMMARY_WINGS) > 0.1);
    cpgd_job_free(job);
}

/* Each is a wrong blur that the job may not or cannot correct. */
static void a_misfit_is_told_and_invents_nothing(void **state)
{
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        scene s = {.seed = 3};
        cpgd_model *model;
        cpgd_job *job;
        add_grid(&s, kind ? round_blur : lopsided_blur, 4, 1e5);
        expose(&s, flat);
        assert_ok(cpgd_model_gaussian(2, SHAPE, (double[]){1.1, 1.1}, &model));
        assert_ok(kind == 2 ? cpgd_image_job_with_blur(2, SHAPE, s.pixels, model, 0, &job)
                            : cpgd_image_job(2, SHAPE, s.pixels, 1.4, NAN, 0, &job));
        assert_ok(cpgd_job_set(job, CPGD_SETTING_HOLD_SIGMA, kind == 1));
        assert_found(&s, job, 0.15, 0.1);
        assert_true(cpgd_job_summary(job, CPGD_SUMMARY_BLUR_ERROR) > 0.02);
        assert_true(cpgd_job_summary(job, CPGD_SUMMARY_MISFITS) > 8);
        if (kind)
            assert_near(cpgd_job_summary(job, CPGD_SUMMARY_SIGMA), kind == 1 ? 1.4 : 1.1, 0.05);
        cpgd_job_free(job);
        cpgd_model_free(model);
    }
}

static void a_background_gives_no_sources(void **state)
{
    (void)state;
    density *const backgrounds[] = {stepped, hilly, steep, ridged};
    for (size_t i = 0; i < LENGTH(backgrounds); i++) {
        scene s = {.seed = 4 + i};
        add_grid(&s, round_blur, 3, 6000);
        expose(&s, backgrounds[i]);
        cpgd_job *job = job_of(&s, 1.25);
        assert_found(&s, job, 0.35, 0.25);
        cpgd_job_free(job);
    }
}

/* A random field that is cut off below, so that some of its hills are small and round. */
static void add_haze(scene *s)
{
    enum { WAVES = 24 };
    for (int wave = 0; wave < WAVES; wave++) {
        const double across = normal(&s->seed) / 6, down = normal(&s->seed) / 6;
        const double phase = uniform(&s->seed, 0, 2 * M_PI);
        for (size_t k = 0; k < AREA; k++) {
            const size_t row = k / SIDE;
            s->pixels[k] += cos(across * (double)(k % SIDE) + down * (double)row + phase);
        }
    }
    for (size_t k = 0; k < AREA; k++)
        s->pixels[k] = 25 * fmax(s->pixels[k], 0) / sqrt(WAVES / 2.0);
}

static double defocused_blur(double u, double v)
{
    return normal_density(u, v, 3, 3);
}

static void a_wide_source_must_rise_above_the_hills_of_haze(void **state)
{
    (void)state;
    enum { FRAMES = 100 };
    double rows[2 * MOST][COLUMNS];
    size_t false_rows = 0;
    for (size_t index = 0; index <= FRAMES; index++) {
        scene s = {.seed = 500 + index};
        add_haze(&s);
        add_grid(&s, round_blur, 2, 4000);
        if (index == FRAMES)
            add_source(&s, defocused_blur, SIDE / 2.0, SIDE / 2.0, 30000);
        expose(&s, flat);
        cpgd_job *job = job_of(&s, 1.25);
        if (index == FRAMES)
            assert_found(&s, job, 0.35, 0.25);
        const size_t count = run(job, rows);
        assert_true(count >= s.count);
        false_rows += count - s.count;
        cpgd_job_free(job);
    }
    assert_in_range(false_rows, 0, 3);
}

static void a_border_and_a_saturated_source_hide_nothing(void **state)
{
    (void)state;
    scene s = {.seed = 8};
    add_grid(&s, round_blur, 2, 500);
    add_source(&s, round_blur, 28.3, 27.6, 3e6);
    expose(&s, flat);
    for (size_t k = 0; k < AREA; k++)
        s.pixels[k] = k % SIDE < 4 ? -100 : fmin(s.pixels[k], 4095);
    cpgd_job *job = job_of(&s, 1.25);
    assert_found(&s, job, 0.5, 0.3);
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_BLANK), 4 * SIDE, 0);
    assert_true(cpgd_job_summary(job, CPGD_SUMMARY_SATURATED) > 20);
    cpgd_job_free(job);
}

static void close_pairs_are_resolved_and_marked(void **state)
{
    (void)state;
    scene s = {.seed = 9};
    double rows[2 * MOST][COLUMNS];
    add_grid(&s, round_blur, 4, 4e4);
    for (size_t i = 0; i < 4; i++)
        add_source(&s, round_blur, s.sources[5 * i][X] + 1.5 * cos((double)i),
                   s.sources[5 * i][Y] + 1.5 * sin((double)i), 3e4);
    expose(&s, flat);
    cpgd_job *job = job_of(&s, 1.25);
    assert_found(&s, job, 0.3, 0.35);
    const size_t count = run(job, rows);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(nearest(s.sources[i], count, rows)[DOUBTFUL], i % 5 == 0 || i >= 16);
    assert_ok(cpgd_job_set(job, CPGD_SETTING_MERGE, 2));
    assert_int_equal(run(job, rows), 16);
    cpgd_job_free(job);
}

static void a_crowd_is_not_taken_for_noise_or_a_wide_blur(void **state)
{
    (void)state;
    scene s = {.seed = 10};
    double rows[2 * MOST][COLUMNS], found = 0;
    while (s.count < 110) {
        const double x = uniform(&s.seed, 0, SIDE);
        add_source(&s, round_blur, x, uniform(&s.seed, 0, SIDE), 3000);
    }
    expose(&s, flat);
    cpgd_job *job = job_of(&s, NAN);
    const size_t count = run(job, rows);
    for (size_t i = 0; i < s.count; i++) {
        const double *row = nearest(s.sources[i], count, rows);
        found += hypot(row[X] - s.sources[i][X], row[Y] - s.sources[i][Y]) < 0.7;
    }
    assert_true(found > 100 && count < 120);
    assert_near(cpgd_job_summary(job, CPGD_SUMMARY_SIGMA), 1.25, 0.03);
    cpgd_job_free(job);
}

/* Frames are made from their index, by a rule that `user` names. */
typedef enum movie { SPOTS, WHITE, DARK, SMOOTHED, BROKEN } movie;

static scene frame_of(movie kind, size_t index)
{
    scene s = {.seed = 1000003 * (index + 1)};
    if (kind == SPOTS) {
        add_grid(&s, round_blur, 4, 1500);
        expose(&s, flat);
    }
    for (size_t k = 0; k < AREA && kind != SPOTS; k++)
        s.pixels[k] = kind == DARK ? counted(&s.seed, 0.02) : normal(&s.seed);
    for (size_t pass = 0; pass < 4 && kind == SMOOTHED; pass++)
        for (size_t k = 0; k < AREA; k++)
            s.pixels[k] += s.pixels[(k + (pass % 2 ? SIDE : 1)) % AREA];
    return s;
}

static int read_frame(void *user, size_t index, double *pixels)
{
    const scene s = frame_of(*(const movie *)user, index);
    memcpy(pixels, s.pixels, sizeof s.pixels);
    return *(const movie *)user == BROKEN;
}

static cpgd_job *taught(movie kind, size_t frames)
{
    cpgd_job *job;
    cpgd_outcome outcome;
    assert_ok(cpgd_image_job(2, SHAPE, NULL, 1.25, NAN, 0, &job));
    assert_ok(cpgd_image_learn(job, frames, read_frame, &kind, &outcome));
    return job;
}

/* One frame in a hundred may have one; five in sixty has a chance of 1 in 3,000. */
static void noise_seldom_gives_a_source(void **state)
{
    (void)state;
    enum { FRAMES = 60 };
    for (movie kind = WHITE; kind <= SMOOTHED; kind++) {
        cpgd_job *job = taught(kind, 8);
        double rows[2 * MOST][COLUMNS];
        size_t count = 0;
        for (size_t index = 0; index < FRAMES; index++) {
            const scene s = frame_of(kind, index);
            assert_ok(cpgd_image_set_pixels(job, s.pixels));
            count += run(job, rows);
        }
        assert_in_range(count, 0, 4);
        cpgd_job_free(job);
    }
}

static void errors_cover_and_copies_agree(void **state)
{
    (void)state;
    enum { FRAMES = 12 };
    cpgd_job *job = taught(SPOTS, FRAMES), *copy;
    double rows[2 * MOST][COLUMNS], again[2 * MOST][COLUMNS], covered[3] = {0}, misfit = 0;
    assert_ok(cpgd_image_job(2, SHAPE, NULL, 1.25, NAN, 0, &copy));
    assert_fails(cpgd_image_copy_learning(job, copy), CPGD_ERROR_STATE, "learnt nothing");
    assert_ok(cpgd_image_copy_learning(copy, job));
    for (size_t index = 0; index < FRAMES; index++) {
        const scene s = frame_of(SPOTS, index);
        assert_ok(cpgd_image_set_pixels(job, s.pixels));
        const size_t count = run(job, rows);
        for (size_t i = 0; i < s.count; i++) {
            const double *row = nearest(s.sources[i], count, rows);
            for (size_t c = X; c <= MASS; c++)
                covered[c] += fabs(row[c] - s.sources[i][c]) < 1.96 * row[X_ERROR + c];
            misfit += row[MISFIT] / (FRAMES * 16);
            assert_near(row[BACKGROUND], 25, 1);
        }
        if (index < FRAMES - 1)
            continue;
        assert_ok(cpgd_image_set_pixels(copy, s.pixels));
        assert_int_equal(run(copy, again), count);
        assert_memory_equal(rows, again, count * sizeof *rows);
    }
    for (size_t c = X; c <= MASS; c++)
        assert_near(covered[c] / (FRAMES * 16), 0.95, 0.045);
    assert_near(misfit, 1, 0.1);
    cpgd_outcome outcome;
    assert_fails(cpgd_image_learn(job, 2, read_frame, &(movie){BROKEN}, &outcome),
                 CPGD_ERROR_CALLBACK, "reader");
    cpgd_job_free(job);
    cpgd_job_free(copy);
}

/* Maps undo a camera's pattern, and other units change nothing but the masses. */
static void the_answer_is_in_photons(void **state)
{
    (void)state;
    scene s = frame_of(SPOTS, 0);
    double offsets[AREA], gains[AREA], plain[2 * MOST][COLUMNS], rows[2 * MOST][COLUMNS];
    cpgd_job *job = job_of(&s, 1.25);
    const size_t count = run(job, plain);
    for (size_t k = 0; k < AREA; k++) {
        offsets[k] = 1e-40 * uniform(&s.seed, 50, 150);
        gains[k] = 1e-40 * uniform(&s.seed, 1, 3);
        s.pixels[k] = offsets[k] + gains[k] * s.pixels[k];
        gains[k] *= 1024;
    }
    assert_ok(cpgd_image_set_pixels(job, s.pixels));
    assert_ok(cpgd_image_set_map(job, CPGD_SETTING_OFFSET, offsets));
    assert_ok(cpgd_image_set_map(job, CPGD_SETTING_GAIN, gains));
    assert_refused(cpgd_image_set_map(job, CPGD_SETTING_NOISE, gains), "no map");
    assert_int_equal(run(job, rows), count);
    for (size_t i = 0; i < count; i++) {
        assert_near(rows[i][X], plain[i][X], 1e-6);
        assert_near(1024 * rows[i][MASS], plain[i][MASS], 1e-3);
    }
    cpgd_job_free(job);
}

/* Peaks with no baseline between them, and one pair that only the given width tells from a wide
 * peak. */
static void a_signal_keeps_its_peaks(void **state)
{
    (void)state;
    enum { SAMPLES = 160 };
    for (size_t count = 2; count <= 20; count += 18) {
        const double sigma = count == 2 ? 4 : 1.2, spacing = count == 2 ? 6 : 8;
        double points[20], masses[20], signal[SAMPLES], rows[ROOM];
        uint64_t seed = 11;
        cpgd_model *model;
        cpgd_job *job;
        cpgd_outcome outcome;
        for (size_t i = 0; i < count; i++) {
            points[i] = SAMPLES / 2.0 + spacing * ((double)i - (double)(count - 1) / 2);
            masses[i] = 900 - 20 * (double)i;
        }
        assert_ok(cpgd_model_gaussian(1, &(size_t){SAMPLES}, &sigma, &model));
        assert_ok(cpgd_model_forward(model, count, points, masses, signal));
        for (size_t k = 0; k < SAMPLES; k++)
            signal[k] += 7 + 0.1 * normal(&seed);
        assert_ok(cpgd_image_job(1, &(size_t){SAMPLES}, signal, sigma, NAN, 0, &job));
        assert_ok(cpgd_job_run(job, &outcome));
        assert_int_equal(cpgd_job_row_count(job), count);
        assert_ok(cpgd_job_get(job, CPGD_ANSWER_ROWS, ROOM, rows));
        for (size_t i = 0; i < count; i++)
            assert_near(rows[i * cpgd_job_column_count(job)], points[i], 0.1);
        cpgd_job_free(job);
        cpgd_model_free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_width_is_learnt_from_any_start),
        cmocka_unit_test(a_tilt_and_wings_are_learnt),
        cmocka_unit_test(a_misfit_is_told_and_invents_nothing),
        cmocka_unit_test(a_background_gives_no_sources),
        cmocka_unit_test(a_wide_source_must_rise_above_the_hills_of_haze),
        cmocka_unit_test(a_border_and_a_saturated_source_hide_nothing),
        cmocka_unit_test(close_pairs_are_resolved_and_marked),
        cmocka_unit_test(a_crowd_is_not_taken_for_noise_or_a_wide_blur),
        cmocka_unit_test(noise_seldom_gives_a_source),
        cmocka_unit_test(errors_cover_and_copies_agree),
        cmocka_unit_test(the_answer_is_in_photons),
        cmocka_unit_test(a_signal_keeps_its_peaks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

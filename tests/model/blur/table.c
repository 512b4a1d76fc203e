#include "model/blur/optics.h"

enum { SIDE = 61, AREA = SIDE * SIDE }; /* more than one tile */

static double drawn[1 + BLUR_COORDINATES][AREA], work[8 * (2 * SIDE + 8)];

static double value_at(const blur *b, const double *point, ptrdiff_t i, ptrdiff_t j)
{
    double value = NAN;
    b->draw(b, point, (box){i, j, 1, 1}, &value, NULL, 0, work);
    return value;
}

static double narrow(double v, double u, double z)
{
    (void)z;
    return pixel_share(v, 1) * pixel_share(u, 1);
}

/* Noise, so that no sample could be guessed from its neighbours. */
static double rough(double v, double u, double z)
{
    return sin(1e3 * v * v + 1e4 * u + 1e2 * z);
}

static void a_table_passes_through_its_samples(void **state)
{
    (void)state;
    for (size_t slices = 1; slices <= 9; slices++) {
        blur_samples s = {slices, {1 + slices % 4 * 3, 10 - slices}, 1 + slices % 3, 0.5, NULL};
        double *values = sample(rough, &s);
        blur *b;
        assert_ok(cpgd__blur_of_table(&s, &b));
        for (size_t k = 0, e = 0; k < slices; k++)
            for (size_t i = 0; i < s.shape[0]; i++)
                for (size_t j = 0; j < s.shape[1]; j++) {
                    const double step = (double)s.oversampling;
                    const double point[] = {0.5 - ((double)i - middle_of(s.shape[0])) / step,
                                            0.5 - ((double)j - middle_of(s.shape[1])) / step,
                                            ((double)k - middle_of(slices)) / 2};
                    assert_near(value_at(b, point, 0, 0), values[e++], 1e-8);
                }
        free(values);
        free(b);
    }
}

static void between_samples_it_is_close_to_the_truth(void **state)
{
    (void)state;
    const struct {
        optics *light;
        blur_samples samples;
        double error;
    } cases[] = {{narrow, {1, {15, 15}, 1, 1, NULL}, 2e-3},
                 {narrow, {1, {30, 31}, 2, 1, NULL}, 1e-5},
                 {astigmatic, {13, {24, 25}, 1, 1, NULL}, 1e-3},
                 {helix, {21, {47, 47}, 2, 1, NULL}, 1e-5},
                 {skewed, {15, {1, 600}, 16, 1, NULL}, 1e-5}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        blur *b = table_of(cases[k].light, cases[k].samples);
        assert_near(distance_from(b, cases[k].light), 0, cases[k].error);
        free(b);
    }
}

static void check_box(const blur *b, const double *point, box where)
{
    for (size_t e = 0; e < LENGTH(drawn) * AREA; e++)
        drawn[e / AREA][e % AREA] = NAN;
    b->draw(b, point, where, drawn[0], drawn[1], AREA, work);
    const size_t area = where.height * where.width;
    for (size_t e = 0; e < area; e += 1 + area / 300) {
        const ptrdiff_t i = where.top + (ptrdiff_t)(e / where.width);
        const ptrdiff_t j = where.left + (ptrdiff_t)(e % where.width);
        assert_near(drawn[0][e], value_at(b, point, i, j), 1e-11);
        if (fabs((double)j + 0.5 - point[ALONG_X]) > b->reach[ALONG_X] ||
            (!b->is_signal && fabs((double)i + 0.5 - point[ALONG_Y]) > b->reach[ALONG_Y]))
            assert_true(drawn[0][e] == 0);
        for (size_t c = 0; c < BLUR_COORDINATES; c++) {
            double ahead[] = {point[0], point[1], point[2]},
                   behind[] = {point[0], point[1], point[2]};
            ahead[c] += 1e-6, behind[c] -= 1e-6;
            assert_near(drawn[1 + c][e],
                        (value_at(b, ahead, i, j) - value_at(b, behind, i, j)) / 2e-6, 1e-5);
        }
    }
    for (size_t part = 0; part < LENGTH(drawn); part++)
        assert_true(isnan(drawn[part][area]));
}

/* The table is bright at its rim, where a jump would show in the differences. */
static void any_box_has_the_same_values_and_true_slopes(void **state)
{
    (void)state;
    const blur_samples tables[] = {{7, {40, 45}, 1, 2, NULL},
                                   {1, {9, 70}, 2, 1, NULL},
                                   {3, {50, 20}, 3, 1, NULL},
                                   {2, {99, 99}, 11, 1, NULL},
                                   {4, {1, 50}, 1, 1, NULL}};
    uint64_t seed = 2;
    for (size_t k = 0; k < LENGTH(tables); k++) {
        blur *b = table_of(rough, tables[k]);
        for (int turn = 0; turn < 8; turn++) {
            const double point[] = {uniform(&seed, -3, 3), uniform(&seed, -3, 3),
                                    uniform(&seed, b->forms[0], b->forms[1])};
            const size_t height = turn ? (size_t)uniform(&seed, 1, SIDE) : SIDE - 1;
            const size_t width = turn ? (size_t)uniform(&seed, 1, SIDE) : SIDE;
            check_box(b, point,
                      (box){(ptrdiff_t)uniform(&seed, -32, -(double)height / 4),
                            (ptrdiff_t)uniform(&seed, -32, -(double)width / 4), height, width});
        }
        for (int far = 0; far < 3; far++)
            assert_true(value_at(b, (double[]){0, (double[]){1e300, -1e300, NAN}[far], 0}, 0, 0) ==
                        0);
        free(b);
    }
}

static void widths_are_those_of_the_nearest_gaussian(void **state)
{
    (void)state;
    blur *b = table_of(astigmatic, (blur_samples){21, {49, 49}, 2, 3, NULL});
    assert_true(b->has_depth && b->forms[0] == -30 && b->forms[1] == 30);
    assert_near(b->widths[ALONG_Y], defocused(0.4), 0.01);
    for (int form = -30; form <= 30; form += 7)
        assert_near(cpgd__blur_width_at(b, form),
                    sqrt(defocused(form / 30.0 + 0.4) * defocused(form / 30.0 - 0.4)), 0.01);
    free(b);
    const blur other = {.forms = {-1, 1}, .widths = {1, 4}};
    assert_near(cpgd__blur_width_at(&other, log(1.5)), 3, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_passes_through_its_samples),
        cmocka_unit_test(between_samples_it_is_close_to_the_truth),
        cmocka_unit_test(any_box_has_the_same_values_and_true_slopes),
        cmocka_unit_test(widths_are_those_of_the_nearest_gaussian)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

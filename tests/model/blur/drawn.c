/* The Gaussian and the radial blur against closed forms and finite differences. */
#include "model/blur/gaussian.h"
#include "model/blur/radial.h"
#include "support/check.h"

enum { SIDE = 45, AREA = SIDE * SIDE, WORK = 1000 };

static box box_for(const blur *b, size_t width)
{
    return (box){b->is_signal ? 0 : -SIDE / 2, -(ptrdiff_t)width / 2, b->is_signal ? 1 : SIDE,
                 width};
}

static void check_slopes(const blur *b, size_t width, double tolerance)
{
    static double values[4 * AREA], ends[2][AREA], work[WORK];
    const box where = box_for(b, width);
    const double point[] = {0.31, 0.77, 0.2}, step = 0.01;
    b->draw(b, point, where, values, values + AREA, AREA, work);
    for (size_t c = b->is_signal; c < BLUR_COORDINATES; c++) {
        for (size_t side = 0; side < 2; side++) {
            double moved[] = {point[0], point[1], point[2]};
            moved[c] += side ? step : -step;
            b->draw(b, moved, where, ends[side], NULL, 0, work);
        }
        for (size_t k = 0; k < where.height * width; k++)
            assert_near(values[(c + 1) * AREA + k], (ends[1][k] - ends[0][k]) / (2 * step),
                        tolerance);
    }
}

/* Sets the mass, and the second moments yy, xy and xx about the source. */
static void measure(const blur *b, double *moments)
{
    static double values[AREA], work[WORK];
    const box where = box_for(b, SIDE);
    b->draw(b, (double[]){0.31, 0.77, 0}, where, values, NULL, 0, work);
    memset(moments, 0, 4 * sizeof *moments);
    for (size_t i = 0, k = 0; i < where.height; i++)
        for (size_t j = 0; j < SIDE; j++, k++) {
            const double y = (double)where.top + (double)i + 0.5 - 0.31;
            const double x = (double)where.left + (double)j + 0.5 - 0.77;
            for (size_t n = 0; n < 4; n++)
                moments[n] += values[k] * (double[]){1, y * y, x * y, x * x}[n];
        }
}

static void both_have_the_gaussians_moments(void **state)
{
    (void)state;
    static radial_blur radial;
    const outline shape = {{1.3, 1.8}, .tilt = 0.4};
    const double yy = 1.69 + 1.0 / 12, xx = 3.24 + 1.0 / 12;
    const blur plain = cpgd__gaussian_blur(false, shape.widths);
    cpgd__radial_blur(false, &shape, &radial);
    for (size_t kind = 0; kind < 2; kind++) {
        const double wanted[] = {1, yy, kind ? 0.4 * sqrt(xx * yy) : 0, xx};
        double moments[4];
        measure(kind ? &radial.base : &plain, moments);
        for (size_t n = 0; n < 4; n++)
            assert_near(moments[n], wanted[n], kind ? 1e-3 : 1e-9);
    }
}

static void wings_keep_a_unit_mass_and_right_slopes(void **state)
{
    (void)state;
    static radial_blur radial;
    outline shape = {{1.3, 1.8}, .tilt = -0.3};
    uint64_t seed = 1;
    for (size_t m = 0; m < SPLINES; m++)
        shape.wings[m] = uniform(&seed, 0, 0.1) / (double)(1 + m);
    for (int is_signal = 0; is_signal < 2; is_signal++) {
        const blur plain = cpgd__gaussian_blur(is_signal, shape.widths);
        double moments[4];
        cpgd__radial_blur(is_signal, &shape, &radial);
        measure(&radial.base, moments);
        assert_near(*moments, 1, 1e-3);
        for (size_t width = 1; width < 20; width += 2) { /* narrower and wider than a vector */
            check_slopes(&plain, width, 2e-5);
            check_slopes(&radial.base, width, 1e-3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_have_the_gaussians_moments),
                                       cmocka_unit_test(wings_keep_a_unit_mass_and_right_slopes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "model/blur/optics.h"

typedef struct recording {
    blur_samples shape;
    double *stack;
    double noise; /* over the norm of the light */
} recording;

/* A camera with an offset of 100 and a gain of 2. */
static recording record(optics *light, size_t slices, size_t height, size_t width, double photons)
{
    const double background = 20, read_variance = 1;
    recording r = {{slices, {height, width}, 1, 1, NULL}, .noise = 0};
    r.stack = sample(light, &r.shape);
    uint64_t seed = slices + width;
    double norm = 0;
    for (size_t e = 0; e < slices * height * width; e++) {
        const double own = photons * r.stack[e], variance = own + background + read_variance;
        r.stack[e] = 100 + 2 * (own + background + sqrt(variance) * normal(&seed));
        r.noise += variance, norm += own * own;
    }
    r.noise = sqrt(r.noise / norm);
    return r;
}

/* The distance from the truth, which the blur must know within a factor of two, or of four from
 * the few bright pixels of one slice. Frees the stack. */
static double distance_of(recording r, optics *light)
{
    blur *b;
    assert_ok(cpgd__blur_of_bead(r.shape.slices, r.shape.shape, r.stack, &b));
    assert_true(b->forms[1] == middle_of(r.shape.slices) && b->forms[0] == -b->forms[1]);
    const double distance = distance_from(b, light);
    assert_near(log2(b->error / distance), 0, b->has_depth ? 1 : 2);
    free(b);
    free(r.stack);
    return distance;
}

static double off_centre(double v, double u, double z)
{
    return astigmatic(v - 0.8, u + 1.3, z);
}

/* Some light leaves the image out of focus, which one scale for all slices must show. */
static double dimming(double v, double u, double z)
{
    return pixel_share(v, defocused(z)) * pixel_share(u, defocused(z)) * (1 - 0.3 * z * z);
}

/* Its wings fall as the cube of the radius, as those of diffraction do. */
static double winged(double v, double u, double z)
{
    const double a = 2 * hypot(1, z / 2);
    return 0.75 * astigmatic(v, u, z) + 0.25 * a / (2 * M_PI) * pow(a * a + v * v + u * u, -1.5);
}

static void most_of_the_noise_goes(void **state)
{
    (void)state;
    const struct {
        optics *light;
        size_t slices, height, width;
        double photons, share; /* of the noise that may stay */
    } cases[] = {{astigmatic, 41, 33, 33, 3e5, 0.5}, {astigmatic, 41, 25, 25, 5e3, 0.25},
                 {off_centre, 30, 24, 30, 3e5, 0.6}, {helix, 41, 29, 29, 1e5, 0.55},
                 {dimming, 21, 25, 25, 1e5, 0.65},   {winged, 31, 33, 33, 3e5, 0.65},
                 {astigmatic, 1, 21, 21, 3e4, 1.3},  {skewed, 31, 1, 61, 1e5, 0.7}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        const recording r = record(cases[k].light, cases[k].slices, cases[k].height, cases[k].width,
                                   cases[k].photons);
        assert_near(distance_of(r, cases[k].light) / r.noise, 0, cases[k].share);
    }
}

static void defects_change_little(void **state)
{
    (void)state;
    enum { SLICES = 31, SIDE = 41, AREA = SIDE * SIDE, MIDDLE = AREA / 2 };
    const double clean = distance_of(record(astigmatic, SLICES, SIDE, SIDE, 3e5), astigmatic);
    recording r = record(astigmatic, SLICES, SIDE, SIDE, 3e5);
    for (size_t k = 0; k < SLICES; k++) {
        double *slice = r.stack + k * AREA;
        for (size_t i = 0; i < SIDE; i++) /* another bead, a slope and a drift */
            for (size_t j = 0; j < SIDE; j++)
                slice[i * SIDE + j] +=
                    1e5 * astigmatic((double)i - 4, (double)j - 36, 0) + (double)(j + k) / 2;
        slice[MIDDLE + 3 * SIDE - 4] += 9000;
        slice[MIDDLE - 5 * SIDE + 3] = 0;
        slice[MIDDLE - 1] = NAN;
        slice[k * 53 % AREA] = k % 2 ? INFINITY : 60000;
    }
    for (size_t e = 0; e < AREA; e++)
        r.stack[7 * AREA + e] = NAN;
    assert_near(distance_of(r, astigmatic), 0, 1.3 * clean);
}

static void units_do_not_matter(void **state)
{
    (void)state;
    double distances[3];
    for (int k = 0; k < 3; k++) {
        recording r = record(helix, 15, 25, 25, 1e5);
        for (size_t e = 0; e < 15 * 25 * 25; e++)
            r.stack[e] = (r.stack[e] - 1000 * k) * pow(1e250, k - 1);
        distances[k] = distance_of(r, helix);
        assert_near(distances[k], distances[0], 1e-6);
    }
}

static double in_a_corner(double v, double u, double z)
{
    return astigmatic(v - 12, u - 12, z);
}

static void a_stack_without_a_bead_is_refused(void **state)
{
    (void)state;
    blur *b;
    const size_t shape[] = {33, 33};
    recording r = record(in_a_corner, 9, 33, 33, 1e5);
    assert_refused(cpgd__blur_of_bead(9, shape, r.stack, &b), "No bead");
    free(r.stack);
    r = record(astigmatic, 9, 33, 33, 1e-3);
    assert_refused(cpgd__blur_of_bead(9, shape, r.stack, &b), "No bead");
    for (size_t k = 0; k < 9; k++)
        r.stack[k * 33 * 33 + 16 * 34] = 5e4; /* a hot pixel in the middle */
    assert_refused(cpgd__blur_of_bead(9, shape, r.stack, &b), "No bead");
    for (size_t k = 0; k < 3; k++) {
        for (size_t e = 0; e < 9 * 33 * 33; e++)
            r.stack[e] = (double[]){0, 100, NAN}[k];
        assert_refused(cpgd__blur_of_bead(9, shape, r.stack, &b),
                       k < 2 ? "No bead" : "not numbers");
    }
    assert_refused(cpgd__blur_of_bead(9, (size_t[]){5, 33}, r.stack, &b), "needs 7");
    assert_refused(cpgd__blur_of_bead(401, (size_t[]){256, 256}, r.stack, &b), "the limit is");
    assert_null(b);
    free(r.stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_of_the_noise_goes), cmocka_unit_test(defects_change_little),
        cmocka_unit_test(units_do_not_matter), cmocka_unit_test(a_stack_without_a_bead_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Defective pixels and the read noise. */
#include "inference/scene.h"

static void assert_defects(scene *s, size_t saturated, size_t hot)
{
    size_t found[2];
    assert_ok(cpgd_camera_mask_defects(s->model, 2, s->shape, NAN, s->data, found, found + 1));
    assert_int_equal(found[0], saturated);
    assert_int_equal(found[1], hot);
}

static void no_source_is_a_defect(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const bool is_signed = trial % 2;
        scene s = spots(2, 32, uniform(&seed, 0.3, 3), false);
        double points[2 * 12], masses[12];
        for (size_t e = 0; e < LENGTH(points); e++) {
            points[e] = uniform(&seed, 0, 32);
            masses[e / 2] = pow(10, uniform(&seed, 0, 5)) * (is_signed && e % 4 == 1 ? -1 : 1);
        }
        simulate(&s, 1 + (size_t)trial % 12, points, masses, 100, trial % 5 != 0, &seed);
        assert_defects(&s, 0, 0);
        scene_free(&s);
    }
}

static void hot_dead_and_saturated_pixels_are_masked(void **state)
{
    (void)state;
    uint64_t seed = 2;
    scene s = spots(2, 32, 1.2, false);
    simulate(&s, 1, (double[]){16.2, 16.4}, &(double){2e4}, 100, 2, &seed);
    size_t clipped = 0;
    for (size_t k = 0; k < s.features; k++) {
        clipped += s.data[k] > 1000;
        s.data[k] = fmin(s.data[k], 1000);
    }
    const size_t places[] = {0, 100, 101, 900};
    for (size_t i = 0; i < LENGTH(places); i++)
        s.data[places[i]] = i < 3 ? 600 : 0;
    s.data[300] = NAN;
    assert_defects(&s, clipped, 4);
    for (size_t i = 0; i < LENGTH(places); i++)
        assert_true(isnan(s.data[places[i]]));
    scene_free(&s);
}

static void read_variance_is_what_shot_noise_leaves(void **state)
{
    (void)state;
    uint64_t seed = 3;
    scene s = spots(2, 32, 1.2, false);
    double mean = 0, variance;
    for (int trial = 0; trial < 50; trial++) {
        simulate(&s, 2, (double[]){8, 9, 20, 22}, (double[]){3e3, 5e3}, 10, 0, NULL);
        for (size_t k = 0; k < s.features; k++)
            s.data[k] += sqrt(s.data[k] + 9) * normal(&seed);
        assert_ok(cpgd_camera_read_variance(2, s.shape, s.data, &variance));
        mean += variance / 50;
    }
    assert_near(mean, 9, 1);
    assert_refused(cpgd_camera_read_variance(4, s.shape, s.data, &variance), "dimension");
    scene_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_source_is_a_defect),
                                       cmocka_unit_test(hot_dead_and_saturated_pixels_are_masked),
                                       cmocka_unit_test(read_variance_is_what_shot_noise_leaves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* phi must be periodic on a torus and even on the axes, also where those are factors. */
#include "support/check.h"

/* A point is (t, a circle's angle, an axis in space, another angle). */
enum { FEATURES = 20, COORDINATES = 6, SPOILT = 7 };
static const double periods[] = {3, 1000};

typedef enum fault { NO_FAULT, FIRST_JUMPS, LAST_JUMPS, KINK, ODD } fault;

typedef struct waves {
    fault fault;
    double amount; /* of the fault, in feature SPOILT */
    double harmonic;
    bool single;
} waves;

static double feature(const waves *w, const double *point, size_t k, double *slopes)
{
    double x[COORDINATES];
    for (size_t a = 0; a < COORDINATES; a++)
        x[a] = w->single ? (float)point[a] : point[a];
    const double turn = w->single ? (float)(2 * M_PI) : 2 * M_PI, n = (double)k;
    const double rates[] = {turn * w->harmonic * n / periods[0], turn * (n - 9) / periods[1]};
    const double phase = x[0] + rates[0] * x[1] + rates[1] * x[5] + n;
    const double normal[] = {cos(n), sin(n), 0.5},
                 along = x[2] * normal[0] + x[3] * normal[1] + x[4] * normal[2];
    double value = cos(phase) + along * along;
    slopes[0] = -sin(phase);
    slopes[1] = rates[0] * slopes[0];
    slopes[5] = rates[1] * slopes[0];
    for (size_t a = 0; a < 3; a++)
        slopes[2 + a] = 2 * along * normal[a];
    if (k == SPOILT && w->fault != NO_FAULT) {
        const size_t a = w->fault == ODD ? 3 : w->fault == LAST_JUMPS ? 5 : 1;
        const double length = w->fault == ODD ? 1 : periods[a == 5], s = x[a] / length;
        value += w->amount * (w->fault == KINK ? s * (1 - s) : s);
        slopes[a] += w->amount * (w->fault == KINK ? 1 - 2 * s : 1) / length;
    }
    return w->single ? (float)value : value;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    double slopes[COORDINATES];
    for (size_t e = 0; e < count * FEATURES; e++)
        out[e] = feature(user, points + e / FEATURES * COORDINATES, e % FEATURES, slopes);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    double slopes[COORDINATES];
    for (size_t e = 0; e < count * FEATURES; e++) {
        feature(user, points + e / FEATURES * COORDINATES, e % FEATURES, slopes);
        for (size_t a = 0; a < COORDINATES; a++)
            out[(e / FEATURES * COORDINATES + a) * FEATURES + e % FEATURES] = slopes[a];
    }
    return 0;
}

/* Takes over both factors. */
static cpgd_manifold *product(cpgd_manifold *first, cpgd_manifold *second)
{
    cpgd_manifold *both;
    assert_ok(cpgd_manifold_product(first, second, &both));
    cpgd_manifold_free(first);
    cpgd_manifold_free(second);
    return both;
}

static cpgd_status check_waves(waves w, uint64_t flags,
                               cpgd_status (*directions)(size_t, cpgd_manifold **))
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi, .flags = flags};
    cpgd_manifold *box, *circles[2], *sphere, *doubled;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){2}, &box));
    assert_ok(cpgd_manifold_torus_periods(1, periods, circles));
    assert_ok(cpgd_manifold_torus_periods(1, periods + 1, circles + 1));
    assert_ok(directions(2, &sphere));
    cpgd_manifold *all = product(product(box, circles[0]), product(sphere, circles[1]));
    assert_ok(cpgd_manifold_signed(all, &doubled));
    assert_ok(cpgd_model_custom(&ops, &w, COORDINATES, FEATURES, &model));
    const cpgd_status status = cpgd_check_model(doubled, model);
    cpgd_model_free(model);
    cpgd_manifold_free(doubled);
    cpgd_manifold_free(all);
    return status;
}

static void periodic_and_even_models_pass(void **state)
{
    (void)state;
    for (int k = 0; k < 8; k++)
        assert_ok(check_waves((waves){NO_FAULT, 0, pow(10, k % 4), k >= 4}, 0, cpgd_manifold_axes));
    assert_ok(check_waves((waves){ODD, 1, 1, false}, 0, cpgd_manifold_sphere));
    assert_ok(check_waves((waves){KINK, 1, 1, false}, CPGD_NONSMOOTH, cpgd_manifold_axes));
}

static void seams_are_named(void **state)
{
    (void)state;
    const char *words[] = {[FIRST_JUMPS] = "phi jumps across the seam of coordinate 1",
                           [LAST_JUMPS] = "phi jumps across the seam of coordinate 5",
                           [KINK] = "slope in coordinate 1 jumps across the seam of coordinate 1",
                           [ODD] = "coordinates 2 to 4 negated"};
    for (int f = FIRST_JUMPS; f <= ODD; f++)
        for (int single = 0; single < 2; single++) {
            const waves w = {(fault)f, f == KINK ? 0.5 : 0.02, 1, single};
            assert_fails(check_waves(w, 0, cpgd_manifold_axes), CPGD_ERROR_CALLBACK, words[f]);
            assert_non_null(strstr(cpgd_last_error(), "for feature 7:"));
        }
}

static void the_size_of_a_jump_is_given(void **state)
{
    (void)state;
    assert_fails(
        check_waves((waves){FIRST_JUMPS, 0.25, 1, false}, CPGD_NONSMOOTH, cpgd_manifold_axes),
        CPGD_ERROR_CALLBACK, "at the period, 3.");
    const double before = strtod(strstr(cpgd_last_error(), "it is ") + strlen("it is "), NULL);
    const double after = strtod(strstr(cpgd_last_error(), "but ") + strlen("but "), NULL);
    assert_true(fabs(after - before - 0.25) < 1e-4);
}

static void a_plain_torus_and_plain_axes_are_checked(void **state)
{
    (void)state;
    cpgd_manifold *m;
    cpgd_model *model;
    assert_ok(cpgd_manifold_torus_periods(2, (double[]){16, 12}, &m));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){16, 12}, (double[]){1, 1}, &model));
    assert_fails(cpgd_check_model(m, model), CPGD_ERROR_CALLBACK, "seam of coordinate 0");
    cpgd_model_free(model);
    cpgd_manifold_free(m);
    assert_ok(cpgd_manifold_axes(1, &m));
    assert_ok(cpgd_model_network(CPGD_RELU, 2, 2, (double[]){1, 2, 3, -1}, &model));
    assert_fails(cpgd_check_model(m, model), CPGD_ERROR_CALLBACK, "not even");
    cpgd_model_free(model);
    cpgd_manifold_free(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(periodic_and_even_models_pass),
                                       cmocka_unit_test(seams_are_named),
                                       cmocka_unit_test(the_size_of_a_jump_is_given),
                                       cmocka_unit_test(a_plain_torus_and_plain_axes_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

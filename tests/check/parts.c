/* The checks of losses and manifolds. */
#include "support/check.h"

enum { FEATURES = 50 };

typedef enum fault {
    NO_FAULT,
    SLOPE,
    CURVATURE,
    OFFSET,
    CONCAVE,
    UNPROJECTED,
    UNNORMALISED,
    HALF_STEP,
    BACKWARDS,
    LONG_FRAME,
    NO_WALL
} fault;

typedef struct setting {
    double unit, height;
    fault fault;
} setting;

/* A smooth Huber loss, which looks like |f| from afar. */
static int huber(void *user, size_t first, size_t length, const double *f, double *values,
                 double *slopes, double *curvatures)
{
    const setting *s = user;
    const double height = s->fault == CONCAVE ? -s->height : s->height;
    for (size_t k = 0; k < length; k++) {
        const size_t index = k + (s->fault == OFFSET ? 0 : first);
        const double z = f[k] / s->unit - (double)index, root = hypot(1, z);
        values[k] = height * (root - 1);
        slopes[k] = height * z / root / s->unit * (s->fault == SLOPE && index == 31 ? 2 : 1);
        if (curvatures)
            curvatures[k] = height / pow(root, s->fault == CURVATURE ? 2 : 3) / s->unit / s->unit;
    }
    return 0;
}

static cpgd_status check_huber(setting s, double scatter, uint64_t *seed)
{
    const cpgd_loss_ops ops = {.struct_size = sizeof ops, .pointwise = huber};
    cpgd_loss *loss;
    double f[FEATURES];
    for (size_t k = 0; k < FEATURES; k++)
        f[k] = scatter < 0 ? 0 : s.unit * ((double)k + scatter * normal(seed));
    assert_ok(cpgd_loss_custom(&ops, &s, FEATURES, &loss));
    const cpgd_status status = cpgd_check_loss(loss, f);
    cpgd_loss_free(loss);
    return status;
}

static void right_losses_pass(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100; trial++) {
        const setting s = {pow(10, uniform(&seed, -9, 9)), pow(10, uniform(&seed, -9, 9)),
                           NO_FAULT};
        assert_ok(check_huber(s, (double[]){-1, 0, 1e-9, 1, 1e4}[trial % 5], &seed));
        double data[FEATURES], f[FEATURES];
        for (size_t k = 0; k < FEATURES; k++) {
            data[k] = trial % 4 == 1 ? (double)(k % 2) : ceil(s.unit * uniform(&seed, 0, 1));
            f[k] =
                trial % 3 ? pow(s.height, uniform(&seed, 0, 1)) : data[k] + (trial % 4 == 1) * 40;
        }
        cpgd_loss *loss;
        assert_ok(trial % 4 == 0   ? cpgd_loss_squared(FEATURES, data, &loss)
                  : trial % 4 == 1 ? cpgd_loss_logistic(FEATURES, data, &loss)
                  : trial % 4 == 2 ? cpgd_loss_poisson(FEATURES, data, NULL, 0, &loss)
                                   : cpgd_loss_log_likelihood(FEATURES, data, &loss));
        assert_that(cpgd_check_loss(loss, f) == CPGD_OK, "%d: %s", trial, cpgd_last_error());
        cpgd_loss_free(loss);
    }
}

static void wrong_losses_are_named(void **state)
{
    (void)state;
    const char *words[] = {[SLOPE] = "slope is wrong for feature 31",
                           [CURVATURE] = "curvature",
                           [OFFSET] = "in a range",
                           [CONCAVE] = "not convex"};
    uint64_t seed = 2;
    for (int f = SLOPE; f <= CONCAVE; f++)
        for (int k = 0; k < 9; k++) {
            const setting s = {pow(1e6, k % 3 - 1), pow(1e6, 1 - k % 3), (fault)f};
            assert_fails(check_huber(s, (double[]){-1, 0, 1}[k / 3], &seed), CPGD_ERROR_CALLBACK,
                         words[f]);
        }
    assert_refused(cpgd_check_loss(NULL, NULL), "loss");
}

/* A circle of radius `unit`, times the interval from 0 to `height`. */
static int project(void *user, size_t count, const double *x, double *v)
{
    const setting *s = user;
    for (size_t e = 0; e < 3 * count && s->fault != UNPROJECTED; e += 3) {
        const double along =
            (x[e] * v[e] + x[e + 1] * v[e + 1]) / (x[e] * x[e] + x[e + 1] * x[e + 1]);
        v[e] -= along * x[e];
        v[e + 1] -= along * x[e + 1];
    }
    return 0;
}

static int retract(void *user, size_t count, double *x, const double *v)
{
    const setting *s = user;
    for (size_t e = 0; e < 3 * count; e += 3) {
        const double norm = hypot(x[e] + v[e], x[e + 1] + v[e + 1]) / s->unit;
        for (size_t k = e; k < e + 2; k++)
            x[k] = (x[k] + v[k]) / (s->fault == UNNORMALISED ? 1 : norm);
        x[e + 2] = fmin(fmax(x[e + 2] + v[e + 2] / (s->fault == HALF_STEP ? 2 : 1), 0), s->height);
    }
    return 0;
}

static int sample(void *user, size_t count, const double *u, double *x)
{
    const setting *s = user;
    for (size_t i = 0; i < count; i++) {
        *x++ = s->unit * cos(2 * M_PI * u[2 * i]);
        *x++ = s->unit * sin(2 * M_PI * u[2 * i]);
        *x++ = s->height * u[2 * i + 1];
    }
    return 0;
}

static int difference(void *user, size_t count, const double *x, double *targets)
{
    for (size_t e = 0; e < 3 * count; e++)
        targets[e] = (targets[e] - x[e]) * (((const setting *)user)->fault == BACKWARDS ? -1 : 1);
    return project(user, count, x, targets);
}

static int frame(void *user, size_t count, const double *x, double *out)
{
    const setting *s = user;
    const double length = s->unit / (s->fault == LONG_FRAME ? 2 : 1);
    for (size_t i = 0; i < count; i++)
        memcpy(out + 6 * i, (double[]){-x[3 * i + 1] / length, x[3 * i] / length, 0, 0, 0, 1},
               sizeof(double[6]));
    return 0;
}

static int walls(void *user, size_t count, const double *x, double *v)
{
    const setting *s = user;
    for (size_t e = 2; e < 3 * count; e += 3)
        if ((x[e] <= 0 && v[e] < 0) || (x[e] >= s->height && v[e] > 0 && s->fault != NO_WALL))
            v[e] = 0;
    return 0;
}

static cpgd_status check_cylinder(setting s, bool optional)
{
    const cpgd_manifold_ops ops = {sizeof ops,
                                   NULL,
                                   project,
                                   retract,
                                   sample,
                                   optional ? difference : NULL,
                                   optional ? frame : NULL,
                                   optional ? walls : NULL,
                                   0};
    cpgd_manifold *cylinder, *m;
    assert_ok(cpgd_manifold_custom(&ops, &s, 2, 3, &cylinder));
    assert_ok(cpgd_manifold_signed(cylinder, &m));
    const cpgd_status status = cpgd_check_manifold(m);
    cpgd_manifold_free(m);
    cpgd_manifold_free(cylinder);
    return status;
}

static void manifolds_are_judged_in_any_units(void **state)
{
    (void)state;
    const char *words[] = {[UNPROJECTED] = "project",        [UNNORMALISED] = "retract leaves",
                           [HALF_STEP] = "in coordinate 2",  [BACKWARDS] = "difference",
                           [LONG_FRAME] = "not orthonormal", [NO_WALL] = "walls"};
    for (int k = 0; k < 25; k++) {
        setting s = {pow(1e3, k % 5 - 2), pow(1e3, floor(k / 5.0) - 2), NO_FAULT};
        assert_ok(check_cylinder(s, false));
        assert_ok(check_cylinder(s, true));
        for (int f = UNPROJECTED; f <= NO_WALL; f++) {
            s.fault = (fault)f;
            assert_fails(check_cylinder(s, f >= BACKWARDS), CPGD_ERROR_CALLBACK, words[f]);
        }
    }
}

static void a_whole_problem_is_checked(void **state)
{
    (void)state;
    setting s = {1, 1, NO_FAULT};
    const cpgd_loss_ops ops = {.struct_size = sizeof ops, .pointwise = huber};
    cpgd_manifold *m;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){FEATURES}, &m));
    assert_ok(cpgd_model_gaussian(1, (size_t[]){FEATURES}, (double[]){2}, &model));
    assert_ok(cpgd_loss_custom(&ops, &s, FEATURES, &loss));
    cpgd_solver *solver = solver_of(m, model, loss, 1);
    assert_ok(cpgd_check_problem(solver));
    s.fault = SLOPE;
    assert_fails(cpgd_check_problem(solver), CPGD_ERROR_CALLBACK, "feature 31");
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(right_losses_pass),
                                       cmocka_unit_test(wrong_losses_are_named),
                                       cmocka_unit_test(manifolds_are_judged_in_any_units),
                                       cmocka_unit_test(a_whole_problem_is_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/check.h"

#include "model/model.h"

enum { FEATURES = 37 };

typedef enum fault { NO_FAULT, SIGN, SLIGHT, MISSING, SWAPPED, STALE, FORWARD } fault;

/* Bumps along a diagonal of the square from `origin` to origin + unit. */
typedef struct bumps {
    double unit[2], origin, height, width, floor;
    bool single;
    fault fault;
} bumps;

static double bump(const bumps *b, const double *x, size_t k, double *slopes)
{
    double z[2];
    for (size_t a = 0; a < 2; a++)
        z[a] = ((x[a] - b->origin) / b->unit[a] - (double)(k * (1 + 6 * a) % FEATURES) / FEATURES) /
               b->width;
    const double value = b->height * exp(-(z[0] * z[0] + z[1] * z[1]) / 2);
    for (size_t a = 0; a < 2; a++)
        slopes[a] = -z[a] * value / b->width / b->unit[a];
    slopes[1] *= b->fault == SIGN && k == 23 ? -1 : b->fault == SLIGHT ? 1.002 : 1;
    slopes[0] *= b->fault != MISSING;
    return b->single ? (float)(value + b->floor) : value + b->floor;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    const bumps *b = user;
    double slopes[2];
    for (size_t e = 0; e < count * FEATURES; e++)
        out[e] = bump(b, points + (b->fault == STALE ? 0 : e / FEATURES * 2), e % FEATURES, slopes);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const bumps *b = user;
    double slopes[2];
    for (size_t e = 0; e < 2 * count * FEATURES; e++) {
        const bool swapped = b->fault == SWAPPED;
        bump(b, points + e / FEATURES / 2 * 2, (swapped ? e / 2 : e) % FEATURES, slopes);
        out[e] = slopes[(swapped ? e : e / FEATURES) % 2];
    }
    return 0;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    double slopes[2];
    memset(f, 0, FEATURES * sizeof *f);
    for (size_t e = 0; e < count * FEATURES; e++)
        f[e % FEATURES] +=
            masses[e / FEATURES] * bump(user, points + e / FEATURES * 2, e % FEATURES, slopes);
    f[5] *= ((const bumps *)user)->fault == FORWARD ? 2 : 1;
    return 0;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    for (size_t i = 0; i < count; i++) {
        double slopes[2], sums[2] = {0, 0};
        values[i] = 0;
        for (size_t k = 0; k < FEATURES; k++) {
            values[i] += g[k] * bump(user, points + 2 * i, k, slopes);
            sums[0] += g[k] * slopes[0];
            sums[1] += g[k] * slopes[1];
        }
        if (gradients)
            memcpy(gradients + 2 * i, sums, sizeof sums);
    }
    return 0;
}

/* Takes over the manifold and the model. */
static cpgd_status check_and_free(cpgd_manifold *m, cpgd_model *model)
{
    const cpgd_status status = cpgd_check_model(m, model);
    cpgd_model_free(model);
    cpgd_manifold_free(m);
    return status;
}

/* Bit 0 of `forms` gives phi and grad_phi, and bit 1 forward and adjoint. */
static cpgd_status check_bumps(bumps b, int forms)
{
    cpgd_model_ops ops = {.struct_size = sizeof ops};
    ops.phi = forms & 1 ? phi : NULL;
    ops.grad_phi = forms & 1 ? grad_phi : NULL;
    ops.forward = forms & 2 ? forward : NULL;
    ops.adjoint = forms & 2 ? adjoint : NULL;
    cpgd_manifold *m;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(2, (double[]){b.origin, b.origin},
                                (double[]){b.origin + b.unit[0], b.origin + b.unit[1]}, &m));
    assert_ok(cpgd_model_custom(&ops, &b, 2, FEATURES, &model));
    return check_and_free(m, model);
}

static void right_models_pass_in_any_units(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 150; trial++) {
        bumps b = {.unit = {pow(10, uniform(&seed, -9, 9)), pow(10, uniform(&seed, -9, 9))}};
        b.origin = trial % 2 * fmin(b.unit[0], b.unit[1]) * pow(10, uniform(&seed, 0, 8));
        b.height = pow(10, uniform(&seed, -12, 12));
        b.width = pow(10, uniform(&seed, -2.5, 3));
        b.floor = trial % 5 ? 0 : b.height * pow(10, uniform(&seed, 0, 6));
        b.single = trial % 4 == 0;
        assert_that(check_bumps(b, 1 + trial % 3) == CPGD_OK, "%d: %s", trial, cpgd_last_error());
    }
}

static void faults_are_found_in_any_units(void **state)
{
    (void)state;
    const struct {
        fault fault;
        int forms;
        const char *words;
    } cases[] = {{SIGN, 1, "coordinate 1, for feature 23"},
                 {SIGN, 2, "adjoint's gradient"},
                 {SLIGHT, 1, "coordinate 1"},
                 {MISSING, 3, "coordinate 0"},
                 {SWAPPED, 3, "grad_phi is wrong"},
                 {STALE, 1, "batch"},
                 {FORWARD, 2, "adjoint disagree for feature 5"},
                 {FORWARD, 3, "phi disagree"}};
    for (size_t k = 0; k < 3 * LENGTH(cases); k++) {
        const double unit = pow(1e6, (double)(k % 3) - 1);
        const bumps b = {{unit, 1 / unit}, 0, unit, 0.1, 0, false, cases[k / 3].fault};
        assert_fails(check_bumps(b, cases[k / 3].forms), CPGD_ERROR_CALLBACK, cases[k / 3].words);
    }
}

static void built_in_models_pass(void **state)
{
    (void)state;
    cpgd_manifold *m;
    cpgd_model *model;
    cpgd_mixture *mixture;
    double x[600], counts[200];
    uint64_t seed = 2;
    for (size_t e = 0; e < LENGTH(x); e++)
        counts[e / 3] = floor(30 * fabs(x[e] = normal(&seed)));
    assert_ok(cpgd_manifold_torus_periods(2, (double[]){16, 12}, &m));
    assert_ok(cpgd_model_dirichlet(2, (size_t[]){16, 12}, (size_t[]){5, 3}, &model));
    assert_ok(check_and_free(m, model));
    assert_ok(cpgd_manifold_sinusoid(0.5, 40, &m));
    assert_ok(cpgd_model_sinusoid(200, x, 0.5, 40, &model));
    assert_ok(check_and_free(m, model));
    for (size_t inputs = 3; inputs <= 30; inputs *= 10)
        for (int kind = CPGD_RELU; kind <= CPGD_SIGMOID; kind++) {
            assert_ok(cpgd_manifold_sphere(inputs - 1, &m));
            assert_ok(cpgd_model_network((cpgd_activation)kind, 600 / inputs, inputs, x, &model));
            assert_ok(check_and_free(m, model));
        }
    assert_ok(cpgd_mixture_poisson(200, counts, NULL, &mixture));
    assert_ok(cpgd_mixture_parts(mixture, &m, &model, NULL));
    assert_ok(check_and_free(m, model));
    cpgd_mixture_free(mixture);
}

/* The optional callbacks of a built-in model, each with one thing spoilt. */
static cpgd_model_ops sound;

static int bad_hessian(void *w, size_t count, const double *points, const double *g, double *out)
{
    const int code = sound.hessian(w, count, points, g, out);
    for (size_t i = 0; i < count; i++)
        out[4 * i + 1] = 0;
    return code;
}

static int bad_resolution(void *w, double *lengths)
{
    const int code = sound.resolution(w, lengths);
    lengths[1] *= 10;
    return code;
}

static int bad_reach(void *w, double tolerance, double *radii)
{
    (void)tolerance;
    return sound.reach(w, 0.3, radii);
}

static int bad_interaction(void *w, size_t count, const double *points, const double *curvature,
                           double tolerance, size_t pair_count, const size_t *pairs, double *blocks)
{
    (void)curvature;
    return sound.interaction(w, count, points, NULL, tolerance, pair_count, pairs, blocks);
}

static int bad_patch(void *w, const double *point, double tolerance, size_t *length,
                     const size_t **indices, const double **values)
{
    (void)tolerance;
    return sound.patch(w, point, 0.2, length, indices, values);
}

static int bad_scan(void *w, const double *g, const size_t *counts, const double *const *nodes,
                    double *values)
{
    const int code = sound.scan(w, g, counts, nodes, values);
    values[4] = values[3];
    return code;
}

static int bad_bound(void *w, const double *g, size_t order, const double *lower,
                     const double *upper, double *derivatives, double *error)
{
    const int code = sound.bound(w, g, order, lower, upper, derivatives, error);
    derivatives[0] /= order == 6 ? 1000 : 1;
    return code;
}

static int bad_select(void *w, size_t first, size_t length)
{
    (void)first;
    return sound.select(w, 0, length);
}

static void optional_callbacks_are_checked(void **state)
{
    (void)state;
    cpgd_manifold *m;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){30, 40}, &m));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){30, 40}, (double[]){1.1, 1.4}, &model));
    assert_ok(cpgd_check_model(m, model));
    sound = model->ops;
#define SPOIL(name)                                                                                \
    model->ops.name = bad_##name;                                                                  \
    assert_fails(cpgd_check_model(m, model), CPGD_ERROR_CALLBACK, "model's " #name);               \
    model->ops = sound
    SPOIL(hessian);
    SPOIL(resolution);
    SPOIL(reach);
    SPOIL(interaction);
    SPOIL(patch);
    SPOIL(scan);
    SPOIL(bound);
    cpgd_model_free(model);
    assert_ok(cpgd_model_network(CPGD_RELU, 4, 2, (double[]){1, 2, 3, -1, 0, 1, 2, 2}, &model));
    sound = model->ops;
    SPOIL(select);
    assert_refused(cpgd_check_model(m, NULL), "model");
    cpgd_manifold_free(m);
    assert_refused(check_and_free(NULL, model), "manifold");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(right_models_pass_in_any_units),
                                       cmocka_unit_test(faults_are_found_in_any_units),
                                       cmocka_unit_test(built_in_models_pass),
                                       cmocka_unit_test(optional_callbacks_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

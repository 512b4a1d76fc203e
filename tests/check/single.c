/* Callbacks that work in single precision, wholly or in part. Right ones must pass however they
 * round, and wrong ones must still be caught. An argument multiplies the number of trials. */
#include "support/check.h"

enum { FEATURES = 24, TRIALS = 240 };
static int trials = TRIALS;

/* What is rounded. Fused products are spelt out, so that every platform tries both ways. */
typedef enum rounding { VALUES, POINTS, EVERYTHING, FUSED, ONE_FACTOR, NOTHING } rounding;
typedef enum shape { BUMP, WAVE, RIDGE, RAMP, SHAPES } shape;

typedef struct subject {
    rounding rounding;
    shape shape;
    double unit, origin, height, width, floor;
    double error; /* relative, of one derivative */
    double centres[FEATURES][2];
} subject;

static subject draw(int trial, uint64_t *seed, double offset_decades)
{
    subject s = {(rounding)(trial % (NOTHING + 1)), (shape)(trial / (NOTHING + 1) % SHAPES),
                 .unit = pow(10, uniform(seed, -6, 6))};
    s.height = pow(10, uniform(seed, -6, 6));
    s.width = pow(10, uniform(seed, -2, 1));
    if (uniform(seed, 0, 1) < 0.5)
        s.origin = s.unit * s.width * pow(10, uniform(seed, 0, offset_decades));
    if (uniform(seed, 0, 1) < 0.25)
        s.floor = pow(10, uniform(seed, 0, offset_decades));
    for (size_t e = 0; e < 2 * FEATURES; e++)
        s.centres[e / 2][e % 2] = uniform(seed, 0, 1);
    return s;
}

static double rounded(const subject *s, rounding least, double x)
{
    const volatile float narrow = (float)x; /* which no optimiser may widen again */
    return s->rounding >= least && s->rounding <= FUSED ? narrow : x;
}

/* (x - centre) / width, where `centre` is in units from the origin. */
static double standardised(const subject *s, double x, double centre)
{
    const double rate = rounded(s, EVERYTHING, 1 / (s->unit * s->width));
    const double shift = rounded(s, EVERYTHING, (s->origin + s->unit * centre) * rate);
    x = rounded(s, POINTS, x);
    if (s->rounding == FUSED)
        return fmaf((float)x, (float)rate, (float)-shift);
    return rounded(s, EVERYTHING, rounded(s, EVERYTHING, x * rate) - shift);
}

static double profile(const subject *s, double z, double *slope)
{
    if (s->shape == RAMP) {
        *slope = z > 0;
        return fmax(z, 0);
    }
    const double exact = s->shape == BUMP ? exp(-z * z / 2) : s->shape == WAVE ? cos(z) : tanh(z);
    const double value = rounded(s, EVERYTHING, exact);
    *slope = s->shape == BUMP ? -z * value : s->shape == WAVE ? -sin(z) : 1 - value * value;
    return value;
}

static double feature(const subject *s, const double *x, size_t k, double *slopes)
{
    double values[2];
    for (size_t a = 0; a < 2; a++)
        values[a] = profile(s, standardised(s, x[a], s->centres[k][a]), slopes + a);
    values[0] = s->rounding == ONE_FACTOR ? (float)values[0] : values[0];
    for (size_t a = 0; a < 2; a++)
        slopes[a] = rounded(s, VALUES, slopes[a] * values[1 - a] * s->height / s->unit / s->width);
    slopes[1] *= 1 + s->error;
    return rounded(s, VALUES, s->height * (values[0] * values[1] + s->floor));
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    subject s = *(const subject *)user; /* as a compiler may fuse in one place only */
    s.rounding = s.rounding == FUSED ? EVERYTHING : s.rounding;
    double slopes[2];
    memset(f, 0, FEATURES * sizeof *f);
    for (size_t e = 0; e < count * FEATURES; e++) {
        const double value = feature(&s, points + e / FEATURES * 2, e % FEATURES, slopes);
        f[e % FEATURES] = rounded(&s, EVERYTHING, f[e % FEATURES] + masses[e / FEATURES] * value);
    }
    return 0;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    for (size_t i = 0; i < count; i++) {
        double terms[3], sums[3] = {0};
        for (size_t k = 0; k < FEATURES; k++) {
            terms[2] = feature(user, points + 2 * i, k, terms);
            for (size_t a = 0; a < 3; a++)
                sums[a] = rounded(user, EVERYTHING, sums[a] + g[k] * terms[a]);
        }
        values[i] = sums[2];
        if (gradients)
            memcpy(gradients + 2 * i, sums, 2 * sizeof *sums);
    }
    return 0;
}

static cpgd_status check_model(subject s)
{
    const cpgd_model_ops ops = {sizeof ops, .forward = forward, .adjoint = adjoint};
    const double end = s.origin + s.unit;
    cpgd_manifold *box;
    cpgd_model *model;
    assert_ok(cpgd_manifold_box(2, (double[]){s.origin, s.origin}, (double[]){end, end}, &box));
    assert_ok(cpgd_model_custom(&ops, &s, 2, FEATURES, &model));
    const cpgd_status status = cpgd_check_model(box, model);
    cpgd_model_free(model);
    cpgd_manifold_free(box);
    return status;
}

/* The squared, smooth Huber, logistic and squared hinge losses. The second cancels at a good fit.
 */
static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    const subject *s = user;
    const double rate = 1 / (s->unit * s->width);
    for (size_t k = 0; k < length; k++) {
        const double z = standardised(s, f[k], s->centres[first + k][0]);
        const double root = rounded(s, EVERYTHING, hypot(1, z)), odds = exp(-fabs(z));
        const double terms[SHAPES][3] = {{z * z / 2, z, 1},
                                         {root - 1, z / root, pow(root, -3)},
                                         {fmax(z, 0) + log1p(odds), (z > 0 ? 1 : odds) / (1 + odds),
                                          odds / (1 + odds) / (1 + odds)},
                                         {fmax(z, 0) * z / 2, fmax(z, 0), z >= 0}};
        const double *own = terms[s->shape];
        values[k] = rounded(s, VALUES, s->height * (own[0] + s->floor));
        values[k] = s->rounding == ONE_FACTOR && (first + k) % 2 ? (float)values[k] : values[k];
        slopes[k] = rounded(s, VALUES, s->height * rate * own[1]) * (1 + s->error);
        if (curvatures)
            curvatures[k] = rounded(s, VALUES, s->height * rate * rate * own[2]);
    }
    return 0;
}

static cpgd_status check_loss(subject s)
{
    const cpgd_loss_ops ops = {sizeof ops, .pointwise = pointwise};
    const double scatter = s.width * pow(10, 4 * s.centres[0][1] - 3);
    double f[FEATURES];
    for (size_t k = 0; k < FEATURES; k++)
        f[k] = s.origin + s.unit * (s.centres[k][0] + scatter * (s.centres[k][1] - 0.5));
    cpgd_loss *loss;
    assert_ok(cpgd_loss_custom(&ops, &s, FEATURES, &loss));
    const cpgd_status status = cpgd_check_loss(loss, f);
    cpgd_loss_free(loss);
    return status;
}

/* A cylinder around (origin, origin) with the radius `unit`, which is unit * width long. */
static int project(void *user, size_t count, const double *x, double *v)
{
    const subject *s = user;
    for (size_t e = 0; e < 3 * count; e += 3) {
        const double n[] = {rounded(s, POINTS, x[e]) - s->origin,
                            rounded(s, POINTS, x[e + 1]) - s->origin};
        const double along = (n[0] * v[e] + n[1] * v[e + 1]) / (n[0] * n[0] + n[1] * n[1]);
        for (size_t a = 0; a < 2; a++)
            v[e + a] = rounded(s, VALUES, v[e + a] - rounded(s, EVERYTHING, along) * n[a]);
    }
    return 0;
}

static int retract(void *user, size_t count, double *x, const double *v)
{
    const subject *s = user;
    for (size_t e = 0; e < 3 * count; e += 3) {
        double y[3];
        for (size_t a = 0; a < 3; a++)
            y[a] = rounded(s, POINTS, x[e + a]) + v[e + a] * (1 + s->error) - (a < 2) * s->origin;
        const double norm = rounded(s, EVERYTHING, hypot(y[0], y[1]) / s->unit);
        for (size_t a = 0; a < 2; a++)
            x[e + a] = rounded(s, VALUES, s->origin + y[a] / norm);
        x[e + 2] = rounded(s, VALUES, fmin(fmax(y[2], 0), s->unit * s->width));
    }
    return 0;
}

static int sample(void *user, size_t count, const double *u, double *x)
{
    const subject *s = user;
    for (size_t i = 0; i < count; i++) {
        const double turn = 2 * M_PI * (u[2 * i] + s->centres[0][0]);
        const double angle = s->rounding == ONE_FACTOR ? (float)turn : rounded(s, EVERYTHING, turn);
        *x++ = rounded(s, POINTS, s->origin + s->unit * cos(angle));
        *x++ = rounded(s, POINTS, s->origin + s->unit * sin(angle));
        *x++ = rounded(s, POINTS, s->unit * s->width * pow(u[2 * i + 1], 1 + s->centres[0][1]));
    }
    return 0;
}

static int difference(void *user, size_t count, const double *x, double *targets)
{
    for (size_t e = 0; e < 3 * count; e++)
        targets[e] = rounded(user, POINTS, targets[e]) - rounded(user, POINTS, x[e]);
    return project(user, count, x, targets);
}

static int walls(void *user, size_t count, const double *x, double *v)
{
    const subject *s = user;
    const double end = rounded(s, VALUES, s->unit * s->width);
    for (size_t e = 2; e < 3 * count; e += 3)
        v[e] = (x[e] <= 0 && v[e] < 0) || (x[e] >= end && v[e] > 0) ? 0 : v[e];
    return 0;
}

static cpgd_status check_manifold(subject s)
{
    const cpgd_manifold_ops ops = {sizeof ops,
                                   NULL,
                                   project,
                                   retract,
                                   sample,
                                   .difference = s.shape > BUMP ? difference : NULL,
                                   .walls = s.shape > WAVE ? walls : NULL};
    cpgd_manifold *cylinder;
    s.origin /= fmax(s.width, 1);
    assert_ok(cpgd_manifold_custom(&ops, &s, 2, 3, &cylinder));
    const cpgd_status status = cpgd_check_manifold(cylinder);
    cpgd_manifold_free(cylinder);
    return status;
}

static cpgd_status (*const checks[])(subject) = {check_model, check_loss, check_manifold};

/* An offset of 1e4 widths leaves a float three digits. */
static void right_callbacks_pass(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < trials; trial++) {
        const subject s = draw(trial, &seed, 4);
        for (size_t c = 0; c < LENGTH(checks); c++)
            assert_that(checks[c](s) == CPGD_OK, "%d: %s", trial, cpgd_last_error());
    }
}

/* A wrong sign, a missing derivative, and one that is 10% too large. The rest are lost in the
 * rounding of an offset, or lie in the flat tails of narrow features. */
static void most_wrong_derivatives_are_caught(void **state)
{
    (void)state;
    enum { EACH = 48 };
    const double errors[] = {-2, -1, 0.1};
    uint64_t seed = 2;
    for (size_t k = 0; k < LENGTH(checks) * LENGTH(errors); k++) {
        int caught = 0;
        for (int trial = 0; trial < EACH; trial++) {
            subject s = draw(trial, &seed, 2);
            s.error = errors[k % LENGTH(errors)];
            caught += checks[k / LENGTH(errors)](s) == CPGD_ERROR_CALLBACK;
        }
        assert_that(caught >= 0.8 * EACH, "case %zu: %d caught", k, caught);
    }
}

int main(int argc, char **argv)
{
    trials *= argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(right_callbacks_pass),
                                       cmocka_unit_test(most_wrong_derivatives_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Separable models with a user's profile. */
#include "model/conformance.h"
#include "model/model.h"

/* p(t) = exp(-t^2 / 2 s^2) (1 + sin(t / s) / 2), which is skew, with s = widths[axis]; or, for a
 * width of 0, 1 + sin(2 pi t / period). */
typedef struct shape {
    size_t dimension, pixels[3];
    double widths[3];
    int periodic[3];
    int code, destroyed;
    enum { SOUND, NOT_FINITE, NO_SLOPES, NOTHING } fault;
    double radii[3];
} shape;

static double value_at(const shape *s, size_t axis, double t, double *slope)
{
    if (!s->widths[axis]) {
        const double omega = 2 * M_PI / (double)s->pixels[axis];
        *slope = omega * cos(omega * t);
        return 1 + sin(omega * t);
    }
    const double z = t / s->widths[axis], bell = exp(-z * z / 2);
    *slope = bell * (cos(z) / 2 - z * (1 + sin(z) / 2)) / s->widths[axis];
    return bell * (1 + sin(z) / 2);
}

static int evaluate(void *user, size_t axis, size_t count, const double *offsets, double *values,
                    double *slopes)
{
    const shape *s = user;
    for (size_t i = 0; i < count; i++) {
        assert_true(fabs(offsets[i]) <= s->radii[axis]);
        assert_true(!s->periodic[axis] || fabs(offsets[i]) <= (double)s->pixels[axis] / 2);
        double unused;
        values[i] = value_at(s, axis, offsets[i], s->fault == NO_SLOPES ? &unused : slopes + i);
        values[i] *= s->fault != NOTHING;
    }
    if (s->fault == NOT_FINITE)
        values[count / 2] = INFINITY;
    return s->code;
}

/* A derivative is at most the moment of the spectrum: here, of normal laws with means 0 and 1. */
static int bound(void *user, size_t axis, size_t order, double *out)
{
    const shape *s = user;
    const double n = (double)order, rate = s->widths[axis] ? (1 + sqrt(n)) / s->widths[axis]
                                                           : 2 * M_PI / (double)s->pixels[axis];
    *out = 2 * pow(rate, n);
    return 0;
}

static void destroy(void *user)
{
    ((shape *)user)->destroyed++;
}

static const cpgd_profile_ops ops = {sizeof ops, destroy, evaluate, bound, 0};

static cpgd_status build(shape *s, cpgd_model **model)
{
    for (size_t c = 0; c < s->dimension; c++)
        s->radii[c] = s->widths[c] ? 8.7 * s->widths[c] : INFINITY;
    return cpgd_model_separable(&ops, s, s->dimension, s->pixels, s->radii, s->periodic, model);
}

/* Local, wider than the axis, wrapping, too wide to wrap, and global. */
static const shape shapes[] = {{1, {60}, .widths = {1.3}},
                               {1, {11}, .widths = {2}},
                               {1, {41}, .widths = {1}, .periodic = {1}},
                               {1, {30}, .widths = {1.5}, .periodic = {1}},
                               {1, {13}, .widths = {0}},
                               {2, {19, 22}, .widths = {0.5, 0.6}, .periodic = {1, 1}},
                               {2, {30, 7}, .widths = {0.7, 0}, .periodic = {1, 1}},
                               {2, {6, 33}, .widths = {0, 0.9}},
                               {3, {14, 3, 15}, .widths = {0.4, 0, 0.4}, .periodic = {1, 1, 1}}};

static void profiles_conform(void **state)
{
    (void)state;
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        shape s = shapes[i];
        model_case given = {.periodic = s.periodic[0], .seed = i};
        assert_ok(build(&s, &given.model));
        for (size_t c = 0; c < s.dimension; c++)
            given.upper[c] = (double)s.pixels[c];
        check_model(given);
        assert_int_equal(s.destroyed, 1);
    }
}

static void phi_is_the_product_of_the_profiles(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 20 * LENGTH(shapes); trial++) {
        shape s = shapes[trial % LENGTH(shapes)];
        cpgd_model *model;
        void *work;
        assert_ok(build(&s, &model));
        assert_ok(model->ops.workspace_new(model->user, &work));
        double x[3], f[1000], slope;
        for (size_t c = 0; c < s.dimension; c++)
            x[c] = uniform(&seed, -1.2, 2.2) * (double)s.pixels[c];
        assert_ok(model->ops.forward(work, 1, x, (double[]){1}, f));
        for (size_t k = 0; k < model->features; k++) {
            double wanted = 1;
            for (size_t c = s.dimension, rest = k; c--; rest /= s.pixels[c]) {
                const double t = (double)(rest % s.pixels[c]) + 0.5 - x[c];
                wanted *=
                    value_at(&s, c, s.periodic[c] ? remainder(t, (double)s.pixels[c]) : t, &slope);
            }
            assert_near(f[k], wanted, 1e-13);
        }
        model->ops.workspace_free(work);
        cpgd_model_free(model);
    }
}

/* With no noise and a tiny lambda the minimiser is the truth. One source lies on both seams. */
static void sources_are_found_on_a_torus(void **state)
{
    (void)state;
    shape s = {2, {36, 40}, .widths = {0.9, 1.1}, .periodic = {1, 1}};
    const double periods[] = {36, 40}, truth[] = {35.9, 0.2, 10.3, 20.6, 13.1, 23.2},
                 masses[] = {1, 2, 3};
    double image[36 * 40], points[6], found[3], gap;
    cpgd_model *model;
    cpgd_manifold *torus;
    cpgd_loss *loss;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    cpgd_certificate kind;
    assert_ok(build(&s, &model));
    assert_ok(cpgd_model_forward(model, 3, truth, masses, image));
    assert_ok(cpgd_manifold_torus_periods(2, periods, &torus));
    assert_ok(cpgd_loss_squared(LENGTH(image), image, &loss));
    assert_ok(cpgd_solver_new(torus, model, loss, 1e-4, &solver));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_gap(solver, &gap, &kind));
    assert_int_equal(kind, CPGD_CERTIFICATE_BOUNDED);
    assert_ok(cpgd_get_particles(solver, 3, points, found));
    assert_int_equal(cpgd_particle_count(solver), 3);
    assert_near(found[0] * found[1] * found[2], 6, 1e-2);
    for (size_t i = 0; i < 3; i++) {
        const size_t source = (size_t)lround(found[i]) - 1;
        assert_that(source < 3, "a mass is %g", found[i]);
        for (size_t c = 0; c < 2; c++)
            assert_near(points[2 * i + c], truth[2 * source + c], 1e-3);
    }
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_manifold_free(torus);
    cpgd_model_free(model);
}

static void a_failed_call_leaves_no_trace(void **state)
{
    (void)state;
    shape s = shapes[7];
    cpgd_model *model;
    void *work;
    assert_ok(build(&s, &model));
    assert_false(model->ops.flags & CPGD_CONCURRENT);
    assert_ok(model->ops.workspace_new(model->user, &work));
    const double x[] = {2.5, 20.5}, mass = 1;
    double f[6 * 33];
    s.code = 1;
    assert_fails(model->ops.forward(work, 1, x, &mass, f), REJECTED, "profile");
    s.code = -7;
    assert_fails(model->ops.forward(work, 1, x, &mass, f), CPGD_ERROR_CALLBACK, "-7");
    s.code = 0;
    s.fault = NOT_FINITE;
    assert_fails(model->ops.forward(work, 1, x, &mass, f), CPGD_ERROR_NUMERIC, "values");
    s.fault = NO_SLOPES;
    assert_fails(model->ops.forward(work, 1, x, &mass, f), CPGD_ERROR_NUMERIC, "slopes");
    s.fault = SOUND;
    assert_ok(model->ops.forward(work, 1, x, &mass, f));
    assert_near(f[2 * 33 + 20], 1, 1e-15);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
}

static void bad_profiles_are_refused(void **state)
{
    (void)state;
    shape s = shapes[0];
    cpgd_model *model;
    const cpgd_profile_ops empty = {.struct_size = sizeof empty};
    const double radii[] = {0, -1, NAN};
    assert_refused(cpgd_model_separable(NULL, &s, 1, s.pixels, NULL, NULL, &model), "ops");
    assert_refused(cpgd_model_separable(&empty, &s, 1, s.pixels, NULL, NULL, &model), "evaluate");
    for (size_t i = 0; i < LENGTH(radii); i++)
        assert_refused(cpgd_model_separable(&ops, &s, 1, s.pixels, radii + i, NULL, &model),
                       "radii[0]");
    s.fault = NOTHING;
    assert_refused(build(&s, &model), "zero");
    s.code = 1;
    assert_fails(build(&s, &model), CPGD_ERROR_CALLBACK, "rejected");
    assert_null(model);
    assert_int_equal(s.destroyed, 0);
}

static void a_short_table_has_no_bound(void **state)
{
    (void)state;
    shape s = {1, {9}, .radii = {INFINITY}};
    cpgd_profile_ops shorter = ops;
    shorter.struct_size = offsetof(cpgd_profile_ops, bound);
    cpgd_model *model;
    assert_ok(cpgd_model_separable(&shorter, &s, 1, s.pixels, NULL, NULL, &model));
    assert_null(model->ops.bound);
    cpgd_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(profiles_conform),
                                       cmocka_unit_test(phi_is_the_product_of_the_profiles),
                                       cmocka_unit_test(sources_are_found_on_a_torus),
                                       cmocka_unit_test(a_failed_call_leaves_no_trace),
                                       cmocka_unit_test(bad_profiles_are_refused),
                                       cmocka_unit_test(a_short_table_has_no_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

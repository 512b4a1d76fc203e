/* Global minimisation, against published minima. */
#include "support/check.h"

typedef struct scaling {
    double factor, offset;
    int code, destroyed;
} scaling;

/* The six-hump camel, whose least value is at (0.0898, -0.7127) and its mirror image. */
static int camel(void *user, size_t count, const double *points, double *values, double *gradients)
{
    const scaling *s = user;
    for (size_t i = 0; i < count; i++) {
        const double x = points[2 * i], y = points[2 * i + 1];
        values[i] = s->offset + s->factor * (4 * x * x - 2.1 * pow(x, 4) + pow(x, 6) / 3 + x * y -
                                             4 * y * y + 4 * pow(y, 4));
        if (gradients) {
            gradients[2 * i] = s->factor * (8 * x - 8.4 * pow(x, 3) + 2 * pow(x, 5) + y);
            gradients[2 * i + 1] = s->factor * (x - 8 * y + 16 * pow(y, 3));
        }
    }
    return s->code;
}

/* On the sphere the least of this Rayleigh quotient is the least eigenvalue, 1. */
static int quotient(void *user, size_t count, const double *points, double *values,
                    double *gradients)
{
    const size_t c = *(const size_t *)user;
    memset(values, 0, count * sizeof *values);
    for (size_t e = 0; e < count * c; e++) {
        values[e / c] += (double)(1 + e % c) * points[e] * points[e];
        if (gradients)
            gradients[e] = 2 * (double)(1 + e % c) * points[e];
    }
    return 0;
}

static void destroy(void *user)
{
    ((scaling *)user)->destroyed++;
}

static const cpgd_function_ops camel_ops = {sizeof camel_ops, destroy, camel, 0};

static cpgd_manifold *pen(void)
{
    cpgd_manifold *box;
    assert_ok(cpgd_manifold_box(2, (double[]){-3, -2}, (double[]){3, 2}, &box));
    return box;
}

static void finds_the_camels_minimum_in_any_units(void **state)
{
    (void)state;
    scaling scalings[] = {{1, .offset = 0}, {1e-9, .offset = 0}, {1e6, .offset = 1e9}};
    cpgd_manifold *box = pen();
    for (scaling *s = scalings; s < scalings + LENGTH(scalings); s++) {
        cpgd_solver *solver;
        cpgd_outcome outcome;
        double point[2], value;
        assert_ok(cpgd_function_solver(&camel_ops, s, box, &solver));
        assert_fails(cpgd_function_minimum(solver, point, &value), CPGD_ERROR_STATE, "solve first");
        assert_ok(cpgd_solve(solver, &outcome));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_ok(cpgd_function_minimum(solver, point, &value));
        assert_near((value - s->offset) / s->factor, -1.0316284535, 1e-6);
        assert_near(fabs(point[0]), 0.0898, 1e-3);
        assert_near(fabs(point[1]), 0.7127, 1e-3);
        cpgd_solver_free(solver);
        assert_int_equal(s->destroyed, 1);
    }
    cpgd_manifold_free(box);
}

static void finds_the_least_eigenvalue(void **state)
{
    (void)state;
    const cpgd_function_ops ops = {sizeof ops, .evaluate = quotient};
    for (size_t c = 3; c <= 30; c *= 10) {
        cpgd_manifold *sphere;
        cpgd_solver *solver;
        cpgd_outcome outcome;
        double point[30], value;
        assert_ok(cpgd_manifold_sphere(c - 1, &sphere));
        assert_ok(cpgd_function_solver(&ops, &c, sphere, &solver));
        assert_ok(cpgd_solve(solver, &outcome));
        assert_int_equal(outcome, c == 3 ? CPGD_OPTIMAL : CPGD_STATIONARY);
        assert_ok(cpgd_function_minimum(solver, point, &value));
        assert_near(value, 1, 1e-8);
        cpgd_solver_free(solver);
        cpgd_manifold_free(sphere);
    }
}

static void a_failing_function_is_named_and_not_destroyed(void **state)
{
    (void)state;
    cpgd_manifold *box = pen();
    cpgd_solver *solver;
    scaling s = {1, .code = -1};
    assert_fails(cpgd_function_solver(&camel_ops, &s, box, &solver), CPGD_ERROR_CALLBACK,
                 "function");
    s = (scaling){NAN, .code = 0};
    assert_fails(cpgd_function_solver(&camel_ops, &s, box, &solver), CPGD_ERROR_NUMERIC,
                 "function");
    assert_null(solver);
    assert_int_equal(s.destroyed, 0);
    cpgd_manifold_free(box);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_camels_minimum_in_any_units),
        cmocka_unit_test(finds_the_least_eigenvalue),
        cmocka_unit_test(a_failing_function_is_named_and_not_destroyed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

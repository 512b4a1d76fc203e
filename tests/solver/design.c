/* D-optimal design, whose loss -log det has a full Hessian. For the products of quadratics along
 * each axis of a cube, the best design has equal mass on the 3 x 3 x 3 grid. */
#include "support/check.h"

enum { AXES = 3, TERMS = 27, ENTRIES = TERMS * TERMS };

typedef struct design {
    size_t points; /* passed to the model */
    double spoilt; /* the factor by which the Hessian is wrong */
} design;

/* The regressors, or with an `axis` below AXES their slopes along it. */
static void regressors(const double *x, size_t axis, double *out)
{
    for (size_t t = 0; t < TERMS; t++) {
        out[t] = 1;
        for (size_t a = 0, rest = t; a < AXES; a++, rest /= 3)
            out[t] *= a == axis ? (double[]){0, 1, 2 * x[a]}[rest % 3]
                                : (double[]){1, x[a], x[a] * x[a]}[rest % 3];
    }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    ((design *)user)->points += count;
    for (size_t i = 0; i < count; i++) {
        double r[TERMS];
        regressors(points + i * AXES, AXES, r);
        for (size_t e = 0; e < ENTRIES; e++)
            *out++ = r[e / TERMS] * r[e % TERMS];
    }
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    ((design *)user)->points += count;
    for (size_t row = 0; row < count * AXES; row++) {
        double r[TERMS], slope[TERMS];
        regressors(points + row / AXES * AXES, AXES, r);
        regressors(points + row / AXES * AXES, row % AXES, slope);
        for (size_t e = 0; e < ENTRIES; e++)
            *out++ = slope[e / TERMS] * r[e % TERMS] + r[e / TERMS] * slope[e % TERMS];
    }
    return 0;
}

/* Inverts the symmetric part of f in place of `m`, and returns -log det or INFINITY. */
static double invert(const double *f, double *m)
{
    double value = 0;
    for (size_t e = 0; e < ENTRIES; e++)
        m[e] = (f[e] + f[e % TERMS * TERMS + e / TERMS]) / 2;
    for (size_t k = 0; k < TERMS; k++) {
        const double pivot = m[k * TERMS + k];
        if (!(pivot > 1e-12 * f[k * TERMS + k]))
            return INFINITY;
        value -= log(pivot);
        m[k * TERMS + k] = 1;
        for (size_t j = 0; j < TERMS; j++)
            m[k * TERMS + j] /= pivot;
        for (size_t i = 0; i < TERMS; i++) {
            const double factor = i == k ? 0 : m[i * TERMS + k];
            m[i * TERMS + k] -= factor;
            for (size_t j = 0; j < TERMS && i != k; j++)
                m[i * TERMS + j] -= factor * m[k * TERMS + j];
        }
    }
    return value;
}

static int value(void *user, const double *f, double *out)
{
    (void)user;
    *out = invert(f, (double[ENTRIES]){0});
    return 0;
}

static int gradient(void *user, const double *f, double *out)
{
    (void)user;
    invert(f, out);
    for (size_t e = 0; e < ENTRIES; e++)
        out[e] *= -1;
    return 0;
}

/* V goes to M^-1 V M^-1, of which only the symmetric part counts. */
static int hessian_times(void *user, const double *f, size_t count, const double *vectors,
                         double *out)
{
    double m[ENTRIES], half[ENTRIES];
    invert(f, m);
    for (const double *v = vectors; v < vectors + count * ENTRIES; v += ENTRIES, out += ENTRIES) {
        for (size_t e = 0; e < ENTRIES; e++)
            out[e] = (v[e] + v[e % TERMS * TERMS + e / TERMS]) / 2;
        for (size_t e = 0; e < ENTRIES; e++)
            half[e] = dot(TERMS, m + e / TERMS * TERMS, out + e % TERMS * TERMS);
        for (size_t e = 0; e < ENTRIES; e++)
            out[e] = ((design *)user)->spoilt *
                     dot(TERMS, half + e / TERMS * TERMS, m + e % TERMS * TERMS);
    }
    return 0;
}

static cpgd_loss *log_determinant(design *d, bool has_product)
{
    const cpgd_loss_ops ops = {.struct_size = sizeof ops,
                               .value = value,
                               .gradient = gradient,
                               .hessian_times = has_product ? hessian_times : NULL};
    cpgd_loss *loss;
    assert_ok(cpgd_loss_custom(&ops, d, ENTRIES, &loss));
    return loss;
}

static void a_newton_step_asks_for_a_few_points_an_atom(void **state)
{
    (void)state;
    for (int has_product = 0; has_product < 2; has_product++) {
        design d = {.spoilt = 1};
        const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
        cpgd_manifold *cube;
        cpgd_model *model;
        assert_ok(cpgd_manifold_box(AXES, (double[]){-1, -1, -1}, (double[]){1, 1, 1}, &cube));
        assert_ok(cpgd_model_custom(&ops, &d, AXES, ENTRIES, &model));
        cpgd_solver *solver = solver_of(cube, model, log_determinant(&d, has_product), TERMS);
        double points[TERMS * AXES], masses[TERMS];
        uint64_t seed = 1;
        for (size_t i = 0; i < TERMS; i++) {
            masses[i] = uniform(&seed, 0.5, 1.5) / TERMS;
            for (size_t a = 0, rest = i; a < AXES; a++, rest /= 3)
                points[i * AXES + a] = 0.85 * ((double)(rest % 3) - 1) + uniform(&seed, -0.1, 0.1);
        }
        assert_ok(cpgd_set_particles(solver, TERMS, points, masses));
        assert_ok(cpgd_set_proof(solver, 0));
        cpgd_outcome outcome = CPGD_RUNNING;
        while (!cpgd_count(solver, CPGD_COUNT_SEARCHES)) /* which fills the search's cache */
            assert_ok(cpgd_step(solver, &outcome));
        const uint64_t before = cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS);
        d.points = 0;
        assert_ok(cpgd_solve(solver, &outcome));
        const uint64_t steps = cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS) - before;
        assert_in_range(d.points, 1, steps * 10 * TERMS);
        assert_int_equal(cpgd_particle_count(solver), TERMS);
        assert_ok(cpgd_get_particles(solver, TERMS, points, masses));
        for (size_t e = 0; e < LENGTH(points); e++) {
            assert_near(points[e], round(points[e]), 1e-6);
            assert_near(masses[e / AXES] * TERMS, 1, 1e-6);
        }
        cpgd_solver_free(solver);
    }
}

static void the_checker_finds_a_wrong_product(void **state)
{
    (void)state;
    design d = {.spoilt = 1};
    double f[ENTRIES];
    for (size_t e = 0; e < ENTRIES; e++)
        f[e] = e % (TERMS + 1) ? 0.01 : 1;
    cpgd_loss *loss = log_determinant(&d, true);
    assert_ok(cpgd_check_loss(loss, f));
    d.spoilt = 1.1;
    assert_int_not_equal(cpgd_check_loss(loss, f), CPGD_OK);
    assert_non_null(strstr(cpgd_last_error(), "hessian_times is wrong"));
    cpgd_loss_free(loss);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newton_step_asks_for_a_few_points_an_atom),
        cmocka_unit_test(the_checker_finds_a_wrong_product)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

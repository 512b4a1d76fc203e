/* One phi as a built-in model, as forward and adjoint, and as plain rows: the callbacks that a
 * model has may change the speed, but not the statistics. */
#include "support/check.h"

#include <gsl/gsl_randist.h>

enum { PIXELS = 1200, PEAKS = 30, SEEDS = 8, FORMS = 3 };

static const double sigma = 2, mass = 2000, level = 25;

static double normal_density(double x)
{
    return exp(-x * x / (2 * sigma * sigma)) / (sigma * sqrt(2 * M_PI));
}

/* The Gaussian over each pixel, and its derivative. Either row may be NULL. */
static void row(double x, double *values, double *slopes)
{
    for (size_t k = 0; k < PIXELS; k++) {
        const double low = (double)k - x, high = low + 1;
        const bool near = fabs(low) < 12 * sigma;
        if (values)
            values[k] = near ? (erf(high / sigma / M_SQRT2) - erf(low / sigma / M_SQRT2)) / 2 : 0;
        if (slopes)
            slopes[k] = near ? normal_density(low) - normal_density(high) : 0;
    }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        row(points[i], out + i * PIXELS, NULL);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        row(points[i], NULL, out + i * PIXELS);
    return 0;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    (void)user;
    double values[PIXELS];
    memset(f, 0, sizeof values);
    for (size_t i = 0; i < count; i++) {
        row(points[i], values, NULL);
        for (size_t k = 0; k < PIXELS; k++)
            f[k] += masses[i] * values[k];
    }
    return 0;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    (void)user;
    double rows[2][PIXELS];
    for (size_t i = 0; i < count; i++) {
        double sums[2] = {0};
        row(points[i], rows[0], rows[1]);
        for (size_t k = 0; k < PIXELS; k++) {
            sums[0] += rows[0][k] * g[k];
            sums[1] += rows[1][k] * g[k];
        }
        values[i] = sums[0];
        if (gradients)
            gradients[i] = sums[1];
    }
    return 0;
}

static cpgd_model *model_in(size_t form)
{
    const cpgd_model_ops tables[] = {{sizeof *tables, .forward = forward, .adjoint = adjoint},
                                     {sizeof *tables, .phi = phi, .grad_phi = grad_phi}};
    cpgd_model *model;
    assert_ok(form ? cpgd_model_custom(tables + form - 1, NULL, 1, PIXELS, &model)
                   : cpgd_model_gaussian(1, (size_t[]){PIXELS}, &sigma, &model));
    return model;
}

/* The atom nearest to each peak. */
typedef struct found {
    size_t count;
    double points[PEAKS], masses[PEAKS], point_errors[PEAKS], mass_errors[PEAKS];
} found;

static found estimate_in(size_t form, const double *counts, const double *truth)
{
    cpgd_manifold *line;
    cpgd_loss *loss;
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    assert_ok(cpgd_manifold_box(1, &(double){0}, &(double){PIXELS}, &line));
    assert_ok(cpgd_loss_squared(PIXELS, counts, &loss));
    cpgd_solver *solver = solver_of(line, model_in(form), loss, 0);
    assert_ok(cpgd_add_offsets(solver, 1, NULL));
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_solve(estimate, solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    found out = {.count = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES)};
    double parts[4][2 * PEAKS];
    for (int part = 0; part < 4; part++)
        assert_ok(cpgd_estimate_get(estimate, (cpgd_estimate_part)part, 2 * PEAKS, parts[part]));
    for (size_t i = 0; i < PEAKS; i++) {
        size_t best = 0;
        for (size_t j = 0; j < out.count; j++)
            best = fabs(parts[0][j] - truth[i]) < fabs(parts[0][best] - truth[i]) ? j : best;
        out.points[i] = parts[CPGD_ESTIMATE_POINTS][best];
        out.masses[i] = parts[CPGD_ESTIMATE_MASSES][best];
        out.point_errors[i] = parts[CPGD_ESTIMATE_POINT_ERRORS][best];
        out.mass_errors[i] = parts[CPGD_ESTIMATE_MASS_ERRORS][best];
    }
    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    return out;
}

static void assert_alike(const found *a, const found *b)
{
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < PEAKS; i++) {
        assert_near(a->points[i], b->points[i], 0.02 * b->point_errors[i]);
        assert_near(a->masses[i], b->masses[i], 0.02 * b->mass_errors[i]);
        assert_near(a->point_errors[i] / b->point_errors[i], 1, 1e-3);
        assert_near(a->mass_errors[i] / b->mass_errors[i], 1, 1e-3);
    }
}

static void shot_noise_under_the_squared_loss(void **state)
{
    (void)state;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    size_t masses_covered[FORMS] = {0}, points_covered[FORMS] = {0};
    for (size_t seed = 0; seed < SEEDS; seed++) {
        double truth[PEAKS], masses[PEAKS], counts[PIXELS];
        for (size_t i = 0; i < PEAKS; i++) {
            truth[i] = ((double)i + gsl_ran_flat(random, 0.3, 0.7)) * PIXELS / PEAKS;
            masses[i] = mass;
        }
        forward(NULL, PEAKS, truth, masses, counts);
        for (size_t k = 0; k < PIXELS; k++)
            counts[k] = gsl_ran_poisson(random, counts[k] + level);
        found forms[FORMS];
        for (size_t form = 0; form < FORMS; form++) {
            const found *own = &forms[form];
            forms[form] = estimate_in(form, counts, truth);
            assert_alike(own, forms);
            for (size_t i = 0; i < PEAKS; i++) {
                masses_covered[form] += fabs(own->masses[i] - mass) <= 1.96 * own->mass_errors[i];
                points_covered[form] +=
                    fabs(own->points[i] - truth[i]) <= 1.96 * own->point_errors[i];
            }
        }
    }
    for (size_t form = 0; form < FORMS; form++) {
        print_message("form %zu covers %zu masses and %zu points of %d\n", form,
                      masses_covered[form], points_covered[form], SEEDS * PEAKS);
        assert_in_range(masses_covered[form], 0.9 * SEEDS * PEAKS, SEEDS * PEAKS - 1);
        assert_in_range(points_covered[form], 0.9 * SEEDS * PEAKS, SEEDS * PEAKS - 1);
    }
    gsl_rng_free(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shot_noise_under_the_squared_loss)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

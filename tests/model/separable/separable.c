/* The built-in separable models: conformance, closed forms and bad arguments. */
#include "model/conformance.h"
#include "model/model.h"

typedef struct grid {
    size_t dimension, shape[3];
    double sigma[3];
    size_t cutoff[3];
} grid;

/* Each way to get a window: narrow, usual, by series, wider than the axis, and not tabulated. */
static const grid gaussians[] = {{1, {40}, .sigma = {1.2}},
                                 {1, {300}, .sigma = {4}},
                                 {1, {9}, .sigma = {0.05}},
                                 {1, {1}, .sigma = {0.7}},
                                 {1, {7}, .sigma = {3}},
                                 {1, {30}, .sigma = {400}},
                                 {1, {1500}, .sigma = {70}},
                                 {2, {31, 26}, .sigma = {1.2, 0.8}},
                                 {2, {5, 45}, .sigma = {2.5, 2}},
                                 {2, {24, 3}, .sigma = {0.3, 1}},
                                 {2, {1, 18}, .sigma = {1, 0.5}},
                                 {3, {10, 11, 9}, .sigma = {0.4, 1.5, 0.3}},
                                 {3, {3, 2, 21}, .sigma = {200, 1, 1.1}}};

/* Whole, blocked and gridded Fourier sums, odd and even cutoffs, the full band and none of it,
 * and spectra wider than a tile of registers. */
static const grid tori[] = {{1, {21}, .cutoff = {10}},
                            {1, {512}, .cutoff = {128}},
                            {1, {331}, .cutoff = {37}},
                            {1, {5}, .cutoff = {0}},
                            {1, {819}, .cutoff = {409}},
                            {1, {1000}, .cutoff = {410}},
                            {2, {32, 19}, .cutoff = {10, 3}},
                            {2, {1, 8}, .cutoff = {0, 1}},
                            {2, {65, 63}, .cutoff = {32, 31}},
                            {3, {7, 9, 12}, .cutoff = {2, 4, 5}},
                            {3, {15, 17, 13}, .cutoff = {7, 8, 6}}};

static cpgd_model *build(const grid *g)
{
    cpgd_model *model;
    assert_ok(g->sigma[0] ? cpgd_model_gaussian(g->dimension, g->shape, g->sigma, &model)
                          : cpgd_model_dirichlet(g->dimension, g->shape, g->cutoff, &model));
    return model;
}

static void conform(const grid *grids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        model_case given = {build(grids + i), .periodic = !grids[i].sigma[0], .seed = i};
        for (size_t c = 0; c < grids[i].dimension; c++)
            given.upper[c] = (double)grids[i].shape[c];
        check_model(given);
    }
}

static void gaussians_conform(void **state)
{
    (void)state;
    conform(gaussians, LENGTH(gaussians));
}

static void tori_conform(void **state)
{
    (void)state;
    conform(tori, LENGTH(tori));
}

/* Along one axis, in extended precision. */
static long double profile(const grid *g, size_t c, size_t pixel, double x)
{
    const long double t = (long double)pixel + 0.5L - x, pi = acosl(-1);
    if (g->sigma[0]) {
        const long double scale = 1 / (sqrtl(2) * g->sigma[c]);
        if (g->sigma[c] > 1e8) /* the difference would cancel, and the midpoint rule is exact */
            return expl(-t * t * scale * scale) * scale / sqrtl(pi);
        return (erfl((t + 0.5L) * scale) - erfl((t - 0.5L) * scale)) / 2;
    }
    long double sum = 1;
    for (size_t k = 1; k <= g->cutoff[c]; k++)
        sum += 2 * cosl(2 * pi * (long double)k * t / (long double)g->shape[c]);
    return sum / (long double)g->shape[c];
}

/* Compares phi with its formula at some pixels, relative to its peak. */
static void compare(const grid *g, const double *x, const double *f, size_t features)
{
    double allowed = 0, peak = 1;
    for (size_t c = 0; c < g->dimension; c++) {
        allowed += 1e-14 + 1e-15 * (double)g->cutoff[c];
        peak *= (double)profile(g, c, 0, 0.5);
    }
    for (size_t k = 0; k < features; k += 1 + features / 100) {
        long double wanted = 1;
        for (size_t c = g->dimension, rest = k; c--; rest /= g->shape[c])
            wanted *= profile(g, c, rest % g->shape[c], x[c]);
        assert_near(f[k], (double)wanted, allowed * peak);
    }
}

static void match_formula(const grid *g, size_t trials)
{
    cpgd_model *model = build(g);
    double *f = calloc(model->features, sizeof *f);
    void *work;
    assert_ok(model->ops.workspace_new(model->user, &work));
    uint64_t seed = 5;
    for (size_t trial = 0; trial < trials; trial++) {
        double x[3];
        for (size_t c = 0; c < g->dimension; c++) { /* also outside, and on pixels' edges */
            const double margin = trial % 2 ? 0 : 10 * g->sigma[c] + 3;
            x[c] = uniform(&seed, -margin, (double)g->shape[c] + margin);
            x[c] = trial % 3 == 2 ? round(2 * x[c]) / 2 : x[c];
        }
        assert_ok(model->ops.forward(work, 1, x, (double[]){1}, f));
        compare(g, x, f, model->features);
    }
    for (int sign = -1; g->sigma[0] && sign <= 1; sign += 2) {
        const double far[3] = {sign * 1e300, sign * 1e300, sign * 1e300};
        assert_ok(model->ops.forward(work, 1, far, (double[]){1}, f));
        compare(g, far, f, model->features);
    }
    model->ops.workspace_free(work);
    free(f);
    cpgd_model_free(model);
}

static void phi_matches_its_formula(void **state)
{
    (void)state;
    for (size_t i = 0; i < LENGTH(gaussians); i++)
        match_formula(gaussians + i, 40);
    for (size_t i = 0; i < LENGTH(tori); i++)
        match_formula(tori + i, 8);
    match_formula(&(grid){1, {5}, .sigma = {0.01}}, 200);
    match_formula(&(grid){1, {5}, .sigma = {1e9}}, 10);
    match_formula(&(grid){1, {30011}, .cutoff = {3200}}, 2);
    match_formula(&(grid){2, {2100, 3}, .cutoff = {520, 1}}, 1);
}

/* Against each pair's own diagonal, which for a narrow profile can be far below the usual one. */
static void points_at_the_reach_interact_less_than_asked(void **state)
{
    (void)state;
    const double sigmas[] = {0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 1, 3},
                 tolerances[] = {1e-3, 1e-5, 1e-12};
    uint64_t seed = 9;
    for (size_t s = 0; s < LENGTH(sigmas); s++) {
        cpgd_model *model = build(&(grid){2, {90, 90}, .sigma = {sigmas[s], sigmas[s]}});
        void *work;
        assert_ok(model->ops.workspace_new(model->user, &work));
        for (size_t trial = 0; trial < 3000; trial++) {
            const double tolerance = tolerances[trial % 3], angle = uniform(&seed, 0, M_PI / 2);
            double radii[2], x[4], blocks[3][3][3];
            assert_ok(model->ops.reach(work, tolerance, radii));
            for (size_t c = 0; c < 2; c++) { /* half of the pairs start on a wall */
                x[c] = trial % 2 && c ? 0 : uniform(&seed, 0, 20);
                x[2 + c] = x[c] + radii[c] * (c ? sin(angle) : cos(angle));
            }
            assert_ok(model->ops.interaction(work, 2, x, NULL, 0, 3, (size_t[]){0, 0, 1, 0, 1, 1},
                                             (double *)blocks));
            for (size_t a = 0; a < 3; a++)
                for (size_t b = 0; b < 3; b++)
                    assert_near(blocks[1][a][b], 0,
                                tolerance * sqrt(blocks[2][a][a] * blocks[0][b][b]));
        }
        model->ops.workspace_free(work);
        cpgd_model_free(model);
    }
}

/* More points than one batch holds give the sum, and the list, of what they give in small calls. */
static void batches_join_up(void **state)
{
    (void)state;
    enum { COUNT = 1200, PART = 200, PIXELS = 2 * 1000 };
    cpgd_model *model = build(&(grid){2, {2, 1000}, .sigma = {1, 80}});
    void *work;
    assert_ok(model->ops.workspace_new(model->user, &work));
    static double x[COUNT][2], masses[COUNT], f[PIXELS], part[PIXELS], values[COUNT],
        slopes[COUNT][2];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++) {
        x[i][0] = uniform(&seed, 0, 2);
        x[i][1] = uniform(&seed, 0, 1000);
        masses[i] = normal(&seed);
    }
    assert_ok(model->ops.forward(work, COUNT, (double *)x, masses, f));
    assert_ok(model->ops.adjoint(work, COUNT, (double *)x, f, values, (double *)slopes));
    for (size_t first = 0; first < COUNT; first += PART) {
        assert_ok(model->ops.adjoint(work, PART, (double *)x + 2 * first, f, part, part + PART));
        for (size_t i = 0; i < PART; i++) {
            assert_near(values[first + i], part[i], 1e-14);
            assert_near(slopes[first + i][1], part[PART + 2 * i + 1], 1e-14);
        }
    }
    for (size_t first = 0; first < COUNT; first += PART) {
        assert_ok(model->ops.forward(work, PART, (double *)x + 2 * first, masses + first, part));
        for (size_t k = 0; k < PIXELS; k++)
            f[k] -= part[k];
    }
    for (size_t k = 0; k < PIXELS; k++)
        assert_near(f[k], 0, 1e-14);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
}

static void bad_arguments_are_named(void **state)
{
    (void)state;
    const size_t shape[] = {8, 8, 8, 8}, huge[] = {1 << 20, 1 << 20};
    const double sigma[] = {1, 1, 1, 1}, bad[] = {0, -1, NAN, INFINITY, 1e-3, 1e10};
    cpgd_model *model;
    assert_refused(cpgd_model_gaussian(1, shape, sigma, NULL), "out");
    assert_refused(cpgd_model_gaussian(0, shape, sigma, &model), "dimension");
    assert_refused(cpgd_model_gaussian(4, shape, sigma, &model), "dimension");
    assert_refused(cpgd_model_gaussian(1, NULL, sigma, &model), "shape");
    assert_refused(cpgd_model_gaussian(1, shape, NULL, &model), "sigma");
    assert_refused(cpgd_model_gaussian(2, (size_t[]){4, 0}, sigma, &model), "shape[1]");
    assert_refused(cpgd_model_gaussian(2, huge, sigma, &model), "pixels");
    assert_refused(cpgd_model_gaussian(2, (size_t[]){SIZE_MAX, SIZE_MAX}, sigma, &model), "pixels");
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_refused(cpgd_model_gaussian(2, shape, (double[]){1, bad[i]}, &model), "sigma[1]");
    assert_refused(cpgd_model_dirichlet(1, shape, NULL, &model), "cutoff");
    assert_refused(cpgd_model_dirichlet(2, shape, (size_t[]){3, 4}, &model), "cutoff[1]");
    assert_refused(cpgd_model_dirichlet(1, shape, (size_t[]){SIZE_MAX}, &model), "cutoff[0]");
    assert_refused(cpgd_model_dirichlet(1, (size_t[]){1 << 30}, (size_t[]){1 << 28}, &model),
                   "limit");
    assert_refused(cpgd_model_dirichlet(2, (size_t[]){2, 1 << 20}, (size_t[]){0, 1 << 18}, &model),
                   "limit");
    assert_null(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussians_conform),
        cmocka_unit_test(tori_conform),
        cmocka_unit_test(phi_matches_its_formula),
        cmocka_unit_test(points_at_the_reach_interact_less_than_asked),
        cmocka_unit_test(batches_join_up),
        cmocka_unit_test(bad_arguments_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

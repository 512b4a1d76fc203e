#include "model/blur/model.h"

#include "model/blur/optics.h"
#include "model/conformance.h"
#include "model/model.h"

enum { SIDE = 24, AREA = SIDE * SIDE, MOST_ATOMS = 64 };

static cpgd_model *model_of(optics *light, blur_samples s, size_t height, size_t width)
{
    cpgd_model *model;
    double *table = sample(light, &s);
    assert_ok(cpgd_model_tabulated((size_t[]){height, width}, s.slices, s.shape, s.oversampling,
                                   table, &model));
    free(table);
    return model;
}

static model_case case_of(cpgd_model *model, size_t height, size_t width, size_t slices)
{
    model_case given = {model, .upper = {(double)height, (double)width, middle_of(slices)},
                        .accuracy = 1e-11};
    given.lower[2] = -given.upper[2];
    if (height == 1) {
        memmove(given.lower, given.lower + 1, sizeof(double[2]));
        memmove(given.upper, given.upper + 1, sizeof(double[2]));
    }
    return given;
}

static void every_form_conforms(void **state)
{
    (void)state;
    const struct {
        optics *light;
        blur_samples samples;
        size_t height, width;
    } cases[] = {{astigmatic, {7, {13, 14}, 1, 1, NULL}, 17, 30},
                 {helix, {1, {22, 41}, 3, 1, NULL}, 26, 9},
                 {helix, {9, {26, 25}, 2, 1, NULL}, 12, 12},
                 {skewed, {1, {1, 37}, 2, 1, NULL}, 1, 90},
                 {skewed, {5, {1, 19}, 1, 1, NULL}, 1, 60}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        const size_t height = cases[k].height, width = cases[k].width;
        cpgd_model *model = model_of(cases[k].light, cases[k].samples, height, width);
        assert_non_null(model->ops.scan);
        model_case given = case_of(model, height, width, cases[k].samples.slices);
        cpgd_manifold *domain;
        assert_ok(cpgd_manifold_box(model->coordinates, given.lower, given.upper, &domain));
        assert_ok(cpgd_check_model(domain, model));
        cpgd_manifold_free(domain);
        check_model(given);
    }
}

/* A scan of few nodes, on both sides of the frame's rim, against the rows of phi. */
static void check_scan(cpgd_model *model, double lower, double upper)
{
    enum { NODES = 5 };
    const size_t n = model->features, counts[] = {NODES, NODES, 2};
    double *g = malloc(2 * n * sizeof *g), along[NODES], values[NODES * NODES * 2];
    const double depths[] = {-1.3, 2};
    uint64_t seed = 3;
    assert_that(g, "out of memory");
    for (size_t k = 0; k < n; k++)
        g[k] = normal(&seed);
    for (size_t k = 0; k < NODES; k++)
        along[k] = lower + (upper - lower) * (double)k / (NODES - 1);
    void *work;
    assert_ok(model->ops.workspace_new(model->user, &work));
    assert_ok(model->ops.scan_start(work, g));
    assert_ok(model->ops.scan(work, g, counts, (const double *[]){along, along, depths}, values));
    for (size_t e = 0; e < LENGTH(values); e++) {
        const double point[] = {along[e / 2 / NODES], along[e / 2 % NODES], depths[e % 2]};
        assert_ok(model->ops.phi(work, 1, point, g + n));
        assert_near(values[e], dot(n, g, g + n), 1e-12);
    }
    model->ops.workspace_free(work);
    free(g);
}

static void a_large_frame_is_scanned_in_blocks_and_crops(void **state)
{
    (void)state;
    cpgd_model *model = model_of(astigmatic, (blur_samples){5, {17, 18}, 2, 1, NULL}, 190, 200),
               *part;
    check_scan(model, -30.2, 240.7);
    check_scan(model, -1e300, 1e300);
    void *work;
    const size_t *features;
    assert_ok(model->ops.workspace_new(model->user, &work));
    assert_ok(model->ops.crop(work, (double[]){60, 70, -2}, (double[]){100, 120, 2}, &part,
                              (double[3]){0}, &features));
    assert_in_range(part->features, 40 * 50, 45 * 55);
    check_scan(part, 57.1, 103.9);
    cpgd_model_free(part);
    model->ops.workspace_free(work);
    cpgd_model_free(model);
}

/* J' from the blur's own drawing, with no scan and no part of the solver. */
typedef struct judge {
    const blur *blur;
    double lambda, g[AREA];
} judge;

static double variation_at(const judge *j, const double *point)
{
    double row[AREA];
    j->blur->draw(j->blur, point, (box){0, 0, SIDE, SIDE}, row, NULL, 0,
                  (double[8 * (2 * SIDE + 8)]){0});
    return j->lambda + dot(AREA, row, j->g);
}

/* A pattern search. */
static double descend(const judge *j, const double *start, const model_case *domain)
{
    double point[] = {start[0], start[1], start[2]}, least = variation_at(j, point);
    for (double step = 0.25; step > 1e-4;) {
        const double before = least;
        for (size_t k = 0; k < 2 * domain->model->coordinates; k++) {
            double next[] = {point[0], point[1], point[2]};
            next[k / 2] = fmin(fmax(next[k / 2] + (k % 2 ? step : -step), domain->lower[k / 2]),
                               domain->upper[k / 2]);
            const double value = variation_at(j, next);
            if (value < least)
                least = value, memcpy(point, next, sizeof point);
        }
        step /= least < before ? 1 : 2;
    }
    return least;
}

/* From every low node of a grid with two in a pixel and one at each slice. */
static double least_variation(const judge *j, const model_case *domain, size_t slices)
{
    double least = INFINITY;
    for (size_t k = 0; k < slices; k++)
        for (size_t y = 0; y <= 2 * SIDE; y++)
            for (size_t x = 0; x <= 2 * SIDE; x++) {
                const double node[] = {(double)y / 2, (double)x / 2, (double)k - middle_of(slices)};
                if (variation_at(j, node) < 0.1 * j->lambda)
                    least = fmin(least, descend(j, node, domain));
            }
    return least;
}

static void check_optimum(optics *light, size_t slices, bool is_poisson)
{
    enum { SOURCES = 5 };
    const double sky = 20;
    blur *b = table_of(light, (blur_samples){slices, {17, 17}, 1, 1, NULL});
    cpgd_model *model;
    assert_ok(cpgd__blur_model(b, (size_t[]){SIDE, SIDE}, &model));
    const model_case domain = case_of(model, SIDE, SIDE, slices);
    const size_t d = model->coordinates;
    double points[MOST_ATOMS * 3], masses[MOST_ATOMS], data[AREA], skies[AREA], f[AREA];
    uint64_t seed = slices + is_poisson;
    for (size_t e = 0; e < SOURCES * d; e++)
        points[e] = uniform(&seed, domain.lower[e % d], domain.upper[e % d]), masses[e / d] = 3000;
    assert_ok(cpgd_model_forward(model, SOURCES, points, masses, data));
    for (size_t k = 0; k < AREA; k++)
        skies[k] = sky, data[k] += sqrt(data[k] + sky) * normal(&seed) + (is_poisson ? sky : 0);
    cpgd_manifold *manifold;
    cpgd_loss *loss;
    cpgd_outcome outcome;
    judge j = {b, .lambda = is_poisson ? 0.15 : 4};
    assert_ok(cpgd_manifold_box(d, domain.lower, domain.upper, &manifold));
    assert_ok(is_poisson ? cpgd_loss_poisson(AREA, data, skies, 0, &loss)
                         : cpgd_loss_squared(AREA, data, &loss));
    cpgd_solver *solver = solver_of(manifold, model, loss, j.lambda);
    assert_ok(cpgd_solve(solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), "optimal");
    assert_ok(cpgd_get_particles(solver, MOST_ATOMS, points, masses));
    assert_ok(cpgd_model_forward(model, cpgd_particle_count(solver), points, masses, f));
    for (size_t k = 0; k < AREA; k++)
        j.g[k] = is_poisson ? 1 - fmax(data[k], 0) / (f[k] + sky) : f[k] - data[k];
    assert_near(least_variation(&j, &domain, slices) / j.lambda, 0, 1e-6);
    cpgd_solver_free(solver);
    free(b);
}

static void certificates_are_true(void **state)
{
    (void)state;
    check_optimum(astigmatic, 1, false);
    check_optimum(helix, 1, true);
    check_optimum(astigmatic, 7, true);
    check_optimum(helix, 9, false);
}

/* A kind that is no table, and that uses all of its room. */
static void draw_round(const blur *self, const double *point, box where, double *values,
                       double *slopes, size_t stride, double *work)
{
    (void)self;
    memset(work, 0xFF, drawing_room(where) * sizeof *work);
    for (size_t i = 0, e = 0; i < where.height; i++)
        for (size_t j = 0; j < where.width; j++, e++) {
            const double v = (double)where.top + (double)i + 0.5 - point[ALONG_Y];
            const double u = (double)where.left + (double)j + 0.5 - point[ALONG_X];
            values[e] = exp(-(v * v + u * u) / 2);
            for (size_t c = 0; c < BLUR_COORDINATES && slopes; c++)
                slopes[c * stride + e] = (double[]){v, u, v * v + u * u}[c] * values[e];
        }
}

static void any_kind_of_blur_makes_a_model(void **state)
{
    (void)state;
    const blur round = {draw_round, sizeof round, .forms = {-1, 1}, {1, 1}, {8.2, 8.2}};
    cpgd_model *model;
    assert_ok(cpgd__blur_model(&round, (size_t[]){20, 21}, &model));
    assert_int_equal(model->coordinates, 2);
    check_model(case_of(model, 20, 21, 1));
}

static void bad_tables_are_refused(void **state)
{
    (void)state;
    cpgd_model *model;
    const size_t frame[] = {9, 9}, shape[] = {2, 2};
    const double table[] = {1, 2, 3, 4};
    assert_refused(cpgd_model_tabulated(frame, 1, shape, 17, table, &model), "oversampling");
    assert_refused(cpgd_model_tabulated(frame, 1025, shape, 1, table, &model), "slices");
    assert_refused(cpgd_model_tabulated(frame, 1, (size_t[]){1, 4}, 1, table, &model), "one row");
    assert_refused(cpgd_model_tabulated(frame, 1, shape, 1, (double[4]){0}, &model), "all zero");
    assert_refused(cpgd_model_tabulated(frame, 1, shape, 1, (double[4]){1e308}, &model),
                   "too large");
    assert_null(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_conforms),
        cmocka_unit_test(a_large_frame_is_scanned_in_blocks_and_crops),
        cmocka_unit_test(certificates_are_true), cmocka_unit_test(any_kind_of_blur_makes_a_model),
        cmocka_unit_test(bad_tables_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

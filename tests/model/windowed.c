/* A local model against the same phi written out densely, and against the built-in Gaussian. */
#include "support/check.h"

enum { AXES = 3, LONGEST_WINDOW = 64, MOST_FEATURES = 170 * 170, MOST_SOURCES = 150 };

typedef enum fault { SOUND, ABORTS, NAN_VALUE, INFINITE_SLOPE, NO_ORIGIN, NO_SLOPES } fault;

/* A Gaussian that is integrated over each pixel. Its centre on axis a is shift + zoom x[a]. */
typedef struct spot {
    size_t dimension, shape[AXES], window[AXES];
    int periodic[AXES];
    double sigma, shift, zoom;
    size_t coordinates; /* if there are more than axes, the next one changes the brightness */
    fault fault;
    int destroyed;
} spot;

static size_t volume(const spot *s, const size_t *lengths)
{
    return lengths[0] * (s->dimension > 1 ? lengths[1] : 1) * (s->dimension > 2 ? lengths[2] : 1);
}

static int window(void *user, const double *x, ptrdiff_t *origin, double *values, double *slopes)
{
    const spot *s = user;
    const size_t d = s->dimension, n = volume(s, s->window);
    const double unit = M_SQRT2 * s->sigma, gain = s->coordinates > d ? 1 + x[d] / 4 : 1;
    double profile[AXES][LONGEST_WINDOW], change[AXES][LONGEST_WINDOW];
    for (size_t a = 0; a < d; a++) {
        const double centre = s->shift + s->zoom * x[a];
        const double first = round(centre - (double)s->window[a] / 2);
        if (s->fault != NO_ORIGIN)
            origin[a] = (ptrdiff_t)first;
        for (size_t j = 0; j < s->window[a]; j++) {
            const double low = (first + (double)j - centre) / unit, high = low + 1 / unit;
            profile[a][j] = (erf(high) - erf(low)) / 2;
            change[a][j] = s->zoom * (exp(-low * low) - exp(-high * high)) / sqrt(M_PI) / unit;
        }
    }
    const size_t parts = slopes && s->fault != NO_SLOPES ? s->coordinates + 1 : 1;
    for (size_t part = 0; part < parts; part++)
        for (size_t e = 0; e < n; e++) {
            double product = part == d + 1 ? 0.25 : gain;
            for (size_t a = d, rest = e; a-- > 0; rest /= s->window[a])
                product *= (part == a + 1 ? change : profile)[a][rest % s->window[a]];
            if (!part)
                values[e] = product;
            else if (slopes)
                slopes[(part - 1) * n + e] = product;
        }
    if (s->fault == NAN_VALUE)
        values[n / 2] = NAN;
    if (s->fault == INFINITE_SLOPE && slopes)
        slopes[n / 2] = INFINITY;
    return s->fault == ABORTS ? -7 : 0;
}

static void destroy(void *user)
{
    ((spot *)user)->destroyed++;
}

static const cpgd_local_ops local_ops = {sizeof local_ops, destroy, window, CPGD_CONCURRENT};

static cpgd_model *local_model(spot *s)
{
    cpgd_model *model;
    assert_ok(cpgd_model_local(&local_ops, s, s->coordinates, s->dimension, s->shape, s->window,
                               s->periodic, &model));
    return model;
}

/* Writes the window's parts from `first` on into dense rows, an entry at a time. */
static int scatter(spot *s, size_t count, const double *points, size_t first, size_t parts,
                   double *out)
{
    const size_t n = volume(s, s->window), features = volume(s, s->shape);
    double *given = calloc((s->coordinates + 1) * n, sizeof *given);
    assert_that(given, "out of memory");
    memset(out, 0, count * parts * features * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t origin[AXES] = {0};
        window(s, points + i * s->coordinates, origin, given, first ? given + n : NULL);
        for (size_t e = 0; e < n; e++) {
            size_t index = 0, stride = 1;
            bool inside = true;
            for (size_t a = s->dimension, rest = e; a-- > 0; rest /= s->window[a]) {
                const ptrdiff_t side = (ptrdiff_t)s->shape[a];
                ptrdiff_t j = origin[a] + (ptrdiff_t)(rest % s->window[a]);
                j = s->periodic[a] ? (j + 9 * side) % side : j;
                inside &= j >= 0 && j < side;
                index += (size_t)j * stride;
                stride *= s->shape[a];
            }
            for (size_t part = 0; part < parts && inside; part++)
                out[(i * parts + part) * features + index] = given[(first + part) * n + e];
        }
    }
    free(given);
    return 0;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    return scatter(user, count, points, 0, 1, out);
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    return scatter(user, count, points, 1, ((spot *)user)->coordinates, out);
}

static cpgd_model *dense_model(spot *s)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model;
    assert_ok(cpgd_model_custom(&ops, s, s->coordinates, volume(s, s->shape), &model));
    return model;
}

static cpgd_manifold *box_around(const spot *s, double margin)
{
    double lower[AXES + 1] = {0}, upper[AXES + 1] = {1, 1, 1, 1};
    for (size_t a = 0; a < s->dimension; a++)
        lower[a] = -margin, upper[a] = (double)s->shape[a] + margin;
    cpgd_manifold *box;
    assert_ok(cpgd_manifold_box(s->coordinates, lower, upper, &box));
    return box;
}

static double image[MOST_FEATURES];

/* Takes over the model, and borrows the manifold. */
static cpgd_solver *solver_for(cpgd_manifold *manifold, cpgd_model *model, double lambda)
{
    cpgd_loss *loss;
    cpgd_solver *solver;
    assert_ok(cpgd_loss_squared(cpgd_model_features(model), image, &loss));
    assert_ok(cpgd_solver_new(manifold, model, loss, lambda, &solver));
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    return solver;
}

/* Random sources, with a little noise. */
static void simulate(cpgd_manifold *manifold, spot *s, size_t sources)
{
    static double points[MOST_SOURCES * (AXES + 1)], masses[MOST_SOURCES];
    uint64_t seed = sources;
    cpgd_model *model = local_model(s);
    cpgd_solver *solver = solver_for(manifold, local_model(s), 1);
    assert_ok(cpgd_start_random(solver, sources, 100 * (double)sources));
    assert_ok(cpgd_get_particles(solver, sources, points, masses));
    assert_ok(cpgd_model_forward(model, sources, points, masses, image));
    for (size_t k = 0; k < cpgd_model_features(model); k++)
        image[k] += 0.1 * normal(&seed);
    cpgd_solver_free(solver);
    cpgd_model_free(model);
}

/* J' at the points, with unit masses on them, takes a forward and each form of the adjoint. */
static void variation_at(cpgd_manifold *box, cpgd_model *model, size_t count, const double *points,
                         double *out)
{
    cpgd_solver *solver = solver_for(box, model, 1);
    for (size_t i = 0; i < count; i++)
        out[i] = 1;
    assert_ok(cpgd_set_particles(solver, count, points, out));
    assert_ok(cpgd_first_variation(solver, count, points, out, NULL));
    assert_ok(cpgd_first_variation(solver, count, points, out + count, out + 2 * count));
    cpgd_solver_free(solver);
}

/* Windows are short or long, longer than the array, and wrapped, clipped or wholly outside. */
static void windows_land_where_they_belong(void **state)
{
    (void)state;
    enum { POINTS = 40, MARGIN = 8 };
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 150; trial++) {
        spot s = {1 + trial % AXES, .sigma = 4, .zoom = 1};
        s.coordinates = s.dimension + trial % 2;
        for (size_t a = 0; a < s.dimension; a++) {
            const double longest = a + 1 == s.dimension ? 130.0 / (double)(s.dimension + 1) : 7;
            s.shape[a] = (size_t)uniform(&seed, 1, longest);
            s.window[a] = (size_t)uniform(&seed, 1, longest);
            s.periodic[a] = s.window[a] <= s.shape[a] && uniform(&seed, 0, 1) < 0.5;
        }
        double points[POINTS * (AXES + 1)], found[2][POINTS * (AXES + 3)];
        for (size_t e = 0; e < POINTS * s.coordinates; e++) {
            const size_t a = e % s.coordinates;
            points[e] = a < s.dimension ? uniform(&seed, -MARGIN, (double)s.shape[a] + MARGIN) : 1;
        }
        for (size_t k = 0; k < volume(&s, s.shape); k++)
            image[k] = normal(&seed);
        cpgd_manifold *box = box_around(&s, MARGIN);
        variation_at(box, local_model(&s), POINTS, points, found[0]);
        variation_at(box, dense_model(&s), POINTS, points, found[1]);
        for (size_t e = 0; e < POINTS * (s.coordinates + 2); e++)
            assert_near(found[0][e], found[1][e], 1e-12);
        assert_int_equal(s.destroyed, 1);
        cpgd_manifold_free(box);
    }
}

static void agrees_with_dense_rows(cpgd_manifold *manifold, spot s, size_t sources)
{
    cpgd_model *model = local_model(&s);
    assert_ok(cpgd_check_model(manifold, model));
    simulate(manifold, &s, sources);
    const double dense = solve_and_free(solver_for(manifold, dense_model(&s), 0.5));
    assert_near(solve_and_free(solver_for(manifold, model, 0.5)), dense, 1e-6 * dense);
    cpgd_manifold_free(manifold);
}

static void solves_on_any_manifold(void **state)
{
    (void)state;
    const spot line = {1, {300}, {21}, {0}, 1.2, 0, 1, .coordinates = 1};
    const spot deep = {2, {12, 14}, {15, 15}, {0}, 1, 0, 1, .coordinates = 3};
    const spot wrapped = {2, {16, 19}, {15, 15}, {1, 1}, 1, 0, 1, .coordinates = 2};
    const spot ball = {3, {8, 8, 8}, {13, 13, 13}, {0}, 0.9, 4, 2.5, .coordinates = 3};
    const spot ring = {2, {60, 60}, {15, 15}, {0}, 1, 30, 26, .coordinates = 2};
    cpgd_manifold *manifold;
    agrees_with_dense_rows(box_around(&line, 0), line, 40);
    agrees_with_dense_rows(box_around(&deep, 0), deep, 3);
    assert_ok(cpgd_manifold_torus_periods(2, (double[]){16, 19}, &manifold));
    agrees_with_dense_rows(manifold, wrapped, 8);
    assert_ok(cpgd_manifold_sphere(2, &manifold));
    agrees_with_dense_rows(manifold, ball, 3);
    assert_ok(cpgd_manifold_sphere(1, &manifold));
    agrees_with_dense_rows(manifold, ring, 45);
}

static void agrees_with_the_gaussian(spot s, bool has_background)
{
    cpgd_manifold *box = box_around(&s, 0);
    cpgd_model *models[] = {NULL, local_model(&s), local_model(&s)};
    cpgd_pool *pool;
    double objectives[LENGTH(models)];
    simulate(box, &s, MOST_SOURCES);
    assert_ok(cpgd_pool_new(3, &pool));
    assert_ok(cpgd_model_gaussian(s.dimension, s.shape, (double[]){s.sigma, s.sigma}, models));
    for (size_t m = 0; m < LENGTH(models); m++) {
        cpgd_solver *solver = solver_for(box, models[m], 0.5);
        cpgd_outcome outcome;
        assert_ok(cpgd_set_pool(solver, m == 2 ? pool : NULL));
        if (has_background)
            assert_ok(cpgd_add_background(solver, s.dimension, s.shape, (double[]){900, 900}));
        assert_ok(cpgd_step(solver, &outcome));
        assert_true(cpgd_count(solver, CPGD_COUNT_NEWTON_STEPS) > 0); /* only tiles do so early */
        const double start = objective_of(solver);
        objectives[m] = solve_and_free(solver);
        assert_near(start, objectives[m], 0.01 * start);
    }
    assert_near(objectives[1], objectives[0], 1e-7 * objectives[0]);
    assert_memory_equal(objectives + 1, objectives + 2, sizeof *objectives);
    assert_int_equal(s.destroyed, 4); /* and not by any tile */
    cpgd_pool_free(pool);
    cpgd_manifold_free(box);
}

static void a_large_array_starts_from_tiles(void **state)
{
    (void)state;
    agrees_with_the_gaussian((spot){2, {170, 170}, {9, 9}, {0}, 0.6, 0, 1, .coordinates = 2},
                             false);
    agrees_with_the_gaussian((spot){1, {MOST_FEATURES}, {9}, {0}, 0.6, 0, 1, .coordinates = 1},
                             true);
}

static void faults_of_the_callback_are_named(void **state)
{
    (void)state;
    static const char *const words[] = {[ABORTS] = "window callback, which returned -7",
                                        [NAN_VALUE] = "the value of feature",
                                        [INFINITE_SLOPE] = "is infinite",
                                        [NO_ORIGIN] = "did not write `origin[0]`",
                                        [NO_SLOPES] = "a slope of feature"};
    spot s = {2, {20, 20}, {15, 15}, {0}, 1, 0, 1, .coordinates = 2};
    cpgd_manifold *box = box_around(&s, 0);
    cpgd_outcome outcome;
    simulate(box, &s, 4);
    cpgd_solver *solver = solver_for(box, local_model(&s), 0.5);
    for (s.fault = ABORTS; s.fault <= NO_SLOPES; s.fault++)
        assert_fails(cpgd_solve(solver, &outcome),
                     s.fault == ABORTS ? CPGD_ERROR_CALLBACK : CPGD_ERROR_NUMERIC, words[s.fault]);
    s.fault = SOUND;
    const double dense = solve_and_free(solver_for(box, dense_model(&s), 0.5));
    assert_near(solve_and_free(solver), dense, 1e-6 * dense);
    cpgd_manifold_free(box);
}

static void bad_descriptions_are_refused(void **state)
{
    (void)state;
    spot s = {0};
    cpgd_model *model;
    const size_t small[] = {4}, large[] = {5};
    assert_refused(cpgd_model_local(&local_ops, &s, 1, 1, small, large, (int[]){1}, &model),
                   "has the period 4");
    assert_refused(cpgd_model_local(&local_ops, &s, 0, 1, small, large, NULL, &model),
                   "`coordinates`");
    assert_refused(cpgd_model_local(&(cpgd_local_ops){.struct_size = sizeof local_ops}, &s, 1, 1,
                                    small, large, NULL, &model),
                   "`window`");
    assert_int_equal(s.destroyed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(windows_land_where_they_belong),
                                       cmocka_unit_test(solves_on_any_manifold),
                                       cmocka_unit_test(a_large_array_starts_from_tiles),
                                       cmocka_unit_test(faults_of_the_callback_are_named),
                                       cmocka_unit_test(bad_descriptions_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

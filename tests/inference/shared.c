/* Shared parameters, fitted from wrong starts. */
#include "support/check.h"

enum { LINE = 160, SIDE = 32, MOST_FEATURES = SIDE * SIDE, MOST_SOURCES = 8 };

static int gaussian_line(void *user, const double *width, cpgd_model **out)
{
    (void)user;
    return cpgd_model_gaussian(1, (size_t[]){LINE}, width, out);
}

static int gaussian_image(void *user, const double *widths, cpgd_model **out)
{
    (void)user;
    return cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, widths, out);
}

/* Its parameters are the half width, and a height that the masses can make up for. */
static int lorentzian(void *user, size_t count, const double *points, double *out)
{
    const double *p = user;
    for (size_t e = 0; e < count * LINE; e++)
        out[e] =
            p[1] / (M_PI * p[0] * (1 + pow(((double)(e % LINE) - points[e / LINE]) / p[0], 2)));
    return 0;
}

static int lorentzian_slope(void *user, size_t count, const double *points, double *out)
{
    const double *p = user;
    lorentzian(user, count, points, out);
    for (size_t e = 0; e < count * LINE; e++) {
        const double offset = (double)(e % LINE) - points[e / LINE];
        out[e] *= 2 * offset / (p[0] * p[0] + offset * offset);
    }
    return 0;
}

static int lorentzian_line(void *user, const double *parameters, cpgd_model **out)
{
    const cpgd_model_ops ops = {sizeof ops, free, .phi = lorentzian, .grad_phi = lorentzian_slope};
    double *own = malloc(sizeof(double[2]));
    (void)user;
    assert_that(own, "out of memory");
    return cpgd_model_custom(&ops, memcpy(own, parameters, sizeof(double[2])), 1, LINE, out);
}

typedef struct trial {
    cpgd_model_maker make;
    size_t count, sources;
    double truth[2], lower[2], upper[2];
    double points[2 * MOST_SOURCES], mass, noise,
        level; /* a level is fitted, and gives shot noise if `noise` is NaN */
    cpgd_solver *solver;
    cpgd_estimate *estimate;
    double found[2], errors[2];
    cpgd_outcome outcome;
} trial;

static void pose(trial *t, uint64_t seed)
{
    double data[MOST_FEATURES], masses[MOST_SOURCES];
    cpgd_manifold *domain;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(t->make(NULL, t->truth, &model));
    const size_t d = cpgd_model_coordinates(model), n = cpgd_model_features(model);
    for (size_t i = 0; i < t->sources; i++)
        masses[i] = t->mass * uniform(&seed, 0.5, 1.5);
    assert_ok(cpgd_model_forward(model, t->sources, t->points, masses, data));
    for (size_t k = 0; k < n; k++)
        data[k] +=
            t->level + (isnan(t->noise) ? sqrt(data[k] + t->level) : t->noise) * normal(&seed);
    assert_ok(
        cpgd_manifold_box(d, (double[]){0, 0}, (double[]){d > 1 ? SIDE : LINE, SIDE}, &domain));
    assert_ok(isnan(t->noise) ? cpgd_loss_poisson(n, data, NULL, 0, &loss)
                              : cpgd_loss_squared(n, data, &loss));
    t->solver = solver_of(domain, model, loss, 1);
    if (t->level > 0)
        assert_ok(cpgd_add_offsets(t->solver, 1, NULL));
    assert_ok(cpgd_estimate_new(&t->estimate));
}

static cpgd_status fit(trial *t, double factor)
{
    for (size_t j = 0; j < t->count; j++)
        t->found[j] = fmin(fmax(factor * t->truth[j], t->lower[j]), t->upper[j]);
    return cpgd_estimate_shared(t->estimate, t->solver, t->make, NULL, t->count, t->lower, t->upper,
                                t->found, t->errors, &t->outcome);
}

static void finish(trial *t)
{
    cpgd_estimate_free(t->estimate);
    cpgd_solver_free(t->solver);
}

/* Both starts must end at the truth, with the true atoms. Two of those are close neighbours. */
static void check_recovery(trial t, double largest_error)
{
    pose(&t, 1);
    double first[2] = {0};
    for (int start = 0; start < 2; start++) {
        assert_ok(fit(&t, start ? 1.25 : 0.8));
        assert_string_equal(cpgd_outcome_name(t.outcome), "optimal");
        assert_int_equal(cpgd_estimate_size(t.estimate, CPGD_ESTIMATE_MASSES), t.sources);
        for (size_t j = 0; j < t.count; j++) {
            const double allowed = t.errors[j] + 1e-7;
            first[j] = start ? first[j] : t.found[j];
            assert_near(t.errors[j], 0, largest_error);
            assert_near(t.found[j], t.truth[j], 3.5 * allowed);
            assert_near(t.found[j], first[j], 0.3 * allowed);
        }
    }
    assert_int_equal(cpgd_particle_count(t.solver), 0);
    finish(&t);
}

static const trial peaks = {
    gaussian_line, 1,         5, {3}, {0.5}, {INFINITY}, {20.3, 51.7, 56.9, 100.1, 135.5},
    3000,          .noise = 4};

static void a_gaussian_width_is_found(void **state)
{
    (void)state;
    trial t = peaks;
    check_recovery(t, 0.02);
    t.mass = 1e5, t.level = 50;
    check_recovery(t, 1e-3);
    t.noise = 0;
    check_recovery(t, 1e-6);
}

static const trial lines = {lorentzian_line,           2,    4, {2.5, 1},   {0.5, 1}, {10, 1},
                            {30.2, 70.6, 75.1, 120.9}, 5000, 3, .level = 10};

static void a_lorentzian_width_is_found_through_plain_callbacks(void **state)
{
    (void)state;
    check_recovery(lines, 0.02);
}

static void two_widths_are_found_under_shot_noise(void **state)
{
    (void)state;
    check_recovery((trial){gaussian_image,
                           2,
                           5,
                           {1.2, 1.6},
                           {0.5, 0.5},
                           {4, 4},
                           {6.2, 7.7, 8.4, 22.1, 11.3, 24.2, 23.6, 8.9, 24.5, 23.3},
                           8000,
                           NAN,
                           .level = 20},
                   0.01);
}

/* For a lone Gaussian of unknown mass m under noise s, the width has the variance
 * 4 sqrt(pi) sigma^3 s^2 / m^2. Pixels add 1/12 to sigma^2. */
static void errors_match_their_formula_and_the_scatter(void **state)
{
    (void)state;
    enum { DRAWS = 60 };
    double sum = 0, squares = 0;
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        trial t = peaks;
        double mass;
        t.sources = 1;
        pose(&t, seed);
        assert_ok(cpgd_estimate_set_noise(t.estimate, t.noise, t.noise));
        assert_ok(cpgd_estimate_set_false_alarms(t.estimate, 1e-6));
        assert_ok(fit(&t, 0.8));
        assert_ok(cpgd_estimate_get(t.estimate, CPGD_ESTIMATE_MASSES, 1, &mass));
        const double sigma = sqrt(t.found[0] * t.found[0] + 1.0 / 12);
        const double error =
            sqrt(4 * sqrt(M_PI) * pow(sigma, 3)) * t.noise / mass * sigma / t.found[0];
        assert_near(t.errors[0] / error, 1, 0.01);
        sum += (t.found[0] - t.truth[0]) / error,
            squares += pow((t.found[0] - t.truth[0]) / error, 2);
        finish(&t);
    }
    assert_near(sum / DRAWS, 0, 0.4);
    assert_near(sqrt(squares / DRAWS), 1, 0.3);
}

static void bounds_hold_and_the_undetermined_is_told(void **state)
{
    (void)state;
    trial t = lines;
    t.lower[1] = 0.1, t.upper[1] = 10;
    pose(&t, 2);
    assert_ok(fit(&t, 1.1));
    assert_near(t.found[0], t.truth[0], 3.5 * t.errors[0]);
    assert_true(t.errors[0] < 0.02 && isinf(t.errors[1]));
    t.lower[0] = 2.52;
    assert_ok(fit(&t, 1.2));
    assert_true(t.found[0] == t.lower[0]);
    finish(&t);
    t = peaks;
    t.sources = 0;
    pose(&t, 2);
    assert_ok(fit(&t, 0.5));
    assert_true(t.found[0] == 1.5 && isinf(t.errors[0]));
    assert_int_equal(cpgd_estimate_size(t.estimate, CPGD_ESTIMATE_MASSES), 0);
    finish(&t);
}

static int count_down(void *user)
{
    int *left = user;
    return *left == 0 || --*left == 0;
}

static void a_stop_or_the_time_limit_leaves_an_answer(void **state)
{
    (void)state;
    trial t = peaks;
    pose(&t, 3);
    for (int polls = 1; polls < 1000; polls *= 3) {
        int left = polls;
        assert_ok(cpgd_set_stop(t.solver, count_down, &left));
        assert_ok(fit(&t, 0.8));
        assert_true(t.outcome == CPGD_CANCELLED && isinf(t.errors[0]) && t.found[0] >= t.lower[0]);
        assert_int_equal(cpgd_estimate_size(t.estimate, CPGD_ESTIMATE_FIT), LINE);
    }
    assert_ok(cpgd_set_stop(t.solver, NULL, NULL));
    assert_ok(cpgd_set_time_limit(t.solver, 1e-9));
    assert_ok(fit(&t, 0.8));
    assert_true(t.outcome == CPGD_BUDGET_SPENT && isinf(t.errors[0]));
    finish(&t);
}

static void a_wrong_maker_changes_nothing(void **state)
{
    (void)state;
    trial t = peaks;
    pose(&t, 4);
    t.make = gaussian_image, t.count = 2, t.truth[1] = t.upper[1] = 2;
    assert_refused(fit(&t, 0.5), "2 coordinates");
    t.make = gaussian_line, t.count = 1, t.lower[0] = 0;
    assert_fails(fit(&t, 0), CPGD_ERROR_CALLBACK, "maker");
    assert_true(t.found[0] == 0);
    assert_int_equal(cpgd_estimate_size(t.estimate, CPGD_ESTIMATE_FIT), 0);
    finish(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gaussian_width_is_found),
        cmocka_unit_test(a_lorentzian_width_is_found_through_plain_callbacks),
        cmocka_unit_test(two_widths_are_found_under_shot_noise),
        cmocka_unit_test(errors_match_their_formula_and_the_scatter),
        cmocka_unit_test(bounds_hold_and_the_undetermined_is_told),
        cmocka_unit_test(a_stop_or_the_time_limit_leaves_an_answer),
        cmocka_unit_test(a_wrong_maker_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

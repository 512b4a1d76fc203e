/* Mixtures from samples to an answer, which is checked with the textbook densities. */
#include "support/data.h"

enum { MOST = 3000, ATOMS = 200 };

typedef enum kind { GAUSSIAN, POISSON, BINOMIAL, EXPOSED } kind;

typedef struct fit {
    kind family;
    size_t samples, atoms;
    double values[MOST], scales[MOST], counts[MOST];
    double locations[ATOMS], masses[ATOMS], log_likelihood, means[MOST], deviations[MOST];
} fit;

static fit own;

static double density(const fit *s, size_t k, double x)
{
    const long double y = s->values[k], n = s->scales[k], hits = y > 0 ? y * logl(x) : 0;
    if (s->family == GAUSSIAN)
        return exp((double)(-(y - x) * (y - x) / (2 * n * n))) / (sqrt(2 * M_PI) * (double)n);
    if (s->family == POISSON)
        return exp((double)(hits - x - lgammal(y + 1)));
    if (s->family == EXPOSED)
        return exp((double)((y > 0 ? y * logl(n * x) : 0) - n * x - lgammal(y + 1)));
    return exp((double)(lgammal(n + 1) - lgammal(y + 1) - lgammal(n - y + 1) + hits +
                        (y < n ? (n - y) * log1pl(-x) : 0)));
}

static void solve(fit *s, double tolerance)
{
    cpgd_mixture *mixture;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    cpgd_certificate certificate;
    double gap;
    if (s->family == GAUSSIAN)
        assert_ok(cpgd_mixture_gaussian(s->samples, s->values, s->scales, s->counts, &mixture));
    else if (s->family == POISSON)
        assert_ok(cpgd_mixture_poisson(s->samples, s->values, s->counts, &mixture));
    else if (s->family == EXPOSED)
        assert_ok(
            cpgd_mixture_poisson_exposed(s->samples, s->values, s->scales, s->counts, &mixture));
    else
        assert_ok(cpgd_mixture_binomial(s->samples, s->values, s->scales, s->counts, &mixture));
    assert_ok(cpgd_mixture_solver(mixture, &solver));
    assert_ok(cpgd_set_tolerance(solver, tolerance));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_ok(cpgd_gap(solver, &gap, &certificate));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_int_equal(certificate, CPGD_CERTIFICATE_BOUNDED);
    s->atoms = cpgd_particle_count(solver);
    assert_ok(cpgd_get_particles(solver, ATOMS, s->locations, s->masses));
    assert_ok(cpgd_mixture_locations(mixture, s->atoms, s->locations, s->locations));
    assert_ok(cpgd_mixture_log_likelihood(mixture, s->atoms, s->locations, s->masses,
                                          &s->log_likelihood));
    assert_ok(cpgd_mixture_posterior(mixture, s->atoms, s->locations, s->masses, s->means,
                                     s->deviations));
    cpgd_solver_free(solver);
    cpgd_mixture_free(mixture);
}

/* Lindsay's condition, that the mean ratio of likelihood to density is at most 1, at `nodes`
 * estimates of the samples and between them; and Bayes's rule. */
static void verify(const fit *s, size_t nodes)
{
    static double marginals[MOST];
    double total = 0, mass = 0, log_likelihood = 0;
    for (size_t i = 0; i < s->atoms; i++)
        mass += s->masses[i];
    assert_near(mass, 1, 1e-6);
    for (size_t k = 0; k < s->samples; k++) {
        double weights[ATOMS], mean = 0, variance = 0;
        marginals[k] = 0;
        for (size_t i = 0; i < s->atoms; i++)
            marginals[k] += weights[i] = s->masses[i] / mass * density(s, k, s->locations[i]);
        for (size_t i = 0; i < s->atoms; i++)
            mean += weights[i] / marginals[k] * s->locations[i];
        for (size_t i = 0; i < s->atoms; i++)
            variance +=
                weights[i] > 0 ? weights[i] / marginals[k] * pow(s->locations[i] - mean, 2) : 0;
        assert_near(s->means[k], mean, 1e-9 * (fabs(mean) + sqrt(variance)));
        assert_near(s->deviations[k], sqrt(variance), 1e-9 * (fabs(mean) + sqrt(variance)));
        total += s->counts[k];
        log_likelihood += s->counts[k] * log(marginals[k]);
    }
    assert_near(s->log_likelihood, log_likelihood, 1e-11 * total);
    uint64_t seed = 9;
    assert_that(s->samples > 0, "there are no samples");
    for (size_t j = 0; j < nodes; j++) {
        const size_t a = j % s->samples, b = (7 * j + 1) % s->samples;
        const double share = j % 4 ? uniform(&seed, 0, 1) : 0;
        const double x = (1 - share) * s->values[a] / (s->family >= BINOMIAL ? s->scales[a] : 1) +
                         share * s->values[b] / (s->family >= BINOMIAL ? s->scales[b] : 1);
        double ratio = 0;
        for (size_t k = 0; k < s->samples; k++)
            ratio += s->counts[k] / total * density(s, k, x) / marginals[k];
        assert_that(ratio <= 1 + 2e-6, "the ratio is %.10g at %g", ratio, x);
    }
}

static void draw_effects(fit *s, uint64_t seed, size_t samples, double unit)
{
    s->family = GAUSSIAN;
    s->samples = samples;
    for (size_t k = 0; k < samples; k++) {
        const double effect = k % 2 ? 0 : 2.5 * normal(&seed);
        s->scales[k] = unit * uniform(&seed, 0.8, 1.5);
        s->values[k] = unit * effect + s->scales[k] * normal(&seed);
        s->counts[k] = (double)(1 + k % 3);
    }
}

static void gaussian_mixtures_are_optimal(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) { /* the last two are large enough to be binned */
        draw_effects(&own, seed, seed < 10 ? 100 : MOST, 1);
        solve(&own, 1e-6);
        verify(&own, 200);
    }
}

static void errors_may_differ_widely(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2; seed++) {
        uint64_t random = seed;
        own.family = GAUSSIAN;
        own.samples = seed ? MOST : 300;
        for (size_t k = 0; k < own.samples; k++) {
            own.scales[k] = pow(30, uniform(&random, 0, 1));
            own.values[k] = (double)(k % 3) * 5 + own.scales[k] * normal(&random);
            own.counts[k] = 1;
        }
        solve(&own, 1e-6);
        verify(&own, 200);
    }
}

/* Some precise samples are neighbours, one is repeated, and one is at the end of the range. */
static void a_few_samples_may_be_far_more_precise(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) { /* the last is large enough to be binned */
        const double error = pow(10, -4 - (double)seed);
        draw_effects(&own, seed, seed < 7 ? 100 : MOST, 1);
        own.values[1] = own.values[0] + 1.5 * error;
        own.values[2] = own.values[0] + 40 * error;
        own.values[3] = own.values[4] = 0.3;
        own.values[5] = 12;
        for (size_t k = 0; k < (seed % 2 ? 8 : 1); k++)
            own.scales[k] = error * (double)(1 + k % 3);
        solve(&own, 1e-6);
        verify(&own, 200);
        assert_near(own.means[0], own.values[0], 2 * error);
    }
    for (own.family = BINOMIAL; own.family <= EXPOSED; own.family++) {
        own.samples = 50;
        for (size_t k = 0; k < own.samples; k++) {
            own.scales[k] = k < 3 ? 1e7 : 12;
            own.values[k] = k < 3 ? 3e6 * (double)k : (double)(k * k % 13);
        }
        solve(&own, 1e-6);
        verify(&own, 100);
    }
}

static void exposures_multiply_the_rates(void **state)
{
    (void)state;
    own.family = EXPOSED;
    for (uint64_t seed = 0; seed < 4; seed++) {
        uint64_t random = seed;
        const double unit = pow(1e5, (double)seed - 1);
        own.samples = seed < 3 ? 80 : MOST;
        for (size_t k = 0; k < own.samples; k++) {
            const double years = pow(10, uniform(&random, -1, 2)), mean = years * (double)(k % 3);
            own.values[k] = fmax(0, round(mean + sqrt(mean) * normal(&random)));
            own.scales[k] = unit * years;
            own.counts[k] = (double)(1 + k % 2);
        }
        solve(&own, 1e-6);
        verify(&own, 100);
    }
    own.samples = 2; /* too alike for two atoms, so the rate is all events over all exposure */
    memcpy(own.values, (double[]){3, 11}, 2 * sizeof(double));
    memcpy(own.scales, (double[]){2, 5}, 2 * sizeof(double));
    own.counts[0] = own.counts[1] = 1;
    solve(&own, 1e-10);
    assert_int_equal(own.atoms, 1);
    assert_near(own.locations[0], 2, 1e-4);
}

static void units_and_outliers_do_not_matter(void **state)
{
    (void)state;
    draw_effects(&own, 1, 200, 1);
    solve(&own, 1e-9);
    const double wanted = own.log_likelihood, total = 399;
    for (int power = -90; power <= 90; power += 60) {
        draw_effects(&own, 1, 200, pow(10, power));
        solve(&own, 1e-9);
        assert_near(own.log_likelihood + total * power * M_LN10, wanted, 1e-6);
    }
    /* Each outlier takes its own share of the mass, at its own value. */
    draw_effects(&own, 1, 202, 1);
    own.values[200] = 1e18;
    own.values[201] = -4e3;
    own.counts[200] = own.counts[201] = own.scales[200] = own.scales[201] = 1;
    solve(&own, 1e-9);
    verify(&own, 50);
    assert_near(own.means[200], 1e18, 0);
    assert_near(own.log_likelihood,
                wanted + total * log(total / (total + 2)) - 2 * log(total + 2) - log(2 * M_PI),
                1e-6);
}

static void count_mixtures_are_optimal(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t random = seed;
        const double size = seed % 3 == 2 ? 1e4 : 8;
        own.family = seed % 2 ? POISSON : BINOMIAL;
        own.samples = 60;
        for (size_t k = 0; k < own.samples; k++) {
            own.scales[k] = floor(uniform(&random, size, 2 * size));
            const double rate = (double)(k % 3) * own.scales[k] / 2 + sqrt(size) * normal(&random);
            own.values[k] = fmax(0, fmin(round(rate), own.scales[k]));
            own.counts[k] = uniform(&random, 0.5, 5);
        }
        solve(&own, 1e-6);
        verify(&own, 100);
    }
}

/* Thousands of distinct rows, with none and with all of their trials successes among them. */
static void many_counts_start_near_their_optimum(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2; seed++) {
        uint64_t random = seed;
        for (size_t k = 0; k < MOST; k++) {
            const double n = k % 100 ? floor(uniform(&random, 500, 700)) : (double)(1 + k % 3);
            const double p = k % 16 < 2 ? (double)(k % 2) : 0.3 + 0.1 * (double)(k % 3);
            const double hits = round(n * p + sqrt(n * p * (1 - p) + 1) * normal(&random));
            own.scales[k] = n;
            own.values[k] =
                seed ? round(1e5 * p + sqrt(1e5 * p) * normal(&random)) : fmax(0, fmin(hits, n));
        }
        cpgd_mixture *mixture;
        cpgd_solver *solver;
        cpgd_outcome outcome;
        double before, after;
        assert_ok(seed ? cpgd_mixture_poisson(MOST, own.values, NULL, &mixture)
                       : cpgd_mixture_binomial(MOST, own.values, own.scales, NULL, &mixture));
        assert_ok(cpgd_mixture_solver(mixture, &solver));
        assert_ok(cpgd_objective(solver, &before));
        assert_ok(cpgd_solve(solver, &outcome));
        assert_ok(cpgd_objective(solver, &after));
        assert_int_equal(outcome, CPGD_OPTIMAL);
        assert_near(before, after, 1e-5);
        cpgd_solver_free(solver);
        cpgd_mixture_free(mixture);
    }
}

static void equal_samples_give_one_atom(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 18; trial++) {
        own.family = (kind)(trial % 3);
        own.samples = trial / 3 % 2 ? 1 : 700;
        const size_t third = trial / 6;
        for (size_t k = 0; k < own.samples; k++) {
            own.values[k] = 3 * (double)third;
            own.scales[k] = own.family == GAUSSIAN ? 1 + (double)k / 999 : 6;
            own.counts[k] = 1;
        }
        solve(&own, 1e-9);
        verify(&own, 1);
        assert_int_equal(own.atoms, 1);
        assert_near(own.locations[0], own.values[0] / (own.family == BINOMIAL ? 6 : 1), 0);
    }
}

static void any_prior_has_a_likelihood(void **state)
{
    (void)state;
    cpgd_mixture *mixture;
    double found, means[2], x[] = {-50, 0.5, 400, 1e6 - 1, 2e6}, points[LENGTH(x)];
    const double zero = 0, one = 1, values[] = {0, 1e6};
    assert_ok(cpgd_mixture_gaussian(2, values, (double[]){1, 1}, NULL, &mixture));
    assert_ok(cpgd_mixture_log_likelihood(mixture, 1, &zero, (double[]){7}, &found));
    assert_near(found, -5e11 - log(2 * M_PI), 1e-3);
    assert_ok(cpgd_mixture_points(mixture, LENGTH(x), x, points));
    assert_ok(cpgd_mixture_locations(mixture, LENGTH(x), points, x));
    assert_true(x[0] == 0 && x[1] == 0.5 && x[4] == 1e6 && points[1] < points[2] &&
                points[2] < points[3]);
    assert_near(x[3], 1e6 - 1, 1e-9);
    assert_refused(cpgd_mixture_log_likelihood(mixture, 0, NULL, NULL, &found), "sum of `masses`");
    cpgd_mixture_free(mixture);
    assert_ok(cpgd_mixture_poisson(2, values, NULL, &mixture));
    assert_ok(cpgd_mixture_log_likelihood(mixture, 1, &zero, &one, &found));
    assert_ok(cpgd_mixture_posterior(mixture, 1, &zero, &one, means, NULL));
    assert_true(found == -INFINITY && means[0] == 0 && isnan(means[1]));
    assert_refused(cpgd_mixture_posterior(mixture, 1, (double[]){-1}, &one, means, NULL),
                   "locations[0]");
    cpgd_mixture_free(mixture);
}

static void solve_file(const char *name, kind family)
{
    FILE *file = open_data(name);
    char line[256];
    own.family = family;
    own.samples = 0;
    for (bool header = true; fgets(line, sizeof line, file); header = false) {
        char *end;
        if (header)
            continue;
        own.values[own.samples] = strtod(line, &end);
        own.scales[own.samples] = family == BINOMIAL ? strtod(end + 1, &end) : 1;
        own.counts[own.samples++] = strtod(end + 1, &end);
    }
    fclose(file);
    solve(&own, 1e-9);
    verify(&own, 500);
}

/* Thumbtacks from Beckett and Diaconis (1994); claims from Efron and Hastie (2016). */
static void published_data_reach_their_likelihoods(void **state)
{
    (void)state;
    solve_file("tacks.csv", BINOMIAL);
    assert_near(own.log_likelihood, -640.27568, 1e-4);
    assert_int_equal(own.atoms, 3);
    solve_file("claims.csv", POISSON);
    assert_near(own.log_likelihood, -5340.70346, 1e-4);
    assert_int_equal(own.atoms, 4);
    assert_near(
        fmin(fmin(own.locations[0], own.locations[1]), fmin(own.locations[2], own.locations[3])), 0,
        1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussian_mixtures_are_optimal),
        cmocka_unit_test(errors_may_differ_widely),
        cmocka_unit_test(a_few_samples_may_be_far_more_precise),
        cmocka_unit_test(exposures_multiply_the_rates),
        cmocka_unit_test(units_and_outliers_do_not_matter),
        cmocka_unit_test(count_mixtures_are_optimal),
        cmocka_unit_test(many_counts_start_near_their_optimum),
        cmocka_unit_test(equal_samples_give_one_atom),
        cmocka_unit_test(any_prior_has_a_likelihood),
        cmocka_unit_test(published_data_reach_their_likelihoods),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

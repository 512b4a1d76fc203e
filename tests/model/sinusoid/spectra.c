/* Lines from uneven samples, with the certificate checked by a direct periodogram. */
#include "support/check.h"

enum { N = 600, LINES = 3, ATOMS = 16 };

typedef struct answer {
    size_t count;
    double points[ATOMS][2], masses[ATOMS], residuals[2 * N];
} answer;

static double times[N], data[2 * N];
static const double frequencies[LINES] = {0.11, 0.37, 0.9}, amplitudes[LINES] = {2, 0.7, 1.2};

/* Line i has the phase i at time 0; complex lines alternate in sign. */
static void simulate(size_t parts, double span, uint64_t seed)
{
    for (size_t k = 0; k < N; k++)
        times[k] = uniform(&seed, 0, span);
    for (size_t e = 0; e < parts * N; e++) {
        data[e] = 0.2 * normal(&seed);
        for (size_t i = 0; i < LINES; i++) {
            const double angle =
                2 * M_PI * (parts == 2 && i % 2 ? -1 : 1) * frequencies[i] * times[e / parts] +
                (double)i;
            data[e] += amplitudes[i] * (e % parts ? sin(angle) : cos(angle));
        }
    }
}

static void solve(size_t parts, double low, double lambda, cpgd_pool *pool, answer *out)
{
    cpgd_manifold *band;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_outcome outcome;
    assert_ok(cpgd_manifold_sinusoid(low, 1, &band));
    assert_ok(
        (parts == 2 ? cpgd_model_complex_sinusoid : cpgd_model_sinusoid)(N, times, low, 1, &model));
    assert_ok(cpgd_loss_squared(parts * N, data, &loss));
    cpgd_solver *solver = solver_of(band, model, loss, lambda);
    assert_ok(cpgd_set_pool(solver, pool));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    *out = (answer){.count = cpgd_particle_count(solver)};
    assert_ok(cpgd_get_particles(solver, ATOMS, *out->points, out->masses));
    assert_ok(cpgd_get_fit(solver, 2 * N, out->residuals));
    for (size_t e = 0; e < parts * N; e++)
        out->residuals[e] -= data[e];
    cpgd_solver_free(solver);
}

static double periodogram(size_t parts, const double *residuals, double frequency)
{
    double real = 0, imaginary = 0;
    for (size_t k = 0; k < N; k++) {
        const double c = cos(2 * M_PI * frequency * times[k]),
                     s = sin(2 * M_PI * frequency * times[k]);
        const double x = residuals[parts * k], y = parts == 2 ? residuals[2 * k + 1] : 0;
        real += x * c + y * s;
        imaginary += y * c - x * s;
    }
    return hypot(real, imaginary);
}

static void check_lines(size_t parts, double span)
{
    static answer found, threaded;
    const double low = parts == 2 ? -1 : 0.01, lambda = 30;
    simulate(parts, span, parts);
    solve(parts, low, lambda, NULL, &found);
    assert_int_equal(found.count, LINES);
    for (size_t a = 0; a < LINES; a++) {
        const double frequency = found.points[a][0];
        const size_t i = (fabs(frequency) > 0.2) + (fabs(frequency) > 0.6);
        const double truth = (parts == 2 && i % 2 ? -1 : 1) * frequencies[i];
        const double phase = 2 * M_PI * truth * cpgd_sinusoid_epoch(N, times) + (double)i;
        assert_near(frequency, truth, 0.05 / span);
        assert_near(remainder(found.points[a][1] - phase, 2 * M_PI), 0, 0.08);
        assert_near(found.masses[a], amplitudes[i] - 2 * lambda / (double)(parts * N), 0.05);
        assert_near(periodogram(parts, found.residuals, frequency), lambda, 1e-6 * lambda);
    }
    uint64_t seed = 3;
    for (int j = 0; j < 500; j++)
        assert_true(periodogram(parts, found.residuals, uniform(&seed, low, 1)) <=
                    lambda * (1 + 1e-6));
    cpgd_pool *pool;
    assert_ok(cpgd_pool_new(3, &pool));
    solve(parts, low, lambda, pool, &threaded);
    assert_memory_equal(&found, &threaded, sizeof found);
    cpgd_pool_free(pool);
}

static void real_lines_are_found(void **state)
{
    (void)state;
    check_lines(1, 100);
    check_lines(1, 3000); /* five cells for each sample */
}

static void complex_lines_keep_their_sign(void **state)
{
    (void)state;
    check_lines(2, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(real_lines_are_found),
                                       cmocka_unit_test(complex_lines_keep_their_sign)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

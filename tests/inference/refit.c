/* The refit and its errors, against least squares and the Fisher information. */
#include "inference/scene.h"
#include "linalg/blas.h"

/* The derivatives of the fit by each atom's mass and place, and by an offset. */
static void jacobian(const scene *s, size_t atoms, double rows[][64])
{
    for (size_t i = 0; i < atoms; i++) {
        const double x = answer(s, CPGD_ESTIMATE_POINTS, i), step = 1e-5;
        const double slope = answer(s, CPGD_ESTIMATE_MASSES, i) / (2 * step);
        assert_ok(cpgd_model_forward(s->model, 1, &x, &(double){1}, rows[2 * i]));
        assert_ok(cpgd_model_forward(s->model, 2, (double[]){x + step, x - step},
                                     (double[]){slope, -slope}, rows[2 * i + 1]));
    }
    for (size_t k = 0; k < 64; k++)
        rows[2 * atoms][k] = 1;
}

static void the_refit_is_least_squares_with_its_covariance(void **state)
{
    (void)state;
    uint64_t seed = 2;
    scene s = spots(1, 64, 2, true);
    simulate(&s, 3, (double[]){20, 26, 45}, (double[]){300, 200, -100}, 9, 0.5, &seed);
    assert_ok(cpgd_add_offsets(s.solver, 1, NULL));
    assert_ok(cpgd_estimate_set_noise(s.estimate, 0.5, 0.5));
    assert_int_equal(solve(&s), 3);
    double rows[7][64], information[7][7], inverse[7][7] = {{0}}, step[7] = {0};
    jacobian(&s, 3, rows);
    for (size_t a = 0; a < 7; a++) {
        inverse[a][a] = 0.25;
        for (size_t k = 0; k < 64; k++)
            step[a] += rows[a][k] * (s.data[k] - answer(&s, CPGD_ESTIMATE_FIT, k));
    }
    cpgd__syrk(7, 64, *rows, 0, *information);
    assert_true(cpgd__cholesky(7, *information));
    cpgd__cholesky_solve(7, *information, 7, *inverse);
    cpgd__cholesky_solve(7, *information, 1, step);
    for (size_t a = 0; a < 7; a++) {
        const cpgd_estimate_part part = a == 6  ? CPGD_ESTIMATE_COEFFICIENT_ERRORS
                                        : a % 2 ? CPGD_ESTIMATE_POINT_ERRORS
                                                : CPGD_ESTIMATE_MASS_ERRORS;
        const double error = sqrt(inverse[a][a]);
        assert_near(answer(&s, part, a % 6 / 2), error, 1e-3 * error);
        assert_near(step[a], 0, 0.02 * error);
    }
    for (size_t i = 0; i < 3; i++) {
        const double *own = &inverse[2 * i][2 * i];
        assert_near(answer(&s, CPGD_ESTIMATE_COVARIANCES, 4 * i + 1), own[1],
                    1e-3 * sqrt(own[0] * inverse[2 * i + 1][2 * i + 1]));
        double sum = 0, squares = 0; /* the offset takes the mean out of phi */
        for (size_t k = 0; k < 64; k++) {
            sum += rows[2 * i][k];
            squares += rows[2 * i][k] * rows[2 * i][k];
        }
        const double score =
            fabs(answer(&s, CPGD_ESTIMATE_MASSES, i)) * sqrt(squares - sum * sum / 64) / 0.5;
        assert_near(answer(&s, CPGD_ESTIMATE_SCORES, i), score, 1e-4 * score);
    }
    scene_free(&s);
}

static void pruning_merges_and_drops_what_a_refit_keeps(void **state)
{
    (void)state;
    uint64_t seed = 3;
    scene s = spots(1, 200, 2, false);
    const double points[] = {49.8, 50.2, 100, 150, 156}, masses[] = {50, 50, 8, 100, 100};
    simulate(&s, 5, points, masses, 0, 0.01, &seed);
    assert_ok(cpgd_set_particles(s.solver, 5, points, masses));
    assert_ok(cpgd_estimate_set_noise(s.estimate, 1, 1));
    assert_ok(cpgd_estimate_refit(s.estimate, s.solver));
    assert_int_equal(cpgd_estimate_size(s.estimate, CPGD_ESTIMATE_MASSES), 5);
    assert_ok(cpgd_estimate_prune(s.estimate, s.solver));
    assert_int_equal(cpgd_estimate_size(s.estimate, CPGD_ESTIMATE_MASSES), 3);
    assert_near(answer(&s, CPGD_ESTIMATE_POINTS, nearest(&s, 50)), 50, 0.01);
    assert_near(answer(&s, CPGD_ESTIMATE_MASSES, nearest(&s, 50)), 100, 0.5);
    assert_ok(cpgd_estimate_set_merge_radii(s.estimate, 1, &(double){7}));
    assert_ok(cpgd_estimate_prune(s.estimate, s.solver));
    assert_int_equal(cpgd_estimate_size(s.estimate, CPGD_ESTIMATE_MASSES), 2);
    assert_int_equal(cpgd_particle_count(s.solver), 5);
    scene_free(&s);
}

/* Least squares would fit a ramp by a very slow, very large sinusoid. */
static void a_nearly_dependent_atom_does_not_blow_up(void **state)
{
    (void)state;
    uint64_t seed = 4;
    scene s = tones(100, 100, 0.5, &seed);
    for (size_t k = 0; k < 100; k++)
        s.data[k] = s.times[k] / 100;
    use_data(&s);
    assert_ok(cpgd_set_particles(s.solver, 1, (double[]){1e-5, 1.5 * M_PI}, &(double){1}));
    assert_ok(cpgd_estimate_refit(s.estimate, s.solver));
    assert_true(answer(&s, CPGD_ESTIMATE_MASSES, 0) < 5);
    scene_free(&s);
}

static void bad_calls_name_their_cause(void **state)
{
    (void)state;
    scene s = spots(1, 8, 1, false);
    cpgd_estimate *e = s.estimate;
    double out[8];
    assert_fails(cpgd_estimate_get(e, CPGD_ESTIMATE_FIT, 8, out), CPGD_ERROR_STATE, "no answer");
    assert_refused(cpgd_estimate_set_noise(e, 2, 1), "most");
    assert_refused(cpgd_estimate_set_false_alarms(e, NAN), "probability");
    assert_refused(cpgd_estimate_set_merge_radii(e, 1, &(double){0}), "radii[0]");
    assert_ok(cpgd_estimate_refit(e, s.solver));
    assert_refused(cpgd_estimate_get(e, CPGD_ESTIMATE_FIT, 7, out), "capacity");
    assert_ok(cpgd_estimate_set_merge_radii(e, 2, (double[]){1, 1}));
    assert_refused(cpgd_estimate_prune(e, s.solver), "2 merge radii");
    assert_int_equal(cpgd_estimate_size(e, CPGD_ESTIMATE_FIT), 0);
    scene_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {

        cmocka_unit_test(the_refit_is_least_squares_with_its_covariance),
        cmocka_unit_test(pruning_merges_and_drops_what_a_refit_keeps),
        cmocka_unit_test(a_nearly_dependent_atom_does_not_blow_up),
        cmocka_unit_test(bad_calls_name_their_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

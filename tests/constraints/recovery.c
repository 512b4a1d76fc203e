/* The least mass that fits the data: exactly, within a band, or within a bound on the misfit. */
#include "support/bases.h"
#include "support/vectors.h"

enum { CUTOFF = 24, FEATURES = 2 * CUTOFF + 1, SPIKES = 10 };

static const basis waves = {FOURIER, .count = FEATURES};

typedef struct spikes {
    double points[SPIKES], masses[SPIKES], data[FEATURES];
    cpgd_solver *solver;
} spikes;

/* At least 2 / CUTOFF of the circle apart. The loss is squared if there is `noise`, and else zero.
 */
static spikes spikes_for(uint64_t seed, double noise, double lambda)
{
    spikes s;
    cpgd_manifold *circle, *both;
    cpgd_model *model = basis_model(&waves);
    cpgd_loss *loss;
    for (size_t i = 0; i < SPIKES; i++) {
        s.points[i] =
            2 * M_PI * ((double)i / SPIKES + uniform(&seed, 0, 1.0 / SPIKES - 2.0 / CUTOFF));
        s.masses[i] = copysign(uniform(&seed, 0.1, 2), normal(&seed));
    }
    assert_ok(cpgd_model_forward(model, SPIKES, s.points, s.masses, s.data));
    for (size_t k = 0; k < FEATURES; k++)
        s.data[k] += noise * normal(&seed);
    assert_ok(cpgd_manifold_torus(1, &circle));
    assert_ok(cpgd_manifold_signed(circle, &both));
    cpgd_manifold_free(circle);
    assert_ok(noise > 0 ? cpgd_loss_squared(FEATURES, s.data, &loss)
                        : cpgd_loss_linear(FEATURES, NULL, &loss));
    s.solver = solver_of(both, model, loss, lambda);
    return s;
}

static void separated_spikes_are_recovered_exactly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        spikes s = spikes_for(seed, 0, 1);
        double y[FEATURES];
        assert_ok(cpgd_set_constraints(s.solver, NULL, s.data, s.data));
        assert_int_equal(outcome_of(s.solver), CPGD_OPTIMAL);
        assert_ok(cpgd_get_multipliers(s.solver, FEATURES, y, NULL));
        const line_atoms found = atoms_in_order(s.solver);
        assert_int_equal(found.count, SPIKES);
        for (size_t i = 0; i < SPIKES; i++) {
            assert_near(found.points[i], s.points[i], 1e-9);
            assert_near(found.masses[i], s.masses[i], 1e-9);
            assert_near(basis_sum(&waves, y, s.points[i]), -copysign(1, s.masses[i]), 1e-6);
        }
        assert_true(basis_least(&waves, y, 0, 2 * M_PI) >= -1 - 1e-6);
        cpgd_solver_free(s.solver);
    }
}

static void arrivals_are_recovered_exactly_with_their_amplitudes(void **state)
{
    (void)state;
    vectors v = {ARRIVALS, 32, 1, 10, CPGD_COMPLEX, .atoms = 4, .fraction = 0.1};
    vectors_start(&v, 3);
    cpgd_solver *solver = vectors_solver(&v);
    cpgd_loss *none = linear_loss(v.features, NULL);
    double amplitude[20];
    assert_refused(cpgd_set_constraints(solver, v.model, v.data, v.data), "must be NULL");
    assert_ok(cpgd_set_constraints(solver, NULL, v.data, v.data));
    assert_ok(cpgd_set_loss(solver, none));
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_int_equal(cpgd_particle_count(solver), v.atoms);
    for (size_t i = 0; i < v.atoms; i++) {
        assert_near(vectors_distance(&v, solver, v.points + i, amplitude), 0, 1e-9);
        for (size_t j = 0; j < v.size; j++)
            assert_near(amplitude[j], v.amplitudes[i * v.size + j], 1e-9);
    }
    cpgd_loss_free(none);
    cpgd_solver_free(solver);
    vectors_end(&v);
}

static double misfit_of(const spikes *s)
{
    double f[FEATURES], squares = 0;
    assert_ok(cpgd_get_fit(s->solver, FEATURES, f));
    for (size_t k = 0; k < FEATURES; k++)
        squares += pow(f[k] - s->data[k], 2);
    return squares / 2;
}

static void a_bound_on_the_misfit_finds_the_lambda_that_has_it(void **state)
{
    (void)state;
    const double lambdas[] = {0.2, 2, 20};
    for (size_t k = 0; k < LENGTH(lambdas); k++) {
        spikes penalised = spikes_for(k, 0.05, lambdas[k]), bounded = spikes_for(k, 0.05, 0);
        assert_int_equal(outcome_of(penalised.solver), CPGD_OPTIMAL);
        assert_ok(cpgd_set_misfit_bound(bounded.solver, misfit_of(&penalised)));
        assert_int_equal(outcome_of(bounded.solver), CPGD_OPTIMAL);
        assert_near(cpgd_lambda(bounded.solver), lambdas[k], 1e-3 * lambdas[k]);
        assert_ok(cpgd_set_misfit_bound(bounded.solver, dot(FEATURES, bounded.data, bounded.data)));
        assert_int_equal(outcome_of(bounded.solver), CPGD_OPTIMAL);
        assert_int_equal(cpgd_particle_count(bounded.solver), 0);
        cpgd_solver_free(penalised.solver);
        cpgd_solver_free(bounded.solver);
    }
}

/* Positive masses keep the squares of the last two features under that of the first. */
static void a_misfit_that_no_measure_reaches_is_infeasible(void **state)
{
    (void)state;
    const basis few = {FOURIER, .count = 3};
    cpgd_loss *loss;
    assert_ok(cpgd_loss_squared(3, (double[]){1, 0, 3}, &loss));
    cpgd_solver *solver = solver_of(interval(0, 3), basis_model(&few), loss, 0);
    assert_ok(cpgd_set_misfit_bound(solver, 0.99));
    assert_int_equal(outcome_of(solver), CPGD_INFEASIBLE);
    assert_ok(cpgd_set_misfit_bound(solver, 1.01));
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_near(atoms_in_order(solver).masses[0], 1.9, 1e-6);
    cpgd_solver_free(solver);
}

static void blurred_spikes_are_recovered_through_a_built_in_model(void **state)
{
    (void)state;
    enum { PIXELS = 40 };
    const double points[] = {9.3, 11.1, 27.6}, masses[] = {3, 2, 5};
    double image[PIXELS];
    cpgd_model *model;
    assert_ok(cpgd_model_gaussian(1, (size_t[]){PIXELS}, (double[]){1.5}, &model));
    assert_ok(cpgd_model_forward(model, 3, points, masses, image));
    cpgd_solver *solver = solver_of(interval(0, PIXELS), model, linear_loss(PIXELS, NULL), 1);
    assert_ok(cpgd_set_constraints(solver, NULL, image, image));
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    const line_atoms found = atoms_in_order(solver);
    assert_int_equal(found.count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_near(hypot(found.points[i] - points[i], found.masses[i] - masses[i]), 0, 1e-7);
    image[28] *= 1.1; /* which is sharper than any blurred source */
    assert_ok(cpgd_set_constraints(solver, NULL, image, image));
    assert_int_equal(outcome_of(solver), CPGD_INFEASIBLE);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separated_spikes_are_recovered_exactly),
        cmocka_unit_test(arrivals_are_recovered_exactly_with_their_amplitudes),
        cmocka_unit_test(a_bound_on_the_misfit_finds_the_lambda_that_has_it),
        cmocka_unit_test(a_misfit_that_no_measure_reaches_is_infeasible),
        cmocka_unit_test(blurred_spikes_are_recovered_through_a_built_in_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A fixed total mass: designs, mixtures, and steps that keep it. */
#include "support/bases.h"

enum { MOST_TERMS = 11 };

/* phi is the matrix p p' of the Legendre polynomials up to a degree, and R is -log det. */
static void outer_rows(const basis *b, size_t count, const double *points, bool slopes, double *out)
{
    double p[MOST_TERMS], d[MOST_TERMS];
    for (size_t i = 0; i < count; i++) {
        basis_at(b, points[i], p, d);
        for (size_t j = 0; j < b->count; j++)
            for (size_t k = 0; k < b->count; k++)
                *out++ = slopes ? p[j] * d[k] + d[j] * p[k] : p[j] * p[k];
    }
}

static int outer(void *user, size_t count, const double *points, double *out)
{
    outer_rows(user, count, points, false, out);
    return 0;
}

static int grad_outer(void *user, size_t count, const double *points, double *out)
{
    outer_rows(user, count, points, true, out);
    return 0;
}

/* Gauss-Jordan elimination. Returns -log det, or INFINITY unless the matrix is definite. */
static double invert(size_t n, const double *matrix, double *a)
{
    double value = 0;
    memcpy(a, matrix, n * n * sizeof *a);
    for (size_t k = 0; k < n; k++) {
        const double pivot = a[k * n + k];
        if (!(pivot > 1e-12))
            return INFINITY;
        value -= log(pivot);
        a[k * n + k] = 1;
        for (size_t j = 0; j < n; j++)
            a[k * n + j] /= pivot;
        for (size_t i = 0; i < n; i++) {
            const double share = i == k ? 0 : a[i * n + k];
            a[i * n + k] -= share;
            for (size_t j = 0; j < n; j++)
                a[i * n + j] -= share * a[k * n + j];
        }
    }
    return value;
}

static int log_det(void *user, const double *f, double *out)
{
    double inverse[MOST_TERMS * MOST_TERMS];
    *out = invert(((const basis *)user)->count, f, inverse);
    return 0;
}

static int log_det_gradient(void *user, const double *f, double *out)
{
    const size_t n = ((const basis *)user)->count;
    const bool is_singular = isinf(invert(n, f, out));
    for (size_t e = 0; e < n * n; e++)
        out[e] = -out[e];
    return is_singular;
}

static cpgd_solver *design(basis *terms)
{
    const cpgd_model_ops model_ops = {sizeof model_ops, .phi = outer, .grad_phi = grad_outer};
    const cpgd_loss_ops loss_ops = {sizeof loss_ops, .value = log_det,
                                    .gradient = log_det_gradient};
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_model_custom(&model_ops, terms, 1, terms->count * terms->count, &model));
    assert_ok(cpgd_loss_custom(&loss_ops, terms, terms->count * terms->count, &loss));
    cpgd_solver *solver = solver_of(interval(-1, 1), model, loss, 0);
    assert_ok(cpgd_set_total_mass(solver, 1));
    return solver;
}

/* By the theorem of Kiefer and Wolfowitz, the multiplier is the number of terms. */
static void the_d_optimal_design_is_at_the_extrema_of_a_legendre_polynomial(void **state)
{
    (void)state;
    for (size_t degree = 1; degree < MOST_TERMS; degree += 3) {
        basis terms = {LEGENDRE, .count = degree + 1};
        cpgd_solver *solver = design(&terms);
        double mu, slope;
        assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
        assert_ok(cpgd_get_multipliers(solver, 0, NULL, &mu));
        assert_near(mu, (double)terms.count, 1e-9);
        const line_atoms found = atoms_in_order(solver);
        assert_int_equal(found.count, terms.count);
        assert_true(found.points[0] == -1 && found.points[degree] == 1);
        for (size_t i = 0; i <= degree; i++) {
            basis_at(&(basis){LEGENDRE, degree, .count = 1}, found.points[i], NULL, &slope);
            assert_near(i % degree ? slope : 0, 0, 1e-5);
            assert_near(found.masses[i], 1 / (double)terms.count, 1e-7);
        }
        cpgd_solver_free(solver);
    }
}

/* For a line, the determinant is the variance of the design. */
static void a_design_takes_further_constraints(void **state)
{
    (void)state;
    basis terms = {LEGENDRE, .count = 2};
    const basis square = {MONOMIALS, 2, .count = 1};
    cpgd_solver *solver = design(&terms);
    double y;
    constrain(solver, &square, NULL, (double[]){0.36});
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_near(objective_of(solver), -log(0.36), 1e-6);
    assert_ok(cpgd_get_multipliers(solver, 1, &y, NULL));
    assert_near(y, 1 / 0.36, 1e-4);
    cpgd_solver_free(solver);
}

static double mass_of(const cpgd_solver *solver)
{
    const line_atoms atoms = atoms_in_order(solver);
    double mass = 0;
    for (size_t i = 0; i < atoms.count; i++)
        mass += fabs(atoms.masses[i]);
    return mass;
}

static const basis waves = {FOURIER, .count = 21};

static cpgd_solver *sketch(double lambda)
{
    cpgd_model *model = basis_model(&waves);
    cpgd_loss *loss;
    double data[21];
    uint64_t seed = 5;
    assert_ok(cpgd_model_forward(model, 3, (double[]){0.7, 1.1, 2.4}, (double[]){1, 2, 1.5}, data));
    for (size_t k = 0; k < LENGTH(data); k++)
        data[k] += 0.1 * normal(&seed);
    assert_ok(cpgd_loss_squared(LENGTH(data), data, &loss));
    return solver_of(interval(0, 3), model, loss, lambda);
}

static void the_multiplier_is_the_lambda_that_gives_that_mass(void **state)
{
    (void)state;
    cpgd_solver *penalised = sketch(0.8), *fixed = sketch(0);
    double mu;
    assert_int_equal(outcome_of(penalised), CPGD_OPTIMAL);
    const double mass = mass_of(penalised);
    assert_ok(cpgd_set_total_mass(fixed, mass));
    assert_int_equal(outcome_of(fixed), CPGD_OPTIMAL);
    assert_ok(cpgd_get_multipliers(fixed, 0, NULL, &mu));
    assert_near(mu, 0.8, 1e-6);
    assert_near(objective_of(fixed) + 0.8 * mass, objective_of(penalised), 1e-10);
    assert_ok(cpgd_set_total_mass(fixed, 2 * mass));
    assert_int_equal(outcome_of(fixed), CPGD_OPTIMAL);
    assert_ok(cpgd_get_multipliers(fixed, 0, NULL, &mu));
    assert_true(mu < 0);
    cpgd_solver_free(penalised);
    cpgd_solver_free(fixed);
}

static cpgd_status take_step(cpgd_solver *solver, int kind, double alpha, double beta)
{
    cpgd_outcome outcome;
    switch (kind) {
    case 0:
        return cpgd_step_conic(solver, alpha, beta);
    case 1:
        return cpgd_step_mirror(solver, alpha);
    case 2:
        return cpgd_step_flow(solver, alpha, beta, 3);
    case 3:
        return cpgd_step_delayed(solver, alpha / 3, beta / 3, 3);
    case 4:
        return cpgd_birth(solver, 2);
    case 5:
        return cpgd_step_frank_wolfe(solver);
    case 6:
        return cpgd_step_adaptive(solver, 10);
    case 7:
        return cpgd_step_sliding(solver, 10);
    default:
        return cpgd_fine_tune(solver, 500, &outcome);
    }
}

static void every_step_descends_and_keeps_the_mass(void **state)
{
    (void)state;
    cpgd_solver *solver = sketch(0);
    double alpha, beta, gap;
    assert_ok(cpgd_set_total_mass(solver, 3));
    assert_fails(cpgd_objective(solver, &gap), CPGD_ERROR_NUMERIC, "the measure has none");
    assert_ok(cpgd_start_grid(solver, (size_t[]){12}, 1));
    assert_near(mass_of(solver), 3, 1e-14);
    assert_ok(cpgd_suggest_steps(solver, &alpha, &beta));
    for (int kind = 0; kind < 9; kind++) {
        const double before = objective_of(solver);
        assert_ok(take_step(solver, kind, alpha, beta));
        assert_near(mass_of(solver), 3, 1e-14);
        assert_that(objective_of(solver) < before, "step %d", kind);
    }
    assert_ok(cpgd_gap(solver, &gap, NULL));
    assert_near(gap, 0, 1e-4);
    cpgd_solver_free(solver);
}

/* Under a linear loss the flow of the masses is Gibbs's law, for a falling temperature. */
static void the_flow_on_probabilities_is_exact(void **state)
{
    (void)state;
    const basis line = {MONOMIALS, 1, .count = 1};
    cpgd_solver *solver =
        solver_of(interval(0, 1), basis_model(&line), linear_loss(1, (double[]){1}), 0);
    assert_ok(cpgd_set_total_mass(solver, 1));
    assert_ok(cpgd_set_particles(solver, 2, (double[]){0.2, 0.7}, (double[]){1, 1}));
    assert_ok(cpgd_step_flow(solver, 0.25, 0, 3));
    assert_near(atoms_in_order(solver).masses[0], 1 / (1 + exp(-1.5)), 1e-8);
    assert_int_equal(outcome_of(solver), CPGD_OPTIMAL);
    assert_near(objective_of(solver), 0, 1e-12);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_d_optimal_design_is_at_the_extrema_of_a_legendre_polynomial),
        cmocka_unit_test(a_design_takes_further_constraints),
        cmocka_unit_test(the_multiplier_is_the_lambda_that_gives_that_mass),
        cmocka_unit_test(every_step_descends_and_keeps_the_mass),
        cmocka_unit_test(the_flow_on_probabilities_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

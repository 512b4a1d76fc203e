/* Under the suggested sizes J never rises, in any units. */
#include "step/problems.h"

enum { PROBLEMS = 32, STEPS = 150 };

static void expect_descent(cpgd_solver *solver, int steps, uint64_t name)
{
    double alpha, beta, before = objective_of(solver);
    assert_ok(cpgd_suggest_steps(solver, &alpha, &beta));
    assert_true(alpha > 0 && beta > 0);
    for (int k = 0; k < steps; k++) {
        assert_ok(cpgd_step_conic(solver, alpha, beta));
        const double after = objective_of(solver);
        assert_that(after <= before + 1e-13 * fabs(before),
                    "problem %d, step %d: J rose from %.17g to %.17g", (int)name, k, before, after);
        before = after;
    }
}

static void descent_on_random_problems(void **state)
{
    (void)state;
    for (uint64_t k = 0, seed = 1; k < PROBLEMS; k++) {
        recipe r = {(domain)(k % DOMAINS), (fit)(k / DOMAINS % FITS), k, .terms = k % 5 == 0};
        const bool is_signed = r.domain == SIGNED_BOX || r.domain == SIGNED_SPHERE;
        r.fit = r.fit == POISSON && (is_signed || r.terms) ? SQUARED : r.fit;
        r.features = (size_t)uniform(&seed, 6, 20);
        r.lambda = pow(10, uniform(&seed, -3, 1));
        r.amplitude = pow(10, uniform(&seed, -6, 6));
        r.unit = r.domain == BOX || r.domain == OWN_BOX ? pow(10, uniform(&seed, -6, 6)) : 1;
        example *e = example_new(r);
        const bool round = r.domain == SPHERE || r.domain == SIGNED_SPHERE;
        const size_t count = (size_t)pow(2, uniform(&seed, 0, 5));
        assert_ok(cpgd_set_retraction(e->solver, (cpgd_retraction)uniform(&seed, 0, 2 + round)));
        assert_ok(cpgd_set_seed(e->solver, k));
        assert_ok(
            cpgd_start_random(e->solver, count, pow(10, uniform(&seed, -4, 2)) / r.amplitude));
        expect_descent(e->solver, STEPS, k);
        example_free(e);
    }
}

static void descent_on_spots_and_mixtures(void **state)
{
    (void)state;
    double image[32 * 32], values[200], errors[200];
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_mixture *mixture;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){32, 32}, &box));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){32, 32}, (double[]){0.8, 1.5}, &model));
    assert_ok(cpgd_model_forward(model, 2, (double[]){7, 9, 20, 31}, (double[]){900, 50}, image));
    assert_ok(cpgd_loss_squared(LENGTH(image), image, &loss));
    cpgd_solver *solver = solver_of(box, model, loss, 0.5);
    assert_ok(cpgd_start_grid(solver, (size_t[]){12, 12}, 1e-3));
    expect_descent(solver, 400, 0);
    cpgd_solver_free(solver);

    uint64_t seed = 3;
    for (size_t k = 0; k < LENGTH(values); k++) {
        errors[k] = uniform(&seed, 0.5, 2);
        values[k] = (k % 3 ? 0 : 6) + errors[k] * normal(&seed);
    }
    assert_ok(cpgd_mixture_gaussian(LENGTH(values), values, errors, NULL, &mixture));
    assert_ok(cpgd_mixture_solver(mixture, &solver));
    assert_ok(cpgd_start_grid(solver, (size_t[]){20}, 1));
    expect_descent(solver, 500, 1);
    cpgd_solver_free(solver);
    cpgd_mixture_free(mixture);
}

static void sizes_are_useful_and_change_nothing(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    const cloud before = cloud_of(solver);
    double alpha[2], beta[2];
    for (int k = 0; k < 2; k++)
        assert_ok(cpgd_suggest_steps(solver, alpha + k, beta + k));
    const cloud after = cloud_of(solver);
    assert_true(alpha[0] == alpha[1] && beta[0] == beta[1] && cloud_distance(&before, &after) == 0);
    expect_descent(solver, 9000, 0); /* the talk's own sizes take 1,535 steps to come this close */
    assert_near(objective_of(solver), TALK_OPTIMUM, 1e-6 * TALK_OPTIMUM);
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    expect_descent(solver, 1, 0);
    cpgd_solver_free(solver);
}

static void sizes_follow_the_units(void **state)
{
    (void)state;
    double alpha[2], beta[2];
    for (int k = 0; k < 2; k++) {
        example *e = example_new((recipe){BOX, .amplitude = k ? 1e6 : 1, .unit = k ? 1e-5 : 1});
        assert_ok(cpgd_start_grid(e->solver, (size_t[]){4, 4}, k ? 1e-6 : 1));
        assert_ok(cpgd_suggest_steps(e->solver, alpha + k, beta + k));
        example_free(e);
    }
    assert_near(alpha[1] / alpha[0], 1e-6, 1e-9);
    assert_near(beta[1] / beta[0], 1e-16, 1e-19);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descent_on_random_problems),
        cmocka_unit_test(descent_on_spots_and_mixtures),
        cmocka_unit_test(sizes_are_useful_and_change_nothing),
        cmocka_unit_test(sizes_follow_the_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

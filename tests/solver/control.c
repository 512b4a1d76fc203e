/* Solves without a proof, and the words that explain a result. */
#include "support/scene.h"

static void assert_ends(cpgd_solver *solver, const char *name)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(solver, &outcome));
    assert_string_equal(cpgd_outcome_name(outcome), name);
}

static void assert_says(cpgd_solver *solver, const char *words)
{
    const char *text = cpgd_explanation(solver);
    assert_that(strstr(text, words), "the explanation is: %s", text);
}

static void without_the_proof_the_same_answer_is_stationary(void **state)
{
    (void)state;
    scene s = scene_on(SQUARE);
    scene_start(&s, 3);
    assert_says(s.solver, "not been searched");
    assert_ok(cpgd_set_proof(s.solver, 0));
    assert_ends(s.solver, "stationary");
    assert_int_equal(cpgd_count(s.solver, CPGD_COUNT_PROOFS), 0);
    assert_near(scene_gap(&s, 6), 0, 1e-6);
    assert_string_equal(cpgd_explanation(s.solver), "The proof is switched off.");

    double gap;
    cpgd_certificate kind;
    assert_ok(cpgd_gap(s.solver, &gap, &kind));
    assert_int_equal(kind, CPGD_CERTIFICATE_SAMPLED);
    assert_near(gap, 0, 1e-6);
    assert_says(s.solver, "no limit changed the method");
    assert_ok(cpgd_set_proof(s.solver, 1));
    assert_ends(s.solver, "optimal");
    scene_end(&s);
}

static void tiles_skip_their_proofs_too(void **state)
{
    (void)state;
    enum { SIDE = 320, AREA = SIDE * SIDE };
    static double image[AREA];
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box));
    assert_ok(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){1, 1}, &model));
    assert_ok(cpgd_model_forward(model, 2, (double[]){50, 60, 270, 200}, (double[]){9, 9}, image));
    assert_ok(cpgd_loss_squared(AREA, image, &loss));
    cpgd_solver *solver = solver_of(box, model, loss, 0.01);
    assert_ok(cpgd_set_proof(solver, 0));
    assert_ends(solver, "stationary");
    assert_int_equal(cpgd_particle_count(solver), 2);
    assert_int_equal(cpgd_count(solver, CPGD_COUNT_PROOFS), 0);
    cpgd_solver_free(solver);
}

static void lambda_a_budget_and_the_cache_are_named(void **state)
{
    (void)state;
    scene s = scene_on(INTERVAL);
    scene_start(&s, 1);
    assert_ok(cpgd_set_step_limit(s.solver, 3));
    assert_ends(s.solver, "budget spent");
    assert_says(s.solver, "not reached its proof");
    assert_ok(cpgd_set_step_limit(s.solver, 2000));
    assert_ok(cpgd_set_cache_limit(s.solver, 100));
    assert_ends(s.solver, "optimal");
    assert_says(s.solver, "cache limit of 100 bytes");
    assert_ok(cpgd_set_cache_limit(s.solver, 1 << 28));
    assert_ok(cpgd_set_lambda(s.solver, 0));
    assert_ok(cpgd_gap(s.solver, &(double){0}, NULL));
    assert_string_equal(cpgd_explanation(s.solver), "Nothing can be proved, since lambda is 0.");
    scene_end(&s);
}

/* A cosine and a sine of each coordinate. */
static int waves(void *user, size_t count, const double *points, double *out)
{
    for (size_t e = 0; e < count * *(const size_t *)user; e++) {
        out[2 * e] = cos(points[e]);
        out[2 * e + 1] = sin(points[e]);
    }
    return 0;
}

static int wave_slopes(void *user, size_t count, const double *points, double *out)
{
    const size_t d = *(const size_t *)user;
    memset(out, 0, count * d * 2 * d * sizeof *out);
    for (size_t e = 0; e < count * d; e++) {
        out[2 * (e * d + e % d)] = -sin(points[e]);
        out[2 * (e * d + e % d) + 1] = cos(points[e]);
    }
    return 0;
}

static void kinks_dimensions_and_size_are_named(void **state)
{
    (void)state;
    enum { MOST = 20 };
    const struct {
        size_t dimension;
        double side;
        uint64_t flags;
        const char *words[2];
    } cases[] = {{1, 3, CPGD_NONSMOOTH, {"declares that phi has kinks", "needs a smooth phi"}},
                 {MOST, 3, 0, {"in 20 dimensions", "Quasi-Newton"}},
                 {3, 1e5, 0, {"would cost too much", "No grid"}}};
    for (size_t n = 0; n < LENGTH(cases); n++) {
        size_t d = cases[n].dimension;
        const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                    .phi = waves,
                                    .grad_phi = wave_slopes,
                                    .flags = cases[n].flags};
        double lower[MOST] = {0}, upper[MOST], data[2 * MOST];
        for (size_t a = 0; a < d; a++) {
            upper[a] = cases[n].side;
            data[2 * a] = data[2 * a + 1] = 1;
        }
        cpgd_manifold *box;
        cpgd_model *model;
        cpgd_loss *loss;
        assert_ok(cpgd_manifold_box(d, lower, upper, &box));
        assert_ok(cpgd_model_custom(&ops, &d, d, 2 * d, &model));
        assert_ok(cpgd_loss_squared(2 * d, data, &loss));
        cpgd_solver *solver = solver_of(box, model, loss, 0.1);
        assert_ends(solver, "stationary");
        assert_says(solver, cases[n].words[0]);
        assert_says(solver, cases[n].words[1]);
        cpgd_solver_free(solver);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_proof_the_same_answer_is_stationary),
        cmocka_unit_test(tiles_skip_their_proofs_too),
        cmocka_unit_test(lambda_a_budget_and_the_cache_are_named),
        cmocka_unit_test(kinks_dimensions_and_size_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

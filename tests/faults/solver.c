/* Every call on a solver survives every fault. An argument picks tests by a pattern. */
#include "faults/problems.h"

#include <stdio.h>

static answer construction(const void *which)
{
    problem p = problem_start(*(const flavour *)which, true);
    return problem_end(&p, 0);
}

static answer solution(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    do
        ATTEMPT(cpgd_step(watched, &ending));
    while (watched && ending == CPGD_RUNNING);
    return problem_end(&p, 0);
}

static answer cropping(const void *which)
{
    aim_at("crop");
    return solution(which);
}

/* The sources with the wrong masses, and one of them twice. */
static problem start_nearby(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    const size_t c = cpgd_manifold_coordinates(p.manifold);
    double points[2 * SOURCES];
    memcpy(points, p.points, sizeof points);
    memcpy(points + 2 * c, points, c * sizeof *points);
    assert_ok(cpgd_set_particles(watched, SOURCES, points, (double[]){9, p.masses[1], 2}));
    return p;
}

static answer steps(const void *which)
{
    problem p = start_nearby(which);
    const double size = 1e-4;
    double alpha = 0, beta;
    CHOICE(cpgd_step_conic(watched, size, size));
    CHOICE(cpgd_step_mirror(watched, size));
    CHOICE(cpgd_step_flow(watched, size, size, 1));
    CHOICE(cpgd_step_additive(watched, size, size));
    CHOICE(cpgd_step_two_phase(watched, size, size, 2, 2));
    CHOICE(cpgd_step_delayed(watched, size, size, 3));
    CHOICE(cpgd_step_adaptive(watched, 3));
    CHOICE(cpgd_step_frank_wolfe(watched));
    CHOICE(cpgd_step_sliding(watched, 3));
    CHOICE(cpgd_fine_tune(watched, 5, &ending));
    CHOICE(cpgd_suggest_steps(watched, &alpha, &beta));
    if (*(const flavour *)which == SAMPLED)
        CHOICE(cpgd_step_stochastic(watched, size, size, 4));
    return problem_end(&p, 0);
}

static answer particles(const void *which)
{
    problem p = start_nearby(which);
    CHOICE(cpgd_set_particles(watched, SOURCES, p.points, p.masses));
    CHOICE(cpgd_start_grid(watched, (size_t[]){3, 3}, 9));
    CHOICE(cpgd_start_random(watched, 4, 9));
    CHOICE(cpgd_start_low_discrepancy(watched, 4, 9));
    CHOICE(cpgd_birth(watched, 2));
    CHOICE(cpgd_birth_random(watched, 2, 1));
    CHOICE(cpgd_resample(watched, 5, 0.1));
    CHOICE(cpgd_merge(watched, 0.5));
    CHOICE(cpgd_prune(watched, 0.1));
    return problem_end(&p, 0);
}

static answer readings(const void *which)
{
    static double out[MOST_DATA], more[2 * SOURCES];
    problem p = start_nearby(which);
    *out = 0;
    CHOICE(cpgd_objective(watched, out));
    CHOICE(cpgd_get_fit(watched, MOST_DATA, out));
    CHOICE(cpgd_get_coefficients(watched, MOST_DATA, out));
    CHOICE(cpgd_first_variation(watched, SOURCES, p.points, out, more));
    CHOICE(cpgd_set_proof(watched, 1));
    CHOICE(cpgd_set_batch_size(watched, 0));
    CHOICE(cpgd_set_stop(watched, NULL, NULL));
    CHOICE(cpgd_gap(watched, out, NULL));
    assert_non_null(cpgd_explanation(watched));
    CHOICE(cpgd_largest_lambda(watched, out));
    CHOICE(cpgd_lambda_for_noise(watched, 0.1, 0.01, out));
    CHOICE(cpgd_squared_gradient_norm(watched, 1, 1, out));
    return problem_end(&p, *out);
}

static answer analysis(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    double out[16] = {0}, biases[32], covariances[64];
    const double *x = p.points, *masses = p.masses, *y = x + cpgd_manifold_coordinates(p.manifold);
    assert_ok(cpgd_solve(watched, &ending));
    CHOICE(cpgd_least_curvatures(watched, LENGTH(out), out));
    CHOICE(cpgd_least_interaction(watched, out, out + 1));
    CHOICE(cpgd_slackness(watched, out, biases));
    CHOICE(
        cpgd_local_moments(watched, 1, SOURCES, x, masses, LENGTH(out), out, biases, covariances));
    CHOICE(cpgd_local_expansion(watched, 1, SOURCES, x, masses, out));
    CHOICE_PROBE(cpgd_check_problem(watched));
    const double objective = finish(); /* the rest have no solver to call back into */
    CHOICE(cpgd_cone_distance(p.manifold, 1, 1, 2, x, masses, y, masses, out));
    CHOICE(cpgd_wfr_distance(p.manifold, 1, 9, 2, x, masses, 2, y, masses, out));
    CHOICE(cpgd_bounded_lipschitz_distance(p.manifold, CPGD_LIPSCHITZ_SUM, 1, 2, x, masses, 2, y,
                                           masses, out));
    CHOICE_CHECK(cpgd_check_manifold(p.manifold));
    CHOICE_CHECK(cpgd_check_model(p.manifold, p.model));
    CHOICE_PROBE(cpgd_check_loss(p.loss, data));
    problem_end(&p, 0);
    return (answer){objective, *out};
}

static answer statistics(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    cpgd_estimate *estimate;
    double masses[16] = {0}, heaviest = 0;
    assert_ok(cpgd_solve(watched, &ending));
    assert_ok(cpgd_estimate_new(&estimate));
    CHOICE(cpgd_estimate_refit(estimate, watched));
    CHOICE(cpgd_estimate_prune(estimate, watched));
    CHOICE_LOOP(cpgd_estimate_solve(estimate, watched, &ending));
    CHOICE_LOOP(cpgd_solve_path(watched, 3, 0.3, NULL, NULL, &ending));
    if (*(const flavour *)which == LOCAL)
        CHOICE_LOOP(
            cpgd_estimate_with_background(estimate, watched, 1, &features, (double[]){8}, &ending));
    if (cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES))
        assert_ok(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, LENGTH(masses), masses));
    for (size_t i = 0; i < LENGTH(masses); i++)
        heaviest = fmax(heaviest, masses[i]);
    cpgd_estimate_free(estimate);
    return problem_end(&p, heaviest);
}

static int make_spots(void *shape, const double *sigma, cpgd_model **out)
{
    SPY("maker", HANDLE, NULL, 0, cpgd_model_gaussian(2, shape, (double[]){*sigma, *sigma}, out));
}

static answer shared_width(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    cpgd_estimate *estimate;
    double sigma = 0.9, error;
    assert_ok(cpgd_estimate_new(&estimate));
    ATTEMPT_LOOP(cpgd_estimate_shared(estimate, watched, make_spots, (size_t[]){9, 10}, 1,
                                      (double[]){0.5}, (double[]){2}, &sigma, &error, &ending));
    cpgd_estimate_free(estimate);
    return problem_end(&p, sigma);
}

/* The image's problem, with its blur as a table and as a bead. */
static answer measured_blur(const void *which)
{
    enum { SLICES = 8, SIDE = 9 };
    problem p = problem_start(*(const flavour *)which, false);
    const size_t shape[] = {9, 10}, sides[] = {SIDE, SIDE};
    double stack[SLICES * SIDE * SIDE];
    for (size_t e = 0; e < LENGTH(stack); e++)
        stack[e] = exp(-(pow((int)(e / SIDE % SIDE) - 4, 2) + pow((int)(e % SIDE) - 4, 2)) / 2) /
                   (2 * M_PI);
    cpgd_model *bead = NULL, *table = NULL;
    ATTEMPT(cpgd_model_bead(shape, SLICES, sides, stack, &bead));
    ATTEMPT(cpgd_model_tabulated(shape, 1, sides, 1, stack, &table));
    cpgd_solver_free(watched);
    assert_ok(cpgd_solver_new(p.manifold, table, p.loss, p.lambda, &watched));
    cpgd_model_free(bead);
    cpgd_model_free(table);
    ATTEMPT_LOOP(cpgd_solve(watched, &ending));
    return problem_end(&p, 0);
}

/* The problem's own features, read as two snapshots of two complex rows. */
static answer amplitudes(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    cpgd_estimate *estimate;
    cpgd_solver *solver = NULL;
    double out[8];
    cpgd_solver_free(watched);
    watched = NULL;
    ATTEMPT(cpgd_solver_with_amplitudes(p.base ? p.base : p.manifold, p.model, 2, 2, CPGD_COMPLEX,
                                        p.loss, p.lambda, &solver));
    watched = solver;
    assert_ok(cpgd_estimate_new(&estimate));
    ATTEMPT(cpgd_set_amplitudes(watched, 1, p.points, data));
    CHOICE_LOOP(cpgd_solve(watched, &ending));
    CHOICE(cpgd_first_variation(watched, 1, p.points, out, out + 1));
    CHOICE(cpgd_birth(watched, 1));
    if (*(const flavour *)which == SAMPLED)
        CHOICE(cpgd_step_stochastic(watched, 1e-4, 1e-4, 5));
    else
        CHOICE(cpgd_estimate_prune(estimate, watched));
    cpgd_estimate_free(estimate);
    return problem_end(&p, 0);
}

/* Bounds on the fit, through the problem's own model as psi. They bind at the first source. */
static answer bounded_features(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    static double upper[MOST_DATA], y[MOST_DATA];
    for (size_t k = 0; k < features; k++)
        upper[k] = k < features / 3 ? 0.9 * fabs(data[k]) + 0.1 : INFINITY;
    ATTEMPT(cpgd_set_constraints(watched, p.model, NULL, upper));
    CHOICE_LOOP(cpgd_solve(watched, &ending));
    CHOICE(cpgd_get_multipliers(watched, MOST_DATA, y, NULL));
    CHOICE(cpgd_set_loss(watched, p.loss));
    return problem_end(&p, 0);
}

/* A fixed mass, equalities that cannot be met, and a bound on the misfit, each taken off again. */
static answer other_constraints(const void *which)
{
    problem p = problem_start(*(const flavour *)which, false);
    static double negative[MOST_DATA];
    for (size_t k = 0; k < features; k++)
        negative[k] = k ? data[k] : -1;
    assert_ok(cpgd_set_total_mass(watched, 40));
    CHOICE_LOOP(cpgd_solve(watched, &ending));
    ATTEMPT(cpgd_set_constraints(watched, NULL, negative, negative));
    CHOICE_LOOP(cpgd_solve(watched, &ending));
    ATTEMPT(cpgd_set_constraints(watched, NULL, NULL, NULL));
    ATTEMPT(cpgd_set_total_mass(watched, 0));
    ATTEMPT(cpgd_set_misfit_bound(watched, 1));
    CHOICE_LOOP(cpgd_solve(watched, &ending));
    ATTEMPT(cpgd_set_misfit_bound(watched, INFINITY));
    return problem_end(&p, 0);
}

typedef struct trial {
    story *tell;
    flavour flavour;
    size_t most;
    char name[48];
} trial;

static void run(void **state)
{
    const trial *t = *state;
    survive(t->tell, &t->flavour, t->most);
}

static void every_callback_was_reached(void **state)
{
    (void)state;
    char names[] = "project retract sample difference frame walls workspace_new phi grad_phi "
                   "forward adjoint hessian select resolution reach interaction patch scan_start "
                   "scan bound crop value gradient curvature loss evaluate profile window";
    for (const char *name = strtok(names, " "); name; name = strtok(NULL, " "))
        assert_that(has_aborted(name), "no story comes to %s", name);
}

int main(int argc, char **argv)
{
    static const char *const names[FLAVOURS] = {"plain",      "sampled", "local", "profile",
                                                "zonal",      "image",   "waves", "tiled",
                                                "tiled_pool", "windowed"};
    static const struct {
        const char *name;
        story *tell;
        size_t most[FLAVOURS]; /* 0 leaves a problem out */
    } plan[] = {
        {"construction", construction, {EACH, EACH, EACH, EACH, EACH, EACH, EACH, 0, 3, EACH}},
        {"solution", solution, {20, ALL, EACH, ALL, 10, ALL, EACH, 2, 3, 10}},
        {"cropping", cropping, {[TILED] = 1}},
        {"steps", steps, {2, 3, 3}},
        {"particles", particles, {2, 3, 3}},
        {"readings", readings, {2, 3, 3}},
        {"analysis", analysis, {1, 2, 3}},
        {"statistics", statistics, {1, 2, 5, [IMAGE] = 10}},
        {"amplitudes", amplitudes, {4, 6, [ZONAL] = 12}},
        {"bounds", bounded_features, {6, 8, 6}},
        {"constraints", other_constraints, {4, [ZONAL] = 8}},
        {"shared", shared_width, {[IMAGE] = 12}},
        {"measured", measured_blur, {[IMAGE] = 25}}};
    static trial trials[LENGTH(plan) * FLAVOURS];
    static struct CMUnitTest
        tests[LENGTH(trials) + 1]; /* cmocka passes over those without a name */
    for (size_t i = 0; i < LENGTH(trials); i++) {
        const size_t row = i / FLAVOURS;
        const flavour which = (flavour)(i % FLAVOURS);
        trial *t = &trials[i];
        *t = (trial){plan[row].tell, which, plan[row].most[which], ""};
        snprintf(t->name, sizeof t->name, "%s/%s", plan[row].name, names[which]);
        if (t->most)
            tests[i] = (struct CMUnitTest){t->name, run, .initial_state = t};
    }
    tests[LENGTH(trials)] = (struct CMUnitTest)cmocka_unit_test(every_callback_was_reached);
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

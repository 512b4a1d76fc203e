/* Every other feature of the library, small and large. */
#include "speed.h"

static void model_table(void)
{
    static const struct {
        recipe small;
        size_t size, sources; /* of the large one */
        double lambda;
    } models[] = {
        {{"Gaussian, 1-D", GAUSSIAN, 1, 1024, 40, 2, 5, 8, 0}, 16384, 640, 8},
        {{"Gaussian, 2-D", GAUSSIAN, 2, 32, 25, 1.2, 5, 5, 0}, 128, 400, 5},
        {{"Gaussian, 3-D", GAUSSIAN, 3, 12, 10, 1.2, 5, 3, 0}, 30, 160, 3},
        {{"Own profile", GAUSSIAN, 2, 32, 25, 1.2, 5, 5, OWN_PROFILE}, 128, 400, 5},
        {{"Tabulated blur", GAUSSIAN, 2, 32, 25, 1.1, 5, 5, TABULATED}, 128, 400, 5},
        {{"Tabulated, in depth", GAUSSIAN, 2, 32, 4, 1.1, 5, 5, TABULATED | ASTIGMATIC},
         128,
         64,
         5},
        {{"Weighted loss", GAUSSIAN, 2, 32, 25, 1.2, 5, 5, WEIGHTED}, 128, 400, 5},
        {{"Poisson loss", GAUSSIAN, 2, 32, 25, 1.2, 0, 0.2, POISSON}, 128, 400, 0.2},
        {{"Own loss", GAUSSIAN, 2, 32, 25, 1.2, 5, 5, OWN_LOSS}, 128, 400, 5},
        {{"Smooth background", GAUSSIAN, 2, 32, 25, 1.2, 5, 5, BACKGROUND}, 128, 400, 5},
        {{"Dirichlet, cutoff 10", DIRICHLET, 2, 32, 40, 10, 10, 25, 0}, 128, 40, 6},
        {{"Sinusoids, uneven times", TONES, 1, 1024, 10, 400, 0.5, 50, 0}, 16384, 10, 200},
        {{"Sinusoids, even times", TONES, 1, 1024, 10, 400, 0.5, 50, EVEN}, 16384, 10, 200},
        {{"Complex sinusoids", COMPLEX_TONES, 1, 512, 10, 400, 0.5, 50, 0}, 8192, 10, 200},
        {{"Fibres", FIBRES, 3, 64, 3, 0, 0.02, 0.02, 0}, 1024, 3, 0.08},
        {{"ReLU, 8 inputs", RELU, 8, 256, 4, 0, 0.1, 3, SIGNED}, 4096, 4, 20},
        {{"ReLU, logistic loss", RELU, 8, 256, 4, 0, 0, 10, SIGNED | LOGISTIC}, 4096, 4, 50},
        {{"Sigmoid, 8 inputs", SIGMOID, 8, 256, 4, 0, 0.1, 3, SIGNED}, 4096, 4, 20},
        {{"Gaussian mixture", EFFECTS, 1, 1024, 0, 1.875, 0, 1, 0}, 16384, 0, 1},
        {{"Poisson mixture", CLAIMS, 1, 1024, 0, 40, 0, 1, 0}, 16384, 0, 1},
        {{"Binomial mixture, to 500 trials", TRIALS, 1, 1024, 0, 500, 0, 1, 0}, 16384, 0, 1},
    };
    table("Models and losses", "From the data to the answer, small and about 16 times as large.",
          "Problem | Features | Atoms | Outcome | Time | Features | Atoms | Outcome | Time");
    for (size_t k = 0; k < COUNT_OF(models); k++) {
        recipe sizes[2] = {models[k].small, models[k].small};
        sizes[1].size = models[k].size;
        sizes[1].sources = models[k].sources;
        sizes[1].lambda = models[k].lambda;
        for (int s = row(sizes[0].name) ? options.smoke : 2; s < 2; s++) {
            problem *p = problem_new(sizes[s]);
            cpgd_solver *solver;
            cpgd_outcome outcome;
            const double seconds = time_solve(p, THREAD_TIME, NULL, &solver, &outcome);
            cell("%zu", p->features);
            cell("%zu", cpgd_particle_count(solver));
            cell("%s", cpgd_outcome_name(outcome));
            time_cell(seconds);
            cpgd_solver_free(solver);
            problem_free(p);
        }
    }
}

/* ---- Manifolds ---- */

static int ripples(void *user, size_t count, const double *points, double *values,
                   double *gradients)
{
    const size_t coordinates = *(const size_t *)user;
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        for (size_t k = i * coordinates; k < (i + 1) * coordinates; k++) {
            values[i] += cos(4 * points[k]) + cos(2 * points[k]);
            if (gradients)
                gradients[k] = -4 * sin(4 * points[k]) - 2 * sin(2 * points[k]);
        }
    }
    return 0;
}

enum { TORUS, SPHERE, AXES, BOX, PRODUCT, OWN_BOX, MANIFOLDS, MOST_DIMENSIONS = 32 };

static cpgd_manifold *new_manifold(int kind, size_t *dimension)
{
    const double lower[MOST_DIMENSIONS] = {0};
    double upper[MOST_DIMENSIONS];
    for (size_t a = 0; a < MOST_DIMENSIONS; a++)
        upper[a] = 1;
    cpgd_manifold *out = NULL;
    if (kind == PRODUCT) {
        size_t half = *dimension / 2;
        cpgd_manifold *first = new_manifold(TORUS, &half), *second = new_manifold(SPHERE, &half);
        must(cpgd_manifold_product(first, second, &out));
        cpgd_manifold_free(first);
        cpgd_manifold_free(second);
    } else if (kind == OWN_BOX) {
        out = own_cube(dimension);
    } else {
        must(kind == TORUS    ? cpgd_manifold_torus(*dimension, &out)
             : kind == SPHERE ? cpgd_manifold_sphere(*dimension, &out)
             : kind == AXES   ? cpgd_manifold_axes(*dimension, &out)
                              : cpgd_manifold_box(*dimension, lower, upper, &out));
    }
    return out;
}

static void manifold_cells(int kind, size_t dimension)
{
    const cpgd_function_ops ops = {sizeof ops, .evaluate = ripples};
    cpgd_manifold *manifold = new_manifold(kind, &dimension);
    size_t coordinates = cpgd_manifold_coordinates(manifold);
    stopwatch step = {.timer = THREAD_TIME}, solve = step;
    while (again(&solve)) {
        cpgd_solver *solver;
        cpgd_outcome outcome;
        start(&solve);
        must(cpgd_function_solver(&ops, &coordinates, manifold, &solver));
        must(cpgd_solve(solver, &outcome));
        stop(&solve);
        must(cpgd_start_random(solver, 1024, 1));
        must(cpgd_step_conic(solver, 1e-3, 1e-3));
        start(&step);
        must(cpgd_step_conic(solver, 1e-3, 1e-3));
        stop(&step);
        cpgd_solver_free(solver);
    }
    time_cell(step.best);
    time_cell(solve.best);
    cpgd_manifold_free(manifold);
}

static void manifold_table(void)
{
    static const char *const names[MANIFOLDS] = {"Torus", "Sphere",         "Axes",
                                                 "Box",   "Torus × sphere", "Own box"};
    table(
        "Manifolds",
        "The global minimum of Σ cos 4x + cos 2x over the coordinates, and a conic step of 1,024\n"
        "particles towards it, in 2 and 32 dimensions.",
        "Manifold | Step, 2 | Solve, 2 | Step, 32 | Solve, 32");
    for (int kind = 0; kind < MANIFOLDS; kind++)
        if (row(names[kind])) {
            manifold_cells(kind, 2);
            if (!options.smoke)
                manifold_cells(kind, MOST_DIMENSIONS);
        }
}

/* ---- Single calls, each from the same measure ---- */

/* A solver, and a measure with two coordinates that is put back before each run. */
typedef struct fixture {
    recipe recipe;
    size_t particles; /* spread evenly; 0 for the minimiser */
    problem *problem;
    cpgd_solver *solver;
    size_t count;
    double *points, *masses, *moved, *out, mass, alpha, beta;
} fixture;

static void build(fixture *f)
{
    cpgd_outcome outcome;
    f->problem = problem_new(f->recipe);
    f->solver = pose(f->problem);
    f->mass = (double)f->problem->recipe.sources * (f->recipe.family == TONES ? 1 : 1000);
    if (f->particles) {
        must(cpgd_start_low_discrepancy(f->solver, options.smoke ? 16 : f->particles, f->mass));
        must(cpgd_suggest_steps(f->solver, &f->alpha, &f->beta));
    } else {
        must(cpgd_solve(f->solver, &outcome));
    }
    f->count = cpgd_particle_count(f->solver);
    f->points = doubles(2 * f->count);
    f->moved = doubles(2 * f->count);
    f->masses = doubles(f->count);
    f->out = doubles(f->count + 3);
    must(cpgd_get_particles(f->solver, f->count, f->points, f->masses));
    for (size_t k = 0; k < 2 * f->count; k++) /* to the middle of a half-pixel grid's cell */
        f->moved[k] = fmin(floor(2 * f->points[k]) / 2 + 0.25, (double)f->problem->recipe.size);
}

static cpgd_solver *restore(fixture *f)
{
    if (!f->solver)
        build(f);
    double objective;
    must(cpgd_set_lambda(f->solver, f->problem->recipe.lambda));
    must(cpgd_set_retraction(f->solver, CPGD_RETRACTION_MIRROR));
    must(cpgd_set_particles(f->solver, f->count, f->points, f->masses));
    must(cpgd_objective(f->solver, &objective));
    return f->solver;
}

static void release(fixture pair[2])
{
    for (fixture *f = pair; f < pair + 2; f++) {
        cpgd_solver_free(f->solver);
        problem_free(f->problem);
        free(f->points);
        free(f->masses);
        free(f->moved);
        free(f->out);
    }
}

/* A row with the time of `call` over `share` on both fixtures of `pair`. The call sees the fixture
 * as `f` and its solver as `s`. */
#define TIME(pair, name, share, call)                                                              \
    for (fixture *f = (pair) + (row(name) ? options.smoke : 2); f < (pair) + 2; f++) {             \
        stopwatch w = {.timer = THREAD_TIME};                                                      \
        while (again(&w)) {                                                                        \
            cpgd_solver *s = restore(f);                                                           \
            start(&w);                                                                             \
            must(call);                                                                            \
            stop(&w);                                                                              \
            (void)s;                                                                               \
        }                                                                                          \
        time_cell(w.best / (share));                                                               \
    }

static cpgd_status step_canonical(cpgd_solver *solver, double alpha, double beta)
{
    must(cpgd_set_retraction(solver, CPGD_RETRACTION_CANONICAL));
    return cpgd_step_conic(solver, alpha, beta);
}

static void step_tables(void)
{
    fixture spots[] = {{standard("spots-100"), .particles = 1024},
                       {standard("spots-1600"), .particles = 16384}};
    table("Regimes and variants",
          "One call, or one of its steps, from particles spread evenly: 1,024 on spots-100 and "
          "16,384 on\nspots-1600. Sizes are those of `cpgd_suggest_steps`.",
          "Call | Small | Large");
    TIME(spots, "Conic step", 1, cpgd_step_conic(s, f->alpha, f->beta))
    TIME(spots, "Canonical retraction", 1, step_canonical(s, f->alpha, f->beta))
    TIME(spots, "Mirror step", 1, cpgd_step_mirror(s, f->alpha))
    TIME(spots, "Additive step", 1, cpgd_step_additive(s, f->alpha, f->beta / f->masses[0]))
    TIME(spots, "Two-phase step", 8, cpgd_step_two_phase(s, f->alpha, f->beta, 4, 4))
    TIME(spots, "Delayed step", 8, cpgd_step_delayed(s, f->alpha, f->beta, 8))
    TIME(spots, "Adaptive step", 8, cpgd_step_adaptive(s, 8))
    TIME(spots, "Flow, as far as one step", 1, cpgd_step_flow(s, f->alpha, f->beta, 1))
    TIME(spots, "Frank-Wolfe step", 1, cpgd_step_frank_wolfe(s))
    TIME(spots, "Sliding step, 20 iterations", 1, cpgd_step_sliding(s, 20))
    TIME(spots, "Suggested sizes", 1, cpgd_suggest_steps(s, f->out, f->out + 1))
    TIME(spots, "Random start", 1, cpgd_start_random(s, f->count, f->mass))
    TIME(spots, "Low-discrepancy start", 1, cpgd_start_low_discrepancy(s, f->count, f->mass))
    TIME(spots, "Birth", 1, cpgd_birth(s, f->count / 16))
    TIME(spots, "Resampling", 1, cpgd_resample(s, f->count, 0.1))
    TIME(spots, "Merging", 1, cpgd_merge(s, 1))
    TIME(spots, "Pruning", 1, cpgd_prune(s, 1e-9))
    release(spots);

    fixture tones[] = {{standard("tones-30"), .particles = 64},
                       {standard("tones-long"), .particles = 64}};
    table("Minibatches", "64 particles on tones-30 and tones-long.", "Call | Small | Large");
    TIME(tones, "Conic step, all samples", 1, cpgd_step_conic(s, f->alpha, f->beta))
    TIME(tones, "Stochastic step, 256 samples", 1, cpgd_step_stochastic(s, f->alpha, f->beta, 256))
    release(tones);
}

static cpgd_status tune_from_grid(const fixture *f, cpgd_outcome *outcome)
{
    must(cpgd_set_particles(f->solver, f->count, f->moved, f->masses));
    return cpgd_fine_tune(f->solver, 10000, outcome);
}

static cpgd_status estimate_afresh(cpgd_estimate *e, cpgd_solver *solver, cpgd_outcome *outcome)
{
    must(cpgd_set_particles(solver, 0, NULL, NULL));
    return cpgd_estimate_solve(e, solver, outcome);
}

static void optimum_table(void)
{
    fixture best[] = {{.recipe = standard("spots-100")}, {.recipe = standard("spots-1600")}};
    cpgd_outcome outcome;
    cpgd_estimate *e;
    cpgd_manifold *plane;
    must(cpgd_estimate_new(&e));
    must(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){256, 256}, &plane));
    table("Search, statistics and analysis",
          "At the minimisers of spots-100 and spots-1600. The other measure, where one is needed, "
          "is the\nminimiser moved to a grid of half a pixel.",
          "Call | Small | Large");
    TIME(best, "Gap", 1, cpgd_gap(s, f->out, NULL))
    TIME(best, "Slackness", 1, cpgd_slackness(s, f->out, NULL))
    TIME(best, "Largest λ", 1, cpgd_largest_lambda(s, f->out))
    TIME(best, "λ for the noise", 1, cpgd_lambda_for_noise(s, 5, 0.01, f->out))
    TIME(best, "Path, one of 8 λ", 8, cpgd_solve_path(s, 8, 0.04, NULL, NULL, &outcome))
    TIME(best, "Fine tuning", 1, tune_from_grid(f, &outcome))
    TIME(best, "Refit", 1, cpgd_estimate_refit(e, s))
    TIME(best, "Pruned estimate", 1, cpgd_estimate_prune(e, s))
    TIME(best, "Estimate from the data alone", 1, estimate_afresh(e, s, &outcome))
    TIME(best, "Squared gradient norm", 1, cpgd_squared_gradient_norm(s, 1, 1, f->out))
    TIME(best, "Least curvatures", 1, cpgd_least_curvatures(s, f->count, f->out))
    TIME(best, "Least interaction", 1, cpgd_least_interaction(s, f->out, f->out + 1))
    TIME(best, "Local expansion", 1,
         cpgd_local_expansion(s, 1, f->count, f->moved, f->masses, f->out))
    TIME(best, "Cone distance", 1,
         cpgd_cone_distance(plane, 1, 1, f->count, f->points, f->masses, f->moved, f->masses,
                            f->out))
    TIME(best, "Wasserstein-Fisher-Rao distance", 1,
         cpgd_wfr_distance(plane, 1, 1, f->count, f->points, f->masses, f->count, f->moved,
                           f->masses, f->out))
    TIME(best, "Bounded-Lipschitz distance", 1,
         cpgd_bounded_lipschitz_distance(plane, CPGD_LIPSCHITZ_SUM, 1, f->count, f->points,
                                         f->masses, f->count, f->moved, f->masses, f->out))
    TIME(best, "Checks of the problem", 1, cpgd_check_problem(s))
    release(best);
    cpgd_manifold_free(plane);
    cpgd_estimate_free(e);
}

void feature_tables(void)
{
    model_table();
    manifold_table();
    step_tables();
    optimum_table();
}

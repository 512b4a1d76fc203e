/* Whole solves, against sliding Frank-Wolfe on the same kernels, and fixed conic steps. */
#include "speed.h"

#include <gsl/gsl_cblas.h>

enum { SLIDING_ITERATIONS = 20, STEPS = 4 };

double time_solve(problem *p, timer t, cpgd_pool *pool, cpgd_solver **solver, cpgd_outcome *outcome)
{
    stopwatch w = {.timer = t};
    *solver = NULL;
    do {
        cpgd_solver_free(*solver);
        p->callback_points = 0;
        start(&w);
        *solver = pose(p);
        must(cpgd_set_pool(*solver, pool));
        must(cpgd_solve(*solver, outcome));
        stop(&w);
    } while (again(&w));
    return w.best;
}

/* Leaves in `p` the time that the callbacks took in the best run. */
double time_step(problem *p, timer t, cpgd_pool *pool, size_t particles)
{
    const double tiny = 1e-9; /* keeps the particles in place; the cost does not depend on it */
    cpgd_solver *solver = pose(p);
    must(cpgd_set_pool(solver, pool));
    must(cpgd_start_random(solver, options.smoke ? 8 : particles, 1));
    must(cpgd_step_conic(solver, tiny, tiny));
    stopwatch w = {.timer = t};
    double inside = 0;
    while (again(&w)) {
        const double best = w.best;
        p->callback_seconds = 0;
        start(&w);
        for (int k = 0; k < STEPS; k++)
            must(cpgd_step_conic(solver, tiny, tiny));
        stop(&w);
        inside = w.best != best ? p->callback_seconds : inside;
    }
    cpgd_solver_free(solver);
    p->callback_seconds = inside / STEPS;
    return w.best / STEPS;
}

/* The time to reach `target`, or if that is not `*reached`, to run out of patience. */
static double time_sliding(problem *p, double target, double patience, bool *reached)
{
    stopwatch w = {.timer = THREAD_TIME};
    do {
        p->callback_points = 0;
        start(&w);
        cpgd_solver *solver = pose_plainly(p);
        double objective;
        do {
            must(cpgd_step_sliding(solver, SLIDING_ITERATIONS));
            must(cpgd_objective(solver, &objective));
            *reached = objective <= target;
        } while (!*reached && now(THREAD_TIME) - w.started < (options.smoke ? 0.005 : patience));
        stop(&w);
        cpgd_solver_free(solver);
    } while (again(&w));
    return w.best;
}

/* Writes a row's first cells, and returns the ratio. `points` gets those of the two methods. */
static double race(problem *p, double patience, size_t points[2], bool *reached)
{
    cpgd_solver *solver;
    cpgd_outcome outcome;
    double optimum;
    const double ours = time_solve(p, THREAD_TIME, NULL, &solver, &outcome);
    points[0] = p->callback_points;
    must(cpgd_objective(solver, &optimum));
    cell("%zu", cpgd_particle_count(solver));
    cell("%s", cpgd_outcome_name(outcome));
    time_cell(ours);
    cpgd_solver_free(solver);
    require(!options.smoke || outcome == CPGD_OPTIMAL, "The answer is not certified.");
    const double slack = 1e-6 * (p->recipe.family >= EFFECTS ? 1 : optimum);
    const double theirs = time_sliding(p, optimum + slack, patience, reached);
    points[1] = p->callback_points;
    cell("%s%.1f", *reached ? "" : "> ", 1e3 * theirs);
    cell("%s%.1f", *reached ? "" : "> ", theirs / ours);
    return theirs / ours;
}

#define RACE_COLUMNS "Problem | Atoms | Outcome | Time | Sliding Frank-Wolfe | Ratio"

static void race_all(const recipe *recipes, size_t count, double patience)
{
    double logarithms = 0;
    size_t raced = 0, points[2];
    bool all_reached = true, reached;
    for (size_t k = 0; k < count; k++) {
        if (!row(recipes[k].name))
            continue;
        problem *p = problem_new(recipes[k].size ? recipes[k] : standard(recipes[k].name));
        logarithms += log(race(p, patience, points, &reached));
        all_reached &= reached;
        raced++;
        problem_free(p);
    }
    if (raced == count && row("Geometric mean"))
        cell("| | | | %s%.1f", all_reached ? "" : "> ", exp(logarithms / (double)count));
}

static void family_tables(void)
{
    static const recipe eight[] = {
        {.name = "torus-1d"},  {.name = "torus-2d"}, {.name = "peaks-1d"},    {.name = "spots-100"},
        {.name = "spots-300"}, {.name = "tones-30"}, {.name = "effects-20k"}, {.name = "claims"}};
    static const recipe large[] = {{.name = "spots-1600"},
                                   {.name = "spots-6400"},
                                   {.name = "tones-long"},
                                   {.name = "effects-200k"}};
    static const recipe variations[] = {
        {"spots, σ 0.6", GAUSSIAN, 2, 64, 100, 0.6, 5, 10, 0},
        {"spots, σ 3, 30 sources", GAUSSIAN, 2, 64, 30, 3, 5, 2, 0},
        {"spots, 10 sources", GAUSSIAN, 2, 64, 10, 1.2, 5, 5, 0},
        {"spots, 600 sources", GAUSSIAN, 2, 64, 600, 1.2, 5, 5, 0},
        {"spots, noise and λ 0.05", GAUSSIAN, 2, 64, 100, 1.2, 0.05, 0.05, 0},
        {"spots, noise and λ 30", GAUSSIAN, 2, 64, 100, 1.2, 30, 30, 0},
        {"spots, λ 1", GAUSSIAN, 2, 64, 100, 1.2, 5, 1, 0},
        {"spots, signed", GAUSSIAN, 2, 64, 100, 1.2, 5, 5, SIGNED},
        {"peaks, σ 20, 20 sources", GAUSSIAN, 1, 2000, 20, 20, 5, 2, 0},
        {"torus-1d, cutoff 40", DIRICHLET, 1, 512, 40, 40, 10, 15, SIGNED},
        {"torus-2d, cutoff 24, 200 sources", DIRICHLET, 2, 64, 200, 24, 10, 30, 0},
        {"tones, 100 lines", TONES, 1, 3000, 100, 1000, 0.5, 82, 0},
        {"tones, span 30,000", TONES, 1, 3000, 30, 30000, 0.5, 100, 0},
        {"effects, errors span 30×", EFFECTS, 1, 20000, 0, 30, 0, 1, 0},
        {"effects, errors span 1,000×", EFFECTS, 1, 20000, 0, 1000, 0, 1, 0},
        {"claims, rates near 1,000", CLAIMS, 1, 5000, 0, 700, 0, 1, 0},
    };
    table(
        "The eight families",
        "From the data to a certified answer. Sliding Frank-Wolfe is `cpgd_step_sliding` with 20\n"
        "iterations. It is stopped once J is within 1e-6 of the known optimum, relative except in "
        "a\nmixture, and proves nothing. After \">\" it was stopped before that.",
        RACE_COLUMNS);
    race_all(eight, COUNT_OF(eight), 20);
    table("Large problems", "The same race.", RACE_COLUMNS);
    race_all(large, COUNT_OF(large), 2);
    table("Variations", "Each is its family with the change that is named.", RACE_COLUMNS);
    race_all(variations, COUNT_OF(variations), 1);
}

static void callback_table(const char *title, unsigned trait)
{
    static const char *const names[] = {"torus-1d", "torus-2d", "peaks-1d", "spots-100"};
    table(title,
          "Points are those passed to either callback. The overhead is the time that a conic step "
          "of 256\nparticles spends outside the callbacks, over the time inside.",
          RACE_COLUMNS " | Points | Its points | Step | Overhead");
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        if (!row(names[k]))
            continue;
        recipe r = standard(names[k]);
        r.traits |= trait;
        problem *p = problem_new(r);
        size_t points[2];
        bool reached;
        race(p, 15, points, &reached);
        cell("%zu", points[0]);
        cell("%s%zu", reached ? "" : "> ", points[1]);
        const double step = time_step(p, THREAD_TIME, NULL, 256);
        time_cell(step);
        cell("%.0f%%", 100 * (step / p->callback_seconds - 1));
        problem_free(p);
    }
}

static double dgemm_flops(void)
{
    const int n = options.smoke ? 16 : 768;
    double *a = doubles((size_t)n * n), *c = doubles((size_t)n * n);
    for (int k = 0; k < n * n; k++)
        a[k] = sin(k);
    stopwatch w = {.timer = THREAD_TIME};
    while (again(&w)) {
        start(&w);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 0, c, n);
        stop(&w);
    }
    free(a);
    free(c);
    return 2.0 * n * n * n / w.best;
}

static void conic_table(void)
{
    static const struct {
        recipe recipe;
        size_t particles;
        double products; /* multiply-adds for one particle */
    } shapes[] = {
        {{"Torus, cutoff 10", DIRICHLET, 2, 21, 10, 10, 1, 1, 0}, 1024, 3 * 21 * 21},
        {{"64 × 64 spots", GAUSSIAN, 2, 64, 100, 1.2, 5, 5, 0}, 4096, 3 * 20 * 20},
        {{"ReLU network, 8,192 × 100", RELU, 100, 8192, 8, 0, 1, 1, SIGNED}, 512, 2 * 8192 * 100},
    };
    table("A conic step",
          "Only the operations of matrix products count towards the share: three on the 21 × 21\n"
          "frequencies, three on the 20 × 20 pixels within 8σ, and two for the network. The second "
          "of\n"
          "those skips the units that are off, so the share can pass 100%.",
          "Problem | Particles | Time | dgemm, GFLOP/s | Share of dgemm");
    for (size_t k = 0; k < COUNT_OF(shapes); k++) {
        if (!row(shapes[k].recipe.name))
            continue;
        problem *p = problem_new(shapes[k].recipe);
        const double step = time_step(p, THREAD_TIME, NULL, shapes[k].particles);
        const double peak = dgemm_flops();
        cell("%zu", shapes[k].particles);
        time_cell(step);
        cell("%.1f", 1e-9 * peak);
        cell("%.0f%%", 200 * shapes[k].products * (double)shapes[k].particles / (step * peak));
        problem_free(p);
    }
}

void race_tables(void)
{
    family_tables();
    callback_table("Callbacks: phi and grad_phi", OWN_PHI);
    callback_table("Callbacks: forward and adjoint", OWN_OPERATOR);
    conic_table();
}

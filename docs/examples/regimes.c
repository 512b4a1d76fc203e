/* One problem, and a loop of your own for each kind of step. Name one to run only that:
 *
 *     regimes
 * [conic|mirror|flow|additive|two-phase|delayed|stochastic|adaptive|frank-wolfe|sliding]
 *
 * The problem is to find two spikes on the circle from their lowest Fourier coefficients. */
#include <cpgd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEATURES = 15, CUTOFF = 7 };

static void must(cpgd_status status)
{
    if (status != CPGD_OK) {
        printf("failed: %s\n", cpgd_last_error());
        exit(1);
    }
}

/* Masses and points move together. Convergence is exponential. */
static void conic(cpgd_solver *solver, double alpha, double beta)
{
    for (int step = 0; step < 3000; step++)
        must(cpgd_step_conic(solver, alpha, beta));
}

/* Only masses move, so the result is the best on the grid. Fine tuning takes it off the grid. */
static void mirror(cpgd_solver *solver, double alpha, double beta)
{
    cpgd_outcome outcome;
    (void)beta;
    for (int step = 0; step < 500; step++)
        must(cpgd_step_mirror(solver, alpha));
    must(cpgd_fine_tune(solver, 2000, &outcome));
}

/* Continuous time: a duration of 1 is about one conic step of these sizes. */
static void flow(cpgd_solver *solver, double alpha, double beta)
{
    must(cpgd_set_flow_tolerance(solver, 1e-6));
    for (int frame = 0; frame < 30; frame++)
        must(cpgd_step_flow(solver, alpha, beta, 100));
}

/* With p = 1, alpha is a mass for each unit of J', and beta is multiplied by a mass. */
static void additive(cpgd_solver *solver, double alpha, double beta)
{
    for (int step = 0; step < 3000; step++)
        must(cpgd_step_additive(solver, alpha / 2, beta));
}

static void two_phase(cpgd_solver *solver, double alpha, double beta)
{
    must(cpgd_set_retraction(solver, CPGD_RETRACTION_CANONICAL));
    must(cpgd_step_two_phase(solver, alpha, beta, 300, 3000));
}

/* Each gradient of R serves four steps, so the steps are four times shorter. */
static void delayed(cpgd_solver *solver, double alpha, double beta)
{
    for (int turn = 0; turn < 3000; turn++)
        must(cpgd_step_delayed(solver, alpha / 4, beta / 4, 4));
}

/* The sizes fall with time, to quieten the noise. */
static void stochastic(cpgd_solver *solver, double alpha, double beta)
{
    for (int step = 0; step < 6000; step++) {
        const double decay = 1 / (1 + step / 600.0);
        must(cpgd_step_stochastic(solver, decay * alpha, decay * beta, 5));
    }
}

/* No sizes, and a population that is renewed on the way. */
static void adaptive(cpgd_solver *solver, double alpha, double beta)
{
    (void)alpha, (void)beta;
    must(cpgd_step_adaptive(solver, 10));
    must(cpgd_resample(solver, 20, 0.1));
    for (int round = 0; round < 4; round++) {
        must(cpgd_step_adaptive(solver, 50));
        must(cpgd_merge(solver, 0.5));
        must(cpgd_prune(solver, 1e-6));
        must(cpgd_birth(solver, 2));
    }
}

static void frank_wolfe(cpgd_solver *solver, double alpha, double beta)
{
    cpgd_outcome outcome;
    (void)alpha, (void)beta;
    must(cpgd_set_particles(solver, 0, NULL, NULL));
    for (int step = 0; step < 6; step++)
        must(cpgd_step_frank_wolfe(solver));
    must(cpgd_fine_tune(solver, 2000, &outcome));
}

static void sliding(cpgd_solver *solver, double alpha, double beta)
{
    double gap = INFINITY;
    (void)alpha, (void)beta;
    must(cpgd_set_particles(solver, 0, NULL, NULL));
    for (int step = 0; step < 20 && gap > 1e-6; step++) {
        must(cpgd_step_sliding(solver, 20));
        must(cpgd_gap(solver, &gap, NULL));
    }
}

static const struct regime {
    const char *name;
    void (*run)(cpgd_solver *solver, double alpha, double beta);
    double excess; /* of J over its minimum, relative, that the run should get below */
} regimes[] = {{"conic", conic, 1e-6},
               {"mirror", mirror, 1e-9},
               {"flow", flow, 1e-6},
               {"additive", additive, 1e-3},
               {"two-phase", two_phase, 1e-6},
               {"delayed", delayed, 1e-6},
               {"stochastic", stochastic, 1e-2},
               {"adaptive", adaptive, 1e-6},
               {"frank-wolfe", frank_wolfe, 1e-9},
               {"sliding", sliding, 1e-9}};

/* Minibatches need a model that can work on a range of its features. */
typedef struct range {
    size_t first, length;
} range;

static int range_new(void *user, void **workspace)
{
    (void)user;
    *workspace = calloc(1, sizeof(range));
    return *workspace ? 0 : -1;
}

static int select_range(void *workspace, size_t first, size_t length)
{
    *(range *)workspace = (range){first, length};
    return 0;
}

static int waves(const range *r, int derivative, size_t count, const double *points, double *out)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = r->first; k < r->first + r->length; k++) {
            const double wave = (double)k - CUTOFF, angle = wave * points[i];
            *out++ = derivative ? wave * (cos(angle) - sin(angle)) : cos(angle) + sin(angle);
        }
    return 0;
}

static int phi(void *workspace, size_t count, const double *points, double *out)
{
    return waves(workspace, 0, count, points, out);
}

static int grad_phi(void *workspace, size_t count, const double *points, double *out)
{
    return waves(workspace, 1, count, points, out);
}

static cpgd_solver *two_spikes(void)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .workspace_new = range_new,
                                .workspace_free = free,
                                .phi = phi,
                                .grad_phi = grad_phi,
                                .select = select_range};
    const double points[] = {1.3, 4.1}, masses[] = {1, 0.6};
    double observed[FEATURES];
    cpgd_manifold *circle;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    must(cpgd_manifold_torus(1, &circle));
    must(cpgd_model_custom(&ops, NULL, 1, FEATURES, &model));
    must(cpgd_model_forward(model, 2, points, masses, observed));
    must(cpgd_loss_squared(FEATURES, observed, &loss));
    must(cpgd_solver_new(circle, model, loss, 1, &solver));
    cpgd_manifold_free(circle);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return solver;
}

static int succeeds(const struct regime *regime)
{
    cpgd_solver *solver = two_spikes();
    cpgd_outcome outcome;
    double alpha, beta, reached, least;
    must(cpgd_start_grid(solver, (size_t[]){20}, 0.5));
    must(cpgd_suggest_steps(solver, &alpha, &beta));
    regime->run(solver, alpha, beta);
    must(cpgd_objective(solver, &reached));
    const size_t particles = cpgd_particle_count(solver);
    must(cpgd_solve(solver, &outcome));
    must(cpgd_objective(solver, &least));
    cpgd_solver_free(solver);
    printf("%-12s %2zu particles, J / min J - 1 = %.1e\n", regime->name, particles,
           reached / least - 1);
    return outcome == CPGD_OPTIMAL && reached / least - 1 < regime->excess;
}

int main(int argc, char **argv)
{
    int runs = 0, successes = 0;
    for (size_t k = 0; k < sizeof regimes / sizeof *regimes; k++)
        if (argc < 2 || strcmp(argv[1], regimes[k].name) == 0) {
            runs++;
            successes += succeeds(regimes + k);
        }
    if (!runs)
        printf("no such regime: %s\n", argv[1]);
    return !runs || successes < runs;
}

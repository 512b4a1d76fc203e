/* Fits a mixture and a network to samples that are spread over MPI ranks:
 *
 *     mpicc ranks.c $(pkg-config --cflags --libs cpgd) -lm -o ranks && mpirun -n 4 ./ranks
 *
 * Each rank makes up only its own samples, where a real program would read them. To check the
 * answers, rank 0 then solves both problems alone. */
#include <cpgd.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { EFFECTS = 40000, EXAMPLES = 2000, INPUTS = 2 };

typedef struct place {
    size_t rank, ranks;
} place;

static int sum(void *user, size_t count, double *values)
{
    (void)user;
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* Shards need not be equal: here later ranks get more. */
static size_t first_sample(size_t samples, size_t rank, size_t ranks)
{
    return samples * rank * (rank + 1) / (ranks * (ranks + 1));
}

/* A number in (0, 1) that depends on the sample and the draw alone. */
static double uniform(size_t sample, size_t draw)
{
    uint64_t bits = 16 * sample + draw + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U;
    return ((double)(bits >> 12) + 0.5) / 0x1p52;
}

static double normal(size_t sample, size_t draw)
{
    return sqrt(-2 * log(uniform(sample, 2 * draw))) *
           cos(2 * acos(-1) * uniform(sample, 2 * draw + 1));
}

/* Effects of -2, 0 or 3, each seen with an error of its own. NULL on failure. */
static cpgd_mixture *read_effects(place at)
{
    static double values[EFFECTS], errors[EFFECTS];
    const size_t first = first_sample(EFFECTS, at.rank, at.ranks);
    const size_t count = first_sample(EFFECTS, at.rank + 1, at.ranks) - first;
    for (size_t k = 0; k < count; k++) {
        const double pick = uniform(first + k, 2);
        errors[k] = 0.5 + uniform(first + k, 3);
        values[k] = (pick < 0.2 ? -2 : pick < 0.9 ? 0 : 3) + errors[k] * normal(first + k, 0);
    }
    cpgd_mixture *mixture;
    cpgd_mixture_gaussian(count, values, errors, NULL, &mixture);
    return mixture;
}

/* A solver for the outputs of two sigmoid units, with noise. NULL on failure. */
static cpgd_solver *read_examples(place at)
{
    static double x[EXAMPLES][INPUTS], y[EXAMPLES];
    const size_t first = first_sample(EXAMPLES, at.rank, at.ranks);
    const size_t count = first_sample(EXAMPLES, at.rank + 1, at.ranks) - first;
    for (size_t k = 0; k < count; k++) {
        x[k][0] = normal(first + k, 0);
        x[k][1] = 1;
        y[k] = 2 / (1 + exp(2 - 3 * x[k][0])) - 1 / (1 + exp(-3 - 2 * x[k][0])) +
               0.05 * normal(first + k, 1);
    }
    const double lower[INPUTS] = {-4, -4}, upper[INPUTS] = {4, 4};
    const double lambda = 1e-3 * EXAMPLES; /* for the sum of all ranks' losses */
    cpgd_manifold *box = NULL, *weights = NULL;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    if (cpgd_manifold_box(INPUTS, lower, upper, &box) == CPGD_OK &&
        cpgd_manifold_signed(box, &weights) == CPGD_OK &&
        cpgd_model_network(CPGD_SIGMOID, count, INPUTS, x[0], &model) == CPGD_OK &&
        cpgd_loss_squared(count, y, &loss) == CPGD_OK)
        cpgd_solver_new(weights, model, loss, lambda, &solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(weights);
    cpgd_manifold_free(box);
    return solver;
}

/* Solves and frees a solver that `status` says was made. Returns J, or NaN unless it is optimal.
 * All ranks get the same status and outcome, so they take the same branches. */
static double finish(const char *name, place at, cpgd_status status, cpgd_solver *solver)
{
    cpgd_outcome outcome = CPGD_RUNNING;
    double objective = NAN;
    uint64_t sums, bytes;
    if (status || cpgd_solve(solver, &outcome) || cpgd_objective(solver, &objective) ||
        cpgd_get_traffic(solver, &sums, &bytes))
        fprintf(stderr, "rank %zu: %s\n", at.rank, cpgd_last_error());
    else if (at.rank == 0)
        printf("%-16s %s, J = %.10f, %zu atoms, %zu sums of %zu bytes in all\n", name,
               cpgd_outcome_name(outcome), objective, cpgd_particle_count(solver), (size_t)sums,
               (size_t)bytes);
    cpgd_solver_free(solver);
    return outcome == CPGD_OPTIMAL ? objective : NAN;
}

/* A rank that could not read its samples still joins, with NULL, and so ends the others too. */
static void fit_together(place at, double *objectives)
{
    cpgd_mixture *part = read_effects(at), *joined;
    cpgd_solver *solver;
    cpgd_status status = cpgd_mixture_join(part, at.rank, at.ranks, sum, NULL, &joined, &solver);
    cpgd_mixture_free(part);
    objectives[0] = finish("mixture", at, status, solver);
    cpgd_mixture_free(joined); /* which would turn the solver's points into locations */

    solver = read_examples(at);
    status = cpgd_set_ranks(solver, at.rank, at.ranks, sum, NULL);
    objectives[1] = finish("network", at, status, solver);
}

static void fit_alone(double *objectives)
{
    const place alone = {0, 1};
    cpgd_mixture *mixture = read_effects(alone);
    cpgd_solver *solver;
    const cpgd_status status = cpgd_mixture_solver(mixture, &solver);
    cpgd_mixture_free(mixture);
    objectives[0] = finish("mixture, alone", alone, status, solver);
    objectives[1] = finish("network, alone", alone, CPGD_OK, read_examples(alone));
}

int main(int argc, char **argv)
{
    int rank, ranks, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double together[2], alone[2];
    fit_together((place){(size_t)rank, (size_t)ranks}, together);
    MPI_Finalize();
    if (rank == 0) {
        fit_alone(alone);
        for (int k = 0; k < 2; k++)
            wrong |= !(fabs(together[k] - alone[k]) <= 1e-6 * alone[k]);
    }
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

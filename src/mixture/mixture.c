/* cpgd mixture: its options, the solve, and what it writes. */
#include "base/memory.h"
#include "base/output.h"
#include "base/run.h"
#include "mixture/picture.h"
#include "subcommands.h"

#include <math.h>

static int by_first(const void *first, const void *second)
{
    const double *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

static mixing mixing_of(const samples *data, const cpgd_solver *solver)
{
    mixing found = {.count = cpgd_particle_count(solver)};
    found.locations = allocate(found.count, sizeof *found.locations);
    found.masses = allocate(found.count, sizeof *found.masses);
    require(cpgd_get_particles(solver, found.count, found.locations, found.masses));
    require(cpgd_mixture_locations(data->mixture, found.count, found.locations, found.locations));
    double(*atoms)[2] = allocate(found.count, sizeof *atoms);
    for (size_t i = 0; i < found.count; i++) {
        atoms[i][0] = found.locations[i];
        atoms[i][1] = found.masses[i];
    }
    qsort(atoms, found.count, sizeof *atoms, by_first);
    for (size_t i = 0; i < found.count; i++) {
        found.locations[i] = atoms[i][0];
        found.masses[i] = atoms[i][1];
    }
    free(atoms);
    require(cpgd_mixture_log_likelihood(data->mixture, found.count, found.locations, found.masses,
                                        &found.log_likelihood));
    return found;
}

static void find_posterior(const samples *data, mixing *found)
{
    found->means = allocate(data->rows, sizeof *found->means);
    found->deviations = allocate(data->rows, sizeof *found->deviations);
    require(cpgd_mixture_posterior(data->mixture, found->count, found->locations, found->masses,
                                   found->means, found->deviations));
}

static void write_posterior(FILE *stream, const samples *data, const mixing *found)
{
    fputs("line,value,mean,deviation\n", stream);
    for (size_t row = 0; row < data->rows; row++)
        output_row(stream, 4,
                   (double[]){data->lines[row], data->values[row], found->means[row],
                              found->deviations[row]});
}

/* The solver's J leaves out the likelihoods' constants, which the user's has. */
static double objective_of(const samples *data, const mixing *found)
{
    double mass = 0;
    for (size_t i = 0; i < found->count; i++)
        mass += found->masses[i];
    return -found->log_likelihood / data->total - log(mass) + mass;
}

static void write_results(run *invocation, const samples *data, const mixing *found)
{
    fputs("location,mass\n", invocation->results);
    for (size_t i = 0; i < found->count; i++)
        output_row(invocation->results, 2, (double[]){found->locations[i], found->masses[i]});
    note("log-likelihood %.10g of %.10g observation%s", found->log_likelihood, data->total,
         data->total == 1 ? "" : "s");
    report_number(invocation, "log_likelihood", found->log_likelihood);
    report_number(invocation, "observations", data->total);
    report_count(invocation, "rows", data->rows);
    report_count(invocation, "skipped", data->skipped);
}

int mixture_main(int argc, const char **argv)
{
    sample_options given = {.sigma = NAN};
    const char *posterior_path = NULL;
    const option own[] = {
        {"family", OPTION_TEXT, &given.family, "NAME", "'gaussian', 'poisson' or 'binomial'"},
        {"value", OPTION_TEXT, &given.value, "COLUMN", "what was observed, by name or number"},
        {"error", OPTION_TEXT, &given.error, "COLUMN", "each Gaussian value's standard error"},
        {"sigma", OPTION_POSITIVE, &given.sigma, "S", "one standard error for all rows"},
        {"trials", OPTION_TEXT, &given.trials, "COLUMN", "each binomial value's number of trials"},
        {"count", OPTION_TEXT, &given.count, "COLUMN", "how often each row was seen, or 'none'"},
        {"posterior", OPTION_TEXT, &posterior_path, "FILE",
         "write each row's posterior mean and deviation"}};
    const options common =
        options_parse(argc, argv,
                      "--family NAME [OPTION...] TABLE\n"
                      "Finds the maximum-likelihood distribution of means, rates or probabilities.",
                      LENGTH(own), own);
    samples_family(&given);
    run invocation = run_start(common);
    FILE *posterior = posterior_path ? output_open(posterior_path) : NULL;
    samples data = samples_read(&common, &given);

    cpgd_solver *solver;
    verdict result;
    require(cpgd_mixture_solver(data.mixture, &solver));
    require(cpgd_set_pool(solver, invocation.pool));
    require(run_solve(&invocation, solver, &result));
    progress_clear();

    mixing found = mixing_of(&data, solver);
    result.objective = objective_of(&data, &found);
    write_results(&invocation, &data, &found);
    if (posterior || invocation.plot)
        find_posterior(&data, &found);
    if (posterior)
        write_posterior(posterior, &data, &found);
    if (invocation.plot)
        mixture_draw(invocation.plot, &data, &found, solver, common.tolerance);
    free(found.locations);
    free(found.masses);
    free(found.means);
    free(found.deviations);
    cpgd_solver_free(solver);
    samples_free(&data);
    return run_finish(&invocation, &result);
}

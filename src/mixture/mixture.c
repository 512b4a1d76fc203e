/* cpgd mixture: its options, the solve, and what it writes. */
#include "base/memory.h"
#include "base/output.h"
#include "base/run.h"
#include "mixture/samples.h"
#include "subcommands.h"

#include <math.h>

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

static void summarise(run *invocation, const samples *data, const mixing *found)
{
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
        {"exposure", OPTION_TEXT, &given.exposure, "COLUMN",
         "what multiplies each Poisson value's rate, or 'none'"},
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

    cpgd_job *job;
    verdict result;
    require(cpgd_mixture_job(data.mixture, &job));
    require(run_job(&invocation, job, &result));
    progress_clear();

    mixing found = {cpgd_job_row_count(job), job_column(job, "location"), job_column(job, "mass"),
                    .log_likelihood = cpgd_job_summary(job, CPGD_SUMMARY_LOG_LIKELIHOOD)};
    job_write(invocation.results, job);
    summarise(&invocation, &data, &found);
    if (posterior || invocation.plot)
        find_posterior(&data, &found);
    if (posterior)
        write_posterior(posterior, &data, &found);
    if (invocation.plot)
        mixture_draw(invocation.plot, &data, &found, cpgd_job_solver(job), common.tolerance);
    free(found.locations);
    free(found.masses);
    free(found.means);
    free(found.deviations);
    cpgd_job_free(job);
    samples_free(&data);
    return run_finish(&invocation, &result);
}

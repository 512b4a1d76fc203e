/* A mixture as a job. */
#include "job/job.h"
#include "job/mixture/mixture.h"

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const cpgd_mixture *self = job->subject;
    const particles *found = &job->found;
    TRY(cpgd_solve(job->solver, outcome));
    TRY(cpgd__job_collect(job));
    TRY(cpgd_mixture_locations(self, found->count, found->points, found->points));
    for (size_t i = 0; i < found->count; i++)
        COPY(job->rows + 2 * i, ((double[]){found->points[i], found->masses[i]}), 2);
    qsort(job->rows, found->count, 2 * sizeof *job->rows, cpgd__by_first);
    double mass = 0, total = 0, *likelihood = job->answer.summary + CPGD_SUMMARY_LOG_LIKELIHOOD;
    for (size_t i = 0; i < found->count; i++) {
        found->points[i] = job->rows[2 * i];
        mass += found->masses[i] = job->rows[2 * i + 1];
    }
    for (size_t k = 0; k < self->given_count; k++)
        total += self->given[k].count;
    TRY(cpgd_mixture_log_likelihood(self, found->count, found->points, found->masses, likelihood));
    /* The solver's J leaves out the likelihoods' constants, which the user's has. */
    job->answer.summary[CPGD_SUMMARY_OBJECTIVE] = -*likelihood / total - log(mass) + mass;
    job->answer.sizes[CPGD_ANSWER_FIT] = self->given_count;
    return CPGD_OK;
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    (void)part;
    return cpgd_mixture_posterior(job->subject, job->found.count, job->found.points,
                                  job->found.masses, out, NULL);
}

static void release(cpgd_job *job)
{
    cpgd_mixture_free(job->subject);
}

cpgd_status cpgd_mixture_job(cpgd_mixture *mixture, cpgd_job **out)
{
    static const char *const columns[] = {"location", "mass", NULL};
    static const job_kind kind = {"a mixture", 0, NULL, columns, 0, run, get, release};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(mixture);
    TRY(cpgd__job_new(&kind, 0, out));
    retain(&mixture->references);
    (*out)->subject = mixture;
    return cpgd__job_keep(cpgd_mixture_solver(mixture, &(*out)->solver), out);
}

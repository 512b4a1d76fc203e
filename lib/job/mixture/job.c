/* A mixture as a job. */
#include "job/job.h"
#include "job/mixture/mixture.h"
#include "solver/solver.h"

/* A density under this may have lost the tails that phi leaves out. */
static const double least_density = 1e-10;

/* A run that was stopped must end soon. So it takes each sample's density from the solver's fit,
 * and weighs only the `rest` against every atom. */
static cpgd_status likelihood_from_fit(const cpgd_job *job, cpgd_mixture *rest, double *out)
{
    const cpgd_mixture *self = job->subject;
    const measure *nu = cpgd__measure_of(job->solver);
    double sum = 0;
    for (size_t k = 0, capacity = 0; k < self->problem.count; k++) {
        observation sample = self->problem.features[k];
        sample.scale *= self->unit;
        sample.peak = self->kind == GAUSSIAN ? sample.value : sample.peak;
        const double density = nu->f[k] / nu->total_mass;
        if (density > least_density) {
            sum += sample.count * (log(density) + cpgd__family_log_peak(self->kind, &sample));
        } else {
            TRY(RESERVE(rest->given, capacity, rest->given_count + 1));
            rest->given[rest->given_count++] = sample;
        }
    }
    TRY(cpgd_mixture_log_likelihood(rest, job->found.count, job->found.points, job->found.masses,
                                    out));
    *out += sum;
    return CPGD_OK;
}

static cpgd_status find_likelihood(const cpgd_job *job, cpgd_outcome outcome, double *out)
{
    const cpgd_mixture *self = job->subject;
    const particles *found = &job->found;
    if (!stopped_short(outcome))
        return cpgd_mixture_log_likelihood(self, found->count, found->points, found->masses, out);
    cpgd_mixture rest = {.kind = self->kind};
    const cpgd_status status = likelihood_from_fit(job, &rest, out);
    free(rest.given);
    return status;
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const cpgd_mixture *self = job->subject;
    const particles *found = &job->found;
    if (!cpgd_particle_count(job->solver))
        TRY(cpgd__mixture_start(self, job->solver));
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
    TRY(find_likelihood(job, *outcome, likelihood));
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
    return cpgd__job_keep(cpgd_solver_new(mixture->manifold, mixture->problem.model,
                                          mixture->problem.loss, 1, &(*out)->solver),
                          out);
}

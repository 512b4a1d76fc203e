/* The training of a network as a job. */
#include "job/job.h"
#include "job/network/learner.h"

#include "solver/solver.h"

/* The last solve is the longest, so it gets only the time that the path has left. */
static cpgd_status train(cpgd_job *job, cpgd_outcome *outcome)
{
    const double deadline = deadline_of(job->solver);
    if (!IS_GIVEN(job, LAMBDA)) {
        TRY(cpgd_learner_choose_lambda(job->subject, outcome));
        if (*outcome != CPGD_STATIONARY)
            return CPGD_OK;
    }
    return cpgd__solve_until(job->solver, deadline, false, outcome, &(double){0});
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const size_t weights = job->width - 1;
    TRY(train(job, outcome));
    TRY(cpgd__job_collect(job));
    for (size_t i = 0; i < job->found.count; i++) {
        COPY(job->rows + i * job->width, job->found.points + i * weights, weights);
        job->rows[i * job->width + weights] = job->found.masses[i];
    }
    job->answer.sizes[CPGD_ANSWER_FIT] = ((cpgd_learner *)job->subject)->samples;
    return CPGD_OK;
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    return cpgd_get_fit(job->solver, job->answer.sizes[part], out);
}

static void release(cpgd_job *job)
{
    job->solver = NULL; /* it is the learner's */
    cpgd_learner_free(job->subject);
}

cpgd_status cpgd_learner_job(cpgd_learner *learner, cpgd_job **out)
{
    static const char *const columns[] = {"bias", "mass", NULL};
    static const job_kind kind = {"a network", TAKES(LAMBDA), "weight", columns,
                                  0,           run,           get,      release};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(learner);
    TRY(cpgd__job_new(&kind, learner->inputs, out));
    retain(&learner->references);
    (*out)->subject = learner;
    (*out)->solver = learner->solver;
    return CPGD_OK;
}

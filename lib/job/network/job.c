/* The training of a network as a job. */
#include "job/job.h"
#include "job/network/learner.h"

#include "solver/solver.h"

/* Of J. Later rounds fill valleys that the noise digs, with many more units than were validated. */
static const double least_gain = 0.01;

static cpgd_status solve_while_it_pays(cpgd_solver *solver, double deadline, cpgd_outcome *outcome)
{
    double before, after;
    TRY(cpgd_objective(solver, &after));
    do {
        before = after;
        TRY(cpgd__solve_until(solver, deadline, true, outcome, &(double){0}));
        TRY(cpgd_objective(solver, &after));
    } while (*outcome == CPGD_RUNNING && before - after > least_gain * after);
    *outcome = *outcome == CPGD_RUNNING ? CPGD_STATIONARY : *outcome;
    return CPGD_OK;
}

/* With several outputs, the second half of the digits takes most of the time and doubles the units,
 * but does nothing for rows that were not seen. */
static cpgd_status solve_roughly(cpgd_job *job, double deadline, cpgd_outcome *outcome)
{
    cpgd_solver *solver = job->solver;
    const double tolerance = cpgd__settings_of(solver)->tolerance;
    TRY(cpgd_set_tolerance(solver, sqrt(tolerance)));
    const cpgd_status status =
        IS_GIVEN(job, LAMBDA) ? cpgd__solve_until(solver, deadline, false, outcome, &(double){0})
                              : solve_while_it_pays(solver, deadline, outcome);
    cpgd_set_tolerance(solver, tolerance);
    return status;
}

/* The last solve is the longest, so it gets only the time that the path has left. */
static cpgd_status train(cpgd_job *job, cpgd_outcome *outcome)
{
    const cpgd_learner *learner = job->subject;
    const double deadline = deadline_of(job->solver);
    if (!IS_GIVEN(job, LAMBDA)) {
        TRY(cpgd_learner_choose_lambda(job->subject, outcome));
        if (*outcome != CPGD_STATIONARY)
            return CPGD_OK;
    }
    return learner->outputs > 1
               ? solve_roughly(job, deadline, outcome)
               : cpgd__solve_until(job->solver, deadline, false, outcome, &(double){0});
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
    job->answer.sizes[CPGD_ANSWER_FIT] = cpgd__problem_of(job->solver)->features;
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

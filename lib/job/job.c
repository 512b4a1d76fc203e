/* The life of a job, and its answer. */
#include "job/job.h"

#include "solver/solver.h"

#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

cpgd_status cpgd__job_new(const job_kind *kind, size_t numbered, cpgd_job **out)
{
    TRY(ALLOCATE(*out, 1));
    cpgd_job *job = *out;
    *job = (cpgd_job){kind, .width = numbered, .numbered = numbered};
    for (size_t key = 0; key < LENGTH(job->settings); key++)
        job->settings[key] = NAN;
    while (kind->columns[job->width - numbered])
        job->width++;
    TRY(cpgd__job_keep(ALLOCATE(job->names, numbered + 1), out));
    for (size_t column = 0; column < numbered; column++)
        snprintf(job->names[column], sizeof *job->names, "%s_%zu", kind->prefix, column + 1);
    return CPGD_OK;
}

cpgd_status cpgd__job_keep(cpgd_status status, cpgd_job **out)
{
    if (status != CPGD_OK) {
        cpgd_job_free(*out);
        *out = NULL;
    }
    return status;
}

void cpgd_job_free(cpgd_job *job)
{
    if (!job)
        return;
    job->is_abandoned = true;
    if (job->is_running)
        return;
    job->is_running = true; /* against a function's `destroy` callback */
    if (job->subject)
        job->kind->release(job);
    cpgd_solver_free(job->solver);
    cpgd_estimate_free(job->estimate);
    free(job->found.points);
    free(job->rows);
    free(job->names);
    free(job);
}

cpgd_solver *cpgd_job_solver(cpgd_job *job)
{
    return job ? job->solver : NULL;
}

cpgd_status cpgd__job_require_idle(const cpgd_job *job)
{
    REQUIRE_POINTER(job);
    return job->is_running
               ? FAIL(CPGD_ERROR_STATE, "A callback may not call the job that is calling it.")
               : CPGD_OK;
}

cpgd_status cpgd__job_restart(cpgd_job *job, double least_noise, size_t radius_count,
                              const double *radii)
{
    cpgd_estimate_free(job->estimate);
    job->estimate = NULL;
    TRY(cpgd_set_particles(job->solver, 0, NULL, NULL));
    TRY(cpgd_set_seed(job->solver, cpgd__settings_of(job->solver)->seed));
    if (IS_GIVEN(job, LAMBDA))
        return CPGD_OK;
    TRY(cpgd_estimate_new(&job->estimate));
    if (IS_GIVEN(job, FALSE_ALARMS))
        TRY(cpgd_estimate_set_false_alarms(job->estimate, SETTING(job, FALSE_ALARMS)));
    TRY(cpgd_estimate_set_noise(job->estimate, given_or(SETTING(job, NOISE), least_noise),
                                given_or(SETTING(job, NOISE), INFINITY)));
    return cpgd_estimate_set_merge_radii(job->estimate, *radii > 0 ? radius_count : 0, radii);
}

cpgd_status cpgd__copy_particles(const cpgd_solver *solver, const cpgd_estimate *estimate,
                                 particles *out)
{
    const size_t count =
        estimate ? cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES) : cpgd_particle_count(solver);
    const size_t entries = count * cpgd__problem_of(solver)->coordinates;
    TRY(RESERVE(out->points, out->capacity, entries + count + 1));
    out->count = count;
    out->masses = out->points + entries;
    if (!estimate)
        return cpgd_get_particles(solver, count, out->points, out->masses);
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, entries, out->points));
    return cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, count, out->masses);
}

cpgd_status cpgd__job_collect(cpgd_job *job)
{
    TRY(cpgd__copy_particles(job->solver, job->estimate, &job->found));
    job->answer.row_count = job->found.count;
    return RESIZE(job->rows, job->found.count * job->width + 1);
}

int cpgd__by_first(const void *first, const void *second)
{
    return order_of(*(const double *)first, *(const double *)second);
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    double *summary = job->answer.summary;
    job->answer = (job_answer){0};
    for (size_t key = 0; key < LENGTH(job->answer.summary); key++)
        summary[key] = NAN;
    if (IS_GIVEN(job, LAMBDA))
        TRY(cpgd_set_lambda(job->solver, SETTING(job, LAMBDA)));
    TRY(job->kind->run(job, outcome));
    job->answer.sizes[CPGD_ANSWER_ROWS] = job->answer.row_count * cpgd_job_column_count(job);
    if (job->answer.is_apart)
        return CPGD_OK;
    summary[CPGD_SUMMARY_LAMBDA] = cpgd_lambda(job->solver);
    if (isnan(summary[CPGD_SUMMARY_OBJECTIVE]))
        TRY(cpgd_objective(job->solver, summary + CPGD_SUMMARY_OBJECTIVE));
    if (!job->estimate)
        return CPGD_OK;
    TRY(cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_NOISE, 1, summary + CPGD_SUMMARY_NOISE));
    return cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_THRESHOLD, 1,
                             summary + CPGD_SUMMARY_THRESHOLD);
}

cpgd_status cpgd_job_run(cpgd_job *job, cpgd_outcome *outcome)
{
    TRY(cpgd__job_require_idle(job));
    REQUIRE_POINTER(outcome);
    job->is_running = true;
    const cpgd_status status = run(job, outcome);
    job->has_run = job->answer.exists = status == CPGD_OK;
    return cpgd__job_end_run(job, status);
}

cpgd_status cpgd__job_end_run(cpgd_job *job, cpgd_status status)
{
    job->is_running = false;
    if (!job->is_abandoned)
        return status;
    cpgd_job_free(job);
    return FAIL(CPGD_ERROR_STATE, "The job was freed by one of its own callbacks.");
}

size_t cpgd_job_row_count(const cpgd_job *job)
{
    return job && job->answer.exists ? job->answer.row_count : 0;
}

size_t cpgd_job_column_count(const cpgd_job *job)
{
    return job ? job->width - (IS_GIVEN(job, LAMBDA) ? job->kind->inferred : 0) : 0;
}

const char *cpgd_job_column_name(const cpgd_job *job, size_t column)
{
    if (column >= cpgd_job_column_count(job))
        return NULL;
    return column < job->numbered ? job->names[column] : job->kind->columns[column - job->numbered];
}

size_t cpgd_job_size(const cpgd_job *job, cpgd_answer_part part)
{
    const bool is_known = job && job->answer.exists && (unsigned)part < LENGTH(job->answer.sizes);
    return is_known ? job->answer.sizes[part] : 0;
}

cpgd_status cpgd_job_get(cpgd_job *job, cpgd_answer_part part, size_t capacity, double *out)
{
    REQUIRE_POINTER(job);
    REQUIRE((unsigned)part < LENGTH(job->answer.sizes), "An answer has no part %d.", (int)part);
    if (!job->answer.exists)
        return FAIL(CPGD_ERROR_STATE, "The job holds no answer; run it first.");
    const size_t size = cpgd_job_size(job, part), columns = cpgd_job_column_count(job);
    REQUIRE_CAPACITY(capacity, size, "numbers");
    REQUIRE(out || !size, "`out` is NULL.");
    if (part != CPGD_ANSWER_ROWS)
        return size ? job->kind->get(job, part, out) : CPGD_OK;
    for (size_t row = 0; row < job->answer.row_count; row++)
        COPY(out + row * columns, job->rows + row * job->width, columns);
    return CPGD_OK;
}

double cpgd_job_summary(const cpgd_job *job, cpgd_summary key)
{
    const bool is_known = job && job->answer.exists && (unsigned)key < LENGTH(job->answer.summary);
    return is_known ? job->answer.summary[key] : NAN;
}

cpgd_status cpgd_job_gap(cpgd_job *job, double *gap, cpgd_certificate *kind)
{
    TRY(cpgd__job_require_idle(job));
    REQUIRE_POINTER(gap);
    if (!job->answer.exists)
        return FAIL(CPGD_ERROR_STATE, "The job holds no answer; run it first.");
    if (!job->answer.is_apart)
        return cpgd_gap(job->solver, gap, kind);
    *gap = job->answer.gap;
    if (kind)
        *kind = isnan(*gap) ? CPGD_CERTIFICATE_NONE : CPGD_CERTIFICATE_SAMPLED;
    return CPGD_OK;
}

/* A spectrum as a job. */
#include "job/job.h"
#include "job/spectrum/spectrum.h"

static const char *const steady_names[] = {
    "frequency",   "amplitude",    "phase", "period",          "frequency_error", "amplitude_error",
    "phase_error", "period_error", "score", "alias_frequency", "wander",          NULL};
static const char *const damped_names[] = {
    "frequency",       "amplitude",   "phase",        "period",      "decay", "frequency_error",
    "amplitude_error", "phase_error", "period_error", "decay_error", "score", "alias_frequency",
    "wander",          NULL};
static const size_t damped_columns[LINE_WIDTH] = {CPGD_LINE_FREQUENCY,
                                                  CPGD_LINE_AMPLITUDE,
                                                  CPGD_LINE_PHASE,
                                                  CPGD_LINE_PERIOD,
                                                  LINE_DECAY,
                                                  CPGD_LINE_FREQUENCY_ERROR,
                                                  CPGD_LINE_AMPLITUDE_ERROR,
                                                  CPGD_LINE_PHASE_ERROR,
                                                  CPGD_LINE_PERIOD_ERROR,
                                                  LINE_DECAY_ERROR,
                                                  CPGD_LINE_SCORE,
                                                  LINE_ALIAS,
                                                  LINE_WANDER};

static cpgd_status solve(cpgd_job *job, size_t degree, cpgd_outcome *outcome)
{
    const cpgd_spectrum *self = job->subject;
    OWNED(loss) *loss = NULL; /* an estimate of damped lines leaves another */
    TRY(cpgd__spectrum_loss(self, NULL, &loss));
    TRY(cpgd_set_loss(job->solver, loss));
    TRY(cpgd__spectrum_terms(self, degree, job->solver));
    return cpgd_solve(job->solver, outcome);
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const cpgd_spectrum *self = job->subject;
    cpgd_solver *solver = job->solver;
    const size_t coordinates = self->model->coordinates;
    const size_t degree = (size_t)given_or(SETTING(job, TREND), 0),
                 unknowns = self->group_count * self->parts + degree + coordinates + 1;
    REQUIRE(IS_GIVEN(job, LAMBDA) || self->count * self->parts > unknowns,
            "%zu samples cannot tell a line from noise, since a model with one line has %zu "
            "unknowns.",
            self->count, unknowns);
    const double radius = given_or(SETTING(job, MERGE), 0) / self->span;
    TRY(cpgd__job_restart(job, 0, coordinates, (double[]){radius, INFINITY, INFINITY}));
    cpgd_estimate *estimate = job->estimate;
    TRY(estimate ? cpgd__spectrum_estimate(self, SETTING(job, TREND), solver, estimate, outcome)
                 : solve(job, degree, outcome));
    size_t *sizes = job->answer.sizes;
    sizes[CPGD_ANSWER_FIT] = self->count * self->parts;
    sizes[CPGD_ANSWER_COEFFICIENTS] = cpgd_term_count(solver);
    sizes[CPGD_ANSWER_COEFFICIENT_ERRORS] = estimate ? cpgd_term_count(solver) : 0;
    sizes[CPGD_ANSWER_PERIODOGRAM] = PROFILE_POINTS * PERIODOGRAM_COLUMNS;
    TRY(cpgd__job_collect(job));
    return cpgd__spectrum_rows(self, solver, estimate, job->width,
                               self->most_decay > 0 ? damped_columns : NULL, job->found.count,
                               job->rows);
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    const size_t size = job->answer.sizes[part];
    if (part == CPGD_ANSWER_COEFFICIENT_ERRORS)
        return cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_COEFFICIENT_ERRORS, size, out);
    if (part == CPGD_ANSWER_PERIODOGRAM)
        return cpgd__spectrum_periodogram(job->subject, job->solver, job->estimate, out);
    return (part == CPGD_ANSWER_FIT ? cpgd_spectrum_fit : cpgd_spectrum_coefficients)(
        job->subject, job->solver, job->estimate, size, out);
}

static void release(cpgd_job *job)
{
    cpgd_spectrum_free(job->subject);
}

cpgd_status cpgd_spectrum_job(cpgd_spectrum *spectrum, cpgd_job **out)
{
    enum { SETTINGS = TAKES(LAMBDA) | TAKES(NOISE) | TAKES(FALSE_ALARMS) | TAKES(MERGE) };
    enum { STEADY_INFERRED = LINE_DECAY - CPGD_LINE_FREQUENCY_ERROR };
    static const job_kind kinds[] = {{"a spectrum", SETTINGS | TAKES(TREND), NULL, steady_names,
                                      STEADY_INFERRED, run, get, release},
                                     {"a spectrum", SETTINGS | TAKES(TREND), NULL, damped_names,
                                      STEADY_INFERRED + 1, run, get, release}};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(spectrum);
    TRY(cpgd__job_new(kinds + (spectrum->most_decay > 0), 0, out));
    retain(&spectrum->references);
    (*out)->subject = spectrum;
    return cpgd__job_keep(cpgd_spectrum_solver(spectrum, 0, 1, &(*out)->solver), out);
}

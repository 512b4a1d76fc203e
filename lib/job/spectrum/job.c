/* A spectrum as a job. */
#include "job/job.h"
#include "job/spectrum/spectrum.h"

#define MERGE_CELLS 1 /* lines within one Fourier bin are more often one that wanders than two */
enum { LINE_UNKNOWNS = 3 };

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const cpgd_spectrum *self = job->subject;
    cpgd_solver *solver = job->solver;
    const size_t degree = (size_t)given_or(SETTING(job, TREND), 0),
                 unknowns = self->group_count + degree + LINE_UNKNOWNS;
    REQUIRE(IS_GIVEN(job, LAMBDA) || self->count > unknowns,
            "%zu samples cannot tell a line from noise, since a model with one line has %zu "
            "unknowns.",
            self->count, unknowns);
    const double radius = given_or(SETTING(job, MERGE), MERGE_CELLS) / self->span;
    TRY(cpgd__job_restart(job, 0, 2, (double[]){radius, INFINITY}));
    cpgd_estimate *estimate = job->estimate;
    if (estimate && !IS_GIVEN(job, TREND)) {
        TRY(cpgd_spectrum_estimate(self, solver, estimate, outcome));
    } else {
        TRY(cpgd__spectrum_terms(self, degree, solver));
        TRY(estimate ? cpgd_estimate_solve(estimate, solver, outcome)
                     : cpgd_solve(solver, outcome));
    }
    size_t *sizes = job->answer.sizes;
    sizes[CPGD_ANSWER_FIT] = self->count;
    sizes[CPGD_ANSWER_COEFFICIENTS] = cpgd_term_count(solver);
    sizes[CPGD_ANSWER_COEFFICIENT_ERRORS] = estimate ? cpgd_term_count(solver) : 0;
    TRY(cpgd__job_collect(job));
    return cpgd_spectrum_lines(self, solver, estimate, job->found.count, job->rows);
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    const size_t size = job->answer.sizes[part];
    if (part == CPGD_ANSWER_COEFFICIENT_ERRORS)
        return cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_COEFFICIENT_ERRORS, size, out);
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
    static const char *const columns[CPGD_LINE_COLUMNS + 1] = {
        "frequency",       "amplitude",   "phase",        "period", "frequency_error",
        "amplitude_error", "phase_error", "period_error", "score"};
    static const job_kind kind = {"a spectrum", SETTINGS | TAKES(TREND), NULL, columns, 5, run, get,
                                  release};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(spectrum);
    TRY(cpgd__job_new(&kind, 0, out));
    retain(&spectrum->references);
    (*out)->subject = spectrum;
    return cpgd__job_keep(cpgd_spectrum_solver(spectrum, 0, 1, &(*out)->solver), out);
}

/* What all jobs share. Each kind adds a constructor and a table of operations. */
#ifndef CPGD_JOB_JOB_H
#define CPGD_JOB_JOB_H

#include "base/memory.h"

/* A copy of a measure. It starts zeroed. */
typedef struct particles {
    size_t count, capacity;
    double *points, *masses;
} particles;

static inline void free_particles(particles *self)
{
    free(self->points);
}

/* Those of the estimate, or if that is NULL the solver's own. */
cpgd_status cpgd__copy_particles(const cpgd_solver *solver, const cpgd_estimate *estimate,
                                 particles *out);

#define SETTING(job, name) ((job)->settings[CPGD_SETTING_##name])
#define IS_GIVEN(job, name) (!isnan(SETTING(job, name)))
#define TAKES(name) (1U << CPGD_SETTING_##name)

typedef struct job_kind {
    const char *name;  /* as in "an image" */
    unsigned settings; /* a sum of TAKES */
    /* Numbered columns with this prefix come before the named ones, which end with NULL. The last
     * `inferred` are left out if lambda is given. */
    const char *prefix, *const *columns;
    size_t inferred;
    cpgd_status (*run)(cpgd_job *job, cpgd_outcome *outcome); /* sets rows, sizes and summary */
    cpgd_status (*get)(cpgd_job *job, cpgd_answer_part part, double *out); /* all but the rows */
    void (*release)(cpgd_job *job);                                        /* the subject */
} job_kind;

typedef struct job_answer {
    bool exists;
    size_t row_count, sizes[CPGD_ANSWER_PERIODOGRAM + 1];
    double summary[CPGD_SUMMARY_MISFITS + 1];
    bool is_apart; /* from the solver's measure; its certificate is then this gap: */
    double gap;
} job_answer;

struct cpgd_job {
    const job_kind *kind;
    void *subject; /* the data, as the kind keeps them */
    cpgd_solver *solver;
    cpgd_estimate *estimate; /* NULL where the rows are the minimiser */
    double settings[CPGD_SETTING_HOLD_SIGMA + 1];
    bool has_run, has_learnt; /* with these settings */
    bool is_running, is_abandoned;
    job_answer answer;
    particles found;
    double *rows; /* [row_count][width], with room for the inferred columns */
    size_t width, numbered;
    char (*names)[32]; /* [numbered] */
};

/* A constructor calls the first, and passes the status of all its further work to the second. */
cpgd_status cpgd__job_new(const job_kind *kind, size_t numbered, cpgd_job **out);
cpgd_status cpgd__job_keep(cpgd_status status, cpgd_job **out);

/* An error unless the job may be changed now. */
cpgd_status cpgd__job_require_idle(const cpgd_job *job);

/* Follows work during which `is_running` was set, and which had this `status`. */
cpgd_status cpgd__job_end_run(cpgd_job *job, cpgd_status status);

/* Forgets earlier runs. Unless lambda is given, it makes an estimate with the job's settings. */
cpgd_status cpgd__job_restart(cpgd_job *job, double least_noise, size_t radius_count,
                              const double *radii);

/* Sets `found`, and makes room for a row for each of its atoms. */
cpgd_status cpgd__job_collect(cpgd_job *job);

/* For qsort: rows by their first column. */
int cpgd__by_first(const void *first, const void *second);

static inline double given_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

#endif

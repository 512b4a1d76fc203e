/* One run of a subcommand: its outputs, threads and clock, Ctrl-C, the report and the exit status.
 *
 *     run_start; read the input; run_job; write to `results` and `plot`; run_finish */
#ifndef COMMAND_RUN_H
#define COMMAND_RUN_H

#include "base/job.h"
#include "base/options.h"

#include <cpgd.h>
#include <jansson.h>
#include <stdio.h>

typedef struct run {
    options options;
    FILE *results, *plot, *report_file; /* the last two are NULL unless asked for */
    json_t *report;                     /* subcommands add their own members */
    cpgd_pool *pool;                    /* NULL for one thread */
    double started;
    double progress_due; /* when the bar may next be drawn */
    bool is_batch;       /* its jobs run side by side, without the pool or the bar */
    void (*draw_bar)(void *user, size_t step, double objective); /* NULL to follow the gap */
    void *bar_user;
} run;

/* How a solve ended, or several together. */
typedef struct verdict {
    cpgd_outcome outcome;
    cpgd_certificate certificate;
    double objective, gap, lambda;
    size_t atoms;
    char explanation[512]; /* of a gap without a certificate; otherwise empty */
} verdict;

/* Takes over `parsed`. Opens the outputs, so that a bad path is refused before any work. */
run run_start(options parsed);

double run_seconds(const run *self);

/* CPGD_CANCELLED after Ctrl-C, CPGD_BUDGET_SPENT past the time limit, or else CPGD_RUNNING. Until
 * this or run_job is first called there is nothing to save, and Ctrl-C ends the process. */
cpgd_outcome run_interruption(const run *self);

/* Whether it is time to draw the progress bar again. */
bool run_progress_due(run *self);

/* Gives a job the user's tolerance and seed, and makes an interruption stop it. run_job does so. */
void run_prepare(run *self, cpgd_job *job);

/* Runs with the user's tolerance and seed, until the run is interrupted. In a batch, several
 * threads may call this at once. */
cpgd_status run_job(run *self, cpgd_job *job, verdict *out);

bool outcome_is_solved(cpgd_outcome outcome);

/* Why a solve ended short of the tolerance, in words. */
const char *run_shortfall(const run *self, cpgd_outcome outcome);

json_t *number_or_null(double value);

/* Sets a member of the report. What is not finite becomes null. */
void report_number(run *self, const char *key, double value);
void report_count(run *self, const char *key, size_t count);

/* Writes the report and the summary's last line, puts the files in place, frees the run and
 * returns the exit status. The outcome CPGD_RUNNING stands for a part that failed. */
int run_finish(run *self, const verdict *result);

#endif

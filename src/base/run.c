#include "base/run.h"

#include "base/memory.h"
#include "base/output.h"

#include <ctype.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 1024, SAME_SIGNAL = 500 /* milliseconds */ };
static const double PROGRESS_DELAY = 0.5, PROGRESS_PERIOD = 0.1; /* seconds */

static atomic_bool has_work_to_save;
static atomic_long interrupted_at; /* in milliseconds, or 0 */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A second Ctrl-C gives up at once. Signals that come together count as one, since `timeout` and
 * batch systems signal both the process and its group. */
static void on_interrupt(int number)
{
    (void)number;
    const long time = (long)(1e3 * now());
    long first = 0;
    atomic_compare_exchange_strong(&interrupted_at, &first, time);
    if (has_work_to_save && (first == 0 || time - first < SAME_SIGNAL))
        return;
    static const char words[] = "cpgd: interrupted; no file was written\n";
    output_abandon();
    (void)!write(STDERR_FILENO, words, sizeof words - 1);
    _exit(EXIT_STOPPED_SHORT);
}

/* A signal that the parent ignores, as `nohup` does, stays ignored. */
static void handle(int number, void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

/* Those that this process may use, which under a batch system are fewer than the machine's. */
static size_t cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

/* The library checks BLAS, and finds room for its buffers, on first use. Before there are threads
 * nothing else can take that room, and a fault refuses the whole run instead of each frame. */
static void require_blas(void)
{
    cpgd_model *pixel;
    require(cpgd_model_gaussian(1, &(size_t){1}, &(double){1}, &pixel));
    require(cpgd_model_forward(pixel, 0, NULL, NULL, &(double){0}));
    cpgd_model_free(pixel);
}

run run_start(options parsed)
{
    run self = {.options = parsed,
                .report = present(json_object()),
                .started = now(),
                .progress_due = PROGRESS_DELAY};
    if (parsed.threads > MOST_THREADS)
        refuse("--threads must be at most %d", MOST_THREADS);
    require_blas();
    handle(SIGINT, on_interrupt);
    handle(SIGTERM, on_interrupt);
    handle(SIGHUP, on_interrupt);
    /* A write fails instead of these, and so unfinished files are removed. */
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < parsed.input_count; i++)
        output_protect(parsed.inputs[i]);
    self.results = output_open(parsed.output);
    self.plot = parsed.plot ? output_open(parsed.plot) : NULL;
    self.report_file = parsed.report ? output_open(parsed.report) : NULL;
    const size_t threads = parsed.threads ? parsed.threads : cores();
    if (threads > 1)
        require(cpgd_pool_new(threads, &self.pool));
    return self;
}

double run_seconds(const run *self)
{
    return now() - self->started;
}

cpgd_outcome run_interruption(const run *self)
{
    if (!has_work_to_save) /* all threads poll this, so they only read */
        has_work_to_save = true;
    if (interrupted_at)
        return CPGD_CANCELLED;
    return run_seconds(self) >= self->options.time_limit ? CPGD_BUDGET_SPENT : CPGD_RUNNING;
}

bool run_progress_due(run *self)
{
    const double seconds = run_seconds(self);
    if (seconds < self->progress_due)
        return false;
    self->progress_due = seconds + PROGRESS_PERIOD;
    return true;
}

/* The gap falls from about 1 to the tolerance, and the bar follows its logarithm. */
static int on_step(void *user, size_t step, double objective, double gap)
{
    run *self = user;
    const bool is_due = !self->is_batch && run_progress_due(self);
    if (is_due && self->draw_bar)
        self->draw_bar(self->bar_user, step, objective);
    else if (is_due)
        progress_show(log(gap) / log(self->options.tolerance), "step %zu, J = %.8g, gap %.1e", step,
                      objective, gap);
    return 0;
}

static int is_interrupted(void *self)
{
    return run_interruption(self) != CPGD_RUNNING;
}

static cpgd_status find_gap(run *self, cpgd_job *job, verdict *out)
{
    const cpgd_status status = cpgd_job_gap(job, &out->gap, &out->certificate);
    if (status != CPGD_ERROR_CALLBACK || !is_interrupted(self))
        return status;
    out->outcome = run_interruption(self);
    return CPGD_OK;
}

void run_prepare(run *self, cpgd_job *job)
{
    cpgd_solver *solver = cpgd_job_solver(job);
    has_work_to_save = true;
    if (!self->is_batch)
        require(cpgd_set_pool(solver, self->pool));
    require(cpgd_set_tolerance(solver, self->options.tolerance));
    require(cpgd_set_seed(solver, self->options.seed));
    require(cpgd_set_progress(solver, on_step, self));
    require(cpgd_set_stop(solver, is_interrupted, self));
}

cpgd_status run_job(run *self, cpgd_job *job, verdict *out)
{
    cpgd_solver *solver = cpgd_job_solver(job);
    *out = (verdict){.gap = NAN};
    run_prepare(self, job);
    cpgd_status status = cpgd_job_run(job, &out->outcome);
    out->lambda = cpgd_job_summary(job, CPGD_SUMMARY_LAMBDA);
    out->objective = cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE);
    /* Someone who stops the run does not want to wait for one more search of the domain. */
    const bool is_stopped = out->outcome == CPGD_CANCELLED || out->outcome == CPGD_BUDGET_SPENT;
    if (status == CPGD_OK && is_stopped && run_interruption(self) != CPGD_RUNNING)
        out->outcome = run_interruption(self);
    else if (status == CPGD_OK)
        status = find_gap(self, job, out);
    if (!isnan(out->gap) && out->certificate == CPGD_CERTIFICATE_NONE)
        append(out->explanation, sizeof out->explanation, "%s", cpgd_explanation(solver));
    out->atoms = cpgd_particle_count(solver);
    return status;
}

bool outcome_is_solved(cpgd_outcome outcome)
{
    return outcome == CPGD_OPTIMAL || outcome == CPGD_STATIONARY;
}

const char *run_shortfall(const run *self, cpgd_outcome outcome)
{
    switch (outcome) {
    case CPGD_CANCELLED:
        return "the run was interrupted";
    case CPGD_BUDGET_SPENT:
        return run_seconds(self) >= self->options.time_limit ? "the time limit was reached"
                                                             : "the solver ran out of steps";
    case CPGD_STALLED:
        return "rounding errors keep the gap above --tolerance";
    default:
        return "a part of the input could not be solved";
    }
}

json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void report_number(run *self, const char *key, double value)
{
    json_object_set_new(self->report, key, number_or_null(value));
}

void report_count(run *self, const char *key, size_t count)
{
    json_object_set_new(self->report, key, json_integer((json_int_t)count));
}

static void write_report(run *self, const verdict *result, const char *outcome)
{
    static const char *const certificates[] = {"none", "sampled", "bounded"};
    json_t *particulars = self->report;
    self->report = present(
        json_pack("{ss ss}", "outcome", outcome, "certificate", certificates[result->certificate]));
    if (!outcome_is_solved(result->outcome))
        json_object_set_new(self->report, "reason",
                            json_string(run_shortfall(self, result->outcome)));
    if (*result->explanation)
        json_object_set_new(self->report, "explanation", json_string(result->explanation));
    report_number(self, "objective", result->objective);
    report_number(self, "gap", result->gap);
    report_number(self, "lambda", result->lambda);
    report_count(self, "atoms", result->atoms);
    report_number(self, "seconds", run_seconds(self));
    json_object_set_new(self->report, "version", json_string(cpgd_version()));
    json_object_update_new(self->report, particulars);
    json_dumpf(self->report, self->report_file, JSON_INDENT(2));
    fputc('\n', self->report_file);
}

int run_finish(run *self, const verdict *result)
{
    const char *outcome =
        result->outcome == CPGD_RUNNING ? "failed" : cpgd_outcome_name(result->outcome);
    progress_clear();
    if (self->report_file)
        write_report(self, result, outcome);
    output_commit();
    if (*result->explanation)
        note("no certificate: %c%s", tolower((unsigned char)*result->explanation),
             result->explanation + 1);
    char gap[32] = "";
    if (isfinite(result->gap))
        append(gap, sizeof gap, ", gap %.2g", result->gap);
    note("%s: %zu atom%s, objective %.10g%s, %.3g s", outcome, result->atoms, plural(result->atoms),
         result->objective, gap, run_seconds(self));
    const bool solved = outcome_is_solved(result->outcome);
    if (!solved)
        complain("stopped short: %s; the results so far were written",
                 run_shortfall(self, result->outcome));
    json_decref(self->report);
    cpgd_pool_free(self->pool);
    options_free(&self->options);
    return solved ? EXIT_SOLVED : EXIT_STOPPED_SHORT;
}

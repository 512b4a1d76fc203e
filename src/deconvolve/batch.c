#include "deconvolve/batch.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/stream.h"
#include "deconvolve/columns.h"
#include "deconvolve/picture.h"
#include "deconvolve/summary.h"

#include <unistd.h>

typedef struct batch {
    run *run;
    movie *movie;
    size_t workers;
    cpgd_job **jobs; /* one for each */
    columns *columns;
    summary summary;
    double first_read; /* the run's seconds when the learning was over */
    bool plot_is_taken;
    bool is_cut; /* a frame was left unfinished, so no later one is written */
} batch;

typedef struct frame_result {
    digest digest;
    bool is_plotted;
    double *pixels; /* until the job has them, unless they are plotted */
    char *lines;
    size_t length;
} frame_result;

static void make_job(void *user, size_t worker, size_t thread)
{
    batch *self = user;
    (void)thread;
    self->jobs[worker] = movie_job(self->movie);
}

/* Only the frames that are to be solved have their damage named. */
static int read_sample(void *user, size_t index, double *pixels)
{
    batch *self = user;
    frames *grid = &self->movie->frames;
    if (frames_read(grid, index + 1, pixels))
        for (size_t k = 0; k < frames_area(grid); k++)
            pixels[k] = NAN;
    if (run_progress_due(self->run))
        progress_show(0, "learning the blur and the noise");
    return 0;
}

/* From all frames, whichever are to be solved, so that parts join into the result of the whole. */
static void learn(batch *self)
{
    const frames *grid = &self->movie->frames;
    cpgd_outcome outcome;
    run_prepare(self->run, *self->jobs);
    if (cpgd_image_learn(*self->jobs, grid->total, read_sample, self, &outcome))
        refuse("%s: %s", grid->name, job_error().text);
    for (size_t worker = 1; worker < self->workers && outcome_is_solved(outcome); worker++)
        require(cpgd_image_copy_learning(self->jobs[worker], *self->jobs));
}

static bool read_frame(void *user, size_t item, size_t worker, void *result)
{
    batch *self = user;
    frames *grid = &self->movie->frames;
    frame_result *frame = result;
    (void)worker;
    if (movie_is_stack(self->movie) && run_interruption(self->run) != CPGD_RUNNING)
        return false;
    frame->digest.frame = grid->range.first + item;
    frame->pixels = present(malloc(frames_area(grid) * sizeof *frame->pixels));
    const char *failure = frames_read(grid, frame->digest.frame, frame->pixels);
    if (failure)
        append(frame->digest.failure.text, sizeof(phrase), "it is damaged: %s", failure);
    /* The plot shows the first frame that has any data. */
    for (size_t k = 0; !failure && !self->plot_is_taken && k < frames_area(grid); k++)
        frame->is_plotted = self->plot_is_taken = isfinite(frame->pixels[k]);
    return true;
}

static void solve_frame(void *user, size_t worker, void *result)
{
    batch *self = user;
    frame_result *frame = result;
    digest *found = &frame->digest;
    cpgd_job *job = self->jobs[worker];
    if (!*found->failure.text)
        require(cpgd_image_set_pixels(job, frame->pixels));
    if (!frame->is_plotted) {
        free(frame->pixels);
        frame->pixels = NULL;
    }
    if (*found->failure.text)
        return;
    if (run_job(self->run, job, &found->verdict)) {
        found->failure = job_error();
        return;
    }
    digest_fill(found, job);
    frame->lines = columns_format(self->columns, found->frame, job, &frame->length);
    if (!frame->is_plotted)
        return;
    picture_draw(self->run->plot, self->movie, frame->pixels, job, &found->verdict, found->frame);
    output_check();
}

static void write_frame(void *user, void *result)
{
    batch *self = user;
    frame_result *frame = result;
    const digest *found = &frame->digest;
    const bool is_stack = movie_is_stack(self->movie);
    if (*found->failure.text && !is_stack)
        refuse("%s: %s", self->movie->frames.name, found->failure.text);
    self->is_cut |= is_stack && !*found->failure.text &&
                    !outcome_is_solved(found->verdict.outcome) &&
                    found->verdict.outcome == run_interruption(self->run);
    if (!self->is_cut) {
        if (self->run->results == stdout && isatty(STDOUT_FILENO))
            progress_clear();
        if (frame->lines)
            fwrite(frame->lines, 1, frame->length, self->run->results);
        output_check();
        summary_add(&self->summary, found);
    }
    free(frame->pixels);
    free(frame->lines);
    const double count = (double)frames_count(&self->movie->frames);
    const double done = (double)self->summary.done;
    if (is_stack && !self->is_cut && run_progress_due(self->run))
        progress_show(done / count, "%.0f of %.0f frames, %.0f s left", done, count,
                      (run_seconds(self->run) - self->first_read) * (count - done) / done);
}

verdict batch_solve(run *owner, movie *source)
{
    batch self = {owner, source, .summary = summary_start(owner, source),
                  .plot_is_taken = !owner->plot};
    const stream items = {.user = &self,
                          .count = frames_count(&source->frames),
                          .result_size = sizeof(frame_result),
                          .read = read_frame,
                          .work = solve_frame,
                          .write = write_frame};
    owner->is_batch = movie_is_stack(source);
    cpgd_pool *pool = owner->is_batch ? owner->pool : NULL;
    self.workers = stream_workers(items.count, pool);
    self.jobs = allocate(self.workers, sizeof(cpgd_job *));
    require(cpgd_pool_run(pool, self.workers, make_job, &self));
    camera_free_maps(&source->camera); /* the jobs have copies */
    self.columns = columns_new(source, *self.jobs);
    if (movie_is_searched(source) && source->frames.total > 1)
        learn(&self);
    columns_write_names(self.columns, owner->results);
    self.first_read = run_seconds(owner);
    stream_run(&items, pool);
    for (size_t worker = 0; worker < self.workers; worker++)
        cpgd_job_free(self.jobs[worker]);
    free(self.jobs);
    free(self.columns);
    return summary_finish(&self.summary);
}

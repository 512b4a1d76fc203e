/* cpgd deconvolve: its options, and the stream of frames from the input to the rows. */
#include "base/memory.h"
#include "base/output.h"
#include "base/stream.h"
#include "deconvolve/picture.h"
#include "subcommands.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Past these numbers, unsolved frames are only counted. */
enum { MOST_COMPLAINTS = 10, MOST_LISTED = 1000 };

/* Shot noise explains a scatter of 1, and beyond this one the camera's figures are in doubt. */
static const double MOST_SCATTER = 1.3;

typedef struct batch {
    run run;
    movie movie;
    settings given;
    double pixel_size; /* or NaN */
    cpgd_job **jobs;   /* one for each worker; the first names the columns, which no run changes */
    cpgd_job *teacher;
    frame_options reading;
    double sigma;
    bool plot_is_taken;

    verdict total; /* sums, the largest gap and the worst outcome */
    size_t done, unsolved, masked, saturated, hot, sharp_backgrounds;
    size_t fitted; /* the frames that lambda and these two are means of: */
    double noise, read_noise;
    json_t *unsolved_list;
    bool is_cut; /* a frame was left unfinished, so no later one is written */
} batch;

typedef struct frame_result {
    size_t number;
    bool is_plotted;
    verdict verdict;
    double *pixels; /* until the job has them */
    double *rows, summary[CPGD_SUMMARY_MISFITS + 1];
    phrase failure; /* empty, or why there is no answer */
} frame_result;

static bool is_stack(const batch *self)
{
    return frames_count(&self->movie.frames) > 1;
}

static cpgd_job *job_for(const batch *self, const frames *grid, double cutoff)
{
    cpgd_job *job;
    if (cpgd_image_job(grid->dimension, grid->shape, NULL, self->movie.sigma, cutoff,
                       self->movie.is_signed, &job))
        refuse("%s", job_error().text);
    job_configure(job, &self->given);
    return job;
}

static double cell(const batch *self, const double *row, const char *name)
{
    const size_t column = job_column_index(*self->jobs, name);
    return row && column < cpgd_job_column_count(*self->jobs) ? row[column] : NAN;
}

/* The job's columns lie between the frame and ThunderSTORM's. One list makes both the header, when
 * `row` is NULL, and the rows. */
static void write_line(const batch *self, size_t frame, const double *row)
{
    const bool image = self->movie.frames.dimension == 2,
               framed = image || self->movie.frames.range.last > 1;
    const double scale = self->pixel_size, sigma = self->movie.sigma,
                 error = hypot(cell(self, row, "x_error"),
                               cell(self, row, image ? "y_error" : "x_error"));
    const struct {
        const char *name;
        bool is_wanted;
        double value;
    } added[] = {
        {"x [nm]", true, scale * cell(self, row, "x")},
        {"y [nm]", image, scale * cell(self, row, "y")},
        {"sigma [nm]", !isnan(sigma), scale * sigma},
        {"intensity [photon]", true, cell(self, row, "mass")},
        {"uncertainty [nm]", isnan(self->given.of[CPGD_SETTING_LAMBDA]), scale * error / M_SQRT2}};
    size_t count = 1 + cpgd_job_column_count(*self->jobs);
    double *values = allocate(count + LENGTH(added), sizeof *values);
    *values = (double)frame;
    if (row) {
        memcpy(values + 1, row, (count - 1) * sizeof *row);
    } else {
        fputs(framed ? "frame," : "", self->run.results);
        job_write_names(self->run.results, *self->jobs);
    }
    for (size_t i = 0; i < LENGTH(added) && !isnan(scale); i++) {
        if (added[i].is_wanted && !row)
            fprintf(self->run.results, ",%s", added[i].name);
        if (added[i].is_wanted)
            values[count++] = added[i].value;
    }
    if (row)
        output_row(self->run.results, count - !framed, values + !framed);
    else
        fputc('\n', self->run.results);
    free(values);
}

static bool read_frame(void *user, size_t item, size_t worker, void *result)
{
    batch *self = user;
    frame_result *frame = result;
    (void)worker;
    if (is_stack(self) && run_interruption(&self->run) != CPGD_RUNNING)
        return false;
    frame->number = self->movie.frames.range.first + item;
    const char *failure = frames_read(&self->movie.frames, &frame->pixels);
    if (failure)
        append(frame->failure.text, sizeof frame->failure.text, "it is damaged: %s", failure);
    /* The plot shows the first frame that has any data. */
    for (size_t k = 0; !failure && !self->plot_is_taken && k < frames_area(&self->movie.frames);
         k++)
        frame->is_plotted = self->plot_is_taken = isfinite(frame->pixels[k]);
    return true;
}

static void convert_positions(const batch *self, frame_result *frame)
{
    const size_t width = cpgd_job_column_count(*self->jobs), x = job_column_index(*self->jobs, "x"),
                 error = job_column_index(*self->jobs, "x_error");
    for (double *row = frame->rows; row < frame->rows + frame->verdict.atoms * width; row += width)
        frames_to_coordinates(&self->movie.frames, row + x, error < width ? row + error : NULL);
}

static void solve_frame(void *user, size_t worker, void *result)
{
    batch *self = user;
    frame_result *frame = result;
    cpgd_job **job = self->jobs + worker;
    if (!*job) {
        *job = job_for(self, &self->movie.frames, self->movie.cutoff);
        require(cpgd_image_copy_learning(*job, self->teacher));
    }
    if (!*frame->failure.text)
        require(cpgd_image_set_pixels(*job, frame->pixels));
    free(frame->pixels);
    if (*frame->failure.text)
        return;
    if (run_job(&self->run, *job, &frame->verdict)) {
        frame->failure = job_error();
        return;
    }
    frame->rows = job_part(*job, CPGD_ANSWER_ROWS);
    frame->verdict.atoms = cpgd_job_row_count(*job);
    if (self->movie.frames.coordinates)
        convert_positions(self, frame);
    for (size_t key = 0; key < LENGTH(frame->summary); key++)
        frame->summary[key] = cpgd_job_summary(*job, (cpgd_summary)key);
    if (!frame->is_plotted)
        return;
    picture_draw(self->run.plot, &self->movie, *job, &frame->verdict, frame->number);
    output_check();
}

static void record_unsolved(batch *self, size_t frame, const char *reason)
{
    if (++self->unsolved <= MOST_COMPLAINTS && is_stack(self))
        complain("%s, frame %zu: %s", self->movie.frames.name, frame, reason);
    if (self->unsolved <= MOST_LISTED)
        json_array_append_new(self->unsolved_list,
                              json_pack("{sI ss}", "frame", (json_int_t)frame, "reason", reason));
}

static void tally(batch *self, const frame_result *frame)
{
    const verdict *part = &frame->verdict;
    verdict *total = &self->total;
    self->done++;
    if (*frame->failure.text) {
        record_unsolved(self, frame->number, frame->failure.text);
        total->outcome = CPGD_RUNNING;
        return;
    }
    if (!outcome_is_solved(part->outcome))
        record_unsolved(self, frame->number, run_shortfall(&self->run, part->outcome));
    if (total->outcome != CPGD_RUNNING && part->outcome > total->outcome)
        total->outcome = part->outcome;
    if (part->certificate < total->certificate)
        total->certificate = part->certificate;
    if (!*total->explanation)
        append(total->explanation, sizeof total->explanation, "%s", part->explanation);
    total->objective += part->objective;
    total->gap = fmax(total->gap, part->gap);
    total->atoms += part->atoms;
    self->masked += (size_t)frame->summary[CPGD_SUMMARY_MISSING];
    self->saturated += (size_t)frame->summary[CPGD_SUMMARY_SATURATED];
    self->hot += (size_t)frame->summary[CPGD_SUMMARY_HOT];
    self->sigma = frame->summary[CPGD_SUMMARY_SIGMA];
    const double share = 1 / (double)++self->fitted;
    total->lambda += share * (part->lambda - total->lambda);
    self->noise += share * (frame->summary[CPGD_SUMMARY_NOISE] - self->noise);
    self->read_noise += share * (frame->summary[CPGD_SUMMARY_READ_NOISE] - self->read_noise);
}

static void write_frame(void *user, void *result)
{
    batch *self = user;
    frame_result *frame = result;
    if (*frame->failure.text && !is_stack(self))
        refuse("%s: %s", self->movie.frames.name, frame->failure.text);
    self->is_cut |= is_stack(self) && !*frame->failure.text &&
                    !outcome_is_solved(frame->verdict.outcome) &&
                    frame->verdict.outcome == run_interruption(&self->run);
    if (!self->is_cut) {
        if (self->run.results == stdout && isatty(STDOUT_FILENO))
            progress_clear();
        for (size_t i = 0; frame->rows && i < frame->verdict.atoms; i++)
            write_line(self, frame->number, frame->rows + i * cpgd_job_column_count(*self->jobs));
        output_check();
        tally(self, frame);
    }
    free(frame->rows);
    const double count = (double)frames_count(&self->movie.frames), done = (double)self->done;
    if (is_stack(self) && !self->is_cut && run_progress_due(&self->run))
        progress_show(done / count, "%.0f of %.0f frames, %.0f s left", done, count,
                      run_seconds(&self->run) * (count - done) / done);
}

static int read_sample(void *user, size_t index, double *pixels)
{
    batch *self = user;
    char range[32] = "";
    append(range, sizeof range, "%zu", index + 1);
    self->reading.range = range;
    frames one = frames_open(&self->run.options, &self->reading);
    double *read = NULL;
    if (!frames_read(&one, &read))
        memcpy(pixels, read, frames_area(&one) * sizeof *read);
    free(read);
    frames_close(&one);
    return 0;
}

static void solve_frames(batch *self)
{
    const size_t workers = cpgd_pool_workers(self->run.pool);
    self->jobs = allocate(workers, sizeof(cpgd_job *));
    self->plot_is_taken = !self->run.plot;
    self->run.is_batch = is_stack(self);
    *self->jobs = job_for(self, &self->movie.frames, self->movie.cutoff);
    self->teacher = workers > 1 ? job_for(self, &self->movie.frames, self->movie.cutoff) : *self->jobs;
    require(cpgd_image_learn(self->teacher, self->movie.frames.range.last, read_sample, self, &(cpgd_outcome){0}));
    require(cpgd_image_copy_learning(*self->jobs, self->teacher));
    const stream items = {.user = self,
                          .count = frames_count(&self->movie.frames),
                          .result_size = sizeof(frame_result),
                          .read = read_frame,
                          .work = solve_frame,
                          .write = write_frame};
    write_line(self, 0, NULL);
    stream_run(&items, is_stack(self) ? self->run.pool : NULL);
    for (size_t worker = 0; worker < workers; worker++)
        cpgd_job_free(self->jobs[worker]);
    free(self->jobs);
}

static void note_defects(const batch *self, size_t count, const char *kind)
{
    const double *given = self->given.of;
    if (count > 0 && (isnan(given[CPGD_SETTING_LAMBDA]) || !isnan(given[CPGD_SETTING_SATURATION])))
        note("%s: masked %zu %s pixel%s", self->movie.frames.name, count, kind, plural(count));
    else if (count > 0)
        note("%s: %zu %s pixel%s may give false atoms; without --lambda such pixels are masked",
             self->movie.frames.name, count, kind, plural(count));
}

static void note_noise(batch *self)
{
    const double *given = self->given.of;
    const bool is_poisson = given[CPGD_SETTING_LOSS] == CPGD_IMAGE_POISSON;
    const char *name = self->movie.frames.name, *mean = self->fitted > 1 ? " on average" : "";
    if (!self->fitted) {
        self->total.lambda = given[CPGD_SETTING_LAMBDA];
        self->noise = self->read_noise = NAN;
    }
    if (isfinite(self->read_noise) && isnan(given[CPGD_SETTING_READ_NOISE]))
        note("%s: the read noise is taken as %.3g photons%s", name, self->read_noise, mean);
    if (is_poisson && self->noise > MOST_SCATTER)
        note("%s: the scatter is %.3g times what the camera explains, and the errors allow for it; "
             "check --gain and --offset",
             name, self->noise);
    if (!is_poisson && isfinite(self->noise) && isnan(given[CPGD_SETTING_NOISE]))
        note("%s: the noise is %.3g%s", name, self->noise, mean);
    if (isinf(self->noise))
        note("%s: too few pixels to estimate the noise; give --background and --noise, or --lambda",
             name);
    report_number(&self->run, "noise", self->noise);
    report_number(&self->run, "read_noise", self->read_noise);
}

static void summarise(batch *self)
{
    const frame_range range = self->movie.frames.range;
    if (self->masked > 0)
        note("%s: masked %zu missing pixel%s", self->movie.frames.name, self->masked,
             plural(self->masked));
    note_defects(self, self->saturated, "saturated");
    if (self->saturated > 0)
        note("%s: a source that saturates more than a few pixels may come out as several",
             self->movie.frames.name);
    note_defects(self, self->hot, "hot or dead");
    note_noise(self);
    if (self->sharp_backgrounds > 0)
        note("%s: the background of %zu frame%s varies almost as fast as the blur, so parts of it "
             "may have come out as atoms",
             self->movie.frames.name, self->sharp_backgrounds, plural(self->sharp_backgrounds));
    if (self->unsolved > 0 && is_stack(self))
        complain("%zu of %zu frames were not solved", self->unsolved, self->done);
    if (self->done < frames_count(&self->movie.frames)) {
        self->total.outcome = run_interruption(&self->run);
        complain("%zu frame%s done; --frames %zu-%zu does the rest", self->done, plural(self->done),
                 range.first + self->done, range.last);
    }
    if (isnan(self->total.gap))
        self->total.certificate = CPGD_CERTIFICATE_NONE;
    report_number(&self->run, "background", self->given.of[CPGD_SETTING_BACKGROUND]);
    report_number(&self->run, "sigma", self->sigma);
    report_count(&self->run, "frames", self->done);
    report_count(&self->run, "masked", self->masked);
    report_count(&self->run, "saturated", self->saturated);
    report_count(&self->run, "hot", self->hot);
    report_count(&self->run, "unsolved", self->unsolved);
    json_object_set_new(self->run.report, "unsolved_frames", self->unsolved_list);
}

int deconvolve_main(int argc, const char **argv)
{
    static const char *const losses[] = {"squared", "poisson", NULL}; /* by cpgd_image_loss */
    batch self = {.movie.sigma = NAN, .given = settings_default(), .pixel_size = NAN};
    double *given = self.given.of;
    uint64_t cutoff = NOT_GIVEN;
    const char *loss = *losses;
    frame_options reading = {0};
    const option own[] = {
        {"sigma", OPTION_POSITIVE, &self.movie.sigma, "S",
         "the blur is a Gaussian of width S pixels"},
        {"cutoff", OPTION_WHOLE, &cutoff, "K",
         "the blur is periodic and keeps frequencies up to K"},
        {"lambda", OPTION_NOT_NEGATIVE, given + CPGD_SETTING_LAMBDA, "L",
         "write the minimiser for this penalty (default: from the noise, with a refit)"},
        {"background", OPTION_NUMBER, given + CPGD_SETTING_BACKGROUND, "B",
         "a constant under every pixel (default: a smooth one is fitted)"},
        {"background-spacing", OPTION_POSITIVE, given + CPGD_SETTING_BACKGROUND_SPACING, "D",
         "pixels between the knots of a fitted background"},
        {"loss", OPTION_TEXT, &loss, "NAME", "'squared' (the default) or 'poisson'"},
        {"offset", OPTION_NUMBER, given + CPGD_SETTING_OFFSET, "O",
         "the camera's value for no light (default: 0)"},
        {"gain", OPTION_POSITIVE, given + CPGD_SETTING_GAIN, "G",
         "the camera's step for one photon (default: 1)"},
        {"read-noise", OPTION_NOT_NEGATIVE, given + CPGD_SETTING_READ_NOISE, "R",
         "in photons (default: estimated)"},
        {"saturation", OPTION_NUMBER, given + CPGD_SETTING_SATURATION, "V",
         "mask pixels from this value up (default: detected)"},
        {"noise", OPTION_POSITIVE, given + CPGD_SETTING_NOISE, "S",
         "a pixel's standard deviation (default: estimated)"},
        {"false-alarms", OPTION_POSITIVE, given + CPGD_SETTING_FALSE_ALARMS, "P",
         "the chance of any atom in a frame of pure noise (default: 0.01)"},
        {"merge", OPTION_NOT_NEGATIVE, given + CPGD_SETTING_MERGE, "D",
         "also merge all atoms within D pixels"},
        {"signed", OPTION_FLAG, &self.movie.is_signed, NULL, "masses may be negative"},
        {"pixel-size", OPTION_POSITIVE, &self.pixel_size, "NM", "add ThunderSTORM's columns"},
        {"frames", OPTION_TEXT, &reading.range, "A-B", "a part of a stack, counted from 1"},
        {"channel", OPTION_TEXT, &reading.labels[CHANNEL], "N",
         "one of a TIFF's channels, or 'all'"},
        {"position", OPTION_TEXT, &reading.labels[POSITION], "N",
         "one of its stage positions, or 'all'"},
        {"value", OPTION_TEXT, &reading.table.value, "COLUMN",
         "the table's column that is the signal"},
        {"x", OPTION_TEXT, &reading.table.x, "COLUMN",
         "its coordinate, for positions in those units, or 'none'"},
        {"image", OPTION_FLAG, &reading.table.image, NULL, "all the table's columns are pixels"}};
    const options common = options_parse_inputs(
        argc, argv,
        "(--sigma S | --cutoff K) [OPTION...] INPUT...\n"
        "Finds point sources in a signal, an image or a stack: a TIFF or a table.",
        LENGTH(own), own);
    given[CPGD_SETTING_LOSS] = (double)option_choice("loss", loss, losses);
    self.movie.cutoff = cutoff == NOT_GIVEN ? NAN : (double)cutoff;
    /* A job on one pixel refuses bad options before the input is read. */
    cpgd_job_free(
        job_for(&self, &(frames){.dimension = 1, .shape = {1}}, cutoff == NOT_GIVEN ? NAN : 0));
    self.run = run_start(common);
    self.reading = reading;
    self.movie.frames = frames_open(&common, &reading);
    if (self.movie.frames.coordinates && !isnan(self.pixel_size))
        refuse("--pixel-size and --x both give the positions a unit; choose one");
    self.unsolved_list = present(json_array());
    self.total =
        (verdict){.outcome = CPGD_OPTIMAL, .certificate = CPGD_CERTIFICATE_BOUNDED, .gap = NAN};
    solve_frames(&self);
    summarise(&self);
    frames_close(&self.movie.frames);
    return run_finish(&self.run, &self.total);
}

/* cpgd deconvolve: its options, and the stream of frames from the input to the rows. */
#include "base/memory.h"
#include "base/output.h"
#include "base/stream.h"
#include "deconvolve/fit.h"
#include "deconvolve/picture.h"
#include "subcommands.h"

#include <math.h>
#include <unistd.h>

/* Past these numbers, unsolved frames are only counted. */
enum { MOST_COMPLAINTS = 10, MOST_LISTED = 1000 };

typedef struct job {
    run run;
    frames frames;
    problem problem;
    double pixel_size; /* or NaN */
    fitter *workers;
    bool plot_is_taken;

    verdict total; /* sums, the largest gap and the worst outcome */
    size_t done, unsolved, masked, saturated, hot, sharp_backgrounds;
    size_t fitted; /* the frames that lambda and these two are means of: */
    double noise, read_noise;
    json_t *unsolved_list;
    bool is_cut; /* a frame was left unfinished, so no later one is written */
} job;

typedef struct frame_result {
    size_t number;
    bool is_plotted;
    frame_fit fit;
} frame_result;

static bool is_stack(const job *self)
{
    return frames_count(&self->frames) > 1;
}

/* One list makes both the header, when `atom` is NULL, and the rows. */
static void write_line(const job *self, size_t frame, const source *atom)
{
    const bool image = self->frames.dimension == 2, scaled = !isnan(self->pixel_size);
    const double scale = self->pixel_size, sigma = self->problem.options.sigma;
    const bool errors = isnan(self->problem.options.lambda);
    const source at = atom ? *atom : (source){0};
    const struct {
        const char *name;
        bool is_wanted;
        double value;
    } columns[] = {
        {"frame", image || self->frames.range.last > 1, (double)frame},
        {"x", true, at.x},
        {"y", image, at.y},
        {"mass", true, at.mass},
        {"x_error", errors, at.x_error},
        {"y_error", errors && image, at.y_error},
        {"mass_error", errors, at.mass_error},
        {"x [nm]", scaled, scale * at.x},
        {"y [nm]", scaled && image, scale * at.y},
        {"sigma [nm]", scaled && !isnan(sigma), scale * sigma},
        {"intensity [photon]", scaled, at.mass},
        {"uncertainty [nm]", scaled && errors, scale * hypot(at.x_error, at.y_error) / M_SQRT2}};
    double values[LENGTH(columns)];
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(columns); i++) {
        if (columns[i].is_wanted && !atom)
            fprintf(self->run.results, "%s%s", count ? "," : "", columns[i].name);
        if (columns[i].is_wanted)
            values[count++] = columns[i].value;
    }
    if (atom)
        output_row(self->run.results, count, values);
    else
        fputc('\n', self->run.results);
}

static bool read_frame(void *user, size_t item, size_t worker, void *result)
{
    job *self = user;
    frame_result *frame = result;
    if (is_stack(self) && run_interruption(&self->run) != CPGD_RUNNING)
        return false;
    frame->number = self->frames.range.first + item;
    const char *failure = frames_read(&self->frames, &self->workers[worker].pixels);
    if (failure)
        append(frame->fit.failure, sizeof frame->fit.failure, "it is damaged: %s", failure);
    /* The plot shows the first frame that has any data. */
    for (size_t k = 0; !failure && !self->plot_is_taken && k < frames_area(&self->frames); k++)
        frame->is_plotted = self->plot_is_taken = isfinite(self->workers[worker].pixels[k]);
    return true;
}

static void solve_frame(void *user, size_t worker, void *result)
{
    job *self = user;
    frame_result *frame = result;
    if (!*frame->fit.failure)
        fit_frame(&self->run, &self->problem, &self->workers[worker], &frame->fit);
    if (!frame->is_plotted || *frame->fit.failure)
        return;
    picture_draw(self->run.plot, &self->problem, &self->workers[worker], &frame->fit,
                 frame->number);
    output_check();
}

static void record_unsolved(job *self, size_t frame, const char *reason)
{
    if (++self->unsolved <= MOST_COMPLAINTS && is_stack(self))
        complain("%s, frame %zu: %s", self->frames.name, frame, reason);
    if (self->unsolved <= MOST_LISTED)
        json_array_append_new(self->unsolved_list,
                              json_pack("{sI ss}", "frame", (json_int_t)frame, "reason", reason));
}

static void tally(job *self, const frame_result *frame)
{
    const verdict *part = &frame->fit.verdict;
    verdict *total = &self->total;
    self->done++;
    if (*frame->fit.failure) {
        record_unsolved(self, frame->number, frame->fit.failure);
        total->outcome = CPGD_RUNNING;
        return;
    }
    if (!outcome_is_solved(part->outcome))
        record_unsolved(self, frame->number, run_shortfall(&self->run, part->outcome));
    if (total->outcome != CPGD_RUNNING && part->outcome > total->outcome)
        total->outcome = part->outcome;
    if (part->certificate < total->certificate)
        total->certificate = part->certificate;
    total->objective += part->objective;
    total->gap = fmax(total->gap, part->gap);
    total->atoms += part->atoms;
    self->masked += frame->fit.masked;
    self->saturated += frame->fit.saturated;
    self->hot += frame->fit.hot;
    self->sharp_backgrounds += frame->fit.has_sharp_background;
    const double share = 1 / (double)++self->fitted;
    total->lambda += share * (part->lambda - total->lambda);
    self->noise += share * (frame->fit.noise - self->noise);
    self->read_noise += share * (frame->fit.read_noise - self->read_noise);
}

static void write_frame(void *user, void *result)
{
    job *self = user;
    frame_result *frame = result;
    const frame_fit *fit = &frame->fit;
    if (*fit->failure && !is_stack(self))
        refuse("%s: %s", self->frames.name, fit->failure);
    self->is_cut |= is_stack(self) && !*fit->failure && !outcome_is_solved(fit->verdict.outcome) &&
                    fit->verdict.outcome == run_interruption(&self->run);
    if (!self->is_cut) {
        if (self->run.results == stdout && isatty(STDOUT_FILENO))
            progress_clear();
        for (size_t i = 0; fit->sources && i < fit->verdict.atoms; i++)
            write_line(self, frame->number, &fit->sources[i]);
        output_check();
        tally(self, frame);
    }
    free(fit->sources);
    const double count = (double)frames_count(&self->frames), done = (double)self->done;
    if (is_stack(self) && !self->is_cut && run_progress_due(&self->run))
        progress_show(done / count, "%.0f of %.0f frames, %.0f s left", done, count,
                      run_seconds(&self->run) * (count - done) / done);
}

static void solve_frames(job *self)
{
    const size_t workers = cpgd_pool_workers(self->run.pool);
    self->workers = allocate(workers, sizeof *self->workers);
    self->plot_is_taken = !self->run.plot;
    self->run.own_progress = is_stack(self);
    self->problem.pool = is_stack(self) ? NULL : self->run.pool;
    const stream items = {.user = self,
                          .count = frames_count(&self->frames),
                          .result_size = sizeof(frame_result),
                          .read = read_frame,
                          .work = solve_frame,
                          .write = write_frame};
    write_line(self, 0, NULL);
    stream_run(&items, is_stack(self) ? self->run.pool : NULL);
    for (size_t worker = 0; worker < workers; worker++)
        fitter_free(&self->workers[worker]);
    free(self->workers);
}

static void note_defects(const job *self, size_t count, const char *kind)
{
    if (count > 0 && fit_masks_defects(&self->problem.options))
        note("%s: masked %zu %s pixel%s", self->frames.name, count, kind, plural(count));
    else if (count > 0)
        note("%s: %zu %s pixel%s may give false atoms; without --lambda such pixels are masked",
             self->frames.name, count, kind, plural(count));
}

static void note_noise(job *self)
{
    const fit_options *given = &self->problem.options;
    const char *name = self->frames.name, *mean = self->fitted > 1 ? " on average" : "";
    if (!self->fitted) {
        self->total.lambda = given->lambda;
        self->noise = self->read_noise = NAN;
    }
    if (isfinite(self->read_noise) && isnan(given->read_noise))
        note("%s: the read noise is taken as %.3g photons%s", name, self->read_noise, mean);
    if (given->is_poisson && self->noise > 1.3)
        note("%s: the scatter is %.3g times what the camera explains, and the errors allow for it; "
             "check --gain and --offset",
             name, self->noise);
    if (!given->is_poisson && isfinite(self->noise) && isnan(given->noise))
        note("%s: the noise is %.3g%s", name, self->noise, mean);
    if (isinf(self->noise))
        note("%s: too few pixels to estimate the noise; give --background and --noise, or --lambda",
             name);
    report_number(&self->run, "noise", self->noise);
    report_number(&self->run, "read_noise", self->read_noise);
}

static void summarise(job *self)
{
    const frame_range range = self->frames.range;
    if (self->masked > 0)
        note("%s: masked %zu missing pixel%s", self->frames.name, self->masked,
             plural(self->masked));
    note_defects(self, self->saturated, "saturated");
    if (self->saturated > 0)
        note("%s: a source that saturates more than a few pixels may come out as several",
             self->frames.name);
    note_defects(self, self->hot, "hot or dead");
    note_noise(self);
    if (self->sharp_backgrounds > 0)
        note("%s: the background of %zu frame%s varies almost as fast as the blur, so parts of it "
             "may have come out as atoms",
             self->frames.name, self->sharp_backgrounds, plural(self->sharp_backgrounds));
    if (self->unsolved > 0 && is_stack(self))
        complain("%zu of %zu frames were not solved", self->unsolved, self->done);
    if (self->done < frames_count(&self->frames)) {
        self->total.outcome = run_interruption(&self->run);
        complain("%zu frame%s done; --frames %zu-%zu does the rest", self->done, plural(self->done),
                 range.first + self->done, range.last);
    }
    if (isnan(self->total.gap))
        self->total.certificate = CPGD_CERTIFICATE_NONE;
    report_number(&self->run, "background", self->problem.options.background);
    report_count(&self->run, "frames", self->done);
    report_count(&self->run, "masked", self->masked);
    report_count(&self->run, "saturated", self->saturated);
    report_count(&self->run, "hot", self->hot);
    report_count(&self->run, "unsolved", self->unsolved);
    json_object_set_new(self->run.report, "unsolved_frames", self->unsolved_list);
}

int deconvolve_main(int argc, const char **argv)
{
    fit_options fit = {.sigma = NAN,
                       .cutoff = NOT_GIVEN,
                       .lambda = NAN,
                       .background = NAN,
                       .spacing = NAN,
                       .offset = NAN,
                       .gain = NAN,
                       .read_noise = NAN,
                       .saturation = NAN,
                       .noise = NAN,
                       .false_alarms = NAN,
                       .merge = NAN};
    frame_options reading = {0};
    job self = {.pixel_size = NAN};
    const option own[] = {
        {"sigma", OPTION_POSITIVE, &fit.sigma, "S", "the blur is a Gaussian of width S pixels"},
        {"cutoff", OPTION_WHOLE, &fit.cutoff, "K",
         "the blur is periodic and keeps frequencies up to K"},
        {"lambda", OPTION_NOT_NEGATIVE, &fit.lambda, "L",
         "write the minimiser for this penalty (default: from the noise, with a refit)"},
        {"background", OPTION_NUMBER, &fit.background, "B",
         "a constant under every pixel (default: a smooth one is fitted)"},
        {"background-spacing", OPTION_POSITIVE, &fit.spacing, "D",
         "pixels between the knots of a fitted background"},
        {"loss", OPTION_TEXT, &fit.loss, "NAME", "'squared' (the default) or 'poisson'"},
        {"offset", OPTION_NUMBER, &fit.offset, "O", "the camera's value for no light (default: 0)"},
        {"gain", OPTION_POSITIVE, &fit.gain, "G", "the camera's step for one photon (default: 1)"},
        {"read-noise", OPTION_NOT_NEGATIVE, &fit.read_noise, "R",
         "in photons (default: estimated)"},
        {"saturation", OPTION_NUMBER, &fit.saturation, "V",
         "mask pixels from this value up (default: detected)"},
        {"noise", OPTION_POSITIVE, &fit.noise, "S",
         "a pixel's standard deviation (default: estimated)"},
        {"false-alarms", OPTION_POSITIVE, &fit.false_alarms, "P",
         "the chance of any atom in a frame of pure noise (default: 0.01)"},
        {"merge", OPTION_NOT_NEGATIVE, &fit.merge, "D", "also merge all atoms within D pixels"},
        {"signed", OPTION_FLAG, &fit.is_signed, NULL, "masses may be negative"},
        {"pixel-size", OPTION_POSITIVE, &self.pixel_size, "NM", "add ThunderSTORM's columns"},
        {"frames", OPTION_TEXT, &reading.range, "A-B", "a part of a stack, counted from 1"},
        {"value", OPTION_TEXT, &reading.column, "COLUMN", "the table's column that is the signal"},
        {"image", OPTION_FLAG, &reading.image, NULL, "all the table's columns are pixels"}};
    const options common =
        options_parse(argc, argv,
                      "(--sigma S | --cutoff K) [OPTION...] INPUT\n"
                      "Finds point sources in a signal, an image or a stack: a TIFF or a table.",
                      LENGTH(own), own);
    fit_check_options(&fit);
    self.run = run_start(common);
    self.frames = frames_open(&common, &reading);
    self.problem = problem_new(&fit, &self.frames);
    self.unsolved_list = present(json_array());
    self.total =
        (verdict){.outcome = CPGD_OPTIMAL, .certificate = CPGD_CERTIFICATE_BOUNDED, .gap = NAN};
    solve_frames(&self);
    summarise(&self);
    problem_free(&self.problem);
    frames_close(&self.frames);
    return run_finish(&self.run, &self.total);
}

#include "deconvolve/summary.h"

#include "base/memory.h"

/* Past these numbers, unsolved frames are only counted. */
enum { MOST_COMPLAINTS = 10, MOST_LISTED = 1000 };

/* Shot noise explains a scatter of 1, and beyond this one the camera's figures are in doubt. */
static const double MOST_SCATTER = 1.3;

/* Noise alone makes this share of the rows misfits. The model is blamed for a count that is many
 * times as large, and that noise would seldom give. */
static const double CHANCE_OF_MISFIT = 3e-4, MANY_TIMES = 10, SELDOM = 0.01;

/* Sources that depart from the blur by more than this share are not of its shape. */
static const double MOST_BLUR_ERROR = 0.05;

/* Widths, wings and spreads that differ from a round Gaussian's by less are not worth a word. */
static const double NOTABLE = 0.02;

void digest_fill(digest *self, cpgd_job *job)
{
    double *doubtful = job_column(job, "doubtful");
    self->verdict.atoms = cpgd_job_row_count(job);
    for (size_t i = 0; i < self->verdict.atoms; i++)
        self->doubtful += doubtful[i] == 1;
    free(doubtful);
    for (size_t key = 0; key < LENGTH(self->figures); key++)
        self->figures[key] = cpgd_job_summary(job, (cpgd_summary)key);
}

summary summary_start(run *owner, const movie *source)
{
    summary self = {
        owner, source,
        .total = {.outcome = CPGD_OPTIMAL, .certificate = CPGD_CERTIFICATE_BOUNDED, .gap = NAN},
        .unsolved_list = present(json_array())};
    for (size_t key = 0; key < LENGTH(self.means); key++)
        self.means[key] = NAN;
    return self;
}

static void record_unsolved(summary *self, size_t frame, const char *reason)
{
    if (++self->unsolved <= MOST_COMPLAINTS && movie_is_stack(self->movie))
        complain("%s, frame %zu: %s", self->movie->frames.name, frame, reason);
    if (self->unsolved <= MOST_LISTED)
        json_array_append_new(self->unsolved_list,
                              json_pack("{sI ss}", "frame", (json_int_t)frame, "reason", reason));
}

/* A running mean keeps a figure that all frames share exactly as it is. */
static void add_figure(summary *self, size_t key, double value)
{
    double *mean = self->means + key;
    self->sums[key] += value;
    if (++self->counts[key] == 1)
        *mean = value;
    else if (isfinite(*mean))
        *mean += (value - *mean) / (double)self->counts[key];
}

void summary_add(summary *self, const digest *part)
{
    const verdict *own = &part->verdict;
    verdict *total = &self->total;
    self->done++;
    if (*part->failure.text) {
        record_unsolved(self, part->frame, part->failure.text);
        total->outcome = CPGD_RUNNING;
        return;
    }
    if (!outcome_is_solved(own->outcome))
        record_unsolved(self, part->frame, run_shortfall(self->run, own->outcome));
    if (total->outcome != CPGD_RUNNING && own->outcome > total->outcome)
        total->outcome = own->outcome;
    if (own->certificate < total->certificate)
        total->certificate = own->certificate;
    if (!*total->explanation)
        append(total->explanation, sizeof total->explanation, "%s", own->explanation);
    total->objective += own->objective;
    total->gap = fmax(total->gap, own->gap);
    total->atoms += own->atoms;
    self->doubtful += part->doubtful;
    for (size_t key = 0; key < LENGTH(part->figures); key++)
        if (!isnan(part->figures[key]))
            add_figure(self, key, part->figures[key]);
}

static size_t count_of(const summary *self, cpgd_summary key)
{
    return (size_t)self->sums[key];
}

static void note_pixels(const summary *self, cpgd_summary key, const char *kind, bool are_masked)
{
    const size_t count = count_of(self, key);
    if (count > 0 && are_masked)
        note("%s: masked %zu %s pixel%s", self->movie->frames.name, count, kind, plural(count));
    else if (count > 0)
        note("%s: %zu %s pixel%s may give false atoms; without --lambda such pixels are masked",
             self->movie->frames.name, count, kind, plural(count));
}

static void note_flaws(const summary *self)
{
    const movie *source = self->movie;
    const bool masks =
        !movie_has(source, CPGD_SETTING_LAMBDA) || movie_has(source, CPGD_SETTING_SATURATION);
    note_pixels(self, CPGD_SUMMARY_MISSING, "missing", true);
    note_pixels(self, CPGD_SUMMARY_SATURATED, "saturated", masks);
    if (count_of(self, CPGD_SUMMARY_SATURATED) > 0 && !movie_is_searched(source))
        note("%s: a source that saturates more than a few pixels may come out as several",
             source->frames.name);
    note_pixels(self, CPGD_SUMMARY_HOT, "hot or dead", masks);
    note_pixels(self, CPGD_SUMMARY_BLANK, "blank", true);
}

static void note_noise(const summary *self)
{
    const movie *source = self->movie;
    const double noise = self->means[CPGD_SUMMARY_NOISE];
    const double read_noise = self->means[CPGD_SUMMARY_READ_NOISE];
    const char *name = source->frames.name;
    const char *mean = self->counts[CPGD_SUMMARY_LAMBDA] > 1 ? " on average" : "";
    if (isfinite(read_noise) && !camera_has_read_noise(&source->camera))
        note("%s: the read noise is taken as %.3g photons%s", name, read_noise, mean);
    if (movie_is_poisson(source) && noise > MOST_SCATTER)
        note("%s: the scatter is %.3g times what the camera explains, and the errors allow for it; "
             "check --gain and --offset",
             name, noise);
    if (!movie_is_poisson(source) && isfinite(noise) && !movie_has(source, CPGD_SETTING_NOISE))
        note("%s: the noise is %.3g%s", name, noise, mean);
    if (isinf(noise))
        note("%s: too few pixels to estimate the noise; give --background and --noise, or --lambda",
             name);
}

static void note_learnt_blur(const summary *self)
{
    const double *of = self->means;
    const size_t witnesses = (size_t)of[CPGD_SUMMARY_WITNESSES];
    const char *unit = self->movie->frames.dimension == 2 ? "pixels" : "samples";
    char more[256] = "";
    if (witnesses == 0) {
        note("%s: no source showed the blur, so its sigma is taken as %.3g %s",
             self->movie->frames.name, of[CPGD_SUMMARY_SIGMA], unit);
        return;
    }
    if (fabs(of[CPGD_SUMMARY_SIGMA_X] / of[CPGD_SUMMARY_SIGMA_Y] - 1) > NOTABLE)
        append(more, sizeof more, " (%.3g along x, %.3g along y)", of[CPGD_SUMMARY_SIGMA_X],
               of[CPGD_SUMMARY_SIGMA_Y]);
    if (fabs(of[CPGD_SUMMARY_TILT]) > NOTABLE)
        append(more, sizeof more, ", a tilt of %.2f", of[CPGD_SUMMARY_TILT]);
    if (of[CPGD_SUMMARY_WINGS] > NOTABLE)
        append(more, sizeof more, ", %.0f%% of the light in wings", 100 * of[CPGD_SUMMARY_WINGS]);
    if (of[CPGD_SUMMARY_SIGMA_SPREAD] > NOTABLE)
        append(more, sizeof more, ", widths that vary by %.0f%%",
               100 * of[CPGD_SUMMARY_SIGMA_SPREAD]);
    note("%s: the blur, learnt from %zu source%s, has a sigma of %.3g %s%s",
         self->movie->frames.name, witnesses, plural(witnesses), of[CPGD_SUMMARY_SIGMA], unit,
         more);
}

/* The chance of m or more where e are expected is below e^m / m!. */
static bool has_many_misfits(const summary *self)
{
    const double misfits = self->sums[CPGD_SUMMARY_MISFITS];
    const double expected = CHANCE_OF_MISFIT * (double)self->total.atoms;
    return misfits > MANY_TIMES * expected &&
           misfits * log(expected) - lgamma(misfits + 1) < log(SELDOM);
}

/* Returns the report's `model_fits`. */
static json_t *judge_model(const summary *self)
{
    const char *name = self->movie->frames.name;
    const size_t rows = self->total.atoms, misfits = count_of(self, CPGD_SUMMARY_MISFITS);
    const double error = self->means[CPGD_SUMMARY_BLUR_ERROR];
    if (!self->counts[CPGD_SUMMARY_MISFITS] || rows == 0)
        return json_null();
    if (self->doubtful > 0)
        note("%s: %zu of %zu row%s marked doubtful", name, self->doubtful, rows, plural(rows));
    if (has_many_misfits(self))
        note("%s: the model does not fit the data: %zu of %zu row%s left more than noise", name,
             misfits, rows, plural(rows));
    if (error > MOST_BLUR_ERROR)
        note("%s: the model does not fit the data: the sources depart from the blur by %.0f%%",
             name, 100 * error);
    return json_boolean(!has_many_misfits(self) && !(error > MOST_BLUR_ERROR));
}

static void report_figures(const summary *self)
{
    static const struct {
        const char *name;
        cpgd_summary key;
    } means[] =
        {{"noise", CPGD_SUMMARY_NOISE},           {"read_noise", CPGD_SUMMARY_READ_NOISE},
         {"shot_noise", CPGD_SUMMARY_SHOT_NOISE}, {"threshold", CPGD_SUMMARY_THRESHOLD},
         {"sigma", CPGD_SUMMARY_SIGMA},           {"sigma_x", CPGD_SUMMARY_SIGMA_X},
         {"sigma_y", CPGD_SUMMARY_SIGMA_Y},       {"tilt", CPGD_SUMMARY_TILT},
         {"wings", CPGD_SUMMARY_WINGS},           {"sigma_spread", CPGD_SUMMARY_SIGMA_SPREAD},
         {"blur_error", CPGD_SUMMARY_BLUR_ERROR}},
      sums[] = {{"masked", CPGD_SUMMARY_MISSING},
                {"saturated", CPGD_SUMMARY_SATURATED},
                {"hot", CPGD_SUMMARY_HOT},
                {"blank", CPGD_SUMMARY_BLANK}};
    for (size_t i = 0; i < LENGTH(means); i++)
        report_number(self->run, means[i].name, self->means[means[i].key]);
    for (size_t i = 0; i < LENGTH(sums); i++)
        report_count(self->run, sums[i].name, count_of(self, sums[i].key));
    report_number(self->run, "background", self->movie->given.of[CPGD_SETTING_BACKGROUND]);
}

/* Without a search these counts are unknown, which is not the same as none. */
static void report_search(const summary *self, json_t *model_fits)
{
    const double counts[] = {self->means[CPGD_SUMMARY_WITNESSES], self->sums[CPGD_SUMMARY_MISFITS],
                             (double)self->doubtful};
    const char *const names[] = {"witnesses", "misfits", "doubtful"};
    for (size_t i = 0; i < LENGTH(names); i++)
        json_object_set_new(self->run->report, names[i],
                            self->counts[CPGD_SUMMARY_WITNESSES]
                                ? json_integer((json_int_t)counts[i])
                                : json_null());
    json_object_set_new(self->run->report, "model_fits", model_fits);
}

static void tell_shortfall(summary *self)
{
    const frames *grid = &self->movie->frames;
    if (self->unsolved > 0 && movie_is_stack(self->movie))
        complain("%zu of %zu frames were not solved", self->unsolved, self->done);
    if (self->done < frames_count(grid)) {
        self->total.outcome = run_interruption(self->run);
        complain("%zu frame%s done; --frames %zu-%zu does the rest", self->done, plural(self->done),
                 grid->range.first + self->done, grid->range.last);
    }
    report_count(self->run, "frames", self->done);
    report_count(self->run, "unsolved", self->unsolved);
    json_object_set_new(self->run->report, "unsolved_frames", self->unsolved_list);
}

verdict summary_finish(summary *self)
{
    const movie *source = self->movie;
    note_flaws(self);
    note_noise(self);
    if (!isnan(source->pixel_size) && !movie_has_photons(source))
        note("%s: intensities are in the camera's units; --gain gives the photons that Picasso "
             "needs",
             source->frames.name);
    if (self->counts[CPGD_SUMMARY_WITNESSES] && !source->psf &&
        !movie_has(source, CPGD_SETTING_HOLD_SIGMA))
        note_learnt_blur(self);
    report_figures(self);
    report_search(self, judge_model(self));
    tell_shortfall(self);
    self->total.lambda = movie_has(source, CPGD_SETTING_LAMBDA)
                             ? source->given.of[CPGD_SETTING_LAMBDA]
                             : self->means[CPGD_SUMMARY_LAMBDA];
    if (isnan(self->total.gap))
        self->total.certificate = CPGD_CERTIFICATE_NONE;
    return self->total;
}

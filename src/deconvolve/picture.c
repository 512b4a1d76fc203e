#include "deconvolve/picture.h"

#include "base/memory.h"
#include "deconvolve/evidence.h"
#include "plot/plot.h"

#include <math.h>
#include <string.h>

/* In pixels, to fit a page. Panels stand in one row or column from the first ratio of sides on, and
 * are stretched past the second. */
enum { WIDEST = 900, SIGNAL_HEIGHT = 180, SQUARE_SIDE = 400, OBLONG = 2, MOST_ASPECT = 8 };

/* Values are in the units of the file, or in photons, with the background. Positions are those of
 * the whole frame. */
typedef struct scene {
    size_t area, atoms;
    double *data, *fit, *residual;
    double *x, *y, *mass, *doubtful;
    evidence evidence;
} scene;

/* A job that was stopped before its first fit has no data to give, so the file's `pixels` serve. */
static scene scene_of(const movie *self, const double *pixels, cpgd_job *job)
{
    scene view = {.area = frames_area(&self->frames),
                  .atoms = cpgd_job_row_count(job),
                  .data = job_part(job, CPGD_ANSWER_DATA),
                  .fit = job_part(job, CPGD_ANSWER_FIT),
                  .residual = allocate(frames_area(&self->frames), sizeof(double)),
                  .x = job_column(job, "x"),
                  .y = job_column(job, "y"),
                  .mass = job_column(job, "mass"),
                  .doubtful = job_column(job, "doubtful"),
                  .evidence = evidence_of(self, job)};
    if (isinf(plot_range_of(view.area, view.data).low))
        memcpy(view.data, pixels, view.area * sizeof *pixels);
    for (size_t k = 0; k < view.area; k++)
        view.residual[k] = view.data[k] - view.fit[k];
    for (size_t i = 0; i < view.atoms; i++) {
        view.x[i] += frames_left(&self->frames);
        view.y[i] += frames_top(&self->frames);
    }
    return view;
}

/* Marks the doubtful atoms at these `heights`. It has no label if there are none. */
static plot_series doubts_of(const scene *view, const double *heights)
{
    plot_series marks = {PLOT_RINGS, view->atoms, view->x, view->doubtful, .colour = PLOT_BLACK};
    for (size_t i = 0; i < view->atoms; i++) {
        marks.label = view->doubtful[i] == 1 ? "doubtful" : marks.label;
        view->doubtful[i] = view->doubtful[i] == 1 ? heights[i] : NAN;
    }
    return marks;
}

/* Of `count` equal parts of the axis. */
static double *middles_of(plot_axis axis, size_t count)
{
    double *middles = allocate(count, sizeof *middles);
    for (size_t k = 0; k < count; k++)
        middles[k] = axis.low + ((double)k + 0.5) * (axis.high - axis.low) / (double)count;
    return middles;
}

static void draw_signal(FILE *stream, plot_figure figure, const movie *self, const scene *view,
                        const double *background)
{
    const evidence *proof = &view->evidence;
    const bool is_score = proof->is_score;
    const double ends[] = {frames_left(&self->frames),
                           frames_left(&self->frames) + (double)view->area};
    const plot_axis x = {.label = "x (samples)", .low = ends[0], .high = ends[1]};
    double *centres = middles_of(x, view->area), *nodes = middles_of(x, proof->nodes[0]);
    double *contacts = allocate(view->atoms, sizeof *contacts);
    for (size_t i = 0; i < view->atoms; i++)
        contacts[i] = is_score ? NAN : view->mass[i] < 0 ? proof->high : proof->low;
    const double lows[] = {proof->low, proof->low}, highs[] = {proof->high, proof->high};
    const plot_series fit[] = {
        {PLOT_POINTS, view->area, centres, view->data, .label = "data", .colour = PLOT_GREY},
        {PLOT_LINE, view->area, centres, view->fit, .label = "fit", .colour = PLOT_BLUE},
        {PLOT_DASHES, view->area, centres, background, .label = "background", .colour = PLOT_RED}};
    const plot_series left[] = {
        {PLOT_POINTS, view->area, centres, view->residual, .colour = PLOT_GREY},
        {PLOT_DASHES, 2, ends, (double[]){0, 0}, .colour = PLOT_BLACK}};
    const plot_series atoms[] = {{PLOT_STEMS, view->atoms, view->x, view->mass, .colour = PLOT_RED},
                                 doubts_of(view, view->mass)};
    const plot_series certificate[] = {
        {PLOT_LINE, proof->nodes[0], nodes, proof->values, .colour = PLOT_GREEN},
        {PLOT_POINTS, view->atoms, view->x, contacts, .label = is_score ? NULL : "atoms",
         .colour = PLOT_RED},
        {PLOT_DASHES, 2, ends, is_score ? highs : lows,
         .label = is_score ? "threshold" : "bound at the optimum", .colour = PLOT_BLACK},
        {PLOT_DASHES, 2, ends, is_score ? lows : highs, .colour = PLOT_BLACK}};
    const plot_panel panels[] = {
        {"Data and fit", x, {.label = "value"}, .count = LENGTH(fit), .series = fit},
        {"Residuals", x, {.label = "data − fit"}, .count = LENGTH(left), .series = left},
        {"Atoms", x, {.label = "mass"}, .count = LENGTH(atoms), .series = atoms},
        {is_score ? "Score of a further source" : "Certificate",
         x,
         {.label = proof->name},
         .count = LENGTH(certificate) - !self->is_signed,
         .series = certificate}};
    plot_write(stream, &(plot_figure){figure.title, figure.subtitle, 1, WIDEST, SIGNAL_HEIGHT},
               LENGTH(panels), panels);
    free(centres);
    free(nodes);
    free(contacts);
}

/* The colours of scores end at the threshold. J' is below zero only if the solve stopped short. */
static plot_map map_of(const evidence *proof)
{
    plot_map map = {proof->nodes[0], proof->nodes[1], proof->values, .smooth = !proof->is_score};
    map.palette = proof->is_score ? PLOT_DIVERGING : PLOT_SEQUENTIAL;
    if (proof->high > 0) {
        const double least = plot_range_of(map.rows * map.columns, map.values).low;
        map.low = proof->is_score ? proof->low : fmin(least, proof->low);
        map.high = proof->high;
    }
    return map;
}

static void draw_image(FILE *stream, plot_figure figure, const movie *self, const scene *view)
{
    const size_t rows = self->frames.shape[0], columns = self->frames.shape[1];
    const plot_range seen = plot_range_of(view->area, view->data),
                     fitted = plot_range_of(view->area, view->fit),
                     left = plot_range_of(view->area, view->residual);
    const double low = fmin(seen.low, fitted.low), high = fmax(seen.high, fitted.high);
    const double worst = fmax(fmax(-left.low, left.high), 0);
    const plot_map data = {rows, columns, view->data, PLOT_GREYS, low, high, false};
    const plot_map fit = {rows, columns, view->fit, PLOT_GREYS, low, high, false};
    const plot_map residual = {rows, columns, view->residual, PLOT_DIVERGING, -worst, worst, false};
    const plot_map proof = map_of(&view->evidence);
    const plot_series plain = {
        PLOT_POINTS, view->atoms,      view->x,
        view->y,     .label = "atoms", .colour = view->evidence.is_score ? PLOT_BLACK : PLOT_RED};
    const plot_series sized = {PLOT_RINGS, view->atoms,          view->x,     view->y,
                               view->mass, "atoms (area: mass)", PLOT_ORANGE, false};
    const plot_series doubts = doubts_of(view, view->y);
    const double x0 = frames_left(&self->frames), y0 = frames_top(&self->frames);
    const plot_axis x = {"x (pixels)", x0, x0 + (double)columns, false};
    const plot_axis y = {"y (pixels)", y0 + (double)rows, y0, false}; /* downwards */
    char certificate[80] = "";
    if (!view->evidence.is_score)
        append(certificate, sizeof certificate, "Certificate %s", view->evidence.name);
    else if (isfinite(view->evidence.high))
        append(certificate, sizeof certificate, "Scores up to the threshold, %.2f",
               view->evidence.high);
    else
        append(certificate, sizeof certificate, "Scores");
    const plot_panel panels[] = {{"Data", x, y, &data, 0, NULL},
                                 {"Fit", x, y, &fit, 1, &sized},
                                 {"Data − fit", x, y, &residual, 1, &doubts},
                                 {certificate, x, y, &proof, 1, &plain}};
    const double aspect = fmin(fmax((double)columns / (double)rows, 1. / MOST_ASPECT), MOST_ASPECT);
    figure.columns = aspect > OBLONG ? 1 : aspect < 1. / OBLONG ? 4 : 2;
    figure.width = fmin(SQUARE_SIDE * sqrt(aspect), WIDEST);
    figure.height = figure.width / aspect;
    plot_write(stream, &figure, LENGTH(panels), panels);
}

static void describe(char *text, size_t size, const movie *self, cpgd_job *job,
                     const verdict *result)
{
    const double sigma = cpgd_job_summary(job, CPGD_SUMMARY_SIGMA);
    const bool is_searched = movie_is_searched(self);
    append(text, size, "%zu atom%s", result->atoms, plural(result->atoms));
    if (!is_searched)
        append(text, size, " at λ = %.4g", result->lambda);
    else if (isfinite(sigma))
        append(text, size, " under a blur of σ = %.3g", sigma);
    append(text, size, ": %s", cpgd_outcome_name(result->outcome));
    if (!is_searched && isfinite(result->gap))
        append(text, size, ", with a gap of %.2g", result->gap);
}

void picture_draw(FILE *stream, const movie *self, const double *pixels, cpgd_job *job,
                  const verdict *result, size_t frame)
{
    const char *slash = strrchr(self->frames.name, '/');
    char title[320] = "", subtitle[160] = "";
    append(title, sizeof title, "%s", slash ? slash + 1 : self->frames.name);
    if (self->frames.total > 1)
        append(title, sizeof title, ", frame %zu", frame);
    describe(subtitle, sizeof subtitle, self, job, result);
    const scene view = scene_of(self, pixels, job);
    const plot_figure figure = {.title = title, .subtitle = subtitle};
    double *background = self->frames.dimension == 1 ? job_part(job, CPGD_ANSWER_BACKGROUND) : NULL;
    if (background)
        draw_signal(stream, figure, self, &view, background);
    else
        draw_image(stream, figure, self, &view);
    double *all[] = {view.data, view.fit,      view.residual,        view.x,    view.y,
                     view.mass, view.doubtful, view.evidence.values, background};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i]);
}

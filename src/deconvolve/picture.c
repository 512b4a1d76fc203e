#include "deconvolve/picture.h"

#include "base/memory.h"
#include "plot/plot.h"

#include <math.h>
#include <string.h>

/* J' is drawn at this many points for each width of the blur, within these bounds for an axis. */
enum { NODES_FOR_EACH_WIDTH = 6, LEAST_NODES = 256, MOST_IMAGE_NODES = 768, MOST_NODES = 1 << 18 };
enum { LEAST_SIGNAL_NODES = 2048, WIDTHS_IN_A_WAVE = 4 }; /* the latter of the cutoff frequency */
/* In pixels, to fit a page. Panels stand in one row or column from the first ratio of sides on, and
 * are stretched past the second. */
enum { WIDEST = 900, SIGNAL_HEIGHT = 180, SQUARE_SIDE = 400, OBLONG = 2, MOST_ASPECT = 8 };

/* Everything is in the units of the file, or in photons under the Poisson loss, with the
 * background. */
typedef struct scene {
    size_t area, atoms, nodes[2];
    double *data, *fit, *residual;
    double *x, *y, *mass;
    double *points, *variation; /* J' / lambda on a grid of `nodes` */
    const char *variation_name;
    double ceiling; /* of J' / lambda, which it reaches at negative atoms */
} scene;

static size_t node_count(const movie *self, size_t axis)
{
    const double length = (double)self->frames.shape[axis];
    const double widths =
        isnan(self->cutoff) ? length / self->sigma : WIDTHS_IN_A_WAVE * self->cutoff;
    const bool image = self->frames.dimension == 2;
    return (size_t)fmin(
        fmax(NODES_FOR_EACH_WIDTH * widths, image ? LEAST_NODES : LEAST_SIGNAL_NODES),
        image ? MOST_IMAGE_NODES : MOST_NODES);
}

static void sample_variation(scene *view, const movie *self, cpgd_solver *solver)
{
    const size_t dimension = self->frames.dimension == 2 ? 2 : 1;
    view->nodes[0] = node_count(self, 0);
    view->nodes[1] = dimension == 2 ? node_count(self, 1) : 1;
    const size_t count = view->nodes[0] * view->nodes[1];
    view->points = allocate(count * dimension, sizeof(double));
    view->variation = allocate(count, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const size_t node[] = {i / view->nodes[1], i % view->nodes[1]};
        for (size_t axis = 0; axis < dimension; axis++)
            view->points[i * dimension + axis] = ((double)node[axis] + 0.5) *
                                                 (double)self->frames.shape[axis] /
                                                 (double)view->nodes[axis];
    }
    /* A row at a time, so that the model's workspace stays small. */
    for (size_t i = 0; i < count; i += MOST_IMAGE_NODES)
        require(cpgd_first_variation(solver,
                                     count - i < MOST_IMAGE_NODES ? count - i : MOST_IMAGE_NODES,
                                     view->points + i * dimension, view->variation + i, NULL));
    const double lambda = cpgd_lambda(solver);
    for (size_t i = 0; lambda > 0 && i < count; i++)
        view->variation[i] /= lambda;
    view->variation_name = lambda > 0 ? "J′ / λ" : "J′";
    view->ceiling = lambda > 0 ? 2 : 0;
}

static scene scene_of(const movie *self, cpgd_job *job)
{
    scene view = {.area = frames_area(&self->frames),
                  .atoms = cpgd_job_row_count(job),
                  .data = job_part(job, CPGD_ANSWER_DATA),
                  .fit = job_part(job, CPGD_ANSWER_FIT),
                  .residual = allocate(frames_area(&self->frames), sizeof(double)),
                  .x = job_column(job, "x"),
                  .y = job_column(job, "y"),
                  .mass = job_column(job, "mass")};
    for (size_t k = 0; k < view.area; k++)
        view.residual[k] = view.data[k] - view.fit[k];
    sample_variation(&view, self, cpgd_job_solver(job));
    return view;
}

static void draw_signal(FILE *stream, plot_figure figure, const movie *self, const scene *view)
{
    double *centres = allocate(view->area + view->atoms, sizeof(double));
    double *contacts = centres + view->area;
    for (size_t k = 0; k < view->area; k++)
        centres[k] = (double)k + 0.5;
    for (size_t i = 0; i < view->atoms; i++)
        contacts[i] = view->mass[i] < 0 ? view->ceiling : 0;
    const double ends[] = {0, (double)view->area}, zeros[] = {0, 0};
    const double ceilings[] = {view->ceiling, view->ceiling};
    const plot_axis x = {.label = "x (samples)", .low = ends[0], .high = ends[1]};
    const plot_series fit[] = {
        {PLOT_POINTS, view->area, centres, view->data, .label = "data", .colour = PLOT_GREY},
        {PLOT_LINE, view->area, centres, view->fit, .label = "fit", .colour = PLOT_BLUE}};
    const plot_series atoms = {PLOT_STEMS, view->atoms, view->x, view->mass, .colour = PLOT_RED};
    const plot_series certificate[] = {
        {PLOT_LINE, view->nodes[0], view->points, view->variation, .colour = PLOT_GREEN},
        {PLOT_POINTS, view->atoms, view->x, contacts, .label = "atoms", .colour = PLOT_RED},
        {PLOT_DASHES, 2, ends, zeros, .label = "bound at the optimum", .colour = PLOT_BLACK},
        {PLOT_DASHES, 2, ends, ceilings, .colour = PLOT_BLACK}};
    const plot_panel panels[] = {
        {"Data and fit", x, {.label = "value"}, .count = LENGTH(fit), .series = fit},
        {"Atoms", x, {.label = "mass"}, .count = 1, .series = &atoms},
        {"Certificate",
         x,
         {.label = view->variation_name},
         .count = LENGTH(certificate) - !self->is_signed,
         .series = certificate}};
    plot_write(stream, &(plot_figure){figure.title, figure.subtitle, 1, WIDEST, SIGNAL_HEIGHT},
               LENGTH(panels), panels);
    free(centres);
}

static void draw_image(FILE *stream, plot_figure figure, const movie *self, const scene *view)
{
    const size_t rows = self->frames.shape[0], columns = self->frames.shape[1];
    const plot_range seen = plot_range_of(view->area, view->data),
                     fitted = plot_range_of(view->area, view->fit),
                     left = plot_range_of(view->area, view->residual);
    const double low = fmin(seen.low, fitted.low), high = fmax(seen.high, fitted.high);
    const double worst = fmax(fmax(-left.low, left.high), 0);
    const size_t *nodes = view->nodes; /* J' is below zero there only if the solve stopped short */
    const double deepest =
        view->ceiling > 0 ? fmin(plot_range_of(nodes[0] * nodes[1], view->variation).low, 0) : 0;
    const plot_map data = {rows, columns, view->data, PLOT_GREYS, low, high, false};
    const plot_map fit = {rows, columns, view->fit, PLOT_GREYS, low, high, false};
    const plot_map residual = {rows, columns, view->residual, PLOT_DIVERGING, -worst, worst, false};
    const plot_map variation = {nodes[0],      nodes[1], view->variation, PLOT_SEQUENTIAL, deepest,
                                view->ceiling, true};
    const plot_series plain = {PLOT_POINTS, view->atoms, view->x,  view->y,
                               NULL,        "atoms",     PLOT_RED, false};
    const plot_series sized = {PLOT_RINGS, view->atoms,          view->x,     view->y,
                               view->mass, "atoms (area: mass)", PLOT_ORANGE, false};
    const plot_axis x = {.label = "x (pixels)", .high = (double)columns};
    const plot_axis y = {.label = "y (pixels)", .low = (double)rows}; /* downwards */
    char certificate[64] = "";
    append(certificate, sizeof certificate, "Certificate %s", view->variation_name);
    const plot_panel panels[] = {{"Data", x, y, &data, 0, NULL},
                                 {"Fit", x, y, &fit, 1, &sized},
                                 {"Data − fit", x, y, &residual, 0, NULL},
                                 {certificate, x, y, &variation, 1, &plain}};
    const double aspect = fmin(fmax((double)columns / (double)rows, 1. / MOST_ASPECT), MOST_ASPECT);
    figure.columns = aspect > OBLONG ? 1 : aspect < 1. / OBLONG ? 4 : 2;
    figure.width = fmin(SQUARE_SIDE * sqrt(aspect), WIDEST);
    figure.height = figure.width / aspect;
    plot_write(stream, &figure, LENGTH(panels), panels);
}

void picture_draw(FILE *stream, const movie *self, cpgd_job *job, const verdict *result,
                  size_t frame)
{
    const char *slash = strrchr(self->frames.name, '/');
    char title[320] = "", subtitle[160] = "";
    append(title, sizeof title, "%s", slash ? slash + 1 : self->frames.name);
    if (self->frames.range.last > 1)
        append(title, sizeof title, ", frame %zu", frame);
    append(subtitle, sizeof subtitle, "%zu atom%s at λ = %.4g: %s", result->atoms,
           plural(result->atoms), result->lambda, cpgd_outcome_name(result->outcome));
    if (isfinite(result->gap))
        append(subtitle, sizeof subtitle, ", with a gap of %.2g", result->gap);
    const scene view = scene_of(self, job);
    const plot_figure figure = {.title = title, .subtitle = subtitle};
    (self->frames.dimension == 1 ? draw_signal : draw_image)(stream, figure, self, &view);
    double *all[] = {view.data, view.fit,  view.residual, view.x,
                     view.y,    view.mass, view.points,   view.variation};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i]);
}

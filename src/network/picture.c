#include "network/examples.h"

#include "base/memory.h"
#include "plot/plot.h"

#include <math.h>
#include <string.h>

/* As many units as the axis can label, and points enough between two for a smooth curve. */
enum { TOURED_UNITS = 8, LEG = 40, TOUR = LEG * TOURED_UNITS + 1 };

typedef struct ranked {
    double mass;
    const double *weights;
} ranked;

static int heavier_first(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    const int order = (fabs(x->mass) < fabs(y->mass)) - (fabs(x->mass) > fabs(y->mass));
    return order ? order : (x->weights > y->weights) - (x->weights < y->weights);
}

/* J' lives in too many dimensions to draw, so it is followed from unit to unit and back. */
typedef struct tour {
    size_t length, stops;
    double places[TOUR], values[TOUR];
    double stop_values[TOURED_UNITS];
} tour;

static void take_tour(cpgd_solver *solver, const network_file *model, const ranked *units, tour *t)
{
    const size_t width = model->inputs + 1;
    const double lambda = cpgd_lambda(solver);
    t->stops = model->units < TOURED_UNITS ? model->units : TOURED_UNITS;
    t->length = t->stops ? LEG * t->stops + 1 : 0;
    double *points = allocate(t->length, width * sizeof *points);
    for (size_t k = 0; k < t->length; k++) {
        const double *from = units[k / LEG % t->stops].weights;
        const double *to = units[(k / LEG + 1) % t->stops].weights;
        double *point = points + k * width, norm = 0;
        for (size_t c = 0; c < width; c++) {
            point[c] = from[c] + (to[c] - from[c]) * (double)(k % LEG) / LEG;
            norm = hypot(norm, point[c]);
        }
        for (size_t c = 0; c < width && model->activation == CPGD_RELU; c++)
            point[c] = norm > 0 ? point[c] / norm : from[c];
        t->places[k] = 1 + (double)k / LEG;
    }
    require(cpgd_first_variation(solver, t->length, points, t->values, NULL));
    for (size_t k = 0; k < t->length; k++)
        t->values[k] = 1 - t->values[k] / lambda;
    for (size_t i = 0; i < t->stops; i++)
        t->stop_values[i] = t->values[i * LEG];
    free(points);
}

/* A line of points for each class, as many as the colours tell apart, and one more for the rest. */
enum { NAMED_CLASSES = PLOT_GREY };

typedef struct fit_panel {
    plot_panel panel;
    plot_series series[NAMED_CLASSES + 1];
    double ends[2];
    double *values; /* owned */
} fit_panel;

static void fit_of_one_output(const examples *data, const char *target, fit_panel *out)
{
    const plot_range fitted = plot_range_of(data->rows, out->values);
    out->ends[0] = fitted.low;
    out->ends[1] = fitted.high;
    out->series[0] = (plot_series){PLOT_POINTS, data->rows,      out->values,
                                   data->y,     .label = "rows", .faint = true};
    out->series[1] =
        (plot_series){PLOT_DASHES, 2, out->ends, out->ends, .label = "fit", .colour = PLOT_RED};
    out->panel = (plot_panel){"Data and fit", {.label = "prediction"}, {.label = target}, NULL, 2,
                              out->series};
}

/* The values are at first the probabilities. Each row lies at that of its own class, on the line of
 * that class. */
static void fit_of_classes(const network_file *model, const examples *data, fit_panel *out)
{
    const size_t classes = model->class_count;
    const size_t count = classes <= NAMED_CLASSES + 1 ? classes : NAMED_CLASSES + 1;
    double *places = allocate(data->rows, 2 * sizeof *places), *lines = places + data->rows;
    for (size_t c = 0, next = 0; c < classes; c++) {
        const size_t s = c < count ? c : count - 1;
        if (s == c)
            out->series[s] = (plot_series){PLOT_POINTS,
                                           0,
                                           places + next,
                                           lines + next,
                                           .label = model->classes[c],
                                           .colour = (unsigned)s,
                                           .faint = true};
        else
            out->series[s].label = "others";
        for (size_t row = 0; row < data->rows; row++)
            if (data->y[row] == (double)c) {
                places[next] = out->values[row * classes + c];
                lines[next++] = (double)c + 1;
                out->series[s].count++;
            }
    }
    free(out->values);
    out->values = places;
    out->panel =
        (plot_panel){"Data and fit",
                     {"probability of the row's own class", -0.02, 1.02, false},
                     {"class, by its place in the list", (double)classes + 0.5, 0.5, false},
                     NULL,
                     count,
                     out->series};
}

static void draw_fit(const cpgd_predictor *predictor, const network_file *model,
                     const examples *data, fit_panel *out)
{
    const char *target = model->target ? model->target : "target";
    out->values = allocate(data->rows, network_outputs(model) * sizeof *out->values);
    require(cpgd_predict(predictor, data->rows, data->x, out->values));
    if (network_outputs(model) == 1)
        fit_of_one_output(data, target, out);
    else
        fit_of_classes(model, data, out);
}

/* A unit with several outputs has their norm. */
static double mass_of(const network_file *model, size_t unit)
{
    const size_t outputs = network_outputs(model);
    double mass = model->masses[unit * outputs];
    for (size_t c = 1; c < outputs; c++)
        mass = hypot(mass, model->masses[unit * outputs + c]);
    return mass;
}

void draw_network(FILE *stream, cpgd_learner *learner, const cpgd_predictor *predictor,
                  const network_file *model, const examples *data)
{
    cpgd_solver *solver = cpgd_learner_solver(learner);
    const size_t m = model->units;
    double *ranks = allocate(2 * m, sizeof *ranks), *masses = ranks + m;
    fit_panel fit;
    draw_fit(predictor, model, data, &fit);
    ranked *units = allocate(m, sizeof *units);
    for (size_t i = 0; i < m; i++)
        units[i] = (ranked){mass_of(model, i), model->weights + i * (model->inputs + 1)};
    qsort(units, m, sizeof *units, heavier_first);
    for (size_t i = 0; i < m; i++) {
        ranks[i] = (double)i + 1;
        masses[i] = units[i].mass;
    }
    tour t;
    take_tour(solver, model, units, &t);
    const size_t tried = cpgd_learner_path_length(learner);
    double *lambdas = allocate(2 * tried, sizeof *lambdas), *losses = lambdas + tried;
    require(cpgd_learner_path(learner, tried, lambdas, losses));
    const double lambda = cpgd_lambda(solver), loss = plot_range_of(tried, losses).low;

    const size_t bounds = network_outputs(model) == 1 ? 5 : 2; /* a norm has no negative side */
    const double last = (double)t.stops + 1;
    const plot_series series[] = {
        {PLOT_STEMS, m, ranks, masses, .colour = PLOT_RED},
        {PLOT_DASHES, bounds, (double[]){1, last, NAN, 1, last}, (double[]){1, 1, NAN, -1, -1},
         .label = "J′ = 0", .colour = PLOT_GREY},
        {PLOT_LINE, t.length, t.places, t.values, .colour = PLOT_BLUE},
        {PLOT_RINGS, t.stops, ranks, t.stop_values, .label = "units", .colour = PLOT_RED},
        {PLOT_LINE, tried, lambdas, losses, .colour = PLOT_BLUE},
        {PLOT_RINGS, 1, &lambda, &loss, .label = "chosen", .colour = PLOT_RED}};
    const plot_axis rank = {"unit, heaviest first", 0, (double)m + 1, false};
    const plot_axis size = {.label = "1 − J′ / λ"}, penalty = {.label = "λ", .log = true};
    const plot_panel panels[] = {
        fit.panel,
        {"Hidden units", rank, {.label = "mass"}, NULL, 1, series},
        {"Certificate, on a tour of the heaviest units",
         {.label = "unit"},
         size,
         NULL,
         3,
         series + 1},
        {"Choice of λ", penalty, {.label = "mean loss on a held-out row"}, NULL, 2, series + 4}};
    char subtitle[128] = "";
    append(subtitle, sizeof subtitle, "%zu row%s, %zu input%s, %zu %s unit%s, λ = %.4g", data->rows,
           plural(data->rows), model->inputs, plural(model->inputs), m,
           ACTIVATIONS[model->activation], plural(m), lambda);
    plot_write(stream, &(plot_figure){"Network with one hidden layer", subtitle, .columns = 2},
               tried ? 4 : 3, panels);
    free(lambdas);
    free(units);
    free(ranks);
    free(fit.values);
}

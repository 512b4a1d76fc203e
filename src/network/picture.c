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

void draw_network(FILE *stream, cpgd_learner *learner, const cpgd_predictor *predictor,
                  const network_file *model, const examples *data)
{
    cpgd_solver *solver = cpgd_learner_solver(learner);
    const size_t m = model->units;
    double *fit = allocate(data->rows + 2 * m, sizeof *fit), *ranks = fit + data->rows;
    double *masses = ranks + m;
    require(cpgd_predict(predictor, data->rows, data->x, fit));
    const plot_range fitted = plot_range_of(data->rows, fit);
    const double ends[] = {fitted.low, fitted.high};
    ranked *units = allocate(m, sizeof *units);
    for (size_t i = 0; i < m; i++)
        units[i] = (ranked){model->masses[i], model->weights + i * (model->inputs + 1)};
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

    const double last = (double)t.stops + 1;
    const plot_series series[] = {
        {PLOT_POINTS, data->rows, fit, data->y, .label = "rows", .faint = true},
        {PLOT_DASHES, 2, ends, ends, .label = "fit", .colour = PLOT_RED},
        {PLOT_STEMS, m, ranks, masses, .colour = PLOT_RED},
        {PLOT_DASHES, 5, (double[]){1, last, NAN, 1, last}, (double[]){1, 1, NAN, -1, -1},
         .label = "J′ = 0", .colour = PLOT_GREY},
        {PLOT_LINE, t.length, t.places, t.values, .colour = PLOT_BLUE},
        {PLOT_RINGS, t.stops, ranks, t.stop_values, .label = "units", .colour = PLOT_RED},
        {PLOT_LINE, tried, lambdas, losses, .colour = PLOT_BLUE},
        {PLOT_RINGS, 1, &lambda, &loss, .label = "chosen", .colour = PLOT_RED}};
    const plot_axis target = {.label = model->target ? model->target : "target"};
    const plot_axis rank = {"unit, heaviest first", 0, (double)m + 1, false};
    const plot_axis size = {.label = "1 − J′ / λ"}, penalty = {.label = "λ", .log = true};
    const plot_panel panels[] = {
        {"Data and fit", {.label = "prediction"}, target, NULL, 2, series},
        {"Hidden units", rank, {.label = "mass"}, NULL, 1, series + 2},
        {"Certificate, on a tour of the heaviest units",
         {.label = "unit"},
         size,
         NULL,
         3,
         series + 3},
        {"Choice of λ", penalty, {.label = "mean loss on a held-out row"}, NULL, 2, series + 6}};
    char subtitle[128] = "";
    append(subtitle, sizeof subtitle, "%zu row%s, %zu input%s, %zu %s unit%s, λ = %.4g", data->rows,
           plural(data->rows), model->inputs, plural(model->inputs), m,
           ACTIVATIONS[model->activation], plural(m), lambda);
    plot_write(stream, &(plot_figure){"Network with one hidden layer", subtitle, .columns = 2},
               tried ? 4 : 3, panels);
    free(lambdas);
    free(units);
    free(fit);
}

#include "base/memory.h"
#include "plot/plot.h"
#include "spectrum/series.h"

#include <math.h>
#include <string.h>

#define TURN (2 * M_PI)
enum { CURVE = 2000, PARTS = 900, CYCLE = 200, MOST_CYCLES = 60, MOST_HARMONICS = 12 };

/* The model as functions of the time since the start. */
typedef struct canvas {
    const series *data;
    const findings *found;
    double start, span;
    bool *is_harmonic; /* of the strongest line, which is one itself */
} canvas;

static double wave(const double *line, double frequency, double time)
{
    return line[CPGD_LINE_AMPLITUDE] * cos(TURN * frequency * time + line[CPGD_LINE_PHASE]);
}

static double lines_at(const canvas *self, double time, bool harmonics_only)
{
    double sum = 0;
    for (size_t i = 0; i < self->found->count; i++)
        if (!harmonics_only || self->is_harmonic[i])
            sum += wave(self->found->lines[i], self->found->lines[i][CPGD_LINE_FREQUENCY], time);
    return sum;
}

/* With the first group's offset, to which the others' values are shifted. */
static double baseline_at(const canvas *self, double time)
{
    const double *trend = self->found->coefficients + self->data->group_count;
    double sum = 0;
    for (size_t power = self->found->degree; power > 0; power--)
        sum = (sum + trend[power - 1]) * (2 * time / self->span - 1);
    return sum + self->found->coefficients[0];
}

/* A table's title for a column has quotes around a name, and is otherwise a number. */
static column_title label_of(column_title title, const char *otherwise)
{
    column_title label = {""};
    if (*title.text == '\'')
        append(label.text, sizeof label.text, "%.*s", (int)strlen(title.text) - 2, title.text + 1);
    else
        append(label.text, sizeof label.text, "%s", otherwise);
    return label;
}

typedef struct points {
    double *x, *y;
} points;

static points points_new(size_t count)
{
    double *both = allocate(2 * count, sizeof *both);
    return (points){both, both + count};
}

/* Too many cycles would be a blot, and then the fit is drawn at the samples. */
static size_t trace_fit(const canvas *self, double origin, points *seen, points *fit,
                        plot_mark *mark)
{
    const series *data = self->data;
    const findings *found = self->found;
    double fastest = 0;
    for (size_t i = 0; i < found->count; i++)
        fastest = fmax(fastest, found->lines[i][CPGD_LINE_FREQUENCY]);
    *mark = fastest * self->span <= MOST_CYCLES ? PLOT_LINE : PLOT_POINTS;
    *seen = points_new(data->count);
    *fit = points_new(*mark == PLOT_LINE ? CURVE : data->count);
    for (size_t row = 0; row < data->count; row++) {
        const double shift = found->coefficients[0] - found->coefficients[series_group(data, row)];
        seen->x[row] = data->roles[TIME].values[row] - origin;
        seen->y[row] = data->roles[VALUE].values[row] + shift;
        if (*mark == PLOT_POINTS) {
            fit->x[row] = seen->x[row];
            fit->y[row] = found->fit[row] + shift;
        }
    }
    for (size_t j = 0; *mark == PLOT_LINE && j < CURVE; j++) {
        const double time = self->span * (double)j / (CURVE - 1);
        fit->x[j] = self->start - origin + time;
        fit->y[j] = baseline_at(self, time) + lines_at(self, time, false);
    }
    return *mark == PLOT_LINE ? CURVE : data->count;
}

/* The strongest line with its harmonics over one cycle, and the data less all else. A harmonic is
 * drawn with the phase that it has in the middle of the series. Without lines, the residuals. */
static void fold(canvas *self, points seen, points cycle)
{
    const findings *found = self->found;
    const double base = found->count ? found->lines[0][CPGD_LINE_FREQUENCY] : 0;
    for (size_t i = 0; i < found->count; i++) {
        const double frequency = found->lines[i][CPGD_LINE_FREQUENCY],
                     order = round(frequency / base);
        self->is_harmonic[i] = i == 0 || (order >= 2 && order <= MOST_HARMONICS &&
                                          fabs(frequency - order * base) * self->span < 0.5);
    }
    for (size_t row = 0; row < self->data->count; row++) {
        const double time = self->data->roles[TIME].values[row] - self->start;
        seen.x[row] = base > 0 ? fmod(base * time, 1) : time;
        seen.y[row] =
            self->data->roles[VALUE].values[row] - found->fit[row] + lines_at(self, time, true);
    }
    for (size_t j = 0; j < CYCLE; j++) {
        const double part = (double)j / (CYCLE - 1);
        cycle.x[j] = base > 0 ? part : part * self->span;
        cycle.y[j] =
            lines_at(self, base > 0 ? (floor(base * self->span / 2) + part) / base : 0, true);
    }
}

/* J' over lambda, unless that is 0. */
static void trace_certificate(const canvas *self, plot_axis band, points variation)
{
    require(cpgd_spectrum_variation(self->data->spectrum, self->found->solver, PARTS, variation.y));
    const double lambda = cpgd_lambda(self->found->solver);
    for (size_t j = 0; j < PARTS; j++) {
        variation.x[j] = band.low + (band.high - band.low) * ((double)j + 0.5) / PARTS;
        variation.y[j] /= lambda > 0 ? lambda : 1;
    }
}

void spectrum_draw(FILE *stream, const series *data, const findings *found)
{
    canvas self = {data, found, cpgd_spectrum_get(data->spectrum, CPGD_SPECTRUM_START),
                   cpgd_spectrum_get(data->spectrum, CPGD_SPECTRUM_SPAN),
                   allocate(found->count, sizeof(bool))};
    const plot_axis band = {"frequency", cpgd_spectrum_get(data->spectrum, CPGD_SPECTRUM_LOW),
                            cpgd_spectrum_get(data->spectrum, CPGD_SPECTRUM_HIGH), false};
    const bool dates = data->roles[TIME].dates;
    points seen, fit, folded = points_new(data->count), cycle = points_new(CYCLE),
                      lines = points_new(found->count), variation = points_new(PARTS);
    plot_mark mark;
    const size_t fit_count = trace_fit(&self, dates ? self.start : 0, &seen, &fit, &mark);
    fold(&self, folded, cycle);
    trace_certificate(&self, band, variation);
    for (size_t i = 0; i < found->count; i++) {
        lines.x[i] = found->lines[i][CPGD_LINE_FREQUENCY];
        lines.y[i] = found->lines[i][CPGD_LINE_AMPLITUDE];
    }

    const column_title time = label_of(data->time_title, "time"),
                       value = label_of(data->value_title, "value");
    const bool is_folded = found->count > 0 && lines.x[0] > 0;
    char subtitle[128] = "", folding[96] = "";
    append(subtitle, sizeof subtitle, "%zu samples, %zu line%s, \u03BB = %.4g", data->count,
           found->count, plural(found->count), cpgd_lambda(found->solver));
    if (is_folded)
        append(folding, sizeof folding, "Strongest line, folded at the period %.7g",
               1 / lines.x[0]);
    const plot_series in_time[] = {
        {PLOT_POINTS, data->count, seen.x, seen.y, NULL, "data", PLOT_GREY, false},
        {mark, fit_count, fit.x, fit.y, NULL, "fit", PLOT_BLUE, mark == PLOT_POINTS}};
    const plot_series in_phase[] = {
        {PLOT_POINTS, data->count, folded.x, folded.y, .colour = PLOT_GREY},
        {PLOT_LINE, CYCLE, cycle.x, cycle.y, .colour = PLOT_BLUE}};
    const plot_series stems = {PLOT_STEMS, found->count, lines.x, lines.y, .colour = PLOT_RED};
    const plot_series proof[] = {
        {PLOT_LINE, PARTS, variation.x, variation.y, .colour = PLOT_GREEN},
        {PLOT_DASHES, 2, (double[]){band.low, band.high}, (double[]){0, 0}, .colour = PLOT_BLACK}};
    const plot_panel panels[] = {
        {data->groups ? "Data and fit, at the first offset" : "Data and fit",
         {.label = dates ? "days since the first sample" : time.text},
         {.label = value.text},
         NULL,
         2,
         in_time},
        {is_folded ? folding : "Residuals",
         {.label = is_folded ? "cycles" : "time since the first sample"},
         {.label = is_folded ? "data less all but it and its harmonics" : value.text},
         NULL,
         2,
         in_phase},
        {"Lines", band, {.label = "amplitude"}, NULL, 1, &stems},
        {"Certificate: J\u2032 is nowhere below 0",
         band,
         {.label = "J\u2032 / \u03BB, at the worst phase"},
         NULL,
         2,
         proof}};
    plot_write(stream, &(plot_figure){"Spectrum", subtitle, .columns = 2}, LENGTH(panels), panels);
    const points all[] = {seen, fit, folded, cycle, lines, variation};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i].x);
    free(self.is_harmonic);
}

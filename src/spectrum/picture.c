#include "base/memory.h"
#include "plot/plot.h"
#include "spectrum/series.h"

#include <math.h>
#include <string.h>

#define TURN (2 * M_PI)
/* The enlarged view has at least so many cycles and samples, but at most a quarter of the span. */
enum { DETAIL_CYCLES = 12, DETAIL_SAMPLES = 60, LEAST_ZOOM = 4 };
/* In pixels; J' has a part of the band for each. Curves have points enough to look smooth. */
enum { WIDTH = 520, HEIGHT = 210, CURVE = 2000, CYCLE = 200, MOST_CYCLES = 60 };
enum { MOST_HARMONICS = 12 }; /* beyond which a line is a multiple by chance */
static const double harmonic_miss =
    0.5; /* in cycles over the span, which the data cannot resolve */

/* The model as functions of the time since the start. */
typedef struct canvas {
    const series *data;
    const findings *found;
    double start, span;
    double origin;     /* where the start is drawn */
    bool *is_harmonic; /* of the strongest line, which is one itself */
} canvas;

static double lines_at(const canvas *self, double time, bool harmonics_only)
{
    const findings *found = self->found;
    double sum = 0;
    for (size_t i = 0; i < found->count; i++)
        if (!harmonics_only || self->is_harmonic[i])
            sum += found->amplitudes[i] * exp(-fmax(found->decays[i], 0) * time) *
                   cos(TURN * found->frequencies[i] * time + found->phases[i]);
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

/* The data and the fit over the first `length` of the time span. */
typedef struct view {
    points seen, fit;
    plot_series series[2];
} view;

/* Too many cycles would be a blot, and then the fit is drawn at the samples. */
static view view_of(const canvas *self, double length)
{
    const series *data = self->data;
    const findings *found = self->found;
    double fastest = 0;
    for (size_t i = 0; i < found->count; i++)
        fastest = fmax(fastest, fabs(found->frequencies[i]));
    const bool is_curve = fastest * length <= MOST_CYCLES;
    const points seen = points_new(data->count), fit = points_new(is_curve ? CURVE : data->count);
    size_t count = 0;
    for (size_t row = 0; row < data->count; row++) {
        const double shift = found->coefficients[0] - found->coefficients[series_group(data, row)];
        const double time = data->roles[TIME].values[row] - self->start;
        if (time > length)
            continue;
        seen.x[count] = self->origin + time;
        seen.y[count] = data->roles[VALUE].values[row] + shift;
        if (!is_curve) {
            fit.x[count] = seen.x[count];
            fit.y[count] = found->fit[row] + shift;
        }
        count++;
    }
    for (size_t j = 0; is_curve && j < CURVE; j++) {
        const double time = length * (double)j / (CURVE - 1);
        fit.x[j] = self->origin + time;
        fit.y[j] = baseline_at(self, time) + lines_at(self, time, false);
    }
    return (view){seen,
                  fit,
                  {{PLOT_POINTS, count, seen.x, seen.y, NULL, "data", PLOT_GREY, false},
                   {is_curve ? PLOT_LINE : PLOT_POINTS, is_curve ? CURVE : count, fit.x, fit.y,
                    NULL, "fit", PLOT_BLUE, !is_curve}}};
}

/* The strongest line with its harmonics over one cycle, and the data less all else. A harmonic is
 * drawn with the phase that it has in the middle of the series. */
static void fold(canvas *self, double base, const double *residuals, points seen, points cycle)
{
    const findings *found = self->found;
    for (size_t i = 0; i < found->count; i++) {
        const double frequency = fabs(found->frequencies[i]), order = round(frequency / base);
        self->is_harmonic[i] =
            i == 0 || (order >= 2 && order <= MOST_HARMONICS &&
                       fabs(frequency - order * base) * self->span < harmonic_miss);
    }
    for (size_t row = 0; row < self->data->count; row++) {
        const double time = self->data->roles[TIME].values[row] - self->start;
        seen.x[row] = fmod(base * time, 1);
        seen.y[row] = residuals[row] + lines_at(self, time, true);
    }
    for (size_t j = 0; j < CYCLE; j++) {
        cycle.x[j] = (double)j / (CYCLE - 1);
        cycle.y[j] = lines_at(self, (floor(base * self->span / 2) + cycle.x[j]) / base, true);
    }
}

/* J' over lambda, unless that is 0. */
static points certificate_of(const canvas *self, plot_axis band)
{
    const points variation = points_new(WIDTH);
    cpgd_solver *solver = cpgd_job_solver(self->data->job);
    require(cpgd_spectrum_variation(self->data->spectrum, solver, WIDTH, variation.y));
    const double lambda = cpgd_lambda(solver);
    for (size_t j = 0; j < WIDTH; j++) {
        variation.x[j] = band.low + (band.high - band.low) * ((double)j + 0.5) / WIDTH;
        variation.y[j] /= lambda > 0 ? lambda : 1;
    }
    return variation;
}

/* On a logarithmic axis, since noise and lines may lie decades apart. A line that decays stands as
 * high as its mean amplitude, and so does its peak. */
typedef struct periodogram {
    double *numbers;
    plot_series series[4];
} periodogram;

static periodogram periodogram_of(const canvas *self)
{
    enum { COLUMNS = 3 };
    const findings *found = self->found;
    cpgd_job *job = self->data->job;
    const size_t count = cpgd_job_size(job, CPGD_ANSWER_PERIODOGRAM) / COLUMNS;
    double *rows = job_part(job, CPGD_ANSWER_PERIODOGRAM);
    double *x = allocate((COLUMNS + 1) * count + found->count, sizeof *x);
    double *peaks = x + count, *noise = peaks + count, *bar = noise + count, *lines = bar + count;
    for (size_t j = 0; j < count; j++) {
        x[j] = rows[COLUMNS * j];
        peaks[j] = rows[COLUMNS * j + 1];
        noise[j] = rows[COLUMNS * j + 2];
        bar[j] = noise[j] * cpgd_job_summary(job, CPGD_SUMMARY_THRESHOLD);
    }
    for (size_t i = 0; i < found->count; i++) {
        const double folds = found->decays[i] * self->span;
        lines[i] = fabs(found->amplitudes[i]) * (folds > 0 ? -expm1(-folds) / folds : 1);
    }
    free(rows);
    return (periodogram){
        x,
        {{PLOT_LINE, count, x, peaks, NULL, "data", PLOT_GREY, false},
         {PLOT_RINGS, found->count, found->frequencies, lines, NULL, "lines", PLOT_RED, false},
         {PLOT_LINE, count, x, noise, NULL, "noise", PLOT_BLUE, false},
         {PLOT_DASHES, count, x, bar, NULL, "threshold", PLOT_BLACK, false}}};
}

void spectrum_draw(FILE *stream, const series *data, const findings *found)
{
    const bool dates = data->roles[TIME].dates;
    const double start = cpgd_spectrum_property(data->spectrum, CPGD_SPECTRUM_START),
                 span = cpgd_spectrum_property(data->spectrum, CPGD_SPECTRUM_SPAN),
                 base = found->count ? fabs(*found->frequencies) : 0;
    canvas self = {
        data, found, start, span, dates ? 0 : start, allocate(found->count, sizeof(bool))};
    const column_title time_name = label_of(data->time_title, "time"),
                       value_name = label_of(data->value_title, "value");
    const plot_axis band = {"frequency", cpgd_spectrum_property(data->spectrum, CPGD_SPECTRUM_LOW),
                            cpgd_spectrum_property(data->spectrum, CPGD_SPECTRUM_HIGH), false},
                    time = {.label = dates ? "days since the first sample" : time_name.text},
                    value = {.label = value_name.text};
    const view whole = view_of(&self, span),
               detail = view_of(&self, fmin(span / LEAST_ZOOM,
                                            fmax(DETAIL_CYCLES / base,
                                                 DETAIL_SAMPLES * span / (double)data->count)));
    const points folded = points_new(data->count), cycle = points_new(CYCLE),
                 variation = certificate_of(&self, band);
    double *residuals = allocate(data->count, sizeof *residuals);
    for (size_t row = 0; row < data->count; row++)
        residuals[row] = data->roles[VALUE].values[row] - found->fit[row];
    char subtitle[128] = "", folding[96] = "";
    append(subtitle, sizeof subtitle, "%zu samples, %zu line%s, \u03BB = %.4g%s", data->count,
           found->count, plural(found->count), cpgd_job_summary(data->job, CPGD_SUMMARY_LAMBDA),
           data->groups ? "; groups are shifted to the first one's offset" : "");
    append(folding, sizeof folding,
           base > 0 ? "Folded at the strongest period, %.7g" : "No line to fold at", 1 / base);
    if (base > 0)
        fold(&self, base, residuals, folded, cycle);

    const plot_series in_phase[] = {
        {PLOT_POINTS, data->count, folded.x, folded.y, .colour = PLOT_GREY},
        {PLOT_LINE, CYCLE, cycle.x, cycle.y, .colour = PLOT_BLUE}};
    const plot_series stems = {PLOT_STEMS, found->count, found->frequencies, found->amplitudes,
                               .colour = PLOT_RED};
    const plot_series scatter = {PLOT_POINTS, data->count, whole.seen.x, residuals,
                                 .colour = PLOT_GREY};
    const plot_series proof[] = {
        {PLOT_LINE, WIDTH, variation.x, variation.y, .colour = PLOT_GREEN},
        {PLOT_DASHES, 2, (double[]){band.low, band.high}, (double[]){0, 0}, .colour = PLOT_BLACK}};
    const plot_axis depth = {.label = "J\u2032 / \u03BB, at the worst phase"};
    const periodogram peaks = periodogram_of(&self);
    const size_t curves = isnan(cpgd_job_summary(data->job, CPGD_SUMMARY_THRESHOLD)) ? 2 : 4;
    const plot_axis related = {.label = "less unrelated lines"};
    const plot_panel panels[] = {
        {"Data and fit", time, value, NULL, 2, whole.series},
        {"Lines", band, {.label = "amplitude"}, NULL, 1, &stems},
        {"The start, in detail", time, value, NULL, 2, detail.series},
        {"Periodogram", band, {.label = "amplitude", .log = true}, NULL, curves, peaks.series},
        {"Residuals", time, value, NULL, 1, &scatter},
        {"Certificate: optimal if J\u2032 is nowhere below 0", band, depth, NULL, 2, proof},
        {folding, {.label = "cycles"}, related, NULL, base > 0 ? 2 : 0, in_phase}};
    plot_write(stream, &(plot_figure){"Spectrum", subtitle, 2, WIDTH, HEIGHT}, LENGTH(panels),
               panels);
    const points all[] = {whole.seen, whole.fit, detail.seen, detail.fit, folded, cycle, variation};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i].x);
    free(peaks.numbers);
    free(residuals);
    free(self.is_harmonic);
}

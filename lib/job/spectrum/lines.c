/* An answer in the host's terms: phases at the earliest time, and samples in their own order. */
#include "job/spectrum/spectrum.h"

#include "job/job.h"
#include "model/damped/damped.h"

static int by_strength(const void *first, const void *second)
{
    const double *a = first, *b = second;
    const int order = order_of(fabs(b[CPGD_LINE_AMPLITUDE]), fabs(a[CPGD_LINE_AMPLITUDE]));
    return order ? order : order_of(b[CPGD_LINE_FREQUENCY], a[CPGD_LINE_FREQUENCY]);
}

enum { MOST_WIDE = 4 }; /* a mass and a point */

/* The variance of x[a] + rate x[b], for the covariance c[wide][wide]. */
static double variance_of_sum(size_t wide, const double *c, size_t a, double rate, size_t b)
{
    const double first = c[a * (wide + 1)], second = c[b * (wide + 1)];
    if (rate == 0 || isinf(first + second))
        return first + (rate == 0 ? 0 : second);
    return fabs(first + 2 * rate * c[a * wide + b] + rate * rate * second);
}

/* The covariance is that of the mass and the point. A steady line's phase is taken back from the
 * model's epoch, `lag` after the earliest sample. */
static void describe(const cpgd_spectrum *self, double lag, const double *point, double mass,
                     const double *covariance, double *line)
{
    const size_t wide = self->model->coordinates + 1;
    double c[MOST_WIDE * MOST_WIDE] = {0};
    COPY(c, covariance, wide * wide);
    if (self->low == self->high && !isnan(*c)) /* what is held has no error */
        c[wide + 1] = 0;
    if (self->high == 0 && self->parts == 1 && !isnan(*c))
        c[wide * wide - 1] = 0;
    const double frequency = point[0];
    const bool is_damped = self->most_decay > 0;
    const envelope e = is_damped ? cpgd__envelope(self->model, point[1]) : (envelope){.norm = 1};
    line[CPGD_LINE_FREQUENCY] = frequency;
    line[CPGD_LINE_AMPLITUDE] = mass / e.norm;
    line[CPGD_LINE_PHASE] = remainder(point[wide - 2] - TURN * remainder(frequency * lag, 1), TURN);
    line[CPGD_LINE_PERIOD] = 1 / frequency;
    line[CPGD_LINE_FREQUENCY_ERROR] = sqrt(c[wide + 1]);
    line[CPGD_LINE_AMPLITUDE_ERROR] =
        sqrt(variance_of_sum(wide, c, 0, mass * e.centre * e.slope, 2)) / e.norm;
    line[CPGD_LINE_PHASE_ERROR] = sqrt(variance_of_sum(wide, c, wide - 1, -TURN * lag, 1));
    line[CPGD_LINE_PERIOD_ERROR] = c[wide + 1] == 0 ? 0 : sqrt(c[wide + 1]) / frequency / frequency;
    line[LINE_DECAY] = e.decay;
    line[LINE_DECAY_ERROR] = e.slope * sqrt(c[2 * (wide + 1)]);
}

cpgd_status cpgd__spectrum_rows(const cpgd_spectrum *self, cpgd_solver *solver,
                                const cpgd_estimate *estimate, size_t width, const size_t *columns,
                                size_t capacity, double *lines)
{
    const size_t c = self->model->coordinates, area = (c + 1) * (c + 1);
    double unknown[MOST_WIDE * MOST_WIDE];
    for (size_t e = 0; e < MOST_WIDE * MOST_WIDE; e++)
        unknown[e] = NAN;
    SCOPED(free_particles) particles found = {0};
    TRY(cpgd__copy_particles(solver, estimate, &found));
    REQUIRE_CAPACITY(capacity, found.count, "lines");
    if (found.count == 0)
        return CPGD_OK;
    REQUIRE_POINTER(lines);
    const double lag = self->most_decay > 0 ? 0 : cpgd_sinusoid_epoch(self->count, self->times);
    for (size_t i = 0; i < found.count; i++) {
        double line[LINE_WIDTH];
        describe(self, lag, found.points + c * i, found.masses[i],
                 estimate ? part_of(estimate, CPGD_ESTIMATE_COVARIANCES) + area * i : unknown,
                 line);
        line[CPGD_LINE_SCORE] = estimate ? part_of(estimate, CPGD_ESTIMATE_SCORES)[i] : NAN;
        line[LINE_ALIAS] = estimate ? part_of(estimate, CPGD_ESTIMATE_RIVALS)[c * i] : NAN;
        line[LINE_WANDER] = estimate ? part_of(estimate, CPGD_ESTIMATE_MISFITS)[i] : NAN;
        for (size_t column = 0; column < width; column++)
            lines[i * width + column] = line[columns ? columns[column] : column];
    }
    qsort(lines, found.count, width * sizeof *lines, by_strength);
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_lines(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                const cpgd_estimate *estimate, size_t capacity, double *lines)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    REQUIRE(spectrum->most_decay == 0, "Damped lines have more columns; read them from the job.");
    return cpgd__spectrum_rows(spectrum, solver, estimate, CPGD_LINE_COLUMNS, NULL, capacity,
                               lines);
}

cpgd_status cpgd_spectrum_coefficients(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                       const cpgd_estimate *estimate, size_t capacity,
                                       double *coefficients)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    REQUIRE_POINTER(coefficients);
    REQUIRE_CAPACITY(capacity, spectrum->group_count * spectrum->parts, "offsets");
    TRY(estimate ? cpgd_estimate_get(estimate, CPGD_ESTIMATE_COEFFICIENTS, capacity, coefficients)
                 : cpgd_get_coefficients(solver, capacity, coefficients));
    for (size_t g = 0; g < spectrum->group_count * spectrum->parts; g++)
        coefficients[g] += spectrum->levels[g];
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_fit(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                              const cpgd_estimate *estimate, size_t capacity, double *fit)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    const size_t parts = spectrum->parts, count = spectrum->count * parts;
    REQUIRE_POINTER(fit);
    REQUIRE_CAPACITY(capacity, count, "samples");
    OWNED_ARRAY double *f = NULL;
    TRY(ALLOCATE(f, count));
    TRY(estimate ? cpgd_estimate_get(estimate, CPGD_ESTIMATE_FIT, count, f)
                 : cpgd_get_fit(solver, count, f));
    for (size_t k = 0; k < count; k++)
        fit[spectrum->places[k / parts] * parts + k % parts] =
            f[k] + spectrum->levels[spectrum->groups[k / parts] * parts + k % parts];
    return CPGD_OK;
}

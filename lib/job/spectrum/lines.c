/* An answer in the host's terms: phases at the earliest time, and samples in their own order. */
#include "job/spectrum/spectrum.h"

#include "inference/estimate.h"
#include "job/job.h"
#include "linalg/fourier.h"

enum { NODES_IN_CELL = 16 }; /* so that the height of a peak is missed by under 1% */

static int by_strength(const void *first, const void *second)
{
    const double *a = first, *b = second;
    const size_t key = a[CPGD_LINE_AMPLITUDE] != b[CPGD_LINE_AMPLITUDE] ? CPGD_LINE_AMPLITUDE
                                                                        : CPGD_LINE_FREQUENCY;
    return order_of(b[key], a[key]);
}

/* `c` is the covariance of (amplitude, frequency, phase at the epoch), and `lag` is the time from
 * the earliest sample to the model's epoch. */
static void describe(const double *point, const double *c, double lag, double *line)
{
    const double frequency = point[0], rate = TURN * lag;
    const double phase_variance = c[8] - 2 * rate * c[5] + rate * rate * c[4];
    line[CPGD_LINE_FREQUENCY] = frequency;
    line[CPGD_LINE_PHASE] = remainder(point[1] - TURN * remainder(frequency * lag, 1), TURN);
    line[CPGD_LINE_PERIOD] = 1 / frequency;
    line[CPGD_LINE_FREQUENCY_ERROR] = sqrt(c[4]);
    line[CPGD_LINE_AMPLITUDE_ERROR] = sqrt(c[0]);
    line[CPGD_LINE_PHASE_ERROR] = isinf(c[4] + c[8]) ? INFINITY : sqrt(fabs(phase_variance));
    line[CPGD_LINE_PERIOD_ERROR] = sqrt(c[4]) / frequency / frequency;
}

cpgd_status cpgd_spectrum_lines(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                const cpgd_estimate *estimate, size_t capacity, double *lines)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    static const double unknown[9] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    SCOPED(free_particles) particles found = {0};
    TRY(cpgd__copy_particles(solver, estimate, &found));
    REQUIRE_CAPACITY(capacity, found.count, "lines");
    if (found.count == 0)
        return CPGD_OK;
    REQUIRE_POINTER(lines);
    const double lag = cpgd_sinusoid_epoch(spectrum->count, spectrum->times);
    for (size_t i = 0; i < found.count; i++) {
        double *line = lines + CPGD_LINE_COLUMNS * i;
        describe(found.points + 2 * i,
                 estimate ? part_of(estimate, CPGD_ESTIMATE_COVARIANCES) + 9 * i : unknown, lag,
                 line);
        line[CPGD_LINE_AMPLITUDE] = found.masses[i];
        line[CPGD_LINE_SCORE] = estimate ? part_of(estimate, CPGD_ESTIMATE_SCORES)[i] : NAN;
    }
    qsort(lines, found.count, CPGD_LINE_COLUMNS * sizeof *lines, by_strength);
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_coefficients(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                       const cpgd_estimate *estimate, size_t capacity,
                                       double *coefficients)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    REQUIRE_POINTER(coefficients);
    REQUIRE_CAPACITY(capacity, spectrum->group_count, "offsets");
    TRY(estimate ? cpgd_estimate_get(estimate, CPGD_ESTIMATE_COEFFICIENTS, capacity, coefficients)
                 : cpgd_get_coefficients(solver, capacity, coefficients));
    for (size_t g = 0; g < spectrum->group_count; g++)
        coefficients[g] += spectrum->levels[g];
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_fit(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                              const cpgd_estimate *estimate, size_t capacity, double *fit)
{
    TRY(cpgd__spectrum_check(spectrum, solver, estimate));
    const size_t count = spectrum->count;
    REQUIRE_POINTER(fit);
    REQUIRE_CAPACITY(capacity, count, "samples");
    OWNED_ARRAY double *f = NULL;
    TRY(ALLOCATE(f, count));
    TRY(estimate ? cpgd_estimate_get(estimate, CPGD_ESTIMATE_FIT, count, f)
                 : cpgd_get_fit(solver, count, f));
    for (size_t k = 0; k < count; k++)
        fit[spectrum->places[k]] = f[k] + spectrum->levels[spectrum->groups[k]];
    return CPGD_OK;
}

/* Over the phases, the least J' is lambda less the modulus of the transform of grad R. */
static cpgd_status trace(const cpgd_spectrum *self, cpgd_solver *solver, fourier *transform,
                         size_t count, double *least)
{
    double *g = cpgd__fourier_weights(transform);
    TRY(cpgd_get_fit(solver, self->count, g));
    for (size_t k = 0; k < self->count; k++)
        g[k] = self->weights[k] * (g[k] - self->values[k]);
    cpgd__fourier_transform(transform);
    const double part = (self->high - self->low) / (double)count;
    const size_t nodes = (size_t)(NODES_IN_CELL * part * self->span) + 1;
    for (size_t j = 0; j < count; j++) {
        double largest = 0, frequencies[BLOCK], sums[2 * BLOCK];
        for (size_t first = 0; first < nodes; first += BLOCK) {
            const size_t length = MIN(BLOCK, nodes - first);
            for (size_t i = 0; i < length; i++)
                frequencies[i] =
                    self->low + part * ((double)j + ((double)(first + i) + 0.5) / (double)nodes);
            cpgd__fourier_evaluate(transform, length, frequencies, NULL, sums);
            for (size_t i = 0; i < length; i++)
                largest = fmax(largest, hypot(sums[2 * i], sums[2 * i + 1]));
        }
        least[j] = cpgd_lambda(solver) - largest;
    }
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_variation(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                    size_t count, double *least)
{
    TRY(cpgd__spectrum_check(spectrum, solver, NULL));
    REQUIRE(count >= 1, "`count` is 0.");
    TRY(cpgd__require_length(count, "least"));
    REQUIRE_POINTER(least);
    OWNED_ARRAY double *times = NULL;
    TRY(ALLOCATE(times, spectrum->count + PADDING));
    for (size_t k = 0; k < spectrum->count; k++)
        times[k] = spectrum->times[k] - spectrum->span / 2;
    fourier *transform;
    TRY(cpgd__fourier_new(spectrum->count, times, spectrum->low, spectrum->high, 1, &transform));
    const cpgd_status status = trace(spectrum, solver, transform, count, least);
    cpgd__fourier_free(transform);
    return status;
}

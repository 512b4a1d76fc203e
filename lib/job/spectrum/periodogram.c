/* Curves over the band, for pictures: the periodogram, and J'. */
#include "job/spectrum/spectrum.h"

#include "evaluate/terms.h"
#include "linalg/fourier.h"
#include "search/findings.h"
#include "simd/dense.h"

enum { NODES_IN_CELL = 16 }; /* so that the height of a peak is missed by under 1% */

static void trace(const cpgd_spectrum *self, const fourier *transform, size_t count,
                  double *largest)
{
    const double part = (self->high - self->low) / (double)count;
    const size_t nodes = (size_t)(NODES_IN_CELL * part * self->span) + 1;
    for (size_t j = 0; j < count; j++) {
        double frequencies[BLOCK], sums[4 * BLOCK];
        largest[j] = 0;
        for (size_t first = 0; first < nodes; first += BLOCK) {
            const size_t length = MIN(BLOCK, nodes - first);
            for (size_t i = 0; i < length; i++)
                frequencies[i] =
                    self->low + part * ((double)j + ((double)(first + i) + 0.5) / (double)nodes);
            cpgd__fourier_evaluate(transform, length, frequencies, NULL, sums);
            for (size_t i = 0; i < length; i++) {
                const double *own = sums + 2 * self->parts * i;
                largest[j] =
                    fmax(largest[j], self->parts == 2 ? hypot(own[0] + own[3], own[1] - own[2])
                                                      : hypot(own[0], own[1]));
            }
        }
    }
}

/* The largest modulus of the transform of g[features], in each of `count` parts of the band. */
static cpgd_status largest_moduli(const cpgd_spectrum *self, const double *g, size_t count,
                                  double *largest)
{
    OWNED_ARRAY double *times = NULL;
    TRY(ALLOCATE(times, self->count + PADDING));
    for (size_t k = 0; k < self->count; k++)
        times[k] = self->times[k] - self->span / 2;
    fourier *transform;
    TRY(cpgd__fourier_new(self->count, times, self->low, self->high, self->parts, &transform));
    for (size_t k = 0; k < self->count * self->parts; k++)
        cpgd__fourier_weights(transform)[k % self->parts * self->count + k / self->parts] = g[k];
    cpgd__fourier_transform(transform);
    trace(self, transform, count, largest);
    cpgd__fourier_free(transform);
    return CPGD_OK;
}

/* Raises `largest` to the peaks of |<phi, g>| over all decays. */
static cpgd_status add_damped_peaks(const cpgd_spectrum *self, worker *w, const double *g,
                                    size_t count, double *largest)
{
    SCOPED(cpgd__search_free) search found = {0};
    TRY(cpgd__own_search(w, &found, g, &(peak_query){0}));
    const double width = self->high - self->low;
    for (size_t i = 0; i < found.valleys.count; i++) {
        const double frequency = found.valleys.points[i * self->model->coordinates];
        const double place = width > 0 ? (frequency - self->low) / width * (double)count : 0;
        double *own = largest + MIN((size_t)place, count - 1);
        *own = fmax(*own, w->problem->lambda - found.valleys.variation[i]);
    }
    return CPGD_OK;
}

/* Over the phases, the least J' is lambda less the modulus of the transform of grad R. */
static cpgd_status least_variation(const cpgd_spectrum *self, cpgd_solver *solver, size_t count,
                                   double *least)
{
    TRY(cpgd__refresh_solver(solver));
    const double *g = cpgd__measure_of(solver)->g;
    TRY(largest_moduli(self, g, count, least));
    if (self->most_decay > 0)
        TRY(add_damped_peaks(self, cpgd__caller(solver), g, count, least));
    for (size_t j = 0; j < count; j++)
        least[j] = cpgd_lambda(solver) - least[j];
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_variation(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                    size_t count, double *least)
{
    TRY(cpgd__spectrum_check(spectrum, solver, NULL));
    REQUIRE(count >= 1, "`count` is 0.");
    TRY(cpgd__require_length(count, "least"));
    REQUIRE_POINTER(least);
    RUN(solver, ALONE, least_variation(spectrum, solver, count, least));
}

static cpgd_status periodogram(const cpgd_spectrum *self, cpgd_solver *solver,
                               const cpgd_estimate *estimate, double *out)
{
    worker *w = cpgd__caller(solver);
    const size_t features = self->count * self->parts;
    SCRATCH(w->scratch, double, g, features);
    ZERO(g, features);
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__terms_add(w,
                        estimate ? part_of(estimate, CPGD_ESTIMATE_COEFFICIENTS)
                                 : cpgd__measure_of(solver)->coefficients,
                        g));
    for (size_t k = 0; k < features; k++)
        g[k] = self->weights[k / self->parts] * (self->values[k] - g[k]);
    double largest[PROFILE_POINTS];
    TRY(largest_moduli(self, g, PROFILE_POINTS, largest));
    const double scale = 2 / (double)self->parts / DENSE->sum(self->count, self->weights);
    for (size_t j = 0; j < PROFILE_POINTS; j++, out += PERIODOGRAM_COLUMNS) {
        out[0] = self->low + (self->high - self->low) * ((double)j + 0.5) / PROFILE_POINTS;
        out[1] = scale * largest[j];
        out[2] = estimate ? estimate->profile[j] : NAN;
    }
    return CPGD_OK;
}

cpgd_status cpgd__spectrum_periodogram(const cpgd_spectrum *self, cpgd_solver *solver,
                                       const cpgd_estimate *estimate, double *out)
{
    RUN(solver, ALONE, periodogram(self, solver, estimate, out));
}

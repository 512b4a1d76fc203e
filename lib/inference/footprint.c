#include "inference/noise.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "simd/dense.h"

#include <gsl/gsl_statistics_double.h>

enum { SOURCES = 5 }; /* of which the median is taken, since some lie at an edge */

/* Shares of the observations: those that carry a concentrated phi's energy, of which a sinusoid
 * needs two thirds, and those at which a local one passes the `faint` share of its peak. */
static const double most_core = 0.25, most_support = 0.5, faint = 1e-3;

static void describe(size_t n, const double *phi, double *core, double *support, double *skewness)
{
    const double peak = DENSE->largest(n, phi);
    double squares = 0, cubes = 0, fourths = 0, seen = 0;
    for (size_t k = 0; k < n && peak > 0; k++) {
        const double x = phi[k] / peak;
        squares += x * x;
        cubes += x * x * x;
        fourths += x * x * x * x;
        seen += fabs(x) > faint;
    }
    *core = peak > 0 ? squares * squares / fourths / (double)n : 0;
    *support = seen / (double)n;
    *skewness = peak > 0 ? cubes / pow(squares, 1.5) : 0;
}

/* Each block is for a frame that is orthonormal in the solver's resolutions. */
static void measure_lengths(const worker *w, const local *at, const double *blocks, double *lengths)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension, q = d + 1;
    for (size_t k = 0; k < c; k++) {
        const double unit = w->space->lengths[k];
        double size = 0, slope = 0;
        for (size_t i = 0; i < SOURCES; i++) {
            const double *block = blocks + i * q * q, *frame = at->frames + i * d * c + k;
            for (size_t a = 0; a < d; a++) {
                const double along = frame[a * c] / unit;
                size += along * along * block[0];
                for (size_t b = 0; b < d; b++)
                    slope += along * block[(a + 1) * q + b + 1] * frame[b * c] / unit;
            }
        }
        lengths[k] = size > 0 && slope > 0 ? unit * sqrt(size / slope) : unit;
    }
}

cpgd_status cpgd__footprint(worker *w, footprint *out)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    double cores[SOURCES], supports[SOURCES], skewnesses[SOURCES];
    local at;
    TRY(cpgd__local_samples(w, SOURCES, &at));
    SCRATCH(w->scratch, double, row, p->features);
    SCRATCH(w->scratch, double, blocks, size_product(SOURCES * (p->dimension + 1), p->dimension + 1));
    for (size_t i = 0; i < SOURCES; i++) {
        TRY(cpgd__forward(w, 1, at.points + i * p->coordinates, &(double){1}, row));
        describe(p->features, row, cores + i, supports + i, skewnesses + i);
    }
    out->is_concentrated = gsl_stats_median(cores, 1, SOURCES) <= most_core;
    out->is_local = gsl_stats_median(supports, 1, SOURCES) <= most_support;
    out->skewness = gsl_stats_median(skewnesses, 1, SOURCES);
    for (size_t k = 0; k < p->features; k++)
        row[k] = 1;
    TRY(cpgd__own_blocks(w, NULL, &at, row, blocks));
    TRY(ALLOCATE(out->lengths, p->coordinates));
    measure_lengths(w, &at, blocks, out->lengths);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

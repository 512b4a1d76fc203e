/* Where a resonance of the noise might lie. */
#include "inference/noise.h"

#include "linalg/fourier.h"
#include "simd/dense.h"

enum { NARROWEST = 2, WIDENING = 2 }; /* of the bands that are tried, in resolution cells */
enum { CELLS_FOR_A_SAMPLE = 2 };      /* at most, where the times cluster */

/* sums[cells + 1]: the running sums of the periodogram, over its mean under white noise. */
static cpgd_status sum_periodogram(arena *scratch, const sampling *along, const double *whitened,
                                   size_t cells, double *sums)
{
    const size_t c = along->channels, samples = along->features / c;
    SCRATCH(scratch, double, times, samples + PADDING);
    for (size_t j = 0; j < samples + PADDING; j++)
        times[j] = j < samples ? along->times[j] - along->times[0] : 0;
    SCOPED(drop_fourier) fourier *transform = NULL;
    TRY(cpgd__fourier_new(samples, times, 0, (double)cells / along->span, 1, &transform));
    const double scale = 1 / DENSE->dot(along->features, whitened, whitened);
    ZERO(sums, cells + 1);
    for (size_t channel = 0; channel < c && isfinite(scale); channel++) {
        for (size_t j = 0; j < samples; j++)
            cpgd__fourier_weights(transform)[j] = whitened[j * c + channel];
        cpgd__fourier_transform(transform);
        for (size_t first = 0; first < cells; first += BLOCK) {
            const size_t length = MIN(BLOCK, cells - first);
            double frequencies[BLOCK], values[2 * BLOCK];
            for (size_t j = 0; j < length; j++)
                frequencies[j] = ((double)(first + j) + 0.5) / along->span;
            cpgd__fourier_evaluate(transform, length, frequencies, NULL, values);
            for (size_t j = 0; j < length; j++)
                sums[first + j + 1] += scale * short_dot(2, values + 2 * j, values + 2 * j);
        }
    }
    for (size_t j = 0; j < cells; j++)
        sums[j + 1] += sums[j];
    return CPGD_OK;
}

cpgd_status cpgd__find_hump(worker *w, const sampling *along, const double *whitened, hump *out)
{
    const size_t samples = along->features / along->channels;
    const size_t cells =
        (size_t)MIN(along->span / along->interval / 2, (double)(CELLS_FOR_A_SAMPLE * samples)) + 1;
    const arena_mark mark = mark_of(w->scratch);
    TRY(cpgd__check_time(w));
    SCRATCH(w->scratch, double, sums, cells + 1);
    TRY(sum_periodogram(w->scratch, along, whitened, cells, sums));
    /* With gaps, neighbouring cells are not independent. */
    const double freedom =
        MIN((double)along->observations / (double)cells, 2 * (double)along->channels);
    *out = (hump){0};
    for (size_t width = NARROWEST; 2 * width <= cells; width *= WIDENING)
        for (size_t first = 0; first + width <= cells; first += width / NARROWEST) {
            const double height = (sums[first + width] - sums[first]) / (double)width;
            const double gain =
                height > 1 ? freedom * (double)width * (height - 1 - log(height)) : 0;
            if (gain > out->gain)
                *out = (hump){((double)first + (double)width / 2) / along->span,
                              (double)width / along->span, height, gain};
        }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

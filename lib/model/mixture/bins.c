/* Moving a Gaussian G of width 1 by d and adding e to its variance applies exp(-d D + e D^2 / 2) to
 * it, where D is the derivative. So with exp(d t + e t^2 / 2) = sum_n a_n t^n, a member's phi is
 * sqrt(1 + e) sum_n a_n He_n G: the fast Gauss transform, for unequal widths. */
#include "model/mixture/bins.h"

#include <math.h>

enum { LEVELS = 2048, LEAST_GAIN = 6 };

typedef struct extent {
    double lowest, highest, narrowest, widest;
    size_t count;
} extent;

/* Errors are in levels, with one bin open on each. Sets out->count, or leaves it 0 if there are
 * more than `most` bins. */
static void assign(size_t count, const observation *samples, double fineness, size_t most,
                   uint32_t *bin_of, extent *extents, binning *out)
{
    const double length = 0.5 * fineness, per_level = 1 / log1p(0.1 * fineness);
    uint32_t open[LEVELS];
    memset(open, 0xFF, sizeof open);
    const double least = cpgd__family_narrowest(GAUSSIAN, count, samples);
    size_t used = 0;
    for (size_t k = 0; k < count; k++) {
        const double peak = samples[k].peak, scale = samples[k].scale;
        const double level = log(scale / least) * per_level;
        if (!(level < LEVELS))
            return;
        uint32_t *own = open + (size_t)level;
        if (*own == UINT32_MAX || peak < extents[*own].highest ||
            peak - extents[*own].lowest > length * scale) {
            if (used == most)
                return;
            extents[used] = (extent){peak, peak, scale, scale, 0};
            *own = (uint32_t)used++;
        }
        extent *e = extents + *own;
        *e = (extent){e->lowest, peak, MIN(e->narrowest, scale), MAX(e->widest, scale),
                      e->count + 1};
        bin_of[k] = *own;
    }
    out->count = used;
}

/* The terms left out, with |He_n G| <= 1.09 sqrt(n!) (Cramer) and the largest |d| and |e|. They
 * fall threefold each, and the factor 2 covers the constants and the rest. */
static double truncation(double offset, double excess)
{
    double term = 1, before = 0, total = 0; /* a_n sqrt(n!) */
    for (int n = 1; n < 2 * HERMITE_TERMS; n++) {
        const double next = (offset * term + excess * sqrt(n - 1) * before) / sqrt(n);
        before = term;
        term = next;
        total += n >= HERMITE_TERMS ? term : 0;
    }
    return 2 * total;
}

static cpgd_status gather(size_t count, const observation *samples, const uint32_t *bin_of,
                          const extent *extents, binning *out)
{
    TRY(ALLOCATE(out->bins, out->count));
    size_t total = 0;
    for (size_t b = 0; b < out->count; b++) {
        const extent *e = extents + b;
        out->bins[b] = (bin){(e->lowest + e->highest) / 2,
                             hypot(e->narrowest, e->widest) * M_SQRT1_2, total, 0};
        total += divide_up(e->count, PADDING) * PADDING;
    }
    TRY(ALLOCATE(out->members, total));
    TRY(ALLOCATE(out->offsets, 2 * total));
    out->excesses = out->offsets + total;
    double offset = 0, excess = 0;
    for (size_t k = 0; k < count; k++) {
        bin *own = out->bins + bin_of[k];
        const size_t place = own->first + own->count++;
        const double per_width = 1 / own->width, ratio = samples[k].scale * per_width;
        out->members[place] = (uint32_t)k;
        out->offsets[place] = (samples[k].peak - own->centre) * per_width;
        out->excesses[place] = ratio * ratio - 1;
        offset = MAX(offset, fabs(out->offsets[place]));
        excess = MAX(excess, fabs(out->excesses[place]));
    }
    out->error = truncation(offset, excess);
    return CPGD_OK;
}

cpgd_status cpgd__bin_by(size_t count, const observation *samples, double fineness, binning *out)
{
    const size_t most = count / LEAST_GAIN;
    extent *extents;
    TRY(cpgd__allocate(&extents, 1, most * sizeof *extents + count * sizeof(uint32_t)));
    uint32_t *bin_of = (uint32_t *)(extents + most);
    assign(count, samples, fineness, most, bin_of, extents, out);
    const cpgd_status status = out->count ? gather(count, samples, bin_of, extents, out) : CPGD_OK;
    free(extents);
    return status;
}

/* More samples pin the atoms down more closely, and get finer bins. */
cpgd_status cpgd__bin(size_t count, const observation *samples, binning *out)
{
    return cpgd__bin_by(count, samples, MAX(0.4, MIN(1, pow(2e4 / (double)count, 0.25))), out);
}

void cpgd__binning_free(binning *self)
{
    free(self->bins);
    free(self->members);
    free(self->offsets);
}

void cpgd__bin_series(const binning *self, const double *g, double *series)
{
    ZERO(series, self->count * HERMITE_TERMS);
    for (size_t b = 0; b < self->count; b++, series += HERMITE_TERMS) {
        const bin *own = self->bins + b;
        for (size_t done = 0; done < own->count; done += BLOCK) {
            const size_t first = own->first + done, length = MIN(BLOCK, own->count - done);
            double weights[BLOCK];
            for (size_t k = 0; k < length; k++)
                weights[k] = g[self->members[first + k]] * sqrt(1 + self->excesses[first + k]);
            for (size_t k = length; k % PADDING; k++)
                weights[k] = 0;
            LIKELIHOOD_KERNELS->expand(length, weights, self->offsets + first,
                                       self->excesses + first, series);
        }
    }
}

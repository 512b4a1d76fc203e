/* Sinusoids that decay. A point is (frequency, log(1 + decay span), phase), with the span that of
 * the times, since a broad line resolves only the ratio of two decays. With s = 2 pi i frequency -
 * decay, phi = exp(s t + i phase) / (the weighted root mean square of exp(-decay t)), or its real
 * part. Without that divisor the penalty would favour steady lines: an analytic function is largest
 * on the edge of its domain. */
#ifndef CPGD_MODEL_DAMPED_DAMPED_H
#define CPGD_MODEL_DAMPED_DAMPED_H

#include "linalg/fourier.h"
#include "model/model.h"

#include <complex.h>

#ifndef CMPLX /* which glibc hides from clang */
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#endif

typedef struct damped_series {
    size_t samples, parts; /* features for each sample: 2 if it is complex */
    const double *times;   /* in order, from 0 */
    const double *weights; /* [samples] */
    double step;           /* of a lattice that holds the times, or 0 */
    double low, high, most_decay;
} damped_series;

/* The model serves only this manifold. For real samples and a band of 0 alone, the phase is held at
 * 0 and masses are signed. */
cpgd_status cpgd__damped_model(const damped_series *series, cpgd_model **out);
cpgd_status cpgd__damped_manifold(const cpgd_model *model, cpgd_manifold **out);

/* What a point's second coordinate stands for. */
typedef struct envelope {
    double decay, slope; /* the second is the derivative of the first along that coordinate */
    double norm;         /* phi's divisor */
    double centre;       /* the mean time of the line's energy, which is -d log(norm) / d decay */
} envelope;

envelope cpgd__envelope(const cpgd_model *model, double coordinate);

/* ---- For this folder ---- */

enum { MOST_NORM_TERMS = 128 };

typedef struct damped {
    damped_series series; /* with its own padded times, and no weights */
    double span, top;     /* the second is the largest second coordinate */
    size_t terms;
    double log_norm[MOST_NORM_TERMS]; /* Chebyshev's series over that coordinate */
    size_t *nodes;                    /* of each sample; NULL unless they fill much of a lattice */
    bool is_full;                     /* each node has one sample */
} damped;

static inline bool only_decays(const damped_series *series)
{
    return series->parts == 1 && series->high == 0;
}

envelope cpgd__envelope_of(const damped *self, double coordinate);

/* A strip of the plane of s: the decays within `reach` of `decay`, cut into cells that are about as
 * wide, with their middles at the frequencies first + j spacing. */
typedef struct strip {
    double decay, reach, first, spacing;
    size_t cells, samples; /* later samples have died away */
    fourier_grid *grid;    /* on a lattice: an FFT of `size` nodes, */
    size_t size;
    fourier *transform; /* and otherwise this */
} strip;

typedef struct damped_work {
    const damped *model;
    arena scratch;
    size_t strip_count; /* 0 until a search needs them */
    strip *strips;
} damped_work;

/* exp(2 pi i (frequency t + turns) - decay t) */
typedef struct exponential {
    double frequency, decay, turns;
} exponential;

/* At `count` padded times. */
void cpgd__exponential_at(exponential z, size_t count, const double *times, double *real,
                          double *imaginary);

/* f[samples][parts]: the sum of `count` exponentials, each times its scale. */
cpgd_status cpgd__damped_sum(damped_work *work, size_t count, const exponential *z,
                             const double *scales, double *f);

/* out[count][powers]: the sums of conj(c) t^power z over the samples, for c[samples][parts]. */
cpgd_status cpgd__damped_moments(damped_work *work, size_t count, const exponential *z,
                                 size_t parts, const double *c, size_t powers, double complex *out);

/* The model's `peaks`. */
cpgd_status cpgd__damped_peaks(void *workspace, const double *g, peak_query *query);

#endif

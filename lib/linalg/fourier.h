/* S(f) = sum_k weights[k] exp(2 pi i f times[k]) at any frequencies of a band, for the cost of one
 * FFT: the non-uniform transform of the third type. */
#ifndef CPGD_LINALG_FOURIER_H
#define CPGD_LINALG_FOURIER_H

#include "model/sampled.h"

/* The error of S, over sum |weights|. Each of the two windows aliases less than 1e-13, and the
 * second's share is magnified 8 times at the ends of the band. */
#define FOURIER_ERROR 1e-12

typedef struct fourier fourier;

/* For several series of weights on the same times, which are padded and must outlive it.
 * It takes about 64 (series + 2) bytes for each cell of (high - low) (latest - earliest). */
cpgd_status cpgd__fourier_new(size_t samples, const double *times, double low, double high,
                              size_t series, fourier **out);
void cpgd__fourier_free(fourier *self);

/* The caller fills weights[series][samples], and then has them transformed. */
double *cpgd__fourier_weights(fourier *self);
void cpgd__fourier_transform(fourier *self);

/* out[count][series], complex: exp(2 pi i shifts[j]) S(frequencies[j]), for up to BLOCK
 * frequencies. `shifts` may be NULL. One outside the band costs a sum over all samples. */
void cpgd__fourier_evaluate(const fourier *self, size_t count, const double *frequencies,
                            const double *shifts, double *out);

#endif

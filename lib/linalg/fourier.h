/* Fourier sums over uneven points, for the cost of an FFT. */
#ifndef CPGD_LINALG_FOURIER_H
#define CPGD_LINALG_FOURIER_H

#include "base/memory.h"
#include "base/watch.h"
#include "simd/waves.h"

/* The error of S, over sum |weights|. Each of the two windows aliases less than 1e-13, and the
 * second's share is magnified 8 times at the ends of the band. */
#define FOURIER_ERROR 1e-12

/* S(f) = sum_k weights[k] exp(2 pi i f times[k]) at any frequencies of a band: the non-uniform
 * transform of the third type. */
typedef struct fourier fourier;

/* The latest time less the earliest. */
double cpgd__time_span(size_t samples, const double *times, double *middle);

/* For several series of weights on the same times, which are padded and must outlive it.
 * It takes about 64 (series + 2) bytes for each cell of (high - low) (latest - earliest). */
cpgd_status cpgd__fourier_new(size_t samples, const double *times, double low, double high,
                              size_t series, fourier **out);
void cpgd__fourier_free(fourier *self);

static inline void drop_fourier(fourier **self)
{
    cpgd__fourier_free(*self);
}

/* The caller fills weights[series][samples], and then has them transformed. */
double *cpgd__fourier_weights(fourier *self);
void cpgd__fourier_transform(fourier *self);

/* The same with a check before each series. If that ends it, none may be evaluated. */
cpgd_status cpgd__fourier_watched(fourier *self, watch guard);

/* out[count][series], complex: exp(2 pi i shifts[j]) S(frequencies[j]), for up to BLOCK
 * frequencies. `shifts` may be NULL. One outside the band costs a sum over all samples. */
void cpgd__fourier_evaluate(const fourier *self, size_t count, const double *frequencies,
                            const double *shifts, double *out);

/* On a circle, u(y) = gain sum_j weights[j] sum_{|k| <= cutoff} exp(2 pi i k (y - x[j])): the
 * transforms of the first and the second type in turn. The weights are spread on a zeroed array of
 * `size` numbers, which is filtered with as much scratch, and u is gathered from it. The filter is
 * symmetric. Points come up to BLOCK at a time, in turns from -1/2 to 1/2. The grid is a single
 * allocation, which `free` ends. */
typedef struct fourier_grid fourier_grid;

cpgd_status cpgd__circle_new(size_t cutoff, fourier_grid **out, size_t *size);
void cpgd__circle_spread(const fourier_grid *grid, size_t count, const double *turns,
                         const double *weights, double *array);
void cpgd__circle_filter(const fourier_grid *grid, size_t cutoff, double gain, double *array,
                         double *scratch);

/* A plain FFT of `*size` >= `least` complex numbers, with the sign of S. It works in place with as
 * much scratch, and errs by at most FFT_ERROR times the sum of their moduli. `free` ends its grid.
 */
#define FFT_ERROR 1e-14
cpgd_status cpgd__fft_new(double least, fourier_grid **out, size_t *size);
void cpgd__fft(const fourier_grid *grid, double *array, double *scratch);

/* The derivative of an order up to 2, along a coordinate whose unit is `speed` turns. */
void cpgd__circle_gather(const fourier_grid *grid, size_t order, double speed, size_t count,
                         const double *turns, const double *array, double *out);

#endif

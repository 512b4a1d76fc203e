/* Sinusoids with a free phase, sampled at any times in any order. A point is (frequency, phase)
 * and its mass is the amplitude. Frequencies are in cycles for each unit of time. The phase, in
 * radians, is taken at the epoch, where it is nearly independent of the frequency. */
#ifndef CPGD_SINUSOID_H
#define CPGD_SINUSOID_H

#include "core.h"

/* The frequencies from `low` to `high`, times the circle of phases. */
CPGD_API cpgd_status cpgd_manifold_sinusoid(double low, double high, cpgd_manifold **out);

/* phi[k] = cos(2 pi frequency (times[k] - epoch) + phase). The search is fast from `low` to `high`,
 * which should be those of the manifold. A band of more than 2,000,000 resolution cells, that is
 * (high - low) (latest time - earliest time), is refused. */
CPGD_API cpgd_status cpgd_model_sinusoid(size_t samples, const double *times, double low,
                                         double high, cpgd_model **out);

/* The same with exp(i ...) for the cosine, so frequencies may be negative. Features 2 k and
 * 2 k + 1 are the real and imaginary parts of sample k, as in an array of double complex. */
CPGD_API cpgd_status cpgd_model_complex_sinusoid(size_t samples, const double *times, double low,
                                                 double high, cpgd_model **out);

/* The epoch of those models, which is the mean time. NaN without any times. */
CPGD_API double cpgd_sinusoid_epoch(size_t samples, const double *times);

#endif

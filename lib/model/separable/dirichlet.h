/* The two working arrays of a Dirichlet kernel, and the closed forms that they share. */
#ifndef CPGD_MODEL_SEPARABLE_DIRICHLET_H
#define CPGD_MODEL_SEPARABLE_DIRICHLET_H

#include "model/separable/separable.h"

/* Both take an axis whose cutoff and omega are set. */
cpgd_status cpgd__fourier_axis(size_t index, size_t dimension, pixel_axis *out);
cpgd_status cpgd__gridded_axis(pixel_axis *out);

cpgd_status cpgd__dirichlet_overlap(const pixel_axis *line, arena *scratch, abscissae points,
                                    size_t pair_count, const size_t *pairs, double *out);
cpgd_status cpgd__dirichlet_sample(const pixel_axis *line, arena *scratch, abscissae points,
                                   double *values, double *slopes);

/* The image of x within half a period of 0. It is exact, so far points lose no accuracy. */
static inline double wrap(const pixel_axis *line, double x)
{
    const double period = (double)line->pixels;
    return fabs(x - period / 2) < period ? x - (x > period / 2 ? period : 0) : remainder(x, period);
}

#endif

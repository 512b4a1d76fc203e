/* The likelihood of each sample of a mixture as a function of the point x, over its own peak. */
#ifndef CPGD_SIMD_LIKELIHOODS_H
#define CPGD_SIMD_LIKELIHOODS_H

#include "simd/simd.h"

/* x is the mean, the root of the rate, or the arcsine of the root of the probability. */
typedef enum family { GAUSSIAN, POISSON, BINOMIAL } family;

/* Each array is padded to a whole vector. */
typedef struct sample_columns {
    family kind;
    double *rates;    /* one over the width in x: 1 / error, 2 sqrt(exposure or trials) */
    double *values;   /* the value, or for counts its root */
    double *failures; /* binomial: sqrt(trials - value) */
    double origin; /* from which x is counted, so that it keeps its digits near a precise sample */
} sample_columns;

typedef enum likelihood_form {
    LOGARITHMS,
    LIKELIHOODS,
    WITH_DERIVATIVES /* the first and second follow in two more rows */
} likelihood_form;

enum { HERMITE_TERMS = 32 };

typedef struct likelihood_kernels {
    /* Rows `stride` apart, for the `length` samples from `first` on, rounded up to a whole vector.
     */
    void (*fill)(const sample_columns *samples, size_t first, size_t length, double x,
                 likelihood_form form, size_t stride, double *out);
    /* Adds sum_k weights[k] h_n(k) to series[n], where exp(offsets[k] t + excesses[k] t^2 / 2) is
     * sum_n h_n(k) t^n / n!. `count` is rounded up to a whole vector. */
    void (*expand)(size_t count, const double *weights, const double *offsets,
                   const double *excesses, double *series);
    /* Adds exp(-z^2 / 2) sum_n series[n] He_n(z) / n! to values[j], for z = (nodes[j] - centre) /
     * width. */
    void (*add_series)(const double *series, double centre, double width, size_t count,
                       const double *nodes, double *values);
} likelihood_kernels;

SIMD_DECLARE(likelihood_kernels, likelihoods);
#define LIKELIHOOD_KERNELS SIMD_CHOOSE(likelihoods)

#endif

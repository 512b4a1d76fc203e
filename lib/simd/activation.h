/* The activation of one hidden unit over a run of samples, whose length is a whole number of
 * vectors. */
#ifndef CPGD_SIMD_ACTIVATION_H
#define CPGD_SIMD_ACTIVATION_H

#include "simd/simd.h"

enum { ACTIVATION_PADDING = 4 };

typedef struct activation_kernels {
    /* Replaces each z by its activation a, and adds mass a to f. */
    void (*activate)(size_t length, double *z, double mass, double *f);
    /* Returns <a, g>, and replaces each a by g times the slope of the activation. */
    double (*differentiate)(size_t length, double *a, const double *g);
} activation_kernels;

SIMD_DECLARE(activation_kernels, relu);
SIMD_DECLARE(activation_kernels, sigmoid);

#endif

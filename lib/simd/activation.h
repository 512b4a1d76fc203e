/* The activation of one hidden unit over a run of samples, whose length is a whole number of
 * vectors. */
#ifndef CPGD_SIMD_ACTIVATION_H
#define CPGD_SIMD_ACTIVATION_H

#include "simd/simd.h"

enum {
    ACTIVATION_PADDING = LEAST_LANES,
    GATED_WIDTH =
        4 * LEAST_LANES /* columns at a time, whose subset sums fit the first-level cache */
};

/* Units with few inputs, on a tile of samples. `samples` is a multiple of NARROW_RUN up to
 * NARROW_SAMPLES, and input c of sample k is x[c * stride + k]. */
enum { NARROW_RUN = 4 * LEAST_LANES, NARROW_SAMPLES = 256 };
typedef struct narrow_tile {
    size_t units, inputs, samples, stride;
    const double *weights, *x;
} narrow_tile;

/* Several fields on a tile lie so far apart. An odd number of cache lines keeps them from evicting
 * each other. */
enum { FIELD_STRIDE = NARROW_SAMPLES + NARROW_RUN / 2 };

typedef struct activation_kernels {
    /* Replaces each z by its activation a, and adds mass a to f. */
    void (*activate)(size_t length, double *z, double mass, double *f);
    /* Returns <a, g>, and replaces each a by g times the slope of the activation. */
    double (*differentiate)(size_t length, double *a, const double *g);
    /* Where the slope is 0 or 1, and NULL otherwise. Adds to each row of sums[count][width] the
     * g[k] x[k][width] of those k < samples at which its row of `a` is positive. Rows of `a` are
     * padded with zeros, and `width` is at least GATED_WIDTH. */
    void (*add_gated)(size_t count, size_t samples, size_t width, const double *a, size_t a_stride,
                      const double *g, const double *x, double *sums);
    /* Forward and adjoint, which add to their outputs. `gradients` may be NULL. */
    void (*narrow_forward)(const narrow_tile *t, const double *masses, double *f);
    void (*narrow_adjoint)(const narrow_tile *t, const double *g, double *values,
                           double *gradients);
    /* The same for masses[fields][units] and f[fields][FIELD_STRIDE]. */
    void (*forward_fields)(const narrow_tile *t, size_t fields, const double *masses, double *f);
    /* The inputs of `g` are the fields, and its weights blend them for the gradients. Either those
     * or values[units][fields] may be NULL. */
    void (*adjoint_fields)(const narrow_tile *t, const narrow_tile *g, double *values,
                           double *gradients);
} activation_kernels;

typedef struct activations {
    activation_kernels relu, sigmoid;
} activations;

SIMD_DECLARE(activations, activation);
#define ACTIVATIONS SIMD_CHOOSE(activation)

#endif

/* Tables with every callback that there is, each of which a fault can strike. */
#ifndef CPGD_TESTS_FAULTS_SPIES_H
#define CPGD_TESTS_FAULTS_SPIES_H

#include "faults/inject.h"

enum { BUMPS = 12, BELL_WINDOW = 18, MOST_DATA = 1 << 15 };

/* The unit circle in the plane. */
extern const cpgd_manifold_ops plain_circle, full_circle;

/* BUMPS bumps around that circle: through phi, or through forward and adjoint with `select`. */
extern const cpgd_model_ops plain_bumps, sampled_bumps;

/* Hands each of the optional callbacks on to `pixels`, a built-in Gaussian model on a line. */
extern const cpgd_model_ops local_pixels;
extern cpgd_model *pixels;

/* Half the squared distance to data[features]. */
extern const cpgd_loss_ops plain_squares, curved_squares, pointwise_squares;
extern double data[MOST_DATA];
extern size_t features;

extern const cpgd_profile_ops bell;      /* exp(-t^2 / 2) */
extern const cpgd_local_ops bell_window; /* the same, on BELL_WINDOW features */
extern const cpgd_zonal_ops lobe;        /* exp(8 (c^2 - 1)) */
extern const cpgd_function_ops ripples;  /* of one coordinate */

int spy_progress(void *user, size_t step, double objective, double gap);

#endif

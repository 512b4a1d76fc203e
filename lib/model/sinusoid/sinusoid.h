/* Steady sinusoids. */
#ifndef CPGD_MODEL_SINUSOID_SINUSOID_H
#define CPGD_MODEL_SINUSOID_SINUSOID_H

#include "linalg/fourier.h"
#include "model/sinusoid/lattice.h"

/* The public models, with `parts` features for each sample. One that `is_private` serves only the
 * manifold of its own band and whole solves. So it can search for its peaks itself, and give up
 * ranges of samples where transforms of all of them are faster. */
cpgd_status cpgd__sinusoid_model(size_t parts, size_t samples, const double *times, double low,
                                 double high, bool is_private, cpgd_model **out);

/* ---- For this folder ---- */

typedef struct sinusoid {
    lattice even; /* its rates are 2 pi times */
    size_t parts;
    double low, high;
    double *times, *lags; /* of each feature, from the epoch and in turns */
    double *sample_times; /* the same, once for each sample */
} sinusoid;

typedef struct sinusoid_work {
    lattice_work even;
    fourier *spectrum; /* of the announced g: one series for each part */
    fourier *sums;     /* of the adjoint */
    /* Of curvature rates^p for p < 3, at differences and at sums of frequencies. */
    fourier *moments[2];
    double *curvature;
} sinusoid_work;

static inline const sinusoid *model_of(const sinusoid_work *work)
{
    return (const sinusoid *)work->even.base.model;
}

/* The transform of the announced g at up to BLOCK frequencies. In sums[count][2 parts], the first
 * two numbers of each are the S for which <phi, g> = Re(exp(i phase) S). */
void cpgd__sinusoid_sums(const sinusoid_work *work, size_t count, const double *frequencies,
                         double *sums);

int cpgd__sinusoid_announce(void *user, const double *g);
cpgd_status cpgd__sinusoid_peaks(void *workspace, const double *g, peak_query *query);

/* Sets forward, adjoint and hessian, for real samples that are never split into ranges. */
void cpgd__offer_transforms(cpgd_model_ops *ops);

#endif

/* The built-in losses, which are all pointwise. */
#ifndef CPGD_LOSS_POINTWISE_H
#define CPGD_LOSS_POINTWISE_H

#include "loss/loss.h"

typedef int pointwise_terms(void *user, size_t first, size_t length, const double *f,
                            double *values, double *slopes, double *curvatures);

/* A built-in loss that owns `data`, which is one allocation. */
static inline cpgd_status pointwise_loss(pointwise_terms *terms, void *data, size_t features,
                                         cpgd_loss **out)
{
    const cpgd_loss_ops ops = {
        .struct_size = sizeof ops, .destroy = free, .pointwise = terms, .flags = CPGD_CONCURRENT};
    return cpgd__loss_built_in(&ops, data, features, out);
}

/* Checks the counts of samples, which may be NULL for all ones, and adds them up. */
cpgd_status cpgd__total_count(size_t samples, const double *counts, double *total);

/* As cpgd_loss_log_likelihood, but for a positive `knee`, -log f goes on as a parabola below
 * f = knee share. Where phi peaks at 1 for each sample, a minimiser has f >= share, so a knee
 * under 1 does not move it and makes every measure a valid start or trial. `others` is the count
 * of samples on other ranks, which have their shares too. */
cpgd_status cpgd__loss_log_likelihood(size_t features, const double *counts, double others,
                                      double knee, cpgd_loss **out);

#endif

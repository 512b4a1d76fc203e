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

#endif

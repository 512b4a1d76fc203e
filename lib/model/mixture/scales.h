/* Sums of likelihoods of very different widths, at nodes that resolve the narrowest. */
#ifndef CPGD_MODEL_MIXTURE_SCALES_H
#define CPGD_MODEL_MIXTURE_SCALES_H

#include "model/mixture/family.h"

/* The error of interpolation, over sum |g|. */
#define SCALES_ERROR 1e-16

typedef struct likelihood_sum {
    const sample_columns *columns;
    const double *extents; /* [samples][2]: the points outside which each likelihood is 0 */
    const double *g;
} likelihood_sum;

/* values[j] = sum_k g[k] phi_k(nodes[j]) over the samples k that are listed, for increasing nodes
 * that count from the columns' origin. The list is left in another order. */
void cpgd__scan_scales(const likelihood_sum *sum, size_t length, uint32_t *list, size_t count,
                       const double *nodes, double *values);

#endif

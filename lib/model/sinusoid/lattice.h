/* Real sinusoids at times that are whole steps apart, perhaps with gaps or repeats. Laid out in
 * rows, a sample's angle is that of its row plus that of its column, so the sums over samples are
 * small matrix products, and few sines are needed. */
#ifndef CPGD_MODEL_SINUSOID_LATTICE_H
#define CPGD_MODEL_SINUSOID_LATTICE_H

#include "model/sampled.h"

/* The first member of a model whose rows are the cosine and the sine. */
typedef struct lattice {
    sampled base;
    double origin, step;
    uint32_t *nodes; /* of each sample; the model provides room for them */
} lattice;

/* The first member of its workspace. It starts zeroed, and `free(tables)` ends it. */
typedef struct lattice_work {
    sampler base;
    double *tables;
    size_t count, capacity;
} lattice_work;

/* Sets forward, adjoint and hessian if the times rise along a lattice that they fill. */
void cpgd__lattice_offer(lattice *self, const double *times, cpgd_model_ops *ops);

#endif

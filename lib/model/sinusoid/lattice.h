/* Real sinusoids at times that are whole steps apart, perhaps with gaps or repeats. Laid out in
 * rows, a sample's angle is that of its row plus that of its column, so the sums over samples are
 * small matrix products, and few sines are needed. */
#ifndef CPGD_MODEL_SINUSOID_LATTICE_H
#define CPGD_MODEL_SINUSOID_LATTICE_H

#include "model/sampled.h"

typedef struct lattice {
    double origin, step;
    uint32_t *nodes; /* of each sample; NULL unless the times rise along a lattice that they fill */
} lattice;

/* Part of a workspace. It starts zeroed, and `free(tables)` ends it. */
typedef struct lattice_work {
    double *tables;
    size_t count, capacity;
} lattice_work;

cpgd_status cpgd__lattice_find(size_t samples, const double *times, lattice *out);

/* The callbacks of the same names, on the range that `range` has selected. Any of the adjoint's
 * three outputs may be NULL. */
cpgd_status cpgd__lattice_forward(const lattice *self, const sampler *range, lattice_work *work,
                                  size_t count, const double *points, const double *masses,
                                  double *f);
cpgd_status cpgd__lattice_adjoint(const lattice *self, const sampler *range, lattice_work *work,
                                  size_t count, const double *points, const double *g,
                                  double *values, double *gradients, double *hessians);

#endif

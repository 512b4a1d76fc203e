#ifndef CPGD_JOB_PARTICLES_H
#define CPGD_JOB_PARTICLES_H

#include "base/memory.h"

/* A copy of a measure. It starts zeroed. */
typedef struct particles {
    size_t count, capacity;
    double *points, *masses;
} particles;

static inline void free_particles(particles *self)
{
    free(self->points);
}

/* Those of the estimate, or if that is NULL the solver's own. */
cpgd_status cpgd__copy_particles(const cpgd_solver *solver, const cpgd_estimate *estimate,
                                 particles *out);

#endif

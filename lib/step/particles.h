/* Operations that lay out, copy and drop particles. They leave the measure unevaluated. */
#ifndef CPGD_STEP_PARTICLES_H
#define CPGD_STEP_PARTICLES_H

#include "evaluate/measure.h"

/* An argument error unless `count` more particles than `present` are within the stated limit. */
cpgd_status cpgd__require_particles(const problem *p, size_t present, size_t count);

/* Both append equal particles whose sizes add up to `mass`: as cpgd_start_grid lays them out, or
 * scattered, with the last `negative` on the negative copy. */
cpgd_status cpgd__add_grid(worker *w, generator *random, const size_t *sides, double mass,
                           measure *nu);

typedef enum scatter { INDEPENDENT, LOW_DISCREPANCY } scatter;
cpgd_status cpgd__add_scattered(worker *w, generator *random, scatter how, size_t count,
                                size_t negative, double mass, measure *nu);

/* The work of cpgd_resample. */
cpgd_status cpgd__resample(worker *w, generator *random, const measure *nu, size_t count,
                           double jitter, measure *copies);

/* Drops the particles whose size is at most `light`. */
void cpgd__prune(const problem *p, double light, measure *nu);

#endif

/* Problems that are large enough to be split over threads, and all that a solver says of one. */
#ifndef CPGD_TESTS_SUBJECTS_H
#define CPGD_TESTS_SUBJECTS_H

#include "support/scene.h"

typedef enum built_in {
    FRAME, /* Gaussian, with a Poisson loss */
    BAND,  /* Dirichlet */
    TONES,
    FIBRES,
    EFFECTS,
    NETWORK,
    BUILT_INS
} built_in;

typedef struct subject {
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    double lambda;
} subject;

subject subject_new(built_in which);
void subject_free(subject *s);

/* A hash of the bytes of the particles, J and the fit after each of: fixed steps of every kind,
 * and up to `steps` of the automatic solver. It takes any thread, and is 0 if a call failed. */
uint64_t subject_run(const subject *s, cpgd_pool *pool, size_t steps);

#endif

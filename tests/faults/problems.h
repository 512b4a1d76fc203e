/* Small problems that between them use every callback and every way through the solver. */
#ifndef CPGD_TESTS_FAULTS_PROBLEMS_H
#define CPGD_TESTS_FAULTS_PROBLEMS_H

#include "faults/spies.h"

typedef enum flavour {
    PLAIN,   /* only the callbacks that are required */
    SAMPLED, /* all of a manifold's, with signs, minibatches, weights and an offset */
    LOCAL,   /* all of a model's, with a background */
    PROFILE, /* on a torus, with the loss's curvature */
    ZONAL,
    IMAGE,      /* built in: counts on pixels, with a background */
    WAVES,      /* built in: a global kernel */
    TILED,      /* LOCAL, but long enough to start from tiles */
    TILED_POOL, /* the same built in, on threads */
    WINDOWED,   /* PROFILE's phi, from windows */
    FLAVOURS
} flavour;

enum { SOURCES = 3 };

/* Its solver is `watched`. */
typedef struct problem {
    cpgd_manifold *base, *manifold;
    cpgd_model *model;
    cpgd_loss *unweighted, *loss;
    cpgd_pool *pool;
    double lambda, points[2 * SOURCES], masses[SOURCES]; /* what the data were made from */
} problem;

/* Faults strike the construction only if it is `exposed`. */
problem problem_start(flavour which, bool exposed);

/* Gives up the parts, and finishes the solver with the problem's own lambda. */
answer problem_end(problem *p, double result);

#endif

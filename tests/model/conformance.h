/* What every model must satisfy, checked through its table of callbacks alone. */
#ifndef CPGD_TESTS_MODEL_CONFORMANCE_H
#define CPGD_TESTS_MODEL_CONFORMANCE_H

#include "support/check.h"

enum { MOST_TESTED_COORDINATES = 8 };

/* Points are drawn from a box, so the model must be smooth on it, also off a curved manifold. The
 * cost grows with the square of the features: keep them to a few thousand. */
typedef struct model_case {
    cpgd_model *model;
    double lower[MOST_TESTED_COORDINATES], upper[MOST_TESTED_COORDINATES];
    bool periodic;   /* the box is a torus */
    double accuracy; /* of the model's values, relative to their size; 0 stands for 1e-12 */
    uint64_t seed;
} model_case;

/* Fails the running test unless every callback that the model has agrees with its forward map (or
 * phi) and with finite differences. It frees the model. */
void check_model(model_case given);

#endif

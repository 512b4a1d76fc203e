/* What training and prediction share. */
#ifndef CPGD_JOB_NETWORK_PREDICTOR_H
#define CPGD_JOB_NETWORK_PREDICTOR_H

#include "base/memory.h"

cpgd_status cpgd__require_network_shape(cpgd_goal goal, size_t inputs);
cpgd_status cpgd__require_classes(size_t classes);

typedef struct network_shape {
    cpgd_activation activation;
    cpgd_goal goal;
    size_t inputs, outputs;
} network_shape;

enum { CENTRES, SCALES, LINEAR, WEIGHTS, MASSES, ARRAYS };

cpgd_status cpgd__predictor_new(network_shape shape, size_t units,
                                const double *const arrays[ARRAYS], cpgd_predictor **out);

/* z[inputs + 1] for one row x[inputs]. */
void cpgd__standardise(size_t inputs, const double *centres, const double *scales, const double *x,
                       double *z);

#endif

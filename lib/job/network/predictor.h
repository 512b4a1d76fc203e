/* What training and prediction share. */
#ifndef CPGD_JOB_NETWORK_PREDICTOR_H
#define CPGD_JOB_NETWORK_PREDICTOR_H

#include "base/memory.h"

cpgd_status cpgd__require_network_shape(cpgd_goal goal, size_t inputs);

/* z[inputs + 1] for one row x[inputs]. */
void cpgd__standardise(size_t inputs, const double *centres, const double *scales, const double *x,
                       double *z);

#endif

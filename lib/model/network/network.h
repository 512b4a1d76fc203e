#ifndef CPGD_MODEL_NETWORK_NETWORK_H
#define CPGD_MODEL_NETWORK_NETWORK_H

#include "base/error.h"
#include "simd/activation.h"

/* An argument error for an unknown activation. */
cpgd_status cpgd__activation_kernels(cpgd_activation activation, const activation_kernels **out);

/* As cpgd_model_network. `has_fields`, for use with amplitudes, changes only the speed. */
cpgd_status cpgd__network_model(cpgd_activation activation, size_t samples, size_t inputs,
                                const double *x, bool has_fields, cpgd_model **out);

#endif

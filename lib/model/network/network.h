#ifndef CPGD_MODEL_NETWORK_NETWORK_H
#define CPGD_MODEL_NETWORK_NETWORK_H

#include "base/error.h"
#include "simd/activation.h"

/* An argument error for an unknown activation. */
cpgd_status cpgd__activation_kernels(cpgd_activation activation, const activation_kernels **out);

#endif

/* libcpgd: sparse optimisation over measures by conic particle gradient descent.
 *
 *     minimise  J(nu) = R(sum_i mass_i phi(point_i)) + lambda sum_i |mass_i|
 *
 * This is the one header to include. Arrays are dense and row-major, one particle a row. */
#ifndef CPGD_H
#define CPGD_H

#include "cpgd/core.h"
#include "cpgd/loss.h"
#include "cpgd/manifold.h"
#include "cpgd/model.h"
#include "cpgd/pool.h"
#include "cpgd/solver.h"
#include "cpgd/steps.h"

#include "cpgd/likelihood.h"
#include "cpgd/mixture.h"
#include "cpgd/network.h"
#include "cpgd/ranks.h"
#include "cpgd/separable.h"
#include "cpgd/sinusoid.h"
#include "cpgd/zonal.h"

#include "cpgd/analysis.h"
#include "cpgd/spectrum.h"
#include "cpgd/statistics.h"

#endif

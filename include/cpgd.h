/* libcpgd: sparse optimisation over measures by conic particle gradient descent.
 *
 *     minimise  J(nu) = R(sum_i mass_i phi(point_i)) + lambda sum_i |mass_i|
 *
 * This is the one header to include. Arrays are dense and row-major, one particle a row. A count
 * comes before its arrays, and outputs come last. An output whose length the library decides has a
 * `capacity` before it, and too small a one is an error. */
#ifndef CPGD_H
#define CPGD_H

/* clang-format off */
#include "cpgd/core.h"

/* The three parts of a problem, and checks of your own */
#include "cpgd/manifold.h"
#include "cpgd/model.h"
#include "cpgd/local.h"
#include "cpgd/loss.h"
#include "cpgd/checks.h"

/* Solving it, automatically or from your own loop, and on many cores or machines */
#include "cpgd/solver.h"
#include "cpgd/amplitudes.h"
#include "cpgd/constraints.h"
#include "cpgd/particles.h"
#include "cpgd/steps.h"
#include "cpgd/pool.h"
#include "cpgd/ranks.h"

/* Built-in losses and models */
#include "cpgd/likelihood.h"
#include "cpgd/separable.h"
#include "cpgd/tabulated.h"
#include "cpgd/sinusoid.h"
#include "cpgd/zonal.h"

/* What a solution means */
#include "cpgd/statistics.h"
#include "cpgd/shared.h"
#include "cpgd/analysis.h"

/* Whole jobs, from data to an answer */
#include "cpgd/job.h"
#include "cpgd/image.h"
#include "cpgd/spectrum.h"
#include "cpgd/mixture.h"
#include "cpgd/network.h"
#include "cpgd/function.h"
/* clang-format on */

#endif

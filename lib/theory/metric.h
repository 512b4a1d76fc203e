/* The manifold's own metric. The solver measures in resolutions; a report must not. */
#ifndef CPGD_THEORY_METRIC_H
#define CPGD_THEORY_METRIC_H

#include "manifold/manifold.h"

/* Multiplies vectors[count][coordinates] at one point by the metric tensor, in place. */
cpgd_status cpgd__apply_metric(const cpgd_manifold *m, arena *scratch, const double *point,
                               size_t count, double *vectors);

/* out[count]: the distances from one point to others. The status is a public one. */
cpgd_status cpgd__distances(const cpgd_manifold *m, arena *scratch, const double *point,
                            size_t count, const double *others, double *out);

#endif

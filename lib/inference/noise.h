/* How large the noise is. */
#ifndef CPGD_INFERENCE_NOISE_H
#define CPGD_INFERENCE_NOISE_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* Huber's scale: the variance at which the clipped squares have the mean of a normal law. */
double cpgd__clipped_variance(size_t count, const double *squares);

/* What the residuals g / sqrt(h) of a fit say. Their variance is
 *     noise^2 + slope max(0, f - knee),
 * with a slope only where they clearly grow with the fit, as under shot noise. */
typedef struct residuals {
    double observations; /* those that are not masked */
    double freedom;      /* the same, less the unknowns; at least 0 */
    double norm;
    double rounding; /* the noise that the rounding of the fit would explain */
    double noise;    /* robust to outliers if phi is local; INFINITY without freedom */
    double slope, knee;
    double skewness; /* of data less fit, if that is clear and there is no slope */
    double excess;   /* the sum of max(0, f - knee) */
} residuals;

cpgd_status cpgd__residuals(worker *w, const measure *nu, residuals *out);

/* out[atoms][width]: the variance that the slope adds, as each unknown of `k` sees it. */
cpgd_status cpgd__added_variances(worker *w, const measure *nu, const local *at,
                                  const block_matrix *k, const residuals *left, double *out);

#endif

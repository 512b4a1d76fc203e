/* The noise model: what the residuals g / sqrt(h) of a fit say of each observation's variance,
 *     level^2 + slope max(0, f - knee).
 * Under a concentrated phi an outlier harms only the sources on it, so the level is robust, and
 * there is a slope if the residuals clearly grow with the fit, as under shot noise. Any other phi
 * spreads an outlier over all of J', so the level is the plain root mean square. */
#ifndef CPGD_INFERENCE_NOISE_H
#define CPGD_INFERENCE_NOISE_H

#include "evaluate/local.h"
#include "inference/field.h"
#include "inference/footprint.h"

typedef struct noise_model {
    /* Given. */
    const footprint *source;
    double least, most; /* limits on the level; with an upper one there is no slope */
    double floor;       /* set by cpgd__noise_start: J' is lost in rounding under less noise */

    /* Fitted. */
    double observations; /* those that are not masked */
    double freedom;      /* the same, less the unknowns; at least 0 */
    double norm;         /* of the residuals */
    double level;        /* `most` without freedom */
    double slope, knee;
    double excess;   /* the sum of max(0, f - knee) */
    double skewness; /* of data less fit, if that is clear and there is no slope */
    double overall;  /* one deviation for the whole domain, before the limits */
} noise_model;

/* Fits the model to the evaluated `nu`. The first call is at the zero measure, and sets `floor`. */
cpgd_status cpgd__noise_start(worker *w, const measure *zero, noise_model *self);
cpgd_status cpgd__noise_fit(worker *w, const measure *nu, noise_model *self);

/* out[atoms][width]: the variance that the slope adds to the level's, as each unknown of an atom
 * sees it. `own` are the atoms' diagonal blocks of K. */
cpgd_status cpgd__noise_added(worker *w, const noise_model *self, const measure *nu,
                              const local *at, const double *own, double *out);

/* The score that pure noise passes anywhere in the domain with this probability. */
double cpgd__noise_threshold(const noise_model *self, const field *variation, double false_alarms);

/* Huber's scale: the variance at which the clipped squares have the mean of a normal law. */
double cpgd__clipped_variance(size_t count, const double *squares);

#endif

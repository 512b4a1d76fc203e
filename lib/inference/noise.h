/* The noise model: what the residuals g / sqrt(h) of a fit say of each observation's variance,
 *     level^2 + slope max(0, f - knee).
 * Under a concentrated phi an outlier harms only the sources on it, so the level is robust, and
 * there is a slope if the residuals clearly grow with the fit, as under shot noise. Any other phi
 * spreads an outlier over all of J', so the level is the plain root mean square. */
#ifndef CPGD_INFERENCE_NOISE_H
#define CPGD_INFERENCE_NOISE_H

#include "evaluate/local.h"

/* How a source shows in the data. It is measured on phi itself, so the statistics do not depend on
 * which callbacks a model has. */
typedef struct footprint {
    bool is_concentrated; /* on few observations, so that the noise under a source is its own */
    bool is_local;        /* most observations do not see a given source at all */
    double skewness;      /* of <phi, noise>, for noise of unit skewness */
    double *lengths;      /* [coordinates]: |phi| / |d phi / d x_c|; for the owner to free */
} footprint;

cpgd_status cpgd__footprint(worker *w, footprint *out);

/* Under unit noise, J' - lambda is a smooth random field. */
typedef struct field {
    double typical, largest; /* of its standard deviation over the domain */

    /* The intrinsic volumes of the domain, in the field's own correlation lengths. */
    double volumes[MOST_CHART_AXES + 1];
} field;

cpgd_status cpgd__field(worker *w, const measure *nu, field *out);

/* The height, in standard deviations, above which the field has `peaks` peaks on average, if the
 * noise is estimated with this much `freedom`. At least 1, and perhaps INFINITY. */
double cpgd__height(const field *of, double peaks, double freedom);

cpgd_status cpgd__require_probability(double probability);

typedef struct noise_model {
    /* Given. */
    const footprint *source;
    double least, most; /* limits on the level; with an upper one there is no slope */
    double floor;       /* set by cpgd__noise_start: J' is lost in rounding under less noise */

    /* Fitted. */
    double observations; /* those that are not masked */
    double freedom;      /* the same, less the unknowns; at least 0 */
    double norm;         /* of the residuals */
    double fit_size;     /* the root mean square of f, in the units of the residuals */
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

/* The noise model: what the residuals g / sqrt(h) of a fit say of each observation's variance,
 *     level^2 + slope max(0, f - knee).
 * Under a concentrated phi an outlier harms only the sources on it, so the level is robust, and
 * there is a slope if the residuals clearly grow with the fit, as under shot noise. Any other phi
 * spreads an outlier over all of J', so the level is the plain root mean square.
 *
 * Along samples at known times the noise may also have a colour, and the level is then that of the
 * whitened residuals. What those still hold in one part of the domain raises the level there. */
#ifndef CPGD_INFERENCE_NOISE_H
#define CPGD_INFERENCE_NOISE_H

#include "evaluate/local.h"
#include "loss/covariance.h"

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
    double directions; /* of an amplitude's sphere; with any, the field is the norm of a vector */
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

/* The level by the differences of successive residuals, which a smooth misfit hardly raises. */
cpgd_status cpgd__noise_roughness(worker *w, const measure *nu, double *out);

/* Sets the level alone, from the whitened residuals' sum of squares. */
void cpgd__noise_from_squares(noise_model *self, double squares, double unknowns);

/* Minus twice the log-likelihood of those residuals at the best level, up to a constant. */
double cpgd__noise_deviance(const noise_model *self, double squares);

/* What a fit may add to the parts that a colour has. Each allows the earlier ones. */
typedef enum colour_search {
    NEW_MEMORIES, /* whose spectrum falls smoothly, and so cannot pass for a line yet to be found */
    NEW_LAGS,
    NEW_OSCILLATORS /* by far the dearest */
} colour_search;

/* Replaces `*best` by the colour that suits the residuals, and sets the filter to it. */
cpgd_status cpgd__colour_fit(worker *w, const noise_model *noise, const double *residuals,
                             colour_search scope, whitener *filter, colour *best);

/* The band in which the spectrum of whitened residuals stands out most: its middle and width, its
 * mean power over that of all, and about what a colour that knew it would gain in deviance. */
typedef struct hump {
    double frequency, width, height, gain;
} hump;

cpgd_status cpgd__find_hump(worker *w, const sampling *along, const double *whitened, hump *out);

/* How well the residuals fix their colour, at which the filter is. out[count] is the variance of
 * the logarithm of the noise's power along each of rows[count][features], given the level. */
cpgd_status cpgd__colour_variances(worker *w, const double *residuals, whitener *filter,
                                   const colour *of, size_t count, const double *rows, double *out);

/* Leaves out the lags, and the oscillators that have a peak and fade at less than this rate. With
 * INFINITY the spectrum of the rest falls smoothly. */
colour cpgd__without_resonances(colour of, double least_rate);

/* What a colour must gain in deviance. */
double cpgd__colour_price(const sampling *along, const colour *of);

/* out[atoms][width]: the variance that the slope adds to the level's, as each unknown of an atom
 * sees it. `own` are the atoms' diagonal blocks of K. */
cpgd_status cpgd__noise_added(worker *w, const noise_model *self, const measure *nu,
                              const local *at, const double *own, double *out);

/* The score that pure noise passes anywhere in the domain with this probability. */
double cpgd__noise_threshold(const noise_model *self, const field *variation, double false_alarms);

/* Huber's scale: the variance at which the clipped squares have the mean of a normal law. */
double cpgd__clipped_variance(size_t count, const double *squares);

#endif

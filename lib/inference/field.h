/* What noise does to J'. */
#ifndef CPGD_INFERENCE_FIELD_H
#define CPGD_INFERENCE_FIELD_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* Under unit noise, J' - lambda is a smooth random field. */
typedef struct field {
    double typical, largest; /* of its standard deviation over the domain */
    double skewness;         /* for noise of unit skewness, roughly */
    /* The intrinsic volumes of the domain, in the field's own correlation lengths. */
    double volumes[MOST_CHART_AXES + 1];
} field;

cpgd_status cpgd__field(worker *w, const measure *nu, field *out);

/* The height, in standard deviations, above which the field has `peaks` peaks on average, if the
 * noise is estimated with this much `freedom`. At least 1, and perhaps INFINITY. */
double cpgd__height(const field *of, double peaks, double freedom);

/* Frames for the atoms of `nu` that no wall has cut down. */
cpgd_status cpgd__whole_frames(worker *w, const measure *nu, local *at);

/* K, roughly and without the terms, for the curvature that `loss` has at the fit of `nu`. */
cpgd_status cpgd__atom_blocks(worker *w, cpgd_loss *loss, const measure *nu, const local *at,
                              block_matrix *out);

cpgd_status cpgd__require_probability(double probability);

#endif

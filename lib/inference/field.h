/* What noise does to J'. */
#ifndef CPGD_INFERENCE_FIELD_H
#define CPGD_INFERENCE_FIELD_H

#include "evaluate/measure.h"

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

#endif

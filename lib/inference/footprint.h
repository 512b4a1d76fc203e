/* How a source shows in the data. It is measured on phi itself, so the statistics do not depend on
 * which callbacks a model has. */
#ifndef CPGD_INFERENCE_FOOTPRINT_H
#define CPGD_INFERENCE_FOOTPRINT_H

#include "evaluate/workspace.h"

typedef struct footprint {
    bool is_concentrated; /* on few observations, so that the noise under a source is its own */
    bool is_local;        /* most observations do not see a given source at all */
    double skewness;      /* of <phi, noise>, for noise of unit skewness */
    double *lengths;      /* [coordinates]: |phi| / |d phi / d x_c|; for the owner to free */
} footprint;

cpgd_status cpgd__footprint(worker *w, footprint *out);

#endif

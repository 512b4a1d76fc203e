/* From the Fisher information to the parts of an answer. */
#ifndef CPGD_INFERENCE_ANSWER_H
#define CPGD_INFERENCE_ANSWER_H

#include "inference/estimate.h"
#include "inference/noise.h"

/* A faint ridge keeps dependent atoms in a factor, with errors 100,000 times their own. */
#define FAINT_RIDGE 1e-10

/* Without noise, a fit goes on as if that were this share of the floor. */
#define FLOOR_SHARE 1e-3

#define OVERLAP 0.1     /* the least at which two atoms affect each other's tests */
#define LEAST_SCORE 2.5 /* under which noise gives atoms almost everywhere */

/* What the data say of each atom of a measure. A width is the dimension plus one. */
typedef struct appraisal {
    double *frames;  /* [atoms][dimension][coordinates] */
    double *inverse; /* [nodes][width][width]: the diagonal blocks of the inverse of K */
    double *noises;  /* [atoms][width]: the level under each unknown */
    double *scores;
    double *rivals, *misfits; /* as in cpgd_estimate_part; NULL for none */
    double level, threshold, floor;
} appraisal;

cpgd_status cpgd__write_answer(worker *w, const measure *nu, const appraisal *of,
                               cpgd_estimate *self);

/* Writes the atoms of an evaluated measure as they are, with no test and no finite error. */
cpgd_status cpgd__write_untested(const problem *p, const measure *nu, cpgd_estimate *self);

/* The precision of a mass if its atom's point is known, but all else may move to make up for it.
 * `block` is the atom's of the inverse of K, and `work` has room for [width + 1][width]. */
double cpgd__lone_precision(size_t width, const double *block, double *work);

#endif

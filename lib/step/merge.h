/* Joining particles of the same sign at their centre of mass. Radii are in resolutions. */
#ifndef CPGD_STEP_MERGE_H
#define CPGD_STEP_MERGE_H

#include "evaluate/measure.h"

/* Sets `out` to `nu` with each heavy particle joined by all lighter ones within `radius`. */
cpgd_status cpgd__cluster(worker *w, const measure *nu, double radius, measure *out);

/* Joins pairs of atoms of the evaluated `nu` that share one valley of J', if that lowers J. */
cpgd_status cpgd__merge_met(worker *w, measure *nu, measure *trial);

#endif

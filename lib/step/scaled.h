/* Conic steps that choose their own sizes. */
#ifndef CPGD_STEP_SCALED_H
#define CPGD_STEP_SCALED_H

#include "evaluate/measure.h"

/* Takes up to `steps` steps from the evaluated `nu`, none of which raises J, and drops the
 * particles that die. `*stride` carries the step's size from call to call, and starts at 0. */
cpgd_status cpgd__scaled_steps(worker *w, measure *nu, measure *trial, int steps, double *stride);

#endif

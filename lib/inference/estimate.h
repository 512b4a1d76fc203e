/* The public estimate: settings, and the latest answer. */
#ifndef CPGD_INFERENCE_ESTIMATE_H
#define CPGD_INFERENCE_ESTIMATE_H

#include "inference/pixels.h"
#include "solver/solver.h"

#define DEFAULT_FALSE_ALARMS 0.01

enum { PARTS = CPGD_ESTIMATE_THRESHOLD + 1 };

typedef struct estimate_settings {
    double least_noise, most_noise, false_alarms;
    double *radii;
    size_t radius_count;
} estimate_settings;

struct cpgd_estimate {
    estimate_settings settings;
    double *answer; /* all parts, in order */
    size_t capacity, starts[PARTS + 1];
    double floor; /* of the noise, for this answer */
};

static inline double *part_of(const cpgd_estimate *self, cpgd_estimate_part part)
{
    return self->answer + self->starts[part];
}

/* Checks that the two go together, and forgets the last answer. */
cpgd_status cpgd__estimate_begin(cpgd_estimate *estimate, const cpgd_solver *solver);

/* cpgd_estimate_solve with a deadline on the clock of cpgd__now, and with the noise taken as at
 * least `least_noise` where the settings allow that. */
cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double least_noise,
                                 double deadline, cpgd_outcome *outcome);

/* ---- Grids of pixels ---- */

enum { LEAST_SPACING = 2 }; /* of knots, in pixels; closer ones would outnumber them */

/* Checks the arguments of cpgd_add_background. */
cpgd_status cpgd__check_splines(const cpgd_solver *solver, size_t dimension, const size_t *shape,
                                const double *spacing);

/* cpgd_add_background, which leaves the solver as it was if the watch ends it. */
cpgd_status cpgd__add_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                 const double *spacing, watch guard);

#endif

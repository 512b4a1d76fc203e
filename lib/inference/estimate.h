/* The public estimate: settings, and the latest answer. */
#ifndef CPGD_INFERENCE_ESTIMATE_H
#define CPGD_INFERENCE_ESTIMATE_H

#include "inference/pixels.h"
#include "loss/covariance.h"
#include "solver/solver.h"

#define DEFAULT_FALSE_ALARMS 0.01

enum { PARTS = CPGD_ESTIMATE_AMPLITUDE_ERRORS + 1 };

typedef struct estimate_settings {
    double least_noise, most_noise, false_alarms;
    double *radii;
    size_t radius_count;

    /* Where the noise may have a colour: as in `sampling`. Otherwise there are no samples. */
    size_t samples;
    double *times;
    size_t *groups;

    /* Set only by jobs. Most false alarms are spent where the first coordinate is within
     * `usual_reach` of 0, which is this share of the domain; a share of 0 treats all alike. */
    double usual_reach, usual_share;
    /* phi dies away along the samples. Residuals that do so too are then no noise, and atoms
     * overlap as a rule, so they are not joined. */
    bool has_transients;
} estimate_settings;

enum { PROFILE_POINTS = 512 };

struct cpgd_estimate {
    estimate_settings settings;
    double *answer; /* all parts, in order */
    size_t capacity, starts[PARTS + 1];
    double floor; /* of the noise, for this answer */

    /* After a selection, else NaN: the standard error of a lone mass, at the middles of equal parts
     * of the domain's longest axis. */
    double profile[PROFILE_POINTS];
};

static inline double *part_of(const cpgd_estimate *self, cpgd_estimate_part part)
{
    return self->answer + self->starts[part];
}

/* Checks that the two go together, and forgets the last answer. */
cpgd_status cpgd__estimate_begin(cpgd_estimate *estimate, const cpgd_solver *solver);

/* cpgd_estimate_solve with a deadline on the clock of cpgd__now. */
cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double deadline,
                                 cpgd_outcome *outcome);

/* Seconds for which refits go on after a stop or the deadline, so that a small problem still gets
 * its tests and errors. */
#define REFIT_GRACE 0.1

/* The solver's own measure as the answer, with no test and no finite error. */
cpgd_status cpgd__estimate_as_reached(cpgd_estimate *estimate, cpgd_solver *solver);

/* ---- The two halves of an estimate by selection ---- */

typedef struct selection_run {
    double deadline;
    bool is_trial;        /* in: only the cost is wanted, and the answer is rough */
    colour colour;        /* in and out: a start for the noise's */
    double cost;          /* out: the deviance and the prices; it ranks answers for the same data */
    double lambda;        /* out: at which the answer's residuals give no atom */
    cpgd_outcome outcome; /* out: CPGD_RUNNING unless it stopped short */
} selection_run;

/* Selects atoms, from the solver's on, under a quadratic loss. It leaves them in the solver, and
 * the answer in the estimate. */
cpgd_status cpgd__select_atoms(cpgd_estimate *estimate, cpgd_solver *solver,
                               const estimate_settings *settings, selection_run *run);

/* Goes on to the minimiser at the run's lambda. */
cpgd_status cpgd__certify_selection(cpgd_solver *solver, const selection_run *run,
                                    cpgd_outcome *outcome);

/* ---- Grids of pixels ---- */

enum { LEAST_SPACING = 2 }; /* of knots, in pixels; closer ones would outnumber them */

/* Checks the arguments of cpgd_add_background. */
cpgd_status cpgd__check_splines(const cpgd_solver *solver, size_t dimension, const size_t *shape,
                                const double *spacing);

/* cpgd_add_background, which leaves the solver as it was if the watch ends it. */
cpgd_status cpgd__add_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                 const double *spacing, watch guard);

#endif

/* Steps for hosts that drive the descent from their own loop. They mix freely with each other and
 * with the automatic solver. All particles move at once, from J' at the old measure. A call that
 * fails leaves the measure as it was. alpha, beta and duration are finite and not negative. Below,
 * a mass is the size of one: no step changes its sign. */
#ifndef CPGD_STEPS_H
#define CPGD_STEPS_H

#include "solver.h"

/* ---- The three regimes: no line search, birth, merge or pruning ---- */

/* mass <- mass exp(-4 alpha J'),  point <- retract(point, -beta grad J'), unless another
 * retraction is set. */
CPGD_API cpgd_status cpgd_step_conic(cpgd_solver *solver, double alpha, double beta);

/* mass <- mass exp(-4 alpha J'), whatever the retraction. The points stay where they are. */
CPGD_API cpgd_status cpgd_step_mirror(cpgd_solver *solver, double alpha);

/* Integrates mass' = -4 alpha J' mass, point' = -beta grad J' for `duration`, to a tolerance. */
CPGD_API cpgd_status cpgd_step_flow(cpgd_solver *solver, double alpha, double beta,
                                    double duration);

/* The error allowed in one internal step of the flow: relative for masses, and as a share of the
 * resolution of phi for points. From 1e-14 to 0.1; default 1e-8. */
CPGD_API cpgd_status cpgd_set_flow_tolerance(cpgd_solver *solver, double tolerance);

/* How a conic step follows the gradient in the cone. All three agree to first order. */
typedef enum cpgd_retraction {
    CPGD_RETRACTION_MIRROR = 0,    /* the default: mass <- mass exp(-4 alpha J') */
    CPGD_RETRACTION_CANONICAL = 1, /* mass <- mass (1 - 2 alpha J')^2 */
    /* Only on a sphere, signed or not. With v = (1 - 2 alpha J') point - beta grad J':
     * mass <- mass |v|^2 and point <- v / |v|. */
    CPGD_RETRACTION_INDUCED = 2
} cpgd_retraction;

/* For the conic, two-phase, stochastic and delayed steps. */
CPGD_API cpgd_status cpgd_set_retraction(cpgd_solver *solver, cpgd_retraction retraction);

/* The dynamics with p = 1, for comparison:
 *     mass <- max(0, mass - alpha J'),  point <- retract(point, -beta mass grad J')
 * A particle without mass stays, and can gain some again. */
CPGD_API cpgd_status cpgd_step_additive(cpgd_solver *solver, double alpha, double beta);

/* Sizes for conic steps, from the diagonal of the interaction matrix and the mass, both here and
 * where the descent is heading. The next step is tried, and does not raise J beyond rounding; later
 * ones have a margin. It costs as much as a few hundred steps, and changes nothing. */
CPGD_API cpgd_status cpgd_suggest_steps(cpgd_solver *solver, double *alpha, double *beta);

/* The scheme of the global theorem: `first` conic steps with beta / first^2, in which the mass
 * finds the minimiser's atoms while the points barely move, and then `second` steps with beta. */
CPGD_API cpgd_status cpgd_step_two_phase(cpgd_solver *solver, double alpha, double beta,
                                         size_t first, size_t second);

/* ---- Variants ---- */

/* `steps` conic steps that all use grad R of the present measure. Each costs an adjoint; there is
 * one forward and one call to the loss in all. */
CPGD_API cpgd_status cpgd_step_delayed(cpgd_solver *solver, double alpha, double beta,
                                       size_t steps);

/* A conic step with an unbiased estimate of J' from `batch` of the features, or from all if there
 * are no more. It needs a model with `select` and a pointwise loss. The batch is up to 16 runs of
 * neighbours (more once they are 256 long), one from each equal part of the features, drawn as
 * cpgd_set_seed says. J is not evaluated. Unpenalised terms are fitted to all features whenever the
 * batches have added up to that many, or J is asked for, and are held in between. */
CPGD_API cpgd_status cpgd_step_stochastic(cpgd_solver *solver, double alpha, double beta,
                                          size_t batch);

/* `steps` conic steps that choose an alpha and a beta for each particle, with momentum from one to
 * the next. None raises J. After every 64 and at the end, dying particles are dropped if that does
 * not raise J either. */
CPGD_API cpgd_status cpgd_step_adaptive(cpgd_solver *solver, size_t steps);

/* ---- Conditional gradient. Neither step raises J, which must be finite at the start. ---- */

/* Finds the minimum of J', and takes the best measure s nu + t delta with s, t >= 0. No point
 * moves. That is at least as good as the classical step, for any bound on the mass. */
CPGD_API cpgd_status cpgd_step_frank_wolfe(cpgd_solver *solver);

/* Adds one atom at the minimum of J', if that is negative, and slides all masses and points by up
 * to `iterations` quasi-Newton steps; 20 is usual. Atoms that die go, and atoms that meet merge. */
CPGD_API cpgd_status cpgd_step_sliding(cpgd_solver *solver, size_t iterations);

/* Moves any discrete solution to the bottom of its own basin by up to `steps` steps, merging
 * atoms that meet and adding none. They are adaptive conic steps, in turn with Newton or
 * quasi-Newton steps once the atoms have stopped merging. The outcome is CPGD_STATIONARY once J'
 * and its slope over a resolution are within the tolerance of lambda, in the mean over the mass;
 * otherwise CPGD_STALLED or CPGD_BUDGET_SPENT. Only cpgd_gap tells whether it is optimal. */
CPGD_API cpgd_status cpgd_fine_tune(cpgd_solver *solver, size_t steps, cpgd_outcome *outcome);

#endif

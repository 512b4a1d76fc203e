/* From a minimiser to an answer: unpenalised terms, the choice of lambda, and estimates with
 * standard errors.
 *
 * "The noise" is the s for which grad R at the truth has the covariance s^2 (Hessian of R): the
 * standard deviation under a squared loss, the factor on the error bars under a weighted one, and
 * 1 under a log-likelihood that fits the data. */
#ifndef CPGD_STATISTICS_H
#define CPGD_STATISTICS_H

#include "solver.h"

/* ---- Unpenalised terms. Each call appends to those that the solver has. ---- */

/* A smooth background on a row-major grid of 1 to 3 axes: quadratic B-splines on the whole number
 * of intervals nearest to shape[a] / spacing[a]. A spacing of INFINITY is constant on its axis. */
CPGD_API cpgd_status cpgd_add_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                         const double *spacing);

/* `count` offsets, of which feature k gets number groups[k]. NULL gives all of them the first. */
CPGD_API cpgd_status cpgd_add_offsets(cpgd_solver *solver, size_t count, const size_t *groups);

/* The powers 1 to `degree` (at most 8) of x[features], mapped from its range to [-1, 1]. */
CPGD_API cpgd_status cpgd_add_trend(cpgd_solver *solver, size_t degree, const double *x);

/* ---- Cameras. Pixels lie on a row-major grid of 1 to 3 axes, and NaN is a missing one. ---- */

/* Replaces by NaN, and counts, the pixels that are saturated, and those that stand out of their
 * neighbours more sharply than the blur of the separable `model` allows. A `saturation` of NaN
 * finds the level: the largest value, if it is a converter's full scale or forms a plateau. */
CPGD_API cpgd_status cpgd_camera_mask_defects(cpgd_model *model, size_t dimension,
                                              const size_t *shape, double saturation,
                                              double *pixels, size_t *saturated, size_t *hot);

/* The `read_variance` for cpgd_loss_poisson: by how much the variance of the darkest quarter of the
 * counts exceeds their mean, and at least 0.25. */
CPGD_API cpgd_status cpgd_camera_read_variance(size_t dimension, const size_t *shape,
                                               const double *counts, double *out);

/* ---- Lambda ---- */

/* The least lambda at which the zero measure is optimal. */
CPGD_API cpgd_status cpgd_largest_lambda(cpgd_solver *solver, double *out);

/* The lambda at which pure noise gives any atom with a probability of at most `false_alarms`. The
 * curvature of R is taken at the present fit. */
CPGD_API cpgd_status cpgd_lambda_for_noise(cpgd_solver *solver, double noise, double false_alarms,
                                           double *out);

/* Solves for `count` lambdas in geometric steps from the largest down to `ratio` times it, each
 * from the last minimiser. `visit` follows each solve and may read the solver; a nonzero return
 * ends the path as CPGD_CANCELLED. A spent budget ends it too. `visit` may be NULL. */
typedef int (*cpgd_path_visit)(void *user, cpgd_solver *solver, size_t index, cpgd_outcome outcome);
CPGD_API cpgd_status cpgd_solve_path(cpgd_solver *solver, size_t count, double ratio,
                                     cpgd_path_visit visit, void *user, cpgd_outcome *outcome);

/* ---- Estimates ---- */

/* Settings, and the latest answer. It can be used again, with any solver, by one thread at a time.
 * A call that fails leaves it without an answer. */
typedef struct cpgd_estimate cpgd_estimate;

CPGD_API cpgd_status cpgd_estimate_new(cpgd_estimate **out);
CPGD_API void cpgd_estimate_free(cpgd_estimate *estimate);

/* The noise is estimated from the residuals, within these limits; equal ones state it. With no
 * upper limit, it may also grow with the fit, as shot noise does. The default is 0 to INFINITY. Use
 * 1 to INFINITY with a log-likelihood. */
CPGD_API cpgd_status cpgd_estimate_set_noise(cpgd_estimate *estimate, double least, double most);

/* The probability that pure noise gives any atom, from 1e-100 to 0.5. Default 0.01. */
CPGD_API cpgd_status cpgd_estimate_set_false_alarms(cpgd_estimate *estimate, double probability);

/* Atoms of one sign with sum_c (difference_c / radii[c])^2 <= 1 are merged even if the data
 * separate them. A radius is positive, or INFINITY to ignore its coordinate. For one Fourier bin,
 * give {1 / time span, INFINITY}. The default, `coordinates` = 0, leaves merging to the data. */
CPGD_API cpgd_status cpgd_estimate_set_merge_radii(cpgd_estimate *estimate, size_t coordinates,
                                                   const double *radii);

/* Lets cpgd_estimate_solve learn how the noise is correlated along these times, which are in order,
 * and how much jitter each group adds to the weights. Thresholds and errors follow. It needs a
 * squared loss, which may be weighted. With c features for each sample, sample j has those from
 * c j on. `groups` are numbered from 0, or NULL. The default, `samples` = 0, is independent noise;
 * so is noise with an upper limit. */
CPGD_API cpgd_status cpgd_estimate_set_times(cpgd_estimate *estimate, size_t samples,
                                             const double *times, const size_t *groups);

/* The whole job: finds the noise and lambda, solves, and does cpgd_estimate_prune. Under a squared
 * loss, with a phi that spreads over the observations or noise that may be correlated, it instead
 * selects atoms stepwise, and solves last. The solver's own lambda is ignored. It is left at the
 * chosen lambda and its minimiser, which `outcome` describes. The solver's time limit covers all
 * solves together. If they stop short, the answer comes from the measure that was reached. A refit
 * that is not done 0.1 s after that limit or a stop is given up, and the answer is then that
 * measure itself, with infinite errors and a noise of NaN. */
CPGD_API cpgd_status cpgd_estimate_solve(cpgd_estimate *estimate, cpgd_solver *solver,
                                         cpgd_outcome *outcome);

/* The same, with the solver's terms replaced by the background of cpgd_add_background. While the
 * residuals show that it is too stiff, `spacing` is halved in place and the job done again, at
 * most twice. */
CPGD_API cpgd_status cpgd_estimate_with_background(cpgd_estimate *estimate, cpgd_solver *solver,
                                                   size_t dimension, const size_t *shape,
                                                   double *spacing, cpgd_outcome *outcome);

/* From the solver's measure, which stays as it is: drops the atoms that the data do not support,
 * merges those that they do not separate, and refits the rest. */
CPGD_API cpgd_status cpgd_estimate_prune(cpgd_estimate *estimate, cpgd_solver *solver);

/* Only the refit without penalty, of masses, terms, and the points of atoms that stand clear of
 * others. An atom whose mass would change sign goes, and none may grow more than fourfold. */
CPGD_API cpgd_status cpgd_estimate_refit(cpgd_estimate *estimate, cpgd_solver *solver);

/* An error or variance is INFINITY where the data do not determine its unknown. */
typedef enum cpgd_estimate_part {
    CPGD_ESTIMATE_POINTS = 0,       /* [atoms][coordinates] */
    CPGD_ESTIMATE_MASSES = 1,       /* [atoms] */
    CPGD_ESTIMATE_POINT_ERRORS = 2, /* standard errors, like the points */
    CPGD_ESTIMATE_MASS_ERRORS = 3,
    CPGD_ESTIMATE_COVARIANCES = 4, /* [atoms][1 + coordinates][1 + coordinates], the mass first */
    CPGD_ESTIMATE_SCORES = 5, /* [atoms]: |mass| over its error if its point were known. The other
                                 atoms are unknown in a selection, and otherwise known */
    CPGD_ESTIMATE_COEFFICIENTS = 6, /* of the unpenalised terms */
    CPGD_ESTIMATE_COEFFICIENT_ERRORS = 7,
    CPGD_ESTIMATE_FIT = 8,        /* [features], with the terms */
    CPGD_ESTIMATE_NOISE = 9,      /* one number; where it grows with the fit, its least */
    CPGD_ESTIMATE_THRESHOLD = 10, /* one number: the score that a lone atom needs; 0 for a refit */

    /* These two come from selection, and are otherwise NaN and 0. */
    CPGD_ESTIMATE_RIVALS = 11,  /* like the points: another that fits nearly as well, or NaN */
    CPGD_ESTIMATE_MISFITS = 12, /* [atoms]: where one stands for several, what it misses of their
                                   fit, over its own size. CPGD_ESTIMATE_FIT is that of them all */

    CPGD_ESTIMATE_AMPLITUDES = 13, /* [atoms][cpgd_amplitude_size] */
    CPGD_ESTIMATE_AMPLITUDE_ERRORS = 14
} cpgd_estimate_part;

/* The number of doubles in a part, so the number of atoms for the masses. 0 without an answer. */
CPGD_API size_t cpgd_estimate_size(const cpgd_estimate *estimate, cpgd_estimate_part part);

/* Copies a part into out[capacity]. */
CPGD_API cpgd_status cpgd_estimate_get(const cpgd_estimate *estimate, cpgd_estimate_part part,
                                       size_t capacity, double *out);

#endif

/* The theory near an optimum, and distances between measures. Nothing here changes a solver's
 * measure. Lengths are those of the manifold's own metric, in the caller's units: the length of
 * `difference`, in the metric that `project` implies. */
#ifndef CPGD_ANALYSIS_H
#define CPGD_ANALYSIS_H

#include "core.h"

/* ---- Near an optimum ---- */

/* The integral of 4 alpha J'^2 + beta |grad J'|^2 over the measure, which is the rate at which the
 * flow lowers J. What pushes a particle through a wall does not count. */
CPGD_API cpgd_status cpgd_squared_gradient_norm(cpgd_solver *solver, double alpha, double beta,
                                                double *out);

/* The next three report on non-degeneracy, for a solver that holds a minimiser: all that they give
 * should be positive. Directions in which a wall holds an atom are left out. */

/* curvatures[particles]: the least eigenvalue of each H_i, the Hessian of J' at atom i. It is
 * INFINITY for an atom that walls hold in every direction. */
CPGD_API cpgd_status cpgd_least_curvatures(cpgd_solver *solver, size_t capacity,
                                           double *curvatures);

/* The least eigenvalue of K = A' (Hessian of R) A, where A has the columns phi and mass grad phi of
 * each atom, less what unpenalised terms can absorb. `relative` is that of K scaled to a unit
 * diagonal, which has no units: 1 where nothing interacts, and below 1e-8 where K is singular.
 * Either may be NULL. Both are INFINITY for the zero measure. */
CPGD_API cpgd_status cpgd_least_interaction(cpgd_solver *solver, double *least, double *relative);

/* Strict slackness: the least value of J' in a valley that holds no atom, or lambda if none is
 * lower. Unless NULL, point[coordinates] is where, or NaN. This is a search and not a proof. */
CPGD_API cpgd_status cpgd_slackness(cpgd_solver *solver, double *slack, double *point);

/* Groups the given particles by the nearest atom of `optimum` that has their sign and is within
 * `radius`, which may be INFINITY. For each atom it gives the group's mass, and in the tangent
 * space the group's mean biases[atoms][coordinates] and its covariances[atoms][coordinates]
 * [coordinates]. `capacity` counts atoms, and any output may be NULL. */
CPGD_API cpgd_status cpgd_local_moments(cpgd_solver *optimum, double radius, size_t count,
                                        const double *points, const double *masses, size_t capacity,
                                        double *local_masses, double *biases, double *covariances);

/* For the same groups, the three terms whose sum is J - J* to second order: parts[0] from the
 * biases in mass and position, parts[1] from the covariances, and parts[2] from the particles that
 * belong to no group. */
CPGD_API cpgd_status cpgd_local_expansion(cpgd_solver *optimum, double radius, size_t count,
                                          const double *points, const double *masses,
                                          double parts[3]);

/* ---- Distances ---- */

/* out[count]: from each particle to its counterpart, in the cone metric dr^2 / alpha +
 * r^2 |d point|^2 / beta with mass = r^2. Particles of opposite signs meet only at the apex. */
CPGD_API cpgd_status cpgd_cone_distance(cpgd_manifold *manifold, double alpha, double beta,
                                        size_t count, const double *points, const double *masses,
                                        const double *other_points, const double *other_masses,
                                        double *out);

/* The Wasserstein-Fisher-Rao distance for that cone metric. This and the next are exact but for
 * rounding; they take at most 16,384 particles in all and 2^22 pairs. */
CPGD_API cpgd_status cpgd_wfr_distance(cpgd_manifold *manifold, double alpha, double beta,
                                       size_t count, const double *points, const double *masses,
                                       size_t other_count, const double *other_points,
                                       const double *other_masses, double *out);

/* Both definitions of the bounded-Lipschitz norm of a function f are in use. */
typedef enum cpgd_lipschitz_norm {
    CPGD_LIPSCHITZ_SUM = 0, /* sup |f| + length Lip(f) */
    CPGD_LIPSCHITZ_MAX = 1  /* the larger of the two, which gives the flat metric */
} cpgd_lipschitz_norm;

/* The largest difference between the two integrals of a function of norm 1. `length` is the unit
 * of distance, usually 1. Masses count with their signs. */
CPGD_API cpgd_status cpgd_bounded_lipschitz_distance(cpgd_manifold *manifold,
                                                     cpgd_lipschitz_norm norm, double length,
                                                     size_t count, const double *points,
                                                     const double *masses, size_t other_count,
                                                     const double *other_points,
                                                     const double *other_masses, double *out);

#endif

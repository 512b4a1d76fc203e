/* Starts, and operations that change the number of particles. Random choices follow cpgd_set_seed.
 * A call that fails leaves the measure as it was. No call makes more than 2^27 / (coordinates + 1)
 * particles; more are refused before any memory is taken. */
#ifndef CPGD_PARTICLES_H
#define CPGD_PARTICLES_H

#include "core.h"

/* ---- Starts. Each replaces the measure by equal particles whose sizes add up to `mass`. ---- */

/* The centres of a grid with sides[a] cells along each of the manifold's dimensions, the last
 * running fastest. A curved manifold maps the cells of the unit cube onto itself. On a signed
 * manifold the grid is there twice: with positive masses, and then with negative ones. */
CPGD_API cpgd_status cpgd_start_grid(cpgd_solver *solver, const size_t *sides, double mass);

/* Independent points, or a randomly shifted Sobol set (a Latin hypercube beyond 40 dimensions). On
 * a signed manifold the last count / 2 masses are negative. */
CPGD_API cpgd_status cpgd_start_random(cpgd_solver *solver, size_t count, double mass);
CPGD_API cpgd_status cpgd_start_low_discrepancy(cpgd_solver *solver, size_t count, double mass);

/* ---- Operations. Each evaluates J at its result, and fails if that is not finite. Distances are
 * in resolutions: the length over which phi changes, such as 1.4 sigma for a Gaussian. ---- */

/* Adds an atom in each of the `count` deepest valleys of J' that are negative, with masses in
 * proportion to their depths and scaled by one line search. J does not rise. */
CPGD_API cpgd_status cpgd_birth(cpgd_solver *solver, size_t count);

/* Adds `count` equal particles at random points, whose sizes add up to `mass`, without looking at
 * J'. On a signed manifold half are negative. */
CPGD_API cpgd_status cpgd_birth_random(cpgd_solver *solver, size_t count, double mass);

/* Replaces the measure by `count` equal particles with the same total mass, by systematic
 * resampling: a particle with a share q of the mass gets count q copies, rounded up or down at
 * random. Each copy then moves by a Gaussian step of deviation `jitter` along every direction;
 * without that, copies never part. */
CPGD_API cpgd_status cpgd_resample(cpgd_solver *solver, size_t count, double jitter);

/* Heaviest first, each particle takes in the lighter ones of its sign within `radius`, and moves to
 * their centre of mass, until no two are that close. Particles without mass go. */
CPGD_API cpgd_status cpgd_merge(cpgd_solver *solver, double radius);

/* Drops the particles that hold at most `share` of the total mass; it is from 0 to below 1. */
CPGD_API cpgd_status cpgd_prune(cpgd_solver *solver, double share);

#endif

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

#endif

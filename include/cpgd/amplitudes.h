/* Atoms with a vector amplitude a in place of a mass, and the penalty lambda |a|:
 *
 *     minimise  R(f) + lambda sum_i |a_i|,   f[s] = sum_i sum_r a_i[s][r] phi_r(point_i)
 *
 * The model gives `rows` basis rows phi_r at each point, one after the other, so it has rows * n
 * features. All `snapshots` share them, so the loss has snapshots * n. A complex row or snapshot
 * has the real and imaginary parts of each entry side by side, and n counts both. */
#ifndef CPGD_AMPLITUDES_H
#define CPGD_AMPLITUDES_H

#include "core.h"

/* The value is the count of doubles in one number. */
typedef enum cpgd_numbers { CPGD_REAL = 1, CPGD_COMPLEX = 2 } cpgd_numbers;

/* As cpgd_solver_new, on a manifold that is not signed, for at most 64 rows. In every other call, a
 * point is one of that manifold, a mass is |a|, and J' is the least over all directions of a. */
CPGD_API cpgd_status cpgd_solver_with_amplitudes(cpgd_manifold *manifold, cpgd_model *model,
                                                 size_t rows, size_t snapshots,
                                                 cpgd_numbers numbers, cpgd_loss *loss,
                                                 double lambda, cpgd_solver **out);

/* The doubles in one amplitude, which is a[snapshots][rows][numbers], and at most 16,384. The
 * amplitude of any other solver's atom is its mass. 0 for NULL. */
CPGD_API size_t cpgd_amplitude_size(const cpgd_solver *solver);

/* As cpgd_set_particles, which leaves all of each mass in the first entry. */
CPGD_API cpgd_status cpgd_set_amplitudes(cpgd_solver *solver, size_t count, const double *points,
                                         const double *amplitudes);

/* One amplitude for each row of cpgd_get_particles. `capacity` counts amplitudes. */
CPGD_API cpgd_status cpgd_get_amplitudes(const cpgd_solver *solver, size_t capacity,
                                         double *amplitudes);

#endif

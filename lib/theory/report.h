/* What reports share: the atoms' frames, and the manifold's own metric. The solver measures in
 * resolutions; a report must not. */
#ifndef CPGD_THEORY_REPORT_H
#define CPGD_THEORY_REPORT_H

#include "evaluate/local.h"
#include "solver/solver.h"

/* Multiplies vectors[count][coordinates] at one point by the metric tensor, in place. */
cpgd_status cpgd__apply_metric(const cpgd_manifold *m, arena *scratch, const double *point,
                               size_t count, double *vectors);

/* out[count]: the distances from one point to others. The status is a public one. */
cpgd_status cpgd__distances(const cpgd_manifold *m, arena *scratch, const double *point,
                            size_t count, const double *others, double *out);

/* The accuracy of K that a report asks for. */
#define REPORT_ACCURACY 1e-15

/* Evaluates the solver's measure, and sets `at` to its particles with their frames. */
cpgd_status cpgd__frame_atoms(cpgd_solver *solver, local *at);

#endif

/* Parameters of phi that all atoms share, such as the width of a peak, fitted with the atoms. */
#ifndef CPGD_SHARED_H
#define CPGD_SHARED_H

#include "statistics.h"

/* Sets `*out` to a new model for these parameters, which the library frees. All must have the same
 * coordinates and features, and depend smoothly on the parameters. It returns as other callbacks
 * do, so the status of a constructor will serve. */
typedef int (*cpgd_model_maker)(void *user, const double *parameters, cpgd_model **out);

/* cpgd_estimate_solve with the best of those models. `solver` gives the manifold, loss, terms and
 * settings, and stays as it is: its own model, measure and progress callback are not used.
 *
 * There are 1 to 16 parameters. They come in as the start, and stay from `lower` to `upper`, which
 * may be infinite, or equal to hold one. They go out as the maximum of the likelihood for the
 * fewest atoms that explain the data, and the estimate gets its answer at them. The atoms' errors
 * take the parameters as known, but their own standard `errors` allow for the unknown atoms. One is
 * INFINITY if the data do not determine it, or if the time limit or a stop ends the search. */
CPGD_API cpgd_status cpgd_estimate_shared(cpgd_estimate *estimate, cpgd_solver *solver,
                                          cpgd_model_maker make, void *user, size_t count,
                                          const double *lower, const double *upper,
                                          double *parameters, double *errors,
                                          cpgd_outcome *outcome);

#endif

/* The nonparametric maximum-likelihood estimate of a mixing distribution. Each sample has its own
 * unknown location (a mean, a rate or a probability), drawn from the measure that is sought. J is
 * the mean negative log-likelihood plus the total mass, up to a constant, so lambda is 1 and the
 * minimiser has mass 1. Locations lie between the least and the greatest value or proportion. */
#ifndef CPGD_MIXTURE_H
#define CPGD_MIXTURE_H

#include "job.h"
#include "ranks.h"

/* The samples and their problem. It is immutable, and solvers made from it may outlive it. */
typedef struct cpgd_mixture cpgd_mixture;

/* `counts` says how often each sample was seen, or weights it; NULL is once each. Data that span
 * more than 10,000,000 widths of their likelihoods are refused, as is a likelihood narrower than
 * 1e-14 of that span. An empty stretch between Gaussian samples does not count, so an outlier may
 * be as far out as it likes. */
CPGD_API cpgd_status cpgd_mixture_gaussian(size_t samples, const double *values,
                                           const double *errors, const double *counts,
                                           cpgd_mixture **out);

/* Values and trials are whole numbers. */
CPGD_API cpgd_status cpgd_mixture_poisson(size_t samples, const double *values,
                                          const double *counts, cpgd_mixture **out);
CPGD_API cpgd_status cpgd_mixture_binomial(size_t samples, const double *values,
                                           const double *trials, const double *counts,
                                           cpgd_mixture **out);

/* The mean of values[k] is its rate times exposures[k], which is from 1e-20 to 1e20. */
CPGD_API cpgd_status cpgd_mixture_poisson_exposed(size_t samples, const double *values,
                                                  const double *exposures, const double *counts,
                                                  cpgd_mixture **out);

CPGD_API void cpgd_mixture_free(cpgd_mixture *mixture);

/* The job of `cpgd mixture`, which takes a reference to the mixture. Its columns are location and
 * mass, by rising location, and its fit is each sample's posterior mean. */
CPGD_API cpgd_status cpgd_mixture_job(cpgd_mixture *mixture, cpgd_job **out);

/* A new solver for the problem, with a good start: for many Gaussian samples, the solution for a
 * binned copy of them. Set what you like on it, and call cpgd_solve. */
CPGD_API cpgd_status cpgd_mixture_solver(const cpgd_mixture *mixture, cpgd_solver **out);

/* cpgd_mixture_solver and cpgd_set_ranks in one, since the ranks need a common domain and the total
 * count. `part` is a mixture of this rank's samples, or NULL if that could not be made. `*joined`
 * has the same samples, and converts the points of `*solver`. The caller frees both. */
CPGD_API cpgd_status cpgd_mixture_join(const cpgd_mixture *part, size_t rank, size_t ranks,
                                       cpgd_sum sum, void *user, cpgd_mixture **joined,
                                       cpgd_solver **solver);

/* New references to the parts of the problem, for the caller to free; any of the three may be NULL.
 * The features are the distinct samples in an order that suits the search, and phi is the
 * likelihood of each over its own peak. */
CPGD_API cpgd_status cpgd_mixture_parts(const cpgd_mixture *mixture, cpgd_manifold **manifold,
                                        cpgd_model **model, cpgd_loss **loss);

/* A solver's points have one coordinate, which increases with the location and in which the
 * likelihoods have an even width. These two convert, in place if wanted. A location beyond the
 * data gives the nearest point. */
CPGD_API cpgd_status cpgd_mixture_locations(const cpgd_mixture *mixture, size_t count,
                                            const double *points, double *locations);
CPGD_API cpgd_status cpgd_mixture_points(const cpgd_mixture *mixture, size_t count,
                                         const double *locations, double *points);

/* The log-likelihood of the samples, with all constants, under any mixing distribution. The masses
 * are divided by their sum. It is -INFINITY if a sample is impossible. */
CPGD_API cpgd_status cpgd_mixture_log_likelihood(const cpgd_mixture *mixture, size_t count,
                                                 const double *locations, const double *masses,
                                                 double *out);

/* The mean and standard deviation of each sample's location given its value, in the order in which
 * the samples were given; NaN for an impossible sample. Either array may be NULL. */
CPGD_API cpgd_status cpgd_mixture_posterior(const cpgd_mixture *mixture, size_t count,
                                            const double *locations, const double *masses,
                                            double *means, double *deviations);

#endif

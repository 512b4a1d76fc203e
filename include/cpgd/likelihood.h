/* Negative log-likelihoods. All but the softmax are pointwise, so cpgd_loss_weighted can weight or
 * mask them. */
#ifndef CPGD_LIKELIHOOD_H
#define CPGD_LIKELIHOOD_H

#include "core.h"

/* Photon counts with Gaussian read noise, as half the deviance of the shifted Poisson law:
 *     R = sum_k m - y - y log(m / y),   y = max(0, counts[k] + read_variance),
 *                                       m = f[k] + background[k] + read_variance
 * For a camera, counts = (pixel - offset) / gain, which may be negative. `background` is a known
 * rate, or NULL for none. Below m = max(read_variance / 2, 0.001) each term goes on as a parabola,
 * so R is convex, finite and not negative for every f. */
CPGD_API cpgd_status cpgd_loss_poisson(size_t features, const double *counts,
                                       const double *background, double read_variance,
                                       cpgd_loss **out);

/* R = sum_k log(1 + exp(f[k])) - labels[k] f[k], so f is the log-odds. A label is 0 or 1, or a
 * proportion between them. */
CPGD_API cpgd_status cpgd_loss_logistic(size_t features, const double *labels, cpgd_loss **out);

/* R = -sum_c,k counts[c][k] log p[c][k], where p[c][k] = exp(f[c][k]) / sum_b exp(f[b][k]) is the
 * probability of class c at sample k. So each class is a snapshot, as in amplitudes.h. Counts need
 * not be whole: scaling those of a sample weights it, and zeros mask it. */
CPGD_API cpgd_status cpgd_loss_softmax(size_t classes, size_t samples, const double *counts,
                                       cpgd_loss **out);

/* R = -sum_k share[k] log f[k], where f[k] is the density of sample k under a mixture. The shares
 * are the `counts` over their sum; NULL makes them equal. R is infinite unless f > 0 wherever the
 * share is. With lambda = 1 the minimiser has mass 1 and is the maximum-likelihood mixture. */
CPGD_API cpgd_status cpgd_loss_log_likelihood(size_t features, const double *counts,
                                              cpgd_loss **out);

#endif

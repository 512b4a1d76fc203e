/* The interaction matrix K = A' (Hessian of R) A. Each atom is a node, whose columns of A are phi
 * on its own copy and the derivatives of that along its frame. The unpenalised terms follow. */
#ifndef CPGD_EVALUATE_INTERACTION_H
#define CPGD_EVALUATE_INTERACTION_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* radii[coordinates] beyond which atoms interact by less than `tolerance`; infinite unless the
 * model has a reach. */
cpgd_status cpgd__reach(worker *w, double tolerance, double *radii);

/* K for the atoms `at`, which need frames, at the fit of `nu`, to a relative `tolerance`. The
 * atoms' own diagonal blocks come first, in order. */
cpgd_status cpgd__interaction(worker *w, const measure *nu, const local *at, double tolerance,
                              block_matrix *out);

/* out[count][dimension + 1][dimension + 1]: only those diagonal blocks, for the curvature
 * h[features], or if that is NULL for the loss's at `nu`. It does not serve ranks. */
cpgd_status cpgd__own_blocks(worker *w, const measure *nu, const local *at, const double *h,
                             double *out);

/* image[features] = diag(Hessian of R) times the forward of other `masses` at the points of `nu`,
 * and `*energy` is the product of the two. */
cpgd_status cpgd__curved_forward(worker *w, const measure *nu, const double *masses, double *image,
                                 double *energy);

#endif

/* The interaction matrix K = A' (Hessian of R) A. Each atom is a node, whose columns of A are phi
 * on its own copy and the derivatives of that along its frame. The unpenalised terms follow. */
#ifndef CPGD_EVALUATE_INTERACTION_H
#define CPGD_EVALUATE_INTERACTION_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

enum { LARGEST_PRODUCT = 1 << 25 }; /* doubles in the rows of A that are held at once */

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

/* Parts of cpgd__interaction, on this rank's features. The first appends the atoms' blocks to the
 * empty `out`, for the curvature h[features]. The second sets rows[count][dimension + 1][features]
 * of A. The third appends the blocks of a dense lower triangle, whose first nodes are `atoms`. */
cpgd_status cpgd__atom_blocks(worker *w, const local *at, const double *h, double tolerance,
                              bool own_only, block_matrix *out);
cpgd_status cpgd__atom_rows(worker *w, const local *at, double *rows);
cpgd_status cpgd__split_dense(const double *dense, size_t nodes, size_t atoms, block_matrix *out);

/* image[features] = diag(Hessian of R) times the forward of other `masses` at the points of `nu`,
 * and `*energy` is the product of the two. */
cpgd_status cpgd__curved_forward(worker *w, const measure *nu, const double *masses, double *image,
                                 double *energy);

#endif

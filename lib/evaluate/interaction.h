/* The interaction matrix K = A' (Hessian of R) A. Each atom is a node, whose columns of A are phi
 * on its own copy and the derivatives of that along its frame. The unpenalised terms follow. */
#ifndef CPGD_EVALUATE_INTERACTION_H
#define CPGD_EVALUATE_INTERACTION_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* Whether the model leaves K sparse. */
static inline bool is_local(const problem *p)
{
    return p->is_local;
}

/* radii[coordinates] beyond which atoms interact by less than `tolerance`; infinite unless the
 * model is local. */
cpgd_status cpgd__reach(worker *w, double tolerance, double *radii);

/* K for the atoms `at`, which need frames, at the fit of `nu`, to a relative `tolerance`. The
 * atoms' own diagonal blocks come first, in order. */
cpgd_status cpgd__interaction(worker *w, const measure *nu, const local *at, double tolerance,
                              block_matrix *out);

#endif

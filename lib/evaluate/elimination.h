/* Since |a| is the least of (|a|^2 / m + m) / 2 over m, a problem with amplitudes has the same
 * minimiser as one with plain masses m at the physical points:
 *
 *     F = min over a of R(f) + lambda / 2 sum_i (|a_i|^2 / m_i + m_i)
 *
 * Its first variation is (lambda^2 - |v|^2) / 2 lambda, as in the search. Under a quadratic loss
 * the inner minimum is a ridge regression, whose matrix the snapshots share. Newton's method on F
 * then has the same few unknowns for each atom, however many snapshots there are. */
#ifndef CPGD_EVALUATE_ELIMINATION_H
#define CPGD_EVALUATE_ELIMINATION_H

#include "evaluate/local.h"

/* It is not moved, and its arrays are in scratch memory. */
typedef struct elimination {
    problem problem; /* whose objective is F */
    worker worker;
    worker *lifted;
    measure *atoms;   /* lifted and evaluated: those of the latest evaluation of F */
    double *g, *h;    /* [lifted features]: the gradient of R at f = 0, and its curvature */
    double *is_first; /* [snapshots]: positive where a run with one curvature starts */

    /* [atoms][dimension][dimension]: what the latest K leaves to be added to the Hessians of J'. */
    double *bends;
} elimination;

bool cpgd__can_eliminate(const worker *w, size_t atoms);

/* Sets `physical` to the masses and points of the evaluated, lifted `nu`. `atoms` is for its use.
 */
cpgd_status cpgd__eliminate(worker *w, const measure *nu, measure *atoms, measure *physical,
                            elimination *out);

/* The work of cpgd__evaluate and cpgd__interaction for F. The measure's `f` holds the lifted g. */
cpgd_status cpgd__eliminated_evaluate(worker *w, measure *nu);
cpgd_status cpgd__eliminated_interaction(worker *w, const measure *nu, const local *at,
                                         block_matrix *out);

#endif

/* Products with the unpenalised terms, and their best coefficients. In a block matrix, each node
 * after the atoms holds as many consecutive coefficients as a block is wide. */
#ifndef CPGD_EVALUATE_TERMS_H
#define CPGD_EVALUATE_TERMS_H

#include "evaluate/workspace.h"

/* f += B coefficients */
cpgd_status cpgd__terms_add(worker *w, const double *coefficients, double *f);

/* out = B' g */
cpgd_status cpgd__terms_transpose(worker *w, const double *g, double *out);

/* Appends B' diag(h) B to `matrix`, from node `first` on. */
cpgd_status cpgd__terms_hessian(worker *w, const double *h, size_t first, block_matrix *matrix);

/* Minimises R over the coefficients, updating them and f. Sets R, its gradient, and an estimate
 * of how far R still is above its least value. */
cpgd_status cpgd__terms_fit(worker *w, double *coefficients, double *f, double *loss, double *g,
                            double *excess);

#endif

/* The rows of the interaction matrix that belong to the unpenalised terms. */
#ifndef CPGD_EVALUATE_COUPLING_H
#define CPGD_EVALUATE_COUPLING_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* Appends B' H A and B' H B, where H is diag(h), or the full Hessian of R if `h` is NULL. */
cpgd_status cpgd__couple_terms(worker *w, const measure *nu, const local *at, const double *h,
                               double tolerance, block_matrix *out);

#endif

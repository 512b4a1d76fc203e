/* The rows of the interaction matrix that belong to the unpenalised terms. */
#ifndef CPGD_EVALUATE_COUPLING_H
#define CPGD_EVALUATE_COUPLING_H

#include "evaluate/local.h"
#include "evaluate/measure.h"

/* Appends B' H A and B' H B, where H is diag(h). */
cpgd_status cpgd__couple_terms(worker *w, const local *at, const double *h, double tolerance,
                               block_matrix *out);

/* column[features] of B for one term. Past the last term it is zero. */
cpgd_status cpgd__term_column(worker *w, size_t term, double *column);

#endif

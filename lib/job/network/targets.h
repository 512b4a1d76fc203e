/* What a network is to predict, and the losses that follow from it. */
#ifndef CPGD_JOB_NETWORK_TARGETS_H
#define CPGD_JOB_NETWORK_TARGETS_H

#include "base/memory.h"

typedef struct targets {
    cpgd_goal goal;
    size_t samples, outputs; /* f is [outputs][samples]; one output serves two classes */
    double *y;               /* [samples] */
    double *counts;          /* of the rows in each class; NULL in a regression */
    cpgd_loss *score;        /* with one output, the loss against y as it is given */
} targets;

/* Fills in the rest of a `self` that has its goal and sizes. It must be freed also on failure. */
cpgd_status cpgd__targets_read(targets *self, const double *y);
void cpgd__targets_free(targets *self);

/* The rows that inform a coefficient: all, or those of the rarest class. */
double cpgd__informative_rows(const targets *self);

/* R, with weights[samples] on the rows unless that is NULL. */
cpgd_status cpgd__training_loss(const targets *self, const double *weights, cpgd_loss **out);

/* What a held-out row is judged by, under the fit `f` of all rows. */
cpgd_status cpgd__held_out_loss(const targets *self, const double *f, size_t row, double *out);

#endif

#ifndef CPGD_JOB_SPECTRUM_SPECTRUM_H
#define CPGD_JOB_SPECTRUM_SPECTRUM_H

#include "base/memory.h"

/* The arrays are in the order of the times, which is that of the solver's features. */
struct cpgd_spectrum {
    atomic_size_t references;
    size_t count, group_count;
    double *times;   /* since the start */
    double *values;  /* less their group's level, so that a large offset costs no digits */
    double *weights; /* 1 / error^2 */
    size_t *groups;
    size_t *places; /* in the order that was given */
    double *levels; /* [group_count] */
    bool is_weighted;
    double start, span, low, high, nyquist;
    cpgd_model *model;
};

/* Sets `nyquist`, mends rounded times, fills in an end of the band that is NaN, and checks the
 * band. */
cpgd_status cpgd__spectrum_band(cpgd_spectrum *self);

/* Replaces the solver's unpenalised terms. */
cpgd_status cpgd__spectrum_terms(const cpgd_spectrum *self, size_t degree, cpgd_solver *solver);

/* An argument error unless the solver, and the estimate if it is not NULL, fit the spectrum. */
cpgd_status cpgd__spectrum_check(const cpgd_spectrum *self, const cpgd_solver *solver,
                                 const cpgd_estimate *estimate);

#endif

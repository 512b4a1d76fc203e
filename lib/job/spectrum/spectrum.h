#ifndef CPGD_JOB_SPECTRUM_SPECTRUM_H
#define CPGD_JOB_SPECTRUM_SPECTRUM_H

#include "inference/estimate.h"

/* The arrays are in the order of the times, which is that of the solver's features. */
struct cpgd_spectrum {
    atomic_size_t references;
    size_t count, group_count;
    size_t parts;  /* of a value: 2 if it is complex */
    double *times; /* since the start */
    double
        *values; /* [count][parts], less their group's level, so that an offset costs no digits */
    double *weights; /* 1 / error^2 */
    size_t *groups;
    size_t *places; /* in the order that was given */
    double *levels; /* [group_count][parts] */
    bool is_weighted;
    double start, span, low, high, nyquist;
    double step;       /* of which the times are exact multiples, or 0 */
    double usual_high; /* half a cycle in the usual interval, above which lines are rarer */
    double most_decay; /* 0 for steady lines */
    cpgd_model *model;
};

/* Sets `nyquist`, mends rounded times, fills in an end of the band that is NaN, and checks the
 * band. */
cpgd_status cpgd__spectrum_band(cpgd_spectrum *self);

/* The loss of the values less `fit`, which may be NULL. */
cpgd_status cpgd__spectrum_loss(const cpgd_spectrum *self, const double *fit, cpgd_loss **out);

/* Replaces the solver's unpenalised terms. */
cpgd_status cpgd__spectrum_terms(const cpgd_spectrum *self, size_t degree, cpgd_solver *solver);

/* The estimate's settings, with what the series says of its noise and its band. They borrow from
 * both. */
estimate_settings cpgd__spectrum_settings(const cpgd_spectrum *self, const cpgd_estimate *estimate);

/* The first half of an estimate, with the trend's degree chosen too. */
cpgd_status cpgd__select_with_trend(const cpgd_spectrum *self, cpgd_solver *solver,
                                    cpgd_estimate *estimate, selection_run *run);

/* cpgd_spectrum_estimate with a trend of this degree, unless that is NaN. */
cpgd_status cpgd__spectrum_estimate(const cpgd_spectrum *self, double degree, cpgd_solver *solver,
                                    cpgd_estimate *estimate, cpgd_outcome *outcome);

/* A row has the public columns, and then these. */
enum { LINE_ALIAS = CPGD_LINE_COLUMNS, LINE_WANDER, LINE_DECAY, LINE_DECAY_ERROR, LINE_WIDTH };

/* lines[capacity][width] gets those `columns` of a row for each atom, the strongest first. */
cpgd_status cpgd__spectrum_rows(const cpgd_spectrum *self, cpgd_solver *solver,
                                const cpgd_estimate *estimate, size_t width, const size_t *columns,
                                size_t capacity, double *lines);

/* CPGD_ANSWER_PERIODOGRAM, which has PROFILE_POINTS rows. */
enum { PERIODOGRAM_COLUMNS = 3 };
cpgd_status cpgd__spectrum_periodogram(const cpgd_spectrum *self, cpgd_solver *solver,
                                       const cpgd_estimate *estimate, double *out);

/* An argument error unless the solver, and the estimate if it is not NULL, fit the spectrum. */
cpgd_status cpgd__spectrum_check(const cpgd_spectrum *self, const cpgd_solver *solver,
                                 const cpgd_estimate *estimate);

#endif

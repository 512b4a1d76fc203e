/* The lines in a series that is sampled at any times:
 *
 *     value = offset of its group + trend
 *             + sum amplitude cos(2 pi frequency (time - start) + phase)
 *
 * with `start` the earliest time. R is half the sum of ((model - value) / error)^2, and only the
 * amplitudes are penalised. This poses the problem on cpgd_model_sinusoid, and reads its answer.
 * cpgd_spectrum_new_general adds complex samples and decays. */
#ifndef CPGD_SPECTRUM_H
#define CPGD_SPECTRUM_H

#include "job.h"
#include "statistics.h"

/* A series and the band to search. It is immutable, and solvers made from it may outlive it. */
typedef struct cpgd_spectrum cpgd_spectrum;

/* The samples may come in any order, which does not change the answer, and need two different
 * times. `errors` is NULL for all 1. `groups` numbers each sample's offset from 0, with no number
 * left out, or is NULL for one offset.
 *
 * An end of the band that is NAN gets its default. That of `low` is half a cycle in the time span.
 * That of `high` is the Nyquist frequency of times that are whole steps apart, and for others
 * hundreds of times their mean rate. A band that holds exact aliases of its own frequencies is
 * refused, and so is one past the limit of cpgd_model_sinusoid. */
CPGD_API cpgd_status cpgd_spectrum_new(size_t samples, const double *times, const double *values,
                                       const double *errors, const size_t *groups, double low,
                                       double high, cpgd_spectrum **out);

/* The same, for complex samples if `imaginary` is not NULL: a line is then amplitude exp(i ...),
 * frequencies have a sign, and the default band is symmetric. Fits and offsets have the real and
 * the imaginary part side by side, and there is no trend.
 *
 * Unless `most_decay` is 0, each line also has the factor exp(-decay (time - start)), with a decay
 * from 0 to that. NAN is an e-fold in one of the first intervals. The penalty on an amplitude is
 * then scaled by that factor's root mean square, weighted as the loss is. The band of real samples
 * starts at 0 by default, and with `high` = 0 they are a sum of decays with signed amplitudes. */
CPGD_API cpgd_status cpgd_spectrum_new_general(size_t samples, const double *times,
                                               const double *values, const double *imaginary,
                                               const double *errors, const size_t *groups,
                                               double low, double high, double most_decay,
                                               cpgd_spectrum **out);
CPGD_API void cpgd_spectrum_free(cpgd_spectrum *spectrum);

typedef enum cpgd_spectrum_key {
    CPGD_SPECTRUM_LOW = 0,
    CPGD_SPECTRUM_HIGH = 1,
    CPGD_SPECTRUM_NYQUIST = 2, /* INFINITY unless all times are whole steps apart */
    CPGD_SPECTRUM_START = 3,
    CPGD_SPECTRUM_SPAN = 4, /* of the times. Its inverse is one resolution cell, or Fourier bin */
    CPGD_SPECTRUM_MOST_DECAY = 5
} cpgd_spectrum_key;

/* NaN for NULL or an unknown key. */
CPGD_API double cpgd_spectrum_property(const cpgd_spectrum *spectrum, cpgd_spectrum_key key);

/* The job of `cpgd spectrum`, which takes a reference to the spectrum. Its columns are those of
 * cpgd_line_column and a few more, and the strongest line comes first. The rest of this header is
 * its parts. */
CPGD_API cpgd_status cpgd_spectrum_job(cpgd_spectrum *spectrum, cpgd_job **out);

/* A new solver, whose unpenalised terms are the offsets and a polynomial trend of a `degree` from 0
 * to 8. Call cpgd_solve on it, or cpgd_estimate_solve, or the next function. */
CPGD_API cpgd_status cpgd_spectrum_solver(const cpgd_spectrum *spectrum, size_t degree,
                                          double lambda, cpgd_solver **out);

/* cpgd_estimate_solve, with the noise correlated along the series' times, and the degree of the
 * trend chosen too: 0 unless the data drift, and a polynomial explains that more simply than slow
 * lines or red noise do. Damped lines get no trend, and their solver is left with the loss of what
 * they leave: its certificate then shows that no further line passes lambda. */
CPGD_API cpgd_status cpgd_spectrum_estimate(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                            cpgd_estimate *estimate, cpgd_outcome *outcome);

/* ---- The answer: that of `estimate`, or if that is NULL the solver's own measure ---- */

typedef enum cpgd_line_column {
    CPGD_LINE_FREQUENCY = 0,
    CPGD_LINE_AMPLITUDE = 1,
    CPGD_LINE_PHASE = 2, /* at the earliest time, from -pi to pi */
    CPGD_LINE_PERIOD = 3,
    CPGD_LINE_FREQUENCY_ERROR = 4, /* from here on they are NaN without an estimate */
    CPGD_LINE_AMPLITUDE_ERROR = 5,
    CPGD_LINE_PHASE_ERROR = 6,
    CPGD_LINE_PERIOD_ERROR = 7,
    CPGD_LINE_SCORE = 8, /* as in CPGD_ESTIMATE_SCORES */
    CPGD_LINE_COLUMNS = 9
} cpgd_line_column;

/* lines[capacity][CPGD_LINE_COLUMNS] gets a row for each atom, the strongest first. The lines
 * must be steady. */
CPGD_API cpgd_status cpgd_spectrum_lines(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                         const cpgd_estimate *estimate, size_t capacity,
                                         double *lines);

/* The offsets, and then the coefficients of cpgd_add_trend. Take them from here, since the solver
 * sees each group's values less its first. */
CPGD_API cpgd_status cpgd_spectrum_coefficients(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                                const cpgd_estimate *estimate, size_t capacity,
                                                double *coefficients);

/* fit[capacity] gets the model at each sample, in the order in which they were given. */
CPGD_API cpgd_status cpgd_spectrum_fit(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                       const cpgd_estimate *estimate, size_t capacity, double *fit);

/* For a picture of the solver's certificate: least[j] is the least J' over all phases, and over
 * frequencies that are at most 1/16 of a cell apart in part j of `count` equal parts of the band.
 * For damped lines it is the least at the peaks of a coarser search over all decays. */
CPGD_API cpgd_status cpgd_spectrum_variation(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                             size_t count, double *least);

#endif

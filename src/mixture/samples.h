/* The samples of a mixture, from a table to the library's problem. */
#ifndef COMMAND_SAMPLES_H
#define COMMAND_SAMPLES_H

#include "base/options.h"

#include <cpgd.h>
#include <stdio.h>

typedef enum family { GAUSSIAN, POISSON, BINOMIAL } family;

typedef struct sample_options {
    const char *family;
    const char *value, *error, *exposure, *trials, *count; /* the columns chosen, or NULL */
    double sigma;                                          /* or NaN */
} sample_options;

typedef struct samples {
    family kind;
    size_t rows, skipped;
    double *values;
    double *scales; /* errors, exposures or trials; NULL for events with no exposure */
    double *counts; /* or NULL */
    double total;   /* of the counts */
    uint32_t *lines;
    cpgd_mixture *mixture;
} samples;

/* Refuses options that do not go together. */
family samples_family(const sample_options *given);

/* Refuses, with its line, a row that the family cannot have made. */
samples samples_read(const options *common, const sample_options *given);
void samples_free(samples *self);

/* The location that a row would suggest on its own. */
static inline double samples_estimate(const samples *self, size_t row)
{
    return self->values[row] / (self->kind != GAUSSIAN && self->scales ? self->scales[row] : 1);
}

static inline double samples_count(const samples *self, size_t row)
{
    return self->counts ? self->counts[row] : 1;
}

/* A mixing distribution, by rising location. */
typedef struct mixing {
    size_t count;
    double *locations, *masses;
    double log_likelihood;
    double *means, *deviations; /* of each row's posterior; NULL unless they are needed */
} mixing;

/* Draws the data and their fit, the atoms, the posterior means and J'. */
void mixture_draw(FILE *stream, const samples *data, const mixing *found, cpgd_solver *solver,
                  double tolerance);

#endif

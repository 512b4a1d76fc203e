/* A series from a table, and the lines that were found in it. */
#ifndef COMMAND_SERIES_H
#define COMMAND_SERIES_H

#include "base/run.h"
#include "table/roles.h"

enum { TIME, VALUE, ERROR, GROUP, IMAGINARY, SERIES_ROLES };

typedef struct series {
    const char *file;
    role roles[SERIES_ROLES];
    size_t count, skipped, group_count;
    size_t parts;   /* of a value: 2 if it is complex */
    size_t *groups; /* or NULL */
    uint32_t *lines;
    column_title time_title, value_title;
    cpgd_spectrum *spectrum;
    cpgd_job *job;
} series;

typedef struct findings {
    size_t count, degree;
    double *frequencies, *amplitudes, *phases;
    double *decays, *aliases, *wanders; /* NaN where there is no such column */
    double *coefficients; /* the offsets, and then the trend's; of the real part first */
    double *fit;          /* at each sample, likewise */
} findings;

static inline size_t series_group(const series *self, size_t row)
{
    return self->groups ? self->groups[row] : 0;
}

/* Adds to the summary and the report what the rows do not say. */
void spectrum_report(run *invocation, const series *data, const findings *found);

/* Draws the data, their fit and residuals, the lines, the periodogram, the strongest line's
 * cycle, and J'. */
void spectrum_draw(FILE *stream, const series *data, const findings *found);

#endif

/* The table that deconvolve writes: a job's rows in the user's coordinates and units. */
#ifndef COMMAND_COLUMNS_H
#define COMMAND_COLUMNS_H

#include "deconvolve/movie.h"

typedef struct columns columns;

/* For the rows of jobs like this one. The movie must outlive it. The caller frees it. */
columns *columns_new(const movie *source, const cpgd_job *job);

void columns_write_names(const columns *self, FILE *stream);

/* The job's rows as lines of CSV, which the caller frees. Several threads may call this at once. */
char *columns_format(const columns *self, size_t frame, cpgd_job *job, size_t *length);

#endif

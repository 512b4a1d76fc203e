/* Files that the command writes. Each is written under another name and renamed once all of them
 * are whole, so that a failure leaves the old ones as they were. */
#ifndef COMMAND_OUTPUT_H
#define COMMAND_OUTPUT_H

#include <stdio.h>

/* Makes output_open refuse to write over this input. */
void output_protect(const char *path);

/* "-" is standard output. Devices and pipes are written directly. The stream belongs to this
 * module. */
FILE *output_open(const char *path);

/* Refuses if a write to any stream has failed, so that long work ends early on a full disk. */
void output_check(void);

/* Closes all streams and puts their files in place, except those to which nothing was written. */
void output_commit(void);

/* Removes the unfinished files. Safe in a signal handler. */
void output_abandon(void);

/* One row of CSV whose numbers read back exactly. NaN is an empty field. */
void output_row(FILE *stream, size_t count, const double *values);

#endif

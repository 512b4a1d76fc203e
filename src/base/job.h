/* The library's jobs in the command's terms: options for settings, and CSV for rows. */
#ifndef COMMAND_JOB_H
#define COMMAND_JOB_H

#include <cpgd.h>
#include <stdio.h>

/* By cpgd_setting; NaN unless the option is given. */
typedef struct settings {
    double of[CPGD_SETTING_HOLD_SIGMA + 1];
} settings;

settings settings_default(void);

/* Refuses options that do not go together. */
void job_configure(cpgd_job *job, const settings *given);

/* The library's last sentence as a phrase, with options in the place of settings. */
typedef struct phrase {
    char text[320];
} phrase;
phrase job_error(void);

/* Copies, for the caller to free. */
double *job_part(cpgd_job *job, cpgd_answer_part part);
double *job_column(cpgd_job *job, const char *name);

size_t job_column_index(const cpgd_job *job, const char *name); /* the count if there is none */

/* The names of the columns without a line's end, and the whole table. */
void job_write_names(FILE *stream, const cpgd_job *job);
void job_write(FILE *stream, cpgd_job *job);

#endif

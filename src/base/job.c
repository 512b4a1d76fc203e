#include "base/job.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

settings settings_default(void)
{
    settings none;
    for (size_t key = 0; key < LENGTH(none.of); key++)
        none.of[key] = NAN;
    return none;
}

void job_configure(cpgd_job *job, const settings *given)
{
    for (size_t key = 0; key < LENGTH(given->of); key++)
        if (!isnan(given->of[key]) && cpgd_job_set(job, (cpgd_setting)key, given->of[key]))
            refuse("%s", job_error().text);
}

phrase job_error(void)
{
    phrase out = {""};
    const char *c = cpgd_last_error();
    const bool starts_with_name =
        strcspn(c + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") < strcspn(c + 1, " ");
    for (; *c && strcmp(c, ".") != 0; c++) {
        const size_t length = strspn(c + 1, "abcdefghijklmnopqrstuvwxyz_");
        if (*c != '`' || !length || c[1 + length] != '`') {
            append(out.text, sizeof out.text, "%c",
                   *out.text || starts_with_name ? *c : tolower((unsigned char)*c));
            continue;
        }
        append(out.text, sizeof out.text, "--");
        while (*++c != '`')
            append(out.text, sizeof out.text, "%c", *c == '_' ? '-' : *c);
    }
    return out;
}

double *job_part(cpgd_job *job, cpgd_answer_part part)
{
    double *values = allocate(cpgd_job_size(job, part), sizeof *values);
    require(cpgd_job_get(job, part, cpgd_job_size(job, part), values));
    return values;
}

size_t job_column_index(const cpgd_job *job, const char *name)
{
    size_t c = 0;
    while (c < cpgd_job_column_count(job) && strcmp(cpgd_job_column_name(job, c), name) != 0)
        c++;
    return c;
}

double *job_column(cpgd_job *job, const char *name)
{
    const size_t columns = cpgd_job_column_count(job), index = job_column_index(job, name);
    double *values = job_part(job, CPGD_ANSWER_ROWS);
    for (size_t row = 0; row < cpgd_job_row_count(job); row++)
        values[row] = index < columns ? values[row * columns + index] : NAN;
    return values;
}

void job_write_names(FILE *stream, const cpgd_job *job)
{
    for (size_t column = 0; column < cpgd_job_column_count(job); column++)
        fprintf(stream, "%s%s", column ? "," : "", cpgd_job_column_name(job, column));
}

void job_write(FILE *stream, cpgd_job *job)
{
    const size_t columns = cpgd_job_column_count(job);
    double *rows = job_part(job, CPGD_ANSWER_ROWS);
    job_write_names(stream, job);
    fputc('\n', stream);
    for (size_t e = 0; e < cpgd_job_row_count(job) * columns; e++) {
        char text[NUMBER_SIZE] = "nan"; /* so that readers who take every field as a number can */
        const size_t length = isnan(rows[e]) ? strlen(text) : number_format(rows[e], text);
        fprintf(stream, "%.*s%c", (int)length, text, (e + 1) % columns ? ',' : '\n');
    }
    free(rows);
}

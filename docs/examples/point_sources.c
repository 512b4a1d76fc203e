/* The rows of `cpgd deconvolve --sigma 1.2`, for 48 x 64 raw doubles on standard input. */
#include <cpgd.h>
#include <math.h>
#include <stdio.h>

int main(void)
{
    enum { HEIGHT = 48, WIDTH = 64, ROOM = 100000 };
    static double pixels[HEIGHT * WIDTH], rows[ROOM];
    cpgd_job *job = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    if (fread(pixels, sizeof pixels, 1, stdin) != 1)
        return 2;
    if (cpgd_image_job(2, (size_t[]){HEIGHT, WIDTH}, pixels, 1.2, NAN, 0, &job) ||
        cpgd_job_run(job, &outcome) || cpgd_job_get(job, CPGD_ANSWER_ROWS, ROOM, rows))
        return fprintf(stderr, "%s\n", cpgd_last_error()), cpgd_job_free(job), 2;
    const size_t columns = cpgd_job_column_count(job);
    for (size_t c = 0; c < columns; c++)
        printf("%s%c", cpgd_job_column_name(job, c), c + 1 < columns ? ',' : '\n');
    for (size_t i = 0; i < cpgd_job_row_count(job); i++)
        for (size_t c = 0; c < columns; c++)
            printf("%.17g%c", rows[i * columns + c], c + 1 < columns ? ',' : '\n');
    cpgd_job_free(job);
    return outcome != CPGD_OPTIMAL;
}

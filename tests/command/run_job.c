/* run_job KIND [SETTING VALUE]... runs a job through the public interface. Standard input holds raw
 * doubles: a height, a width, and then an image or the columns of a table. It prints the objective,
 * lambda and noise, and then the rows as CSV. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double input[1 << 16], rows[1 << 16];

static void check(cpgd_status status)
{
    if (status != CPGD_OK) {
        fprintf(stderr, "%s\n", cpgd_last_error());
        abort();
    }
}

/* What the job was made from is freed first, which its reference allows. */
static cpgd_job *make(const char *kind, size_t height, size_t width, const double *data)
{
    cpgd_job *job = NULL;
    cpgd_spectrum *spectrum = NULL;
    cpgd_mixture *mixture = NULL;
    cpgd_learner *learner = NULL;
    if (strcmp(kind, "spectrum") == 0) {
        check(cpgd_spectrum_new(width, data, data + width, NULL, NULL, NAN, NAN, &spectrum));
        check(cpgd_spectrum_job(spectrum, &job));
    } else if (strcmp(kind, "mixture") == 0) {
        check(cpgd_mixture_gaussian(width, data, data + width, NULL, &mixture));
        check(cpgd_mixture_job(mixture, &job));
    } else if (strcmp(kind, "network") == 0) {
        check(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, width, 1, data, data + width, &learner));
        check(cpgd_learner_job(learner, &job));
    } else {
        const size_t shape[] = {height, width}, is_signal = height == 1;
        check(cpgd_image_job(2 - is_signal, shape + is_signal, data, 1.2, NAN, 0, &job));
    }
    cpgd_spectrum_free(spectrum);
    cpgd_mixture_free(mixture);
    cpgd_learner_free(learner);
    return job;
}

int main(int argc, char **argv)
{
    if (argc < 2 || fread(input, sizeof *input, sizeof input / sizeof *input, stdin) < 2)
        return 2;
    cpgd_job *job = make(argv[1], (size_t)input[0], (size_t)input[1], input + 2);
    for (int i = 2; i + 1 < argc; i += 2)
        check(
            cpgd_job_set(job, (cpgd_setting)strtol(argv[i], NULL, 10), strtod(argv[i + 1], NULL)));
    cpgd_outcome outcome;
    check(cpgd_job_run(job, &outcome));
    check(cpgd_job_get(job, CPGD_ANSWER_ROWS, sizeof rows / sizeof *rows, rows));
    printf("%.17g %.17g %.17g\n", cpgd_job_summary(job, CPGD_SUMMARY_OBJECTIVE),
           cpgd_job_summary(job, CPGD_SUMMARY_LAMBDA), cpgd_job_summary(job, CPGD_SUMMARY_NOISE));
    const size_t columns = cpgd_job_column_count(job);
    for (size_t c = 0; c < columns; c++)
        printf("%s%c", cpgd_job_column_name(job, c), c + 1 < columns ? ',' : '\n');
    for (size_t i = 0; i < cpgd_job_row_count(job); i++)
        for (size_t c = 0; c < columns; c++)
            printf("%.17g%c", rows[i * columns + c], c + 1 < columns ? ',' : '\n');
    cpgd_job_free(job);
    return 0;
}

/* cpgd spectrum: its options, the solve, and its rows. */
#include "base/memory.h"
#include "base/output.h"
#include "spectrum/series.h"
#include "subcommands.h"

#include <math.h>

typedef struct spectrum_options {
    settings job;
    bool is_damped, only_decays;
    double low, high, most_decay; /* NaN unless they are given */
    const char *residuals;
} spectrum_options;

/* Bands such as 'r' and 'R' differ, so labels are compared exactly. A mistyped one shows as a group
 * of one row. */
static void read_groups(const char *file, series *self)
{
    const role *group = &self->roles[GROUP];
    self->group_count = group->label_count;
    self->groups = allocate(self->count, sizeof *self->groups);
    size_t *sizes = allocate(self->group_count, sizeof *sizes), alone = 0, first = 0;
    for (size_t row = 0; row < self->count; row++) {
        self->groups[row] = (size_t)group->values[row];
        sizes[self->groups[row]]++;
    }
    for (size_t row = 0; row < self->count; row++)
        if (sizes[self->groups[row]] == 1 && alone++ == 0)
            first = row;
    note("%s: %zu group%s, each with its own offset", file, self->group_count,
         plural(self->group_count));
    if (alone > 0)
        complain("%s, line %u: no other row has exactly this group's label, so its offset absorbs "
                 "the row (%zu such row%s in all)",
                 file, self->lines[first], alone, plural(alone));
    free(sizes);
}

static void read_series(const options *common, const spectrum_options *given, series *self)
{
    input in = input_open(common->input);
    table source = table_read(&in, &common->table);
    role *roles = self->roles;
    self->parts = roles[IMAGINARY].chosen ? 2 : 1;
    const size_t used = self->parts == 2 ? SERIES_ROLES : IMAGINARY;
    roles_assign(&source, used, roles);
    self->skipped = roles_read(&source, used, roles);
    self->count = source.rows;
    self->time_title = table_title(&source, roles[TIME].column);
    self->value_title = table_title(&source, roles[VALUE].column);
    self->file = in.name;
    self->lines = table_lines(&source);
    table_free(&source);
    self->group_count = 1;
    if (roles[GROUP].values)
        read_groups(in.name, self);
    cpgd_spectrum *spectrum;
    require_of(in.name, cpgd_spectrum_new_general(
                            self->count, roles[TIME].values, roles[VALUE].values,
                            roles[IMAGINARY].values, roles[ERROR].values, self->groups, given->low,
                            given->high, given->is_damped ? given->most_decay : 0, &spectrum));
    self->spectrum = spectrum;
    require(cpgd_spectrum_job(spectrum, &self->job));
    job_configure(self->job, &given->job);
    const double low = cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_LOW),
                 high = cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_HIGH);
    note("%zu samples; frequencies from %.7g to %.7g, which is %.0f resolution cells", self->count,
         low, high, (high - low) * cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_SPAN));
}

/* All real parts, and then all imaginary ones. */
static double *parts_apart(const series *data, cpgd_answer_part which)
{
    const size_t size = cpgd_job_size(data->job, which), count = size / data->parts;
    double *mixed = job_part(data->job, which), *apart = allocate(size, sizeof *apart);
    for (size_t k = 0; k < size; k++)
        apart[k % data->parts * count + k / data->parts] = mixed[k];
    free(mixed);
    return apart;
}

static findings findings_of(const series *data)
{
    cpgd_job *job = data->job;
    const size_t coefficients = cpgd_job_size(job, CPGD_ANSWER_COEFFICIENTS);
    return (findings){cpgd_job_row_count(job),
                      coefficients / data->parts - data->group_count,
                      job_column(job, "frequency"),
                      job_column(job, "amplitude"),
                      job_column(job, "phase"),
                      job_column(job, "decay"),
                      job_column(job, "alias_frequency"),
                      job_column(job, "wander"),
                      parts_apart(data, CPGD_ANSWER_COEFFICIENTS),
                      parts_apart(data, CPGD_ANSWER_FIT)};
}

static void write_residuals(FILE *stream, const series *data, const findings *found)
{
    const double *times = data->roles[TIME].values, *values = data->roles[VALUE].values;
    enum { FIRST_COLUMNS = 2, PART_COLUMNS = 3 };
    fprintf(stream, "line,time,value,fit,residual%s\n",
            data->parts == 2 ? ",imaginary,imaginary_fit,imaginary_residual" : "");
    for (size_t row = 0; row < data->count; row++) {
        const double fit = found->fit[row],
                     other = data->parts == 2 ? data->roles[IMAGINARY].values[row] : 0,
                     other_fit = found->fit[(data->parts - 1) * data->count + row];
        output_row(stream, FIRST_COLUMNS + PART_COLUMNS * data->parts,
                   (double[]){data->lines[row], times[row], values[row], fit, values[row] - fit,
                              other, other_fit, other - other_fit});
    }
}

static void release(series *data, const findings *found)
{
    void *all[] = {found->frequencies, found->amplitudes, found->phases,  found->coefficients,
                   found->decays,      found->aliases,    found->wanders, found->fit,
                   data->groups,       data->lines};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i]);
    cpgd_job_free(data->job);
    cpgd_spectrum_free(data->spectrum);
    roles_free(SERIES_ROLES, data->roles);
}

static options parse(int argc, const char **argv, spectrum_options *given, role *roles)
{
    *given = (spectrum_options){settings_default(), .low = NAN, .high = NAN, .most_decay = NAN};
    double *job = given->job.of;
    uint64_t trend = NOT_GIVEN;
    roles[TIME] =
        (role){"time", "t t[!a-z]* time* *_time date* *jd *jd[!a-z]*", .kind = ROLE_TIMES};
    roles[VALUE] = (role){"value", "values y mag magnitude flux rv real", .kind = ROLE_NUMBERS};
    roles[ERROR] = (role){"error", ERROR_ALIASES, .kind = ROLE_ERRORS, .optional = true};
    roles[GROUP] = (role){"group", NULL, .kind = ROLE_LABELS, .optional = true};
    roles[IMAGINARY] = (role){"imaginary", NULL, .kind = ROLE_NUMBERS};
    const option own[] = {
        {"min-frequency", OPTION_NUMBER, &given->low, "F",
         "in cycles for each unit of time (default: half a cycle in the time span)"},
        {"max-frequency", OPTION_NUMBER, &given->high, "F",
         "likewise (default: the Nyquist frequency, or far above the rate of uneven times)"},
        {"damped", OPTION_FLAG, &given->is_damped, NULL, "each line also decays, at its own rate"},
        {"decays", OPTION_FLAG, &given->only_decays, NULL,
         "fit a sum of decays: --damped with the frequency held at 0"},
        {"max-decay", OPTION_POSITIVE, &given->most_decay, "RATE",
         "in e-folds for each unit of time (default: one in an early interval)"},
        {"lambda", OPTION_NOT_NEGATIVE, job + CPGD_SETTING_LAMBDA, "L",
         "the penalty on each unit of amplitude; print the minimiser itself"},
        {"false-alarms", OPTION_POSITIVE, job + CPGD_SETTING_FALSE_ALARMS, "P",
         "the chance that pure noise gives any line (default: 0.01)"},
        {"noise", OPTION_POSITIVE, job + CPGD_SETTING_NOISE, "S",
         "white noise of this deviation, or this factor on the error bars (default: learnt)"},
        {"merge", OPTION_NOT_NEGATIVE, job + CPGD_SETTING_MERGE, "CELLS",
         "lines closer than CELLS / time span are one row (default: the data decide)"},
        {"trend", OPTION_WHOLE, &trend, "DEGREE",
         "of a polynomial that is fitted too (default: from the data; 0 with --lambda)"},
        {"time", OPTION_TEXT, &roles[TIME].chosen, "COLUMN", "numbers or ISO dates"},
        {"value", OPTION_TEXT, &roles[VALUE].chosen, "COLUMN",
         "what was measured, by name or number"},
        {"imaginary", OPTION_TEXT, &roles[IMAGINARY].chosen, "COLUMN",
         "the imaginary part of complex samples, whose frequencies have a sign"},
        {"error", OPTION_TEXT, &roles[ERROR].chosen, "COLUMN", "standard errors, or 'none'"},
        {"group", OPTION_TEXT, &roles[GROUP].chosen, "COLUMN",
         "labels, each with its own offset, or 'none'"},
        {"residuals", OPTION_TEXT, &given->residuals, "FILE", "write each row's fit and residual"}};
    const options common = options_parse(
        argc, argv, "[OPTION...] TABLE\nFinds the sinusoids in a series, sampled evenly or not.",
        LENGTH(own), own);
    job[CPGD_SETTING_TREND] = trend == NOT_GIVEN ? NAN : (double)trend;
    if (given->only_decays && !(isnan(given->low) && isnan(given->high)))
        refuse("--decays holds the frequency at 0, so it takes no range of frequencies");
    if (given->only_decays)
        given->low = given->high = 0;
    given->is_damped |= given->only_decays;
    if (!given->is_damped && !isnan(given->most_decay))
        refuse("--max-decay needs --damped or --decays");
    if (given->low > given->high)
        refuse("--min-frequency is above --max-frequency");
    return common;
}

int spectrum_main(int argc, const char **argv)
{
    spectrum_options given;
    series data = {0};
    const options common = parse(argc, argv, &given, data.roles);
    run invocation = run_start(common);
    FILE *residuals = given.residuals ? output_open(given.residuals) : NULL;
    read_series(&common, &given, &data);

    verdict result;
    if (run_job(&invocation, data.job, &result))
        refuse("%s: %s", data.file, job_error().text);
    progress_clear();

    const findings found = findings_of(&data);
    if (given.is_damped && isnan(given.job.of[CPGD_SETTING_LAMBDA]))
        result.atoms += found.count; /* the minimiser is that of what the lines leave */
    job_write(invocation.results, data.job);
    spectrum_report(&invocation, &data, &found);
    if (residuals)
        write_residuals(residuals, &data, &found);
    if (invocation.plot)
        spectrum_draw(invocation.plot, &data, &found);
    release(&data, &found);
    return run_finish(&invocation, &result);
}

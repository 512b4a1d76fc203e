/* cpgd spectrum: its options, the solve, and its rows. */
#include "base/memory.h"
#include "base/output.h"
#include "spectrum/report.h"
#include "subcommands.h"

#include <math.h>

enum { MOST_DEGREE = 8, LINE_UNKNOWNS = 3 };

/* A number that is not given is NaN. */
typedef struct spectrum_options {
    double lambda, low, high, noise, false_alarms, merge;
    uint64_t trend;
    const char *residuals;
} spectrum_options;

typedef struct job {
    spectrum_options given;
    series data;
    findings found;
} job;

static void check_options(const spectrum_options *given)
{
    if (given->low > given->high)
        refuse("--min-frequency is above --max-frequency");
    if (given->trend != NOT_GIVEN && given->trend > MOST_DEGREE)
        refuse("--trend is a degree from 0 to %d", MOST_DEGREE);
    if (given->false_alarms < 1e-100 || given->false_alarms > 0.5)
        refuse("--false-alarms is a probability from 1e-100 to 0.5");
    if (!isnan(given->lambda) &&
        !isnan(fmax(given->noise, fmax(given->false_alarms, given->merge))))
        refuse("with --lambda the rows are the minimiser itself, so --noise, --false-alarms and "
               "--merge do not apply");
}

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
    roles_assign(&source, SERIES_ROLES, roles);
    self->skipped = roles_read(&source, SERIES_ROLES, roles);
    self->count = source.rows;
    self->time_title = table_title(&source, roles[TIME].column);
    self->value_title = table_title(&source, roles[VALUE].column);
    self->lines = table_lines(&source);
    table_free(&source);
    self->group_count = 1;
    if (roles[GROUP].values)
        read_groups(in.name, self);
    cpgd_spectrum *spectrum;
    require_of(in.name, cpgd_spectrum_new(self->count, roles[TIME].values, roles[VALUE].values,
                                          roles[ERROR].values, self->groups, given->low,
                                          given->high, &spectrum));
    self->spectrum = spectrum;
    const size_t unknowns =
        self->group_count + (given->trend == NOT_GIVEN ? 0 : given->trend) + LINE_UNKNOWNS;
    if (isnan(given->lambda) && self->count <= unknowns)
        refuse("%s: %zu samples cannot tell a line from noise, since a model with one line has %zu "
               "unknowns",
               in.name, self->count, unknowns);
    const double low = cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_LOW),
                 high = cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_HIGH);
    note("%zu samples; frequencies from %.7g to %.7g, which is %.0f resolution cells", self->count,
         low, high, (high - low) * cpgd_spectrum_property(self->spectrum, CPGD_SPECTRUM_SPAN));
}

static cpgd_estimate *estimate_for(const spectrum_options *given, const cpgd_spectrum *spectrum)
{
    cpgd_estimate *estimate;
    require(cpgd_estimate_new(&estimate));
    if (!isnan(given->noise))
        require(cpgd_estimate_set_noise(estimate, given->noise, given->noise));
    if (!isnan(given->false_alarms))
        require(cpgd_estimate_set_false_alarms(estimate, given->false_alarms));
    const double radius = isnan(given->merge) ? 1 : given->merge;
    const double radii[] = {radius / cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_SPAN),
                            INFINITY};
    require(cpgd_estimate_set_merge_radii(estimate, radius > 0 ? 2 : 0, radii));
    return estimate;
}

static cpgd_status solve(void *user, cpgd_solver *solver, cpgd_outcome *outcome)
{
    const job *self = user;
    cpgd_estimate *estimate = self->found.estimate;
    if (estimate && self->given.trend == NOT_GIVEN)
        return cpgd_spectrum_estimate(self->data.spectrum, solver, estimate, outcome);
    return estimate ? cpgd_estimate_solve(estimate, solver, outcome) : cpgd_solve(solver, outcome);
}

static void collect(const series *data, findings *found)
{
    const cpgd_estimate *estimate = found->estimate;
    found->count = estimate ? cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES)
                            : cpgd_particle_count(found->solver);
    if (estimate)
        found->degree =
            cpgd_estimate_size(estimate, CPGD_ESTIMATE_COEFFICIENTS) - data->group_count;
    const size_t terms = data->group_count + found->degree;
    found->lines = allocate(found->count, sizeof *found->lines);
    found->coefficients = allocate(terms, sizeof *found->coefficients);
    found->fit = allocate(data->count, sizeof *found->fit);
    require(cpgd_spectrum_lines(data->spectrum, found->solver, estimate, found->count,
                                (double *)found->lines));
    require(cpgd_spectrum_coefficients(data->spectrum, found->solver, estimate, terms,
                                       found->coefficients));
    require(cpgd_spectrum_fit(data->spectrum, found->solver, estimate, data->count, found->fit));
}

static void write_lines(FILE *stream, const findings *found)
{
    fprintf(stream, "frequency,amplitude,phase,period%s\n",
            found->estimate ? ",frequency_error,amplitude_error,phase_error,period_error,score"
                            : "");
    for (size_t i = 0; i < found->count; i++)
        output_row(stream, found->estimate ? CPGD_LINE_COLUMNS : CPGD_LINE_PERIOD + 1,
                   found->lines[i]);
}

static void write_residuals(FILE *stream, const series *data, const findings *found)
{
    const double *times = data->roles[TIME].values, *values = data->roles[VALUE].values;
    fputs("line,time,value,fit,residual\n", stream);
    for (size_t row = 0; row < data->count; row++)
        output_row(stream, 5,
                   (double[]){data->lines[row], times[row], values[row], found->fit[row],
                              values[row] - found->fit[row]});
}

static void job_free(job *self)
{
    free(self->found.lines);
    free(self->found.coefficients);
    free(self->found.fit);
    cpgd_estimate_free(self->found.estimate);
    cpgd_solver_free(self->found.solver);
    cpgd_spectrum_free(self->data.spectrum);
    free(self->data.groups);
    free(self->data.lines);
    roles_free(SERIES_ROLES, self->data.roles);
}

static options parse(int argc, const char **argv, job *self)
{
    spectrum_options *given = &self->given;
    *given = (spectrum_options){NAN, NAN, NAN, NAN, NAN, NAN, NOT_GIVEN, NULL};
    role *roles = self->data.roles;
    roles[TIME] =
        (role){"time", "t t[!a-z]* time* *_time date* *jd *jd[!a-z]*", .kind = ROLE_TIMES};
    roles[VALUE] = (role){"value", "values y mag magnitude flux rv", .kind = ROLE_NUMBERS};
    roles[ERROR] = (role){"error", ERROR_ALIASES, .kind = ROLE_ERRORS, .optional = true};
    roles[GROUP] = (role){"group", NULL, .kind = ROLE_LABELS, .optional = true};
    const option own[] = {
        {"min-frequency", OPTION_NOT_NEGATIVE, &given->low, "F",
         "in cycles for each unit of time (default: half a cycle in the time span)"},
        {"max-frequency", OPTION_POSITIVE, &given->high, "F",
         "likewise (default: the Nyquist frequency, or half a cycle in the median interval)"},
        {"lambda", OPTION_NOT_NEGATIVE, &given->lambda, "L",
         "the penalty on each unit of amplitude; print the minimiser itself"},
        {"false-alarms", OPTION_POSITIVE, &given->false_alarms, "P",
         "the chance that pure noise gives any line (default: 0.01)"},
        {"noise", OPTION_POSITIVE, &given->noise, "S",
         "the noise's deviation, or the factor on the error bars (default: from the residuals)"},
        {"merge", OPTION_NOT_NEGATIVE, &given->merge, "CELLS",
         "lines closer than CELLS / time span are one (default: 1); 0 lets the data decide"},
        {"trend", OPTION_WHOLE, &given->trend, "DEGREE",
         "of a polynomial that is fitted too (default: from the data; 0 with --lambda)"},
        {"time", OPTION_TEXT, &roles[TIME].chosen, "COLUMN", "numbers or ISO dates"},
        {"value", OPTION_TEXT, &roles[VALUE].chosen, "COLUMN",
         "what was measured, by name or number"},
        {"error", OPTION_TEXT, &roles[ERROR].chosen, "COLUMN", "standard errors, or 'none'"},
        {"group", OPTION_TEXT, &roles[GROUP].chosen, "COLUMN",
         "labels, each with its own offset, or 'none'"},
        {"residuals", OPTION_TEXT, &given->residuals, "FILE", "write each row's fit and residual"}};
    return options_parse(
        argc, argv, "[OPTION...] TABLE\nFinds the sinusoids in a series, sampled evenly or not.",
        LENGTH(own), own);
}

int spectrum_main(int argc, const char **argv)
{
    job self = {0};
    const options common = parse(argc, argv, &self);
    const spectrum_options *given = &self.given;
    findings *found = &self.found;
    check_options(given);
    run invocation = run_start(common);
    FILE *residuals = given->residuals ? output_open(given->residuals) : NULL;
    read_series(&common, given, &self.data);

    verdict result;
    found->degree = given->trend == NOT_GIVEN ? 0 : given->trend;
    found->estimate = isnan(given->lambda) ? estimate_for(given, self.data.spectrum) : NULL;
    require(cpgd_spectrum_solver(self.data.spectrum, found->degree,
                                 found->estimate ? 1 : given->lambda, &found->solver));
    require(cpgd_set_pool(found->solver, invocation.pool));
    require(run_solve_by(&invocation, solve, &self, found->solver, &result));
    progress_clear();

    collect(&self.data, found);
    write_lines(invocation.results, found);
    spectrum_report(&invocation, &self.data, found);
    if (residuals)
        write_residuals(residuals, &self.data, found);
    if (invocation.plot)
        spectrum_draw(invocation.plot, &self.data, found);
    job_free(&self);
    return run_finish(&invocation, &result);
}

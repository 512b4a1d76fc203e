#include "mixture/samples.h"

#include "base/memory.h"
#include "table/roles.h"

#include <math.h>

enum { VALUE, SCALE, COUNT, ROLES };

/* Counts of events seldom end under this share of their greatest; frequencies nearly always do. */
static const double TAIL = 0.1;

family samples_family(const sample_options *given)
{
    static const char *const names[] = {"gaussian", "poisson", "binomial", NULL};
    if (!given->family)
        refuse("mixture needs --family gaussian, poisson or binomial");
    const family kind = (family)option_choice("family", given->family, names);
    if (kind != GAUSSIAN && (given->error || !isnan(given->sigma)))
        refuse("--%s is only for --family gaussian", given->error ? "error" : "sigma");
    if (kind != POISSON && given->exposure)
        refuse("--exposure is only for --family poisson");
    if (kind != BINOMIAL && given->trials)
        refuse("--trials is only for --family binomial");
    if (given->error && !isnan(given->sigma))
        refuse("give either --error, a column of standard errors, or --sigma, one for all rows");
    return kind;
}

static void describe_roles(family kind, const sample_options *given, const table *source,
                           role *roles)
{
    static const char *const aliases[] = {"values estimate*", "values estimate* events k",
                                          "values success* k"};
    const bool has_errors = kind == GAUSSIAN && isnan(given->sigma);
    if (has_errors && source->columns == 1)
        refuse("%s has no column of standard errors; --sigma gives one for all rows", source->file);
    roles[VALUE] = (role){.name = "value", .aliases = aliases[kind], .chosen = given->value};
    if (kind == BINOMIAL)
        roles[SCALE] = (role){.name = "trials", .aliases = "*trial* n", .chosen = given->trials};
    else if (kind == POISSON) /* without names, a second column is the count */
        roles[SCALE] =
            (role){.name = "exposure",
                   .aliases = "exposure* person?years person?time",
                   .chosen = given->exposure || source->names ? given->exposure : NO_ROLE,
                   .optional = true};
    else
        roles[SCALE] = (role){.name = "error",
                              .aliases = ERROR_ALIASES,
                              .chosen = has_errors ? given->error : NO_ROLE,
                              .kind = ROLE_ERRORS,
                              .optional = !has_errors};
    /* A column without a name, beside values whose error is given, is as likely their errors as
     * their counts. */
    const bool may_count = source->names || kind != GAUSSIAN || isnan(given->sigma);
    roles[COUNT] = (role){.name = "count",
                          .aliases = "counts freq frequency weight weights",
                          .chosen = given->count || may_count ? given->count : NO_ROLE,
                          .optional = true,
                          .yields = true};
}

/* Under the name "count" stand events as often as frequencies, and then the other column only
 * labels the rows. A table of frequencies shows itself: it starts at no events, and tails off. */
static void check_frequencies(const table *source, const role *roles)
{
    const role *value = &roles[VALUE], *count = &roles[COUNT];
    if (!source->names || !value->by_position || !count->values || count->chosen ||
        !cell_matches(source->names[count->column], "count counts"))
        return;
    double least = INFINITY, commonest = 0;
    size_t last = 0;
    for (size_t row = 0; row < source->rows; row++) {
        least = fmin(least, value->values[row]);
        commonest = fmax(commonest, count->values[row]);
        if (count->values[row] > 0 && value->values[row] > value->values[last])
            last = row;
    }
    if (least > 0 || count->values[last] > TAIL * commonest)
        refuse("%s: column %s could hold the events, or say how often each value of column %s was "
               "seen; give --value %zu or --value %zu",
               source->file, table_title(source, count->column).text,
               table_title(source, value->column).text, count->column + 1, value->column + 1);
}

static bool is_whole(double value, double least)
{
    return value >= least && value == floor(value);
}

/* The library refuses the same, but knows nothing of lines. */
static void check_row(family kind, const table *source, const role *roles, size_t row)
{
    const double value = roles[VALUE].values[row];
    if (kind != GAUSSIAN && !is_whole(value, 0))
        table_refuse(source, row, roles[VALUE].column,
                     "is not a number of events: a whole number, 0 or more");
    if (kind == POISSON && roles[SCALE].values && roles[SCALE].values[row] <= 0)
        table_refuse(
            source, row, roles[SCALE].column,
            "cannot be an exposure, which is above 0; leave the cell empty to skip the row");
    if (kind == BINOMIAL && !is_whole(roles[SCALE].values[row], 1))
        table_refuse(source, row, roles[SCALE].column,
                     "is not a number of trials: a whole number, 1 or more");
    if (kind == BINOMIAL && value > roles[SCALE].values[row])
        table_refuse(source, row, roles[VALUE].column, "is more than the row's trials");
    if (roles[COUNT].values && roles[COUNT].values[row] < 0)
        table_refuse(source, row, roles[COUNT].column, "is a negative count");
}

static cpgd_status pose(const samples *self, cpgd_mixture **out)
{
    if (self->kind == POISSON && self->scales)
        return cpgd_mixture_poisson_exposed(self->rows, self->values, self->scales, self->counts,
                                            out);
    if (self->kind == POISSON)
        return cpgd_mixture_poisson(self->rows, self->values, self->counts, out);
    if (self->kind == GAUSSIAN)
        return cpgd_mixture_gaussian(self->rows, self->values, self->scales, self->counts, out);
    return cpgd_mixture_binomial(self->rows, self->values, self->scales, self->counts, out);
}

samples samples_read(const options *common, const sample_options *given)
{
    samples self = {.kind = samples_family(given)};
    input in = input_open(common->input);
    table source = table_read(&in, &common->table);
    role roles[ROLES];
    describe_roles(self.kind, given, &source, roles);
    roles_assign(&source, ROLES, roles);
    self.skipped = roles_read(&source, ROLES, roles);
    if (self.kind == POISSON)
        check_frequencies(&source, roles);
    self.rows = source.rows;
    self.values = roles[VALUE].values;
    self.scales = roles[SCALE].values;
    self.counts = roles[COUNT].values;
    self.lines = table_lines(&source);
    if (!isnan(given->sigma))
        self.scales = allocate(self.rows, sizeof *self.scales);
    for (size_t row = 0; row < self.rows; row++) {
        check_row(self.kind, &source, roles, row);
        self.total += samples_count(&self, row);
        if (!isnan(given->sigma))
            self.scales[row] = given->sigma;
    }
    if (self.total == 0)
        refuse("%s: every row has a count of 0", source.file);
    /* First, so that the problem is built in the table's memory. */
    table_free(&source);
    cpgd_mixture *mixture;
    require_of(in.name, pose(&self, &mixture));
    self.mixture = mixture;
    return self;
}

void samples_free(samples *self)
{
    free(self->values);
    free(self->scales);
    free(self->counts);
    free(self->lines);
    cpgd_mixture_free(self->mixture);
}

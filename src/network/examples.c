#include "network/examples.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { LIST_SIZE = 400, MOST_COLUMNS = 8192 };

static void list_columns(const table *source, const bool *marks, bool wanted, size_t except,
                         char list[LIST_SIZE])
{
    size_t more = 0;
    *list = 0;
    for (size_t column = 0; column < source->columns; column++) {
        if (column == except || (marks && marks[column] != wanted))
            continue;
        if (strlen(list) > LIST_SIZE - 2 * sizeof(column_title))
            more++;
        else
            append(list, LIST_SIZE, "%s%s", *list ? ", " : "", table_title(source, column).text);
    }
    if (more)
        append(list, LIST_SIZE, " and %zu more", more);
}

void note_columns(const table *source, size_t target, size_t count, const size_t *columns)
{
    char used[LIST_SIZE], unused[LIST_SIZE], aim[2 * sizeof(column_title)] = "";
    bool *marks = allocate(source->columns, sizeof *marks);
    for (size_t c = 0; c < count; c++)
        if (columns[c] != NO_COLUMN)
            marks[columns[c]] = true;
    list_columns(source, marks, true, target, used);
    list_columns(source, marks, false, target, unused);
    if (target != NO_COLUMN)
        append(aim, sizeof aim, "target from column %s; ", table_title(source, target).text);
    note("%s: %sinputs from %s%s%s", source->file, aim, *used ? used : "no column",
         *unused ? "; not used: " : "", unused);
    free(marks);
}

double *read_inputs(const table *source, size_t count, const size_t *columns)
{
    double *x = allocate(source->rows, count * sizeof *x);
    for (size_t row = 0; row < source->rows; row++)
        for (size_t c = 0; c < count; c++)
            x[row * count + c] =
                columns[c] == NO_COLUMN ? NAN : table_number(source, row, columns[c]);
    return x;
}

/* By its name, or its number from 1. */
static size_t find_column(const table *source, const char *flag, const char *name)
{
    const size_t named = column_named(source, name);
    const size_t column = named != NO_COLUMN ? named : column_numbered(source, name);
    if (column != NO_COLUMN)
        return column;
    char list[LIST_SIZE];
    list_columns(source, NULL, true, NO_COLUMN, list);
    refuse("%s: there is no column '%s'; --%s chooses among the columns %s", source->file, name,
           flag, list);
}

/* Judged on all rows, so that their order does not matter. A stray word among numbers is then
 * refused where it stands. */
static bool holds_numbers(const table *source, size_t column)
{
    size_t numbers = 0, others = 0;
    for (size_t row = 0; row < source->rows; row++) {
        const char *cell = table_text(source, row, column);
        double days;
        if (!cell_is_missing(cell))
            ++*(cell_is_numeric(cell) && !date_parse(cell, &days) ? &numbers : &others);
    }
    return numbers > 0 && numbers >= others;
}

static char *copy_name(const table *source, size_t column)
{
    return source->names ? present(strdup(source->names[column])) : NULL;
}

static void choose_inputs(const table *source, size_t target, const char *ignored,
                          network_file *model)
{
    bool *left_out = allocate(source->columns, sizeof *left_out);
    left_out[0] = table_has_index(source);
    left_out[target] = true;
    char *list = present(strdup(ignored ? ignored : "")), *rest;
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        left_out[find_column(source, "ignore", name)] = true;
    model->width = source->columns;
    model->columns = allocate(source->columns, sizeof *model->columns);
    model->names = allocate(source->columns, sizeof *model->names);
    for (size_t column = 0; column < source->columns; column++) {
        if (left_out[column] || !holds_numbers(source, column))
            continue;
        if (source->names) /* refuses two of one name, which predict could not tell apart */
            column_named(source, source->names[column]);
        model->names[model->inputs] = copy_name(source, column);
        model->columns[model->inputs++] = column;
    }
    if (!model->inputs)
        refuse("%s: there is no column of numbers to predict the target from", source->file);
    free(list);
    free(left_out);
}

static char *class_name(const role *target, double value)
{
    char text[NUMBER_SIZE];
    number_format(value, text);
    return present(strdup(target->labels ? target->labels[(size_t)value] : text));
}

/* Makes the greater of two numbers, or the later of two words, class 1. */
static void find_classes(const table *source, const role *target, network_file *model)
{
    double *y = target->values, values[2] = {y[0], y[0]};
    for (size_t row = 0; row < source->rows; row++) {
        if (y[row] != values[0] && y[row] != values[1] && values[0] != values[1])
            table_refuse(source, row, target->column, "is a third class, and --classify takes two");
        values[1] = y[row] != values[0] ? y[row] : values[1];
    }
    if (values[0] == values[1])
        table_refuse(source, 0, target->column, "is the only class, and --classify needs two");
    const bool swapped =
        target->labels ? strcmp(target->labels[0], target->labels[1]) > 0 : values[0] > values[1];
    model->classes[0] = class_name(target, values[swapped]);
    model->classes[1] = class_name(target, values[!swapped]);
    for (size_t row = 0; row < source->rows; row++)
        y[row] = y[row] == values[!swapped];
}

/* Takes the incomplete rows out of the table, and returns the target. */
static role read_target(table *source, size_t column, const network_file *model, size_t *skipped)
{
    const bool words = !holds_numbers(source, column);
    if (words && model->goal == CPGD_REGRESSION)
        refuse("%s: the target, column %s, does not hold numbers; for two classes use --classify",
               source->file, table_title(source, column).text);
    role *roles = allocate(model->inputs + 1, sizeof *roles);
    roles[0] = (role){"target", .kind = words ? ROLE_LABELS : ROLE_NUMBERS, .column = column};
    for (size_t c = 0; c < model->inputs; c++)
        roles[1 + c] = (role){"input", .column = model->columns[c]};
    *skipped = roles_read(source, model->inputs + 1, roles);
    const role target = roles[0];
    roles_free(model->inputs, roles + 1);
    free(roles);
    return target;
}

examples examples_read(table *source, const char *target, const char *ignored, network_file *model)
{
    if (source->columns > MOST_COLUMNS)
        refuse("%s has %zu columns; the limit is %d", source->file, source->columns, MOST_COLUMNS);
    const size_t column = find_column(source, "target", target);
    model->target = copy_name(source, column);
    choose_inputs(source, column, ignored, model);
    note_columns(source, column, model->inputs, model->columns);
    examples self;
    role read = read_target(source, column, model, &self.skipped);
    if (model->goal == CPGD_CLASSIFICATION)
        find_classes(source, &read, model);
    self.rows = source->rows;
    self.x = read_inputs(source, model->inputs, model->columns);
    self.y = read.values;
    read.values = NULL;
    roles_free(1, &read);
    return self;
}

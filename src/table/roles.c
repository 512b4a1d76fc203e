#include "table/roles.h"

#include "base/memory.h"
#include "base/number.h"
#include "table/layout.h"

#include <fnmatch.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { LIST_SIZE = 600 };

static void list_column(char list[LIST_SIZE], const table *source, size_t column)
{
    if (strlen(list) < LIST_SIZE - 2 * sizeof(column_title))
        append(list, LIST_SIZE, "%s%s", *list ? ", " : "", table_title(source, column).text);
    else if (list[strlen(list) - 1] != '.')
        append(list, LIST_SIZE, ", ...");
}

static _Noreturn void refuse_role(const table *source, const role *part, const char *trouble)
{
    char list[LIST_SIZE] = "";
    for (size_t column = 0; column < source->columns; column++)
        list_column(list, source, column);
    refuse("%s: %s the %s; --%s chooses among the columns %s", source->file, trouble, part->name,
           part->name, list);
}

size_t column_named(const table *source, const char *name)
{
    size_t found = NO_COLUMN;
    for (size_t column = 0; source->names && column < source->columns; column++) {
        if (strcasecmp(source->names[column], name) != 0)
            continue;
        if (found != NO_COLUMN)
            refuse("%s: columns %zu and %zu are both named '%s'; choose one by its number",
                   source->file, found + 1, column + 1, name);
        found = column;
    }
    return found;
}

size_t column_numbered(const table *source, const char *text)
{
    const char *end;
    uint64_t number;
    const bool whole = option_whole(text, &end, &number) && !*end;
    return whole && number - 1 < source->columns ? number - 1 : NO_COLUMN;
}

static size_t chosen_column(const table *source, const role *part)
{
    if (part->optional && strcmp(part->chosen, NO_ROLE) == 0)
        return NO_COLUMN;
    const size_t named = column_named(source, part->chosen);
    if (named != NO_COLUMN || (part->optional && strcasecmp(part->chosen, "none") == 0))
        return named;
    const size_t numbered = column_numbered(source, part->chosen);
    if (numbered != NO_COLUMN)
        return numbered;
    char trouble[128] = "";
    append(trouble, sizeof trouble, "there is no column '%.80s' for", part->chosen);
    refuse_role(source, part, trouble);
}

static bool is_alias(const char *name, const char *aliases)
{
    bool found = false;
    for (size_t length; !found && *aliases; aliases += length + (aliases[length] == ' ')) {
        length = strcspn(aliases, " ");
        char *pattern = present(strndup(aliases, length));
        found = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
        free(pattern);
    }
    return found;
}

static size_t aliased_column(const table *source, const role *part, const role **owners)
{
    size_t found = NO_COLUMN;
    for (size_t column = 0; source->names && part->aliases && column < source->columns; column++) {
        if (owners[column] || !is_alias(source->names[column], part->aliases))
            continue;
        if (found != NO_COLUMN)
            refuse_role(source, part, "more than one column could be");
        found = column;
    }
    return found;
}

static void give(const table *source, role *part, size_t column, const role **owners)
{
    if (column == NO_COLUMN)
        return;
    if (owners[column])
        refuse("%s: column %s cannot be both the %s and the %s", source->file,
               table_title(source, column).text, owners[column]->name, part->name);
    part->column = column;
    owners[column] = part;
}

static bool is_open(const role *part)
{
    return part->column == NO_COLUMN && !part->chosen;
}

static size_t next_spare(const table *source, size_t column, const role **owners)
{
    while (column < source->columns && (owners[column] || !table_is_numeric(source, column)))
        column++;
    return column < source->columns ? column : NO_COLUMN;
}

static void assign_by_position(const table *source, size_t count, role *roles, const role **owners)
{
    size_t column = next_spare(source, table_has_index(source), owners);
    const role *first = NULL;
    for (role *part = roles; part < roles + count; part++) {
        if (!is_open(part) || (part->optional && (source->names || part->kind == ROLE_LABELS)))
            continue;
        if (column == NO_COLUMN && !part->optional)
            refuse_role(source, part, "no column of numbers is left for");
        first = first ? first : part;
        give(source, part, column, owners);
        column = next_spare(source, column, owners);
    }
    if (first && source->names && column != NO_COLUMN)
        refuse_role(source, first, "more than one column could be");
}

static void note_roles(const table *source, const role **owners)
{
    char used[LIST_SIZE] = "", unused[LIST_SIZE] = "";
    for (size_t column = 0; column < source->columns; column++)
        if (owners[column])
            append(used, sizeof used, "%s%s from column %s", *used ? ", " : "",
                   owners[column]->name, table_title(source, column).text);
        else
            list_column(unused, source, column);
    note("%s: %s%s%s", source->file, used, *unused ? "; not used: " : "", unused);
}

void roles_assign(const table *source, size_t count, role *roles)
{
    const role **owners = allocate(source->columns, sizeof(const role *));
    for (role *part = roles; part < roles + count; part++) {
        part->column = NO_COLUMN;
        if (part->chosen)
            give(source, part, chosen_column(source, part), owners);
    }
    for (role *part = roles; part < roles + count; part++) {
        const size_t column = is_open(part) ? column_named(source, part->name) : NO_COLUMN;
        if (column != NO_COLUMN && !owners[column])
            give(source, part, column, owners);
    }
    for (size_t i = count; i-- > 0;)
        if (is_open(&roles[i]))
            give(source, &roles[i], aliased_column(source, &roles[i], owners), owners);
    assign_by_position(source, count, roles, owners);
    note_roles(source, owners);
    free(owners);
}

/* The first row decides whether a column of times holds dates. */
static double read_time(const table *source, size_t row, role *part)
{
    const char *cell = table_text(source, row, part->column);
    double value;
    if (row == 0)
        part->dates = !number_parse(cell, source->decimal_mark, &value);
    if (!part->dates)
        return table_number(source, row, part->column);
    if (!date_parse(cell, &value))
        table_refuse(source, row, part->column,
                     row == 0 ? "is neither a number nor an ISO date such as 2024-01-31T18:30:00"
                              : "is not an ISO date, as the times above it are");
    return value;
}

static void read_labels(const table *source, role *part)
{
    json_t *indices = present(json_object()); /* as a hash table */
    size_t capacity = 0;
    for (size_t row = 0; row < source->rows; row++) {
        const char *cell = table_text(source, row, part->column);
        json_t *index = json_object_get(indices, cell);
        if (!index) {
            index = present(json_real((double)part->label_count));
            part->labels = reserve(part->labels, &capacity, part->label_count + 1, sizeof(char *));
            part->labels[part->label_count++] =
                layout_copy_text(source, source->body[row].line, cell);
            if (json_object_set_new(indices, cell, index) != 0)
                present(NULL);
        }
        part->values[row] = json_real_value(index);
    }
    json_decref(indices);
}

/* "NA" or "none" may well be a label, so only an empty one is missing. */
static const role *missing_role(const table *source, size_t row, size_t count, const role *roles)
{
    for (const role *part = roles; part < roles + count; part++) {
        if (part->column == NO_COLUMN)
            continue;
        const char *cell = table_text(source, row, part->column);
        if (part->kind == ROLE_LABELS ? !*cell : cell_is_missing(cell))
            return part;
    }
    return NULL;
}

static _Noreturn void refuse_emptiness(const table *source, const role *part)
{
    char remedy[64] = "";
    if (part->optional && part->kind != ROLE_ERRORS)
        append(remedy, sizeof remedy, "; --%s none leaves it out", part->name);
    refuse("%s: every row has a missing value, the first in column %s%s", source->file,
           table_title(source, part->column).text, remedy);
}

static size_t drop_incomplete_rows(table *source, size_t count, const role *roles)
{
    size_t kept = 0, first_line = 0;
    for (size_t row = 0; row < source->rows; row++)
        if (!missing_role(source, row, count, roles))
            source->body[kept++] = source->body[row];
        else if (first_line == 0)
            first_line = source->body[row].line;
    const size_t dropped = source->rows - kept;
    if (kept == 0)
        refuse_emptiness(source, missing_role(source, 0, count, roles));
    if (dropped > 0)
        note("%s: skipped %zu row%s with a missing value, the first on line %zu", source->file,
             dropped, plural(dropped), first_line);
    source->rows = kept;
    return dropped;
}

size_t roles_read(table *source, size_t count, role *roles)
{
    const size_t dropped = drop_incomplete_rows(source, count, roles);
    for (role *part = roles; part < roles + count; part++) {
        if (part->column == NO_COLUMN)
            continue;
        part->values = allocate(source->rows, sizeof *part->values);
        if (part->kind == ROLE_LABELS) {
            read_labels(source, part);
            continue;
        }
        for (size_t row = 0; row < source->rows; row++)
            part->values[row] = part->kind == ROLE_TIMES ? read_time(source, row, part)
                                                         : table_number(source, row, part->column);
        for (size_t row = 0; part->kind == ROLE_ERRORS && row < source->rows; row++)
            if (part->values[row] <= 0)
                table_refuse(source, row, part->column,
                             "cannot be a standard error, which is above 0; leave the cell empty "
                             "to skip the row");
        if (part->dates)
            note("%s: the %s is a date, so its unit is the day", source->file, part->name);
    }
    return dropped;
}

void roles_free(size_t count, role *roles)
{
    for (role *part = roles; part < roles + count; part++) {
        for (size_t i = 0; i < part->label_count; i++)
            free(part->labels[i]);
        free(part->labels);
        free(part->values);
    }
}

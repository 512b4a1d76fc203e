#include "table/roles.h"

#include "base/memory.h"

#include <jansson.h>
#include <string.h>
#include <strings.h>

void column_list_add(char list[LIST_SIZE], const table *source, size_t column)
{
    if (strlen(list) < LIST_SIZE - 2 * sizeof(column_title))
        append(list, LIST_SIZE, "%s%s", *list ? ", " : "", table_title(source, column).text);
    else if (list[strlen(list) - 1] != '.')
        append(list, LIST_SIZE, ", ...");
}

static _Noreturn void refuse_choice(const table *source, const char *flag, const char *trouble)
{
    char list[LIST_SIZE] = "";
    for (size_t column = 0; column < source->columns; column++)
        column_list_add(list, source, column);
    refuse("%s: %s --%s, which chooses among the columns %s", source->file, trouble, flag, list);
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

size_t column_chosen(const table *source, const char *flag, const char *text)
{
    const size_t named = column_named(source, text);
    const char *end;
    uint64_t number;
    if (named != NO_COLUMN)
        return named;
    if (option_whole(text, &end, &number) && !*end && number - 1 < source->columns)
        return number - 1;
    char trouble[128] = "";
    append(trouble, sizeof trouble, "there is no column '%.80s' for", text);
    refuse_choice(source, flag, trouble);
}

bool column_is_measured(const table *source, size_t column)
{
    static const char identifiers[] = "id *[!a-z]id id[!a-z]* index idx row no no. nr";
    return !(column == 0 && source->has_index) && table_kind(source, column) != COLUMN_WORDS &&
           !(source->names && cell_matches(source->names[column], identifiers));
}

static bool is_open(const role *part)
{
    return part->column == NO_COLUMN && !part->chosen;
}

static void give(const table *source, role *part, size_t column, const role **owners)
{
    if (column == NO_COLUMN)
        return;
    if (owners[column])
        refuse("%s: column %s cannot be both the %s and the %s", source->file,
               table_title(source, column).text, owners[column]->name, part->name);
    if (part->column != NO_COLUMN)
        refuse_choice(source, part->name, "more than one column could do; give");
    part->column = column;
    owners[column] = part;
}

/* A column that numbers the rows may well be their time, if it has a name. */
static size_t next_spare(const table *source, const role *part, const role **owners)
{
    for (size_t column = source->has_index; column < source->columns; column++)
        if (!owners[column] &&
            (part->kind == ROLE_TIMES ? table_kind(source, column) != COLUMN_WORDS
                                      : column_is_measured(source, column)))
            return column;
    return NO_COLUMN;
}

static void assign_by_position(const table *source, size_t count, role *roles, const role **owners)
{
    role *first = NULL;
    for (role *part = roles; part < roles + count; part++) {
        if (!is_open(part) || (part->optional && (source->names || part->kind == ROLE_LABELS)))
            continue;
        give(source, part, next_spare(source, part, owners), owners);
        for (role *other = roles; other < roles + count && part->column == NO_COLUMN; other++)
            if (other->yields && !other->chosen && other->column != NO_COLUMN && part == roles) {
                owners[part->column = other->column] = part;
                *other = (role){other->name, .chosen = NO_ROLE, .column = NO_COLUMN};
            }
        if (part->column == NO_COLUMN && !part->optional)
            refuse_choice(source, part->name, "no column of numbers is left for");
        part->by_position = true;
        first = first ? first : part;
    }
    if (first && source->names) /* which refuses a second column */
        give(source, first, next_spare(source, first, owners), owners);
}

static void note_roles(const table *source, const role **owners)
{
    char used[LIST_SIZE] = "", unused[LIST_SIZE] = "";
    for (size_t column = 0; column < source->columns; column++)
        if (owners[column])
            append(used, sizeof used, "%s%s from column %s", *used ? ", " : "",
                   owners[column]->name, table_title(source, column).text);
        else
            column_list_add(unused, source, column);
    note("%s: %s%s%s", source->file, used, *unused ? "; not used: " : "", unused);
}

void roles_assign(const table *source, size_t count, role *roles)
{
    const role **owners = allocate(source->columns, sizeof(const role *));
    for (role *part = roles; part < roles + count; part++) {
        const char *text = part->chosen;
        part->column = NO_COLUMN;
        if (text && !(part->optional && (!*text || strcasecmp(text, "none") == 0)))
            give(source, part, column_chosen(source, part->name, text), owners);
    }
    for (role *part = roles; part < roles + count; part++) {
        const size_t column = is_open(part) ? column_named(source, part->name) : NO_COLUMN;
        if (column != NO_COLUMN && !owners[column])
            give(source, part, column, owners);
    }
    for (size_t i = count; source->names && i-- > 0;) {
        const char *aliases = is_open(&roles[i]) ? roles[i].aliases : NULL;
        for (size_t column = 0; aliases && column < source->columns; column++)
            if (!owners[column] && cell_matches(source->names[column], aliases))
                give(source, &roles[i], column, owners);
    }
    assign_by_position(source, count, roles, owners);
    note_roles(source, owners);
    free(owners);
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
                table_copy_text(source, source->body[row].line, cell);
            if (json_object_set_new(indices, cell, index) != 0)
                present(NULL);
        }
        part->values[row] = json_real_value(index);
    }
    json_decref(indices);
}

static void read_numbers(const table *source, role *part)
{
    part->dates = part->kind == ROLE_TIMES && table_kind(source, part->column) != COLUMN_NUMBERS;
    for (size_t row = 0; row < source->rows; row++) {
        part->values[row] = (part->dates ? table_date : table_number)(source, row, part->column);
        if (part->kind == ROLE_ERRORS && part->values[row] <= 0)
            table_refuse(source, row, part->column,
                         "cannot be a standard error, which is above 0; leave the cell empty "
                         "to skip the row");
    }
    if (part->dates)
        note("%s: the %s is a date, so its unit is the day", source->file, part->name);
}

/* "NA" or "none" may well be a label, so only an empty one is missing. */
static const role *missing_role(const table *source, size_t row, size_t count, const role *roles)
{
    for (const role *part = roles; part < roles + count; part++) {
        const char *cell = table_text(source, row, part->column);
        if (part->column != NO_COLUMN &&
            (part->kind == ROLE_LABELS ? !*cell : cell_is_missing(cell)))
            return part;
    }
    return NULL;
}

size_t roles_read(table *source, size_t count, role *roles)
{
    size_t kept = 0, first_line = 0;
    for (size_t row = 0; row < source->rows; row++)
        if (!missing_role(source, row, count, roles))
            source->body[kept++] = source->body[row];
        else if (first_line == 0)
            first_line = source->body[row].line;
    const size_t dropped = source->rows - kept;
    const role *lacking = kept ? NULL : missing_role(source, 0, count, roles);
    if (lacking)
        refuse("%s: every row has a missing value, the first in column %s; --%s chooses another%s",
               source->file, table_title(source, lacking->column).text, lacking->name,
               lacking->optional ? ", or none" : "");
    if (dropped > 0)
        note("%s: skipped %zu row%s with a missing value, the first on line %zu", source->file,
             dropped, plural(dropped), first_line);
    source->rows = kept;
    for (role *part = roles; part < roles + count; part++)
        if (part->column != NO_COLUMN) {
            part->values = allocate(kept, sizeof *part->values);
            (part->kind == ROLE_LABELS ? read_labels : read_numbers)(source, part);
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

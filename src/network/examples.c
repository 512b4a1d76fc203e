#include "network/examples.h"

#include "base/memory.h"
#include "network/classes.h"

#include <string.h>

enum { MOST_COLUMNS = 8192 };

void note_columns(const table *source, size_t target, size_t count, const size_t *columns)
{
    char used[LIST_SIZE] = "", unused[LIST_SIZE] = "", aim[2 * sizeof(column_title)] = "";
    bool *marks = allocate(source->columns, sizeof *marks);
    for (size_t c = 0; c < count; c++)
        if (columns[c] != NO_COLUMN)
            marks[columns[c]] = true;
    for (size_t column = 0; column < source->columns; column++)
        if (column != target)
            column_list_add(marks[column] ? used : unused, source, column);
    if (target != NO_COLUMN)
        append(aim, sizeof aim, "target from column %s; ", table_title(source, target).text);
    note("%s: %sinputs from %s%s%s", source->file, aim, *used ? used : "no column",
         *unused ? "; not used: " : "", unused);
    free(marks);
}

static void choose_inputs(const table *source, size_t target, const char *ignored,
                          network_file *model)
{
    bool *left_out = allocate(source->columns, sizeof *left_out);
    left_out[0] = source->has_index;
    left_out[target] = true;
    char *list = present(strdup(ignored ? ignored : "")), *rest;
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        left_out[column_chosen(source, "ignore", name)] = true;
    model->width = source->columns;
    for (size_t column = 0; column < source->columns; column++) {
        const size_t before = model->inputs;
        if (!left_out[column])
            encoding_learn(source, column, model);
        if (source->names && model->inputs > before) /* refuses two of one name, for predict */
            column_named(source, source->names[column]);
    }
    if (!model->inputs)
        refuse("%s: there is no column of numbers or categories to predict the target from",
               source->file);
    free(list);
    free(left_out);
}

examples examples_read(table *source, const char *target, const char *ignored, bool classify,
                       network_file *model)
{
    if (source->columns > MOST_COLUMNS)
        refuse("%s has %zu columns; the limit is %d", source->file, source->columns, MOST_COLUMNS);
    const size_t column = column_chosen(source, "target", target);
    const bool words = table_kind(source, column) == COLUMN_WORDS;
    if (words && !classify)
        refuse("%s: the target, column %s, does not hold numbers; for classes use --classify",
               source->file, table_title(source, column).text);
    model->target = source->names ? present(strdup(source->names[column])) : NULL;
    role aim = {"target", .kind = words ? ROLE_LABELS : ROLE_NUMBERS, .column = column};
    examples self = {.skipped = roles_read(source, 1, &aim)};
    if (classify)
        classes_find(source, &aim, model);
    choose_inputs(source, column, ignored, model);
    note_columns(source, column, model->inputs, model->columns);
    self.rows = source->rows;
    self.x = encoding_apply(source, model, model->columns);
    self.y = aim.values;
    aim.values = NULL;
    roles_free(1, &aim);
    return self;
}

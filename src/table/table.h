/* Tables as people save them. The reader finds the separator, the header and the decimal mark,
 * and refuses, with the line and the cause, whatever it would have to guess. */
#ifndef COMMAND_TABLE_H
#define COMMAND_TABLE_H

#include "base/input.h"
#include "base/options.h"
#include "table/cells.h"

typedef struct table {
    const char *file;
    size_t rows, columns; /* of data; both are at least 1 */
    char **names;         /* from the header, in UTF-8; NULL if there is none */
    cell_row *body;       /* body[row].line is for messages */
    char decimal_mark;
    cells cells;
    char *bytes;
} table;

table table_read(input *in, const table_options *given);
void table_free(table *self);

static inline const char *table_text(const table *self, size_t row, size_t column)
{
    return cell_at(&self->cells, &self->body[row], column);
}

/* The line of each row, for the caller to free. */
uint32_t *table_lines(const table *self);

/* NaN for a missing value. Refuses anything else that is not a finite number. */
double table_number(const table *self, size_t row, size_t column);

/* Whether the column's first rows hold more numbers or dates than words. */
bool table_is_numeric(const table *self, size_t column);

/* Whether the first column only numbers the rows, as pandas and R add one with no name. */
bool table_has_index(const table *self);

/* How messages speak of a column: 'name', or its number if it has no name. */
typedef struct column_title {
    char text[96];
} column_title;
column_title table_title(const table *self, size_t column);

/* Refuses with "FILE, line N, column C: 'CELL' " and then the complaint. */
_Noreturn void table_refuse(const table *self, size_t row, size_t column, const char *complaint);

#endif

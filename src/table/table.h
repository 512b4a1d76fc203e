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
    bool has_index;       /* the first column only labels the rows, as pandas and R add one */
    char decimal_mark;    /* 0 if no number shows which it is */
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

/* Days since 1970 began. Refuses anything that is not a date. */
double table_date(const table *self, size_t row, size_t column);

/* What most of a column's first thousand values are. Few numbers are valid dates as 19900107 is, so
 * a column of mostly such holds dates. A column with no value counts as words. */
typedef enum column_kind { COLUMN_WORDS, COLUMN_NUMBERS, COLUMN_DATES } column_kind;
column_kind table_kind(const table *self, size_t column);

/* For those who must keep each row in its place: refuses a first row that could be units. */
void table_refuse_dashes(const table *self);

/* A copy of a cell, which is refused unless it is UTF-8. */
char *table_copy_text(const table *self, size_t line, const char *text);

/* How messages speak of a column: 'name', or its number if it has no name. */
typedef struct column_title {
    char text[96];
} column_title;
column_title table_title(const table *self, size_t column);

/* Refuses with "FILE, line N, column C: 'CELL' " and then the complaint. */
_Noreturn void table_refuse(const table *self, size_t row, size_t column, const char *complaint);

#endif

/* Text split into rows of cells, before anything is known about headers or numbers. */
#ifndef COMMAND_CELLS_H
#define COMMAND_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cell_row {
    uint32_t first, count; /* its cells in `starts` */
    uint32_t line;
} cell_row;

/* Blank rows and comments are left out. */
typedef struct cells {
    char *text;       /* not owned */
    uint32_t *starts; /* of each cell's string in `text` */
    cell_row *rows;
    size_t row_count;
    char *comment;        /* the last one above the first row, without its mark; or NULL */
    size_t unclosed_line; /* where a quote opens and never closes; or 0 */
} cells;

/* Overwrites `text`, which has room for one more byte, with the cells. The separator ' ' stands
 * for any run of spaces and tabs. */
cells cells_split(char *text, size_t length, char separator);
void cells_free(cells *self);

/* The separator under which the most of the text's end reads as numbers. */
char cells_find_separator(const char *text, size_t length);

/* Empty beyond the end of the row. */
static inline const char *cell_at(const cells *self, const cell_row *row, size_t column)
{
    return column < row->count ? self->text + self->starts[row->first + column] : "";
}

/* Empty, or one of the usual ways to say "no value". */
bool cell_is_missing(const char *cell);

/* Meant as a number or a date, though perhaps not in a form that can be read. */
bool cell_is_numeric(const char *cell);

#endif

/* Text split into rows of cells, before anything is known about headers or numbers. */
#ifndef COMMAND_CELLS_H
#define COMMAND_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum row_kind {
    ROW_PLAIN,
    ROW_HASHED, /* starts like "#1", as both a label and a comment may */
    ROW_COMMENT /* its cells are those after the mark */
} row_kind;

typedef struct cell_row {
    uint32_t first, count; /* its cells in `starts` */
    uint32_t line;
    uint8_t kind;
    bool quoted; /* its first cell */
} cell_row;

typedef struct cells {
    char *text;       /* not owned */
    uint32_t *starts; /* of each cell's string in `text` */
    cell_row *rows;
    size_t row_count;
    size_t empty_rows;    /* that are left out above the last row */
    size_t unclosed_line; /* where a quote opens and never closes; or 0 */
} cells;

/* Overwrites `text`, which has room for one more byte, with the cells. The separator ' ' stands
 * for any run of spaces and tabs. */
cells cells_split(char *text, size_t length, char separator);
void cells_free(cells *self);

/* The first separator that splits most rows into numbers alone; else that splits a number off them;
 * else that splits them at all. */
char cells_find_separator(const char *text, size_t length);

/* Empty beyond the end of the row. */
static inline const char *cell_at(const cells *self, const cell_row *row, size_t column)
{
    return column < row->count ? self->text + self->starts[row->first + column] : "";
}

/* The number of cells up to the last that is not empty. */
size_t cells_extent(const cells *self, const cell_row *row);

/* Whether each cell is empty, a dash, or in brackets. */
bool cells_are_units(const cells *self, const cell_row *row);

/* Whether it matches, in any letter case, one of the shell patterns that spaces separate. */
bool cell_matches(const char *cell, const char *patterns);

/* Empty, or one of the usual ways to say "no value". */
bool cell_is_missing(const char *cell);

/* Meant as a number or a date, though perhaps not in a form that can be read. */
bool cell_is_numeric(const char *cell);

#endif

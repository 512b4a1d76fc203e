/* Only lines without numbers are ever passed over, or lines above the header. A faulty row of data
 * therefore gets a message, and is never mistaken for a title. */
#include "table/layout.h"

#include "base/memory.h"

#include <jansson.h>
#include <string.h>
#include <strings.h>

typedef struct census {
    size_t numbers, words;
    size_t extent; /* up to the last cell that is not empty */
} census;

static size_t extent_of(const cells *all, const cell_row *row)
{
    size_t extent = row->count;
    while (extent > 0 && !*cell_at(all, row, extent - 1))
        extent--;
    return extent;
}

static census census_of(const cells *all, const cell_row *row)
{
    census counts = {.extent = extent_of(all, row)};
    for (size_t column = 0; column < counts.extent; column++) {
        const char *cell = cell_at(all, row, column);
        if (cell_is_numeric(cell))
            counts.numbers++;
        else
            counts.words += !cell_is_missing(cell);
    }
    return counts;
}

static bool is_wordy(const cells *all, const cell_row *row)
{
    const census counts = census_of(all, row);
    return counts.numbers == 0 && counts.words > 0;
}

/* Of a few rows from the second half, the one with the most numbers; NULL if there are none. */
static const cell_row *typical_row(const cells *all)
{
    const cell_row *best = NULL;
    size_t most = 0;
    for (size_t r = all->row_count / 2, seen = 0; r < all->row_count && seen < 3; r++) {
        const size_t numbers = census_of(all, &all->rows[r]).numbers;
        seen += numbers > 0;
        if (numbers > most) {
            best = &all->rows[r];
            most = numbers;
        }
    }
    return best;
}

/* It has numbers, and no word where the typical row has a number. */
static bool is_like(const cells *all, const cell_row *row, const cell_row *typical)
{
    const size_t extent = extent_of(all, typical);
    for (size_t column = 0; column < extent; column++) {
        const char *cell = cell_at(all, row, column);
        if (!cell_is_numeric(cell) && !cell_is_missing(cell) &&
            cell_is_numeric(cell_at(all, typical, column)))
            return false;
    }
    return row->count >= extent && census_of(all, row).numbers > 0;
}

/* pandas names columns 0, 1, 2, ... when it has nothing better, after an empty name for its index.
 * Data does not count so, unless the table is narrow enough for it to be chance. */
static bool counts_columns(const cells *all, const cell_row *row)
{
    size_t next = 0;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = cell_at(all, row, column), *end;
        uint64_t number;
        if (cell_is_numeric(cell) &&
            (!option_whole(cell, &end, &number) || *end || number != next++))
            return false;
    }
    const bool indexed = !*cell_at(all, row, 0) && strcmp(cell_at(all, row + 1, 0), "0") == 0;
    return next >= (indexed ? 1 : census_of(all, row).words > 0 ? 2 : 5);
}

static bool is_units(const cells *all, const cell_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (!strchr("([-", *cell_at(all, row, column)))
            return false;
    return true;
}

/* The fullest wordy row above `start` that has a cell for each column. NULL if there is none. */
static cell_row *find_header(const table *self, cell_row *start, const cell_row *typical)
{
    const cells *all = &self->cells;
    const size_t width = extent_of(all, typical);
    cell_row *header = NULL, *rival = NULL;
    size_t most = 0;
    for (cell_row *row = all->rows; row < start; row++) {
        const census counts = census_of(all, row);
        if (counts.numbers > 0 || counts.words == 0 || counts.words < most ||
            counts.extent < width || counts.extent > typical->count || is_units(all, row))
            continue;
        const bool adjacent = header && header->line + 1 == row->line;
        /* In one column, a name under a title is usual, but "about 5" under a name is faulty data.
         */
        const bool doubtful = most > 1 || strpbrk(cell_at(all, row, 0), "0123456789");
        rival = adjacent && counts.words == most && doubtful ? header : NULL;
        header = row;
        most = counts.words;
    }
    if (rival)
        refuse("%s: line %u or line %u could name the columns; choose one with --header LINE",
               self->file, rival->line, header->line);
    if (header)
        return header;
    for (cell_row *row = all->rows; row <= start && row + 1 < all->rows + all->row_count; row++)
        if (row->count == typical->count && counts_columns(all, row))
            return row;
    return NULL;
}

/* Words just above the data may be a header that does not fit it, rather than a title. */
static void check_title(const table *self, const cell_row *title, const cell_row *typical,
                        char separator, const table_options *given)
{
    const cells *all = &self->cells;
    const size_t names = extent_of(all, title), width = extent_of(all, typical);
    if (title->line + 1 != title[1].line)
        return;
    if (title->count == 1 && width == 2 && separator == ',' && !given->separator &&
        !strchr(cell_at(all, typical, 0), '.') && !strchr(cell_at(all, typical, 1), '.'))
        refuse("%s, line %u: one name stands over numbers with a comma; give --decimal comma if "
               "they are one column, or --header 0 if the line is a title",
               self->file, title->line);
    if (names > 1 && (separator != ' ' || names + 1 == width))
        refuse("%s, line %u: there are %zu names, but the rows have %zu fields; give --header 0 if "
               "the line is a title",
               self->file, title->line, names, width);
}

char *layout_copy_text(const table *self, size_t line, const char *text)
{
    json_t *valid = json_string(text);
    if (!valid)
        refuse("%s, line %zu: the text is not UTF-8; save the file as CSV in UTF-8", self->file,
               line);
    json_decref(valid);
    return present(strdup(text));
}

static void copy_names(table *self, const cells *source, const cell_row *header)
{
    self->names = allocate(self->columns, sizeof *self->names);
    for (size_t column = 0; column < self->columns; column++)
        self->names[column] = layout_copy_text(self, header->line, cell_at(source, header, column));
}

/* NumPy and gnuplot write the header as a comment. */
static void name_from_comment(table *self, char separator)
{
    char *text = self->cells.comment;
    cells comment = cells_split(text, strlen(text) - 1, separator);
    if (comment.row_count == 1 && is_wordy(&comment, comment.rows) &&
        extent_of(&comment, comment.rows) == self->columns) {
        comment.rows->line = self->body->line - 1;
        copy_names(self, &comment, comment.rows);
    }
    cells_free(&comment);
}

static void drop_totals(table *self)
{
    static const char *const words[] = {"total", "totals", "total:", "sum", "grand total"};
    const char *label = table_text(self, self->rows - 1, 0);
    for (size_t i = 0; i < LENGTH(words) && self->rows > 1; i++)
        if (strcasecmp(label, words[i]) == 0 &&
            strcmp(label, table_text(self, self->rows - 2, 0)) != 0) {
            note("%s: left out line %u, which holds totals", self->file,
                 self->body[--self->rows].line);
            return;
        }
}

/* Columns that are empty throughout at the right come from separators that end each line. */
static void measure_columns(table *self, const cell_row *header, const cell_row *typical)
{
    const cells *all = &self->cells;
    const cell_row *end = self->body + self->rows, *pattern = header ? header : typical;
    self->columns = extent_of(all, pattern);
    for (const cell_row *row = self->body; row < end; row++)
        if (row->count == pattern->count && extent_of(all, row) > self->columns)
            self->columns = extent_of(all, row);
    for (const cell_row *row = self->body; row < end; row++)
        if (row->count < self->columns || extent_of(all, row) > self->columns)
            refuse("%s, line %u: there %s %u field%s, but line %u has %zu", self->file, row->line,
                   row->count == 1 ? "is" : "are", row->count, plural(row->count), pattern->line,
                   self->columns);
}

/* A title over the data, or units under the header. */
static bool is_passed_over(const cells *all, const cell_row *row, const cell_row *header)
{
    const bool may_be_data = header && row->count == 1 && !is_units(all, row) &&
                             strpbrk(cell_at(all, row, 0), "0123456789");
    return is_wordy(all, row) && !may_be_data;
}

static cell_row *row_on_line(const table *self, uint64_t line)
{
    for (size_t r = 0; r + 1 < self->cells.row_count; r++)
        if (self->cells.rows[r].line == line)
            return &self->cells.rows[r];
    refuse("%s: --header %llu is not a line with names above the data", self->file,
           (unsigned long long)line);
}

void layout_find(table *self, char separator, const table_options *given)
{
    const cells *all = &self->cells;
    const cell_row *typical = typical_row(all);
    if (!typical)
        refuse(all->row_count ? "%s has no rows of numbers" : "%s is empty", self->file);
    cell_row *start = all->rows, *end = all->rows + all->row_count, *header = NULL;
    while (!is_like(all, start, typical))
        start++;
    if (given->header == NOT_GIVEN)
        header = find_header(self, start, typical);
    else if (given->header > 0)
        header = row_on_line(self, given->header);
    self->body = header ? header + 1 : all->rows;
    while (self->body + 1 < end && is_passed_over(all, self->body, header))
        self->body++;
    if (!header && self->body > all->rows && given->header == NOT_GIVEN)
        check_title(self, self->body - 1, typical, separator, given);
    const size_t passed = (size_t)(self->body - all->rows) - (header != NULL);
    if (passed > 0)
        note("%s: passed over %zu line%s of text; the data start on line %u", self->file, passed,
             plural(passed), self->body->line);
    self->rows = (size_t)(end - self->body);
    drop_totals(self);
    measure_columns(self, header, typical);
    if (header)
        copy_names(self, all, header);
    else if (all->comment && given->header == NOT_GIVEN)
        name_from_comment(self, separator);
}

/* Rows are judged against a typical row of data. Only lines above the header, comments and lines
 * without numbers are ever passed over, so a faulty row of data gets a message. */
#include "table/layout.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { CANDIDATES = 8 }; /* for the typical row: enough that one has few values missing */
enum { NO_CHANCE = 5 };  /* so many numbers rise from left to right in under 1% of rows */
enum { FIRST_YEAR = 1800, LAST_YEAR = 2100 };

typedef struct census {
    size_t numbers, words;
    size_t misfits; /* the words that stand where the typical row has a number */
    size_t extent;  /* up to the last cell that is not empty */
} census;

typedef struct layout {
    const char *file;
    cells *all;
    cell_row typical;
    census usual; /* of that row */
} layout;

static census census_of(const layout *self, const cell_row *row)
{
    census counts = {.extent = cells_extent(self->all, row)};
    for (size_t column = 0; column < counts.extent; column++) {
        const char *cell = cell_at(self->all, row, column);
        const bool number = cell_is_numeric(cell), word = !number && !cell_is_missing(cell);
        counts.numbers += number;
        counts.words += word;
        counts.misfits += word && cell_is_numeric(cell_at(self->all, &self->typical, column));
    }
    return counts;
}

/* The row with the most numbers from the middle on, or failing that before it. Failing that it is
 * one that starts with a hash, and failing that the widest. */
static void find_typical(layout *self)
{
    const size_t count = self->all->row_count, later = count - count / 2;
    for (uint64_t i = 0, seen = 0, best = 0; i < count && seen < (i < later ? CANDIDATES : 1);
         i++) {
        const cell_row *row = &self->all->rows[i < later ? count / 2 + i : count - 1 - i];
        const census counts = census_of(self, row);
        const uint64_t rank = 2 * (counts.numbers > 0) + (row->kind == ROW_PLAIN);
        const uint64_t merit = rank << 32 | (counts.numbers ? counts.numbers : counts.extent);
        seen += rank == 3;
        if (row->kind != ROW_COMMENT && rank > 0 && merit > best)
            best = merit, self->typical = *row, self->usual = counts;
    }
}

/* A line such as "#1,20" is a row if the first column holds labels and the line fits the rest.
 * Returns the last comment above all rows, since NumPy and gnuplot write the header as one. */
static cell_row drop_comments(layout *self)
{
    cells *all = self->all;
    const bool labelled = !cell_is_numeric(cell_at(all, &self->typical, 0));
    const cell_row *end = all->rows + all->row_count;
    cell_row above = {0};
    all->row_count = 0;
    for (const cell_row *row = all->rows; row < end; row++)
        if (row->kind == ROW_PLAIN ||
            (row->kind == ROW_HASHED && labelled && row->count == self->typical.count &&
             !census_of(self, row).misfits))
            all->rows[all->row_count++] = *row;
        else if (all->row_count == 0)
            above = *row;
    return above;
}

/* The ways in which a row's numbers may look like names, as bits. Fewer of them are enough after a
 * word, and one is after the empty name that pandas gives to its index. */
enum { COUNTING = 1, RISING = 2, YEARS = 4 };

static unsigned pattern_of(const cells *all, const cell_row *row)
{
    unsigned pattern = COUNTING | RISING | YEARS;
    size_t numbers = 0, needed = NO_CHANCE;
    double last = -INFINITY, value;
    for (size_t column = 0; column < row->count && pattern; column++) {
        const char *cell = cell_at(all, row, column);
        const bool date = date_parse(cell, &value);
        if (date || number_parse(cell, strchr(cell, ',') ? ',' : '.', &value)) {
            const bool year = strlen(cell) == 4 && value >= FIRST_YEAR && value <= LAST_YEAR;
            pattern &= (value == (double)numbers++) * COUNTING | (value > last) * RISING |
                       (date || year) * YEARS;
            last = value;
        } else if (column == 0) {
            needed = *cell ? NO_CHANCE - 2 : 1;
        }
    }
    return numbers == 0 ? 0 : numbers >= needed ? pattern : pattern & YEARS;
}

/* Of R's short row, or of a first row with numbers in it. Refuses if that could be either. */
static bool is_header(const layout *self, const cell_row *row)
{
    const cell_row *end = self->all->rows + self->all->row_count;
    unsigned pattern = row + 1 < end ? pattern_of(self->all, row) : 0;
    if (row->count < self->typical.count || (pattern & COUNTING))
        return true;
    for (const cell_row *other = row + 1; pattern && other < end; other++)
        pattern &= ~pattern_of(self->all, other);
    if (pattern || census_of(self, row).misfits > 0)
        refuse("%s: line %u could name the columns or hold data; give --header %u or --header 0",
               self->file, row->line, row->line);
    return false;
}

/* In a single column, "about 5" is faulty data and not text. */
static bool is_lone_value(const layout *self, const cell_row *row)
{
    return self->typical.count == 1 && !cells_are_units(self->all, row) &&
           strpbrk(cell_at(self->all, row, 0), "0123456789");
}

/* The fullest row of names above the first row of data; else one that R wrote, which quotes its
 * row names and has no name for them; else a first row of numbers that are names; else NULL. */
static cell_row *find_header(const layout *self)
{
    cell_row *row = self->all->rows, *header = NULL, *rival = NULL, *other = NULL;
    const size_t width = self->typical.count;
    for (size_t most = 0;; row++) {
        const census counts = census_of(self, row);
        const bool fits = counts.extent >= self->usual.extent && counts.extent <= width;
        const bool by_r = row->quoted && self->typical.quoted && row->count + 1 == width;
        if (!other && (by_r || (row->count == width && counts.numbers > 0)))
            other = row;
        if (fits && !self->usual.numbers)
            return other ? other : row;
        if (row->line >= self->typical.line ||
            (counts.numbers > 0 && !counts.misfits && row->count >= self->usual.extent))
            break;
        if (!fits || counts.numbers > 0 || !counts.misfits || counts.words < most ||
            cells_are_units(self->all, row))
            continue;
        const bool equal = header && header->line + 1 == row->line && counts.words == most;
        rival = equal && (most > 1 || is_lone_value(self, row)) ? header : NULL;
        header = row;
        most = counts.words;
    }
    if (rival)
        refuse("%s: line %u or line %u could name the columns; choose one with --header LINE",
               self->file, rival->line, header->line);
    if (header || !other)
        return header;
    return is_header(self, other) ? other : NULL;
}

/* A title, or units under the header. A label with nothing but missing values is a row. */
static bool is_text(const layout *self, const cell_row *row, const cell_row *header)
{
    const census counts = census_of(self, row);
    if (counts.numbers > 0 || counts.words == 0)
        return false;
    if (!header)
        return counts.misfits > 0 || counts.extent < self->usual.extent;
    return counts.misfits > 0 && !is_lone_value(self, row) &&
           (counts.words == counts.misfits || counts.words == row->count ||
            cells_are_units(self->all, row));
}

/* Words just above the data may be a header that does not fit it, rather than a title. A single
 * one may name a column with decimal commas, or one that stands beside row numbers. */
static void check_title(const layout *self, const cell_row *title, char separator)
{
    const cells *all = self->all;
    const size_t names = cells_extent(all, title), width = self->usual.extent;
    const char *name = cell_at(all, title, 0), *first = cell_at(all, title + 1, 0);
    const bool points = strchr(first, '.') || strchr(cell_at(all, title + 1, 1), '.');
    const bool pair = separator == ',' ? !points : !strcmp(first, "1") && !strchr(name, ' ');
    const bool lone = (width == 2 && pair) || (separator == ' ' && strchr(name, ','));
    const bool misfit = names > 1 && (separator != ' ' || names + 1 == width);
    if (title->line + 1 == title[1].line && (title->count == 1 ? lone : misfit))
        refuse("%s, line %u has %zu name%s, but the rows have %zu fields; give --header 0 if "
               "it is a title, --header %u if the first field only labels the rows, or else "
               "--separator or --decimal comma",
               self->file, title->line, names, plural(names), width, title->line);
}

static void drop_totals(table *self)
{
    const char *label = table_text(self, self->rows - 1, 0);
    if (self->rows > 1 && cell_matches(label, "total totals total: sum grand?total") &&
        strcmp(label, table_text(self, self->rows - 2, 0)) != 0)
        note("%s: left out line %u, which holds totals", self->file, self->body[--self->rows].line);
}

/* Columns that are empty throughout at the right come from separators that end each line. */
static void measure_columns(table *self, const cell_row *pattern)
{
    const cells *all = &self->cells;
    const cell_row *end = self->body + self->rows;
    self->columns = cells_extent(all, pattern) + self->has_index;
    for (const cell_row *row = self->body; row < end; row++)
        if (row->count == pattern->count && cells_extent(all, row) > self->columns)
            self->columns = cells_extent(all, row);
    for (const cell_row *row = self->body; row < end; row++)
        if (row->count < self->columns || cells_extent(all, row) > self->columns)
            refuse("%s, line %u has %u field%s, but line %u has %zu", self->file, row->line,
                   row->count, plural(row->count), pattern->line, self->columns);
}

static void copy_names(table *self, const cell_row *header)
{
    self->names = allocate(self->columns, sizeof *self->names);
    for (size_t column = 0; column < self->columns; column++) {
        const size_t place = column - self->has_index; /* before the first, so empty, for R's */
        const char *name = cell_at(&self->cells, header, place);
        self->names[column] =
            table_copy_text(self, header->line, name + (header->kind == ROW_HASHED && place == 0));
    }
    bool numbered =
        self->columns > 1 && (!**self->names || cell_matches(*self->names, "unnamed:?0"));
    for (size_t row = 0; numbered && row < self->rows; row++)
        numbered = !table_text(self, row, 0)[strspn(table_text(self, row, 0), "0123456789")];
    self->has_index |= numbered;
}

void layout_find(table *source, char separator, const table_options *given)
{
    layout self = {.file = source->file, .all = &source->cells};
    const size_t lines = self.all->row_count;
    find_typical(&self);
    if (self.usual.extent == 0)
        refuse("%s is empty", self.file);
    cell_row comment = drop_comments(&self), *header = NULL;
    const cell_row *end = self.all->rows + self.all->row_count;
    for (cell_row *row = self.all->rows; row < end && row->line <= given->header; row++)
        header = row;
    if (given->header == NOT_GIVEN)
        header = find_header(&self);
    else if ((header ? header->line : 0) != given->header)
        refuse("%s: the line that --header gives has no names", self.file);
    source->body = header ? header + 1 : self.all->rows;
    if (source->body == end)
        refuse("%s has no rows of data", self.file);
    while (source->body + 1 < end && is_text(&self, source->body, header))
        source->body++;
    if (!header && source->body > self.all->rows && given->header == NOT_GIVEN)
        check_title(&self, source->body - 1, separator);
    source->rows = (size_t)(end - source->body);
    source->has_index = header && header->count + 1 == self.usual.extent;
    size_t passed = lines - source->rows;
    drop_totals(source);
    measure_columns(source, header ? header : &self.typical);
    const census words = census_of(&self, &comment);
    if (!header && given->header > 0 && !words.numbers && words.extent == source->columns)
        header = &comment;
    if (header)
        copy_names(source, header);
    passed -= header != NULL;
    if (passed + self.all->empty_rows > 0)
        note("%s: passed over %zu line%s of text and %zu empty row%s; the data start on line %u",
             self.file, passed, plural(passed), self.all->empty_rows, plural(self.all->empty_rows),
             source->body->line);
}

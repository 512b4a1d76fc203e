#include "table/cells.h"

#include "base/memory.h"
#include "base/number.h"

#include <csv.h>
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_BYTES = 1 << 14 };

typedef struct splitter {
    cells out;
    char separator;
    size_t cell_count, cell_capacity, row_capacity;
    size_t written; /* a cell is never longer than its source, so this trails the parser */
    size_t empty_rows;
    cell_row row;
    bool inside_row, row_has_content;
} splitter;

/* No-break spaces, as in text that was copied from a web page, become plain ones. */
static void on_field(void *data, size_t length, void *user)
{
    splitter *self = user;
    char *const cell = self->out.text + self->written, *end = cell;
    for (const char *c = data, *last = c + length; c < last; c++) {
        const bool hard = c + 1 < last && memcmp(c, "\u00A0", 2) == 0;
        if (end > cell || !(hard || *c == ' '))
            *end++ = (char)(hard ? ' ' : *c);
        c += hard;
    }
    while (end > cell && end[-1] == ' ')
        end--;
    if (end == cell && self->separator == ' ')
        return;
    *end = '\0';
    self->out.starts = reserve(self->out.starts, &self->cell_capacity, self->cell_count + 1,
                               sizeof *self->out.starts);
    self->out.starts[self->cell_count++] = (uint32_t)self->written;
    self->written += (size_t)(end + 1 - cell);
    self->row_has_content |= end > cell;
}

static void on_row(int terminator, void *user)
{
    (void)terminator;
    splitter *self = user;
    self->inside_row = false;
    self->empty_rows += !self->row_has_content;
    if (!self->row_has_content)
        return;
    self->out.empty_rows = self->empty_rows;
    self->row.count = (uint32_t)self->cell_count - self->row.first;
    self->out.rows =
        reserve(self->out.rows, &self->row_capacity, self->out.row_count + 1, sizeof self->row);
    self->out.rows[self->out.row_count++] = self->row;
}

/* #N/A, #DIV/0! and the like. */
static bool is_spreadsheet_error(const char *text)
{
    const size_t end = *text == '#' ? 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    return end > 3 && (strncmp(text, "#N/A", 4) == 0 || text[end] == '!' || text[end] == '?');
}

/* Returns where the row's cells begin. A comment's stray quote must not swallow the next lines. */
static char *begin_row(splitter *self, char *line, const char *end, size_t number)
{
    char *start = line + strspn(line, " \t");
    self->row =
        (cell_row){(uint32_t)self->cell_count, 0, (uint32_t)number, ROW_PLAIN, *start == '"'};
    self->inside_row = true;
    /* A table of one column writes a missing value so, to tell it from a blank line. */
    self->row_has_content = end - start == 2 && strncmp(start, "\"\"", 2) == 0;
    if (*start == '#' ? is_spreadsheet_error(start) : strncmp(start, "% ", 2) != 0)
        return line;
    const bool spaced = strchr(" \t\r\n#", start[1]);
    self->row.kind = spaced ? ROW_COMMENT : ROW_HASHED;
    self->row_has_content = true;
    size_t quotes = 0;
    for (const char *c = start; c < end; c++)
        quotes += *c == '"';
    for (char *c = start; (spaced || quotes % 2) && (c = memchr(c, '"', (size_t)(end - c)));)
        *c = ' ';
    return start + spaced + (start[1] == '\t');
}

/* The parser gets one line at a time, so that rows know their lines. */
cells cells_split(char *text, size_t length, char separator)
{
    splitter self = {.out.text = text, .separator = separator};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    text[length] = '\n';
    for (size_t i = 0; separator == ' ' && i < length; i++)
        if (text[i] == '\t')
            text[i] = ' ';
    size_t number = 1;
    for (char *line = text, *next; line < text + length; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        if (!self.inside_row)
            line = begin_row(&self, line, end, number);
        const size_t size = (size_t)(end + 1 - line);
        csv_set_blk_size(&parser, size + csv_get_buffer_size(&parser)); /* so that it doubles */
        if (csv_parse(&parser, line, size, on_field, on_row, &self) != size)
            present(NULL);
    }
    csv_free(&parser);
    self.out.unclosed_line = self.inside_row ? self.row.line : 0;
    return self.out;
}

void cells_free(cells *self)
{
    free(self->starts);
    free(self->rows);
}

typedef enum grade { NOT_SPLIT, INTO_WORDS, INTO_SOME_NUMBERS, INTO_NUMBERS, GRADES } grade;

/* Labels beside two numbers with decimal commas do not count, or those commas would win a tie. */
static grade grade_row(const cells *all, const cell_row *row)
{
    size_t numbers = 0, words = 0, commas = 0;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = cell_at(all, row, column), *comma = strchr(cell, ',');
        const bool inside = comma && comma > cell && comma[1]; /* at an end, it separates */
        double value;
        const bool number =
            number_parse(cell, inside ? ',' : '.', &value) || date_parse(cell, &value);
        numbers += number;
        commas += number && inside;
        words += !number && !cell_is_missing(cell);
    }
    return row->count < 2 ? NOT_SPLIT
                          : INTO_WORDS + !!numbers + (numbers && (!words || commas > 1));
}

/* The median over the later half of the rows, which is below any titles. */
static grade grade_separator(const char *text, size_t length, char separator)
{
    char *copy = allocate(length + 2, 1);
    cells sample = cells_split(memcpy(copy, text, length), length, separator);
    size_t rows = 0, tally[GRADES] = {0};
    for (size_t r = sample.row_count; r-- > 0 && (r >= sample.row_count / 2 || rows == 0);) {
        const grade own = grade_row(&sample, &sample.rows[r]);
        const uint8_t kind = sample.rows[r].kind;
        if (kind == ROW_PLAIN || (kind == ROW_HASHED && own == INTO_SOME_NUMBERS))
            rows++, tally[own]++;
    }
    grade median = rows > 0 ? INTO_NUMBERS : NOT_SPLIT;
    for (size_t seen = tally[median]; 2 * seen < rows; seen += tally[median])
        median--;
    cells_free(&sample);
    free(copy);
    return median;
}

char cells_find_separator(const char *text, size_t length)
{
    const char *sample = text;
    if (length > SAMPLE_BYTES) {
        const char *cut = text + length - SAMPLE_BYTES, *line = memchr(cut, '\n', SAMPLE_BYTES / 2);
        sample = line ? line : cut;
    }
    const size_t size = length - (size_t)(sample - text);
    char best = ',';
    grade highest = NOT_SPLIT;
    for (const char *c = "\t;|, "; *c && highest < INTO_NUMBERS; c++) {
        const grade own = grade_separator(sample, size, *c);
        if (own > highest && (*c != ' ' || own > INTO_WORDS)) { /* words have spaces anyway */
            best = *c;
            highest = own;
        }
    }
    return best;
}

size_t cells_extent(const cells *self, const cell_row *row)
{
    size_t extent = row->count;
    while (extent > 0 && !*cell_at(self, row, extent - 1))
        extent--;
    return extent;
}

bool cells_are_units(const cells *self, const cell_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (!strchr("([", *cell_at(self, row, column)) &&
            strcmp(cell_at(self, row, column), "-") != 0)
            return false;
    return true;
}

bool cell_matches(const char *cell, const char *patterns)
{
    char *list = present(strdup(patterns)), *rest, *pattern = strtok_r(list, " ", &rest);
    while (pattern && fnmatch(pattern, cell, FNM_CASEFOLD) != 0)
        pattern = strtok_r(NULL, " ", &rest);
    const bool found = pattern != NULL;
    free(list);
    return found;
}

bool cell_is_missing(const char *cell)
{
    static const char *const words[] = {"",     "na", "n/a", "nan", "-nan", "null",    "none",
                                        "<na>", "-",  "--",  "?",   ".",    "missing", "nat"};
    if (isdigit((unsigned char)cell[*cell == '-']))
        return false;
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return is_spreadsheet_error(cell);
}

bool cell_is_numeric(const char *cell)
{
    if (strncmp(cell, "\uFF10", 3) >= 0 && strncmp(cell, "\uFF19", 3) <= 0) /* full-width digits */
        return true;
    cell += strspn(cell, "+-(.,\u2212");
    if (!isdigit((unsigned char)*cell))
        return strcasecmp(cell, "inf") == 0 || strcasecmp(cell, "infinity") == 0;
    for (; *cell; cell++)
        if (isalpha((unsigned char)*cell) && !strchr("eETZUC", *cell))
            return false;
    return true;
}

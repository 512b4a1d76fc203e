#include "table/cells.h"

#include "base/memory.h"
#include "base/number.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_BYTES = 1 << 14 };

typedef struct splitter {
    cells out;
    char separator;
    size_t cell_count, cell_capacity, row_capacity;
    size_t written; /* a cell is never longer than its source, so this trails the parser */
    cell_row row;
    bool inside_row, row_has_content, has_hard_spaces;
} splitter;

static const char HARD_SPACE[] = "\u00A0"; /* as in text that was copied from a web page */

static size_t soften_spaces(char *field, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        const bool hard = i + 1 < length && memcmp(field + i, HARD_SPACE, 2) == 0;
        field[kept++] = (char)(hard ? ' ' : field[i]);
        i += hard;
    }
    return kept;
}

static void on_field(void *data, size_t length, void *user)
{
    splitter *self = user;
    if (self->has_hard_spaces)
        length = soften_spaces(data, length);
    const char *field = data;
    for (; length > 0 && *field == ' '; length--)
        field++;
    while (length > 0 && field[length - 1] == ' ')
        length--;
    if (length == 0 && self->separator == ' ')
        return;
    self->out.starts = reserve(self->out.starts, &self->cell_capacity, self->cell_count + 1,
                               sizeof *self->out.starts);
    self->out.starts[self->cell_count++] = (uint32_t)self->written;
    memcpy(self->out.text + self->written, field, length);
    self->written += length;
    self->out.text[self->written++] = '\0';
    self->row_has_content |= length > 0;
}

static void on_row(int terminator, void *user)
{
    (void)terminator;
    splitter *self = user;
    self->inside_row = false;
    if (!self->row_has_content)
        return;
    self->row.count = (uint32_t)self->cell_count - self->row.first;
    self->out.rows =
        reserve(self->out.rows, &self->row_capacity, self->out.row_count + 1, sizeof self->row);
    self->out.rows[self->out.row_count++] = self->row;
}

/* A spreadsheet's #N/A or #DIV/0! is a cell, not a comment. */
static bool is_comment(const char *line)
{
    if (line[0] != '#')
        return line[0] == '%' && line[1] == ' ';
    const size_t word = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(line, "#N/A", 4) != 0 && !(word >= 3 && strchr("!?", line[1 + word]));
}

/* Returns whether the line is a row, or the first of a row's lines. */
static bool begin_row(splitter *self, const char *line, const char *end, size_t number)
{
    line += strspn(line, " \t");
    if (line == end)
        return false;
    if (is_comment(line)) {
        if (self->out.row_count == 0) {
            free(self->out.comment);
            /* With the line's end, which leaves the room that splitting it needs. */
            self->out.comment = present(strndup(line + 1, (size_t)(end - line)));
        }
        return false;
    }
    self->row = (cell_row){.first = (uint32_t)self->cell_count, .line = (uint32_t)number};
    self->inside_row = true;
    /* A table of one column writes a missing value so, to tell it from a blank line. */
    self->row_has_content = end - line == 2 && strncmp(line, "\"\"", 2) == 0;
    return true;
}

/* The parser gets one line at a time, so that rows know their lines and comments may hold
 * anything. */
cells cells_split(char *text, size_t length, char separator)
{
    splitter self = {.out.text = text,
                     .separator = separator,
                     .has_hard_spaces = memchr(text, *HARD_SPACE, length) != NULL};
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
        if (!self.inside_row && !begin_row(&self, line, end, number))
            continue;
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
    free(self->comment);
}

/* The digits that stand in cells that are wholly numbers or dates. */
static size_t score(const char *text, size_t length, char separator)
{
    char *copy = allocate(length + 2, 1);
    cells sample = cells_split(memcpy(copy, text, length), length, separator);
    size_t digits = 0;
    for (size_t row = 0; row < sample.row_count; row++)
        for (size_t column = 0; column < sample.rows[row].count; column++) {
            const char *cell = cell_at(&sample, &sample.rows[row], column);
            double value;
            if (number_parse(cell, '.', &value) || number_parse(cell, ',', &value) ||
                date_parse(cell, &value))
                for (; *cell; cell++)
                    digits += isdigit((unsigned char)*cell) != 0;
        }
    cells_free(&sample);
    free(copy);
    return digits;
}

/* Spaces also stand inside names, dates and badly written numbers, so they must do much better
 * than a separator that is never anything else. */
char cells_find_separator(const char *text, size_t length)
{
    /* The end of a file is past any preamble. */
    const char *sample = text;
    if (length > SAMPLE_BYTES) {
        const char *cut = text + length - SAMPLE_BYTES, *line = memchr(cut, '\n', SAMPLE_BYTES / 2);
        sample = line ? line : cut;
    }
    const size_t size = length - (size_t)(sample - text);
    char candidates[8] = "";
    for (const char *c = "\t;,| "; *c; c++)
        if (*c == ',' || memchr(sample, *c, size))
            candidates[strlen(candidates)] = *c;
    char best = ',';
    double best_score = -1;
    for (const char *c = candidates; *c && candidates[1]; c++) {
        const double merit = (double)score(sample, size, *c) * (*c == ' ' ? 0.6 : 1);
        if (merit > best_score) {
            best = *c;
            best_score = merit;
        }
    }
    return best;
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
    return cell[0] == '#' && !is_comment(cell);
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

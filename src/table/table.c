#include "table/table.h"

#include "base/memory.h"
#include "base/number.h"
#include "table/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const size_t MOST_BYTES = (size_t)2 << 30;

static char separator_named(const char *name)
{
    static const char *const words[] = {"tab", "\\t", "space", "comma", "semicolon"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasecmp(name, words[i]) == 0)
            return "\t\t ,;"[i];
    if (strlen(name) != 1 || strchr("\"\r\n", *name))
        refuse("--separator must be one character, 'tab' or 'space', not '%s'", name);
    return *name;
}

/* Like 1,234: a whole number with a separator of thousands, or one with three decimals. */
static bool could_be_thousands(const char *cell)
{
    cell += strspn(cell, "+-");
    const size_t whole = strcspn(cell, ".,");
    return whole >= 1 && whole <= 3 && *cell != '0' && strlen(cell) == whole + 4;
}

/* Semicolons separate fields where the decimal mark is a comma, and other separators where it is a
 * point. With the other mark, one number must show that it cannot mark thousands. */
static char find_decimal_mark(const table *self, char separator)
{
    size_t doubtful_row = SIZE_MAX, doubtful_column = 0;
    for (size_t row = 0; row < self->rows; row++)
        for (size_t column = 0; column < self->columns; column++) {
            const char *cell = table_text(self, row, column), *mark = strpbrk(cell, ".,");
            double value;
            if (!mark || !number_parse(cell, *mark, &value))
                continue;
            if (*mark == (separator == ';' ? ',' : '.') || !could_be_thousands(cell))
                return *mark;
            if (doubtful_row == SIZE_MAX) {
                doubtful_row = row;
                doubtful_column = column;
            }
        }
    if (doubtful_row != SIZE_MAX)
        table_refuse(self, doubtful_row, doubtful_column,
                     separator == ';' ? "is ambiguous; give --decimal point, or save the file "
                                        "without separators of thousands"
                                      : "is ambiguous; give --decimal comma, or save the file "
                                        "without separators of thousands");
    return '.';
}

table table_read(input *in, const table_options *given)
{
    static const char *const marks[] = {"point", "comma", NULL};
    const bool comma = given->decimal && option_choice("decimal", given->decimal, marks) == 1;
    size_t length;
    table self = {.file = in->name, .bytes = input_read_all(in, MOST_BYTES, &length)};
    if (memchr(self.bytes, '\0', length))
        refuse("%s is not a table in UTF-8 text: it holds zero bytes, as UTF-16, spreadsheets and "
               "compressed files do; save it as CSV in UTF-8",
               self.file);
    const size_t order_mark = length >= 3 && memcmp(self.bytes, "\uFEFF", 3) == 0 ? 3 : 0;
    char *text = self.bytes + order_mark;
    length -= order_mark;
    text[length + 1] = '\0';
    char separator = (char)(given->separator ? separator_named(given->separator)
                                             : cells_find_separator(text, length));
    if (comma && separator == ',' && !given->separator && !memchr(text, '"', length))
        separator = ';'; /* the commas are decimal marks, so there is one column */
    const bool cells_have_commas = memchr(text, separator == ',' ? '"' : ',', length) != NULL;
    self.cells = cells_split(text, length, separator);
    if (self.cells.unclosed_line)
        refuse("%s, line %zu: a quote opens and is never closed", self.file,
               self.cells.unclosed_line);
    layout_find(&self, separator, given);
    self.decimal_mark = comma ? ',' : '.';
    if ((cells_have_commas || separator == ';') && !given->decimal)
        self.decimal_mark = find_decimal_mark(&self, separator);
    return self;
}

void table_free(table *self)
{
    for (size_t column = 0; self->names && column < self->columns; column++)
        free(self->names[column]);
    free(self->names);
    cells_free(&self->cells);
    free(self->bytes);
}

uint32_t *table_lines(const table *self)
{
    uint32_t *lines = allocate(self->rows, sizeof *lines);
    for (size_t row = 0; row < self->rows; row++)
        lines[row] = self->body[row].line;
    return lines;
}

column_title table_title(const table *self, size_t column)
{
    column_title title = {""};
    if (self->names && *self->names[column])
        append(title.text, sizeof title.text, "'%.80s'", self->names[column]);
    else
        append(title.text, sizeof title.text, "%zu", column + 1);
    return title;
}

void table_refuse(const table *self, size_t row, size_t column, const char *complaint)
{
    refuse("%s, line %u, column %s: '%.80s' %s", self->file, self->body[row].line,
           table_title(self, column).text, table_text(self, row, column), complaint);
}

static const char *why_no_number(const table *self, const char *cell)
{
    double value;
    if (date_parse(cell, &value))
        return "is a date, where a number is needed";
    if (!cell_is_numeric(cell))
        return "is not a number (if this line names the columns, give it as --header LINE)";
    if (strpbrk(cell, "iI") || number_parse(cell, self->decimal_mark, &value))
        return "is infinite; leave the cell empty if it has no value";
    if (strchr(cell, self->decimal_mark == '.' ? ',' : '.'))
        return self->decimal_mark == '.'
                   ? "has a comma, but this table's decimal mark is a point; remove any "
                     "separators of thousands"
                   : "has a point, but this table's decimal mark is a comma; remove any "
                     "separators of thousands";
    return "is not a plain number such as -1234.5";
}

double table_number(const table *self, size_t row, size_t column)
{
    const char *cell = table_text(self, row, column);
    double value;
    if (number_parse(cell, self->decimal_mark, &value) && isfinite(value))
        return value;
    if (!cell_is_missing(cell))
        table_refuse(self, row, column, why_no_number(self, cell));
    return NAN;
}

bool table_is_numeric(const table *self, size_t column)
{
    size_t numbers = 0, words = 0;
    for (size_t row = 0; row < self->rows && numbers + words < 16; row++) {
        const char *cell = table_text(self, row, column);
        if (cell_is_numeric(cell))
            numbers++;
        else
            words += !cell_is_missing(cell);
    }
    return numbers > 0 && numbers >= words;
}

bool table_has_index(const table *self)
{
    if (!self->names || self->columns < 2 ||
        (*self->names[0] && strcmp(self->names[0], "Unnamed: 0") != 0))
        return false;
    for (size_t row = 0; row < self->rows; row++) {
        const char *cell = table_text(self, row, 0);
        if (cell[strspn(cell, "0123456789")])
            return false;
    }
    return true;
}

#include "table/table.h"

#include "base/memory.h"
#include "base/number.h"
#include "table/layout.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const size_t MOST_BYTES = (size_t)2 << 30;
static const char DIGITS[] = "0123456789";
enum { JUDGED_VALUES = 1000 }; /* of a column, for its kind */

static char separator_named(const char *name)
{
    static const char *const words[] = {"tab", "\\t", "space", "comma", "semicolon", NULL};
    if (strlen(name) == 1 && !strchr("\"\r\n", *name))
        return *name;
    return "\t\t ,;"[option_choice("separator", name, words)];
}

/* Like 1,234: a whole number with a separator of thousands, or one with three decimals. */
static bool could_be_thousands(const char *cell)
{
    const char *start = cell + strspn(cell, "+-"), *mark = strpbrk(cell, ".,");
    return mark && mark > start && mark - start <= 3 && *start != '0' &&
           strspn(mark + 1, DIGITS) == 3 && !mark[4];
}

/* The mark of the first number in which it cannot mark thousands. Failing that, a point is still
 * taken at its word, except between semicolons, or where 985 stands beside 1.303. */
static char find_decimal_mark(const table *self, char separator)
{
    bool in_doubt = separator == ';';
    for (size_t column = 0; column < self->columns; column++)
        for (size_t row = 0, marked = 0, hundreds = 0; row < self->rows; row++) {
            const char *cell = table_text(self, row, column), *mark = strpbrk(cell, ".,");
            double value;
            if (mark && number_parse(cell, *mark, &value) && !could_be_thousands(cell))
                return *mark;
            marked += mark && could_be_thousands(cell);
            hundreds += strspn(cell, DIGITS) == 3 && !cell[3];
            in_doubt |= separator != ',' && marked > 0 && hundreds > 0;
        }
    return in_doubt ? '\0' : '.';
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
    const bool may_have_commas = separator != ',' || memchr(text, '"', length);
    self.cells = cells_split(text, length, separator);
    if (self.cells.unclosed_line)
        refuse("%s, line %zu: a quote opens and is never closed", self.file,
               self.cells.unclosed_line);
    layout_find(&self, separator, given);
    self.decimal_mark = comma ? ',' : '.';
    if (may_have_commas && !given->decimal)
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
    if (!cell_is_numeric(cell))
        return "is not a number (if this line names the columns, give it as --header LINE)";
    if (strpbrk(cell, "iI") || number_parse(cell, self->decimal_mark, &value))
        return "is infinite; leave the cell empty if it has no value";
    if (could_be_thousands(cell))
        return "is ambiguous; give --decimal point or comma, or remove the separators of thousands";
    return "is not a plain number such as -1234.5, with one decimal mark throughout and no "
           "separators of thousands (a time may also be an ISO date, such as 2024-01-31)";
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

double table_date(const table *self, size_t row, size_t column)
{
    double days;
    const char *cell = table_text(self, row, column);
    if (!date_parse(cell, &days) && !compact_date_parse(cell, &days))
        table_refuse(self, row, column, "is not an ISO date such as 2024-01-31T18:30:00");
    return days;
}

column_kind table_kind(const table *self, size_t column)
{
    size_t dates = 0, numbers = 0, words = 0;
    for (size_t row = 0; row < self->rows && numbers + words < JUDGED_VALUES; row++) {
        const char *cell = table_text(self, row, column);
        double days;
        dates += date_parse(cell, &days) || compact_date_parse(cell, &days);
        numbers += cell_is_numeric(cell);
        words += !cell_is_numeric(cell) && !cell_is_missing(cell);
    }
    if (numbers == 0 || numbers < words)
        return COLUMN_WORDS;
    return 2 * dates > numbers ? COLUMN_DATES : COLUMN_NUMBERS;
}

void table_refuse_dashes(const table *self)
{
    for (size_t column = 0; self->names && column < self->columns; column++)
        if (strcmp(table_text(self, 0, column), "-") == 0 &&
            cells_are_units(&self->cells, self->body))
            table_refuse(self, 0, column,
                         "could be a unit or a missing value; delete the line, or write NaN");
}

char *table_copy_text(const table *self, size_t line, const char *text)
{
    json_t *valid = json_string(text);
    if (!valid)
        refuse("%s, line %zu: the text is not UTF-8; save the file as CSV in UTF-8", self->file,
               line);
    json_decref(valid);
    return present(strdup(text));
}

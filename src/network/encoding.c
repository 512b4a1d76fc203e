#include "network/encoding.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* One row of a category teaches nothing about another, and each category costs an input. */
enum { FEWEST_ROWS = 2, MOST_CATEGORIES = 100 };

typedef struct category {
    const char *text;
    size_t rows, line;
} category;

/* 1 or 0, or NaN for any other text. */
static double truth_of(const char *cell)
{
    return strcasecmp(cell, "true") == 0 ? 1 : strcasecmp(cell, "false") == 0 ? 0 : NAN;
}

static double number_at(const table *source, size_t row, size_t column)
{
    const double truth = truth_of(table_text(source, row, column));
    return isnan(truth) ? table_number(source, row, column) : truth;
}

/* Whether each value is a number or a truth value. */
static bool holds_numbers(const table *source, size_t column)
{
    for (size_t row = 0; row < source->rows; row++) {
        const char *cell = table_text(source, row, column);
        double value;
        if (!cell_is_missing(cell) && isnan(truth_of(cell)) &&
            !number_parse(cell, source->decimal_mark, &value))
            return false;
    }
    return true;
}

static void add_input(const table *source, size_t column, encoding how, network_file *model)
{
    const size_t c = model->inputs++;
    model->names = resize(model->names, c + 1, sizeof *model->names);
    model->columns = resize(model->columns, c + 1, sizeof *model->columns);
    model->encodings = resize(model->encodings, c + 1, sizeof how);
    model->names[c] = source->names ? present(strdup(source->names[column])) : NULL;
    model->columns[c] = column;
    model->encodings[c] = how;
}

/* This and learn_categories return the number of rows that their inputs cover. */
static size_t learn_number(const table *source, size_t column, network_file *model)
{
    size_t known = 0;
    double mean = 0;
    for (size_t row = 0; row < source->rows; row++) {
        const double value = number_at(source, row, column);
        if (!isnan(value)) {
            known++;
            mean += value / (double)known - mean / (double)known; /* which cannot overflow */
        }
    }
    if (known > 0)
        add_input(source, column, (encoding){INPUT_NUMBER, NULL, mean}, model);
    return known;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(((const category *)first)->text, ((const category *)second)->text);
}

static int by_rows(const void *first, const void *second)
{
    const category *a = first, *b = second;
    return a->rows == b->rows ? by_text(a, b) : a->rows > b->rows ? -1 : 1;
}

/* None, unless the common words cover this share of the values. */
static size_t learn_categories(const table *source, size_t column, double share,
                               network_file *model)
{
    category *all = allocate(source->rows, sizeof *all);
    size_t values = 0, distinct = 0, common = 0, known = 0;
    for (size_t row = 0; row < source->rows; row++)
        if (!cell_is_missing(table_text(source, row, column)))
            all[values++] = (category){table_text(source, row, column), 1, source->body[row].line};
    qsort(all, values, sizeof *all, by_text);
    for (size_t i = 0; i < values; i++)
        if (distinct > 0 && by_text(&all[distinct - 1], &all[i]) == 0)
            all[distinct - 1].rows++;
        else
            all[distinct++] = all[i];
    qsort(all, distinct, sizeof *all, by_rows);
    while (common < distinct && common < MOST_CATEGORIES && all[common].rows >= FEWEST_ROWS)
        known += all[common++].rows;
    if ((double)known < share * (double)values)
        common = known = 0;
    for (const category *own = all; own < all + common; own++)
        add_input(source, column,
                  (encoding){INPUT_CATEGORY, table_copy_text(source, own->line, own->text),
                             (double)own->rows / (double)known},
                  model);
    free(all);
    return known;
}

void encoding_learn(const table *source, size_t column, network_file *model)
{
    const column_kind kind = table_kind(source, column);
    const bool numbers = holds_numbers(source, column), words = kind == COLUMN_WORDS;
    if (kind == COLUMN_DATES && !numbers)
        return;
    /* Mostly rare words are names or remarks. What looks like numbers, as "3+" and "18-25" do, is
     * categories only if none is rare; else a faulty number is refused where it stands. */
    size_t known = numbers ? 0 : learn_categories(source, column, words ? 0.5 : 1, model);
    if (numbers || (!words && known == 0))
        known = learn_number(source, column, model);
    if (known > 0 && known < source->rows)
        add_input(source, column, (encoding){INPUT_MISSING, NULL, 1}, model);
}

/* Sets the `count` inputs of one cell, and returns whether it is known. */
static bool encode_cell(const table *source, size_t row, size_t column, size_t count,
                        const encoding *how, double *x)
{
    bool known = false;
    for (size_t c = 0; c < count && column != NO_COLUMN; c++) {
        if (how[c].kind == INPUT_NUMBER) {
            x[c] = number_at(source, row, column);
            known |= !isnan(x[c]);
        } else if (how[c].kind == INPUT_CATEGORY) {
            x[c] = strcmp(table_text(source, row, column), how[c].category) == 0;
            known |= x[c] == 1;
        }
    }
    for (size_t c = 0; c < count && !known; c++)
        x[c] = how[c].fill;
    return known || column == NO_COLUMN;
}

double *encoding_apply(const table *source, const network_file *model, const size_t *columns)
{
    double *x = allocate(source->rows, model->inputs * sizeof *x);
    size_t filled = 0, first_row = 0, first_column = 0;
    for (size_t row = 0; row < source->rows; row++)
        for (size_t c = 0, count; c < model->inputs; c += count) {
            count = network_file_span(model, c);
            if (!encode_cell(source, row, columns[c], count, model->encodings + c,
                             x + row * model->inputs + c) &&
                !isnan(model->encodings[c].fill) && filled++ == 0) {
                first_row = row;
                first_column = columns[c];
            }
        }
    if (filled > 0)
        note("%s: the training rows' mean stands in for %zu value%s, missing or of no common "
             "category; the first is '%.80s' on line %u, column %s",
             source->file, filled, plural(filled), table_text(source, first_row, first_column),
             source->body[first_row].line, table_title(source, first_column).text);
    return x;
}

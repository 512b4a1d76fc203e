#include "deconvolve/grid.h"

#include "base/memory.h"
#include "deconvolve/tiff.h"
#include "table/roles.h"

#include <math.h>
#include <string.h>

enum {
    NO_CHANCE = 8, /* so many pixels do not rise or fall all down a column, but a coordinate does */
    MOST_FIELDS = 4,   /* of records without names; a wider table is an image */
    MOST_SPARSITY = 16 /* samples for each row: beyond it, a coordinate is more likely mistyped */
};

/* How far, in steps, a coordinate may be rounded or drift and still name a sample. */
static const double STEP_TOLERANCE = 0.25;

static bool is_monotone(const table *source, size_t column)
{
    const column_kind kind = table_kind(source, column);
    size_t rises = 0, falls = 0, steps = 0;
    double last = NAN;
    for (size_t row = 0; kind != COLUMN_WORDS && row < source->rows; row++) {
        if (!cell_is_numeric(table_text(source, row, column)))
            continue;
        const double value =
            (kind == COLUMN_DATES ? table_date : table_number)(source, row, column);
        steps += !isnan(last);
        rises += value > last;
        falls += value < last;
        last = value;
        if (rises < steps && falls < steps)
            return false;
    }
    return steps + 1 >= NO_CHANCE;
}

/* Columns of pixels are numbered: their names differ only in their digits, as V1 and V2 do. */
static bool are_numbered(const table *source)
{
    const char *first = source->names[source->has_index];
    const size_t stem = strcspn(first, "0123456789");
    for (size_t column = source->has_index; column < source->columns; column++) {
        const char *name = source->names[column];
        if (strcspn(name, "0123456789") != stem || !name[stem] || strncmp(name, first, stem) != 0)
            return false;
    }
    return true;
}

/* Whether the table is a list of records, of which one field is the signal. */
static bool is_records(const table *source)
{
    const size_t width = source->columns - source->has_index;
    if (width == 1)
        return source->has_index;
    if (source->names && !are_numbered(source))
        return true;
    return source->rows > 1 && width <= MOST_FIELDS &&
           (width == 2 || is_monotone(source, source->has_index));
}

static void refuse_doubt(const table *source)
{
    if (column_named(source, "x") != NO_COLUMN && column_named(source, "mass") != NO_COLUMN)
        refuse("%s lists sources, as the results of deconvolve do; if it holds pixels or samples, "
               "give --image or --value COLUMN",
               source->file);
    size_t measured = 0;
    for (size_t column = 0; column < source->columns; column++)
        measured += column_is_measured(source, column);
    if (column_named(source, "value") == NO_COLUMN && (!source->names || measured > MOST_FIELDS))
        refuse("%s could be an image, or hold a signal in one of its %zu columns; give --image or "
               "--value COLUMN%s",
               source->file, source->columns,
               source->names ? "" : " (or, for one column with decimal commas, --decimal comma)");
}

/* The first that rises or falls throughout, other than the signal; an index comes last. */
static size_t monotone_column(const table *source, size_t value)
{
    for (size_t i = 0; i < source->columns; i++) {
        const size_t column = (i + source->has_index) % source->columns;
        if (column != value && is_monotone(source, column))
            return column;
    }
    return NO_COLUMN;
}

typedef struct sample {
    double x;
    size_t row, place;
} sample;

static int by_x(const void *first, const void *second)
{
    const sample *a = first, *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->row > b->row) - (a->row < b->row);
}

/* The mean of the intervals that hold no gap, which is finer than the rounding of any one. */
static double step_of(size_t count, const sample *samples)
{
    double least = INFINITY, sum = 0, terms = 0;
    for (size_t i = 1; i < count; i++)
        least = fmin(least, samples[i].x - samples[i - 1].x);
    for (size_t i = 1; i < count; i++)
        if (samples[i].x - samples[i - 1].x <= (1 + 2 * STEP_TOLERANCE) * least) {
            sum += samples[i].x - samples[i - 1].x;
            terms++;
        }
    return terms > 0 ? sum / terms : 1;
}

/* The rows by their coordinate, each with its place among evenly spaced samples. */
static sample *place_rows(const table *source, size_t column, bool is_chosen)
{
    const bool dates = table_kind(source, column) == COLUMN_DATES;
    sample *samples = allocate(source->rows, sizeof *samples);
    for (size_t row = 0; row < source->rows; row++) {
        samples[row] = (sample){(dates ? table_date : table_number)(source, row, column), row, 0};
        if (isnan(samples[row].x))
            table_refuse(source, row, column,
                         "leaves the row without a place; --x none takes the rows in order");
    }
    qsort(samples, source->rows, sizeof *samples, by_x);
    const double step = step_of(source->rows, samples);
    for (size_t i = 1; i < source->rows; i++) {
        const double steps = (samples[i].x - samples[i - 1].x) / step;
        if (step == 0
                ? isnan(steps)
                : !(fabs(steps - round(steps)) <= STEP_TOLERANCE &&
                    (double)samples[i - 1].place + steps < MOST_SPARSITY * (double)source->rows))
            table_refuse(
                source, samples[i].row, column,
                "does not fit an even spacing of the samples; --x none takes the rows in order");
        samples[i].place = samples[i - 1].place + (step == 0 ? 0 : (size_t)round(steps));
    }
    if (!is_chosen && (step != 1 || (samples->x != 0 && samples->x != 1)))
        refuse("%s: column %s has units of its own; give --x %zu for positions in those units, or "
               "--x none to count the rows",
               source->file, table_title(source, column).text, column + 1);
    return samples;
}

static void allocate_pixels(pixel_grid *self, const table *source, size_t height, size_t width)
{
    if (height * width > MOST_PIXELS)
        refuse("%s has %zu pixels; the limit is %d", source->file, height * width, MOST_PIXELS);
    *self = (pixel_grid){{height, width}, allocate(height * width, sizeof *self->pixels), NULL};
}

static void read_block(pixel_grid *self, const table *source, size_t first, size_t width)
{
    allocate_pixels(self, source, source->rows, width);
    for (size_t row = 0; row < source->rows; row++)
        for (size_t column = 0; column < width; column++)
            self->pixels[row * width + column] = table_number(source, row, first + column);
}

static void read_placed(pixel_grid *self, const table *source, size_t value, size_t x,
                        bool is_chosen)
{
    sample *samples = place_rows(source, x, is_chosen);
    allocate_pixels(self, source, samples[source->rows - 1].place + 1, 1);
    self->coordinates = is_chosen ? allocate(self->shape[0], sizeof *self->coordinates) : NULL;
    for (size_t k = 0, i = 0; k < self->shape[0]; k++) {
        i += samples[i].place < k;
        const sample *next = &samples[i], *last = next->place == k ? NULL : next - 1;
        self->pixels[k] = last ? NAN : table_number(source, next->row, value);
        if (self->coordinates)
            self->coordinates[k] =
                next->x - (last ? (next->x - last->x) * (double)(next->place - k) /
                                      (double)(next->place - last->place)
                                : 0);
    }
    free(samples);
}

static void read_signal(pixel_grid *self, const table *source, const grid_options *given)
{
    if (!given->value && source->columns > 1U + source->has_index)
        refuse_doubt(source);
    role roles[] = {{"value", "signal* intensit* counts y", given->value, .kind = ROLE_NUMBERS},
                    {"x", NULL, given->x, .kind = ROLE_TIMES, .optional = true}};
    roles[1].chosen = given->x || source->names ? given->x : NO_ROLE;
    roles_assign(source, LENGTH(roles), roles);
    const size_t column = given->x || roles[1].column != NO_COLUMN
                              ? roles[1].column
                              : monotone_column(source, roles->column);
    if (column == NO_COLUMN)
        read_block(self, source, roles->column, 1);
    else
        read_placed(self, source, roles->column, column, given->x != NULL);
    if (column != NO_COLUMN && !given->x && self->shape[0] > source->rows)
        note("%s: column %s has gaps, where samples count as missing", source->file,
             table_title(source, column).text);
}

pixel_grid grid_read(table *source, const grid_options *given)
{
    pixel_grid self;
    const size_t first = source->has_index, width = source->columns - first;
    table_refuse_dashes(source);
    if (given->value || given->x || (!given->image && is_records(source))) {
        read_signal(&self, source, given);
        return self;
    }
    if (source->names)
        note("%s: the pixels are in column%s %s%s%s%s", source->file, plural(width),
             table_title(source, first).text, width > 1 ? " to " : "",
             width > 1 ? table_title(source, source->columns - 1).text : "",
             first ? "; not used: the row numbers" : "");
    read_block(&self, source, first, width);
    return self;
}

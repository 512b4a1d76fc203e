#include "deconvolve/frames.h"

#include "base/memory.h"
#include "table/roles.h"

#include <string.h>

static frame_range parse_range(const char *text)
{
    uint64_t first, last = SIZE_MAX;
    const char *end;
    bool valid = option_whole(text, &end, &first);
    if (!*end)
        last = first;
    else if (strcmp(end, "-") != 0)
        valid = valid && *end == '-' && option_whole(end + 1, &end, &last) && !*end;
    if (!valid || first == 0 || last < first)
        refuse("--frames needs a range such as 1-100, counted from 1, not '%s'", text);
    return (frame_range){first, last};
}

/* Pixels do not rise or fall all down a column, but a coordinate does. */
static bool is_monotone(const table *source, size_t column)
{
    size_t rises = 0, falls = 0;
    for (size_t row = 1; row < source->rows && (rises == row - 1 || falls == row - 1); row++) {
        const double step =
            table_number(source, row, column) - table_number(source, row - 1, column);
        rises += step > 0;
        falls += step < 0;
    }
    return source->rows >= 8 && (rises == source->rows - 1 || falls == source->rows - 1);
}

/* Whether the table is a list of records, of which one field is the signal. */
static bool is_records(const table *source, size_t first)
{
    const size_t width = source->columns - first;
    if (source->rows == 1 || width == 1)
        return false;
    if (width == 2 || column_named(source, "value") != NO_COLUMN)
        return true;
    for (size_t column = first; source->names && width <= 8 && column < source->columns; column++)
        if (table_kind(source, column) == COLUMN_WORDS)
            return true;
    return (source->names || width <= 4) && is_monotone(source, first);
}

static size_t signal_column(const table *source, const char *chosen)
{
    if (!chosen && !source->names)
        refuse("%s could be an image, or hold a signal in one of its %zu columns; give --image or "
               "--value NUMBER (or, for one column with decimal commas, --decimal comma)",
               source->file, source->columns);
    role value = {.name = "value", .aliases = "signal* intensit* counts y", .chosen = chosen};
    roles_assign(source, 1, &value);
    return value.column;
}

static void read_table(frames *self, input *in, const options *common, const frame_options *given)
{
    table source = table_read(in, &common->table);
    size_t first = source.has_index, width = source.columns - first;
    if (given->column || (!given->image && is_records(&source, first))) {
        first = signal_column(&source, given->column);
        width = 1;
    } else if (source.names) {
        note("%s: the pixels are in column%s %s%s%s%s", self->name, plural(width),
             table_title(&source, first).text, width > 1 ? " to " : "",
             width > 1 ? table_title(&source, source.columns - 1).text : "",
             first ? "; not used: the row numbers" : "");
    }
    /* Taken wrongly, this row would shift every position by one. */
    if (source.names && strcmp(table_text(&source, 0, first), "-") == 0)
        table_refuse(&source, 0, first,
                     "could be a unit or a missing value; delete the line, or write NaN");
    self->shape[0] = source.rows;
    self->shape[1] = width;
    if (frames_area(self) > MOST_PIXELS)
        refuse("%s has %zu pixels; the limit is %d", self->name, frames_area(self), MOST_PIXELS);
    self->pixels = allocate(frames_area(self), sizeof *self->pixels);
    for (size_t row = 0; row < source.rows; row++)
        for (size_t column = 0; column < width; column++)
            self->pixels[row * width + column] = table_number(&source, row, first + column);
    self->range.last = 1;
    table_free(&source);
}

frames frames_open(const options *common, const frame_options *given)
{
    if (given->column && given->image)
        refuse("--value is for a signal, and cannot go with --image");
    frames self = {.range = parse_range(given->range ? given->range : "1-"), .dimension = 2};
    input in = input_open(common->input);
    self.name = in.name;
    if (!tiff_is(&in))
        read_table(&self, &in, common, given);
    else if (given->column)
        refuse("%s is a TIFF, which has no column for --value to choose", self.name);
    else
        self.stack = tiff_open(&in, &self.range, self.shape);
    if (self.range.last < self.range.first)
        refuse("%s has %zu frame%s, so --frames cannot start at %zu", self.name, self.range.last,
               plural(self.range.last), self.range.first);
    char size[64] = "";
    if (self.shape[0] == 1 || self.shape[1] == 1) {
        self.dimension = 1;
        self.shape[0] = frames_area(&self);
        self.shape[1] = 1;
        append(size, sizeof size, "%zu sample%s", self.shape[0], plural(self.shape[0]));
    } else {
        append(size, sizeof size, "%zu x %zu pixels", self.shape[1], self.shape[0]);
    }
    if (self.range.last > 1)
        note("%s: frames %zu to %zu, of %s", self.name, self.range.first, self.range.last, size);
    else
        note("%s: %s of %s", self.name, self.dimension == 1 ? "a signal" : "an image", size);
    return self;
}

const char *frames_read(frames *self, double **pixels)
{
    if (self->stack) {
        *pixels = *pixels ? *pixels : allocate(frames_area(self), sizeof **pixels);
        return tiff_read(self->stack, *pixels);
    }
    free(*pixels);
    *pixels = self->pixels;
    self->pixels = NULL;
    return NULL;
}

void frames_close(frames *self)
{
    if (self->stack)
        tiff_close(self->stack);
    free(self->pixels);
}

#include "deconvolve/frames.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* One input. Of several TIFFs only one is open at a time, since there may be thousands. */
typedef struct part {
    const char *path;
    size_t before; /* the number of frames in those before it */
    frame_range range;
    tiff_stack *stack;
    double *pixels; /* of a table */
} part;

typedef struct frame_reader {
    part *parts;
    size_t count, present;
    size_t next; /* the frame's number */
    size_t shape[2];
    plane_choice choice;
} frame_reader;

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

static size_t parse_label(const char *flag, const char *text)
{
    uint64_t number = 0;
    const char *end;
    if (text && strcmp(text, "all") == 0)
        return ALL_PLANES;
    if (text && (!option_whole(text, &end, &number) || *end || number == 0))
        refuse("--%s needs a number from 1, or 'all', not '%s'", flag, text);
    return number;
}

static void open_table(frames *self, part *own, input *in, const options *common,
                       const frame_options *given)
{
    size_t *shape = self->reader->shape;
    if (given->labels[CHANNEL] || given->labels[POSITION])
        refuse("%s is a table, which has no channels or positions to choose", in->name);
    table source = table_read(in, &common->table);
    const pixel_grid found = grid_read(&source, &given->table);
    table_free(&source);
    if (*shape && memcmp(shape, found.shape, sizeof found.shape) != 0)
        refuse("%s: its size is %zu x %zu pixels, but those before it have %zu x %zu", in->name,
               found.shape[1], found.shape[0], shape[1], shape[0]);
    if (self->coordinates &&
        memcmp(self->coordinates, found.coordinates, *shape * sizeof(double)) != 0)
        refuse("%s: its --x differs from that of the tables before it", in->name);
    memcpy(shape, found.shape, sizeof found.shape);
    free(self->coordinates);
    self->coordinates = found.coordinates;
    own->pixels = found.pixels;
    own->range.last = own->before + 1;
}

static void open_parts(frames *self, const options *common, const frame_options *given)
{
    frame_reader *reader = self->reader;
    size_t before = 0;
    reader->parts = allocate(common->input_count, sizeof *reader->parts);
    while (reader->count < common->input_count && before < self->range.last) {
        part *own = &reader->parts[reader->count];
        *own = (part){common->inputs[reader->count++], before, .range = self->range};
        own->range.first = before < own->range.first ? own->range.first : before + 1;
        input in = input_open(own->path);
        self->name = self->name ? self->name : in.name;
        if (!tiff_is(&in))
            open_table(self, own, &in, common, given);
        else if (given->table.value || given->table.x)
            refuse("%s is a TIFF, which has no column for --value or --x to choose", in.name);
        else
            own->stack = tiff_open(&in, &reader->choice, before, &own->range, reader->shape);
        if (own->stack && common->input_count > 1 && in.can_reopen) {
            tiff_close(own->stack);
            own->stack = NULL;
        }
        before = own->range.last;
    }
    self->range.last = before;
    planes_name_others(&reader->choice, common->input_count, common->inputs);
}

frames frames_open(const options *common, const frame_options *given)
{
    if ((given->table.value || given->table.x) && given->table.image)
        refuse("--value and --x are for a signal, and cannot go with --image");
    frames self = {.range = parse_range(given->range ? given->range : "1-"),
                   .dimension = 2,
                   .reader = allocate(1, sizeof(frame_reader))};
    self.reader->choice.wanted[CHANNEL] = parse_label("channel", given->labels[CHANNEL]);
    self.reader->choice.wanted[POSITION] = parse_label("position", given->labels[POSITION]);
    self.reader->next = self.range.first;
    open_parts(&self, common, given);
    memcpy(self.shape, self.reader->shape, sizeof self.shape);
    char name[400] = "", size[64] = "";
    append(name, sizeof name, common->input_count > 1 ? "%s with the other inputs" : "%s",
           self.name);
    if (self.range.last == 0)
        refuse("%s has no plane of that --channel and --position", name);
    if (self.range.last < self.range.first)
        refuse("%s has %zu frame%s, so --frames cannot start at %zu", name, self.range.last,
               plural(self.range.last), self.range.first);
    if (self.shape[0] == 1 || self.shape[1] == 1) {
        self.dimension = 1;
        self.shape[0] = frames_area(&self);
        self.shape[1] = 1;
        append(size, sizeof size, "%zu sample%s", self.shape[0], plural(self.shape[0]));
    } else {
        append(size, sizeof size, "%zu x %zu pixels", self.shape[1], self.shape[0]);
    }
    if (self.range.last > 1)
        note("%s: frames %zu to %zu, of %s", name, self.range.first, self.range.last, size);
    else
        note("%s: %s of %s", name, self.dimension == 1 ? "a signal" : "an image", size);
    return self;
}

static void close_part(part *own)
{
    if (own->stack)
        tiff_close(own->stack);
    free(own->pixels);
}

const char *frames_read(frames *self, double **pixels)
{
    frame_reader *reader = self->reader;
    while (reader->parts[reader->present].range.last < reader->next)
        close_part(&reader->parts[reader->present++]);
    part *own = &reader->parts[reader->present];
    reader->next++;
    if (own->pixels) {
        free(*pixels);
        *pixels = own->pixels;
        own->pixels = NULL;
        return NULL;
    }
    if (!own->stack) {
        input in = input_open(own->path);
        frame_range range = own->range;
        own->stack = tiff_open(&in, &reader->choice, own->before, &range, reader->shape);
        if (range.last != own->range.last)
            refuse("%s has changed since it was opened", in.name);
    }
    *pixels = *pixels ? *pixels : allocate(frames_area(self), sizeof **pixels);
    return tiff_read(own->stack, *pixels);
}

void frames_to_coordinates(const frames *self, double *x, double *error)
{
    const double place = *x - 0.5, last = (double)self->shape[0] - 1;
    const size_t k = (size_t)fmax(0, fmin(place, last - 1));
    const double step = last > 0 ? self->coordinates[k + 1] - self->coordinates[k] : 1;
    *x = self->coordinates[k] + (place - (double)k) * step;
    if (error)
        *error *= step;
}

void frames_close(frames *self)
{
    frame_reader *reader = self->reader;
    while (reader->present < reader->count)
        close_part(&reader->parts[reader->present++]);
    plane_choice_free(&reader->choice);
    free(reader->parts);
    free(reader);
    free(self->coordinates);
}

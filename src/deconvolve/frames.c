#include "deconvolve/frames.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* One input. Of several TIFFs only one is open at a time, since there may be thousands. */
typedef struct part {
    frame_range held;
    tiff_stack *stack;
    double *pixels; /* of a table */
} part;

typedef struct frame_reader {
    part *parts;
    size_t count, present;
    size_t shape[2];
    plane_choice choice;
    table_options table;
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

/* Returns how many of the four numbers there are. */
static size_t parse_region(const char *text, uint64_t numbers[4])
{
    size_t count = 0;
    const char *end = text;
    bool valid = option_whole(text, &end, numbers + count++);
    while (valid && *end == ',' && count < 4)
        valid = option_whole(end + 1, &end, numbers + count++);
    if (!valid || *end || count % 2 || !numbers[count / 2] || !numbers[count - 1])
        refuse("--roi needs a corner and a size in pixels, such as 0,64,256,128, not '%s'", text);
    return count;
}

static window region_of(const frames *self, const char *text)
{
    uint64_t n[4];
    const size_t height = self->whole[0], width = self->whole[1];
    const bool is_short = parse_region(text, n) == 2;
    if (is_short && self->dimension == 2)
        refuse("%s is an image, so --roi needs four numbers: X,Y,W,H", self->name);
    const window region = !is_short    ? (window){n[1], n[0], n[3], n[2]}
                          : width == 1 ? (window){n[0], 0, n[1], 1}
                                       : (window){0, n[0], 1, n[1]};
    if (region.top >= height || region.height > height - region.top || region.left >= width ||
        region.width > width - region.left)
        refuse("--roi %s reaches outside the %zu x %zu pixels of %s", text, width, height,
               self->name);
    return region;
}

void frames_set_region(frames *self, window region)
{
    self->region = region;
    self->shape[0] = region.height * (self->dimension == 1 ? region.width : 1);
    self->shape[1] = self->dimension == 1 ? 1 : region.width;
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
}

static void open_parts(frames *self, const options *common, const frame_options *given)
{
    frame_reader *reader = self->reader;
    reader->parts = allocate(common->input_count, sizeof *reader->parts);
    while (reader->count < common->input_count &&
           (given->wants_all || self->total < self->range.last)) {
        input in = input_open(common->inputs[reader->count]);
        part *own = &reader->parts[reader->count++];
        self->name = self->name ? self->name : in.name;
        if (!tiff_is(&in))
            open_table(self, own, &in, common, given);
        else if (given->table.value || given->table.x)
            refuse("%s is a TIFF, which has no column for --value or --x to choose", in.name);
        else
            own->stack = tiff_open(&in, &reader->choice, self->total, self->range, given->wants_all,
                                   reader->shape);
        if (own->stack && common->input_count > 1)
            tiff_put_aside(own->stack);
        own->held =
            (frame_range){self->total + 1, own->stack ? tiff_last(own->stack) : self->total + 1};
        self->total = own->held.last;
    }
    planes_name_others(&reader->choice, common->input_count, common->inputs);
}

static frames open_inputs(const options *common, const frame_options *given, plane_choice choice)
{
    frames self = {.range = parse_range(given->range ? given->range : "1-"),
                   .reader = allocate(1, sizeof(frame_reader))};
    self.reader->choice = choice;
    self.reader->table = common->table;
    open_parts(&self, common, given);
    self.range.last = self.total < self.range.last ? self.total : self.range.last;
    memcpy(self.whole, self.reader->shape, sizeof self.whole);
    self.dimension = self.whole[0] == 1 || self.whole[1] == 1 ? 1 : 2;
    frames_set_region(&self, (window){0, 0, self.whole[0], self.whole[1]});
    return self;
}

static void describe(const frames *self, const char *name)
{
    char size[128] = "";
    const size_t area = self->whole[0] * self->whole[1];
    if (self->dimension == 1)
        append(size, sizeof size, "%zu sample%s", area, plural(area));
    else
        append(size, sizeof size, "%zu x %zu pixels", self->whole[1], self->whole[0]);
    if (frames_area(self) < area)
        append(size, sizeof size, ", of which --roi takes %zu", frames_area(self));
    if (self->total > 1)
        note("%s: frames %zu to %zu, of %s", name, self->range.first, self->range.last, size);
    else
        note("%s: %s of %s", name, self->dimension == 1 ? "a signal" : "an image", size);
}

frames frames_open(const options *common, const frame_options *given)
{
    if ((given->table.value || given->table.x) && given->table.image)
        refuse("--value and --x are for a signal, and cannot go with --image");
    const plane_choice choice = {.wanted = {parse_label("channel", given->labels[CHANNEL]),
                                            parse_label("position", given->labels[POSITION])}};
    frames self = open_inputs(common, given, choice);
    char name[400] = "";
    append(name, sizeof name, common->input_count > 1 ? "%s with the other inputs" : "%s",
           self.name);
    if (self.range.last == 0)
        refuse("%s has no plane of that --channel and --position", name);
    if (self.range.last < self.range.first)
        refuse("%s has %zu frame%s, so --frames cannot start at %zu", name, self.range.last,
               plural(self.range.last), self.range.first);
    if (given->region)
        frames_set_region(&self, region_of(&self, given->region));
    describe(&self, name);
    return self;
}

frames frames_open_calibration(const char *path, const frames *movie)
{
    const options file = {.inputs = &path, .input_count = 1, .table = movie->reader->table};
    const frame_options given = {.table.image = movie->dimension == 2};
    return open_inputs(&file, &given, (plane_choice){.is_fixed = true});
}

static part *part_with(frame_reader *reader, size_t frame)
{
    part *last = reader->parts + reader->present, *own = last;
    while (frame < own->held.first)
        own--;
    while (frame > own->held.last)
        own++;
    if (own != last && last->stack)
        tiff_put_aside(last->stack);
    reader->present = (size_t)(own - reader->parts);
    return own;
}

const char *frames_read(frames *self, size_t frame, double *pixels)
{
    const part *own = part_with(self->reader, frame);
    const window region = self->region;
    if (own->stack)
        return tiff_read(own->stack, frame, region, pixels);
    for (size_t i = 0; i < region.height; i++)
        memcpy(pixels + i * region.width,
               own->pixels + (region.top + i) * self->whole[1] + region.left,
               region.width * sizeof *pixels);
    return NULL;
}

double *frames_read_all(frames *self)
{
    double *pixels = allocate(self->total * frames_area(self), sizeof *pixels);
    for (size_t i = 0; i < self->total; i++) {
        const char *failure = frames_read(self, i + 1, pixels + i * frames_area(self));
        if (failure)
            refuse("%s, frame %zu: it is damaged: %s", self->name, i + 1, failure);
    }
    return pixels;
}

void frames_to_coordinates(const frames *self, double *x, double *error)
{
    const double place = *x - 0.5, last = (double)(self->whole[0] * self->whole[1]) - 1;
    const size_t k = (size_t)fmax(0, fmin(place, last - 1));
    const double step = last > 0 ? self->coordinates[k + 1] - self->coordinates[k] : 1;
    *x = self->coordinates[k] + (place - (double)k) * step;
    if (error)
        *error *= step;
}

void frames_close(frames *self)
{
    frame_reader *reader = self->reader;
    for (part *own = reader->parts; own < reader->parts + reader->count; own++) {
        if (own->stack)
            tiff_close(own->stack);
        free(own->pixels);
    }
    plane_choice_free(&reader->choice);
    free(reader->parts);
    free(reader);
    free(self->coordinates);
}

#include "deconvolve/tiff.h"

#include "base/memory.h"
#include "deconvolve/samples.h"

#include <string.h>
#include <tiffio.h>
#include <unistd.h>

/* libtiff remembers every directory that it has read, so a long stack is opened afresh. */
enum { DIRECTORIES_FOR_EACH_OPENING = 512 };
/* A jump to a frame walks from the mark before it, which costs less than decoding a frame. */
enum { FRAMES_FOR_EACH_MARK = 16 };
enum { TAG_METAMORPH_PLANES = 33629 }; /* UIC2, which has an entry for each plane */

typedef struct mark {
    uint64_t directory; /* its offset */
    size_t plane;
} mark;

struct tiff_stack {
    const char *name;
    int descriptor;
    uint64_t file_size, position, start;
    bool is_big, is_big_endian, can_reopen;
    TIFF *file;         /* NULL while it is put aside */
    size_t directories; /* read since the last jump */
    size_t plane;       /* the present one, from 0; those that the choice takes are frames */
    size_t frame;       /* the number of the present one */
    size_t *shape;      /* of them all; zero until one is checked */
    frame_range held;
    mark *marks;
    size_t mark_capacity;
    plane_map map;
    plane_choice *choice;
    uint64_t packed_from; /* where planes follow each other with no directories; or 0 */
    size_t packed_count;  /* that the file has room for */
    void *block;
    size_t block_capacity;
};

static char last_error[256];

static void keep_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (!*last_error)
        vsnprintf(last_error, sizeof last_error, format, arguments);
}

bool tiff_is(const input *in)
{
    static const char magics[][4] = {
        {'I', 'I', 42, 0}, {'M', 'M', 0, 42}, {'I', 'I', 43, 0}, {'M', 'M', 0, 43}};
    for (size_t i = 0; i < LENGTH(magics); i++)
        if (memcmp(in->head, magics[i], sizeof in->head) == 0)
            return true;
    return false;
}

/* libtiff sees the file with `start` in place of the header's offset of the first directory. That
 * is a jump to any frame at no cost, where TIFFSetSubDirectory walks the whole stack. */
static tmsize_t client_read(thandle_t handle, void *buffer, tmsize_t size)
{
    tiff_stack *self = handle;
    const ssize_t count = pread(self->descriptor, buffer, (size_t)size, (off_t)self->position);
    const uint64_t end = self->position + (uint64_t)(count > 0 ? count : 0);
    const uint64_t width = self->is_big ? 8 : 4; /* of that offset, and also its place */
    for (uint64_t at = self->position; self->start && at < end && at < 2 * width; at++)
        if (at >= width) {
            const uint64_t byte = self->is_big_endian ? 2 * width - 1 - at : at - width;
            ((uint8_t *)buffer)[at - self->position] = (uint8_t)(self->start >> 8 * byte);
        }
    self->position = end;
    return count;
}

static tmsize_t client_write(thandle_t handle, void *buffer, tmsize_t size)
{
    (void)handle, (void)buffer, (void)size;
    return -1;
}

static toff_t client_seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_stack *self = handle;
    const uint64_t base = whence == SEEK_CUR ? self->position : self->file_size;
    return self->position = offset + (whence == SEEK_SET ? 0 : base);
}

static toff_t client_size(thandle_t handle)
{
    return ((tiff_stack *)handle)->file_size;
}

static int client_close(thandle_t handle)
{
    return close(((tiff_stack *)handle)->descriptor);
}

/* At the directory with this offset, or at the first for 0. The file is never mapped to memory. */
static void reopen(tiff_stack *self, uint64_t start)
{
    if (self->file)
        TIFFCleanup(self->file);
    *last_error = '\0';
    self->start = start;
    self->position = 0;
    self->file = TIFFClientOpen(self->name, "rm", self, client_read, client_write, client_seek,
                                client_close, client_size, NULL, NULL);
    if (!self->file)
        refuse("%s is a truncated or damaged TIFF: %s", self->name, last_error);
}

static bool is_thumbnail(TIFF *file)
{
    uint32_t type = 0;
    TIFFGetField(file, TIFFTAG_SUBFILETYPE, &type);
    return type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static _Noreturn void refuse_frame(const tiff_stack *self, size_t first, const char *trouble)
{
    char remedy[80] = "";
    first = first > self->held.first ? first : self->held.first;
    if (self->frame > first && !self->choice->is_fixed)
        append(remedy, sizeof remedy, "; --frames %zu-%zu reads those before it", first,
               self->frame - 1);
    refuse("%s, frame %zu: %s%s", self->name, self->frame, trouble, remedy);
}

/* Moves past any thumbnails. False at the end, with `last_error` set unless the file does end
 * there. */
static bool next_plane(tiff_stack *self)
{
    self->plane++;
    if (self->packed_from) {
        const bool declared = (double)self->plane < self->map.declared;
        const bool held = self->plane < self->packed_count;
        snprintf(last_error, sizeof last_error, "%s",
                 declared && !held ? "it declares more frames than it holds" : "");
        return declared && held;
    }
    do {
        if (++self->directories % DIRECTORIES_FOR_EACH_OPENING == 0)
            reopen(self, TIFFCurrentDirOffset(self->file));
        *last_error = '\0';
        if (TIFFLastDirectory(self->file))
            return false;
        /* Each directory takes more than 64 bytes, and is read at most twice. */
        if (self->directories > self->file_size / 32 || !TIFFReadDirectory(self->file)) {
            append(last_error, sizeof last_error, *last_error ? "" : "its directories form a loop");
            return false;
        }
    } while (is_thumbnail(self->file));
    return true;
}

/* Moves on until the present plane is a frame, and ends as next_plane does. */
static bool find_frame(tiff_stack *self)
{
    while (!planes_take(&self->map, self->plane, self->choice))
        if (!next_plane(self))
            return false;
    return true;
}

static bool is_whole(const tiff_stack *self, const layout *form)
{
    TIFF *file = self->file;
    const uint32_t blocks = TIFFIsTiled(file) ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
    uint64_t total = 0;
    for (uint32_t i = 0; i < blocks; i++) {
        const uint64_t offset = TIFFGetStrileOffset(file, i);
        const uint64_t size = TIFFGetStrileByteCount(file, i);
        if (offset == 0 || offset > self->file_size || size > self->file_size - offset)
            return false;
        total += size;
    }
    return form->compression != COMPRESSION_NONE || total >= frame_bytes(form);
}

/* ImageJ stores the look-up table of a greyscale image as a palette, which is only for display. */
static bool has_palette(const tiff_stack *self)
{
    uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(self->file, TIFFTAG_PHOTOMETRIC, &photometric);
    return photometric == PHOTOMETRIC_PALETTE && !self->map.from_imagej;
}

/* NULL, or why the present frame cannot be read, until the next call. */
static const char *fault_of(tiff_stack *self)
{
    static char why[200];
    size_t *shape = self->shape;
    const layout form = layout_of(self->file);
    uint16_t samples;
    uint32_t depth;
    TIFFGetFieldDefaulted(self->file, TIFFTAG_SAMPLESPERPIXEL, &samples);
    TIFFGetFieldDefaulted(self->file, TIFFTAG_IMAGEDEPTH, &depth);
    if (shape[0] == 0) {
        shape[0] = form.height;
        shape[1] = form.width;
    }
    *why = '\0';
    if (samples != 1 || (has_palette(self) && !greys_of(self->file, &form)))
        append(why, sizeof why, "it is in colour or has several channels; save one as greyscale");
    else if (depth != 1)
        append(why, sizeof why, "it is a volume; save it as a stack");
    else if ((uint64_t)form.width * form.height > MOST_PIXELS ||
             (uint64_t)form.block_width * form.block_height > MOST_PIXELS)
        append(why, sizeof why, "it declares %u x %u pixels in blocks of %u x %u; the limit is %d",
               form.width, form.height, form.block_width, form.block_height, MOST_PIXELS);
    else if (form.height != shape[0] || form.width != shape[1])
        append(why, sizeof why, "its size is %u x %u pixels, but those before it have %zu x %zu",
               form.width, form.height, shape[1], shape[0]);
    else if (!can_convert(&form))
        append(why, sizeof why,
               "its %u-bit pixels are not integers of 8 to 64 bits, or floats of 16 to 64",
               form.bits);
    else if (!TIFFIsCODECConfigured(form.compression))
        append(why, sizeof why, "libtiff cannot read its compression, number %u", form.compression);
    else if (!is_whole(self, &form))
        append(why, sizeof why, "the file is truncated");
    return *why ? why : NULL;
}

static void check_frame(tiff_stack *self, size_t first)
{
    const char *why = fault_of(self);
    if (why)
        refuse_frame(self, first, why);
}

/* ImageJ, past 4 GB, MetaMorph, and tifffile on request write one directory for all planes. */
static void describe(tiff_stack *self)
{
    const char *text = "";
    const layout form = layout_of(self->file);
    uint32_t planes = 0;
    const void *entries;
    TIFFGetField(self->file, TIFFTAG_IMAGEDESCRIPTION, &text);
    self->map = planes_describe(self->name, text, (double)form.width * form.height, self->choice);
    if (TIFFFindField(self->file, TAG_METAMORPH_PLANES, TIFF_ANY) &&
        TIFFGetField(self->file, TAG_METAMORPH_PLANES, &planes, &entries))
        self->map.declared = planes;
    const uint64_t start = TIFFCurrentDirOffset(self->file);
    /* ImageJ puts the other directories at the very end, where truncation strikes first. */
    const bool packed = self->map.declared >= 2 && !next_plane(self);
    reopen(self, start);
    self->plane = 0;
    if (packed && form.compression == COMPRESSION_NONE && !TIFFIsTiled(self->file)) {
        check_frame(self, self->frame);
        self->packed_from = TIFFGetStrileOffset(self->file, 0);
        self->packed_count = (self->file_size - self->packed_from) / frame_bytes(&form);
    } else if (packed && planes > 0) {
        refuse("%s is a compressed MetaMorph stack; save it without compression", self->name);
    }
}

static void leave_mark(tiff_stack *self)
{
    const size_t index = (self->frame - self->held.first) / FRAMES_FOR_EACH_MARK;
    self->marks = reserve(self->marks, &self->mark_capacity, index + 1, sizeof(mark));
    self->marks[index] = (mark){TIFFCurrentDirOffset(self->file), self->plane};
}

static void check_end(const tiff_stack *self, frame_range range)
{
    if (*last_error && self->frame <= range.last) {
        char why[sizeof last_error + 64] = "";
        append(why, sizeof why, "the file is truncated or damaged (%s)", last_error);
        refuse_frame(self, range.first, why);
    }
    if (!*last_error && (double)self->plane < self->map.declared)
        complain("%s declares %.0f planes, but holds %zu", self->name, self->map.declared,
                 self->plane);
}

static void survey(tiff_stack *self, frame_range range, bool wants_all)
{
    bool found = find_frame(self);
    for (; found; self->frame++, found = next_plane(self) && find_frame(self)) {
        if ((self->frame - self->held.first) % FRAMES_FOR_EACH_MARK == 0)
            leave_mark(self);
        if (self->frame >= range.first && self->frame <= range.last)
            check_frame(self, range.first);
        if (self->frame == range.last && !wants_all)
            break;
    }
    if (!found)
        check_end(self, range);
    self->held.last = self->frame - !found;
}

tiff_stack *tiff_open(input *in, plane_choice *choice, size_t before, frame_range range,
                      bool wants_all, size_t *shape)
{
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(NULL); /* microscopes write many private tags */
    tiff_stack *self = allocate(1, sizeof *self);
    *self = (tiff_stack){.name = in->name,
                         .descriptor = input_seekable(in),
                         .can_reopen = in->can_reopen,
                         .frame = before + 1,
                         .held.first = before + 1,
                         .choice = choice};
    self->shape = shape;
    self->is_big_endian = in->head[0] == 'M';
    self->is_big = in->head[2] + in->head[3] == TIFF_VERSION_BIG;
    self->file_size = (uint64_t)lseek(self->descriptor, 0, SEEK_END);
    reopen(self, 0);
    if (is_thumbnail(self->file) && !next_plane(self))
        reopen(self, 0);
    describe(self);
    survey(self, range, wants_all);
    return self;
}

size_t tiff_last(const tiff_stack *self)
{
    return self->held.last;
}

static void go_to(tiff_stack *self, size_t frame)
{
    const size_t index = (frame - self->held.first) / FRAMES_FOR_EACH_MARK;
    const size_t marked = self->held.first + index * FRAMES_FOR_EACH_MARK;
    if (!self->file) {
        input in = input_open(self->name);
        self->descriptor = input_seekable(&in);
    }
    if (!self->file || frame < self->frame || marked > self->frame + 1) {
        reopen(self, self->marks[index].directory);
        self->plane = self->marks[index].plane;
        self->frame = marked;
        self->directories = 0;
    }
    for (; self->frame < frame; self->frame++)
        if (!next_plane(self) || !find_frame(self))
            refuse("%s has changed since it was opened", self->name);
}

static const char *read_packed(tiff_stack *self, const layout *form, window part, double *pixels)
{
    const size_t row_size = (size_t)form->width * (form->bits / 8), size = part.height * row_size;
    const tmsize_t count = (tmsize_t)(form->width * part.height);
    self->block = reserve(self->block, &self->block_capacity, size, 1);
    const uint64_t start = self->packed_from + self->plane * frame_bytes(form);
    if (pread(self->descriptor, self->block, size, (off_t)(start + part.top * row_size)) !=
        (ssize_t)size)
        return "the file cannot be read";
    const int swapped_bits = TIFFIsByteSwapped(self->file) ? form->bits : 0;
    if (swapped_bits == 16)
        TIFFSwabArrayOfShort(self->block, count);
    else if (swapped_bits == 32)
        TIFFSwabArrayOfLong(self->block, count);
    else if (swapped_bits == 64)
        TIFFSwabArrayOfLong8(self->block, count);
    convert_block(form, (window){part.top, 0, part.height, form->width}, self->block, part, pixels);
    return NULL;
}

static const char *read_blocks(tiff_stack *self, const layout *form, window part, double *pixels)
{
    const size_t row_size = (size_t)form->block_width * (form->bits / 8);
    const size_t size = row_size * form->block_height;
    self->block = reserve(self->block, &self->block_capacity, size, 1);
    uint32_t index = 0;
    *last_error = '\0';
    for (size_t top = 0; top < form->height; top += form->block_height)
        for (size_t left = 0; left < form->width; left += form->block_width, index++) {
            const window block = {top, left, least(form->height - top, form->block_height),
                                  form->block_width};
            const window wanted = overlap(block, part);
            if (wanted.height == 0 || wanted.width == 0)
                continue;
            const tmsize_t got =
                (TIFFIsTiled(self->file) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                    self->file, index, self->block, (tmsize_t)size);
            if (got < (tmsize_t)(block.height * row_size))
                return *last_error ? last_error : "its data are too short";
            convert_block(form, block, self->block, part, pixels);
        }
    return NULL;
}

const char *tiff_read(tiff_stack *self, size_t frame, window part, double *pixels)
{
    go_to(self, frame);
    const layout form = layout_of(self->file);
    /* Only the frames to be solved were checked, and the camera may still be writing. */
    const char *failure = fault_of(self);
    if (!failure)
        failure = (self->packed_from ? read_packed : read_blocks)(self, &form, part, pixels);
    if (!failure && has_palette(self))
        apply_greys(greys_of(self->file, &form), &form, part.height * part.width, pixels);
    return failure;
}

static void close_file(tiff_stack *self)
{
    if (self->file)
        TIFFClose(self->file);
    free(self->block);
    self->file = self->block = NULL;
    self->block_capacity = 0;
}

void tiff_put_aside(tiff_stack *self)
{
    if (self->can_reopen)
        close_file(self);
}

void tiff_close(tiff_stack *self)
{
    close_file(self);
    free(self->map.runs);
    free(self->marks);
    free(self);
}

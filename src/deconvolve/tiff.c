#include "deconvolve/tiff.h"

#include "base/memory.h"

#include <jansson.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

/* libtiff remembers every directory that it has read, so a long stack is opened afresh. */
enum { DIRECTORIES_FOR_EACH_OPENING = 512 };

typedef struct layout {
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, format, compression;
} layout;

struct tiff_stack {
    const char *name;
    int descriptor;
    uint64_t file_size, position, start;
    bool is_big, is_big_endian;
    TIFF *file;
    size_t directories; /* read so far */
    size_t frame;       /* the number of the present one */
    size_t shape[2];    /* of them all; zero until one is checked */
    bool is_read;
    bool from_imagej;
    uint64_t packed_from; /* where frames follow each other with no directories; or 0 */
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
    if (self->frame > first)
        append(remedy, sizeof remedy, "; --frames %zu-%zu reads those before it", first,
               self->frame - 1);
    refuse("%s, frame %zu: %s%s", self->name, self->frame, trouble, remedy);
}

/* Moves to the next frame, past any thumbnails. False at the end, with `last_error` set unless the
 * file does end there. */
static bool advance(tiff_stack *self)
{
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

static layout layout_of(TIFF *file)
{
    layout form = {0};
    TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &form.width);
    TIFFGetField(file, TIFFTAG_IMAGELENGTH, &form.height);
    TIFFGetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &form.bits);
    TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &form.format);
    TIFFGetFieldDefaulted(file, TIFFTAG_COMPRESSION, &form.compression);
    if (TIFFIsTiled(file)) {
        TIFFGetField(file, TIFFTAG_TILEWIDTH, &form.block_width);
        TIFFGetField(file, TIFFTAG_TILELENGTH, &form.block_height);
    } else {
        TIFFGetFieldDefaulted(file, TIFFTAG_ROWSPERSTRIP, &form.block_height);
        form.block_width = form.width;
        form.block_height = form.block_height < form.height ? form.block_height : form.height;
    }
    return form;
}

static uint64_t frame_bytes(const layout *form)
{
    return (uint64_t)form->width * form->height * (form->bits / 8);
}

#define CONVERTER(name, type)                                                                      \
    static void name(const void *samples, size_t count, double *out)                               \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = (double)((const type *)samples)[i];                                           \
    }
CONVERTER(from_uint8, uint8_t)
CONVERTER(from_uint16, uint16_t)
CONVERTER(from_uint32, uint32_t)
CONVERTER(from_uint64, uint64_t)
CONVERTER(from_int8, int8_t)
CONVERTER(from_int16, int16_t)
CONVERTER(from_int32, int32_t)
CONVERTER(from_int64, int64_t)
CONVERTER(from_float, float)
CONVERTER(from_double, double)

typedef void (*converter)(const void *samples, size_t count, double *out);

/* NULL for samples of another kind. */
static converter converter_of(const layout *form)
{
    static const converter table[][4] = {
        [SAMPLEFORMAT_UINT] = {from_uint8, from_uint16, from_uint32, from_uint64},
        [SAMPLEFORMAT_INT] = {from_int8, from_int16, from_int32, from_int64},
        [SAMPLEFORMAT_IEEEFP] = {NULL, NULL, from_float, from_double}};
    for (size_t i = 0; i < 4 && form->format < LENGTH(table); i++)
        if (form->bits == 8 << i)
            return table[form->format][i];
    return NULL;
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

static void check_frame(tiff_stack *self, size_t first)
{
    size_t *shape = self->shape;
    const layout form = layout_of(self->file);
    uint16_t samples, photometric = PHOTOMETRIC_MINISBLACK;
    uint32_t depth;
    TIFFGetFieldDefaulted(self->file, TIFFTAG_SAMPLESPERPIXEL, &samples);
    TIFFGetFieldDefaulted(self->file, TIFFTAG_IMAGEDEPTH, &depth);
    TIFFGetField(self->file, TIFFTAG_PHOTOMETRIC, &photometric);
    if (shape[0] == 0) {
        shape[0] = form.height;
        shape[1] = form.width;
    }
    char why[200] = "";
    /* ImageJ stores the look-up table of a greyscale image as a palette. */
    if (samples != 1 || (photometric == PHOTOMETRIC_PALETTE && !self->from_imagej))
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
    else if (!converter_of(&form))
        append(why, sizeof why,
               "its %u-bit pixels are not integers of 8 to 64 bits, or floats of 32 or 64",
               form.bits);
    else if (!TIFFIsCODECConfigured(form.compression))
        append(why, sizeof why, "libtiff cannot read its compression, number %u", form.compression);
    else if (!is_whole(self, &form))
        append(why, sizeof why, "the file is truncated");
    if (*why)
        refuse_frame(self, first, why);
}

/* ImageJ, past 4 GB, and tifffile, on request, write one directory and say in its description how
 * many frames follow. */
static double declared_frames(tiff_stack *self)
{
    const char *text = "";
    TIFFGetField(self->file, TIFFTAG_IMAGEDESCRIPTION, &text);
    self->from_imagej = strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0;
    const char *images = self->from_imagej ? strstr(text, "\nimages=") : NULL;
    double count = images ? strtod(images + strlen("\nimages="), NULL) : 1;
    json_t *description = json_loads(text, 0, NULL);
    if (json_is_true(json_object_get(description, "truncated"))) {
        const layout form = layout_of(self->file);
        const json_t *shape = json_object_get(description, "shape");
        for (size_t i = 0; i < json_array_size(shape); i++)
            count *= json_number_value(json_array_get(shape, i));
        count /= (double)form.width * form.height;
    }
    json_decref(description);
    return count;
}

static void survey_packed(tiff_stack *self, double declared, frame_range *range)
{
    check_frame(self, 1);
    const layout form = layout_of(self->file);
    self->packed_from = TIFFGetStrileOffset(self->file, 0);
    const size_t held = (self->file_size - self->packed_from) / frame_bytes(&form);
    if (declared < (double)range->last)
        range->last = (size_t)declared;
    self->frame = held + 1;
    if (held < range->last)
        refuse_frame(self, range->first,
                     "the file is truncated: it declares more frames than it holds");
    self->frame = range->first;
}

static void survey_directories(tiff_stack *self, double declared, frame_range *range)
{
    uint64_t start = 0;
    for (;; self->frame++) {
        if (self->frame == range->first)
            start = TIFFCurrentDirOffset(self->file);
        if (self->frame >= range->first)
            check_frame(self, range->first);
        if (self->frame == range->last || !advance(self))
            break;
    }
    if (self->frame < range->last && *last_error) {
        char why[sizeof last_error + 64] = "";
        append(why, sizeof why, "the file is truncated or damaged (%s)", last_error);
        self->frame++;
        refuse_frame(self, range->first, why);
    }
    if (self->frame < range->last && (double)self->frame < declared)
        complain("%s declares %.0f frames, but holds %zu", self->name, declared, self->frame);
    range->last = self->frame;
    self->frame = range->first;
    reopen(self, start);
}

tiff_stack *tiff_open(input *in, frame_range *range, size_t *shape)
{
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(NULL); /* microscopes write many private tags */
    tiff_stack *self = allocate(1, sizeof *self);
    *self = (tiff_stack){.name = in->name, .descriptor = input_seekable(in), .frame = 1};
    self->is_big_endian = in->head[0] == 'M';
    self->is_big = in->head[2] + in->head[3] == TIFF_VERSION_BIG;
    self->file_size = (uint64_t)lseek(self->descriptor, 0, SEEK_END);
    reopen(self, 0);
    const bool skipped = is_thumbnail(self->file) && advance(self);
    const uint64_t start = skipped ? TIFFCurrentDirOffset(self->file) : 0;
    reopen(self, start);
    const double declared = declared_frames(self);
    /* ImageJ puts the other directories at the very end, where truncation strikes first. */
    const bool packed = declared >= 2 && layout_of(self->file).compression == COMPRESSION_NONE &&
                        !TIFFIsTiled(self->file) && !advance(self);
    reopen(self, start);
    if (packed)
        survey_packed(self, declared, range);
    else
        survey_directories(self, declared, range);
    memcpy(shape, self->shape, sizeof self->shape);
    return self;
}

static const char *read_packed(tiff_stack *self, const layout *form, double *pixels)
{
    const size_t size = frame_bytes(form);
    const tmsize_t count = (tmsize_t)form->width * form->height;
    self->block = reserve(self->block, &self->block_capacity, size, 1);
    const off_t offset = (off_t)(self->packed_from + (self->frame - 1) * size);
    if (pread(self->descriptor, self->block, size, offset) != (ssize_t)size)
        return "the file cannot be read";
    const int swapped_bits = TIFFIsByteSwapped(self->file) ? form->bits : 0;
    if (swapped_bits == 16)
        TIFFSwabArrayOfShort(self->block, count);
    else if (swapped_bits == 32)
        TIFFSwabArrayOfLong(self->block, count);
    else if (swapped_bits == 64)
        TIFFSwabArrayOfLong8(self->block, count);
    converter_of(form)(self->block, (size_t)count, pixels);
    return NULL;
}

static const char *read_blocks(tiff_stack *self, const layout *form, double *pixels)
{
    const converter convert = converter_of(form);
    const size_t row_size = (size_t)form->block_width * (form->bits / 8);
    const size_t size = row_size * form->block_height;
    self->block = reserve(self->block, &self->block_capacity, size, 1);
    uint32_t index = 0;
    *last_error = '\0';
    for (size_t top = 0; top < form->height; top += form->block_height)
        for (size_t left = 0; left < form->width; left += form->block_width) {
            const size_t below = form->height - top, beside = form->width - left;
            const size_t rows = below < form->block_height ? below : form->block_height;
            const tmsize_t got =
                (TIFFIsTiled(self->file) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                    self->file, index++, self->block, (tmsize_t)size);
            if (got < (tmsize_t)(rows * row_size))
                return *last_error ? last_error : "its data are too short";
            for (size_t row = 0; row < rows; row++)
                convert((char *)self->block + row * row_size,
                        beside < form->block_width ? beside : form->block_width,
                        pixels + (top + row) * form->width + left);
        }
    return NULL;
}

const char *tiff_read(tiff_stack *self, double *pixels)
{
    self->frame += self->is_read;
    if (self->is_read && !self->packed_from && !advance(self))
        refuse_frame(self, self->frame, "the file has changed since it was opened");
    self->is_read = true;
    check_frame(self, self->frame); /* again, in case the camera is still writing */
    const layout form = layout_of(self->file);
    return self->packed_from ? read_packed(self, &form, pixels) : read_blocks(self, &form, pixels);
}

void tiff_close(tiff_stack *self)
{
    TIFFClose(self->file);
    free(self->block);
    free(self);
}

#include "deconvolve/samples.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

layout layout_of(TIFF *file)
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

uint64_t frame_bytes(const layout *form)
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

/* IEEE 754's binary16, for which C has no type: a sign, 5 bits of exponent and 10 of fraction. */
static void from_half(const void *samples, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++) {
        const int bits = ((const uint16_t *)samples)[i], exponent = bits >> 10 & 31,
                  fraction = bits & 1023;
        const double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        out[i] = exponent == 31 ? NAN : bits >> 15 ? -size : size;
    }
}

typedef void (*converter)(const void *samples, size_t count, double *out);

/* NULL for samples of another kind. */
static converter converter_of(const layout *form)
{
    static const converter table[][4] = {
        [SAMPLEFORMAT_UINT] = {from_uint8, from_uint16, from_uint32, from_uint64},
        [SAMPLEFORMAT_INT] = {from_int8, from_int16, from_int32, from_int64},
        [SAMPLEFORMAT_IEEEFP] = {NULL, from_half, from_float, from_double}};
    for (size_t i = 0; i < 4 && form->format < LENGTH(table); i++)
        if (form->bits == 8 << i)
            return table[form->format][i];
    return NULL;
}

bool can_convert(const layout *form)
{
    return converter_of(form) != NULL;
}

const uint16_t *greys_of(TIFF *file, const layout *form)
{
    const uint16_t *red, *green, *blue;
    if (form->bits > 16 || form->format != SAMPLEFORMAT_UINT ||
        !TIFFGetField(file, TIFFTAG_COLORMAP, &red, &green, &blue))
        return NULL;
    const size_t size = sizeof *red << form->bits;
    return memcmp(red, green, size) == 0 && memcmp(red, blue, size) == 0 ? red : NULL;
}

void apply_greys(const uint16_t *greys, const layout *form, size_t count, double *pixels)
{
    int shift = 0;
    for (size_t i = 0; i < (size_t)1 << form->bits; i++)
        shift = greys[i] >> form->bits ? 16 - form->bits : shift;
    for (size_t k = 0; k < count; k++)
        pixels[k] = greys[(size_t)pixels[k]] >> shift;
}

window overlap(window a, window b)
{
    const size_t top = a.top > b.top ? a.top : b.top, left = a.left > b.left ? a.left : b.left;
    const size_t bottom = least(a.top + a.height, b.top + b.height);
    const size_t right = least(a.left + a.width, b.left + b.width);
    return (window){top, left, bottom - least(top, bottom), right - least(left, right)};
}

void convert_block(const layout *form, window block, const char *samples, window part,
                   double *pixels)
{
    const converter convert = converter_of(form);
    const window both = overlap(block, part);
    for (size_t i = both.top; i < both.top + both.height; i++)
        convert(samples +
                    ((i - block.top) * block.width + both.left - block.left) * (form->bits / 8),
                both.width, pixels + (i - part.top) * part.width + both.left - part.left);
}

/* A heat map is a PNG with a palette, inside the SVG as base 64. */
#include "parts.h"

#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    LEVELS = 255, /* with one more for missing values, a palette of bytes */
    MISSING = LEVELS,
    STOPS = 5,
    MOST_SIDE = 1024,  /* of an image, which bounds the file's size */
    OVERSAMPLING = 2,  /* of repeated cells, for dense screens */
    PNG_FRAMING = 4096 /* more bytes than a palette and the chunks take */
};

/* As 0xRRGGBB: evenly spaced colours, and then that of missing values. */
static const uint32_t palettes[][STOPS + 1] = {
    [PLOT_SEQUENTIAL] = {0xfffacd, 0x96d7af, 0x37a0b9, 0x285aa0, 0x141950, 0x969696},
    [PLOT_DIVERGING] = {0x14468c, 0x78aad7, 0xfafafa, 0xeb916e, 0x961423, 0x5a5a5a},
    [PLOT_GREYS] = {0x000000, 0x585858, 0x989898, 0xcecece, 0xffffff, 0xc83ca0}};

static void fill_palette(const uint32_t *stops, uint8_t colours[LEVELS + 1][3])
{
    for (unsigned channel = 0, shift = 16; channel < 3; channel++, shift -= 8) {
        for (size_t level = 0; level < LEVELS; level++) {
            const double position = (double)level * (STOPS - 1) / (LEVELS - 1);
            const size_t stop = (size_t)fmin(position, STOPS - 2);
            const double share = position - (double)stop;
            const uint8_t from = (uint8_t)(stops[stop] >> shift),
                          to = (uint8_t)(stops[stop + 1] >> shift);
            colours[level][channel] = (uint8_t)lround((1 - share) * from + share * to);
        }
        colours[MISSING][channel] = (uint8_t)(stops[STOPS] >> shift);
    }
}

/* The level of the mean of the cells under one pixel of the image. */
static uint8_t level_at(const plot_map *map, const png_image *image, size_t row, size_t column)
{
    const size_t top = row * map->rows / image->height, left = column * map->columns / image->width;
    const size_t bottom = (row + 1) * map->rows / image->height;
    const size_t right = (column + 1) * map->columns / image->width;
    double sum = 0, count = 0;
    for (size_t i = top; i == top || i < bottom; i++)
        for (size_t j = left; j == left || j < right; j++) {
            const double value = map->values[i * map->columns + j];
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
    const double share = (sum / count - map->low) / (map->high - map->low);
    return count == 0 ? MISSING : (uint8_t)lround((LEVELS - 1) * fmin(fmax(share, 0), 1));
}

static void write_base64(FILE *stream, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            fputc(i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=', stream);
    }
}

/* Viewers blur an image that they enlarge, so cells that are pixels are repeated here. */
static png_uint_32 side_of(size_t cells, double pixels, bool smooth)
{
    const double repeats =
        smooth ? 1 : fmax(floor(fmin(OVERSAMPLING * pixels, MOST_SIDE) / (double)cells), 1);
    return (png_uint_32)fmin(repeats * (double)cells, MOST_SIDE);
}

void map_write(FILE *stream, const plot_map *map, double left, double top, double width,
               double height)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = side_of(map->columns, width, map->smooth),
                       .height = side_of(map->rows, height, map->smooth),
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = LEVELS + 1};
    const size_t area = (size_t)image.width * image.height;
    png_alloc_size_t size = 2 * area + PNG_FRAMING;
    uint8_t colours[LEVELS + 1][3], *levels = malloc(area + size);
    fill_palette(palettes[map->palette], colours);
    for (size_t k = 0; levels && k < area; k++)
        levels[k] = level_at(map, &image, k / image.width, k % image.width);
    if (levels && png_image_write_to_memory(&image, levels + area, &size, 0, levels, 0, colours)) {
        fprintf(stream,
                "<image x='%g' y='%g' width='%g' height='%g' preserveAspectRatio='none' "
                "xlink:href='data:image/png;base64,",
                left, top, width, height);
        write_base64(stream, levels + area, size);
        fputs("'/>\n", stream);
    }
    free(levels);
}

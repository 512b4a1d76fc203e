#include "deconvolve/camera.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/output.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const NAMES[FIGURES] = {"offset", "gain", "read-noise", "read-variance"};
static const char *const RANGES[FIGURES] = {"finite", "above 0", "0 or more", "0 or more"};

static bool is_possible(size_t figure, double value)
{
    return isfinite(value) && (figure == OFFSET || value > 0 || (figure != GAIN && value == 0));
}

/* NaN for the name of a file. */
static double parse_figure(size_t figure, const char *text)
{
    double value;
    if (number_parse(text, '.', &value)) {
        if (!is_possible(figure, value))
            refuse("--%s must be %s, not %s", NAMES[figure], RANGES[figure], text);
        return value;
    }
    if (access(text, F_OK) != 0)
        refuse("--%s needs a number such as 1.5, or a TIFF map, and there is no file '%s'",
               NAMES[figure], text);
    output_protect(text);
    return NAN;
}

static bool is_map(const camera *self, size_t figure)
{
    return self->texts[figure] && isnan(self->numbers[figure]);
}

static double value_at(const camera *self, size_t figure, size_t pixel)
{
    return self->maps[figure] ? self->maps[figure][pixel] : self->numbers[figure];
}

/* From a variance in the camera's units to a deviation in photons. */
static double read_noise_at(const camera *self, size_t pixel)
{
    return sqrt(value_at(self, READ_VARIANCE, pixel)) /
           (self->texts[GAIN] ? value_at(self, GAIN, pixel) : 1);
}

void camera_parse(camera *self, settings *given)
{
    const char *const *texts = self->texts;
    if (texts[READ_NOISE] && texts[READ_VARIANCE])
        refuse("--read-noise and --read-variance both give the read noise; choose one");
    if (camera_has_read_noise(self) && !isnan(given->of[CPGD_SETTING_NOISE]))
        refuse("--noise is all of a pixel's noise, so --%s cannot go with it",
               NAMES[texts[READ_NOISE] ? READ_NOISE : READ_VARIANCE]);
    for (size_t figure = 0; figure < FIGURES; figure++)
        self->numbers[figure] = texts[figure] ? parse_figure(figure, texts[figure]) : NAN;
    if (texts[READ_VARIANCE])
        self->numbers[READ_NOISE] = read_noise_at(self, 0);
    memcpy(given->of + CPGD_SETTING_OFFSET, self->numbers, READ_VARIANCE * sizeof(double));
}

static bool has_size(const frames *map, size_t height, size_t width)
{
    return map->whole[0] == height && map->whole[1] == width;
}

static double *read_map(size_t figure, const char *path, const frames *grid)
{
    frames map = frames_open_calibration(path, grid);
    const window region = grid->region;
    if (map.total != 1)
        refuse("%s has %zu frames, but a map for --%s is one image", path, map.total,
               NAMES[figure]);
    if (has_size(&map, grid->whole[0], grid->whole[1]))
        frames_set_region(&map, region);
    else if (!has_size(&map, region.height, region.width))
        refuse("%s has %zu x %zu pixels, but a map for --%s needs the frames' %zu x %zu%s", path,
               map.whole[1], map.whole[0], NAMES[figure], grid->whole[1], grid->whole[0],
               has_size(grid, region.height, region.width) ? "" : ", or the size of --roi");
    double *values = frames_read_all(&map);
    frames_close(&map);
    size_t usable = 0;
    for (size_t k = 0; k < frames_area(grid); k++) {
        usable += is_possible(figure, values[k]);
        values[k] = is_possible(figure, values[k]) ? values[k] : NAN;
    }
    if (usable == 0)
        refuse("%s: --%s must be %s, and no pixel of this map is", path, NAMES[figure],
               RANGES[figure]);
    return values;
}

void camera_read_maps(camera *self, const frames *grid)
{
    for (size_t figure = 0; figure < FIGURES; figure++)
        if (is_map(self, figure))
            self->maps[figure] = read_map(figure, self->texts[figure], grid);
    if (!self->texts[READ_VARIANCE] || !isnan(self->numbers[READ_NOISE]))
        return;
    self->maps[READ_NOISE] = allocate(frames_area(grid), sizeof(double));
    for (size_t k = 0; k < frames_area(grid); k++)
        self->maps[READ_NOISE][k] = read_noise_at(self, k);
}

void camera_give_maps(const camera *self, cpgd_job *job)
{
    for (size_t figure = 0; figure <= READ_NOISE; figure++)
        if (self->maps[figure])
            require(cpgd_image_set_map(job, (cpgd_setting)(CPGD_SETTING_OFFSET + figure),
                                       self->maps[figure]));
}

void camera_free_maps(camera *self)
{
    for (size_t figure = 0; figure < FIGURES; figure++) {
        free(self->maps[figure]);
        self->maps[figure] = NULL;
    }
}

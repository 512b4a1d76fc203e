/* From a camera's pixels to photons. */
#include "job/image/image.h"

#include "simd/dense.h"

enum { RUN_LENGTH = 512 }; /* of pixels that a vector kernel can pass over together */

/* Of a setting, or of its map where that is finite. */
static double mean_figure(const image *self, size_t map, double setting)
{
    double sum = 0, count = 0;
    for (size_t k = 0; k < self->area && self->maps[map]; k++) {
        sum += isfinite(self->maps[map][k]) ? self->maps[map][k] : 0;
        count += isfinite(self->maps[map][k]);
    }
    return count > 0 ? sum / count : setting;
}

double cpgd__background_photons(const cpgd_job *job)
{
    if (!IS_GIVEN(job, BACKGROUND))
        return NAN;
    const double offset = mean_figure(job->subject, OFFSETS, given_or(SETTING(job, OFFSET), 0));
    return (SETTING(job, BACKGROUND) - offset) /
           mean_figure(job->subject, GAINS, given_or(SETTING(job, GAIN), 1));
}

static void convert_row(const cpgd_job *job, size_t first, size_t count, const double *pixels,
                        double *out, pixel_state *states)
{
    double *const *maps = ((const image *)job->subject)->maps;
    const double offset = given_or(SETTING(job, OFFSET), 0), gain = given_or(SETTING(job, GAIN), 1);
    if (!maps[OFFSETS] && !maps[GAINS] && !maps[READ_NOISES]) {
        COPY(out, pixels, count);
        for (size_t j = 0; j < count && (offset != 0 || gain != 1); j++)
            out[j] = (pixels[j] - offset) / gain;
        return;
    }
    for (size_t j = 0, k = first; j < count; j++, k++) {
        const double own_gain = maps[GAINS] ? maps[GAINS][k] : gain;
        out[j] = (pixels[j] - (maps[OFFSETS] ? maps[OFFSETS][k] : offset)) / own_gain;
        if (!(own_gain > 0 &&
              isfinite(out[j] + own_gain + (maps[READ_NOISES] ? maps[READ_NOISES][k] : 0)))) {
            out[j] = NAN;
            states[j] = MISSING;
        }
    }
}

cpgd_status cpgd__load_photons(const cpgd_job *job, const double *pixels, box part, double width,
                               frame *into)
{
    const image *self = job->subject;
    TRY(cpgd__frame_open(into, part.height, part.width));
    raster grid = pixels_of(into);
    grid.pixels = pixels;
    TRY(cpgd__mark_saturated(&into->scratch, grid, SETTING(job, SATURATION)));
    if (!uses_solver(job))
        cpgd__mark_blanks(grid);
    for (size_t i = 0, k = 0; i < part.height; i++, k += part.width)
        convert_row(job, ((size_t)part.top + i) * self->shape[1] + (size_t)part.left, part.width,
                    pixels + k, into->data + k, into->states + k);
    const sharpness along = cpgd__gaussian_sharpness(width);
    /* Steps of the converter are a floor on the noise, and only the camera's own values show them.
     */
    return cpgd__mark_spikes(&into->scratch,
                             self->maps[OFFSETS] || self->maps[GAINS] ? pixels_of(into) : grid,
                             (sharpness[]){along, along});
}

/* The unit is a power of two, so that the answer does not depend on it. */
static cpgd_status find_units(const frame *f, units *out)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t first = 0, area = f->height * f->width; first < area; first += RUN_LENGTH) {
        const size_t length = MIN(area - first, RUN_LENGTH);
        const double *run = f->data + first;
        if (DENSE->largest(length, run) <= high && DENSE->least(length, run) >= low)
            continue;
        for (size_t k = 0; k < length; k++) {
            low = f->states[first + k] <= SATURATED && run[k] < low ? run[k] : low;
            high = f->states[first + k] <= SATURATED && run[k] > high ? run[k] : high;
        }
    }
    REQUIRE(high - low < INFINITY, "The pixels' range is too wide for a double to hold.");
    int exponent = 0;
    frexp(high > low ? high - low : 1, &exponent);
    *out = (units){high < low ? 0 : low, ldexp(1, MAX(exponent - 1, -1000))};
    return CPGD_OK;
}

static cpgd_status map_read_noise(const image *self, box part, double unit, frame *f)
{
    SCRATCH(&f->planes, double, variances, part.height * part.width);
    for (size_t i = 0, k = 0; i < part.height; i++)
        for (size_t j = 0; j < part.width; j++, k++) {
            const double noise = self->maps[READ_NOISES][((size_t)part.top + i) * self->shape[1] +
                                                         (size_t)part.left + j] /
                                 unit;
            variances[k] = isfinite(noise) ? noise * noise : 0;
        }
    f->read_variance = variances;
    return CPGD_OK;
}

cpgd_status cpgd__adopt_units(const cpgd_job *job, box part, units *in, frame *f)
{
    const image *self = job->subject;
    TRY(in->unit > 0 ? CPGD_OK : find_units(f, in));
    const double zero = in->zero, scale = 1 / in->unit;
    double *data = f->data;
    for (size_t k = 0, area = f->height * f->width; k < area; k++)
        data[k] = (data[k] - zero) * scale;
    const double read_noise =
        self->maps[READ_NOISES] ? 0 : given_or(SETTING(job, READ_NOISE), 0) * scale;
    f->settings =
        (frame_settings){.is_signed = self->is_signed,
                         .holds_width = SETTING(job, HOLD_SIGMA) == 1 || self->measured,
                         .false_alarms = given_or(SETTING(job, FALSE_ALARMS), DEFAULT_FALSE_ALARMS),
                         .merge = given_or(SETTING(job, MERGE), 0),
                         .noise = SETTING(job, NOISE) * scale,
                         .background = (cpgd__background_photons(job) - zero) * scale,
                         .spacing = SETTING(job, BACKGROUND_SPACING),
                         .least_variance = read_noise * read_noise,
                         .least_slope = is_poisson(job) ? scale : 0,
                         .dark = -zero * scale};
    return self->maps[READ_NOISES] && !IS_GIVEN(job, NOISE)
               ? map_read_noise(self, part, in->unit, f)
               : CPGD_OK;
}

cpgd_status cpgd__count_flaws(cpgd_job *job, const frame *f)
{
    const size_t area = f->height * f->width;
    size_t counts[BLANK + 1] = {0}, flawed = 0;
    for (size_t k = 0; k < area; k++)
        flawed += f->states[k] != USABLE;
    for (size_t k = 0; k < area && flawed; k++)
        if (f->states[k] != USABLE)
            counts[f->states[k]]++;
    double *summary = job->answer.summary;
    summary[CPGD_SUMMARY_MISSING] = (double)counts[MISSING];
    summary[CPGD_SUMMARY_SATURATED] = (double)counts[SATURATED];
    summary[CPGD_SUMMARY_HOT] = (double)counts[HOT];
    summary[CPGD_SUMMARY_BLANK] = (double)counts[BLANK];
    REQUIRE(flawed < area, "Every pixel is missing or NaN%s.",
            counts[MISSING] < area ? ", or saturated" : "");
    return CPGD_OK;
}

/* The filters that score a source at every pixel, measured on the blur itself. */
#include "inference/frame/frame.h"

#include "inference/noise.h"
#include "simd/dense.h"

enum { MOST_TERMS = 4, POWER_STEPS = 8, MOST_FILTERS = 32, DEPTH_SAMPLES = 33 };
static const double kept_energy = 0.97; /* of the blur, by a filter's terms */
static const double depth_step = 0.6;   /* between filters, in correlation lengths */

/* In root mean squares of the distance under the blur's energy: three widths of a Gaussian. */
static const double core_spans = 3 * M_SQRT2;
static const double least_width = 0.3, least_margin = 0.5; /* where one pixel has all the light */

/* The blur of a source at the centre of a pixel, with its slopes. */
typedef struct stamp {
    box where;
    size_t area;
    double *values;
} stamp;

static cpgd_status open_stamp(frame *self, const double *radii, stamp *out)
{
    const size_t down = (size_t)MIN(ceil(radii[ALONG_Y] - 0.5), (double)self->height - 1);
    const size_t across = (size_t)MIN(ceil(radii[ALONG_X] - 0.5), (double)self->width - 1);
    out->where = (box){-(ptrdiff_t)down, -(ptrdiff_t)across, 2 * down + 1, 2 * across + 1};
    out->area = out->where.height * out->where.width;
    TAKE(&self->scratch, out->values,
         (1 + BLUR_COORDINATES) * out->area + drawing_room(out->where));
    return CPGD_OK;
}

static void draw_stamp(const blur *b, double form, const stamp *s)
{
    b->draw(b, (double[]){0.5, 0.5, form}, s->where, s->values, s->values + s->area, s->area,
            s->values + (1 + BLUR_COORDINATES) * s->area);
}

/* The inverse of the distance along a coordinate over which the normalised blur changes. */
static double rate_along(const stamp *s, size_t coordinate)
{
    const double *slopes = s->values + (1 + coordinate) * s->area;
    const double energy = DENSE->dot(s->area, s->values, s->values);
    const double along = DENSE->dot(s->area, s->values, slopes);
    const double across = DENSE->dot(s->area, slopes, slopes) - along / energy * along;
    return across > 0 ? sqrt(across / energy) : 0;
}

static void widen_core(const stamp *s, double *core)
{
    double energy = 0, squares[2] = {0, 0};
    const double *value = s->values;
    for (ptrdiff_t i = s->where.top; i <= -s->where.top; i++)
        for (ptrdiff_t j = s->where.left; j <= -s->where.left; j++, value++) {
            energy += *value * *value;
            squares[ALONG_Y] += *value * *value * (double)(i * i);
            squares[ALONG_X] += *value * *value * (double)(j * j);
        }
    for (size_t a = 0; a < 2; a++)
        core[a] = fmax(core[a], core_spans * sqrt(squares[a] / energy));
}

/* Sets the bank's lengths, and paths[DEPTH_SAMPLES] to the distance in depth from the first form,
 * in correlation lengths. */
static cpgd_status measure_blur(frame *self, double *paths)
{
    const blur *b = self->by.blur;
    filter_bank *bank = &self->bank;
    const size_t samples = b->has_depth ? DEPTH_SAMPLES : 1;
    const double step = (b->forms[1] - b->forms[0]) / (DEPTH_SAMPLES - 1);
    double rates[2] = {0, 0};
    stamp s;
    TRY(open_stamp(self, b->reach, &s));
    for (size_t n = 0; n < samples; n++) {
        draw_stamp(b, b->has_depth ? b->forms[0] + (double)n * step : 0, &s);
        widen_core(&s, bank->core);
        for (size_t a = 0; a < 2; a++)
            rates[a] += rate_along(&s, a) / (double)samples;
        paths[n] = n ? paths[n - 1] + step * rate_along(&s, ALONG_FORM) : 0;
    }
    for (size_t a = 0; a < 2; a++) {
        bank->widths[a] = MAX(MIN(M_SQRT1_2 / rates[a], 2 * b->widths[a]), least_width);
        bank->core[a] = MIN(MAX(bank->core[a], 3 * bank->widths[a]), MAX(b->reach[a], 1));
        bank->extents[a] = MAX(bank->core[a] / 3, bank->widths[a]);
    }
    return CPGD_OK;
}

/* Takes the leading singular term out of the stamp, by the power method, and returns its energy. */
static double take_term(const stamp *s, double *down, double *across)
{
    const size_t height = s->where.height, width = s->where.width;
    size_t brightest = 0;
    for (size_t k = 0; k < s->area; k++)
        brightest = fabs(s->values[k]) > fabs(s->values[brightest]) ? k : brightest;
    for (size_t i = 0; i < height; i++)
        down[i] = i == brightest / width;
    for (int step = 0; step < POWER_STEPS; step++) {
        DENSE->multiply(1, width, height, down, height, s->values, width, across, width);
        const double norm = sqrt(DENSE->dot(width, across, across));
        for (size_t j = 0; j < width && norm > 0; j++)
            across[j] /= norm;
        for (size_t i = 0; i < height; i++)
            down[i] = DENSE->dot(width, s->values + i * width, across);
    }
    for (size_t i = 0; i < height; i++)
        DENSE->add_scaled(width, -down[i], across, s->values + i * width);
    return DENSE->dot(height, down, down);
}

static cpgd_status make_filter(frame *self, const stamp *s, double form, filter *out)
{
    const size_t height = s->where.height, width = s->where.width;
    *out = (filter){.form = form};
    TAKE(&self->planes, out->taps[ALONG_Y], MOST_TERMS * height);
    TAKE(&self->planes, out->taps[ALONG_X], MOST_TERMS * width);
    draw_stamp(self->by.blur, form, s);
    const double whole = DENSE->dot(s->area, s->values, s->values);
    double energy = 0;
    for (; out->terms < MOST_TERMS && energy < kept_energy * whole; out->terms++)
        energy += take_term(s, out->taps[ALONG_Y] + out->terms * height,
                            out->taps[ALONG_X] + out->terms * width);
    for (size_t k = 0; k < out->terms * height; k++)
        out->taps[ALONG_Y][k] /= sqrt(energy);
    out->norm = sqrt(whole);
    return CPGD_OK;
}

/* In a small frame the noise is hardly known. A source takes its own pixels from the estimate. */
static double noise_freedom(const frame *self)
{
    const double *extents = self->bank.extents;
    const double own = 4 * extents[ALONG_X] * (self->by.blur->is_signal ? 1 : 2 * extents[ALONG_Y]);
    const double area = (double)(self->height * self->width);
    return isnan(self->settings.noise) && self->settings.least_slope == 0
               ? MAX(area - 1 - own, area / 2 - 1)
               : INFINITY;
}

/* Spans are in correlation lengths. A source may lie half a step from a pixel and from a filter. */
static void set_threshold(frame *self, double depth_span)
{
    filter_bank *bank = &self->bank;
    const double steps[] = {self->by.blur->is_signal ? 0 : M_SQRT1_2 / bank->widths[ALONG_Y],
                            M_SQRT1_2 / bank->widths[ALONG_X], depth_span / (double)bank->count};
    const size_t counts[] = {self->height, self->width, bank->count};
    field scores = {.volumes = {self->settings.is_signed ? 2 : 1}};
    for (size_t a = 0; a < BLUR_COORDINATES; a++)
        for (size_t j = a + 1; j > 0; j--)
            scores.volumes[j] += steps[a] * (double)counts[a] * scores.volumes[j - 1];
    bank->threshold = cpgd__height(&scores, self->settings.false_alarms, noise_freedom(self));
    bank->margin =
        MAX(sqrt(kept_energy) * exp(-short_dot(BLUR_COORDINATES, steps, steps) / 8), least_margin);
}

cpgd_status cpgd__make_filters(frame *self)
{
    const arena_mark mark = mark_of(&self->scratch);
    const blur *b = self->by.blur;
    filter_bank *bank = &self->bank;
    double paths[DEPTH_SAMPLES] = {0};
    *bank = (filter_bank){0};
    TRY(measure_blur(self, paths));
    const double span = paths[DEPTH_SAMPLES - 1];
    bank->count = (size_t)MIN(MAX(ceil(span / depth_step), 1), MOST_FILTERS);
    TAKE(&self->planes, bank->filters, bank->count);
    stamp s;
    TRY(open_stamp(self, bank->core, &s));
    bank->radii[ALONG_Y] = s.where.height / 2;
    bank->radii[ALONG_X] = s.where.width / 2;
    for (size_t n = 0, sample = 0; n < bank->count; n++) {
        while (paths[sample] < span * ((double)n + 0.5) / (double)bank->count)
            sample++;
        const double share = (double)sample / (DEPTH_SAMPLES - 1);
        TRY(make_filter(self, &s,
                        b->has_depth ? b->forms[0] + share * (b->forms[1] - b->forms[0]) : 0,
                        bank->filters + n));
    }
    set_threshold(self, span);
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

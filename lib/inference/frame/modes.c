/* Ways in which a source's image may depart from the blur, and what else can pass for a source. */
#include "inference/frame/blend.h"

#include "simd/dense.h"

/* A blur's error reaches further than its core. It falls as the cube of the distance past this. */
static const double error_reach = 2.5; /* in widths */

enum { DIRECTIONS = 12 };
static const double strip_widths = 0.6; /* the breadth of the strips along a ridge */
static const double like_mass = 3;      /* a neighbour up to so many times as heavy may be part of it */

void cpgd__shape_modes(const blend *self, const account *a, size_t i, size_t count)
{
    const frame *f = self->frame;
    const source *s = a->sources + i;
    const size_t length = self->length, width = self->where.width;
    const double *phi = self->rows + a->starts[i] * length, *by_y = phi + length;
    const double *by_x = f->by.blur->is_signal ? by_y : by_y + length;
    const double *widths = f->bank.widths, aspect = widths[ALONG_X] / widths[ALONG_Y];
    const double left = (double)self->where.left + 0.5 - s->point[ALONG_X];
    double *restrict modes = modes_of(self, a);
    for (size_t row = 0; row < self->where.height; row++) {
        const double y = (double)self->where.top + (double)row + 0.5 - s->point[ALONG_Y];
        for (size_t k = row * width, j = 0; j < width; j++, k++) {
            const double x = left + (double)(int)j;
            const double down = y * by_y[k] - phi[k], across = x * by_x[k] - phi[k];
            if (f->by.blur->is_signal) {
                modes[k] = across;
                modes[length + k] = x * across;
                continue;
            }
            modes[SIZE_MODE * length + k] = down + across;
            modes[STRETCH_MODE * length + k] = down - across;
            modes[SHEAR_MODE * length + k] = y * by_x[k] * aspect + x * by_y[k] / aspect;
            for (size_t m = 0; LOPSIDED_MODES + m < count; m++)
                modes[(LOPSIDED_MODES + m) * length + k] = (m % 2 ? x : y) * (m / 2 ? across : down);
        }
    }
}

static double error_share(double square)
{
    const double spread = 1 + square / (error_reach * error_reach);
    return 1 / (spread * sqrt(spread));
}

static bool is_member(const blend *self, size_t index)
{
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i] == index)
            return true;
    return false;
}

/* The mass whose error falls on source i. */
static double mass_around(const blend *self, const account *a, size_t i)
{
    const frame *f = self->frame;
    const double *point = a->sources[i].point;
    vicinity near;
    cpgd__vicinity(f, a->sources + i, FARTHEST_NEAR, &near);
    double mass = 0;
    for (size_t n = 0; n < near.count; n++)
        if (!is_member(self, near.indices[n]))
            mass += fabs(f->sources[near.indices[n]].mass) * error_share(near.squares[n]);
    for (const source *s = a->sources; s < a->sources + a->count; s++)
        mass += fabs(s->mass) * error_share(square_apart(f, s->point, point));
    return mass;
}

added_noise cpgd__added_noise(const blend *self, const account *a, size_t i)
{
    const frame *f = self->frame;
    const source *s = a->sources + i;
    const double norm = norm_of(f, size_factor(f, s)), area = 1 / (norm * norm);
    const double stray = f->by.error > 0 ? f->by.error * mass_around(self, a, i) : 0;
    return (added_noise){f->doubts[cell_under(f, s->point)] * area * area * precision_of(a, i),
                         stray * stray * precision_of(a, i)};
}

/* What a level for each strip along one direction gains over one level for all, less what it would
 * gain from noise. `strips` has room for two sums for each. */
static double ridge_gain(const blend *self, const double *weights, const double *values,
                         double angle, size_t count, double *strips)
{
    const double *widths = self->frame->bank.widths;
    const double down = sin(angle) / MAX(strip_widths * widths[ALONG_Y], 0.5);
    const double across = cos(angle) / MAX(strip_widths * widths[ALONG_X], 0.5);
    const double first = across < 0 ? -across * (double)self->where.width : 0;
    ZERO(strips, 2 * count);
    for (size_t i = 0, k = 0; i < self->where.height; i++) {
        double place = first + down * (double)i;
        for (size_t j = 0; j < self->where.width; j++, k++, place += across) {
            double *strip = strips + 2 * (size_t)(int)place;
            strip[0] += weights[k];
            strip[1] += weights[k] * values[k];
        }
    }
    double gain = 0;
    for (const double *strip = strips; strip < strips + 2 * count; strip += 2)
        gain += strip[0] * sqrt(UNSEEN) > 1 ? strip[1] * strip[1] / strip[0] - 1 : 0;
    return gain;
}

cpgd_status cpgd__is_ridge(const blend *self, const account *a, bool *out)
{
    const size_t area = self->area, count = 2 * (self->where.height + self->where.width) + 2;
    const double *residuals = residuals_of(self, a);
    SCRATCH(&self->frame->scratch, double, values, 2 * area + 2 * count);
    double *weights = values + area, gain = -DENSE->dot(area, residuals, residuals);
    COPY(values, residuals, area);
    for (size_t i = 0; i < a->count; i++)
        if (fabs(a->sources[i].mass) <= like_mass * fabs(a->sources->mass)) {
            DENSE->add_scaled(area, a->sources[i].mass, self->rows + a->starts[i] * self->length,
                              values);
            gain -= (double)(a->starts[i + 1] - a->starts[i]);
        }
    gain += DENSE->dot(area, values, values);
    for (size_t k = 0; k < area; k++) {
        values[k] /= self->roots[k];
        weights[k] = self->roots[k] * self->roots[k];
    }
    *out = false;
    for (int n = 0; n < DIRECTIONS && !*out; n++)
        *out = ridge_gain(self, weights, values, M_PI * n / DIRECTIONS, count, weights + area) > gain;
    return CPGD_OK;
}

/* Ways in which a source's image may depart from the blur, and what else can pass for a source. */
#include "inference/frame/blend.h"

/* A blur's error reaches further than its core. It falls as the cube of the distance past this. */
static const double error_reach = 2.5; /* in widths */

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


/* Ways in which a source's image may depart from the blur, and what else can pass for a source. */
#include "inference/frame/blend.h"
#include "inference/frame/tune.h"

/* A blur's error reaches further than its core. It falls as the cube of the distance past this. */
static const double error_reach = 2.5; /* in widths */
static const double core_radius = 3;

/* Glare starts a cell's width before the vicinity of a source ends, so that no place is left out. */
static const double nearest_glare = FARTHEST_NEAR - 2;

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

/* Outside its core, a source's error is at least that of its rim. */
static double stray_from(const frame *f, const source *s, double square)
{
    const double error = square > core_radius * core_radius ? MAX(f->by.error, f->by.glare) : f->by.error;
    return error * fabs(s->mass) * error_share(square);
}

/* The mass that errors of the blur may put where source i is. */
static double stray_mass(const blend *self, const account *a, size_t i)
{
    const frame *f = self->frame;
    const double *point = a->sources[i].point;
    vicinity near;
    near.count = 0;
    if (f->by.error > LEAST_BLUR_ERROR || f->by.glare > 0)
        cpgd__vicinity(f, a->sources + i, FARTHEST_NEAR, &near);
    double mass = f->glares[cell_under(f, point)];
    for (size_t n = 0; n < near.count; n++)
        if (!is_member(self, near.indices[n]))
            mass += stray_from(f, f->sources + near.indices[n], near.squares[n]);
    for (size_t j = 0; j < a->count; j++)
        mass += j == i ? 0 : stray_from(f, a->sources + j, square_apart(f, a->sources[j].point, point));
    const double norms = norm_of(f, 1) / norm_of(f, MAX(size_factor(f, a->sources + i), 1));
    return norms * norms * mass + stray_from(f, a->sources + i, 0); /* a wider one gathers more */
}

/* Only a source that is bright enough for its glare to reach the noise costs anything here. */
void cpgd__spread_glare(frame *self)
{
    const size_t rows = self->levels.rows, columns = self->levels.columns;
    const double sides[] = {(double)self->height / (double)rows, (double)self->width / (double)columns};
    ZERO(self->glares, rows * columns);
    for (const source *s = self->sources; s < self->sources + self->count; s++) {
        const double glare = MAX(self->by.glare, self->by.error) * fabs(s->mass);
        const double noise = sqrt(self->variances.values[cell_under(self, s->point)]) / norm_of(self, 1);
        if (glare * error_share(nearest_glare * nearest_glare) < noise)
            continue;
        const double reach = error_reach * cbrt(glare / noise), *widths = self->bank.widths;
        const box lit = cpgd__box_around(self, s->point, (double[]){reach * widths[0], reach * widths[1]});
        const size_t last_row = cell_of((size_t)lit.top + lit.height - 1, self->height, rows);
        const size_t last_column = cell_of((size_t)lit.left + lit.width - 1, self->width, columns);
        for (size_t i = cell_of((size_t)lit.top, self->height, rows); i <= last_row; i++)
            for (size_t j = cell_of((size_t)lit.left, self->width, columns); j <= last_column; j++) {
                const double middle[] = {((double)i + 0.5) * sides[0], ((double)j + 0.5) * sides[1]};
                const double square = square_apart(self, s->point, middle);
                if (square > nearest_glare * nearest_glare)
                    self->glares[i * columns + j] += glare * error_share(square);
            }
    }
}

added_noise cpgd__added_noise(const blend *self, const account *a, size_t i)
{
    const frame *f = self->frame;
    const source *s = a->sources + i;
    const double norm = norm_of(f, size_factor(f, s)), area = 1 / (norm * norm);
    const double stray = stray_mass(self, a, i);
    return (added_noise){f->doubts[cell_under(f, s->point)] * area * area * precision_of(a, i),
                         stray * stray * precision_of(a, i)};
}


#include "inference/frame/bars.h"

/* A blur's error reaches further than its core, and falls as the cube of the distance past this. */
static const double error_reach = 2.5, core_radius = 3;
static const double error_tail = 9; /* the gain that it can give, over its mean */
/* Glare starts a cell's width before the vicinity of a source ends, so that no place is left out.
 */
static const double nearest_glare = FARTHEST_NEAR - 2;

/* Only this share of a background's variance counts against a lone source. One that needs the
 * discount must in the end stand out of a free hill. */
static const double lone_share = 0.3;

/* The crowd's bar is for a source within this distance of another, whose score has this square,
 * among masses of this spread. It grows by the last number where the spread is not known. */
static const double beside = 3, usual_square = 400, usual_spread = 0.25, unknown_masses = 6;

static double error_share(double square)
{
    const double spread = 1 + square / (error_reach * error_reach);
    return 1 / (spread * sqrt(spread));
}

static double stray_from(const frame *f, const source *s, double square)
{
    const double glare = square > core_radius * core_radius ? f->by.glare : 0;
    return MAX(f->by.error, glare) * fabs(s->mass) * error_share(square);
}

static bool is_member(const blend *b, size_t index)
{
    for (size_t i = 0; i < b->member_count; i++)
        if (b->members[i] == index)
            return true;
    return false;
}

/* The mass that errors of the blur may put where source i is. A wider one gathers more. */
static double stray_mass(const blend *b, const account *a, size_t i)
{
    const frame *f = b->frame;
    const source *s = a->sources + i;
    vicinity near;
    near.count = 0;
    if (f->by.error > LEAST_BLUR_ERROR || f->by.glare > 0)
        cpgd__vicinity(f, s, FARTHEST_NEAR, &near);
    double mass = f->glares[cell_under(f, s->point)];
    for (size_t n = 0; n < near.count; n++)
        if (!is_member(b, near.indices[n]))
            mass += stray_from(f, f->sources + near.indices[n], near.squares[n]);
    for (const source *other = a->sources; other < a->sources + a->count; other++)
        mass += other == s ? 0 : stray_from(f, other, square_apart(f, other->point, s->point));
    const double norms = norm_of(f, 1) / norm_of(f, MAX(size_factor(f, s), 1));
    return norms * norms * mass + stray_from(f, s, 0);
}

/* Adds to the cells from the distance `nearest` on, as far as it reaches the noise. */
static void add_glare(const frame *self, const source *s, double mass, double nearest, double *out)
{
    const size_t rows = self->levels.rows, columns = self->levels.columns;
    const double noise = sqrt(variance_under(self, s->point)) / norm_of(self, 1);
    if (mass * error_share(nearest * nearest) <= noise)
        return;
    const box lit =
        cpgd__box_around(self, s->point, error_reach * cbrt(mass / noise), self->bank.widths);
    const size_t top = (size_t)lit.top, left = (size_t)lit.left;
    const size_t last_row = cell_of(top + lit.height - 1, self->height, rows);
    const size_t last_column = cell_of(left + lit.width - 1, self->width, columns);
    for (size_t i = cell_of(top, self->height, rows); i <= last_row; i++)
        for (size_t j = cell_of(left, self->width, columns); j <= last_column; j++) {
            const double middle[] = {((double)i + 0.5) * (double)self->height / (double)rows,
                                     ((double)j + 0.5) * (double)self->width / (double)columns};
            const double square = square_apart(self, s->point, middle);
            if (square >= nearest * nearest)
                out[i * columns + j] += mass * error_share(square);
        }
}

void cpgd__spread_glare(frame *self)
{
    const double glare = MAX(self->by.glare, self->by.error);
    ZERO(self->glares, cells_of(self->levels));
    for (const source *s = self->sources; s < self->sources + self->count; s++)
        add_glare(self, s, glare * fabs(s->mass), nearest_glare, self->glares);
}

void cpgd__stray_masses(const frame *self, double *out)
{
    ZERO(out, cells_of(self->levels));
    for (const source *s = self->sources; s < self->sources + self->count; s++)
        add_glare(self, s, self->by.error * fabs(s->mass), 0, out);
}

added_noise cpgd__added_noise(const blend *b, const account *a, size_t i)
{
    const frame *f = b->frame;
    const source *s = a->sources + i;
    const double norm = norm_of(f, size_factor(f, s)), area = 1 / (norm * norm);
    const double level = f->level_variances[cell_under(f, s->point)], stray = stray_mass(b, a, i);
    return (added_noise){level * area * area * precision_of(a, i),
                         stray * stray * precision_of(a, i)};
}

/* Twice the logarithm of the odds against a neighbour. They lengthen as the data narrow the place
 * where it could hide, and as the masses spread. */
static double bar_beside(const frame *f, double square)
{
    const double spread = f->crowd.mass_spread;
    const double masses = spread > 0 ? 2 * log(MAX(spread / usual_spread, 1)) : unknown_masses;
    return MIN(f->crowd.bar + masses + log(MAX(square / usual_square, 1)), lone_bar(f));
}

/* The background's error counts only as far as the neighbours could not make up for it. */
double cpgd__bar_for(const blend *b, const account *a, size_t i, double gain)
{
    const frame *f = b->frame;
    const source *s = a->sources + i;
    const added_noise added = cpgd__added_noise(b, a, i);
    const double square = s->mass * s->mass * precision_of(a, i);
    bool is_beside = false;
    for (size_t j = 0; j < a->count; j++)
        is_beside |= j != i && square_apart(f, s->point, a->sources[j].point) < beside * beside;
    const double share = is_beside ? MIN(MAX(gain / square, 0), 1) : lone_share;
    const double bar =
        is_beside ? bar_beside(f, square) : lone_bar(f) - cpgd__mass_cost(f, s->mass);
    return bar * (1 + share * added.background) + error_tail * added.blur;
}

double cpgd__least_bar(const blend *b, const account *a)
{
    return b->frame->crowd.bar + error_tail * cpgd__added_noise(b, a, 0).blur;
}

double cpgd__width_bar(const blend *b, const account *a)
{
    return lone_bar(b->frame) * (1 + cpgd__added_noise(b, a, 0).background);
}

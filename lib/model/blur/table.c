#include "model/blur/table.h"

#include "linalg/blas.h"
#include "model/blur/spline.h"
#include "simd/dense.h"
#include "simd/pixels.h"

enum { SIDE = 32 }; /* a box is drawn in tiles, whose steps each fit a square of this side */

enum { WIDTH_STEPS = 50 };
static const double width_tolerance = 1e-4;
static const double least_width = 0.1; /* in pixels: a narrower source looks the same */

/* The pixels of a box along one axis that get light, and the first coefficient that they meet. */
typedef struct lit_range {
    size_t first, count, coefficient;
    taps taps;
} lit_range;

static void find_lit(const blur_table *t, size_t along, double position, size_t length,
                     lit_range *out)
{
    const double step = (double)t->oversampling, place = table_place(t, along, position);
    const double last = (double)(t->shape[along] + TABLE_MARGIN - 1);
    out->count = 0;
    if (!(place < last + 1 && place >= -step * (double)(length - 1)))
        return;
    const ptrdiff_t truncated = (ptrdiff_t)place, whole = truncated - (place < (double)truncated);
    out->first = whole < 0 ? divide_up((size_t)-whole, t->oversampling) : 0;
    out->coefficient = (size_t)(whole + (ptrdiff_t)(out->first * t->oversampling));
    out->count = MIN(((size_t)last - out->coefficient) / t->oversampling + 1, length - out->first);
    spline_taps(LATERAL_TAPS, place - (double)whole, -step, &out->taps);
}

typedef struct drawing {
    const blur_table *table;
    lit_range y, x;
    taps depth;
    size_t plane, pitch;
    double *outputs[1 + BLUR_COORDINATES]; /* at the first lit pixel; NULL if it is not drawn */
} drawing;

typedef struct tile {
    size_t top, left, height, width;
    size_t phases, span;                       /* the columns that it needs of each phase */
    _Alignas(64) double slice[2][SIDE * SIDE]; /* at the source's depth, and the slope by that */
    double rows[3][SIDE * SIDE];               /* at its y too, and the slopes by y and depth */
} tile;

/* Fills one phase of the tile's `rows`. */
static void filter_depth_and_y(drawing *d, tile *part, size_t phase)
{
    const blur_table *t = d->table;
    const size_t step = t->oversampling, fine = step * (part->height - 1) + d->y.taps.count;
    const bool by_y = d->outputs[1 + ALONG_Y], by_depth = d->outputs[1 + ALONG_FORM];
    const double *in = t->numbers + table_index(t, d->plane, d->y.coefficient + step * part->top,
                                                d->x.coefficient + step * part->left + phase);
    size_t pitch = step * t->columns;
    if (t->base.has_depth) {
        FILTER->apply(&d->depth, &(filter_block){fine, part->span, pitch, SIDE}, in, part->slice[0],
                      by_depth ? part->slice[1] : NULL);
        in = part->slice[0], pitch = SIDE;
    }
    for (size_t k = 0; k < d->y.taps.count; k++)
        d->y.taps.offsets[k] = k * pitch;
    const filter_block block = {part->height, part->span, step * pitch, part->phases * SIDE};
    const size_t at = phase * SIDE;
    FILTER->apply(&d->y.taps, &block, in, part->rows[0] + at, by_y ? part->rows[1] + at : NULL);
    if (by_depth)
        FILTER->apply(&d->y.taps, &block, part->slice[1], part->rows[2] + at, NULL);
}

static void draw_tile(drawing *d, tile *part)
{
    for (size_t phase = 0; phase < part->phases; phase++)
        filter_depth_and_y(d, part, phase);
    const filter_block block = {part->height, part->width, part->phases * SIDE, d->pitch};
    const size_t at = part->top * d->pitch + part->left;
    double *const *out = d->outputs;
    FILTER->apply(&d->x.taps, &block, part->rows[0], out[0] + at,
                  out[1 + ALONG_X] ? out[1 + ALONG_X] + at : NULL);
    if (out[1 + ALONG_Y])
        FILTER->apply(&d->x.taps, &block, part->rows[1], out[1 + ALONG_Y] + at, NULL);
    if (out[1 + ALONG_FORM])
        FILTER->apply(&d->x.taps, &block, part->rows[2], out[1 + ALONG_FORM] + at, NULL);
}

static void draw_tiles(drawing *d)
{
    const size_t step = d->table->oversampling, extra = (LATERAL_TAPS - 1) / step;
    tile part;
    part.phases = MIN(step, LATERAL_TAPS);
    const size_t height = MIN((SIDE - LATERAL_TAPS) / step + 1, SIDE / part.phases);
    for (size_t k = 0; k < LATERAL_TAPS; k++)
        d->x.taps.offsets[k] = k < step ? k * SIDE : d->x.taps.offsets[k - step] + 1;
    for (part.top = 0; part.top < d->y.count; part.top += part.height) {
        part.height = MIN(height, d->y.count - part.top);
        for (part.left = 0; part.left < d->x.count; part.left += part.width) {
            const size_t rest = d->x.count - part.left; /* shared evenly, so no tile is a sliver */
            part.width = divide_up(rest, divide_up(rest, SIDE - extra));
            part.span = part.width + extra;
            draw_tile(d, &part);
        }
    }
}

static void draw(const blur *self, const double *point, box where, double *values, double *slopes,
                 size_t stride, double *work)
{
    const blur_table *t = (const blur_table *)self;
    const size_t area = where.height * where.width;
    (void)work;
    if (!area)
        return;
    drawing d = {t, .y = {.count = 1, .taps = {1, .weights = {1}}}, .pitch = where.width};
    if (!self->is_signal)
        find_lit(t, ALONG_Y, point[ALONG_Y] - (double)where.top, where.height, &d.y);
    find_lit(t, ALONG_X, point[ALONG_X] - (double)where.left, where.width, &d.x);
    if (self->has_depth)
        d.plane = cpgd__depth_taps(t->slices, table_depth(t, point[ALONG_FORM]), 1 / t->spacing,
                                   &d.depth);
    for (size_t k = 0; k < d.depth.count; k++)
        d.depth.offsets[k] = k * t->rows * t->oversampling * t->columns;
    const size_t parts = slopes ? 1 + BLUR_COORDINATES : 1;
    for (size_t part = 0; part < parts; part++) {
        double *out = part ? slopes + (part - 1) * stride : values;
        const bool drawn = part != 1 + ALONG_FORM || self->has_depth;
        if (!drawn || d.y.count * d.x.count < area)
            ZERO(out, area);
        d.outputs[part] = drawn ? out + d.y.first * where.width + d.x.first : NULL;
    }
    draw_tiles(&d);
    for (size_t part = 0; part < parts && self->is_signal; part++)
        for (size_t i = 1; i < where.height && d.outputs[part]; i++)
            COPY(d.outputs[part] + i * where.width, d.outputs[part], d.x.count);
}

const blur_table *cpgd__as_table(const blur *self)
{
    return self->draw == draw ? (const blur_table *)self : NULL;
}

/* The mean and the variance of profile[count] under the given weights. */
static void find_moments(size_t count, const double *profile, const double *weights, double *mean,
                         double *variance)
{
    double sums[3] = {0};
    for (size_t k = 0; k < count; k++) {
        const double term = profile[k] * weights[k], away = (double)k - *mean;
        sums[0] += term, sums[1] += term * away, sums[2] += term * away * away;
    }
    if (sums[0] > 0 && sums[2] >= 0) {
        *variance = sums[2] / sums[0];
        *mean += sums[1] / sums[0];
    }
}

/* profiles[a][shape[a]]: a slice's sums along the other axis, under that axis's weights. */
static void project(const size_t *shape, const double *slice, double *const *weights,
                    double *const *profiles)
{
    ZERO(profiles[1], shape[1]);
    for (size_t i = 0; i < shape[0]; i++) {
        profiles[0][i] = DENSE->dot(shape[1], slice + i * shape[1], weights[1]);
        DENSE->add_scaled(shape[1], weights[0][i], slice + i * shape[1], profiles[1]);
    }
}

/* The nearest Gaussian has twice the variance of its product with the slice. Its centre is held at
 * that of the slice's energy, so that it spans all the lobes. */
static cpgd_status fit_widths(arena *scratch, const blur_samples *s, const double *slice,
                              double *widths)
{
    const size_t area = s->shape[0] * s->shape[1];
    const double peak = DENSE->largest(area, slice);
    double *weights[2], *profiles[2], centres[2] = {0, 0}, variances[2] = {0, 0};
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, energy, area);
    for (size_t e = 0; e < area; e++)
        energy[e] = peak > 0 ? slice[e] / peak * (slice[e] / peak) : 0;
    for (size_t a = 0; a < 2; a++) {
        TAKE(scratch, weights[a], s->shape[a]);
        TAKE(scratch, profiles[a], s->shape[a]);
        for (size_t k = 0; k < s->shape[a]; k++)
            weights[a][k] = 1;
    }
    project(s->shape, energy, weights, profiles);
    for (size_t e = 0; e < 4; e++) /* the second turn takes the variance about the centre */
        find_moments(s->shape[e % 2], profiles[e % 2], weights[e % 2], &centres[e % 2],
                     &variances[e % 2]);
    for (size_t step = 0, settled = 0; step < WIDTH_STEPS && settled < 2; step++) {
        for (size_t a = 0; a < 2; a++)
            for (size_t k = 0; k < s->shape[a]; k++)
                weights[a][k] =
                    exp(-pow((double)k - centres[a], 2) / fmax(4 * variances[a], least_width));
        project(s->shape, slice, weights, profiles);
        settled = 0;
        for (size_t a = 0; a < 2; a++) {
            const double before = variances[a];
            find_moments(s->shape[a], profiles[a], weights[a], &(double){centres[a]},
                         &variances[a]);
            settled += fabs(variances[a] - before) <= width_tolerance * before;
        }
    }
    for (size_t a = 0; a < 2; a++) /* a pixel's own width adds a twelfth */
        widths[a] = sqrt(fmax(2 * variances[a] / pow((double)s->oversampling, 2) - PIXEL_VARIANCE,
                              least_width * least_width));
    widths[ALONG_Y] = widths[s->shape[0] > 1 ? ALONG_Y : ALONG_X];
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

static cpgd_status measure_widths(arena *scratch, const blur_samples *s, blur_table *t)
{
    for (size_t k = 0; k < s->slices; k++) {
        double widths[2];
        TRY(fit_widths(scratch, s, s->values + k * s->shape[0] * s->shape[1], widths));
        t->numbers[k] = sqrt(widths[0] * widths[1]);
        const double share = (double)((k == s->slices / 2) + (k == (s->slices - 1) / 2)) / 2;
        for (size_t a = 0; a < 2; a++)
            t->base.widths[a] += share * widths[a];
    }
    return CPGD_OK;
}

double cpgd__blur_width_at(const blur *self, double form)
{
    const blur_table *t = cpgd__as_table(self);
    if (!t || !self->has_depth)
        return exp(form) * mean_width(self);
    const double place = fmin(fmax(table_depth(t, form), 0), (double)(t->slices - 1));
    const size_t below = MIN((size_t)place, t->slices - 2);
    return t->numbers[below] +
           (place - (double)below) * (t->numbers[below + 1] - t->numbers[below]);
}

static cpgd_status find_coefficients(arena *scratch, const blur_samples *s, blur_table *t)
{
    const size_t planes = depth_planes(s->slices), height = s->shape[0], width = s->shape[1];
    const size_t area = height * width, top = t->base.is_signal ? 0 : TABLE_MARGIN;
    SCRATCH(scratch, double, map, planes * s->slices);
    SCRATCH(scratch, double, array, planes * area);
    TRY(cpgd__depth_map(scratch, s->slices, map));
    cpgd__gemm(AS_IS, AS_IS, planes, area, s->slices, map, s->slices, s->values, area, 0, array,
               area);
    TRY(top ? cpgd__lateral_coefficients(scratch, planes, height, width, array) : CPGD_OK);
    TRY(cpgd__lateral_coefficients(scratch, planes * height, width, 1, array));
    REQUIRE(isfinite(DENSE->largest(planes * area, array)), "The table's numbers are too large.");
    for (size_t line = 0; line < planes * height; line++)
        for (size_t j = 0; j < width; j++)
            t->numbers[table_index(t, line / height, top + line % height, TABLE_MARGIN + j)] =
                array[line * width + j];
    return CPGD_OK;
}

cpgd_status cpgd__require_table_size(size_t slices, const size_t *shape)
{
    REQUIRE_POINTER(shape);
    REQUIRE(slices >= 1 && slices <= MOST_SLICES, "`slices` is %zu; it must be from 1 to %d.",
            slices, MOST_SLICES);
    REQUIRE(shape[0] && shape[1], "The blur's slices have no pixels.");
    REQUIRE(size_product(slices, size_product(shape[0], shape[1])) <= MOST_TABLE_SAMPLES,
            "The blur has %zu slices of %zu by %zu; the limit is %d numbers in all.", slices,
            shape[1], shape[0], MOST_TABLE_SAMPLES);
    return CPGD_OK;
}

static blur_table layout_of(const blur_samples *s)
{
    const double half = s->spacing * (double)(s->slices - 1) / 2;
    blur_table t = {{draw, .is_signal = s->shape[0] == 1, s->slices > 1, {0 - half, half}},
                    s->slices,
                    {s->shape[0], s->shape[1]},
                    s->oversampling,
                    s->spacing,
                    .rows = s->shape[0] == 1 ? 1 : s->shape[0] + 2 * TABLE_MARGIN,
                    /* A phase that has a tap fewer than the first is read as far. */
                    .columns = divide_up(s->shape[1] + 2 * TABLE_MARGIN, s->oversampling) + 1};
    for (size_t a = t.base.is_signal; a < 2; a++)
        t.base.reach[a] = table_place(&t, a, 0.5) / (double)s->oversampling;
    t.base.bytes = sizeof t + sizeof(double) * table_index(&t, depth_planes(s->slices), 0, 0);
    return t;
}

cpgd_status cpgd__blur_of_table(const blur_samples *samples, blur **out)
{
    REQUIRE_OUT(out);
    TRY(cpgd__require_table_size(samples->slices, samples->shape));
    REQUIRE(samples->oversampling >= 1 && samples->oversampling <= MOST_OVERSAMPLING,
            "`oversampling` is %zu; it must be from 1 to %d.", samples->oversampling,
            MOST_OVERSAMPLING);
    const size_t count = samples->slices * samples->shape[0] * samples->shape[1];
    TRY(cpgd__require_finite(count, samples->values, "table"));
    REQUIRE(DENSE->largest(count, samples->values) > 0, "The table is all zero.");
    TRY(cpgd__require_blas());
    const blur_table layout = layout_of(samples);
    OWNED_ARRAY blur_table *t = NULL;
    TRY(cpgd__allocate(&t, layout.base.bytes, 1));
    *t = layout;
    LOCAL_ARENA(scratch);
    TRY(find_coefficients(&scratch, samples, t));
    TRY(measure_widths(&scratch, samples, t));
    *out = hand_over(&t);
    return CPGD_OK;
}

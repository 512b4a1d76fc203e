/* A profile that the user supplies. */
#include "model/separable/separable.h"
#include "simd/dense.h"

enum {
    PHASES = 16,    /* points across one pixel at which a profile is measured, if they fit */
    TAIL_SHARES = 4 /* of a tolerance: for two windows' tails, and as much again to spare */
};

typedef struct profile_request {
    cpgd_profile_ops ops;
    void *user;
    const double *radii;
    const int *periodic;
} profile_request;

typedef struct profile {
    cpgd_profile_ops ops;
    void *user;
    size_t index, dimension;
    bool periodic;
    double radius;
    /* tails[k]: the share of a window's norm that lies k pixels or more from its point. */
    size_t tail_count;
    double tails[];
} profile;

static size_t start_of(const pixel_axis *line, double x)
{
    const double start = ceil(x - 0.5 - ((const profile *)line->data)->radius);
    if (line->period)
        return (size_t)fmax(start < 0 ? start + (double)line->period : start, 0) % line->period;
    return (size_t)fmin(fmax(start, 0), (double)(line->pixels - line->width));
}

/* Sets the starts, and offsets[count][stride]. */
static void place(const pixel_axis *line, abscissae points, const band *out, double *offsets)
{
    const bool periodic = ((const profile *)line->data)->periodic;
    const double length = (double)line->pixels;
    for (size_t i = 0; i < points.count; i++) {
        const double given = points.x[i * points.step];
        const double x = periodic ? remainder(given, length) : given;
        out->starts[i] = start_of(line, x);
        for (size_t k = 0; k < out->stride; k++) {
            double centre = (double)(out->starts[i] + MIN(k, line->width - 1)) + 0.5;
            for (int turn = 0; periodic && turn < 2; turn++)
                centre -= centre - x > length / 2 ? length : 0;
            *offsets++ = centre - x;
        }
    }
}

static cpgd_status fill(const pixel_axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    (void)orders; /* always 2: the model leaves second derivatives to differences */
    const profile *p = line->data;
    const size_t count = points.count * out->stride;
    double *values = out->rows[0], *slopes = out->rows[1];
    SCRATCH(scratch, double, offsets, count);
    SCRATCH(scratch, bool, outside, count);
    place(line, points, out, offsets);
    for (size_t k = 0; k < count; k++) {
        outside[k] = !(fabs(offsets[k]) <= p->radius);
        offsets[k] = outside[k] ? 0 : offsets[k];
    }
    cpgd__mark_unwritten(count, values);
    cpgd__mark_unwritten(count, slopes);
    TRY(cpgd__callback_status(p->ops.evaluate(p->user, p->index, count, offsets, values, slopes),
                              "the profile's evaluate"));
    TRY(cpgd__check_output(count, values, "the profile's evaluate (values)"));
    TRY(cpgd__check_output(count, slopes, "the profile's evaluate (slopes)"));
    for (size_t k = 0; k < count; k++) {
        values[k] = outside[k] ? 0 : values[k];
        slopes[k] = outside[k] ? 0 : -slopes[k]; /* the offset falls as the point moves on */
    }
    return CPGD_OK;
}

/* The working array repeats the first pixels after the last, so that no window is split. */
static cpgd_status map_round(const pixel_axis *line, arena *scratch, direction way, size_t outer,
                             size_t inner, const double *in, double *out)
{
    (void)scratch;
    const size_t pixels = line->pixels * inner, size = line->size * inner;
    for (size_t i = 0; i < outer; i++) {
        if (way == TO_PIXELS) {
            COPY(out + i * pixels, in + i * size, pixels);
            DENSE->add_scaled(size - pixels, 1, in + i * size + pixels, out + i * pixels);
        } else {
            COPY(out + i * size, in + i * pixels, pixels);
            COPY(out + i * size + pixels, in + i * pixels, size - pixels);
        }
    }
    return CPGD_OK;
}

/* Two windows meet only in their tails beyond half their distance. That makes a box of near
 * points, whose corners the ellipsoid must hold. */
static double reach(const pixel_axis *line, double tolerance)
{
    const profile *p = line->data;
    size_t k = 0;
    while (k < p->tail_count && !(p->tails[k] <= tolerance / TAIL_SHARES))
        k++;
    const double half = k < p->tail_count ? fmin((double)k + 1.0 / PHASES, p->radius) : p->radius;
    return 2 * half * sqrt((double)p->dimension);
}

static const pixel_axis_ops plain = {.fill = fill, .reach = reach, .least_orders = 2};
static const pixel_axis_ops wrapping = {fill, map_round, .reach = reach, .least_orders = 2};

/* Raises squares[k] to a row's sum of squares from k pixels out, in units of its `peak`. */
static void record_tails(size_t width, const double *offsets, const double *row, double peak,
                         size_t tail_count, double *sums, double *squares)
{
    ZERO(sums, tail_count + 1);
    for (size_t k = 0; peak && k < width; k++)
        sums[(size_t)fmin(fabs(offsets[k]), (double)tail_count)] += pow(row[k] / peak, 2);
    for (size_t k = tail_count + 1; k--;) {
        sums[k] += k < tail_count ? sums[k + 1] : 0;
        squares[k] = fmax(squares[k], sums[k]);
    }
}

/* The resolution and the tails, from points across the middle pixel. */
static cpgd_status measure(pixel_axis *line, arena *scratch)
{
    profile *p = line->data;
    double x[PHASES], norms[2];
    const size_t phases = MIN(MAX(KEPT_ENTRIES / line->width, 2), PHASES);
    for (size_t i = 0; i < phases; i++)
        x[i] = floor((double)line->pixels / 2) + (double)i / (double)phases;
    abscissae points = {phases, 1, 0, x};
    band windows = {0};
    TRY(cpgd__fill_band(line, scratch, scratch, &points, 2, &windows));
    SCRATCH(scratch, double, offsets, PHASES * windows.stride);
    SCRATCH(scratch, double, sums, p->tail_count + 1);
    SCRATCH(scratch, double, squares, p->tail_count + 1);
    place(line, points, &windows, offsets);
    for (size_t n = 0; n < 2; n++) {
        const double peak = DENSE->largest(phases * windows.stride, windows.rows[n]);
        ZERO(squares, p->tail_count + 1);
        for (size_t at = 0; at < phases * windows.stride; at += windows.stride)
            record_tails(line->width, offsets + at, windows.rows[n] + at, peak, p->tail_count, sums,
                         squares);
        norms[n] = peak * sqrt(squares[0]);
        for (size_t k = 0; peak && k < p->tail_count; k++)
            p->tails[k] = fmax(p->tails[k], sqrt(squares[k] / squares[0]));
    }
    REQUIRE(norms[0] > 0, "The profile of axis %zu is zero at every pixel.", p->index);
    line->resolution = fmin(norms[0] / norms[1], (double)line->pixels);
    return CPGD_OK;
}

static cpgd_status ask_bounds(const profile *p, pixel_axis *line)
{
    for (size_t order = 0; p->ops.bound && order <= HIGHEST_ORDER; order++) {
        double bound = NAN;
        TRY(cpgd__callback_status(p->ops.bound(p->user, p->index, order, &bound),
                                  "the profile's bound"));
        TRY(cpgd__check_output(1, &bound, "the profile's bound"));
        REQUIRE(bound >= 0, "The profile's bound of order %zu is negative.", order);
        line->sums[order] = (double)line->width * bound;
    }
    return CPGD_OK;
}

static cpgd_status build(const void *parameters, size_t index, size_t dimension, pixel_axis *out)
{
    const profile_request *given = parameters;
    const double radius = given->radii ? given->radii[index] : INFINITY;
    const bool periodic = given->periodic && given->periodic[index];
    REQUIRE(radius > 0, "`radii[%zu]` is %g; it must be positive.", index, radius);
    /* A window that wraps must not meet another at both ends. */
    const double length = floor(2 * radius) + 1;
    const bool local = (periodic ? 2 : 1) * length <= (double)out->pixels;
    out->width = local ? (size_t)length : out->pixels;
    out->kind = local && periodic ? &wrapping : &plain;
    if (out->kind == &wrapping) {
        out->period = out->pixels;
        out->size += out->width - 1;
    }
    const size_t tail_count = local ? (size_t)ceil(radius) : 0;
    TRY(cpgd__allocate(&out->data, 1, sizeof(profile) + tail_count * sizeof(double)));
    profile *p = out->data;
    *p = (profile){given->ops, given->user, index, dimension, periodic, radius, tail_count};
    TRY(ask_bounds(p, out));
    LOCAL_ARENA(scratch);
    return measure(out, &scratch);
}

cpgd_status cpgd_model_separable(const cpgd_profile_ops *ops, void *user, size_t dimension,
                                 const size_t *shape, const double *radii, const int *periodic,
                                 cpgd_model **out)
{
    REQUIRE_OUT(out);
    profile_request given = {.user = user, .radii = radii, .periodic = periodic};
    TRY(COPY_TABLE(ops, given.ops));
    REQUIRE(given.ops.evaluate, "A profile needs `evaluate`.");
    cpgd_model_ops table = cpgd__separable_ops;
    table.hessian = NULL;
    table.bound = given.ops.bound ? table.bound : NULL;
    table.flags = given.ops.flags;
    TRY(cpgd__separable_new(&table, dimension, shape, build, &given, out));
    separable *model = (*out)->user;
    model->destroy = given.ops.destroy;
    model->user = user;
    return CPGD_OK;
}

/* Boxes and tori are one manifold, in which each axis either ends at walls or wraps around. */
#include "manifold/manifold.h"

#include <float.h>

/* A point computed as lower + (upper - lower) may miss the wall by a few roundings. */
static const double wall_rounding = 5 * DBL_EPSILON;

static double confine(const axis *along, double x)
{
    if (along->kind == WALLED)
        return MIN(MAX(x, along->lower), along->upper);
    if (x >= 0 && x < along->upper)
        return x;
    x = fmod(x, along->upper);
    x += x < 0 ? along->upper : 0;
    return x == along->upper ? 0 : x; /* a tiny negative x rounds up to the period */
}

static cpgd_status retract(manifold_call call, const double *vectors, double *points)
{
    for (size_t i = 0, e = 0; i < call.count; i++)
        for (size_t c = 0; c < call.manifold->coordinates; c++, e++)
            points[e] = confine(&call.manifold->axes[c], points[e] + vectors[e]);
    return CPGD_OK;
}

static cpgd_status difference(manifold_call call, const double *points, double *targets)
{
    for (size_t i = 0, e = 0; i < call.count; i++)
        for (size_t c = 0; c < call.manifold->coordinates; c++, e++)
            targets[e] = axis_difference(&call.manifold->axes[c], points[e], targets[e]);
    return CPGD_OK;
}

static cpgd_status walls(manifold_call call, const double *points, double *vectors)
{
    for (size_t i = 0, e = 0; i < call.count; i++)
        for (size_t c = 0; c < call.manifold->coordinates; c++, e++) {
            const axis *along = &call.manifold->axes[c];
            if (along->kind == WALLED && ((points[e] <= along->lower && vectors[e] < 0) ||
                                          (points[e] >= along->upper && vectors[e] > 0)))
                vectors[e] = 0;
        }
    return CPGD_OK;
}

void cpgd__identity_frames(size_t count, size_t size, double *frames)
{
    ZERO(frames, count * size * size);
    for (size_t i = 0; i < count; i++)
        for (size_t a = 0; a < size; a++)
            frames[(i * size + a) * size + a] = 1;
}

static cpgd_status frame(manifold_call call, const double *points, double *frames)
{
    (void)points;
    cpgd__identity_frames(call.count, call.manifold->dimension, frames);
    return CPGD_OK;
}

static cpgd_status sample(manifold_call call, const double *uniform, double *points)
{
    for (size_t i = 0, e = 0; i < call.count; i++)
        for (size_t c = 0; c < call.manifold->coordinates; c++, e++) {
            const axis *along = &call.manifold->axes[c];
            points[e] = confine(along, along->lower + uniform[e] * (along->upper - along->lower));
        }
    return CPGD_OK;
}

static cpgd_status admit(manifold_call call, const double *unused, double *points)
{
    (void)unused;
    for (size_t i = 0, e = 0; i < call.count; i++)
        for (size_t c = 0; c < call.manifold->coordinates; c++, e++) {
            const axis *along = &call.manifold->axes[c];
            const double inside = confine(along, points[e]);
            const double slack = wall_rounding * MAX(fabs(along->lower), fabs(along->upper));
            REQUIRE(along->kind == PERIODIC || fabs(inside - points[e]) <= slack,
                    "Point %zu is outside the box: %g is not in [%g, %g].", i, points[e],
                    along->lower, along->upper);
            points[e] = inside;
        }
    return CPGD_OK;
}

manifold_operation *const cpgd__flat_operations[OPERATIONS] = {
    [RETRACT] = retract, [DISPLACE] = retract, [DIFFERENCE] = difference, [WALLS] = walls,
    [FRAME] = frame,     [SAMPLE] = sample,    [CHART] = sample,          [ADMIT] = admit};

/* NULL `lower` makes a torus, and NULL `upper` gives it periods of 2 pi. */
static cpgd_status flat_new(size_t dimension, const double *lower, const double *upper,
                            cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    OWNED(manifold) *self = NULL;
    TRY(cpgd__manifold_new(cpgd__flat_operations, dimension, dimension, &self));
    self->traits = lower ? HAS_WALLS : 0;
    for (size_t c = 0; c < dimension; c++) {
        const axis along = {lower ? WALLED : PERIODIC, lower ? lower[c] : 0,
                            upper ? upper[c] : 2 * M_PI};
        const double span = along.upper - along.lower;
        self->axes[c] = along;
        self->chart[c] = along.kind;
        REQUIRE(lower || (isfinite(span) && span > 0),
                "`periods[%zu]` is %g; it must be finite and positive.", c, span);
        REQUIRE(isfinite(span) && span >= 0,
                "Axis %zu runs from %g to %g; `lower` and `upper` must be finite and in order.", c,
                along.lower, along.upper);
    }
    *out = hand_over(&self);
    return CPGD_OK;
}

cpgd_status cpgd_manifold_torus(size_t dimension, cpgd_manifold **out)
{
    return flat_new(dimension, NULL, NULL, out);
}

cpgd_status cpgd_manifold_torus_periods(size_t dimension, const double *periods,
                                        cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(periods);
    return flat_new(dimension, NULL, periods, out);
}

cpgd_status cpgd_manifold_box(size_t dimension, const double *lower, const double *upper,
                              cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(lower);
    REQUIRE_POINTER(upper);
    return flat_new(dimension, lower, upper, out);
}

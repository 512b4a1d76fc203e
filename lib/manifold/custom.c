/* A user's manifold: three callbacks, from which every other operation can be derived. */
#include "manifold/manifold.h"

#include "simd/dense.h"

enum { FRAME_DOUBLES = 1 << 16, DISPLACING_PASSES = 4 };

/* A wall has stopped a move that falls short by this share of itself, beyond rounding. */
static const double stopped_share = 1e-3, rounding = 1e-15;

/* Calls the user's `name`, and checks the `rows` that it wrote to `out` for each point. */
#define CALL_USER(call, name, rows, out, ...)                                                      \
    checked((call).manifold->ops.name((call).manifold->user, (call).count, __VA_ARGS__),           \
            "the manifold's " #name, (rows) * (call).count * (call).manifold->coordinates, out)

static cpgd_status checked(int code, const char *name, size_t length, const double *out)
{
    TRY(cpgd__callback_status(code, name));
    return cpgd__check_output(length, out, name);
}

static cpgd_status project(manifold_call call, const double *points, double *vectors)
{
    return CALL_USER(call, project, 1, vectors, points, vectors);
}

static cpgd_status retract(manifold_call call, const double *vectors, double *points)
{
    return CALL_USER(call, retract, 1, points, points, vectors);
}

static cpgd_status sample(manifold_call call, const double *uniform, double *points)
{
    cpgd__mark_unwritten(call.count * call.manifold->coordinates, points);
    return CALL_USER(call, sample, 1, points, uniform, points);
}

static cpgd_status difference(manifold_call call, const double *points, double *targets)
{
    if (call.manifold->ops.difference)
        return CALL_USER(call, difference, 1, targets, points, targets);
    DENSE->add_scaled(call.count * call.manifold->coordinates, -1, points, targets);
    return CPGD_OK;
}

/* Gram-Schmidt with pivoting, from the rows of spanning[c][c] to those of out[d][c]. */
static void orthonormalise(size_t c, size_t d, double *spanning, double *out)
{
    for (size_t a = 0; a < d; a++, out += c) {
        double longest = 0;
        ZERO(out, c);
        for (size_t k = 0; k < c; k++) {
            const double norm = sqrt(DENSE->dot(c, spanning + k * c, spanning + k * c));
            for (size_t l = 0; l < c && norm > longest; l++)
                out[l] = spanning[k * c + l] / norm;
            longest = MAX(longest, norm);
        }
        for (size_t k = 0; k < c; k++)
            DENSE->add_scaled(c, -DENSE->dot(c, out, spanning + k * c), out, spanning + k * c);
    }
}

static cpgd_status frame(manifold_call call, const double *points, double *frames)
{
    const size_t c = call.manifold->coordinates, d = call.manifold->dimension;
    if (call.manifold->ops.frame) {
        cpgd__mark_unwritten(call.count * d * c, frames);
        return CALL_USER(call, frame, d, frames, points, frames);
    }
    if (c == d) { /* every direction is tangent */
        cpgd__identity_frames(call.count, c, frames);
        return CPGD_OK;
    }
    SCRATCH(call.scratch, double, repeated, size_product(call.count, c * c));
    SCRATCH(call.scratch, double, axes, call.count * c * c);
    cpgd__identity_frames(call.count, c, axes);
    for (size_t i = 0; i < call.count; i++)
        repeat_row(c, c, points + i * c, repeated + i * c * c);
    TRY(cpgd__on_manifold(call.manifold, PROJECT, call.scratch, call.count * c, repeated, axes));
    for (size_t i = 0; i < call.count; i++)
        orthonormalise(c, d, axes + i * c * c, frames + i * d * c);
    return CPGD_OK;
}

/* `project` may also apply a metric, so the orthogonal projection goes through a frame. */
static cpgd_status flatten(manifold_call call, const double *points, double *vectors)
{
    const size_t c = call.manifold->coordinates, d = call.manifold->dimension;
    if (c == d)
        return CPGD_OK;
    const size_t batch = MIN(call.count, divide_up(FRAME_DOUBLES, c * c));
    SCRATCH(call.scratch, double, frames, batch * d * c);
    SCRATCH(call.scratch, double, along, d);
    for (size_t i = 0; i < call.count; i++, vectors += c) {
        if (i % batch == 0)
            TRY(cpgd__on_manifold(call.manifold, FRAME, call.scratch, MIN(batch, call.count - i),
                                  points + i * c, frames));
        const double *rows = frames + i % batch * d * c;
        for (size_t a = 0; a < d; a++)
            along[a] = DENSE->dot(c, rows + a * c, vectors);
        DENSE->multiply(1, c, d, along, d, rows, c, vectors, c);
    }
    return CPGD_OK;
}

/* What is left of each wanted move once its point has gone from `from` to `to`. A coordinate that
 * went much further than asked has crossed a seam, and counts as arrived. */
static void shortfall(size_t count, size_t c, const double *wanted, const double *from,
                      const double *to, double *rest)
{
    for (size_t e = 0; e < count * c; e += c) {
        const double length = sqrt(DENSE->dot(c, wanted + e, wanted + e));
        for (size_t k = e; k < e + c; k++) {
            const double missing = wanted[k] - (to[k] - from[k]);
            rest[k] = fabs(missing) > 2 * length ? 0 : missing;
        }
    }
}

/* Each retraction along the tangent part of what is left gains two orders in the move's length. */
static cpgd_status displace(manifold_call call, const double *vectors, double *points)
{
    const size_t c = call.manifold->coordinates;
    SCRATCH(call.scratch, double, start, call.count * c);
    SCRATCH(call.scratch, double, rest, call.count * c);
    COPY(start, points, call.count * c);
    for (int pass = 0; pass < DISPLACING_PASSES; pass++) {
        shortfall(call.count, c, vectors, start, points, rest);
        TRY(cpgd__on_manifold(call.manifold, FLATTEN, call.scratch, call.count, points, rest));
        TRY(retract(call, rest, points));
    }
    return CPGD_OK;
}

static cpgd_status walls(manifold_call call, const double *points, double *vectors)
{
    const size_t c = call.manifold->coordinates;
    if (call.manifold->ops.walls)
        return CALL_USER(call, walls, 1, vectors, points, vectors);
    SCRATCH(call.scratch, double, moved, call.count * c);
    SCRATCH(call.scratch, double, rest, call.count * c);
    COPY(moved, points, call.count * c);
    TRY(retract(call, vectors, moved));
    shortfall(call.count, c, vectors, points, moved, rest);
    for (size_t e = 0; e < call.count * c; e += c) {
        bool stopped = false; /* judged for each coordinate, since their units may differ */
        for (size_t k = e; k < e + c; k++)
            stopped |=
                fabs(rest[k]) > stopped_share * fabs(vectors[k]) + rounding * fabs(points[k]);
        if (stopped)
            DENSE->add_scaled(c, -1, rest + e, vectors + e);
    }
    return CPGD_OK;
}

cpgd_status cpgd_manifold_custom(const cpgd_manifold_ops *ops, void *user, size_t dimension,
                                 size_t coordinates, cpgd_manifold **out)
{
    static manifold_operation *const operations[OPERATIONS] = {
        [PROJECT] = project,   [FLATTEN] = flatten,       [RETRACT] = retract,
        [DISPLACE] = displace, [DIFFERENCE] = difference, [WALLS] = walls,
        [FRAME] = frame,       [SAMPLE] = sample,         [CHART] = sample};
    REQUIRE_OUT(out);
    cpgd_manifold_ops table;
    TRY(COPY_TABLE(ops, table));
    REQUIRE(table.project && table.retract && table.sample,
            "A manifold needs `project`, `retract` and `sample`.");
    TRY(cpgd__manifold_new(operations, dimension, coordinates, out));
    cpgd_manifold *self = *out;
    self->ops = table;
    self->user = user;
    self->traits = HAS_CURVED_AXES | HAS_WALLS | HAS_CURVED_WALLS |
                   HAS_OWN_METRIC | /* for all we know */
                   (table.difference ? HAS_HIDDEN_SEAMS : 0) |
                   (table.flags & CPGD_CONCURRENT ? 0 : NEEDS_ONE_THREAD);
    return CPGD_OK;
}

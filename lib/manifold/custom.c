/* A user's manifold: three callbacks, from which every other operation can be derived. */
#include "manifold/manifold.h"

#include "simd/dense.h"

#include <math.h>

enum { FRAME_DOUBLES = 1 << 16, DISPLACING_PASSES = 4 };

/* A wall has stopped a move that falls short by this share of itself, beyond rounding. */
static const double stopped_share = 1e-3, rounding = 1e-15;

static cpgd_status checked(int code, const char *name, size_t length, const double *out)
{
    TRY(cpgd__callback_status(code, name));
    return cpgd__check_output(length, out, name);
}

static cpgd_status project(const cpgd_manifold *self, arena *scratch, size_t count,
                           const double *points, double *vectors)
{
    (void)scratch;
    return checked(self->ops.project(self->user, count, points, vectors), "the manifold's project",
                   count * self->coordinates, vectors);
}

static cpgd_status retract(const cpgd_manifold *self, arena *scratch, size_t count,
                           const double *vectors, double *points)
{
    (void)scratch;
    return checked(self->ops.retract(self->user, count, points, vectors), "the manifold's retract",
                   count * self->coordinates, points);
}

static cpgd_status sample(const cpgd_manifold *self, arena *scratch, size_t count,
                          const double *uniform, double *points)
{
    (void)scratch;
    cpgd__mark_unwritten(count * self->coordinates, points);
    return checked(self->ops.sample(self->user, count, uniform, points), "the manifold's sample",
                   count * self->coordinates, points);
}

static cpgd_status difference(const cpgd_manifold *self, arena *scratch, size_t count,
                              const double *points, double *targets)
{
    (void)scratch;
    const size_t length = count * self->coordinates;
    if (self->ops.difference)
        return checked(self->ops.difference(self->user, count, points, targets),
                       "the manifold's difference", length, targets);
    DENSE->add_scaled(length, -1, points, targets);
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

static void identity(size_t c, double *matrix)
{
    for (size_t e = 0; e < c * c; e++)
        matrix[e] = (double)(e % (c + 1) == 0);
}

static cpgd_status frame(const cpgd_manifold *self, arena *scratch, size_t count,
                         const double *points, double *frames)
{
    const size_t c = self->coordinates, d = self->dimension;
    if (self->ops.frame) {
        cpgd__mark_unwritten(count * d * c, frames);
        return checked(self->ops.frame(self->user, count, points, frames), "the manifold's frame",
                       count * d * c, frames);
    }
    if (c == d) { /* every direction is tangent */
        for (size_t i = 0; i < count; i++)
            identity(c, frames + i * c * c);
        return CPGD_OK;
    }
    SCRATCH(scratch, double, repeated, size_product(count, c * c));
    SCRATCH(scratch, double, axes, count * c * c);
    for (size_t i = 0; i < count; i++) {
        identity(c, axes + i * c * c);
        for (size_t k = 0; k < c; k++)
            COPY(repeated + (i * c + k) * c, points + i * c, c);
    }
    TRY(project(self, scratch, count * c, repeated, axes));
    for (size_t i = 0; i < count; i++)
        orthonormalise(c, d, axes + i * c * c, frames + i * d * c);
    return CPGD_OK;
}

/* `project` may also apply a metric, so the orthogonal projection goes through a frame. */
static cpgd_status flatten(const cpgd_manifold *self, arena *scratch, size_t count,
                           const double *points, double *vectors)
{
    const size_t c = self->coordinates, d = self->dimension;
    if (c == d)
        return CPGD_OK;
    const size_t batch = MIN(count, divide_up(FRAME_DOUBLES, c * c));
    SCRATCH(scratch, double, frames, batch * d * c);
    SCRATCH(scratch, double, along, d);
    for (size_t i = 0; i < count; i++, vectors += c) {
        if (i % batch == 0)
            TRY(cpgd__on_manifold(self, FRAME, scratch, MIN(batch, count - i), points + i * c,
                                  frames));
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
static cpgd_status displace(const cpgd_manifold *self, arena *scratch, size_t count,
                            const double *vectors, double *points)
{
    const size_t c = self->coordinates;
    SCRATCH(scratch, double, start, count * c);
    SCRATCH(scratch, double, rest, count * c);
    COPY(start, points, count * c);
    for (int pass = 0; pass < DISPLACING_PASSES; pass++) {
        shortfall(count, c, vectors, start, points, rest);
        TRY(cpgd__on_manifold(self, FLATTEN, scratch, count, points, rest));
        TRY(retract(self, scratch, count, rest, points));
    }
    return CPGD_OK;
}

static cpgd_status walls(const cpgd_manifold *self, arena *scratch, size_t count,
                         const double *points, double *vectors)
{
    const size_t c = self->coordinates;
    if (self->ops.walls)
        return checked(self->ops.walls(self->user, count, points, vectors), "the manifold's walls",
                       count * c, vectors);
    SCRATCH(scratch, double, moved, count * c);
    SCRATCH(scratch, double, rest, count * c);
    COPY(moved, points, count * c);
    TRY(retract(self, scratch, count, vectors, moved));
    shortfall(count, c, vectors, points, moved, rest);
    for (size_t e = 0; e < count * c; e += c) {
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

/* Tangent frames that respect the walls. */
#include "manifold/geometry.h"

#include "simd/dense.h"

/* Shares of a unit move: what counts as a wall's normal, as mere rounding in one of its entries,
 * and as the tilt that picks a way downhill on level ground. */
static const double least_normal = 1e-4, rounding = 1e-6, tilt = 1e-12;

static void flat_frame(geometry in, const double *point, const double *gradient, double *frame)
{
    const size_t d = in.manifold->dimension;
    for (size_t a = 0; a < d; a++) {
        const axis *along = &in.manifold->axes[a];
        const bool blocked =
            along->kind == WALLED && ((point[a] <= along->lower && gradient[a] >= 0) ||
                                      (point[a] >= along->upper && gradient[a] <= 0));
        for (size_t k = 0; k < d; k++)
            frame[a * d + k] = k == a && !blocked ? in.lengths[a] : 0;
    }
}

/* The functions from here to curved_frames keep frames divided by the lengths. */

static double normalise(size_t c, double *vector)
{
    const double length = short_norm(c, vector);
    for (size_t k = 0; k < c && length > 0; k++)
        vector[k] /= length;
    return length;
}

static void orthonormalise(size_t d, size_t c, double *frame)
{
    for (size_t a = 0; a < d; a++) {
        for (size_t b = 0; b < a; b++)
            DENSE->add_scaled(c, -short_dot(c, frame + a * c, frame + b * c), frame + b * c,
                              frame + a * c);
        normalise(c, frame + a * c);
    }
}

/* out = the part of `vector` in the span of the frame. Returns the frame vector nearest to it. */
static size_t within_frame(size_t d, size_t c, const double *frame, const double *vector,
                           double *out)
{
    size_t nearest = 0;
    double largest = -1;
    ZERO(out, c);
    for (size_t a = 0; a < d; a++) {
        const double share = short_dot(c, frame + a * c, vector);
        DENSE->add_scaled(c, share, frame + a * c, out);
        nearest = fabs(share) > largest ? a : nearest;
        largest = MAX(largest, fabs(share));
    }
    return nearest;
}

/* Takes a wall's unit normal out of the span of a frame, unless it is orthogonal to it already. A
 * reflection turns the nearest frame vector into that direction, and the rest stay orthonormal. */
static bool remove_direction(size_t d, size_t c, const double *normal, double *mirror,
                             double *frame)
{
    double *nearest = frame + c * within_frame(d, c, frame, normal, mirror);
    if (normalise(c, mirror) < least_normal)
        return false;
    DENSE->add_scaled(c, sign_of(short_dot(c, nearest, mirror)), nearest, mirror);
    normalise(c, mirror);
    ZERO(nearest, c);
    for (size_t a = 0; a < d; a++)
        DENSE->add_scaled(c, -2 * short_dot(c, frame + a * c, mirror), mirror, frame + a * c);
    return true;
}

/* A very short move downhill within the span of the frame, or along the frame if that is level. */
static void downhill(geometry in, const double *frame, const double *gradient, double *spare,
                     double *move)
{
    const size_t c = in.manifold->coordinates, d = in.manifold->dimension;
    for (size_t k = 0; k < c; k++)
        spare[k] = -gradient[k] * in.lengths[k];
    normalise(c, spare);
    for (size_t a = 0; a < d; a++)
        DENSE->add_scaled(c, tilt, frame + a * c, spare);
    within_frame(d, c, frame, spare, move);
    normalise(c, move);
    for (size_t k = 0; k < c; k++)
        move[k] *= TOUCH * in.lengths[k];
}

/* What a wall takes from a move downhill is its normal. At a corner that is a blend of normals,
 * so this repeats with what is left of the frame. */
static cpgd_status remove_walls(geometry in, size_t count, const double *points,
                                const double *gradients, double *frames)
{
    const size_t c = in.manifold->coordinates, d = in.manifold->dimension;
    SCRATCH(in.scratch, double, wanted, count * c);
    SCRATCH(in.scratch, double, allowed, count * c);
    SCRATCH(in.scratch, double, spare, c);
    bool blocked = true;
    for (size_t round = 0; round < d && blocked; round++) {
        for (size_t i = 0; i < count; i++)
            downhill(in, frames + i * d * c, gradients + i * c, spare, wanted + i * c);
        COPY(allowed, wanted, count * c);
        TRY(cpgd__on_manifold(in.manifold, WALLS, in.scratch, count, points, allowed));
        blocked = false;
        for (size_t i = 0; i < count; i++) {
            double *normal = wanted + i * c;
            for (size_t k = 0; k < c; k++) {
                normal[k] = (normal[k] - allowed[i * c + k]) / (TOUCH * in.lengths[k]);
                if (fabs(normal[k]) > 2 || fabs(normal[k]) < rounding) /* a seam, or rounding */
                    normal[k] = 0;
            }
            if (normalise(c, normal) <= least_normal)
                continue;
            for (size_t k = 0; k < c; k++) /* a normal scales as a gradient does */
                normal[k] *= in.lengths[k] * in.lengths[k];
            normalise(c, normal);
            blocked |= remove_direction(d, c, normal, spare, frames + i * d * c);
        }
    }
    return CPGD_OK;
}

static cpgd_status curved_frames(geometry in, size_t count, const double *points,
                                 const double *gradients, double *frames)
{
    const size_t c = in.manifold->coordinates, d = in.manifold->dimension;
    const arena_mark mark = mark_of(in.scratch);
    TRY(cpgd__on_manifold(in.manifold, FRAME, in.scratch, count, points, frames));
    for (size_t e = 0; e < count * d * c; e++)
        frames[e] /= in.lengths[e % c];
    for (size_t i = 0; i < count; i++)
        orthonormalise(d, c, frames + i * d * c);
    if (in.manifold->traits & HAS_WALLS)
        TRY(remove_walls(in, count, points, gradients, frames));
    for (size_t e = 0; e < count * d * c; e++)
        frames[e] *= in.lengths[e % c];
    cpgd__release(in.scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__scaled_frames(geometry in, size_t count, const double *points,
                                const double *gradients, double *frames, bool *diagonal)
{
    const size_t d = in.manifold->dimension;
    *diagonal = !(in.manifold->traits & HAS_CURVED_AXES);
    for (size_t i = 0; i < count && *diagonal; i++)
        flat_frame(in, points + i * d, gradients + i * d, frames + i * d * d);
    return *diagonal ? CPGD_OK : curved_frames(in, count, points, gradients, frames);
}

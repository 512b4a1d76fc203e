#include "evaluate/local.h"

#include "evaluate/measure.h"
#include "evaluate/operator.h"
#include "evaluate/resolution.h"
#include "linalg/blas.h"
#include "simd/dense.h"

/* In resolutions: a move that finds a wall, and the step of a difference quotient. */
static const double touch = 1e-8, difference_step = 1e-6;

static double dot(size_t c, const double *x, const double *y)
{
    double sum = 0; /* a few entries: not worth a call to a kernel */
    for (size_t k = 0; k < c; k++)
        sum += x[k] * y[k];
    return sum;
}

static void flat_frame(const problem *p, const double *point, const double *gradient, double *frame)
{
    const size_t d = p->dimension;
    for (size_t a = 0; a < d; a++) {
        const axis *along = &p->manifold->axes[a];
        const bool blocked =
            along->kind == WALLED && ((point[a] <= along->lower && gradient[a] >= 0) ||
                                      (point[a] >= along->upper && gradient[a] <= 0));
        for (size_t k = 0; k < d; k++)
            frame[a * d + k] = k == a && !blocked ? p->lengths[a] : 0;
    }
}

/* The functions from here to curved_frames keep frames in resolutions, where units do not matter.
 */

static double normalise(size_t c, double *vector)
{
    const double length = sqrt(dot(c, vector, vector));
    for (size_t k = 0; k < c && length > 0; k++)
        vector[k] /= length;
    return length;
}

static void orthonormalise(size_t d, size_t c, double *frame)
{
    for (size_t a = 0; a < d; a++) {
        for (size_t b = 0; b < a; b++)
            DENSE->add_scaled(c, -dot(c, frame + a * c, frame + b * c), frame + b * c,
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
        const double share = dot(c, frame + a * c, vector);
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
    if (normalise(c, mirror) < 1e-4)
        return false;
    DENSE->add_scaled(c, sign_of(dot(c, nearest, mirror)), nearest, mirror);
    normalise(c, mirror);
    ZERO(nearest, c);
    for (size_t a = 0; a < d; a++)
        DENSE->add_scaled(c, -2 * dot(c, frame + a * c, mirror), mirror, frame + a * c);
    return true;
}

/* A very short move downhill within the span of the frame, or along the frame if that is level. */
static void downhill(const problem *p, const double *frame, const double *gradient, double *spare,
                     double *move)
{
    const size_t c = p->coordinates, d = p->dimension;
    for (size_t k = 0; k < c; k++)
        spare[k] = -gradient[k] * p->lengths[k];
    normalise(c, spare);
    for (size_t a = 0; a < d; a++)
        DENSE->add_scaled(c, 1e-12, frame + a * c, spare);
    within_frame(d, c, frame, spare, move);
    normalise(c, move);
    for (size_t k = 0; k < c; k++)
        move[k] *= touch * p->lengths[k];
}

/* What a wall takes from a move downhill is its normal. At a corner that is a blend of normals,
 * so this repeats with what is left of the frame. */
static cpgd_status remove_walls(worker *w, local *at)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, d = p->dimension;
    SCRATCH(&w->scratch, double, wanted, at->count * c);
    SCRATCH(&w->scratch, double, allowed, at->count * c);
    SCRATCH(&w->scratch, double, spare, c);
    bool blocked = true;
    for (size_t round = 0; round < d && blocked; round++) {
        for (size_t i = 0; i < at->count; i++)
            downhill(p, at->frames + i * d * c, at->gradients + i * c, spare, wanted + i * c);
        COPY(allowed, wanted, at->count * c);
        TRY(on_manifold(w, WALLS, at->count, at->points, allowed));
        blocked = false;
        for (size_t i = 0; i < at->count; i++) {
            double *normal = wanted + i * c;
            for (size_t k = 0; k < c; k++) {
                normal[k] = (normal[k] - allowed[i * c + k]) / (touch * p->lengths[k]);
                if (fabs(normal[k]) > 2 || fabs(normal[k]) < 1e-6) /* a seam, or rounding */
                    normal[k] = 0;
            }
            if (normalise(c, normal) <= 1e-4)
                continue;
            for (size_t k = 0; k < c; k++) /* a normal scales as a gradient does */
                normal[k] *= p->lengths[k] * p->lengths[k];
            normalise(c, normal);
            blocked |= remove_direction(d, c, normal, spare, at->frames + i * d * c);
        }
    }
    return CPGD_OK;
}

static cpgd_status curved_frames(worker *w, local *at)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, d = p->dimension;
    const arena_mark mark = mark_of(&w->scratch);
    TRY(on_manifold(w, FRAME, at->count, at->points, at->frames));
    for (size_t e = 0; e < at->count * d * c; e++)
        at->frames[e] /= p->lengths[e % c];
    for (size_t i = 0; i < at->count; i++)
        orthonormalise(d, c, at->frames + i * d * c);
    if (p->manifold->has_walls)
        TRY(remove_walls(w, at));
    for (size_t e = 0; e < at->count * d * c; e++)
        at->frames[e] *= p->lengths[e % c];
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__local_frames(worker *w, local *at)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, d = p->dimension;
    TAKE(&w->scratch, at->frames, size_product(at->count, d * c));
    TAKE(&w->scratch, at->slopes, at->count * d);
    if (!p->manifold->is_flat)
        TRY(curved_frames(w, at));
    for (size_t i = 0; i < at->count; i++) {
        if (p->manifold->is_flat)
            flat_frame(p, at->points + i * c, at->gradients + i * c, at->frames + i * d * c);
        for (size_t a = 0; a < d; a++)
            at->slopes[i * d + a] = dot(c, at->frames + (i * d + a) * c, at->gradients + i * c);
    }
    return CPGD_OK;
}

cpgd_status cpgd__local_nudge(worker *w, const local *at, size_t a, double step, double *moved,
                              double *steps)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, d = p->dimension;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, vectors, at->count * c);
    for (size_t i = 0; i < at->count; i++)
        steps[i] = step;
    for (bool again = true, first = true; again; first = false) {
        for (size_t e = 0; e < at->count * c; e++)
            vectors[e] = steps[e / c] * at->frames[(e / c * d + a) * c + e % c];
        COPY(moved, at->points, at->count * c);
        TRY(on_manifold(w, RETRACT, at->count, vectors, moved));
        again = false;
        for (size_t i = 0; i < at->count && first && p->manifold->has_walls; i++) {
            double *shortfall = vectors + i * c;
            for (size_t k = 0; k < c; k++)
                shortfall[k] -= moved[i * c + k] - at->points[i * c + k];
            /* Crossing a seam looks the same, and turning back does no harm there. */
            if (cpgd__scaled_norm(p, shortfall) > 1e-3 * fabs(step)) {
                steps[i] = -step;
                again = true;
            }
        }
    }
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

/* Column `a` of every Hessian, from the change in the tangential gradient along frame vector a. */
static cpgd_status difference_column(worker *w, const double *g, local *at, size_t a)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, moved, at->count * c);
    SCRATCH(&w->scratch, double, gradients, at->count * c);
    SCRATCH(&w->scratch, double, steps, at->count);
    TRY(cpgd__local_nudge(w, at, a, difference_step, moved, steps));
    TRY(cpgd__adjoint(w, at->count, moved, g, NULL, gradients));
    TRY(on_manifold(w, FLATTEN, at->count, moved, gradients));
    for (size_t i = 0; i < at->count; i++)
        for (size_t b = 0; b < d; b++) {
            const double slope = dot(c, at->frames + (i * d + b) * c, gradients + i * c);
            const double entry = (sign_of(at->signs[i]) * slope - at->slopes[i * d + b]) / steps[i];
            at->hessians[(i * d + a) * d + b] += entry / 2;
            at->hessians[(i * d + b) * d + a] += entry / 2;
        }
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__local_hessians(worker *w, const double *g, local *at)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    TAKE(&w->scratch, at->hessians, at->count * d * d);
    if (!p->manifold->is_flat || !p->model->ops.hessian) {
        ZERO(at->hessians, at->count * d * d);
        for (size_t a = 0; a < d; a++)
            TRY(difference_column(w, g, at, a));
        return CPGD_OK;
    }
    TRY(cpgd__adjoint_hessians(w, at->count, at->points, g, at->hessians));
    for (size_t i = 0; i < at->count; i++) {
        const double *frame = at->frames + i * d * d;
        for (size_t a = 0; a < d; a++)
            for (size_t b = 0; b < d; b++)
                at->hessians[(i * d + a) * d + b] *=
                    sign_of(at->signs[i]) * frame[a * d + a] * frame[b * d + b];
    }
    return CPGD_OK;
}

/* A smooth slope changes by nearly opposite amounts on the two sides of a point. */
cpgd_status cpgd__local_kinks(worker *w, const double *g, const local *at, bool *found)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension, count = at->count;
    SCRATCH(&w->scratch, double, moved, 2 * count * c);
    SCRATCH(&w->scratch, double, gradients, 2 * count * c);
    SCRATCH(&w->scratch, double, steps, 2 * count);
    *found = false;
    for (size_t a = 0; a < d; a++) {
        TRY(cpgd__local_nudge(w, at, a, 1e-3, moved, steps));
        TRY(cpgd__local_nudge(w, at, a, -1e-3, moved + count * c, steps + count));
        TRY(cpgd__adjoint(w, 2 * count, moved, g, NULL, gradients));
        TRY(on_manifold(w, FLATTEN, 2 * count, moved, gradients));
        for (size_t i = 0; i < count; i++) {
            const double *along = at->frames + (i * d + a) * c, own = at->slopes[i * d + a];
            const double ahead = sign_of(at->signs[i]) * dot(c, along, gradients + i * c) - own;
            const double behind =
                sign_of(at->signs[i]) * dot(c, along, gradients + (count + i) * c) - own;
            *found |= steps[i] != steps[count + i] &&
                      fabs(ahead + behind) > 0.5 * fabs(ahead - behind) + 0.1 * fabs(own);
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__local_convexify(worker *w, local *at)
{
    const size_t d = w->problem->dimension;
    SCRATCH(&w->scratch, double, vectors, d * d);
    SCRATCH(&w->scratch, double, values, d);
    for (double *h = at->hessians; h < at->hessians + at->count * d * d; h += d * d) {
        if (d == 2 && h[0] >= 0 && h[3] >= 0 && h[0] * h[3] >= h[1] * h[1])
            continue;
        COPY(vectors, h, d * d);
        TRY(cpgd__eigen(&w->scratch, d, vectors, values));
        for (size_t k = 0; k < d && values[k] < 0; k++)
            for (size_t e = 0; e < d * d; e++)
                h[e] -= 2 * values[k] * vectors[k * d + e / d] * vectors[k * d + e % d];
    }
    return CPGD_OK;
}

void cpgd__local_vector(const problem *p, const local *at, size_t i, const double *components,
                        double *vector)
{
    const size_t c = p->coordinates, d = p->dimension;
    for (size_t k = 0; k < c; k++) {
        vector[k] = 0;
        for (size_t a = 0; a < d; a++)
            vector[k] += components[a] * at->frames[(i * d + a) * c + k];
    }
}

void cpgd__local_convert(const problem *p, const local *at, size_t i, size_t length,
                         const double *from, size_t from_stride, double *to, size_t to_stride)
{
    const size_t c = p->coordinates, d = p->dimension;
    const double sign = sign_of(at->signs[i]), *frame = at->frames + i * d * c;
    for (size_t k = 0; k < length; k++)
        to[k] = sign * from[k];
    for (size_t a = 0; a < d; a++)
        for (size_t k = 0; k < length; k++) {
            double sum = 0;
            for (size_t b = 0; b < c; b++)
                sum += frame[a * c + b] * from[(b + 1) * from_stride + k];
            to[(a + 1) * to_stride + k] = sign * sum;
        }
}

cpgd_status cpgd__local_adjoint(worker *w, const local *at, size_t count, const double *g,
                                double *out)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, values, count);
    SCRATCH(&w->scratch, double, gradients, count * c);
    SCRATCH(&w->scratch, double, both, c + 1);
    TRY(cpgd__adjoint(w, count, at->points, g, values, gradients));
    for (size_t i = 0; i < count; i++) {
        both[0] = values[i];
        COPY(both + 1, gradients + i * c, c);
        cpgd__local_convert(p, at, i, 1, both, 1, out + i * (p->dimension + 1), 1);
    }
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

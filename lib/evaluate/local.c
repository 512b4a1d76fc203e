#include "evaluate/local.h"

#include "evaluate/measure.h"
#include "evaluate/operator.h"
#include "linalg/blas.h"
#include "simd/dense.h"

/* In resolutions: the step of a difference quotient, and how near a kink is looked for. */
static const double difference_step = 1e-6, kink_distance = 1e-3;
static const double stopped_share = 1e-3; /* a nudge that falls short by this has met a wall */
/* At a kink the two sides' changes of slope are unequal by these shares of their size and of the
 * slope, which no smooth bend reaches over that distance. */
static const double kink_of_change = 0.5, kink_of_slope = 0.1;

static cpgd_status frames_towards(worker *w, const double *gradients, local *at)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    TAKE(w->scratch, at->frames, size_product(at->count, d * c));
    TAKE(w->scratch, at->slopes, at->count * d);
    TRY(cpgd__scaled_frames(in_resolutions(w), at->count, at->points, gradients, at->frames,
                            &at->is_diagonal));
    for (size_t i = 0; at->gradients && i < at->count; i++)
        for (size_t a = 0; a < d; a++)
            at->slopes[i * d + a] =
                short_dot(c, at->frames + (i * d + a) * c, at->gradients + i * c);
    return CPGD_OK;
}

cpgd_status cpgd__local_frames(worker *w, local *at)
{
    return frames_towards(w, at->gradients, at);
}

cpgd_status cpgd__local_whole_frames(worker *w, local *at)
{
    const size_t c = w->problem->coordinates;
    SCRATCH(w->scratch, double, outwards, at->count * c);
    for (size_t e = 0; e < at->count * c; e++) {
        const axis *along = &w->problem->manifold->axes[e % c];
        outwards[e] = along->kind == WALLED ? 2 * at->points[e] - along->lower - along->upper : 0;
    }
    return frames_towards(w, outwards, at);
}

cpgd_status cpgd__local_samples(worker *w, size_t count, local *at)
{
    SCRATCH(w->scratch, double, points, count * w->problem->coordinates);
    SCRATCH(w->scratch, double, signs, count);
    ZERO(signs, count);
    generator random;
    cpgd__seed(&random, 0);
    TRY(cpgd__resolve(w));
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &random, count, points));
    *at = (local){count, points, .signs = signs};
    return cpgd__local_whole_frames(w, at);
}

cpgd_status cpgd__local_nudge(worker *w, const local *at, size_t a, double step, double *moved,
                              double *steps)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, d = p->dimension;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, vectors, at->count * c);
    for (size_t i = 0; i < at->count; i++)
        steps[i] = step;
    for (bool again = true, first = true; again; first = false) {
        for (size_t e = 0; e < at->count * c; e++)
            vectors[e] = steps[e / c] * at->frames[(e / c * d + a) * c + e % c];
        COPY(moved, at->points, at->count * c);
        TRY(on_manifold(w, RETRACT, at->count, vectors, moved));
        again = false;
        for (size_t i = 0; i < at->count && first && p->manifold->traits & HAS_WALLS; i++) {
            double *shortfall = vectors + i * c;
            for (size_t k = 0; k < c; k++)
                shortfall[k] -= moved[i * c + k] - at->points[i * c + k];
            /* Crossing a seam looks the same, and turning back does no harm there. */
            if (scaled_norm(w, shortfall) > stopped_share * fabs(step)) {
                steps[i] = -step;
                again = true;
            }
        }
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Column `a` of every Hessian, from the change in the tangential gradient along frame vector a. */
static cpgd_status difference_column(worker *w, const double *g, local *at, size_t a)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, moved, at->count * c);
    SCRATCH(w->scratch, double, gradients, at->count * c);
    SCRATCH(w->scratch, double, steps, at->count);
    TRY(cpgd__local_nudge(w, at, a, MAX(difference_step, sqrt(w->space->phi_noise)), moved, steps));
    TRY(cpgd__adjoint(w, at->count, moved, g, NULL, gradients));
    TRY(on_manifold(w, FLATTEN, at->count, moved, gradients));
    for (size_t i = 0; i < at->count; i++)
        for (size_t b = 0; b < d; b++) {
            const double slope = short_dot(c, at->frames + (i * d + b) * c, gradients + i * c);
            const double entry = (sign_of(at->signs[i]) * slope - at->slopes[i * d + b]) / steps[i];
            at->hessians[(i * d + a) * d + b] += entry / 2;
            at->hessians[(i * d + b) * d + a] += entry / 2;
        }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__local_hessians(worker *w, const double *g, local *at)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    TAKE(w->scratch, at->hessians, at->count * d * d);
    if (!OFFERS(p, hessian)) {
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
    SCRATCH(w->scratch, double, moved, 2 * count * c);
    SCRATCH(w->scratch, double, gradients, 2 * count * c);
    SCRATCH(w->scratch, double, steps, 2 * count);
    const double distance = MAX(kink_distance, sqrt(w->space->phi_noise));
    *found = false;
    for (size_t a = 0; a < d; a++) {
        TRY(cpgd__local_nudge(w, at, a, distance, moved, steps));
        TRY(cpgd__local_nudge(w, at, a, -distance, moved + count * c, steps + count));
        TRY(cpgd__adjoint(w, 2 * count, moved, g, NULL, gradients));
        TRY(on_manifold(w, FLATTEN, 2 * count, moved, gradients));
        for (size_t i = 0; i < count; i++) {
            const double *along = at->frames + (i * d + a) * c, own = at->slopes[i * d + a];
            const double ahead =
                sign_of(at->signs[i]) * short_dot(c, along, gradients + i * c) - own;
            const double behind =
                sign_of(at->signs[i]) * short_dot(c, along, gradients + (count + i) * c) - own;
            *found |= steps[i] != steps[count + i] &&
                      fabs(ahead + behind) >
                          kink_of_change * fabs(ahead - behind) + kink_of_slope * fabs(own);
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__local_convexify(worker *w, local *at)
{
    const size_t d = w->problem->dimension;
    SCRATCH(w->scratch, double, vectors, d * d);
    SCRATCH(w->scratch, double, values, d);
    for (double *h = at->hessians; h < at->hessians + at->count * d * d; h += d * d) {
        if (d == 2 && h[0] >= 0 && h[3] >= 0 && h[0] * h[3] >= h[1] * h[1])
            continue;
        COPY(vectors, h, d * d);
        TRY(cpgd__eigen(w->scratch, d, vectors, values));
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
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, values, count);
    SCRATCH(w->scratch, double, gradients, count * c);
    SCRATCH(w->scratch, double, both, c + 1);
    TRY(cpgd__adjoint(w, count, at->points, g, values, gradients));
    for (size_t i = 0; i < count; i++) {
        both[0] = values[i];
        COPY(both + 1, gradients + i * c, c);
        cpgd__local_convert(p, at, i, 1, both, 1, out + i * (p->dimension + 1), 1);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

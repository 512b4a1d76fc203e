/* Limited-memory BFGS for each point by itself. All points step together, so that the model is
 * called for batches, and each leaves the batch when it is done. Vectors are in resolutions. */
#include "search/descent.h"

#include "evaluate/operator.h"
#include "simd/dense.h"

#include <float.h>

enum { MEMORY = 8, TRUSTED_PAIRS = 2 }; /* with fewer, the predicted gain means little */

/* A point's longest step, in resolutions: at first, at most, and when it has given up. */
static const double first_radius = 0.7, longest_radius = 2, lost_radius = 1e-7;
static const double widen = 2, least_kept = 0.1, most_kept = 0.5;
/* What a rough descent leaves of a valley's depth, so that those in one valley meet; and of a
 * height above zero, which only has to show that the valley is not negative. */
static const double depth_share = 0.003, height_share = 0.02;
static const double rounding = 16 * DBL_EPSILON; /* of <phi, g> */

typedef struct walker {
    double radius, scale; /* the second is the first guess at the inverse Hessian */
    size_t pairs;         /* made so far, of which the ring holds the last MEMORY */
    double *slope;        /* [coordinates]: tangent, and without what a wall stops */
    double *ring;         /* [MEMORY + 1][2][coordinates]: steps, and their changes of slope */
    double curvatures[MEMORY + 1];
    bool done;
} walker;

typedef struct descent {
    const double *g;
    descent_run *run;
    measure *points;
    walker *walkers;
    measure batch;   /* the trial points of those that move, */
    size_t *members; /* and which they are */
} descent;

static double *step_of(const walker *at, size_t pair, size_t c)
{
    return at->ring + pair % (MEMORY + 1) * 2 * c;
}

/* The two-loop recursion. Returns the gain that it predicts. */
static double find_direction(const walker *at, size_t c, double *d)
{
    const size_t oldest = at->pairs - MIN(at->pairs, MEMORY);
    double shares[MEMORY];
    for (size_t k = 0; k < c; k++)
        d[k] = -at->slope[k];
    for (size_t j = at->pairs; j-- > oldest;) {
        const double *step = step_of(at, j, c);
        shares[j - oldest] = DENSE->dot(c, step, d) / at->curvatures[j % (MEMORY + 1)];
        DENSE->add_scaled(c, -shares[j - oldest], step + c, d);
    }
    for (size_t k = 0; k < c; k++)
        d[k] *= at->scale;
    for (size_t j = oldest; j < at->pairs; j++) {
        const double *step = step_of(at, j, c);
        const double back = DENSE->dot(c, step + c, d) / at->curvatures[j % (MEMORY + 1)];
        DENSE->add_scaled(c, shares[j - oldest] - back, step, d);
    }
    return -DENSE->dot(c, at->slope, d) / 2;
}

/* A seam that the manifold does not state is missed, which costs only time. */
static bool is_within(const worker *w, double radius, const double *x, const double *y)
{
    const problem *p = w->problem;
    double left = radius * radius;
    for (size_t k = 0; k < p->coordinates && left > 0; k++) {
        const double apart =
            axis_difference(p->manifold->axes + k, x[k], y[k]) / w->space->lengths[k];
        left -= apart * apart;
    }
    return left > 0;
}

static bool is_captured(const worker *w, const descent *s, const measure *others, size_t i)
{
    const size_t c = w->problem->coordinates;
    const measure *own = s->points;
    for (size_t j = 0; others && s->run->capture > 0 && j < others->count; j++)
        if (others->variation[j] < own->variation[i] &&
            sign_of(others->masses[j]) == sign_of(own->masses[i]) &&
            is_within(w, s->run->capture, own->points + i * c, others->points + j * c))
            return true;
    return false;
}

/* Sets the move of point i in coordinates, or else returns that it is done. */
static bool choose_move(const worker *w, const descent *s, size_t i, double *move)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    const walker *at = s->walkers + i;
    const double value = s->points->variation[i], gain = find_direction(at, c, move);
    const double wanted =
        (s->run->is_rough ? (value < 0 ? depth_share : height_share) * fabs(value) : 0) +
        s->run->floor;
    if (!(gain > rounding * fabs(value - p->lambda)) || at->radius < lost_radius ||
        (at->pairs >= TRUSTED_PAIRS && gain < wanted) || is_captured(w, s, s->run->atoms, i) ||
        is_captured(w, s, s->points, i))
        return false;
    const double share = fmin(at->radius / short_norm(c, move), 1);
    for (size_t k = 0; k < c; k++) {
        const bool held = at->slope[k] == 0 && p->manifold->axes[k].kind == WALLED;
        move[k] = held ? 0 : move[k] * share * w->space->lengths[k];
    }
    return true;
}

/* Fills the batch with the next trial of each point that goes on, and notes the steps. */
static cpgd_status propose(worker *w, descent *s)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    measure *batch = &s->batch;
    double *moves = batch->gradients;
    batch->count = 0;
    for (size_t i = 0; i < s->points->count; i++) {
        walker *at = s->walkers + i;
        at->done = at->done || !choose_move(w, s, i, moves + batch->count * c);
        if (at->done)
            continue;
        COPY(batch->points + batch->count * c, s->points->points + i * c, c);
        batch->masses[batch->count] = s->points->masses[i];
        s->members[batch->count++] = i;
    }
    TRY(on_manifold(w, FLATTEN, batch->count, batch->points, moves));
    TRY(on_manifold(w, RETRACT, batch->count, moves, batch->points));
    for (size_t b = 0; b < batch->count; b++) {
        const walker *at = s->walkers + s->members[b];
        const double *from = s->points->points + s->members[b] * c, *to = batch->points + b * c;
        for (size_t k = 0; k < c; k++)
            step_of(at, at->pairs, c)[k] =
                (p->manifold->axes[k].kind == WALLED ? to[k] - from[k] : moves[b * c + k]) /
                w->space->lengths[k];
    }
    return CPGD_OK;
}

/* The slopes[count][coordinates] of evaluated points. */
static cpgd_status find_slopes(worker *w, const measure *at, double **slopes)
{
    const size_t c = w->problem->coordinates;
    const double *lengths = w->space->lengths;
    TAKE(w->scratch, *slopes, at->count * c);
    double *v = *slopes;
    COPY(v, at->gradients, at->count * c);
    TRY(on_manifold(w, FLATTEN, at->count, at->points, v));
    const bool walled = w->problem->manifold->traits & HAS_WALLS;
    for (size_t e = 0; e < at->count * c; e += c)
        for (size_t k = 0; k < c; k++)
            v[e + k] *= walled ? -lengths[k] * lengths[k] : lengths[k];
    if (!walled)
        return CPGD_OK;
    TRY(on_manifold(w, FLATTEN, at->count, at->points, v));
    TRY(cpgd__stop_at_walls(in_resolutions(w), at->count, at->points, v));
    for (size_t e = 0; e < at->count * c; e += c)
        for (size_t k = 0; k < c; k++)
            v[e + k] /= -lengths[k];
    return CPGD_OK;
}

/* Keeps the pair if it shows positive curvature. Where it shows none, steps may be longer. */
static void learn(walker *at, size_t c, const double *slope)
{
    double *step = step_of(at, at->pairs, c), *change = step + c;
    for (size_t k = 0; k < c; k++)
        change[k] = step[k] == 0 ? 0 : slope[k] - at->slope[k];
    COPY(at->slope, slope, c);
    at->radius = fmin(fmax(at->radius, widen * short_norm(c, step)), longest_radius);
    const double curvature = DENSE->dot(c, step, change);
    const double scale = curvature / DENSE->dot(c, change, change);
    if (scale > 0 && isfinite(scale)) {
        at->scale = scale;
        at->curvatures[at->pairs++ % (MEMORY + 1)] = curvature;
    } else {
        at->scale *= widen * widen;
        at->pairs = 0;
    }
}

/* Shortens the next step to the minimum of the parabola that fits a `rise`. */
static void retreat(walker *at, size_t c, double rise)
{
    const double *step = step_of(at, at->pairs, c), slope = DENSE->dot(c, step, at->slope);
    at->radius = fmin(at->radius, short_norm(c, step)) *
                 fmin(fmax(-slope / (2 * (rise - slope)), least_kept), most_kept);
    at->pairs = slope < 0 ? at->pairs : 0;
}

static cpgd_status take_step(worker *w, descent *s)
{
    const size_t c = w->problem->coordinates;
    measure *batch = &s->batch, *points = s->points;
    double *slopes = NULL;
    TRY(propose(w, s));
    const cpgd_status status = cpgd__probe(w, s->g, batch);
    if (!is_refusal(status)) {
        TRY(status);
        TRY(find_slopes(w, batch, &slopes));
    }
    for (size_t b = 0; b < batch->count; b++) {
        const size_t i = s->members[b];
        const double rise = slopes ? batch->variation[b] - points->variation[i] : INFINITY;
        if (!slopes || rise >= 0) {
            retreat(s->walkers + i, c, rise);
            continue;
        }
        learn(s->walkers + i, c, slopes + b * c);
        COPY(points->points + i * c, batch->points + b * c, c);
        COPY(points->gradients + i * c, batch->gradients + b * c, c);
        points->variation[i] = batch->variation[b];
    }
    return CPGD_OK;
}

/* Over a resolution, <phi, g> bends by about its own size. */
static cpgd_status start(worker *w, descent *s)
{
    const size_t c = w->problem->coordinates, count = s->points->count;
    double *slopes;
    TRY(cpgd__probe(w, s->g, s->points));
    TRY(find_slopes(w, s->points, &slopes));
    TAKE(w->scratch, s->walkers, count);
    TAKE(w->scratch, s->members, count);
    TAKE(w->scratch, s->batch.points, count * c);
    TAKE(w->scratch, s->batch.gradients, count * c);
    TAKE(w->scratch, s->batch.masses, count);
    TAKE(w->scratch, s->batch.variation, count);
    SCRATCH(w->scratch, double, rings, size_product(count * c, 2 * (size_t)(MEMORY + 1)));
    for (size_t i = 0; i < count; i++) {
        const double size =
            fmax(fabs(s->points->variation[i] - w->problem->lambda), short_norm(c, slopes + i * c));
        s->walkers[i] = (walker){first_radius, size > 0 ? 1 / size : 0, .slope = slopes + i * c,
                                 .ring = rings + i * 2 * (MEMORY + 1) * c};
    }
    s->batch.count = count;
    return CPGD_OK;
}

cpgd_status cpgd__descend_points(worker *w, const double *g, descent_run *run, measure *points)
{
    const arena_mark outer = mark_of(w->scratch);
    descent s = {g, run, .points = points};
    TRY(start(w, &s));
    for (int step = 0; step < run->steps && s.batch.count; step++) {
        const arena_mark mark = mark_of(w->scratch);
        TRY(cpgd__check_time(w));
        run->probes += s.batch.count;
        TRY(take_step(w, &s));
        cpgd__release(w->scratch, mark);
    }
    cpgd__release(w->scratch, outer);
    return CPGD_OK;
}

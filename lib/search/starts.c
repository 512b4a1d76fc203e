/* Where descents start: at the lowest of a few random points, and beside the atoms. */
#include "search/descent.h"

#include "evaluate/operator.h"
#include "simd/dense.h"

/* In a batch, which otherwise grows with the atoms. */
enum { FEWEST_STARTS = 16, MOST_STARTS = 512 };

/* The points drawn for each start, and the steps from it. Between kinks, samples tell more and
 * slopes less. */
enum { SAMPLES = 4, KINKED_SAMPLES = 8, STEPS = 60, KINKED_STEPS = 15 };

/* A thorough search evaluates J' so often for each atom, since the valleys are about as many as the
 * atoms. Where phi has few features, a well shows in nothing but samples, and they are cheap: it
 * then takes up to CHEAP_PROBES, as far as that many entries of grad_phi allow. */
enum { PROBES_PER_ATOM = 80, FEWEST_ATOMS = 8, CHEAP_PROBES = 8192, CHEAP_SLOPES = 1 << 24 };

/* It gives up only after PATIENCE times the longest that finding a valley has taken, which counts
 * up to LONGEST usual searches. Once it has one, it still does a part of the usual, to spare
 * rounds. */
enum { PATIENCE = 4, LONGEST = 2, LEAST_PART = 3 };
/* To the tolerance. Shallower valleys come and go as atoms settle. */
static const double notable_ratio = 300;

/* Where starts lie, as a distance from an atom, and how near to one they are given up. Most valleys
 * that random points miss are about a resolution from a heavy atom. Every third turn looks closer,
 * for an atom that should split. */
typedef struct start_kind {
    double distance, capture;
} start_kind;
static const start_kind anywhere = {INFINITY, 0.4}, beside = {1, 0.2}, within = {0.4, 0.02};
enum { TURNS_TO_LOOK_CLOSER = 3 };

/* A fifth of the samples stay even, and the rest are stretched by up to so many resolutions. */
enum { EVEN_PART = 5 };
static const double widest_margin = 4;

static const double by_mass = 0.7; /* of the starts near atoms; the rest are shared evenly */

/* Of the scale of J': what a quick search overlooks, and the depth that lets it skip the atoms. */
static const double quick_floor = 1e-4, deep_share = 0.1;
static const double floor_share = 0.1; /* of the tolerance, which a thorough search overlooks */

/* A box of many dimensions has most of its valleys on its faces, where no even sample falls. So
 * later points come from ever wider boxes, and are put back on the walls. */
static void press_to_walls(const worker *w, size_t count, double *points)
{
    const size_t c = w->problem->coordinates, even = count / EVEN_PART;
    for (size_t i = even; i < count; i++)
        for (size_t k = 0; k < c; k++) {
            const axis *along = w->problem->manifold->axes + k;
            if (along->kind != WALLED || along->lower == along->upper)
                continue;
            const double margin = widest_margin * (double)(i - even) / (double)(count - even);
            const double half = (along->upper - along->lower) / 2;
            double *x = points + i * c + k;
            *x += margin * w->space->lengths[k] * ((*x - along->lower) / half - 1);
            *x = fmin(fmax(*x, along->lower), along->upper);
        }
}

cpgd_status cpgd__sample_variation(worker *w, search *s, const double *g, size_t count)
{
    measure *out = &s->valleys;
    const problem *p = w->problem;
    TRY(cpgd__measure_reserve(p, out, count));
    out->count = count;
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &s->random, count, out->points));
    press_to_walls(w, count, out->points);
    TRY(cpgd__adjoint(w, count, out->points, g, out->variation, NULL));
    for (size_t i = 0; i < count; i++) {
        const double sign = p->manifold->is_signed && out->variation[i] > 0 ? -1 : 1;
        out->masses[i] = copysign(0, sign);
        out->variation[i] = p->lambda + sign * out->variation[i];
        out->damping[i] = 0;
    }
    return CPGD_OK;
}

/* The valleys become the lowest of each run of `samples` points. The lowest of all would crowd into
 * a few wide valleys. */
static cpgd_status draw_starts(worker *w, search *s, const double *g, size_t count, size_t samples)
{
    TRY(cpgd__sample_variation(w, s, g, count * samples));
    const double *values = s->valleys.variation;
    SCRATCH(w->scratch, bool, keep, count * samples);
    ZERO(keep, count * samples);
    for (size_t first = 0; first < count * samples; first += samples) {
        size_t lowest = first;
        for (size_t i = first; i < first + samples; i++)
            lowest = values[i] < values[lowest] ? i : lowest;
        keep[lowest] = true;
    }
    cpgd__measure_filter(w->problem, &s->valleys, keep);
    return CPGD_OK;
}

/* The valleys become `count` points at `distance` from atoms, in random directions. */
static cpgd_status shake_atoms(worker *w, search *s, const measure *nu, size_t count,
                               double distance)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    measure *out = &s->valleys;
    out->count = 0;
    double due = cpgd__uniform(&s->random);
    for (size_t i = 0; i < nu->count; i++) {
        const double even = 1 / (double)nu->count;
        const double share = nu->total_mass > 0 ? fabs(nu->masses[i]) / nu->total_mass : even;
        due += (double)count * (by_mass * share + (1 - by_mass) * even);
        while ((double)out->count + 1 <= due)
            TRY(cpgd__measure_append(p, out, nu->points + i * c, copysign(0, nu->masses[i])));
    }
    double *moves = out->gradients;
    for (size_t e = 0; e < out->count * c; e++)
        moves[e] = cpgd__normal(&s->random) * w->space->lengths[e % c];
    TRY(on_manifold(w, FLATTEN, out->count, out->points, moves));
    for (double *move = moves; move < moves + out->count * c; move += c) {
        const double length = scaled_norm(w, move);
        for (size_t k = 0; k < c && length > 0; k++)
            move[k] *= distance / length;
    }
    return on_manifold(w, RETRACT, out->count, moves, out->points);
}

/* Descends from one batch of starts, and adds their ends to those found. */
static cpgd_status descend_batch(worker *w, search *s, const measure *nu, start_kind kind,
                                 descent_run *run)
{
    const bool kinked = w->problem->has_kinks;
    const size_t count = MIN(MAX(kinked ? nu->count / 2 : nu->count, FEWEST_STARTS), MOST_STARTS);
    const arena_mark mark = mark_of(w->scratch);
    TRY(isinf(kind.distance) ? draw_starts(w, s, nu->g, count, kinked ? KINKED_SAMPLES : SAMPLES)
                             : shake_atoms(w, s, nu, count, kind.distance));
    cpgd__release(w->scratch, mark);
    run->steps = kinked ? KINKED_STEPS : STEPS;
    run->capture = kinked ? 0 : kind.capture;
    TRY(cpgd__descend_points(w, nu->g, run, &s->valleys));
    return cpgd__measure_extend(w->problem, &s->found, &s->valleys);
}

static bool has_found(const search *s, double share)
{
    return DENSE->least(s->found.count, s->found.variation) < -share * s->scale;
}

cpgd_status cpgd__add_random_valleys(worker *w, search *s, const measure *nu)
{
    descent_run run = {.is_rough = true, .floor = quick_floor * s->scale, .atoms = nu};
    measure_swap(&s->found, &s->valleys);
    TRY(descend_batch(w, s, nu, anywhere, &run));
    if (!w->problem->has_kinks && !has_found(s, deep_share))
        TRY(descend_batch(w, s, nu, beside, &run));
    measure_swap(&s->found, &s->valleys);
    return CPGD_OK;
}

cpgd_status cpgd__search_thoroughly(worker *w, search *s, const measure *nu, double tolerance)
{
    s->valleys.count = 0;
    if (cpgd__has_grid(w))
        TRY(cpgd__find_valleys(w, s, nu));
    if (!needs_random_starts(w))
        return CPGD_OK;
    const size_t cheap = CHEAP_SLOPES / w->space->all_features / w->problem->coordinates;
    const size_t usual =
        MAX(PROBES_PER_ATOM * MAX(nu->count, FEWEST_ATOMS), MIN(cheap, CHEAP_PROBES));
    const size_t probes = MAX(usual, PATIENCE * s->longest);
    descent_run run = {.is_rough = true, .floor = floor_share * tolerance * s->scale, .atoms = nu};
    measure_swap(&s->found, &s->valleys);
    for (int turn = 1; run.probes < probes; turn++) {
        const bool had_none = !has_found(s, notable_ratio * tolerance);
        TRY(descend_batch(w, s, nu, anywhere, &run));
        TRY(descend_batch(w, s, nu, turn % TURNS_TO_LOOK_CLOSER ? beside : within, &run));
        if (nu->count && had_none && has_found(s, notable_ratio * tolerance))
            s->longest = MAX(s->longest, MIN(run.probes, LONGEST * usual));
        if (nu->count && has_found(s, tolerance) && run.probes >= usual / LEAST_PART)
            break;
    }
    measure_swap(&s->found, &s->valleys);
    return CPGD_OK;
}

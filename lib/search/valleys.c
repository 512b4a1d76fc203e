#include "search/findings.h"

#include "evaluate/local.h"
#include "linalg/blas.h"
#include "search/descent.h"
#include "search/physical.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

enum { FIRST_ORDER_STEPS = 10 }; /* in place of one of Newton's */
enum { SPARE_VALLEYS = 8 };      /* beyond the births, since some turn out not to be negative */
enum { MANY_VALLEYS = 16 };      /* Newton's method will move so many anyway, so one step will do */

/* A point's step, in resolutions, and its factors after a success and after a failure. */
static const double first_radius = 0.4, widen = 1.5, narrow = 0.25;
static const double atom_valley = 0.2; /* a grid's minimum this near an atom is the atom's own */
static const double same_kink = 1e-4;  /* in place of those radii, where valleys are narrow */

static const double sure_share =
    0.1; /* of the scale of J', beyond the error of a grid's estimate */

/* A Newton step that is shifted to be shorter than each point's radius. */
static cpgd_status newton_moves(worker *w, const double *g, const measure *v, const double *radii,
                                double *moves)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    local at = atoms_of(v);
    TRY(cpgd__local_frames(w, &at));
    TRY(cpgd__local_hessians(w, g, &at));
    SCRATCH(w->scratch, double, values, d);
    SCRATCH(w->scratch, double, step, d);
    for (size_t i = 0; i < v->count; i++) {
        const double *slope = at.slopes + i * d;
        double *vectors = at.hessians + i * d * d;
        const double shift = sqrt(DENSE->dot(d, slope, slope)) / radii[i];
        TRY(cpgd__eigen(w->scratch, d, vectors, values));
        ZERO(step, d);
        for (size_t k = 0; k < d && shift > 0; k++)
            DENSE->add_scaled(d, -DENSE->dot(d, vectors + k * d, slope) / hypot(values[k], shift),
                              vectors + k * d, step);
        cpgd__local_vector(p, &at, i, step, moves + i * p->coordinates);
    }
    return CPGD_OK;
}

static cpgd_status descend_once(worker *w, const double *g, measure *v, double *radii)
{
    const size_t c = w->problem->coordinates;
    measure trial = {.count = v->count, .masses = v->masses};
    TAKE(w->scratch, trial.points, v->count * c);
    TAKE(w->scratch, trial.gradients, v->count * c);
    TAKE(w->scratch, trial.variation, v->count);
    double *moves = trial.gradients;
    TRY(newton_moves(w, g, v, radii, moves));
    COPY(trial.points, v->points, v->count * c);
    TRY(on_manifold(w, RETRACT, v->count, moves, trial.points));
    TRY(cpgd__probe(w, g, &trial));
    for (size_t i = 0; i < v->count; i++) {
        const bool better = trial.variation[i] <= v->variation[i];
        radii[i] *= better ? widen : narrow;
        if (better) {
            COPY(v->points + i * c, trial.points + i * c, c);
            COPY(v->gradients + i * c, trial.gradients + i * c, c);
            v->variation[i] = trial.variation[i];
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__descend_valleys(worker *w, const double *g, int steps, measure *valleys)
{
    if (!is_second_order(w->problem))
        return cpgd__descend_points(w, g, &(descent_run){.steps = FIRST_ORDER_STEPS * steps},
                                    valleys);
    const arena_mark start = mark_of(w->scratch);
    SCRATCH(w->scratch, double, radii, valleys->count);
    for (size_t i = 0; i < valleys->count; i++)
        radii[i] = first_radius;
    TRY(cpgd__probe(w, g, valleys));
    for (int step = 0; step < steps && valleys->count; step++) {
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status = descend_once(w, g, valleys, radii);
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        for (size_t i = 0; i < valleys->count && is_refusal(status); i++)
            radii[i] *= narrow;
    }
    cpgd__release(w->scratch, start);
    return CPGD_OK;
}

cpgd_status cpgd__thin_valleys(worker *w, const measure *nu, double from_atoms, double from_others,
                               measure *valleys)
{
    const size_t c = w->problem->coordinates, atoms = nu->count, count = atoms + valleys->count;
    if (has_narrow_valleys(w))
        from_atoms = from_others = same_kink;
    const double radius = MAX(from_atoms, from_others);
    if (!valleys->count)
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, points, count * c);
    SCRATCH(w->scratch, bool, keep, valleys->count);
    COPY(points, nu->points, atoms * c);
    COPY(points + atoms * c, valleys->points, valleys->count * c);
    memset(keep, true, valleys->count);
    neighbours near;
    TRY(cpgd__neighbours(in_resolutions(w), radius, count, points, &near));
    for (size_t n = 0; n < near.count; n++) {
        if (near.pairs[2 * n] < atoms)
            continue;
        const size_t i = near.pairs[2 * n] - atoms, j = near.pairs[2 * n + 1];
        const double other =
            (j < atoms ? nu->masses[j] : valleys->masses[j - atoms]) *
            cpgd__parity(w->problem->manifold, points + j * c, points + (atoms + i) * c);
        if (sign_of(other) == sign_of(valleys->masses[i]) &&
            radius * sqrt(near.distances[n]) <= (j < atoms ? from_atoms : from_others))
            keep[j < atoms || valleys->variation[j - atoms] <= valleys->variation[i] ? i
                                                                                     : j - atoms] =
                false;
    }
    cpgd__measure_filter(w->problem, valleys, keep);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__keep_deepest(worker *w, size_t count, double ceiling, measure *valleys)
{
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, bool, keep, valleys->count);
    SCRATCH(w->scratch, size_t, order, valleys->count);
    for (size_t i = 0; i < valleys->count; i++)
        keep[i] = valleys->variation[i] <= ceiling;
    if (valleys->count > count)
        gsl_sort_index(order, valleys->variation, 1, valleys->count);
    for (size_t rank = count; rank < valleys->count; rank++)
        keep[order[rank]] = false;
    cpgd__measure_filter(w->problem, valleys, keep);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Where each point costs a row of phi, a valley that is surely negative is taken as the grid placed
 * it, since its atom will move anyway. */
static cpgd_status refine_valleys(worker *w, search *s, const double *g)
{
    measure *valleys = &s->valleys, *sure = &s->found;
    const int steps = valleys->count > MANY_VALLEYS ? 1 : 2;
    if (!cpgd__uses_table(w) || !is_second_order(w->problem))
        return cpgd__descend_valleys(w, g, steps, valleys);
    const double ceiling = -sure_share * s->scale;
    sure->count = 0;
    TRY(cpgd__measure_extend(w->problem, sure, valleys));
    TRY(cpgd__keep_deepest(w, SIZE_MAX, ceiling, sure));
    TRY(cpgd__probe(w, g, sure));
    SCRATCH(w->scratch, bool, keep, valleys->count);
    for (size_t i = 0; i < valleys->count; i++)
        keep[i] = valleys->variation[i] > ceiling;
    cpgd__measure_filter(w->problem, valleys, keep);
    TRY(cpgd__descend_valleys(w, g, steps, valleys));
    return cpgd__measure_extend(w->problem, valleys, sure);
}

static cpgd_status find_valleys(worker *w, search *s, const measure *nu)
{
    measure *valleys = &s->valleys;
    if (w->space->base) {
        physical_view base;
        TRY(cpgd__open_physical(w, s, nu, &base));
        TRY(find_valleys(&base.worker, base.search, &base.nu));
        return cpgd__lift_valleys(w, &base, nu->g, s);
    }
    valleys->count = 0;
    if (cpgd__has_grid(w)) {
        TRY(cpgd__grid_valleys(w, s, nu->g));
        TRY(cpgd__thin_valleys(w, nu, atom_valley, SAME_VALLEY, valleys));
        if (!w->space->is_sparse)
            TRY(cpgd__keep_deepest(w, MAX(nu->count, USUAL_BIRTHS) + SPARE_VALLEYS, INFINITY,
                                   valleys));
        TRY(refine_valleys(w, s, nu->g));
    }
    return needs_random_starts(w) ? cpgd__add_random_valleys(w, s, nu) : CPGD_OK;
}

cpgd_status cpgd__find_valleys(worker *w, search *s, const measure *nu)
{
    const problem seen = at_level(w->problem, nu);
    worker view = view_of(w, &seen);
    return find_valleys(&view, s, nu);
}

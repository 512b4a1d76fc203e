#include "step/merge.h"

#include "evaluate/operator.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

enum { SMALLEST_BATCH = 256 };

/* Closer than this, two atoms differ from one by less than rounding. */
static const double coincident = 1e-4;

/* Atoms have met within this radius. If joining them all raises J, a narrower one is tried. */
enum { MERGE_ATTEMPTS = 3 };
static const double meeting_radius = 0.15, narrowing = 0.2;

/* The mass of particle i, as it counts beside particle j. */
static double mass_beside(const problem *p, const measure *nu, size_t i, size_t j)
{
    return nu->masses[i] * cpgd__parity(p->manifold, nu->points + i * p->coordinates,
                                        nu->points + j * p->coordinates);
}

/* Amplitudes add up as vectors. */
static void join_amplitudes(const problem *p, const measure *nu, const size_t *leaders,
                            measure *out)
{
    const size_t c = p->coordinates, size = amplitude_size(p);
    for (size_t i = 0; i < nu->count; i++)
        ZERO(out->points + (i + 1) * c - size, size);
    for (size_t i = 0; i < nu->count; i++)
        DENSE->add_scaled(size, nu->masses[i], nu->points + (i + 1) * c - size,
                          out->points + (leaders[i] + 1) * c - size);
    for (size_t i = 0; i < nu->count; i++)
        out->masses[i] = cpgd__normalise(size, out->points + (i + 1) * c - size);
}

cpgd_status cpgd__join(worker *w, const measure *nu, const size_t *leaders, measure *out)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    TRY(cpgd__measure_copy(p, out, nu));
    SCRATCH(w->scratch, double, from, nu->count * c);
    SCRATCH(w->scratch, double, offsets, nu->count * c);
    double *moves = out->gradients;
    COPY(offsets, nu->points, nu->count * c);
    ZERO(moves, nu->count * c);
    ZERO(out->masses, nu->count);
    for (size_t i = 0; i < nu->count; i++) {
        COPY(from + i * c, nu->points + leaders[i] * c, c);
        out->masses[leaders[i]] += mass_beside(p, nu, i, leaders[i]);
    }
    TRY(on_manifold(w, DIFFERENCE, nu->count, from, offsets));
    for (size_t i = 0; i < nu->count; i++)
        if (leaders[i] != i && nu->masses[i] != 0)
            DENSE->add_scaled(c, mass_beside(p, nu, i, leaders[i]) / out->masses[leaders[i]],
                              offsets + i * c, moves + leaders[i] * c);
    TRY(on_manifold(w, FLATTEN, nu->count, nu->points, moves));
    TRY(on_manifold(w, RETRACT, nu->count, moves, out->points));
    if (p->model->amplitudes)
        join_amplitudes(p, nu, leaders, out);
    return CPGD_OK;
}

bool cpgd__same_sign(const problem *p, const measure *nu, const size_t *pair)
{
    return sign_of(mass_beside(p, nu, pair[0], pair[1])) == sign_of(nu->masses[pair[1]]);
}

/* Each of the particles from `kept` up to `count` in `order` follows the heaviest leader near it,
 * or else leads. `order` falls by mass, and starts with the `*kept` leaders so far. */
static cpgd_status follow(worker *w, const measure *nu, double radius, size_t count, size_t *order,
                          size_t *kept, size_t *leaders)
{
    const size_t c = w->problem->coordinates;
    SCRATCH(w->scratch, double, points, count * c);
    SCRATCH(w->scratch, size_t, chosen, count);
    for (size_t i = 0; i < count; i++) {
        COPY(points + i * c, nu->points + order[i] * c, c);
        chosen[i] = i;
    }
    neighbours near;
    TRY(cpgd__neighbours(in_resolutions(w), radius, count, points, &near));
    for (const size_t *pair = near.pairs; pair < near.pairs + 2 * near.count; pair += 2)
        if (pair[0] >= *kept && chosen[pair[1]] == pair[1] &&
            cpgd__same_sign(w->problem, nu, (size_t[]){order[pair[0]], order[pair[1]]}))
            chosen[pair[0]] = MIN(chosen[pair[0]], pair[1]);
    for (size_t i = 0; i < count; i++)
        leaders[order[i]] = order[chosen[i]];
    for (size_t i = *kept; i < count; i++)
        if (chosen[i] == i)
            order[(*kept)++] = order[i];
    return CPGD_OK;
}

/* Particles come in batches, since a dense cloud has far too many close pairs to list. */
cpgd_status cpgd__cluster(worker *w, const measure *nu, double radius, measure *out)
{
    const arena_mark start = mark_of(w->scratch);
    SCRATCH(w->scratch, size_t, leaders, nu->count);
    SCRATCH(w->scratch, size_t, order, nu->count);
    SCRATCH(w->scratch, double, lightness, nu->count);
    for (size_t i = 0; i < nu->count; i++)
        lightness[i] = -fabs(nu->masses[i]);
    gsl_sort_index(order, lightness, 1, nu->count);
    for (size_t next = 0, kept = 0, batch; next < nu->count; next += batch) {
        const arena_mark mark = mark_of(w->scratch);
        batch = MIN(MAX(kept / 2, SMALLEST_BATCH), nu->count - next);
        COPY(order + kept, order + next, batch);
        TRY(follow(w, nu, radius, kept + batch, order, &kept, leaders));
        cpgd__release(w->scratch, mark);
    }
    TRY(cpgd__join(w, nu, leaders, out));
    cpgd__measure_filter(w->problem, out, NULL);
    cpgd__release(w->scratch, start);
    return CPGD_OK;
}

cpgd_status cpgd__match_pairs(worker *w, const measure *nu, const neighbours *near, bool *taken,
                              size_t *leaders)
{
    SCRATCH(w->scratch, size_t, order, near->count);
    for (size_t i = 0; i < nu->count; i++)
        leaders[i] = taken[i] ? leaders[i] : i;
    gsl_sort_index(order, near->distances, 1, near->count);
    for (size_t n = 0; n < near->count; n++) {
        const size_t *pair = near->pairs + 2 * order[n];
        if (cpgd__same_sign(w->problem, nu, pair) && !taken[pair[0]] && !taken[pair[1]]) {
            taken[pair[0]] = taken[pair[1]] = true;
            leaders[pair[0]] = leaders[pair[1]] =
                pair[fabs(nu->masses[pair[1]]) >= fabs(nu->masses[pair[0]])];
        }
    }
    return CPGD_OK;
}

/* Between two true atoms J' has a ridge. Unmatches the pairs whose centre is higher than they are,
 * and counts the rest. */
static cpgd_status keep_convex(worker *w, const measure *nu, const neighbours *near, double radius,
                               const measure *joined, size_t *leaders, size_t *count)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    SCRATCH(w->scratch, double, centres, nu->count * c);
    SCRATCH(w->scratch, double, values, nu->count);
    SCRATCH(w->scratch, size_t, matches, nu->count);
    size_t matched = 0;
    for (size_t n = 0; n < near->count; n++) {
        const size_t leader = leaders[near->pairs[2 * n]];
        if (leader == leaders[near->pairs[2 * n + 1]]) {
            COPY(centres + c * matched, joined->points + leader * c, c);
            matches[matched++] = n;
        }
    }
    TRY(cpgd__adjoint(w, matched, centres, nu->g, values, NULL));
    *count = matched;
    for (size_t m = 0; m < matched; m++) {
        const size_t n = matches[m], i = near->pairs[2 * n], j = near->pairs[2 * n + 1];
        const double mass = joined->masses[leaders[i]];
        const double before =
            fabs(nu->masses[i]) * nu->variation[i] + fabs(nu->masses[j]) * nu->variation[j];
        if (nu->level * fabs(mass) + mass * values[m] < before ||
            radius * sqrt(near->distances[n]) < coincident)
            continue;
        leaders[i] = i;
        leaders[j] = j;
        --*count;
    }
    return CPGD_OK;
}

/* `*failed` tells whether a merge was worth trying and failed. */
static cpgd_status merge_within(worker *w, measure *nu, measure *trial, double radius, bool *failed)
{
    neighbours near;
    size_t *leaders, count;
    *failed = false;
    TRY(cpgd__neighbours(in_resolutions(w), radius, nu->count, nu->points, &near));
    if (!near.count)
        return CPGD_OK;
    TAKE(w->scratch, leaders, nu->count);
    SCRATCH(w->scratch, bool, taken, nu->count);
    ZERO(taken, nu->count);
    TRY(cpgd__match_pairs(w, nu, &near, taken, leaders));
    TRY(cpgd__join(w, nu, leaders, trial));
    TRY(keep_convex(w, nu, &near, radius, trial, leaders, &count));
    if (!count)
        return CPGD_OK;
    TRY(cpgd__join(w, nu, leaders, trial));
    cpgd__measure_filter(w->problem, trial, NULL);
    TRY(cpgd__evaluate(w, trial));
    *failed = trial->objective > nu->objective + nu->rounding;
    if (!*failed)
        measure_swap(nu, trial);
    return CPGD_OK;
}

cpgd_status cpgd__merge_met(worker *w, measure *nu, measure *trial)
{
    bool failed = true;
    for (int attempt = 0; attempt < MERGE_ATTEMPTS && failed; attempt++) {
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status =
            merge_within(w, nu, trial, meeting_radius * pow(narrowing, attempt), &failed);
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
    }
    return CPGD_OK;
}

cpgd_status cpgd__merge_all_met(worker *w, measure *nu, measure *trial)
{
    for (size_t count = SIZE_MAX; nu->count < count;) {
        count = nu->count;
        TRY(cpgd__merge_met(w, nu, trial));
    }
    return cpgd__refresh(w, nu);
}

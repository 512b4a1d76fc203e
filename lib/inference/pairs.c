/* What the data say about two atoms that overlap. */
#include "inference/refit.h"
#include "linalg/blas.h"
#include "simd/dense.h"
#include "step/merge.h"

/* Distances, in the lengths of phi's footprint. One source may be split over the first. Aliases
 * overlap too, but beyond the second they have no centre. The last is the reach of a neighbour. */
static const double split_distance = 1.2, merge_distance = 2, near_distance = 3;
static const double strong_overlap = 0.5;   /* a correlation at which one atom may stand for two */
static const double clear_score = 8;        /* of a pair whose points can be refitted */
static const double least_precision = 0.01; /* that the terms must leave to an atom that moves */

static geometry in_footprints(const refit *s)
{
    return (geometry){s->problem.manifold, s->source.lengths, s->worker.scratch};
}

/* The score for the pair in block `n` being two atoms. One atom at their centre would miss the fit
 * by the reduced mass times the part of one's phi that the other's phi and slopes do not span. */
static double separation(const refit *s, size_t n, double *work)
{
    const size_t q = s->linear.width, i = s->k.pairs[2 * n], j = s->k.pairs[2 * n + 1];
    const double first = fabs(s->nu.masses[i]), second = fabs(s->nu.masses[j]);
    const double *cross = system_block(&s->linear, n);
    double *solved = work + q * q;
    COPY(work, system_block(&s->linear, j), q * q);
    COPY(solved, cross, q);
    for (size_t a = 1; a < q; a++)
        work[a * q + a] += FAINT_RIDGE * work[0];
    if (!cpgd__cholesky(q, work))
        return 0;
    cpgd__cholesky_solve(q, work, 1, solved);
    const double missed = system_block(&s->linear, i)[0] - DENSE->dot(q, cross, solved);
    return first / (first + second) * second * sqrt(MAX(missed, 0)) /
           MAX(tested_noise(s, i), tested_noise(s, j));
}

/* The distance between the atoms of block `n`. `work` is room for a point. */
static cpgd_status distance_of(refit *s, size_t n, double *work, double *out)
{
    const size_t c = s->problem.coordinates, *pair = s->k.pairs + 2 * n;
    COPY(work, s->nu.points + pair[0] * c, c);
    TRY(on_manifold(&s->worker, DIFFERENCE, 1, s->nu.points + pair[1] * c, work));
    *out = cpgd__scaled_norm(in_footprints(s), work);
    return CPGD_OK;
}

/* Without the penalty, atoms that the data hardly separate wander off, so theirs stay. */
cpgd_status cpgd__free_points(refit *s)
{
    const size_t atoms = s->nu.count;
    SCRATCH(s->worker.scratch, double, work, s->linear.width * (s->linear.width + 1) + s->problem.coordinates);
    for (size_t i = 0; i < atoms; i++)
        s->moves[i] = s->precision[i] > least_precision * system_block(&s->linear, i)[0];
    for (size_t n = atoms; n < s->linear.pair_end; n++) {
        const double overlap = fabs(cpgd__correlation(s, n));
        double distance = INFINITY;
        if (!(overlap > OVERLAP))
            continue;
        TRY(distance_of(s, n, work, &distance));
        if ((overlap > strong_overlap || distance < near_distance) &&
            separation(s, n, work) < usual_score(s) + clear_score)
            s->moves[s->k.pairs[2 * n]] = s->moves[s->k.pairs[2 * n + 1]] = false;
    }
    return CPGD_OK;
}

/* A close pair is likelier to be real the more crowded the atoms are. The prior odds are taken from
 * the number of neighbours that an atom has just beyond the distance at which it might be split. */
static cpgd_status weigh_crowding(refit *s)
{
    neighbours near;
    TRY(cpgd__neighbours(in_footprints(s), near_distance, s->nu.count, s->nu.points, &near));
    double odds = 0;
    for (size_t n = 0; n < near.count; n++)
        odds +=
            near_distance * sqrt(near.distances[n]) > split_distance ? 1 / (double)s->nu.count : 0;
    s->crowded_threshold = MIN(s->threshold, sqrt(-2 * log(MIN(odds, 1))));
    return CPGD_OK;
}

double cpgd__necessity(const refit *s, const double *inverse, size_t i, double *work)
{
    const size_t q = s->linear.width;
    const double precision = cpgd__lone_precision(q, inverse + i * q * q, work);
    return isnan(precision) ? INFINITY
                            : fabs(s->nu.masses[i]) * sqrt(precision) / tested_noise(s, i);
}

static cpgd_status unseparated(refit *s, neighbours *out)
{
    const size_t atoms = s->nu.count;
    SCRATCH(s->worker.scratch, double, work, s->linear.width * (s->linear.width + 1) + s->problem.coordinates);
    TAKE(s->worker.scratch, out->pairs, 2 * (s->linear.pair_end - atoms));
    TAKE(s->worker.scratch, out->distances, s->linear.pair_end - atoms);
    out->count = 0;
    double *inverse = NULL;
    for (size_t n = atoms; n < s->linear.pair_end && s->crowded_threshold > 0; n++) {
        const size_t *pair = s->k.pairs + 2 * n;
        const size_t light = pair[fabs(s->nu.masses[pair[1]]) < fabs(s->nu.masses[pair[0]])];
        if (!(cpgd__correlation(s, n) > strong_overlap))
            continue;
        TRY(distance_of(s, n, work, out->distances + out->count));
        if (out->distances[out->count] > merge_distance)
            continue;
        COPY(out->pairs + 2 * out->count, pair, 2);
        /* A background hardly helps to replace a concentrated atom, but it would fill in the
         * factor. */
        TRY(inverse ? CPGD_OK : cpgd__invert(s, !s->source.is_concentrated, &inverse));
        if (fmin(separation(s, n, work), cpgd__necessity(s, inverse, light, work)) <
            s->crowded_threshold)
            out->count++;
    }
    return CPGD_OK;
}

cpgd_status cpgd__merge_pairs(refit *s, bool *merged)
{
    worker *w = &s->worker;
    const measure *nu = &s->nu;
    SCRATCH(w->scratch, bool, taken, nu->count);
    SCRATCH(w->scratch, size_t, leaders, nu->count);
    ZERO(taken, nu->count);
    neighbours near;
    TRY(weigh_crowding(s));
    TRY(unseparated(s, &near));
    TRY(cpgd__match_pairs(w, nu, &near, taken, leaders));
    if (s->settings.radius_count) {
        SCRATCH(w->scratch, double, radii, s->problem.coordinates);
        for (size_t k = 0; k < s->problem.coordinates; k++)
            radii[k] = k < s->settings.radius_count ? s->settings.radii[k] : INFINITY;
        const geometry in_radii = {s->problem.manifold, radii, w->scratch};
        TRY(cpgd__neighbours(in_radii, 1, nu->count, nu->points, &near));
        TRY(cpgd__match_pairs(w, nu, &near, taken, leaders));
    }
    *merged = memchr(taken, true, nu->count) != NULL;
    if (!*merged)
        return CPGD_OK;
    TRY(cpgd__join(w, nu, leaders, &s->trial));
    for (size_t i = 0; i < nu->count; i++)
        s->limits[leaders[i]] += leaders[i] != i ? s->limits[i] : 0;
    cpgd__refit_adopt(s);
    return cpgd__evaluate(w, &s->nu);
}

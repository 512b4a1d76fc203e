/* What the data say about two atoms that overlap. */
#include "evaluate/interaction.h"
#include "evaluate/resolution.h"
#include "inference/estimate.h"
#include "linalg/blas.h"
#include "manifold/neighbours.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

static const double near_resolutions = 3, clear_score = 8;

/* The score for the pair in block `n` being two atoms. One atom at their centre would miss the fit
 * by the reduced mass times the part of one's phi that the other's phi and slopes do not span. */
static double separation(const refit *s, size_t n, double *work)
{
    const size_t q = s->width, i = s->k->pairs[2 * n], j = s->k->pairs[2 * n + 1];
    const double first = fabs(s->nu->masses[i]), second = fabs(s->nu->masses[j]);
    const double *cross = own_block(s, n);
    double *solved = work + q * q;
    COPY(work, own_block(s, j), q * q);
    COPY(solved, cross, q);
    for (size_t a = 1; a < q; a++)
        work[a * q + a] += 1e-10 * work[0];
    if (!cpgd__cholesky(q, work))
        return 0;
    cpgd__cholesky_solve(q, work, 1, solved);
    const double missed = own_block(s, i)[0] - DENSE->dot(q, cross, solved);
    return first / (first + second) * second * sqrt(MAX(missed, 0)) /
           MAX(MAX(noise_at(s, i, 0), noise_at(s, j, 0)), s->floor);
}

/* The distance in resolutions between the atoms of block `n`. `work` is room for a point. */
static cpgd_status distance_of(worker *w, const refit *s, size_t n, double *work, double *out)
{
    const size_t c = w->problem->coordinates, *pair = s->k->pairs + 2 * n;
    COPY(work, s->nu->points + pair[0] * c, c);
    TRY(on_manifold(w, DIFFERENCE, 1, s->nu->points + pair[1] * c, work));
    *out = cpgd__scaled_norm(w->problem, work);
    return CPGD_OK;
}

/* Without the penalty, atoms that the data hardly separate wander off, so theirs stay. */
cpgd_status cpgd__free_points(worker *w, refit *s)
{
    const size_t atoms = s->nu->count;
    SCRATCH(&w->scratch, double, work, s->width * (s->width + 1) + w->problem->coordinates);
    for (size_t i = 0; i < atoms; i++)
        s->moves[i] = s->precision[i] > 0.01 * own_block(s, i)[0];
    for (size_t n = atoms; n < s->pair_end; n++) {
        const double overlap = fabs(cpgd__correlation(s, n));
        double distance = INFINITY;
        if (!(overlap > 0.1))
            continue;
        TRY(distance_of(w, s, n, work, &distance));
        if ((overlap > 0.5 || distance < near_resolutions) && separation(s, n, work) < clear_score)
            s->moves[s->k->pairs[2 * n]] = s->moves[s->k->pairs[2 * n + 1]] = false;
    }
    return CPGD_OK;
}

/* Moves the heavier atom to the centre of mass, and gives it both masses. */
static cpgd_status join(worker *w, measure *nu, const size_t *pair, double *move)
{
    const size_t c = w->problem->coordinates;
    const bool second = fabs(nu->masses[pair[1]]) > fabs(nu->masses[pair[0]]);
    const size_t heavy = pair[second], light = pair[!second];
    nu->masses[heavy] += nu->masses[light];
    nu->damping[heavy] += nu->damping[light];
    COPY(move, nu->points + light * c, c);
    TRY(on_manifold(w, DIFFERENCE, 1, nu->points + heavy * c, move));
    for (size_t k = 0; k < c; k++)
        move[k] *= nu->masses[light] / nu->masses[heavy];
    nu->masses[light] = 0;
    TRY(on_manifold(w, FLATTEN, 1, nu->points + heavy * c, move));
    return on_manifold(w, RETRACT, 1, move, nu->points + heavy * c);
}

/* Joins the closest pairs of one sign that share no atom which is `taken`. */
static cpgd_status join_closest(worker *w, measure *nu, const neighbours *near, bool *taken)
{
    SCRATCH(&w->scratch, size_t, order, near->count);
    SCRATCH(&w->scratch, double, move, w->problem->coordinates);
    gsl_sort_index(order, near->distances, 1, near->count);
    for (size_t n = 0; n < near->count; n++) {
        const size_t *pair = near->pairs + 2 * order[n];
        if (taken[pair[0]] || taken[pair[1]] ||
            sign_of(nu->masses[pair[0]]) != sign_of(nu->masses[pair[1]]))
            continue;
        taken[pair[0]] = taken[pair[1]] = true;
        TRY(join(w, nu, pair, move));
    }
    return CPGD_OK;
}

/* A close pair is likelier to be real the more crowded the atoms are. The prior odds are taken from
 * the number of neighbours that an atom has just beyond the distance at which it might be split. */
static cpgd_status weigh_crowding(worker *w, refit *s)
{
    neighbours near;
    TRY(cpgd__close_pairs(w, s->nu->count, s->nu->points, near_resolutions, &near));
    double odds = 0;
    for (size_t n = 0; n < near.count; n++)
        odds += near_resolutions * sqrt(near.distances[n]) > 1.2 ? 1 / (double)s->nu->count : 0;
    s->crowded_threshold = MIN(s->threshold, sqrt(-2 * log(MIN(odds, 1))));
    return CPGD_OK;
}

/* The score of an atom's mass if its own point is known, but all else may move to make up for it.
 * This finds the atom that the penalty puts between two close sources. */
static double necessity(const refit *s, const double *inverse, size_t i, double *work)
{
    const size_t q = s->width;
    double *unit = work + q * q;
    COPY(work, inverse + i * q * q, q * q);
    ZERO(unit, q);
    unit[0] = 1;
    if (!cpgd__cholesky(q, work))
        return INFINITY;
    cpgd__cholesky_solve(q, work, 1, unit);
    return fabs(s->nu->masses[i]) * sqrt(unit[0]) / MAX(noise_at(s, i, 0), s->floor);
}

static cpgd_status unseparated(worker *w, const refit *s, neighbours *out)
{
    const size_t atoms = s->nu->count;
    SCRATCH(&w->scratch, double, work, s->width * (s->width + 1) + w->problem->coordinates);
    TAKE(&w->scratch, out->pairs, 2 * (s->pair_end - atoms));
    TAKE(&w->scratch, out->distances, s->pair_end - atoms);
    out->count = 0;
    double *inverse = NULL;
    for (size_t n = atoms; n < s->pair_end && s->crowded_threshold > 0; n++) {
        const size_t *pair = s->k->pairs + 2 * n;
        const size_t light = pair[fabs(s->nu->masses[pair[1]]) < fabs(s->nu->masses[pair[0]])];
        if (!(cpgd__correlation(s, n) > 0.5))
            continue;
        TRY(distance_of(w, s, n, work, out->distances + out->count));
        if (out->distances[out->count] > 2) /* aliases overlap too, but have no centre */
            continue;
        COPY(out->pairs + 2 * out->count, pair, 2);
        /* A background hardly helps to replace a local atom, but it would fill in the factor. */
        TRY(inverse ? CPGD_OK : cpgd__invert(w, s, !is_local(w->problem), &inverse));
        if (fmin(separation(s, n, work), necessity(s, inverse, light, work)) < s->crowded_threshold)
            out->count++;
    }
    return CPGD_OK;
}

cpgd_status cpgd__merge_pairs(worker *w, refit *s, bool *merged)
{
    measure *nu = s->nu;
    SCRATCH(&w->scratch, bool, taken, nu->count);
    ZERO(taken, nu->count);
    neighbours near;
    TRY(weigh_crowding(w, s));
    TRY(unseparated(w, s, &near));
    TRY(join_closest(w, nu, &near, taken));
    if (s->settings->radius_count) {
        TRY(cpgd__neighbours(w, nu->count, nu->points, s->settings->radii, &near));
        TRY(join_closest(w, nu, &near, taken));
    }
    *merged = memchr(taken, true, nu->count) != NULL;
    cpgd__measure_filter(w->problem, nu, NULL);
    return *merged ? cpgd__evaluate(w, nu) : CPGD_OK;
}

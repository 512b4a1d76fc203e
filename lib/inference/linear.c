/* The linear model of the fit, and steps within it. */
#include "inference/refit.h"
#include "linalg/inverse.h"
#include "simd/dense.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_DENSE_UNKNOWNS = 8192, MOST_HALVINGS = 12 };

static const double accuracy = 1e-6;    /* of K */
static const double step_ridge = 1e-8;  /* well under that, yet enough for dependent unknowns */
static const double longest_move = 0.5; /* in resolutions */
static const double most_growth = 4;    /* of a mass that is not nearly dependent on something */
static const double large = 1e7;        /* the square root of what rounding allows */
enum { DECILE = 10 };

/* With the atoms' own blocks made large and those between atoms left out, an atom's entry of the
 * inverse is 1 / large + (what the terms explain of it) / large^2. */
static cpgd_status discount_terms(refit *s)
{
    const size_t q = s->linear.width, area = q * q, atoms = s->nu.count;
    const size_t coupled = s->k.count - s->linear.pair_end;
    block_matrix apart = {s->k.nodes, q, .count = coupled};
    apart.pairs = s->k.pairs + 2 * s->linear.pair_end;
    apart.blocks = s->k.blocks + area * s->linear.pair_end;
    cholesky factor;
    TRY(cpgd__plan_factor(&s->worker, &apart, 0, &factor));
    for (size_t i = 0; i < atoms; i++)
        factor.diagonal[i * q] = large * s->precision[i];
    SCRATCH(s->worker.scratch, double, inverse, apart.nodes * area);
    TRY(cpgd__inverse_diagonal(s->worker.scratch, &factor, inverse));
    for (size_t i = 0; i < atoms; i++) {
        const double explained = large * (factor.diagonal[i * q] * inverse[i * area] - 1);
        s->precision[i] *= MAX(1 - explained, 0);
    }
    return CPGD_OK;
}

static cpgd_status add_variances(refit *s)
{
    const size_t atoms = s->nu.count;
    TRY(cpgd__noise_added(&s->worker, &s->noise, &s->nu, &s->linear.at, s->k.blocks, s->added));
    SCRATCH(s->worker.scratch, double, own, atoms);
    for (size_t i = 0; i < atoms; i++)
        own[i] = s->added[i * s->linear.width];
    s->common_added = gsl_stats_select(own, 1, atoms, atoms / DECILE);
    return CPGD_OK;
}

cpgd_status cpgd__linearise(refit *s, bool whole)
{
    worker *w = &s->worker;
    const size_t q = s->problem.dimension + 1, atoms = s->nu.count;
    if (!w->space->is_sparse && atoms * q > MOST_DENSE_UNKNOWNS)
        return FAIL(CPGD_ERROR_STATE, "A refit of %zu coupled unknowns is past the limit of %d.",
                    atoms * q, MOST_DENSE_UNKNOWNS);
    TRY(cpgd__check_time(w));
    s->linear = (newton_system){atoms_of(&s->nu), .matrix = &s->k};
    TRY(cpgd__local_whole_frames(w, &s->linear.at));
    TRY(cpgd__system_build(w, &s->nu, s->nu.variation, accuracy, &s->linear));
    TAKE(w->scratch, s->precision, atoms);
    TAKE(w->scratch, s->moves, atoms);
    TAKE(w->scratch, s->added, atoms * q);
    ZERO(s->moves, atoms);
    ZERO(s->added, atoms * q);
    s->common_added = 0;
    for (size_t i = 0; i < atoms; i++) {
        s->precision[i] = system_block(&s->linear, i)[0];
        /* The penalty took lambda / K. Where phi happens to be small, its slopes give the scale. */
        const double size = DENSE->largest(q * q, system_block(&s->linear, i));
        if (s->limits[i] == 0 && size > 0)
            s->limits[i] = most_growth * (fabs(s->nu.masses[i]) + s->lambda / size);
    }
    if (!whole || !atoms)
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    TRY(add_variances(s));
    TRY(s->problem.terms ? discount_terms(s) : CPGD_OK);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__invert(refit *s, bool with_terms, double **inverse)
{
    const size_t q = s->linear.width;
    cholesky factor;
    block_matrix k = s->k;
    if (!with_terms) {
        k.nodes = s->nu.count;
        k.count = s->linear.pair_end;
    }
    TAKE(s->worker.scratch, *inverse, k.nodes * q * q);
    TRY(cpgd__plan_factor(&s->worker, &k, k.nodes - s->nu.count, &factor));
    for (size_t e = 0; e < s->nu.count * q; e++)
        factor.diagonal[e] = FAINT_RIDGE * system_block(&s->linear, e / q)[e % q * (q + 1)];
    return cpgd__inverse_diagonal(s->worker.scratch, &factor, *inverse);
}

double cpgd__correlation(const refit *s, size_t n)
{
    const size_t *pair = s->k.pairs + 2 * n;
    const size_t q = s->linear.width;
    const double *cross = system_block(&s->linear, n), *own = system_block(&s->linear, pair[1]);
    double spanned = cross[0] / sqrt(own[0]);
    for (size_t a = physical_manifold(&s->problem)->dimension + 1; a < q; a++)
        spanned = own[a * q + a] > 0 ? hypot(spanned, cross[a] / sqrt(own[a * q + a])) : spanned;
    return spanned / sqrt(system_block(&s->linear, pair[0])[0]);
}

/* The state of the search for the masses that end at a bound. */
typedef struct bounds {
    double *fixed; /* [atoms]: the mass to end at; NaN while it is free */

    double *scores; /* [atoms] */
    bool *spared;   /* [atoms] */
} bounds;

/* The threshold allows for a search of the whole domain. Noise above that under the quietest tenth
 * of the atoms is met only beside others, so it takes the threshold for crowded atoms. */
static bool is_supported(const refit *s, size_t i, double signal)
{
    const double noise = tested_noise(s, i);
    const double common = MAX(hypot(s->noise.level, sqrt(s->common_added)), s->noise.floor);
    return s->threshold == 0 || (signal >= s->threshold * MIN(noise, common) &&
                                 signal >= MAX(s->crowded_threshold, LEAST_SCORE) * noise);
}

/* Drops each weak atom unless a weaker one overlaps it, whose mass it may yet inherit. Atoms that
 * grow past their limit are nearly dependent on something, and are held halfway to it. Returns
 * whether anything changed. */
static bool fix_masses(const refit *s, bounds *b)
{
    const size_t atoms = s->nu.count;
    for (size_t i = 0; i < atoms; i++) {
        const double mass = fabs(s->nu.masses[i]) + s->linear.step[i * s->linear.width];
        b->scores[i] = isnan(b->fixed[i]) ? mass * sqrt(s->precision[i]) : INFINITY;
        b->spared[i] = !isnan(b->fixed[i]) || (mass > 0 && is_supported(s, i, b->scores[i]));
    }
    for (size_t n = atoms; n < s->linear.pair_end; n++) {
        const size_t i = s->k.pairs[2 * n], j = s->k.pairs[2 * n + 1];
        const size_t stronger = b->scores[i] > b->scores[j] ? i : j;
        if (!b->spared[stronger] && b->scores[stronger] > 0 &&
            fabs(cpgd__correlation(s, n)) > OVERLAP)
            b->spared[stronger] = true;
    }
    bool dropped = false, capped = false;
    for (size_t i = 0; i < atoms; i++) {
        dropped |= !b->spared[i];
        b->fixed[i] = b->spared[i] ? b->fixed[i] : 0;
    }
    for (size_t i = 0; i < atoms && !dropped; i++) {
        const double mass = fabs(s->nu.masses[i]), limit = s->limits[i];
        if (isnan(b->fixed[i]) && mass + s->linear.step[i * s->linear.width] > limit) {
            b->fixed[i] = MAX(mass, limit / most_growth);
            capped = true;
        }
    }
    return dropped || capped;
}

static void hold_fixed(const refit *s, const local *walled, const double *fixed)
{
    const size_t c = s->problem.coordinates, q = s->linear.width;
    for (size_t i = 0; i < s->nu.count; i++) {
        double *held = s->linear.held + i * q;
        held[0] = fixed[i] - fabs(s->nu.masses[i]);
        for (size_t a = 1; a < q; a++) {
            const bool is_direction = a > physical_manifold(&s->problem)->dimension;
            const bool is_free = isnan(fixed[i]) && (s->moves[i] || is_direction) &&
                                 DENSE->largest(c, walled->frames + (i * (q - 1) + a - 1) * c) > 0;
            held[a] = is_free ? NAN : 0;
        }
    }
}

static cpgd_status solve_bounded(refit *s, bounds *b)
{
    worker *w = &s->worker;
    const size_t atoms = s->nu.count, q = s->linear.width;
    local walled = atoms_of(&s->nu);
    TRY(cpgd__local_frames(w, &walled));
    TRY(cpgd__system_plan(w, &s->linear));
    TAKE(w->scratch, b->fixed, atoms);
    TAKE(w->scratch, b->scores, atoms);
    TAKE(w->scratch, b->spared, atoms);
    for (size_t i = 0; i < atoms; i++) {
        b->fixed[i] = s->precision[i] > 0 ? NAN : 0;
        for (size_t a = 0; a < q; a++)
            s->linear.ridge[i * q + a] = step_ridge * system_block(&s->linear, i)[a * q + a];
    }
    do {
        hold_fixed(s, &walled, b->fixed);
        TRY(cpgd__system_solve(&s->linear));
        TRY(cpgd__check_time(w));
    } while (fix_masses(s, b));
    return CPGD_OK;
}

/* Sets and evaluates `trial`, a `share` of the way along the step. */
static cpgd_status take_step(refit *s, const double *fixed, double share, double *change)
{
    const problem *p = &s->problem;
    const size_t c = p->coordinates, q = s->linear.width, atoms = s->nu.count;
    TRY(cpgd__check_time(&s->worker));
    TRY(cpgd__measure_copy(p, &s->trial, &s->nu));
    double *moves = s->trial.gradients;
    *change = 0;
    for (size_t i = 0; i < atoms; i++) {
        const double *step = s->linear.step + i * q, mass = fabs(s->nu.masses[i]);
        const double end = isnan(fixed[i]) ? mass + step[0] : fixed[i];
        s->trial.masses[i] = copysign(end - (1 - share) * (end - mass), s->nu.masses[i]);
        cpgd__system_move(p, &s->linear, i, step, MAX(mass, end) / share, share * longest_move,
                          moves + i * c);
        *change = MAX(*change, share * short_norm(q, step) * sqrt(s->precision[i]));
    }
    TRY(on_manifold(&s->worker, RETRACT, atoms, moves, s->trial.points));
    DENSE->add_scaled(term_count(p), share, s->linear.step + atoms * q, s->trial.coefficients);
    return cpgd__evaluate(&s->worker, &s->trial);
}

/* R may rise by what the linear model says that the dropped atoms were worth, and as much again. */
static cpgd_status allowed_rise(refit *s, double *out)
{
    const size_t length = s->k.nodes * s->linear.width;
    SCRATCH(s->worker.scratch, double, image, length);
    cpgd__matrix_times(&s->k, s->linear.step, image);
    const double bend = DENSE->dot(length, s->linear.step, image);
    *out = MAX(DENSE->dot(length, s->linear.step, s->linear.gradient) + bend, 0) + s->nu.rounding;
    return CPGD_OK;
}

cpgd_status cpgd__refit_step(refit *s, double *change)
{
    bounds b;
    double rise;
    TRY(solve_bounded(s, &b));
    TRY(allowed_rise(s, &rise));
    bool drops = false;
    for (size_t i = 0; i < s->nu.count; i++)
        drops |= b.fixed[i] == 0;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const cpgd_status status = take_step(s, b.fixed, ldexp(1, -halvings), change);
        if (is_refusal(status))
            continue;
        TRY(status);
        if (s->trial.objective <= s->nu.objective + 2 * rise) {
            cpgd__refit_adopt(s);
            *change = drops ? INFINITY : *change;
            return CPGD_OK;
        }
    }
    *change = 0;
    return CPGD_OK;
}

/* The linear model of the fit, and steps within it. */
#include "evaluate/interaction.h"
#include "inference/estimate.h"
#include "linalg/inverse.h"
#include "problem/terms.h"
#include "simd/dense.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_DENSE_UNKNOWNS = 8192, MOST_HALVINGS = 12 };

static const double accuracy = 1e-6;    /* of K */
static const double hold = 1e24;        /* a diagonal entry that fixes its unknown */
static const double longest_move = 0.5; /* in resolutions */
static const double most_growth = 4;

/* With the atoms' own blocks made large and those between atoms left out, an atom's entry of the
 * inverse is 1 / large + (what the terms explain of it) / large^2. */
static cpgd_status discount_terms(worker *w, refit *s)
{
    const size_t q = s->width, area = q * q, atoms = s->nu->count;
    const size_t coupled = s->k->count - s->pair_end;
    const double large = 1e7;
    block_matrix apart = {s->k->nodes, q, .count = coupled};
    apart.pairs = s->k->pairs + 2 * s->pair_end;
    apart.blocks = s->k->blocks + area * s->pair_end;
    cholesky factor;
    TRY(cpgd__cholesky_plan(&w->scratch, &apart, 0, &factor));
    for (size_t i = 0; i < atoms; i++)
        factor.diagonal[i * q] = large * s->precision[i];
    SCRATCH(&w->scratch, double, inverse, apart.nodes * area);
    TRY(cpgd__inverse_diagonal(&w->scratch, &factor, inverse));
    for (size_t i = 0; i < atoms; i++) {
        const double explained = large * (factor.diagonal[i * q] * inverse[i * area] - 1);
        s->precision[i] *= MAX(1 - explained, 0);
    }
    return CPGD_OK;
}

static cpgd_status add_variances(worker *w, refit *s)
{
    const size_t atoms = s->nu->count;
    TRY(cpgd__added_variances(w, s->nu, &s->at, s->k, &s->left, s->added));
    SCRATCH(&w->scratch, double, own, atoms);
    for (size_t i = 0; i < atoms; i++)
        own[i] = s->added[i * s->width];
    s->common_added = gsl_stats_select(own, 1, atoms, atoms / 10);
    return CPGD_OK;
}

cpgd_status cpgd__linearise(worker *w, refit *s, bool whole)
{
    problem *p = w->problem;
    const size_t q = p->dimension + 1, c = p->coordinates, atoms = s->nu->count;
    if (!is_local(p) && atoms * q > MOST_DENSE_UNKNOWNS)
        return FAIL(CPGD_ERROR_STATE, "A refit of %zu coupled unknowns is past the limit of %d.",
                    atoms * q, MOST_DENSE_UNKNOWNS);
    s->k = &p->hessian;
    s->width = q;
    TRY(cpgd__whole_frames(w, s->nu, &s->at));
    TRY(cpgd__interaction(w, s->nu, &s->at, accuracy, s->k));
    for (s->pair_end = atoms; s->pair_end < s->k->count && s->k->pairs[2 * s->pair_end] < atoms;)
        s->pair_end++;
    TAKE(&w->scratch, s->gradient, s->k->nodes * q);
    TAKE(&w->scratch, s->step, s->k->nodes * q);
    TAKE(&w->scratch, s->precision, atoms);
    TAKE(&w->scratch, s->moves, atoms);
    ZERO(s->gradient, s->k->nodes * q);
    ZERO(s->moves, atoms);
    for (size_t i = 0; i < atoms; i++) {
        s->precision[i] = own_block(s, i)[0];
        s->gradient[i * q] = s->nu->variation[i];
        for (size_t a = 1; a < q; a++)
            s->gradient[i * q + a] =
                DENSE->dot(c, s->at.frames + (i * (q - 1) + a - 1) * c, s->nu->gradients + i * c);
        /* The penalty took lambda / K. Where phi happens to be small, its slopes give the scale. */
        const double size = DENSE->largest(q * q, own_block(s, i));
        if (s->nu->damping[i] == 0 && size > 0)
            s->nu->damping[i] = most_growth * (fabs(s->nu->masses[i]) + s->lambda / size);
    }
    TAKE(&w->scratch, s->added, atoms * q);
    ZERO(s->added, atoms * q);
    s->common_added = 0;
    TRY(whole && atoms && s->left.slope > 0 ? add_variances(w, s) : CPGD_OK);
    if (!p->terms)
        return CPGD_OK;
    TRY(cpgd__terms_transpose(w, s->nu->g, s->gradient + atoms * q));
    const arena_mark mark = mark_of(&w->scratch);
    TRY(whole && atoms ? discount_terms(w, s) : CPGD_OK);
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__invert(worker *w, const refit *s, bool with_terms, double **inverse)
{
    const size_t q = s->width;
    cholesky factor;
    block_matrix k = *s->k;
    if (!with_terms) {
        k.nodes = s->nu->count;
        k.count = s->pair_end;
    }
    TAKE(&w->scratch, *inverse, k.nodes * q * q);
    TRY(cpgd__cholesky_plan(&w->scratch, &k, k.nodes - s->nu->count, &factor));
    for (size_t e = 0; e < s->nu->count * q; e++)
        factor.diagonal[e] = 1e-10 * own_block(s, e / q)[e % q * (q + 1)];
    return cpgd__inverse_diagonal(&w->scratch, &factor, *inverse);
}

double cpgd__correlation(const refit *s, size_t n)
{
    const size_t *pair = s->k->pairs + 2 * n;
    return own_block(s, n)[0] / sqrt(own_block(s, pair[0])[0]) / sqrt(own_block(s, pair[1])[0]);
}

/* The state of the search for the masses that end at a bound. */
typedef struct bounds {
    cholesky factor;
    double *fixed;  /* [atoms]: the mass to end at; NaN while it is free */
    bool *blocked;  /* [atoms][width]: a wall stops this unknown */
    double *scores; /* [atoms] */
    bool *spared;   /* [atoms] */
} bounds;

static void solve_once(refit *s, bounds *b)
{
    const size_t q = s->width;

    for (size_t e = 0; e < s->k->nodes * q; e++)
        s->step[e] = -s->gradient[e];
    for (size_t i = 0; i < s->nu->count; i++)
        for (size_t a = 0, e = i * q; a < q; a++, e++) {
            const bool held = !isnan(b->fixed[i]) || (a && (!s->moves[i] || b->blocked[e]));
            const double added = (held ? hold : accuracy / 100) * own_block(s, i)[a * q + a];
            if (added != b->factor.diagonal[e])
                cholesky_touch(&b->factor, i);
            b->factor.diagonal[e] = added;
            if (held)
                s->step[e] = a ? 0 : (b->fixed[i] - fabs(s->nu->masses[i])) * added;
        }
    cpgd__cholesky_apply(&b->factor, s->step);
}

/* The threshold allows for a search of the whole domain. Noise above that under the quietest tenth
 * of the atoms is met only beside others, so it takes the threshold for crowded atoms. */
static bool is_supported(const refit *s, size_t i, double signal)
{
    const double noise = MAX(noise_at(s, i, 0), s->floor);
    const double common = MAX(hypot(s->left.noise, sqrt(s->common_added)), s->floor);
    return s->threshold == 0 || (signal >= s->threshold * MIN(noise, common) &&
                                 signal >= MAX(s->crowded_threshold, 2.5) * noise);
}

/* Drops each weak atom unless a weaker one overlaps it, whose mass it may yet inherit. Atoms that
 * grow past their limit are nearly dependent on something, and are held halfway to it. Returns
 * whether anything changed. */
static bool fix_masses(const refit *s, bounds *b)
{
    const size_t atoms = s->nu->count;
    for (size_t i = 0; i < atoms; i++) {
        const double mass = fabs(s->nu->masses[i]) + s->step[i * s->width];
        b->scores[i] = isnan(b->fixed[i]) ? mass * sqrt(s->precision[i]) : INFINITY;
        b->spared[i] = !isnan(b->fixed[i]) || (mass > 0 && is_supported(s, i, b->scores[i]));
    }
    for (size_t n = atoms; n < s->pair_end; n++) {
        const size_t i = s->k->pairs[2 * n], j = s->k->pairs[2 * n + 1];
        const size_t stronger = b->scores[i] > b->scores[j] ? i : j;
        if (!b->spared[stronger] && b->scores[stronger] > 0 && fabs(cpgd__correlation(s, n)) > 0.1)
            b->spared[stronger] = true;
    }
    bool dropped = false, capped = false;
    for (size_t i = 0; i < atoms; i++) {
        dropped |= !b->spared[i];
        b->fixed[i] = b->spared[i] ? b->fixed[i] : 0;
    }
    for (size_t i = 0; i < atoms && !dropped; i++) {
        const double mass = fabs(s->nu->masses[i]), limit = s->nu->damping[i];
        if (isnan(b->fixed[i]) && mass + s->step[i * s->width] > limit) {
            b->fixed[i] = MAX(mass, limit / most_growth);
            capped = true;
        }
    }
    return dropped || capped;
}

static cpgd_status solve_bounded(worker *w, refit *s, bounds *b)
{
    const size_t atoms = s->nu->count, c = w->problem->coordinates, d = s->width - 1;
    local walled = {atoms, s->nu->points, s->nu->masses, .gradients = s->nu->gradients};
    TRY(cpgd__local_frames(w, &walled));
    TRY(cpgd__cholesky_plan(&w->scratch, s->k, s->k->nodes - atoms, &b->factor));
    TAKE(&w->scratch, b->fixed, atoms);
    TAKE(&w->scratch, b->scores, atoms);
    TAKE(&w->scratch, b->spared, atoms);
    TAKE(&w->scratch, b->blocked, atoms * s->width);
    for (size_t i = 0; i < atoms; i++) {
        b->fixed[i] = s->precision[i] > 0 ? NAN : 0;
        for (size_t a = 0; a < d; a++)
            b->blocked[i * s->width + a + 1] =
                DENSE->largest(c, walled.frames + (i * d + a) * c) == 0;
    }
    do
        solve_once(s, b);
    while (fix_masses(s, b));
    return CPGD_OK;
}

/* Sets and evaluates `trial`, a `share` of the way along the step. */
static cpgd_status take_step(worker *w, const refit *s, const double *fixed, double share,
                             double *change)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, q = s->width, atoms = s->nu->count;
    TRY(cpgd__measure_copy(p, s->trial, s->nu));
    double *moves = s->trial->gradients;
    *change = 0;
    for (size_t i = 0; i < atoms; i++) {
        const double *step = s->step + i * q, mass = fabs(s->nu->masses[i]);
        const double end = isnan(fixed[i]) ? mass + step[0] : fixed[i];
        const double length = sqrt(DENSE->dot(q - 1, step + 1, step + 1));
        const bool moves_now = s->moves[i] && isnan(fixed[i]);
        s->trial->masses[i] = copysign(end - (1 - share) * (end - mass), s->nu->masses[i]);
        cpgd__local_vector(p, &s->at, i, step + 1, moves + i * c);
        for (size_t k = 0; k < c; k++)
            moves[i * c + k] *= moves_now ? share / MAX(MAX(mass, end), length / longest_move) : 0;
        *change = MAX(*change, share * hypot(end - mass, length) * sqrt(s->precision[i]));
    }
    TRY(on_manifold(w, RETRACT, atoms, moves, s->trial->points));
    DENSE->add_scaled(term_count(p), share, s->step + atoms * q, s->trial->coefficients);
    cpgd__measure_filter(p, s->trial, NULL);
    return cpgd__evaluate(w, s->trial);
}

/* R may rise by what the linear model says that the dropped atoms were worth, and as much again. */
static cpgd_status allowed_rise(worker *w, const refit *s, double *out)
{
    const size_t length = s->k->nodes * s->width;
    SCRATCH(&w->scratch, double, image, length);
    cpgd__matrix_times(s->k, s->step, image);
    const double bend = DENSE->dot(length, s->step, image);
    *out =
        MAX(DENSE->dot(length, s->step, s->gradient) + bend, 0) + cpgd__rounding(w->problem, s->nu);
    return CPGD_OK;
}

cpgd_status cpgd__refit_step(worker *w, refit *s, double *change)
{
    bounds b;
    double rise;
    TRY(solve_bounded(w, s, &b));
    TRY(allowed_rise(w, s, &rise));
    bool drops = false;
    for (size_t i = 0; i < s->nu->count; i++)
        drops |= b.fixed[i] == 0;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const cpgd_status status = take_step(w, s, b.fixed, ldexp(1, -halvings), change);
        if (is_refusal(status))
            continue;
        TRY(status);
        if (s->trial->objective <= s->nu->objective + 2 * rise) {
            measure_swap(s->nu, s->trial);
            *change = drops ? INFINITY : *change;
            return CPGD_OK;
        }
    }
    *change = 0;
    return CPGD_OK;
}

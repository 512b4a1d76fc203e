#include "evaluate/terms.h"

#include "evaluate/interaction.h"
#include "evaluate/total.h"
#include "linalg/blas.h"
#include "simd/dense.h"

#include <float.h>
#include <math.h>

enum { FIT_WIDTH = 4, MOST_FIT_STEPS = 100, MOST_HALVINGS = 60, MOST_DENSE_TERMS = 1024 };

static const double rounding = 10 * DBL_EPSILON; /* of the fit */
static const double visible_change = 1e-3;       /* of R, which no rounding explains */
static const double least_gain = 0.1;            /* of the fall that the slope promises */
static const double sharpest_cut = 1e-8;         /* of a step; the tangents below are rounded */
/* An old factor serves while each step with it leaves this share of the squared decrement. */
static const double fast_convergence = 1e-4;
/* Of R, which no step among kinks resolves. It spares the evaluations of a loss with blocks. */
static const double kinked_share = 1e-9;
/* Of f in one step. The log-odds of a class that has no probability left have no curvature. */
static const double longest_move = 1e3;

/* A cell's features increase. */
static bool is_one_run(const cell *at)
{
    return at->features[at->size - 1] - at->features[0] == at->size - 1;
}

cpgd_status cpgd__terms_add(worker *w, const double *coefficients, double *f)
{
    const terms *b = w->problem->terms;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, sums, b->largest_cell);
    SCRATCH(w->scratch, double, own, b->count);
    for (const cell *at = b->cells; at < b->cells + b->cell_count; at++) {
        for (size_t t = 0; t < at->width; t++)
            own[t] = coefficients[at->columns[t]];
        DENSE->multiply(1, at->size, at->width, own, 0, at->values, at->size, sums, 0);
        if (is_one_run(at))
            DENSE->add_scaled(at->size, 1, sums, f + *at->features);
        else
            for (size_t k = 0; k < at->size; k++)
                f[at->features[k]] += sums[k];
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static void gather(const cell *at, const double *all, double *own)
{
    for (size_t k = 0; k < at->size; k++)
        own[k] = all[at->features[k]];
}

cpgd_status cpgd__terms_transpose(worker *w, const double *g, double *out)
{
    const terms *b = w->problem->terms;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, own, b->largest_cell);
    ZERO(out, b->count);
    for (const cell *at = b->cells; at < b->cells + b->cell_count; at++) {
        const double *part = is_one_run(at) ? g + *at->features : own;
        if (part == own)
            gather(at, g, own);
        for (size_t t = 0; t < at->width; t++)
            out[at->columns[t]] += DENSE->dot(at->size, at->values + t * at->size, part);
    }
    cpgd__release(w->scratch, mark);
    return TOTAL(w, CPGD_OK, {out, b->count});
}

/* The blocks of one cell's rows from `start` up to `end`, which lie in one node. `weighted` is
 * those rows times the curvature, or NULL if that is the constant `level`. */
static void append_node(const cell *at, size_t start, size_t end, const double *weighted,
                        double level, size_t first, block_matrix *matrix)
{
    const size_t q = matrix->width;
    double *block = NULL;
    for (size_t s = 0; s < end; s++) {
        if (!s || at->columns[s] / q != at->columns[s - 1] / q)
            block = cpgd__matrix_append(matrix, first + at->columns[start] / q,
                                        first + at->columns[s] / q);
        for (size_t t = start; t < end; t++)
            block[at->columns[t] % q * q + at->columns[s] % q] =
                weighted ? DENSE->dot(at->size, weighted + (t - start) * at->size,
                                      at->values + s * at->size)
                         : level * at->gram[t * at->width + s];
    }
}

cpgd_status cpgd__terms_hessian(worker *w, const double *h, size_t first, block_matrix *matrix)
{
    const terms *b = w->problem->terms;
    const size_t q = matrix->width;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, own, b->largest_cell);
    SCRATCH(w->scratch, double, weighted, MIN(q, b->count) * b->largest_cell);
    for (const cell *at = b->cells; at < b->cells + b->cell_count; at++) {
        gather(at, h, own);
        const bool known = at->gram && memcmp(own, own + 1, (at->size - 1) * sizeof *own) == 0;
        for (size_t start = 0, end = 0; start < at->width; start = end) {
            for (; end < at->width && at->columns[end] / q == at->columns[start] / q; end++)
                for (size_t k = 0; k < (known ? 0 : at->size); k++)
                    weighted[(end - start) * at->size + k] =
                        own[k] * at->values[end * at->size + k];
            TRY(cpgd__matrix_reserve(matrix, end));
            append_node(at, start, end, known ? NULL : weighted, own[0], first, matrix);
        }
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

typedef struct fit {
    double *coefficients, *f, *g, loss;
    double *h, *slope, *step, *trial_f, *trial_g;
    size_t nodes;
    cholesky factor;
} fit;

static cpgd_status loss_at(worker *w, const double *f, double *loss, double *g)
{
    const problem *p = w->problem;
    return TOTAL(w, cpgd__loss_evaluate(p->loss, 0, p->features, f, loss, g), {loss, 1});
}

/* rows[terms][blocks] = B' q, for the vector q of each block. */
static void project_blocks(const terms *b, size_t blocks, const double *q, double *rows)
{
    ZERO(rows, b->count * blocks);
    for (const cell *at = b->cells; at < b->cells + b->cell_count; at++)
        for (size_t k = 0, run; k < at->size; k += run) {
            const size_t feature = at->features[k], block = feature % blocks;
            run = is_one_run(at) ? MIN(at->size - k, blocks - block) : 1;
            for (size_t t = 0; t < at->width; t++) {
                double *restrict row = rows + at->columns[t] * blocks + block;
                for (size_t e = 0; e < run; e++)
                    row[e] += at->values[t * at->size + k + e] * q[feature + e];
            }
        }
}

/* Sets h, and appends the part of B' H B that diag(h) lacks. */
static cpgd_status append_blocks(worker *w, const fit *s, block_matrix *matrix)
{
    const problem *p = w->problem;
    const size_t blocks = p->loss->blocks, size = s->nodes * FIT_WIDTH;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, q, p->features);
    SCRATCH(w->scratch, double, rows, size * blocks);
    SCRATCH(w->scratch, double, dense, size * size);
    p->loss->block_curvature(p->loss->user, s->g, s->h, q);
    for (size_t k = 0; k < p->features; k++)
        s->h[k] += fabs(s->g[k]) / longest_move;
    ZERO(rows + term_count(p) * blocks, (size - term_count(p)) * blocks);
    project_blocks(p->terms, blocks, q, rows);
    ZERO(dense, size * size);
    cpgd__syrk(size, blocks, rows, 0, dense);
    for (size_t e = 0; e < size * size; e++)
        dense[e] = -dense[e];
    TRY(cpgd__split_dense(dense, s->nodes, 0, matrix));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* With a constant in place of a Hessian that is not diagonal, the steps converge only linearly. */
static cpgd_status own_hessian(worker *w, const fit *s, block_matrix *matrix)
{
    const problem *p = w->problem;
    cpgd__matrix_reset(matrix, s->nodes, FIT_WIDTH);
    TRY(p->loss->blocks && term_count(p) <= MOST_DENSE_TERMS
            ? append_blocks(w, s, matrix)
            : cpgd__loss_curvature(p->loss, w->scratch, s->f, s->g, s->h, &(bool){false}));
    return cpgd__terms_hessian(w, s->h, 0, matrix);
}

static cpgd_status factor_hessian(worker *w, fit *s)
{
    block_matrix *matrix = &w->space->term_hessian;
    TRY(AGREE(w, own_hessian(w, s, matrix)));
    TRY(cpgd__total_matrix(w, 0, matrix));
    return cpgd__cholesky_plan(w->scratch, matrix, 0, &s->factor);
}

/* The Newton step, and the square of its decrement. */
static cpgd_status propose(worker *w, fit *s, double *decrement)
{
    const size_t length = s->nodes * FIT_WIDTH;
    ZERO(s->slope, length);
    TRY(cpgd__terms_transpose(w, s->g, s->slope));
    for (size_t t = 0; t < length; t++)
        s->step[t] = -s->slope[t];
    cpgd__cholesky_apply(&s->factor, s->step);
    *decrement = -DENSE->dot(length, s->slope, s->step);
    return CPGD_OK;
}

/* Shortens the step until R falls enough. Where rounding may hide that, a parabola has fallen if
 * its slope along the step is still below a share of where it began. A logistic loss is nearly
 * linear on both sides, so its step can be any amount too long: it is cut to where the tangents at
 * its two ends meet, which for a parabola is half way. */
static cpgd_status advance(worker *w, fit *s, double decrement, bool *moved)
{
    const problem *p = w->problem;
    *moved = false;
    for (int halvings = 0; halvings < MOST_HALVINGS && !*moved; halvings++) {
        double loss, share = 0.5;
        COPY(s->trial_f, s->f, p->features);
        TRY(cpgd__terms_add(w, s->step, s->trial_f));
        const cpgd_status status = loss_at(w, s->trial_f, &loss, s->trial_g);
        if (!is_refusal(status)) {
            TRY(status);
            TRY(cpgd__terms_transpose(w, s->trial_g, s->slope));
            const double slope = DENSE->dot(term_count(p), s->slope, s->step),
                         fall = s->loss - loss;
            if (fabs(fall) > visible_change * fabs(s->loss) && slope > 0) {
                *moved = fall > least_gain * decrement;
                share = fmin(share, fmax((slope + fall) / (slope + decrement), sharpest_cut));
            } else
                *moved = fall > 0 || slope < decrement / 2;
            s->loss = *moved ? loss : s->loss;
        }
        for (size_t t = 0; t < term_count(p) && !*moved; t++)
            s->step[t] *= share;
        decrement *= share;
    }
    if (*moved) {
        DENSE->add_scaled(term_count(p), 1, s->step, s->coefficients);
        COPY(s->f, s->trial_f, p->features);
        COPY(s->g, s->trial_g, p->features);
    }
    return CPGD_OK;
}

/* The squared decrement that the rounding of f alone would cause. */
static double decrement_floor(size_t features, const fit *s)
{
    double size = 0;
    for (size_t k = 0; k < features; k++)
        size += s->h[k] * s->f[k] * s->f[k];
    return rounding * rounding * size;
}

static cpgd_status minimise(worker *w, fit *s, double *decrement)
{
    const arena_mark mark = mark_of(w->scratch);
    const double enough = w->problem->has_kinks && w->problem->loss->blocks ? kinked_share : 0;
    double previous = INFINITY;
    for (int steps = 0; steps < MOST_FIT_STEPS; steps++) {
        if (steps)
            TRY(propose(w, s, decrement));
        if (!steps ||
            (*decrement > enough * fabs(s->loss) && *decrement > fast_convergence * previous)) {
            cpgd__release(w->scratch, mark);
            TRY(factor_hessian(w, s));
            TRY(propose(w, s, decrement));
        }
        const bool stuck = *decrement > previous / 2 && *decrement < DBL_EPSILON * fabs(s->loss);
        bool moved = false;
        double noise = decrement_floor(w->problem->features, s);
        TRY(TOTAL(w, CPGD_OK, {&noise, 1}));
        *decrement = *decrement > noise ? *decrement : 0;
        if (!stuck && *decrement > enough * fabs(s->loss))
            TRY(advance(w, s, *decrement, &moved));
        if (!moved)
            break;
        previous = *decrement;
    }
    return CPGD_OK;
}

cpgd_status cpgd__terms_fit(worker *w, double *coefficients, double *f, double *loss, double *g,
                            double *excess)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    fit s = {.coefficients = coefficients, .f = f, .g = g};
    s.nodes = divide_up(term_count(p), FIT_WIDTH);
    TRY(loss_at(w, f, &s.loss, g));
    TAKE(w->scratch, s.h, p->features);
    TAKE(w->scratch, s.trial_f, p->features);
    TAKE(w->scratch, s.trial_g, p->features);
    TAKE(w->scratch, s.slope, s.nodes * FIT_WIDTH);
    TAKE(w->scratch, s.step, s.nodes * FIT_WIDTH);
    TRY(minimise(w, &s, excess));
    *loss = s.loss;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

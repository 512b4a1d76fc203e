#include "evaluate/resolution.h"

#include "evaluate/operator.h"
#include "evaluate/ranks.h"
#include "linalg/blas.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { SAMPLES = 512, PROBES = 4, CHUNK = 128, TILE_DOUBLES = 1 << 15 };

cpgd_status cpgd__spread_points(worker *w, generator *random, size_t count, double *points)
{
    const size_t d = w->problem->dimension;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, uniform, size_product(count, d));
    TRY(cpgd__low_discrepancy(random, &w->scratch, count, d, uniform));
    TRY(on_manifold(w, SAMPLE, count, uniform, points));
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

/* For a random g, the variance and the squared gradients of u = <phi, g> have the same ratio as
 * those of phi itself, and need only the adjoint. */
typedef struct probes {
    double *g;            /* [PROBES][features] */
    const double *points; /* [CHUNK][coordinates] */
    double *values;       /* [PROBES][SAMPLES] */
    double *squares;      /* [SAMPLES][coordinates], summed over the probes */
} probes;

/* A model without an adjoint of its own is asked for its rows once, for all probes. */
static cpgd_status probe_rows(worker *w, void *context, double *sums)
{
    const probes *s = context;
    const size_t c = w->problem->coordinates, n = w->length;
    const size_t tile = MAX(TILE_DOUBLES / (c + 1) / n, 1);
    for (size_t i = 0; i < CHUNK; i += tile) {
        const size_t rows = MIN(tile, CHUNK - i);
        const arena_mark mark = mark_of(&w->scratch);
        const double *phi, *gradients;
        TRY(cpgd__call_phi(w, rows, s->points + i * c, &phi, &gradients));
        for (size_t k = 0; k < PROBES; k++) {
            const double *g = s->g + k * w->problem->features + w->first;
            double *out = sums + k * CHUNK * (c + 1);
            cpgd__gemv(AS_IS, rows, n, phi, g, 1, out + i);
            cpgd__gemv(AS_IS, rows * c, n, gradients, g, 1, out + CHUNK + i * c);
            TRY(cpgd__check_output(rows, out + i, "the model's phi"));
            TRY(cpgd__check_output(rows * c, out + CHUNK + i * c, "the model's grad_phi"));
        }
        cpgd__release(&w->scratch, mark);
    }
    return CPGD_OK;
}

/* For each probe in turn, `out` gets values[CHUNK] and then their gradients. */
static cpgd_status probe_chunk(worker *w, probes *s, double *out)
{
    const problem *p = w->problem;
    const size_t length = CHUNK * (p->coordinates + 1);
    if (!p->model->ops.adjoint)
        return cpgd__sum_over_ranges(w, 1, probe_rows, s, PROBES * length, out);
    for (size_t k = 0; k < PROBES; k++, out += length)
        TRY(cpgd__adjoint(w, CHUNK, s->points, s->g + k * p->features, out, out + CHUNK));
    return CPGD_OK;
}

static cpgd_status probe(worker *w, generator *random, const double *points, probes *s)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, length = CHUNK * (c + 1);
    TAKE(&w->scratch, s->g, size_product(PROBES, p->features));
    SCRATCH(&w->scratch, double, out, PROBES * length);
    generator own, *draws = cpgd__feature_draws(p, random, &own);
    for (size_t e = 0; e < PROBES * p->features; e++)
        s->g[e] = cpgd__normal(draws);
    for (size_t first = 0; first < SAMPLES; first += CHUNK) {
        s->points = points + first * c;
        TRY(TOTAL(w, probe_chunk(w, s, out), {out, PROBES * length}));
        for (size_t k = 0; k < PROBES; k++) {
            double *gradients = out + k * length + CHUNK;
            COPY(s->values + k * SAMPLES + first, out + k * length, CHUNK);
            TRY(on_manifold(w, FLATTEN, CHUNK, s->points, gradients));
            for (size_t e = 0; e < CHUNK * c; e++)
                s->squares[first * c + e] += gradients[e] * gradients[e];
        }
    }
    return CPGD_OK;
}

static double variance_of(const double *values)
{
    double mean = 0, variance = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        mean += values[i] / SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++)
        variance += (values[i] - mean) * (values[i] - mean) / SAMPLES;
    return variance;
}

static cpgd_status estimate(worker *w, generator *random, const double *points, double *lengths)
{
    const size_t c = w->problem->coordinates;
    SCRATCH(&w->scratch, double, values, (size_t)PROBES * SAMPLES);
    SCRATCH(&w->scratch, double, squares, SAMPLES * c);
    ZERO(squares, SAMPLES * c);
    TRY(probe(w, random, points, &(probes){.values = values, .squares = squares}));
    double variance = 0;
    for (size_t k = 0; k < PROBES; k++)
        variance += variance_of(values + k * SAMPLES);
    for (size_t k = 0; k < c; k++) {
        double mean = 0, peak = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            mean += squares[i * c + k] / SAMPLES;
            peak = MAX(peak, squares[i * c + k]);
        }
        /* Where phi is much steeper in one place than on average, that place decides. */
        const double steepness = MAX(mean, peak / 8);
        lengths[k] = steepness > 0 && variance > 0 ? sqrt(variance / steepness) : INFINITY;
    }
    return CPGD_OK;
}

static cpgd_status ask_model(worker *w, double *lengths)
{
    const size_t c = w->problem->coordinates;
    TRY(select_all(w));
    cpgd__mark_unwritten(c, lengths);
    TRY(CALL_MODEL(w, resolution, lengths));
    for (size_t k = 0; k < c; k++)
        if (!(lengths[k] > 0))
            return FAIL(CPGD_ERROR_NUMERIC,
                        "The model's resolution is %g for coordinate %zu; it must be positive.",
                        lengths[k], k);
    return CPGD_OK;
}

/* No length exceeds half of its coordinate's range, so a domain is never a single cell. */
static void limit_to_domain(const problem *p, const double *points, double *lengths)
{
    for (size_t k = 0; k < p->coordinates; k++) {
        axis range = p->manifold->axes[k];
        for (size_t i = 0; range.kind == CURVED && i < SAMPLES; i++) {
            const double x = points[i * p->coordinates + k];
            range.lower = i ? MIN(range.lower, x) : x;
            range.upper = i ? MAX(range.upper, x) : x;
        }
        const double half = (range.upper - range.lower) / 2;
        lengths[k] = half > 0 ? MIN(lengths[k], half) : 1;
    }
}

static double norm_in(size_t c, const double *lengths, const double *vector)
{
    double squares = 0;
    for (size_t k = 0; k < c; k++)
        squares += vector[k] / lengths[k] * (vector[k] / lengths[k]);
    return sqrt(squares);
}

/* The chart's speed along one axis. The fastest samples are left out: a chart may have jumps and
 * singular edges, which the search refines by itself. */
static cpgd_status measure_span(worker *w, const double *uniform, const double *lengths, size_t a,
                                double *span)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    const double step = 1e-7;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, shifted, SAMPLES * d);
    SCRATCH(&w->scratch, double, from, SAMPLES * c);
    SCRATCH(&w->scratch, double, to, SAMPLES * c);
    COPY(shifted, uniform, SAMPLES * d);
    for (size_t i = 0; i < SAMPLES; i++)
        shifted[i * d + a] += shifted[i * d + a] < 0.5 ? step : -step;
    TRY(on_manifold(w, CHART, SAMPLES, uniform, from));
    TRY(on_manifold(w, CHART, SAMPLES, shifted, to));
    TRY(on_manifold(w, DIFFERENCE, SAMPLES, from, to));
    for (size_t i = 0; i < SAMPLES; i++)
        from[i] = norm_in(c, lengths, to + i * c) / step;
    gsl_sort(from, 1, SAMPLES);
    *span = from[SAMPLES - SAMPLES / 64];
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status measure_spans(worker *w, generator *random, const double *lengths, double *spans)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    const axis *axes = p->manifold->axes;
    for (size_t a = 0; a < d; a++)
        spans[a] = p->manifold->is_flat ? (axes[a].upper - axes[a].lower) / lengths[a] : INFINITY;
    if (p->manifold->is_flat || d > MOST_CHART_AXES)
        return CPGD_OK;
    SCRATCH(&w->scratch, double, uniform, SAMPLES * d);
    TRY(cpgd__low_discrepancy(random, &w->scratch, SAMPLES, d, uniform));
    for (size_t a = 0; a < d; a++)
        TRY(measure_span(w, uniform, lengths, a, &spans[a]));
    return CPGD_OK;
}

cpgd_status cpgd__resolve(worker *w)
{
    problem *p = w->problem;
    if (p->lengths)
        return CPGD_OK;
    const size_t c = p->coordinates;
    const bool stated = p->model->ops.resolution, sampled = !stated || !p->manifold->is_flat;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, found, c + p->dimension);
    SCRATCH(&w->scratch, double, points, sampled ? SAMPLES * c : 0);
    generator random; /* its own, so that a solver's results do not depend on its past */
    cpgd__seed(&random, 0);
    if (sampled)
        TRY(cpgd__spread_points(w, &random, SAMPLES, points));
    TRY(stated ? AGREE(w, ask_model(w, found)) : estimate(w, &random, points, found));
    if (stated)
        TRY(cpgd__total_extremes(w, 1, c, found));
    limit_to_domain(p, points, found);
    TRY(measure_spans(w, &random, found, found + c));
    TRY(ALLOCATE(p->lengths, c + p->dimension));
    COPY(p->lengths, found, c + p->dimension);
    p->spans = p->lengths + c;
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

double cpgd__scaled_norm(const problem *p, const double *vector)
{
    return norm_in(p->coordinates, p->lengths, vector);
}

cpgd_status cpgd__steepest(worker *w, size_t count, const double *points, double *gradients)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    TRY(on_manifold(w, FLATTEN, count, points, gradients));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < c; k++)
            gradients[i * c + k] *= p->lengths[k] * p->lengths[k];
    return on_manifold(w, FLATTEN, count, points, gradients);
}

/* The lengths over which phi changes, from the model or from samples. */
#include "evaluate/operator.h"
#include "evaluate/total.h"
#include "linalg/blas.h"

enum { SAMPLES = 512, PROBES = 4, CHUNK = 128, TILE_DOUBLES = 1 << 15 };

/* Where the squared slope of phi is over this many times its mean in one place, that decides. */
static const double steep_ratio = 8;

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
    const size_t c = w->problem->coordinates, n = w->own->length;
    const size_t tile = MAX(TILE_DOUBLES / (c + 1) / n, 1);
    for (size_t i = 0; i < CHUNK; i += tile) {
        const size_t rows = MIN(tile, CHUNK - i);
        const arena_mark mark = mark_of(w->scratch);
        const double *phi, *gradients;
        TRY(cpgd__call_phi(w, rows, s->points + i * c, &phi, &gradients));
        for (size_t k = 0; k < PROBES; k++) {
            const double *g = s->g + k * w->problem->features + w->own->first;
            double *out = sums + k * CHUNK * (c + 1);
            cpgd__gemv(AS_IS, rows, n, phi, g, 1, out + i);
            cpgd__gemv(AS_IS, rows * c, n, gradients, g, 1, out + CHUNK + i * c);
            TRY(cpgd__check_output(rows, out + i, "the model's phi"));
            TRY(cpgd__check_output(rows * c, out + CHUNK + i * c, "the model's grad_phi"));
        }
        cpgd__release(w->scratch, mark);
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
    TAKE(w->scratch, s->g, size_product(PROBES, p->features));
    SCRATCH(w->scratch, double, out, PROBES * length);
    cpgd__draw_for_features(w, random, cpgd__normal, PROBES * p->features, s->g);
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

static cpgd_status estimate(worker *w, double *lengths)
{
    const size_t c = w->problem->coordinates;
    generator random; /* its own, so that a solver's results do not depend on its past */
    cpgd__seed(&random, 0);
    SCRATCH(w->scratch, double, points, SAMPLES * c);
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &random, SAMPLES, points));
    SCRATCH(w->scratch, double, values, (size_t)PROBES * SAMPLES);
    SCRATCH(w->scratch, double, squares, SAMPLES * c);
    ZERO(squares, SAMPLES * c);
    TRY(probe(w, &random, points, &(probes){.values = values, .squares = squares}));
    double variance = 0;
    for (size_t k = 0; k < PROBES; k++)
        variance += variance_of(values + k * SAMPLES);
    for (size_t k = 0; k < c; k++) {
        double mean = 0, peak = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            mean += squares[i * c + k] / SAMPLES;
            peak = MAX(peak, squares[i * c + k]);
        }
        const double steepness = MAX(mean, peak / steep_ratio);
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

cpgd_status cpgd__resolve(worker *w)
{
    const problem *p = w->problem;
    workspace *space = w->space;
    if (space->lengths)
        return CPGD_OK;
    const size_t c = p->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, found, c + p->dimension);
    TRY(p->model->ops.resolution ? AGREE(w, ask_model(w, found)) : estimate(w, found));
    TRY(cpgd__total_extremes(w, 1, c, found));
    TRY(cpgd__measure_chart(p->manifold, w->scratch, found, found + c));
    TRY(ALLOCATE(space->lengths, c + p->dimension));
    COPY(space->lengths, found, c + p->dimension);
    space->spans = space->lengths + c;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

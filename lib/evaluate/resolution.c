/* The lengths over which phi changes, and whether its rows are sparse. */
#include "evaluate/amplitudes.h"
#include "evaluate/calls.h"
#include "evaluate/probes.h"
#include "evaluate/total.h"
#include "simd/rows.h"

/* Samples come in batches, as many as are cheap. They only set a unit, so few will do. */
enum { BATCH = 32, MOST_SAMPLES = 512 };
static const double cheap_share = 0.25;

/* Where the squared slope of phi is over this many times its mean in one place, that decides. */
static const double steep_ratio = 8;

/* Packing pays if no row fills more than this share of the features. */
static const double sparse_share = 0.4;

typedef struct moments {
    double means[PROBES], variance; /* the last is summed over samples and probes */
    double *squares, *peaks;        /* [coordinates]: of the squared slopes, over the probes */
} moments;

static cpgd_status add_batch(worker *w, probes *s, size_t done, const double *points, moments *m)
{
    const size_t c = w->problem->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    double values[PROBES][BATCH];
    SCRATCH(w->scratch, double, gradients, PROBES * BATCH * c);
    TRY(cpgd__apply_probes(w, s, BATCH, points, *values, gradients));
    for (size_t k = 0; k < PROBES; k++) {
        TRY(on_manifold(w, FLATTEN, BATCH, points, gradients + k * BATCH * c));
        for (size_t i = 0; i < BATCH; i++) { /* Welford's recurrence */
            const double surprise = values[k][i] - m->means[k];
            m->means[k] += surprise / (double)(done + i + 1);
            m->variance += surprise * (values[k][i] - m->means[k]);
        }
    }
    for (size_t e = 0; e < BATCH * c; e++) {
        double square = 0;
        for (size_t k = 0; k < PROBES; k++)
            square += gradients[k * BATCH * c + e] * gradients[k * BATCH * c + e];
        m->squares[e % c] += square;
        m->peaks[e % c] = MAX(m->peaks[e % c], square);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status estimate(worker *w, probes *s, double *lengths)
{
    const size_t c = w->problem->coordinates;
    const double cheap =
        cheap_share * CHEAP_ENTRIES / (double)w->space->all_features / (double)(c + 1);
    const size_t samples = BATCH * (size_t)fmax(fmin(cheap, MOST_SAMPLES) / BATCH, 1);
    generator random;
    cpgd__seed(&random, 0);
    moments m = {.peaks = lengths};
    TAKE(w->scratch, m.squares, c);
    ZERO(m.squares, c);
    ZERO(m.peaks, c);
    SCRATCH(w->scratch, double, points, samples * c);
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &random, samples, points));
    for (size_t done = 0; done < samples; done += BATCH)
        TRY(add_batch(w, s, done, points + done * c, &m));
    for (size_t k = 0; k < c; k++) {
        const double steepness = MAX(m.squares[k], (double)samples * m.peaks[k] / steep_ratio);
        lengths[k] = steepness > 0 && m.variance > 0 ? sqrt(m.variance / steepness) : INFINITY;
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

static cpgd_status note_sparse_rows(worker *w, const probes *s)
{
    const problem *p = w->problem;
    workspace *space = w->space;
    double entries = CHUNK * s->most_chunks;
    double dense =
        entries > sparse_share * (double)p->features || p->features < CHUNK || p->model->ops.select;
    TRY(TOTAL(w, CPGD_OK, {&dense, 1}));
    space->has_sparse_rows = dense == 0;
    space->is_sparse = space->has_reach || dense == 0;
    space->row_length = dense == 0 ? (size_t)entries : p->features;
    return CPGD_OK;
}

cpgd_status cpgd__resolve(worker *w)
{
    const problem *p = w->problem;
    const cpgd_model_ops *ops = &p->model->ops;
    workspace *space = w->space;
    if (space->lengths)
        return CPGD_OK;
    if (space->base)
        return cpgd__lifted_resolve(w);
    const size_t c = p->coordinates;
    /* A model that bounds its own error, or has kinks, has no noise to be found. */
    const bool may_be_noisy = !ops->bound && !p->model->proves && !(ops->flags & CPGD_NONSMOOTH);
    const bool has_plain_rows = !ops->adjoint && !p->model->runs;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, found, c + p->dimension);
    probes s = {0};
    if (may_be_noisy || has_plain_rows || !ops->resolution)
        TRY(cpgd__draw_probes(w, &s));
    TRY(has_plain_rows || !ops->resolution ? estimate(w, &s, found) : CPGD_OK);
    TRY(ops->resolution ? AGREE(w, ask_model(w, found)) : CPGD_OK);
    TRY(cpgd__total_extremes(w, 1, c, found));
    TRY(cpgd__measure_chart(p->manifold, w->scratch, found, found + c));
    TRY(may_be_noisy ? cpgd__measure_noise(w, &s, found) : CPGD_OK);
    TRY(has_plain_rows ? note_sparse_rows(w, &s) : CPGD_OK);
    TRY(ALLOCATE(space->lengths, c + p->dimension));
    COPY(space->lengths, found, c + p->dimension);
    space->spans = space->lengths + c;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

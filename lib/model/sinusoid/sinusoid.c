/* A complex sample is two real ones at the same time, of which the second lags a quarter turn. */
#include "model/sinusoid/sinusoid.h"

#include "base/watch.h"
#include "simd/dense.h"

#define MOST_CELLS 2e6   /* of the band, whose transforms then take hundreds of megabytes */
#define MOST_CYCLES 1e12 /* beyond which a double no longer holds the phase */

/* With fewer samples than these together, a dense product gives K for less than the transforms. */
#define FEWEST_SAMPLES 500
#define SAMPLES_PER_CELL 0.25

enum { PAIR_BATCH = 64 }; /* pairs whose sums stay in the first-level cache */

static void fill(const sampled *model, const double *point, size_t first, size_t length,
                 double *out)
{
    const sinusoid *self = (const sinusoid *)model;
    WAVES->waves(length, self->times + first, point[0], self->lags ? self->lags + first : NULL,
                 point[1] / TURN, out, out + BLOCK);
}

static int resolution(void *user, double *lengths)
{
    const sinusoid *self = model_of(user);
    const size_t features = self->even.base.features;
    const double square = DENSE->dot(features, self->even.base.rates, self->even.base.rates);
    lengths[0] = square > 0 ? sqrt((double)features / square) : 1 + self->high - self->low;
    lengths[1] = 1;
    return CPGD_OK;
}

int cpgd__sinusoid_announce(void *user, const double *g)
{
    sinusoid_work *work = user;
    const sinusoid *self = model_of(work);
    const size_t samples = self->even.base.features / self->parts;
    if (!work->spectrum)
        TRY(cpgd__fourier_new(samples, self->sample_times, self->low, self->high, self->parts,
                              &work->spectrum));
    double *weights = cpgd__fourier_weights(work->spectrum);
    for (size_t part = 0; part < self->parts; part++)
        for (size_t k = 0; k < samples; k++)
            weights[part * samples + k] = g[k * self->parts + part];
    cpgd__fourier_transform(work->spectrum);
    return cpgd__sampler_announce(user, g);
}

/* S = S_real - i S_imaginary */
void cpgd__sinusoid_sums(const sinusoid_work *work, size_t count, const double *frequencies,
                         double *sums)
{
    cpgd__fourier_evaluate(work->spectrum, count, frequencies, NULL, sums);
    for (size_t j = 0; model_of(work)->parts == 2 && j < count; j++) {
        sums[4 * j] += sums[4 * j + 3];
        sums[4 * j + 1] -= sums[4 * j + 2];
    }
}

/* On a grid u is a product of rank two. */
static int scan(void *user, const double *g, const size_t *counts, const double *const *nodes,
                double *values)
{
    const sinusoid_work *work = user;
    if (!work->spectrum)
        TRY(cpgd__sinusoid_announce(user, g));
    const size_t parts = model_of(work)->parts;
    for (size_t column = 0; column < counts[1]; column += BLOCK) {
        const size_t columns = MIN(BLOCK, counts[1] - column);
        double phases[BLOCK] = {0}, waves[2][BLOCK], sums[4 * BLOCK];
        COPY(phases, nodes[1] + column, columns);
        WAVES->waves(columns, phases, -1 / TURN, NULL, 0, waves[0], waves[1]);
        for (size_t row = 0; row < counts[0]; row += BLOCK) {
            const size_t rows = MIN(BLOCK, counts[0] - row);
            cpgd__sinusoid_sums(work, rows, nodes[0] + row, sums);
            DENSE->multiply(rows, columns, 2, sums, 2 * parts, waves[0], BLOCK,
                            values + row * counts[1] + column, counts[1]);
        }
    }
    return CPGD_OK;
}

static int bound(void *user, const double *g, size_t order, const double *lower,
                 const double *upper, double *derivatives, double *error)
{
    (void)lower;
    (void)upper;
    derivatives[0] = cpgd__sampler_moment(user, g, order);
    derivatives[1] = cpgd__sampler_moment(user, g, 0);
    *error = FOURIER_ERROR * derivatives[1];
    return CPGD_OK;
}

/* The lag of an imaginary part cancels in a difference of angles, and flips the sign of a sum. */
static cpgd_status transform_curvature(sinusoid_work *work, size_t sums)
{
    const sinusoid *self = model_of(work);
    const size_t samples = self->even.base.features / self->parts;
    double *weights = cpgd__fourier_weights(work->moments[sums]);
    for (size_t k = 0; k < samples; k++) {
        const double *h = work->curvature + k * self->parts, rate = TURN * self->sample_times[k];
        weights[k] = (self->parts == 1 ? h[0] : sums ? h[0] - h[1] : h[0] + h[1]) / 2;
        weights[samples + k] = weights[k] * rate;
        weights[2 * samples + k] = weights[k] * rate * rate;
    }
    return cpgd__fourier_watched(work->moments[sums], cpgd__model_watch);
}

/* Under a squared loss the curvature never changes, and this is done once. */
static cpgd_status set_curvature(sinusoid_work *work, const double *curvature)
{
    const sinusoid *self = model_of(work);
    const size_t features = self->even.base.features;
    const double bands[2][2] = {{0, self->high - self->low}, {2 * self->low, 2 * self->high}};
    for (size_t sums = 0; sums < 2; sums++)
        if (!work->moments[sums])
            TRY(cpgd__fourier_new(features / self->parts, self->sample_times, bands[sums][0],
                                  bands[sums][1], 3, &work->moments[sums]));
    bool same = work->curvature != NULL;
    if (!same)
        TRY(ALLOCATE(work->curvature, features));
    for (size_t k = 0; k < features; k++) {
        const double h = curvature ? curvature[k] : 1;
        same &= work->curvature[k] == h;
        work->curvature[k] = h;
    }
    cpgd_status status = CPGD_OK;
    for (size_t sums = 0; !same && sums < 2 && status == CPGD_OK; sums++)
        status = transform_curvature(work, sums);
    if (status != CPGD_OK)
        *work->curvature = NAN; /* so that the next call does not trust half-made transforms */
    return status;
}

/* A product of two sinusoids is a sum of two, at the difference and the sum of their angles: d and
 * s hold those totals over the samples, as [power of the rate][cosine, sine]. `sign` is -1 if d was
 * taken at minus the difference. */
static void combine(const double *d, double sign, const double *s, double block[3][3])
{
    block[0][0] = d[0] + s[0];
    for (size_t a = 1; a < 3; a++) {
        const size_t sine = a == 1 ? 3 : 1;
        block[a][0] = -s[sine] - sign * d[sine];
        block[0][a] = -s[sine] + sign * d[sine];
    }
    block[1][1] = d[4] - s[4];
    block[1][2] = block[2][1] = d[2] - s[2];
    block[2][2] = d[0] - s[0];
}

static int interaction(void *user, size_t count, const double *points, const double *curvature,
                       double tolerance, size_t pair_count, const size_t *pairs, double *blocks)
{
    (void)count;
    (void)tolerance;
    sinusoid_work *work = user;
    TRY(set_curvature(work, curvature));
    for (size_t first = 0; first < pair_count; first += PAIR_BATCH) {
        TRY(check_watch(cpgd__model_watch));
        const size_t length = MIN(PAIR_BATCH, pair_count - first);
        double frequencies[2][PAIR_BATCH], shifts[2][PAIR_BATCH], signs[PAIR_BATCH],
            totals[2][PAIR_BATCH * 6];
        for (size_t p = 0; p < length; p++) {
            const double *x = points + 2 * pairs[2 * (first + p)];
            const double *y = points + 2 * pairs[2 * (first + p) + 1];
            signs[p] = x[0] < y[0] ? -1 : 1;
            frequencies[0][p] = fabs(x[0] - y[0]);
            shifts[0][p] = signs[p] * (x[1] - y[1]) / TURN;
            frequencies[1][p] = x[0] + y[0];
            shifts[1][p] = (x[1] + y[1]) / TURN;
        }
        for (size_t sums = 0; sums < 2; sums++)
            cpgd__fourier_evaluate(work->moments[sums], length, frequencies[sums], shifts[sums],
                                   totals[sums]);
        for (size_t p = 0; p < length; p++)
            combine(totals[0] + 6 * p, signs[p], totals[1] + 6 * p,
                    (double(*)[3])(blocks + 9 * (first + p)));
    }
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    return cpgd__sampler_new(user, sizeof(sinusoid_work), out);
}

static void workspace_free(void *user)
{
    sinusoid_work *work = user;
    cpgd__fourier_free(work->spectrum);
    cpgd__fourier_free(work->sums);
    cpgd__fourier_free(work->moments[0]);
    cpgd__fourier_free(work->moments[1]);
    free(work->curvature);
    free(work->even.tables);
    cpgd__sampler_free(work);
}

double cpgd_sinusoid_epoch(size_t samples, const double *times)
{
    if (!samples || !times)
        return NAN;
    double sum = 0;
    for (size_t k = 0; k < samples; k++)
        sum += times[k] - times[0];
    return times[0] + sum / (double)samples;
}

static cpgd_status check_band(double low, double high)
{
    REQUIRE(isfinite(low) && isfinite(high) && low <= high,
            "The frequencies run from %g to %g; they must be finite and in order.", low, high);
    return CPGD_OK;
}

static cpgd_status count_cells(size_t samples, const double *times, double low, double high,
                               double *cells)
{
    TRY(cpgd__require_finite(samples, times, "times"));
    TRY(check_band(low, high));
    double middle;
    const double span = cpgd__time_span(samples, times, &middle);
    *cells = (high - low) * span;
    REQUIRE(*cells <= MOST_CELLS,
            "Frequencies from %g to %g over a time span of %g are %.3g resolution cells; the limit "
            "is %.0f.",
            low, high, span, *cells, MOST_CELLS);
    REQUIRE(MAX(-low, high) * span <= MOST_CYCLES,
            "The highest frequency makes %.3g cycles in the time span; the limit is %g.",
            MAX(-low, high) * span, MOST_CYCLES);
    return CPGD_OK;
}

cpgd_status cpgd__sinusoid_model(size_t parts, size_t samples, const double *times, double low,
                                 double high, bool is_private, cpgd_model **out)
{
    /* The rows are the cosine and the sine. */
    static const row_term terms[] = {{0, 0, 1},  {1, 1, -1}, {1, 0, -1}, {0, 2, -1},
                                     {0, 1, -1}, {0, 1, -1}, {0, 0, -1}};
    REQUIRE_OUT(out);
    REQUIRE(samples >= 1 && samples <= LARGEST_COUNT / parts,
            "`samples` is %zu; it must be from 1 to %zu.", samples, LARGEST_COUNT / parts);
    double cells;
    TRY(count_cells(samples, times, low, high, &cells));
    const size_t features = parts * samples, padded = features + PADDING;
    sinusoid *self;
    TRY(cpgd__allocate(
        &self, 1, sizeof *self + 2 * parts * padded * sizeof(double) + samples * sizeof(uint32_t)));
    double *arrays = (double *)(self + 1);
    *self = (sinusoid){.even = {{features, 2, 2, terms, fill, arrays, NULL},
                                .nodes = (uint32_t *)(arrays + 2 * parts * padded)},
                       .parts = parts,
                       .low = low,
                       .high = high,
                       .times = arrays + padded,
                       .lags = parts == 2 ? arrays + 2 * padded : NULL,
                       .sample_times = arrays + (2 * parts - 1) * padded};
    const double epoch = cpgd_sinusoid_epoch(samples, times);
    for (size_t k = 0; k < features; k++) {
        self->sample_times[k / parts] = self->times[k] = times[k / parts] - epoch;
        self->even.base.rates[k] = TURN * self->times[k];
        if (self->lags)
            self->lags[k] = k % 2 ? -0.25 : 0;
    }
    const bool transforms_pay = (double)features >= FEWEST_SAMPLES + SAMPLES_PER_CELL * cells;
    cpgd_model_ops ops = {.destroy = free,
                          .workspace_new = workspace_new,
                          .workspace_free = workspace_free,
                          .resolution = resolution,
                          .interaction = transforms_pay ? interaction : NULL,
                          .scan_start = cpgd__sinusoid_announce,
                          .scan = scan,
                          .bound = bound};
    if (parts == 1)
        cpgd__lattice_offer(&self->even, self->times, &ops);
    const bool is_whole = is_private && transforms_pay && parts == 1 && !ops.forward;
    if (is_whole)
        cpgd__offer_transforms(&ops);
    TRY(cpgd__sampled_model(ops, &self->even.base, out));
    (*out)->ops.select = is_whole ? NULL : (*out)->ops.select;
    (*out)->peaks = is_private ? cpgd__sinusoid_peaks : NULL;
    (*out)->origin = epoch;
    (*out)->origin_name = "the epochs of their sinusoids, which are the means of their own times";
    return CPGD_OK;
}

cpgd_status cpgd_model_sinusoid(size_t samples, const double *times, double low, double high,
                                cpgd_model **out)
{
    return cpgd__sinusoid_model(1, samples, times, low, high, false, out);
}

cpgd_status cpgd_model_complex_sinusoid(size_t samples, const double *times, double low,
                                        double high, cpgd_model **out)
{
    return cpgd__sinusoid_model(2, samples, times, low, high, false, out);
}

cpgd_status cpgd_manifold_sinusoid(double low, double high, cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    TRY(check_band(low, high));
    OWNED(manifold) *band = NULL, *circle = NULL;
    TRY(cpgd_manifold_box(1, &low, &high, &band));
    TRY(cpgd_manifold_torus(1, &circle));
    return cpgd_manifold_product(band, circle, out);
}

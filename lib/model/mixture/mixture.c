/* The model of a mixture. Each row peaks at 1, so no sample can underflow, however far out. */
#include "base/watch.h"
#include "linalg/blas.h"
#include "model/mixture/bins.h"
#include "model/mixture/scales.h"
#include "model/mixture/warp.h"
#include "simd/dense.h"

#include <gsl/gsl_sf_bessel.h>
#include <math.h>

typedef struct mixture_model {
    sampled base;
    sample_columns columns;
    warp along;
    binning bins;
    double *extents;  /* [samples][2]: as the windows, but before the warp, as are the next three */
    double span;      /* of the peaks */
    double narrowest; /* width */
    double reach;     /* of the widest */
} mixture_model;

typedef struct workspace {
    sampler base;
    arena scratch;
    double *series; /* of each bin, for the announced g */
} workspace;

static const mixture_model *model_of(const workspace *work)
{
    return (const mixture_model *)work->base.model;
}

static void fill(const sampled *model, const double *point, size_t first, size_t length,
                 double *out)
{
    const mixture_model *self = (const mixture_model *)model;
    const warped at = cpgd__warp_at(&self->along, *point);
    sample_columns columns = self->columns;
    columns.origin = at.origin;
    LIKELIHOOD_KERNELS->fill(&columns, first, length, at.offset, WITH_DERIVATIVES, BLOCK, out);
    double *slopes = out + BLOCK, *bends = slopes + BLOCK;
    for (size_t k = 0; self->along.count && k < length; k++) {
        bends[k] = bends[k] * at.slope * at.slope + slopes[k] * at.bend;
        slopes[k] *= at.slope;
    }
}

static int resolution(void *user, double *lengths)
{
    const mixture_model *self = model_of(user);
    lengths[0] = M_SQRT2 * (self->along.count ? 1 : self->narrowest);
    return CPGD_OK;
}

static size_t first_at_least(size_t count, const double *nodes, double x)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (nodes[middle] < x)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int scan_start(void *user, const double *g)
{
    workspace *work = user;
    const binning *bins = &model_of(work)->bins;
    if (bins->count && !work->series)
        TRY(ALLOCATE(work->series, bins->count * HERMITE_TERMS));
    if (bins->count)
        cpgd__bin_series(bins, g, work->series);
    return cpgd__sampler_announce(user, g);
}

static void scan_bins(const binning *bins, const double *series, double origin, size_t count,
                      const double *nodes, double *values)
{
    for (const bin *own = bins->bins; own < bins->bins + bins->count;
         own++, series += HERMITE_TERMS) {
        /* No member's window reaches further. */
        const double radius = own->width * (0.3 + 1.05 * sqrt(2 * CUTOFF));
        const double centre = own->centre - origin;
        const size_t first = first_at_least(count, nodes, centre - radius);
        const size_t end = first_at_least(count, nodes, centre + radius);
        if (first < end)
            LIKELIHOOD_KERNELS->add_series(series, centre, own->width, end - first, nodes + first,
                                           values + first);
    }
}

/* At the points x = origin + offsets[j], which the nodes from `low` to `high` stand for. */
static void scan_from(workspace *work, const double *g, uint32_t *list, double origin, double low,
                      double high, size_t count, const double *offsets, double *values)
{
    const mixture_model *self = model_of(work);
    if (work->series) {
        scan_bins(&self->bins, work->series, origin, count, offsets, values);
        return;
    }
    const double *window = self->base.windows;
    size_t length = 0;
    for (size_t first = 0; first < self->base.features; first += BLOCK, window += 2)
        if (window[0] <= high && window[1] >= low)
            for (size_t k = first; k < MIN(first + BLOCK, self->base.features); k++)
                list[length++] = (uint32_t)k;
    sample_columns columns = self->columns;
    columns.origin = origin;
    cpgd__scan_scales(&(likelihood_sum){&columns, self->extents, g}, length, list, count, offsets,
                      values);
}

static int scan(void *user, const double *g, const size_t *counts, const double *const *nodes,
                double *values)
{
    workspace *work = user;
    const mixture_model *self = model_of(work);
    const size_t count = *counts;
    ZERO(values, count);
    cpgd__release(&work->scratch, (arena_mark){0});
    SCRATCH(&work->scratch, uint32_t, list, work->series ? 1 : self->base.features);
    SCRATCH(&work->scratch, double, offsets, 2 * count);
    double *origins = offsets + count;
    for (size_t j = 0; j < count; j++) {
        const warped at = cpgd__warp_at(&self->along, nodes[0][j]);
        offsets[j] = at.offset;
        origins[j] = at.origin;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && origins[end] == origins[first])
            end++;
        scan_from(work, g, list, origins[first], nodes[0][first], nodes[0][end - 1], end - first,
                  offsets + first, values + first);
    }
    return CPGD_OK;
}

/* In all three families |phi(x + i v)| <= exp((rate v)^2 / 2). Cauchy's formula on the circle of
 * radius sqrt(n) / rate then bounds derivative n by n! (rate / sqrt(n))^n exp(n/4) I0(n/4). */
static int bound(void *user, const double *g, size_t order, const double *lower,
                 const double *upper, double *derivatives, double *error)
{
    (void)lower;
    (void)upper;
    const double n = (double)order;
    double factor = exp(n / 2) * gsl_sf_bessel_I0_scaled(n / 4); /* which has no error cases */
    for (size_t j = 1; j <= order; j++)
        factor *= (double)j / sqrt(n);
    derivatives[0] = model_of(user)->along.count
                         ? cpgd__warp_derivative_bound(order) * cpgd__sampler_moment(user, g, 0)
                         : factor * cpgd__sampler_moment(user, g, order);
    *error = (exp(-CUTOFF) + SCALES_ERROR + model_of(user)->bins.error) *
             cpgd__sampler_moment(user, g, 0);
    return CPGD_OK;
}

/* The curvature of a log-likelihood spans many orders of magnitude, so only the cutoff is safe. */
static int reach(void *user, double tolerance, double *radii)
{
    (void)tolerance;
    radii[0] = cpgd__warp_distance(&model_of(user)->along, 2 * model_of(user)->reach);
    return CPGD_OK;
}

typedef struct products {
    size_t count;
    const double *points, *curvature;
    const size_t *pairs;
    size_t *starts; /* of each point's pairs */
    size_t *places; /* of each point's two rows in the present block, or SIZE_MAX */
    bool dense;     /* so many pairs are wanted that one product of all rows is faster */
    double *blocks;
} products;

/* Gives `*count` rows of `length`: phi and its slope at each point in the block's window, times the
 * root of the curvature. */
static cpgd_status weighted_rows(workspace *work, const products *job, size_t first, size_t length,
                                 size_t *count, double **rows)
{
    const sampled *model = work->base.model;
    const double *window = model->windows + 2 * (first / BLOCK);
    *count = 0;
    for (size_t i = 0; i < job->count; i++) {
        const bool inside = job->points[i] >= window[0] && job->points[i] <= window[1];
        job->places[i] = inside ? *count : SIZE_MAX;
        *count += inside ? 2 : 0;
    }
    TAKE(&work->scratch, *rows, *count * length);
    double roots[BLOCK], own[MOST_ROWS * BLOCK];
    for (size_t k = 0; k < length; k++)
        roots[k] = job->curvature ? sqrt(MAX(job->curvature[first + k], 0)) : 1;
    for (size_t i = 0; i < job->count; i++) {
        if (job->places[i] == SIZE_MAX)
            continue;
        fill(model, job->points + i, first, length, own);
        for (size_t a = 0; a < 2; a++)
            for (size_t k = 0; k < length; k++)
                (*rows)[(job->places[i] + a) * length + k] = own[a * BLOCK + k] * roots[k];
    }
    return CPGD_OK;
}

static cpgd_status add_products(workspace *work, const products *job, size_t first)
{
    const size_t length = MIN(BLOCK, work->base.model->features - first);
    size_t count;
    double *rows, *all = NULL;
    TRY(weighted_rows(work, job, first, length, &count, &rows));
    if (job->dense) {
        TAKE(&work->scratch, all, count * count);
        cpgd__syrk(count, length, rows, 0, all);
    }
    for (size_t i = 0; i < job->count; i++)
        for (size_t p = job->starts[i]; p < job->starts[i + 1] && job->places[i] != SIZE_MAX; p++) {
            const size_t other = job->places[job->pairs[2 * p + 1]];
            for (size_t e = 0; e < 4 && other != SIZE_MAX; e++) {
                const size_t a = job->places[i] + e / 2, b = other + e % 2;
                job->blocks[4 * p + e] +=
                    all ? all[MAX(a, b) * count + MIN(a, b)]
                        : DENSE->dot(length, rows + a * length, rows + b * length);
            }
        }
    return CPGD_OK;
}

static int interaction(void *user, size_t count, const double *points, const double *curvature,
                       double tolerance, size_t pair_count, const size_t *pairs, double *blocks)
{
    (void)tolerance;
    workspace *work = user;
    products job = {
        count,           points, curvature, pairs, .dense = 4 * pair_count >= count * count,
        .blocks = blocks};
    cpgd__release(&work->scratch, (arena_mark){0});
    TAKE(&work->scratch, job.starts, count + 1);
    TAKE(&work->scratch, job.places, count);
    for (size_t i = 0, p = 0; i <= count; i++) {
        while (p < pair_count && pairs[2 * p] < i)
            p++;
        job.starts[i] = p;
    }
    ZERO(blocks, 4 * pair_count);
    const arena_mark mark = mark_of(&work->scratch);
    for (size_t first = 0; first < work->base.model->features; first += BLOCK) {
        TRY(check_watch(cpgd__model_watch));
        TRY(add_products(work, &job, first));
        cpgd__release(&work->scratch, mark);
    }
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    return cpgd__sampler_new(user, sizeof(workspace), out);
}

static void workspace_free(void *user)
{
    cpgd__arena_free(&((workspace *)user)->scratch);
    free(((workspace *)user)->series);
    cpgd__sampler_free(user);
}

static void destroy(void *user)
{
    cpgd__binning_free(&((mixture_model *)user)->bins);
    free(user);
}

const binning *cpgd__mixture_bins(const cpgd_model *model)
{
    return &((const mixture_model *)model->user)->bins;
}

static void find_windows(mixture_model *self, const observation *samples)
{
    const family kind = self->columns.kind;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t k = 0; k < self->base.features; k++) {
        double *window = self->base.windows + 2 * (k / BLOCK);
        const double radius = cpgd__family_reach(kind, samples + k), peak = samples[k].peak;
        window[0] = k % BLOCK ? MIN(window[0], peak - radius) : peak - radius;
        window[1] = k % BLOCK ? MAX(window[1], peak + radius) : peak + radius;
        self->extents[2 * k] = peak - radius;
        self->extents[2 * k + 1] = peak + radius;
        self->reach = MAX(self->reach, radius);
        lowest = MIN(lowest, peak);
        highest = MAX(highest, peak);
    }
    for (size_t i = 0; i < 2 * divide_up(self->base.features, BLOCK); i++)
        self->base.windows[i] = cpgd__warp_point(&self->along, self->base.windows[i]);
    self->span = highest - lowest;
    self->narrowest = 1 / DENSE->largest(self->base.features, self->columns.rates);
}

cpgd_status cpgd__mixture_model(family kind, size_t count, const observation *samples,
                                const warp *along, cpgd_model **out)
{
    static const row_term terms[] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}};
    const size_t padded = count + PADDING, columns = kind == BINOMIAL ? 3 : 2;
    mixture_model *self;
    TRY(cpgd__allocate(&self, 1,
                       sizeof *self + along->count * sizeof(plateau) +
                           (columns * padded + 2 * count + 2 * divide_up(count, BLOCK)) *
                               sizeof(double)));
    self->along = (warp){along->slope, along->count, (plateau *)(self + 1)};
    for (size_t i = 0; i < along->count; i++)
        self->along.plateaus[i] = along->plateaus[i];
    double *arrays = (double *)(self->along.plateaus + along->count);
    self->base = (sampled){count, 1, 3, terms, fill, arrays, arrays + columns * padded};
    self->columns = (sample_columns){kind, arrays, arrays + padded, arrays + 2 * padded, 0};
    self->extents = self->base.windows + 2 * divide_up(count, BLOCK);
    cpgd__family_columns(count, samples, &self->columns);
    find_windows(self, samples);
    const cpgd_status status = kind == GAUSSIAN ? cpgd__bin(count, samples, &self->bins) : CPGD_OK;
    if (status != CPGD_OK) {
        destroy(self);
        return status;
    }
    const cpgd_model_ops ops = {.destroy = destroy,
                                .workspace_new = workspace_new,
                                .workspace_free = workspace_free,
                                .resolution = resolution,
                                .reach = self->span > 8 * self->reach ? reach : NULL,
                                .interaction = interaction,
                                .scan_start = scan_start,
                                .scan = scan,
                                .bound = bound};
    return cpgd__sampled_model(ops, &self->base, out);
}

/* Over the phases, the largest |<phi, g>| is |S(s)| / norm(decay), where S(s) is the sum of
 * conj(g) exp(s t). A line that decays faster is broader, so the plane of s is cut into strips
 * whose cells grow with the decay, and one FFT serves each. S is analytic, so a few more FFTs give
 * its Taylor series in every cell, which bounds it there. */
#include "model/damped/damped.h"

#include "simd/dense.h"
#include "simd/elementary.h"

/* A strip reaches so far either side, over the span; or this share of its least decay. */
static const double least_reach = 1.5, reach_share = 1.0 / 3;
static const double dead_exponent = 45; /* past which a sample's term is lost in rounding */
enum { MOST_STRIPS = 128, LEAST_NODES = 8 };

static const double missed_share = 0.25; /* of a peak's height, at most, at the middles of cells */

/* A first series may be wrong by this share of the level. Only a strip that comes so close to it is
 * expanded again, to the accuracy that was asked for. */
static const double rough_share = 0.04;
static const double excess_share = 0.01; /* of a violation, by which the bound may overstate it */
enum { MOST_TERMS = 36, DEEPEST = 60 };

static cpgd_status plan_strip(const damped *self, strip *out)
{
    const damped_series *s = &self->series;
    out->spacing = MAX(out->reach, least_reach / self->span) / M_PI;
    out->first = s->low;
    while (out->samples < s->samples &&
           (out->decay - out->reach) * s->times[out->samples] <= dead_exponent)
        out->samples++;
    if (self->nodes && s->low < s->high) {
        TRY(cpgd__fft_new(MAX(1 / (out->spacing * s->step), LEAST_NODES), &out->grid, &out->size));
        out->spacing = 1 / ((double)out->size * s->step);
        out->first = out->spacing * nearbyint(s->low / out->spacing);
    }
    out->cells = (size_t)((s->high - out->first) / out->spacing + 0.5) + 1;
    return out->grid ? CPGD_OK
                     : cpgd__fourier_new(out->samples, s->times, s->low,
                                         s->low + (double)(out->cells - 1) * out->spacing, s->parts,
                                         &out->transform);
}

/* The first strip is only the edge on which steady lines lie. */
static cpgd_status plan_strips(damped_work *work)
{
    const damped *self = work->model;
    const double most = self->series.most_decay;
    if (!work->strips)
        TRY(ALLOCATE(work->strips, MOST_STRIPS));
    for (size_t j = work->strip_count; j < MOST_STRIPS; j++) {
        const double from = j ? work->strips[j - 1].decay + work->strips[j - 1].reach : 0;
        if (from >= most * (1 - FOURIER_ERROR))
            break;
        const double reach =
            MIN(MAX(least_reach / self->span, reach_share * from), (most - from) / 2);
        work->strips[j] = (strip){.decay = j ? from + reach : 0, .reach = j ? reach : 0};
        TRY(plan_strip(self, work->strips + j));
        work->strip_count++;
    }
    return CPGD_OK;
}

static cpgd_status sum_on_lattice(damped_work *work, const strip *at, const double *c,
                                  double complex *out)
{
    const size_t parts = work->model->series.parts, size = at->size;
    SCRATCH(&work->scratch, double, array, 4 * size);
    ZERO(array, 2 * size);
    for (size_t k = 0, turned = 0; k < at->samples; k++) {
        while (work->model->nodes[k] - turned >= size)
            turned += size;
        double *node = array + 2 * (work->model->nodes[k] - turned);
        node[0] += c[k];
        node[1] -= parts == 2 ? c[at->samples + k] : 0;
    }
    cpgd__fft(at->grid, array, array + 2 * size);
    const double start = fmod(nearbyint(at->first / at->spacing), (double)size);
    for (size_t j = 0, node = (size_t)(start < 0 ? start + (double)size : start); j < at->cells;
         j++) {
        out[j] = CMPLX(array[2 * node], array[2 * node + 1]);
        node = node + 1 < size ? node + 1 : 0;
    }
    return CPGD_OK;
}

static void sum_off_lattice(size_t parts, const strip *at, const double *c, double complex *out)
{
    COPY(cpgd__fourier_weights(at->transform), c, parts * at->samples);
    cpgd__fourier_transform(at->transform);
    for (size_t first = 0; first < at->cells; first += BLOCK) {
        const size_t length = MIN(BLOCK, at->cells - first);
        double frequencies[BLOCK], sums[4 * BLOCK];
        for (size_t j = 0; j < length; j++)
            frequencies[j] = at->first + (double)(first + j) * at->spacing;
        cpgd__fourier_evaluate(at->transform, length, frequencies, NULL, sums);
        for (size_t j = 0; j < length; j++) {
            const double *own = sums + 2 * parts * j;
            out[first + j] =
                parts == 2 ? CMPLX(own[0] + own[3], own[1] - own[2]) : CMPLX(own[0], own[1]);
        }
    }
}

/* out[cells]: the sums of conj(c) exp(2 pi i frequency t), for c[parts][samples]. */
static cpgd_status sum_cells(damped_work *work, const strip *at, const double *c,
                             const peak_query *query, double complex *out)
{
    TRY(check_watch(query->watch));
    const arena_mark mark = mark_of(&work->scratch);
    if (at->grid)
        TRY(sum_on_lattice(work, at, c, out));
    else
        sum_off_lattice(work->model->series.parts, at, c, out);
    cpgd__release(&work->scratch, mark);
    return CPGD_OK;
}

/* c[parts][samples] = g exp(-decay t), in scratch memory. */
static cpgd_status damp(damped_work *work, const strip *at, const double *g, double **c)
{
    const damped_series *s = &work->model->series;
    TAKE(&work->scratch, *c, s->parts * at->samples);
    for (size_t k = 0; k < at->samples; k++)
        (*c)[k] = -at->decay * s->times[k];
    ELEMENTARY->exp(at->samples, *c, *c);
    for (size_t part = s->parts; part-- > 0;)
        for (size_t k = 0; k < at->samples; k++)
            (*c)[part * at->samples + k] = (*c)[k] * g[k * s->parts + part];
    return CPGD_OK;
}

static double modulus(double complex z)
{
    return sqrt(creal(z) * creal(z) + cimag(z) * cimag(z));
}

static envelope envelope_at(const damped *self, double decay)
{
    return cpgd__envelope_of(self, log1p(decay * self->span));
}

/* Reports the point at which S has this argument, with the phase that makes <phi, g> least. */
static cpgd_status report(const damped *self, const peak_query *query, double frequency,
                          double decay, double argument, double height)
{
    const damped_series *s = &self->series;
    const double phase = M_PI - argument;
    const double point[] = {MIN(MAX(frequency, s->low), s->high),
                            MIN(log1p(MAX(decay, 0) * self->span), self->top),
                            only_decays(s) ? 0 : fmod(phase - TURN * floor(phase / TURN), TURN)};
    return query->report(query->context, point,
                         only_decays(s) && cos(argument) > 0 ? height : -height);
}

/* ---- The quick search ---- */

typedef struct scanned_strip {
    double complex *sums;
    double *heights;
} scanned_strip;

static double height_at(const strip *at, const scanned_strip *scan, double frequency)
{
    const double place =
        MIN(MAX((frequency - at->first) / at->spacing, 0), (double)(at->cells - 1));
    const size_t j = (size_t)place, next = MIN(j + 1, at->cells - 1);
    return scan->heights[j] + (place - (double)j) * (scan->heights[next] - scan->heights[j]);
}

/* The cells that no neighbour tops, each moved to the top of a parabola along its strip. */
static cpgd_status report_strip(const damped_work *work, const scanned_strip *scans, size_t number,
                                const peak_query *query)
{
    const strip *at = work->strips + number;
    const double *heights = scans[number].heights;
    const double centre = envelope_at(work->model, at->decay).centre;
    for (size_t j = 0; j < at->cells; j++) {
        const double before = j ? heights[j - 1] - heights[j] : NAN;
        const double after = j + 1 < at->cells ? heights[j + 1] - heights[j] : NAN;
        if (before >= 0 || after > 0 || heights[j] <= (1 - missed_share) * query->level)
            continue;
        const double bend = before + after, shift = bend < 0 ? (before - after) / (2 * bend) : 0;
        const double height = heights[j] - (bend < 0 ? bend * shift * shift / 2 : 0);
        const double frequency = at->first + ((double)j + shift) * at->spacing;
        if ((number > 0 && height_at(at - 1, scans + number - 1, frequency) > height) ||
            (number + 1 < work->strip_count &&
             height_at(at + 1, scans + number + 1, frequency) > height))
            continue;
        TRY(report(work->model, query, frequency, at->decay,
                   carg(scans[number].sums[j]) + TURN * shift * at->spacing * centre, height));
    }
    return CPGD_OK;
}

static cpgd_status find_peaks(damped_work *work, const double *g, const peak_query *query)
{
    scanned_strip scans[MOST_STRIPS] = {0};
    for (size_t number = 0; number < work->strip_count; number++) {
        const strip *at = work->strips + number;
        scanned_strip *scan = scans + number;
        TAKE(&work->scratch, scan->sums, at->cells);
        TAKE(&work->scratch, scan->heights, at->cells);
        const arena_mark mark = mark_of(&work->scratch);
        double *c;
        TRY(damp(work, at, g, &c));
        TRY(sum_cells(work, at, c, query, scan->sums));
        cpgd__release(&work->scratch, mark);
        const double scale = 1 / envelope_at(work->model, at->decay).norm;
        for (size_t j = 0; j < at->cells; j++)
            scan->heights[j] = scale * modulus(scan->sums[j]);
    }
    for (size_t number = 0; number < work->strip_count; number++)
        TRY(report_strip(work, scans, number, query));
    return CPGD_OK;
}

/* ---- The proof ---- */

/* Around the middle of a cell, S = exp(delta centre) times a polynomial in delta / radius, where
 * delta is the change in s, up to `error` times the norm. */
typedef struct expansion {
    const damped *model;
    const strip *at;
    peak_query *query;
    envelope middle;
    double radius, error;
    size_t terms;
    double complex *series; /* [terms][cells] */
    bool is_rough, is_too_rough;
    double best; /* of all heights so far, or the level */

    double complex cell[MOST_TERMS];
    double top, top_argument; /* the greatest height seen in this cell, */
    double complex top_delta; /* and where */
} expansion;

static cpgd_status expand_strip(damped_work *work, const double *g, double wanted, expansion *e)
{
    const damped_series *s = &work->model->series;
    const strip *at = e->at;
    const size_t n = at->samples;
    double *c;
    TRY(damp(work, at, g, &c));
    SCRATCH(&work->scratch, double, levers, 2 * n);
    double *sizes = levers + n, total = 0;
    for (size_t k = 0; k < n; k++)
        sizes[k] = at->reach * fabs(s->times[k] - e->middle.centre);
    ELEMENTARY->exp(n, sizes, sizes);
    for (size_t k = 0; k < n; k++) {
        levers[k] = e->radius * (s->times[k] - e->middle.centre);
        sizes[k] *= modulus(CMPLX(c[k], s->parts == 2 ? c[n + k] : 0));
    }
    const double weight =
        exp(at->reach * e->middle.centre) / envelope_at(work->model, at->decay + at->reach).norm;
    for (e->terms = 0, e->error = INFINITY; e->terms < MOST_TERMS && e->error > wanted;) {
        total += DENSE->sum(n, sizes);
        const double over = 1 / (double)++e->terms;
        for (size_t k = 0; k < n; k++)
            sizes[k] *= fabs(levers[k]) * over;
        e->error = weight * DENSE->sum(n, sizes);
    }
    e->error += weight * total * (at->grid ? FFT_ERROR : FOURIER_ERROR);
    TAKE(&work->scratch, e->series, size_product(e->terms, at->cells));
    for (size_t p = 0; p < e->terms; p++) {
        TRY(sum_cells(work, at, c, e->query, e->series + p * at->cells));
        const double over = 1 / (double)(p + 1);
        for (size_t part = 0; part < s->parts; part++)
            for (size_t k = 0; k < n; k++)
                c[part * n + k] *= levers[k] * over;
    }
    return CPGD_OK;
}

typedef struct box {
    double complex middle, half; /* of delta */
    double height, bound;        /* at the middle, and anywhere in it; both of the polynomial */
} box;

/* The logarithm of the norm is convex in the decay, so its tangent bounds it, and is the modulus of
 * one more exponential. What is linear in the product is largest at a corner. */
static box bound_box(expansion *e, double complex middle, double complex half)
{
    double complex q[MOST_TERMS + 1] = {0};
    COPY(q, e->cell, e->terms);
    const double complex shift = middle / e->radius;
    for (size_t p = 0; p + 1 < e->terms && shift != 0; p++)
        for (size_t k = e->terms - 1; k > p; k--)
            q[k - 1] += shift * q[k];
    const envelope own =
        creal(middle) == 0 ? e->middle : envelope_at(e->model, e->at->decay - creal(middle));
    const double scale = exp(creal(middle) * e->middle.centre) / own.norm;
    const double tilt = (e->middle.centre - own.centre) * e->radius, r = modulus(half) / e->radius;
    double rest = 0, corner = 0;
    for (size_t p = e->terms; p-- > 2;)
        rest = (rest + modulus(q[p])) * r;
    const double bend = fabs(tilt) * r, growth = expm1(bend);
    rest = rest * r * (1 + growth) + modulus(q[1]) * r * growth + modulus(q[0]) * (growth - bend);
    const double complex linear = (q[1] + tilt * q[0]) / e->radius;
    const double complex corners[] = {half, -half, conj(half), -conj(half)};
    for (size_t k = 0; k < 4; k++)
        corner = fmax(corner, modulus(q[0] + linear * corners[k]));
    const box out = {middle, half, scale * modulus(q[0]), scale * (corner + rest)};
    if (out.height > e->top) {
        e->top = out.height;
        e->top_delta = middle;
        e->top_argument = carg(q[0]) + cimag(middle) * e->middle.centre;
    }
    e->best = MAX(e->best, out.height - e->error);
    return out;
}

static double ceiling_of(const expansion *e)
{
    return e->best + MAX(e->query->slack, excess_share * (e->best - e->query->level));
}

static void bisect(expansion *e, box part, int depth)
{
    const bool is_clear = part.bound + e->error <= ceiling_of(e);
    e->is_too_rough |= !is_clear && e->is_rough && part.height + 2 * e->error > ceiling_of(e);
    if (e->is_too_rough)
        return;
    if (is_clear || depth == DEEPEST || part.bound - part.height <= e->error / 4) {
        e->query->bound = MAX(e->query->bound, part.bound + e->error);
        return;
    }
    const double complex move = creal(part.half) > cimag(part.half)
                                    ? CMPLX(creal(part.half) / 2, 0)
                                    : CMPLX(0, cimag(part.half) / 2);
    const box halves[] = {bound_box(e, part.middle - move, part.half - move),
                          bound_box(e, part.middle + move, part.half - move)};
    const size_t higher = halves[1].bound > halves[0].bound;
    bisect(e, halves[higher], depth + 1);
    bisect(e, halves[1 - higher], depth + 1);
}

static cpgd_status prove_cell(expansion *e, size_t j)
{
    const strip *at = e->at;
    double majorant = 0;
    for (size_t p = 0; p < e->terms; p++) {
        e->cell[p] = e->series[p * at->cells + j];
        majorant += modulus(e->cell[p]);
    }
    if (majorant / e->middle.norm + e->error <= e->query->level)
        return CPGD_OK;
    TRY(j % BLOCK ? CPGD_OK : check_watch(e->query->watch));
    const double frequency = at->first + (double)j * at->spacing;
    const double low = MAX(e->model->series.low - frequency, -at->spacing / 2);
    const double high = MAX(MIN(e->model->series.high - frequency, at->spacing / 2), low);
    e->top = 0;
    bisect(e, bound_box(e, CMPLX(0, M_PI * (low + high)), CMPLX(at->reach, M_PI * (high - low))),
           0);
    if (e->is_too_rough || e->top <= e->query->level + e->query->slack / 2)
        return CPGD_OK;
    return report(e->model, e->query, frequency + cimag(e->top_delta) / TURN,
                  at->decay - creal(e->top_delta), e->top_argument, e->top);
}

static cpgd_status prove(damped_work *work, const double *g, peak_query *query)
{
    const damped_series *s = &work->model->series;
    const arena_mark mark = mark_of(&work->scratch);
    expansion e = {.model = work->model, .query = query, .best = query->level};
    query->bound = query->level;
    for (e.at = work->strips + 1; e.at < work->strips + work->strip_count;
         e.at += !e.is_too_rough) {
        e.is_rough = !e.is_too_rough;
        e.is_too_rough = false;
        e.middle = envelope_at(work->model, e.at->decay);
        e.radius = hypot(e.at->reach, s->low < s->high ? M_PI * e.at->spacing : 0);
        TRY(expand_strip(work, g, e.is_rough ? rough_share * e.best : (ceiling_of(&e) - e.best) / 4,
                         &e));
        for (size_t j = 0; j < e.at->cells && !e.is_too_rough; j++)
            TRY(prove_cell(&e, j));
        cpgd__release(&work->scratch, mark);
    }
    return CPGD_OK;
}

cpgd_status cpgd__damped_peaks(void *workspace, const double *g, peak_query *query)
{
    damped_work *work = workspace;
    cpgd__release(&work->scratch, (arena_mark){0});
    TRY(plan_strips(work));
    return query->proves ? prove(work, g, query) : find_peaks(work, g, query);
}

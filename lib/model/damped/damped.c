/* phi and each of its derivatives is (constant + slope t) times one exponential, so every callback
 * needs only that exponential's first few moments. */
#include "model/damped/damped.h"

#include "simd/dense.h"
#include "simd/elementary.h"

enum { COORDINATES = 3, WIDTH = COORDINATES + 1, POWERS = 3 };
enum { MOST_SPARSITY = 4 }; /* nodes for each sample, past which tables are mostly gaps */

/* The logarithm of the norm is analytic about pi / 2 either side of the real coordinate, so these
 * many terms take it to rounding. */
enum { FEWEST_NORM_TERMS = 16, NORM_TERMS_FOR_AN_E_FOLD = 8 };

#define MOST_CELLS 5e5 /* of the band, whose proof then takes hundreds of megabytes */

/* A geometric sum has a closed form, which cancels if its terms change by less than this in all. */
static const double least_change = 0.3;

envelope cpgd__envelope_of(const damped *self, double coordinate)
{
    const double x = 2 * coordinate / self->top - 1;
    double value[2] = {0}, slope[2] = {0}; /* Clenshaw's recurrence, and its derivative */
    for (size_t j = self->terms; j-- > 1;) {
        const double next = self->log_norm[j] + 2 * x * value[0] - value[1];
        const double next_slope = 2 * (value[0] + x * slope[0]) - slope[1];
        value[1] = value[0];
        slope[1] = slope[0];
        value[0] = next;
        slope[0] = next_slope;
    }
    envelope out = {expm1(coordinate) / self->span, exp(coordinate) / self->span,
                    .norm = exp(self->log_norm[0] / 2 + x * value[0] - value[1])};
    out.centre = -(value[0] + x * slope[0] - slope[1]) * 2 / self->top / out.slope;
    return out;
}

envelope cpgd__envelope(const cpgd_model *model, double coordinate)
{
    return cpgd__envelope_of(model->user, coordinate);
}

static void tabulate_norm(damped *self, const double *weights)
{
    const size_t n = self->series.samples;
    self->terms =
        MIN(FEWEST_NORM_TERMS + (size_t)(NORM_TERMS_FOR_AN_E_FOLD * self->top), MOST_NORM_TERMS);
    const double terms = (double)self->terms, total = DENSE->sum(n, weights);
    for (size_t node = 0; node < self->terms; node++) {
        const double x = cos(M_PI * ((double)node + 0.5) / terms);
        const double decay = expm1(self->top * (x + 1) / 2) / self->span;
        double sum = 0, sizes[BLOCK];
        for (size_t first = 0; first < n; first += BLOCK) {
            const size_t length = MIN(BLOCK, n - first);
            for (size_t k = 0; k < length; k++)
                sizes[k] = -2 * decay * self->series.times[first + k];
            ELEMENTARY->exp(length, sizes, sizes);
            sum += DENSE->dot(length, sizes, weights + first);
        }
        const double value = log(sum / total) / terms;
        double chebyshev = 1, before = x;
        for (size_t j = 0; j < self->terms; j++) {
            const double next = 2 * x * chebyshev - before;
            self->log_norm[j] += value * chebyshev;
            before = chebyshev;
            chebyshev = next;
        }
    }
}

/* For phi and its derivative along each coordinate. */
typedef struct factors {
    double complex constant[WIDTH], slope[WIDTH];
} factors;

/* Also forgets the last call's scratch memory. */
static cpgd_status read_points(damped_work *work, size_t count, const double *points,
                               exponential **z, factors **times)
{
    cpgd__release(&work->scratch, (arena_mark){0});
    TAKE(&work->scratch, *z, count);
    TAKE(&work->scratch, *times, count);
    for (size_t i = 0; i < count; i++, points += COORDINATES) {
        const envelope e = cpgd__envelope_of(work->model, points[1]);
        const double size = 1 / e.norm;
        (*z)[i] = (exponential){points[0], e.decay, points[2] / TURN};
        (*times)[i] = (factors){{size, 0, size * e.slope * e.centre, CMPLX(0, size)},
                                {0, CMPLX(0, TURN * size), -size * e.slope, 0}};
    }
    return CPGD_OK;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    damped_work *work = user;
    exponential *z;
    factors *of;
    TRY(read_points(work, count, points, &z, &of));
    SCRATCH(&work->scratch, double, scales, count);
    for (size_t i = 0; i < count; i++)
        scales[i] = masses[i] * creal(of[i].constant[0]);
    return cpgd__damped_sum(work, count, z, scales, f);
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    damped_work *work = user;
    const size_t powers = gradients ? 2 : 1;
    exponential *z;
    factors *of;
    TRY(read_points(work, count, points, &z, &of));
    SCRATCH(&work->scratch, double complex, sums, count * powers);
    TRY(cpgd__damped_moments(work, count, z, work->model->series.parts, g, powers, sums));
    for (size_t i = 0; i < count; i++, sums += powers) {
        values[i] = creal(of[i].constant[0] * sums[0]);
        for (size_t a = 1; a < WIDTH && gradients; a++)
            gradients[i * COORDINATES + a - 1] =
                creal(of[i].constant[a] * sums[0] + of[i].slope[a] * sums[1]);
    }
    return CPGD_OK;
}

/* out[count][width][features]: the rows from number `first` on. */
static cpgd_status expand(damped_work *work, size_t count, const double *points, size_t first,
                          size_t width, double *out)
{
    const damped_series *s = &work->model->series;
    exponential *z;
    factors *of;
    TRY(read_points(work, count, points, &z, &of));
    SCRATCH(&work->scratch, double, real, 2 * (s->samples + PADDING));
    double *imaginary = real + s->samples + PADDING;
    for (size_t i = 0; i < count; i++) {
        cpgd__exponential_at(z[i], s->samples, s->times, real, imaginary);
        for (size_t a = first; a < first + width; a++, out += s->samples * s->parts)
            for (size_t part = 0; part < s->parts; part++) {
                const double complex constant = of[i].constant[a] * (part ? -I : 1),
                                     slope = of[i].slope[a] * (part ? -I : 1);
                for (size_t k = 0; k < s->samples; k++)
                    out[k * s->parts + part] =
                        (creal(constant) + creal(slope) * s->times[k]) * real[k] -
                        (cimag(constant) + cimag(slope) * s->times[k]) * imaginary[k];
            }
    }
    return CPGD_OK;
}

static int phi(void *work, size_t count, const double *points, double *out)
{
    return expand(work, count, points, 0, 1, out);
}

static int grad_phi(void *work, size_t count, const double *points, double *out)
{
    return expand(work, count, points, 1, COORDINATES, out);
}

static double complex value_at(exponential z, double time)
{
    return cexp(CMPLX(-z.decay * time, TURN * remainder(z.frequency * time + z.turns, 1)));
}

/* An exponential at the first node of a full lattice, over one step, and past the last node. */
typedef struct progression {
    double complex first, ratio, end;
} progression;

static void geometric_moments(const damped_series *s, progression z, double complex *out)
{
    const double n = (double)s->samples;
    const double complex gap = 1 - z.ratio;
    const double square = creal(gap) * creal(gap) + cimag(gap) * cimag(gap);
    ZERO(out, POWERS);
    if (square * n * n > least_change * least_change) {
        const double complex over = conj(gap) / square;
        out[0] = (z.first - z.end) * over;
        out[1] = (z.ratio * out[0] - n * z.end) * over;
        out[2] = (z.ratio * (2 * out[1] + out[0]) - n * n * z.end) * over;
    } else {
        for (size_t k = 0; k < s->samples; k++, z.first *= z.ratio) {
            out[0] += z.first;
            out[1] += (double)k * z.first;
            out[2] += (double)k * (double)k * z.first;
        }
    }
    out[1] *= s->step;
    out[2] *= s->step * s->step;
}

/* sums[pairs][POWERS]: the moments of the weights times one atom's exponential times the other's,
 * or with a `sign` of -1 its conjugate. NULL weights are all 1, on a full lattice. */
static cpgd_status pair_moments(damped_work *work, size_t count, const exponential *z,
                                size_t pair_count, const size_t *pairs, double sign,
                                const double *weights, double complex *sums)
{
    const damped_series *s = &work->model->series;
    if (weights) {
        SCRATCH(&work->scratch, exponential, products, pair_count);
        for (size_t p = 0; p < pair_count; p++) {
            const exponential a = z[pairs[2 * p]], b = z[pairs[2 * p + 1]];
            products[p] = (exponential){a.frequency + sign * b.frequency, a.decay + b.decay,
                                        a.turns + sign * b.turns};
        }
        return cpgd__damped_moments(work, pair_count, products, 1, weights, POWERS, sums);
    }
    SCRATCH(&work->scratch, progression, own, count);
    for (size_t i = 0; i < count; i++)
        own[i] = (progression){value_at(z[i], 0),
                               value_at((exponential){z[i].frequency, z[i].decay, 0}, s->step),
                               value_at(z[i], (double)s->samples * s->step)};
    for (size_t p = 0; p < pair_count; p++) {
        const progression a = own[pairs[2 * p]];
        progression b = own[pairs[2 * p + 1]];
        b = sign > 0 ? b : (progression){conj(b.first), conj(b.ratio), conj(b.end)};
        geometric_moments(s, (progression){a.first * b.first, a.ratio * b.ratio, a.end * b.end},
                          sums + p * POWERS);
    }
    return CPGD_OK;
}

static void add_block(const factors *x, const factors *y, double sign, double scale,
                      const double complex *sums, double *block)
{
    for (size_t a = 0; a < WIDTH; a++) {
        const double complex plain = x->constant[a] * sums[0] + x->slope[a] * sums[1];
        const double complex timed = x->constant[a] * sums[1] + x->slope[a] * sums[2];
        for (size_t b = 0; b < WIDTH; b++)
            block[a * WIDTH + b] +=
                scale *
                (creal(plain) * creal(y->constant[b]) + creal(timed) * creal(y->slope[b]) -
                 sign * (cimag(plain) * cimag(y->constant[b]) + cimag(timed) * cimag(y->slope[b])));
    }
}

/* Re x Re y is half of Re(x conj y) + Re(x y), and Im x Im y is half of their difference. */
static int interaction(void *user, size_t count, const double *points, const double *curvature,
                       double tolerance, size_t pair_count, const size_t *pairs, double *blocks)
{
    (void)tolerance;
    damped_work *work = user;
    const damped_series *s = &work->model->series;
    exponential *z;
    factors *of;
    TRY(read_points(work, count, points, &z, &of));
    SCRATCH(&work->scratch, double complex, sums, pair_count * POWERS);
    SCRATCH(&work->scratch, double, weights, s->samples);
    ZERO(blocks, pair_count * WIDTH * WIDTH);
    const bool is_geometric = work->model->is_full && !curvature;
    for (int sign = -1; sign <= 1; sign += 2) {
        const size_t used = is_geometric ? 1 : s->samples;
        for (size_t k = 0; k < used; k++) {
            const double *h = curvature ? curvature + k * s->parts : (const double[]){1, 1};
            weights[k] = (h[0] - (s->parts == 2 ? sign * h[1] : 0)) / 2;
        }
        if (DENSE->largest(used, weights) == 0)
            continue;
        TRY(pair_moments(work, count, z, pair_count, pairs, sign, is_geometric ? NULL : weights,
                         sums));
        for (size_t p = 0; p < pair_count; p++)
            add_block(of + pairs[2 * p], of + pairs[2 * p + 1], sign, is_geometric ? weights[0] : 1,
                      sums + p * POWERS, blocks + p * WIDTH * WIDTH);
    }
    return CPGD_OK;
}

/* The spread of a line's energy in time is at most half of 1 / decay. */
static int resolution(void *user, double *lengths)
{
    const damped_series *s = &((const damped_work *)user)->model->series;
    lengths[0] = sqrt((double)s->samples / DENSE->dot(s->samples, s->times, s->times)) / TURN;
    lengths[1] = 2;
    lengths[2] = 1;
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    damped_work *work;
    TRY(ALLOCATE(work, 1));
    work->model = user;
    *out = work;
    return CPGD_OK;
}

static void workspace_free(void *user)
{
    damped_work *work = user;
    for (size_t j = 0; j < work->strip_count; j++) {
        free(work->strips[j].grid);
        cpgd__fourier_free(work->strips[j].transform);
    }
    free(work->strips);
    cpgd__arena_free(&work->scratch);
    free(work);
}

static void place_on_lattice(damped *self, size_t *nodes)
{
    const damped_series *s = &self->series;
    if (!(s->step * MOST_SPARSITY * (double)s->samples >= self->span))
        return;
    self->nodes = nodes;
    self->is_full = true;
    for (size_t k = 0; k < s->samples; k++) {
        nodes[k] = (size_t)llround(s->times[k] / s->step);
        self->is_full &= nodes[k] == k;
    }
}

cpgd_status cpgd__damped_model(const damped_series *series, cpgd_model **out)
{
    const size_t n = series->samples;
    const double span = series->times[n - 1], cells = (series->high - series->low) * span;
    REQUIRE(cells <= MOST_CELLS,
            "Frequencies from %g to %g over a time span of %g are %.3g resolution cells; the limit "
            "for damped lines is %.0f.",
            series->low, series->high, span, cells, MOST_CELLS);
    damped *self;
    TRY(cpgd__allocate(&self, 1,
                       sizeof *self + (n + PADDING) * sizeof(double) + n * sizeof(size_t)));
    double *times = (double *)(self + 1);
    COPY(times, series->times, n);
    *self = (damped){*series, span, .top = log1p(series->most_decay * span)};
    self->series.times = times;
    self->series.weights = NULL;
    tabulate_norm(self, series->weights);
    place_on_lattice(self, (size_t *)(times + n + PADDING));
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .destroy = free,
                                .workspace_new = workspace_new,
                                .workspace_free = workspace_free,
                                .phi = phi,
                                .grad_phi = grad_phi,
                                .forward = forward,
                                .adjoint = adjoint,
                                .resolution = resolution,
                                .interaction = interaction,
                                .flags = CPGD_CONCURRENT};
    TRY(cpgd__model_built_in(&ops, self, COORDINATES, n * series->parts, out));
    (*out)->peaks = cpgd__damped_peaks;
    (*out)->proves = true;
    return CPGD_OK;
}

cpgd_status cpgd__damped_manifold(const cpgd_model *model, cpgd_manifold **out)
{
    const damped *self = model->user;
    const double lower[] = {self->series.low, 0, 0}, upper[] = {self->series.high, self->top, 0};
    OWNED(manifold) *box = NULL, *circle = NULL;
    TRY(cpgd_manifold_box(only_decays(&self->series) ? 3 : 2, lower, upper, &box));
    if (only_decays(&self->series))
        return cpgd_manifold_signed(box, out);
    TRY(cpgd_manifold_torus(1, &circle));
    return cpgd_manifold_product(box, circle, out);
}

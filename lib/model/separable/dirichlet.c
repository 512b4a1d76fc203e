/* The Dirichlet kernel, in the orthonormal basis of cosines and sines that it spans. A window is
 * (cos, sin)(k omega x) for k = 0 to K, scaled, and the map to the pixels is a Fourier sum. */
#include "base/linalg.h"
#include "model/separable/separable.h"

#include <float.h>
#include <math.h>

enum {
    MOMENTS = 12,           /* terms of the kernel's series, enough out to its first zero */
    LARGEST_BASIS = 1 << 21 /* entries of a whole Fourier matrix */
};

/* Pixel p block + q has the window of pixel q, turned by the harmonics of p block. */
typedef struct dirichlet {
    size_t cutoff, stride, block, blocks;
    double omega;
    double series[MOMENTS];        /* of the kernel, in powers of (K omega t)^2 */
    double *rates, *basis, *turns; /* [stride], [block][stride] and [blocks][stride] */
    double storage[];
} dirichlet;

/* Exact, so that far points lose no accuracy. */
static double wrap(const axis *line, double x)
{
    const double period = (double)line->pixels;
    return x >= 0 && x <= period ? (x > period / 2 ? x - period : x) : remainder(x, period);
}

static void set_angle(const axis *line, double x, double *row)
{
    const double angle = ((const dirichlet *)line->data)->omega * wrap(line, x);
    row[2] = cos(angle);
    row[3] = sin(angle);
}

/* Completes rows whose angles are set, as windows. */
static void complete(const axis *line, size_t count, double *rows)
{
    const dirichlet *d = line->data;
    WINDOW->harmonics(count, d->stride, sqrt(2 / (double)line->pixels), rows);
    for (double *row = rows; row < rows + count * d->stride; row += d->stride) {
        row[0] *= M_SQRT1_2;
        if (d->cutoff % 2 == 0) /* the last vector has a harmonic too many */
            row[d->stride - 2] = row[d->stride - 1] = 0;
    }
}

static cpgd_status fill(const axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    (void)scratch;
    const dirichlet *d = line->data;
    if (!points.filled) {
        ZERO(out->starts, points.count);
        for (size_t i = 0; i < points.count; i++)
            set_angle(line, points.x[i * points.step], out->rows[0] + i * d->stride);
        complete(line, points.count, out->rows[0]);
    }
    for (size_t n = MAX(points.filled, 1); n < orders; n++)
        WINDOW->differentiate(points.count, d->stride, d->rates, out->rows[n - 1], out->rows[n]);
    return CPGD_OK;
}

/* out += in times the turns, or their conjugates for a sign of -1, as complex numbers. */
static void add_turned(size_t size, const double *restrict turns, double sign,
                       const double *restrict in, double *restrict out)
{
    for (size_t k = 0; k < size; k += 2) {
        const double cosine = turns[k], sine = sign * turns[k + 1];
        out[k] += cosine * in[k] - sine * in[k + 1];
        out[k + 1] += cosine * in[k + 1] + sine * in[k];
    }
}

/* Maps between pixels[blocks][block] and spectrum[size]; the destination starts as zeros. */
static void map_blocks(const axis *line, direction way, double *pixels, double *spectrum,
                       double *parts)
{
    const dirichlet *d = line->data;
    const size_t size = line->size;
    if (way == FROM_PIXELS) {
        cpgd__gemm(AS_IS, AS_IS, d->blocks, size, d->block, pixels, d->block, d->basis, d->stride,
                   0, parts, size);
        for (size_t p = 0; p < d->blocks; p++)
            add_turned(size, d->turns + p * d->stride, 1, parts + p * size, spectrum);
        return;
    }
    ZERO(parts, d->blocks * size);
    for (size_t p = 0; p < d->blocks; p++)
        add_turned(size, d->turns + p * d->stride, -1, spectrum, parts + p * size);
    cpgd__gemm(AS_IS, TRANSPOSED, d->blocks, d->block, size, parts, size, d->basis, d->stride, 0,
               pixels, d->block);
}

static cpgd_status map(const axis *line, arena *scratch, direction way, size_t outer, size_t inner,
                       const double *in, double *out)
{
    const dirichlet *d = line->data;
    const bool to_pixels = way == TO_PIXELS;
    const size_t from = to_pixels ? line->size : line->pixels;
    const size_t to = to_pixels ? line->pixels : line->size;
    if (d->blocks == 1 && inner == 1) {
        cpgd__gemm(AS_IS, to_pixels ? TRANSPOSED : AS_IS, outer, to, from, in, from, d->basis,
                   d->stride, 0, out, to);
        return CPGD_OK;
    }
    if (d->blocks == 1) {
        for (size_t i = 0; i < outer; i++)
            cpgd__gemm(to_pixels ? AS_IS : TRANSPOSED, AS_IS, to, inner, from, d->basis, d->stride,
                       in + i * from * inner, inner, 0, out + i * to * inner, inner);
        return CPGD_OK;
    }
    SCRATCH(scratch, double, pixels, d->blocks * d->block);
    SCRATCH(scratch, double, spectrum, line->size);
    SCRATCH(scratch, double, parts, d->blocks * line->size);
    double *source = to_pixels ? spectrum : pixels, *result = to_pixels ? pixels : spectrum;
    for (size_t i = 0; i < outer; i++)
        for (size_t j = 0; j < inner; j++) {
            ZERO(pixels, d->blocks * d->block);
            ZERO(spectrum, line->size);
            for (size_t k = 0; k < from; k++)
                source[k] = in[(i * from + k) * inner + j];
            map_blocks(line, way, pixels, spectrum, parts);
            for (size_t k = 0; k < to; k++)
                out[(i * to + k) * inner + j] = result[k];
        }
    return CPGD_OK;
}

/* The kernel and two derivatives at a small t, where its closed form cancels. */
static void near_peak(const dirichlet *d, double t, double *out)
{
    const double rate = (double)d->cutoff * d->omega, z = rate * t, square = z * z;
    double value = 0, slope = 0, half_bend = 0; /* in `square` */
    for (size_t m = MOMENTS; m--;) {
        half_bend = half_bend * square + slope;
        slope = slope * square + value;
        value = value * square + d->series[m];
    }
    out[0] = value;
    out[1] = 2 * rate * z * slope;
    out[2] = rate * rate * (2 * slope + 8 * square * half_bend);
}

/* Two windows at a distance t overlap by the kernel itself: sin(M h) / (N sin h), with M = 2 K + 1
 * and h = omega t / 2. The sines of each pair come from those of its points. */
static cpgd_status overlap(const axis *line, arena *scratch, abscissae points, size_t pair_count,
                           const size_t *pairs, double *out)
{
    const dirichlet *d = line->data;
    const double m = (double)(2 * d->cutoff + 1), half = d->omega / 2;
    const double scale = 1 / (double)line->pixels;
    struct phase {
        double x, cosine, sine, fast_cosine, fast_sine;
    } * phases;
    TAKE(scratch, phases, points.count);
    for (size_t i = 0; i < points.count; i++) {
        const double x = wrap(line, points.x[i * points.step]), h = half * x;
        phases[i] = (struct phase){x, cos(h), sin(h), cos(m * h), sin(m * h)};
    }
    for (size_t p = 0; p < pair_count; p++, out += PRODUCTS) {
        const struct phase *a = phases + pairs[2 * p], *b = phases + pairs[2 * p + 1];
        const double sine = a->sine * b->cosine - a->cosine * b->sine;
        double kernel[ORDERS];
        if (m * fabs(sine) < 1.5) {
            near_peak(d, wrap(line, a->x - b->x), kernel);
        } else {
            const double inverse = 1 / sine;
            const double cosine = a->cosine * b->cosine + a->sine * b->sine;
            const double fast_sine = a->fast_sine * b->fast_cosine - a->fast_cosine * b->fast_sine;
            const double fast_cosine =
                a->fast_cosine * b->fast_cosine + a->fast_sine * b->fast_sine;
            const double value = scale * fast_sine * inverse;
            const double slope = (scale * m * fast_cosine - value * cosine) * inverse;
            kernel[0] = value;
            kernel[1] = half * slope;
            kernel[2] = half * half * ((1 - m * m) * value - 2 * cosine * inverse * slope);
        }
        out[0] = kernel[0];
        out[1] = -kernel[1];
        out[2] = kernel[1];
        out[3] = -kernel[2];
    }
    return CPGD_OK;
}

static const axis_kind kind = {fill, map, overlap, .least_orders = 1, .spectral = true};

static void tabulate(const axis *line, dirichlet *d)
{
    for (size_t k = 0; k <= d->cutoff; k++) {
        d->rates[2 * k + 1] = d->omega * (double)k;
        d->rates[2 * k] = -d->rates[2 * k + 1];
        const double ratio = k ? (double)k / (double)d->cutoff : 0;
        double power = (k ? 2 : 1) / (double)line->pixels;
        for (size_t m = 0; m < MOMENTS; m++, power *= -ratio * ratio)
            d->series[m] += power;
    }
    double factorial = 1;
    for (size_t m = 1; m < MOMENTS; m++) {
        factorial *= (double)(2 * m * (2 * m - 1));
        d->series[m] /= factorial;
    }
    for (size_t q = 0; q < d->block; q++)
        set_angle(line, (double)q + 0.5, d->basis + q * d->stride);
    complete(line, d->block, d->basis);
    for (size_t p = 0; p < d->blocks; p++)
        set_angle(line, (double)(p * d->block), d->turns + p * d->stride);
    WINDOW->harmonics(d->blocks, d->stride, 1, d->turns);
}

/* The kernel's sum over the pixels is at most sqrt(M) by Cauchy and Schwarz, and at most
 * 3 + log(N / 2) since it is under min(1, 1 / |2 t|). Bernstein's inequality gives the rest. */
static void set_bounds(const dirichlet *d, axis *out)
{
    const double cutoff = (double)d->cutoff;
    out->sums[0] = fmin(sqrt(2 * cutoff + 1), 3 + log((double)out->pixels / 2));
    for (size_t n = 1; n <= HIGHEST_ORDER; n++)
        out->sums[n] = out->sums[n - 1] * cutoff * d->omega;
    out->error = 4 * DBL_EPSILON * (cutoff + 1); /* the rounding of the highest phase */
    out->resolution =
        d->cutoff ? sqrt(3 / (cutoff * (cutoff + 1))) / d->omega : (double)out->pixels;
}

static cpgd_status build(const void *parameters, size_t index, size_t dimension, axis *out)
{
    const size_t cutoff = ((const size_t *)parameters)[index], pixels = out->pixels;
    REQUIRE(cutoff <= (pixels - 1) / 2,
            "`cutoff[%zu]` is %zu; it must be under half of `shape[%zu]`, which is %zu.", index,
            cutoff, index, pixels);
    const size_t stride = whole_vectors(2 * cutoff + 2);
    REQUIRE((double)pixels * (double)cutoff <= 0x1p32,
            "`cutoff[%zu]` times `shape[%zu]` is past the limit of 2^32.", index, index);
    out->kind = &kind;
    out->size = out->width = index + 1 == dimension ? stride : 2 * cutoff + 2;
    /* A whole matrix pays only if many lines share it. */
    const bool whole = pixels <= 64 || (dimension > 1 && pixels * stride <= LARGEST_BASIS);
    const size_t block = whole ? pixels : whole_vectors((size_t)sqrt(2 * (double)pixels));
    const size_t blocks = divide_up(pixels, block), entries = (1 + block + blocks) * stride;
    TRY(cpgd__allocate(&out->data, 1, sizeof(dirichlet) + entries * sizeof(double)));
    dirichlet *d = out->data;
    *d = (dirichlet){cutoff, stride, block, blocks, .omega = 2 * M_PI / (double)pixels};
    d->rates = d->storage;
    d->basis = d->rates + stride;
    d->turns = d->basis + block * stride;
    tabulate(out, d);
    set_bounds(d, out);
    return CPGD_OK;
}

cpgd_status cpgd_model_dirichlet(size_t dimension, const size_t *shape, const size_t *cutoff,
                                 cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(cutoff);
    cpgd_model_ops ops = cpgd__separable_ops;
    ops.reach = NULL;
    ops.patch = NULL;
    return cpgd__separable_new(&ops, dimension, shape, build, cutoff, out);
}

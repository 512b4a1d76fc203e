/* A Dirichlet kernel in the orthonormal basis of cosines and sines that it spans. A window is
 * (cos, sin)(k omega x) for k = 0 to K, scaled, and the map to the pixels is a Fourier sum. */
#include "base/linalg.h"
#include "model/separable/dirichlet.h"
#include "simd/dense.h"
#include "simd/elementary.h"
#include "simd/profile.h"

enum { LARGEST_BASIS = 1 << 21 }; /* entries of a whole Fourier matrix */

/* Pixel p block + q has the window of pixel q, turned by the harmonics of p block. */
typedef struct fourier {
    size_t stride, block, blocks;
    double *rates, *basis, *turns; /* [stride], [block][stride] and [blocks][stride] */
    double *transposed;            /* the basis as [stride][block], if there are several blocks */
    double storage[];
} fourier;

/* (*out)[2][count]: the cosines and the sines of omega x. */
static cpgd_status first_harmonic(const axis *line, arena *scratch, abscissae points, double **out)
{
    TAKE(scratch, *out, 2 * points.count);
    double *sines = *out + points.count;
    for (size_t i = 0; i < points.count; i++)
        sines[i] = line->omega * wrap(line, points.x[i * points.step]);
    ELEMENTARY->sincos(points.count, sines, sines, *out);
    return CPGD_OK;
}

static double amplitude(const axis *line)
{
    return sqrt(2 / (double)line->pixels);
}

/* The harmonics of some points: as windows, or else with unit modulus. */
static cpgd_status harmonics(const axis *line, arena *scratch, abscissae points, bool windows,
                             double *rows)
{
    const size_t stride = ((const fourier *)line->data)->stride;
    double *z;
    TRY(first_harmonic(line, scratch, points, &z));
    PROFILE->harmonics(points.count, z, z + points.count, windows ? amplitude(line) : 1, stride,
                       rows);
    for (double *row = rows; windows && row < rows + points.count * stride; row += stride) {
        row[0] *= M_SQRT1_2;
        if (line->cutoff % 2 == 0) /* the last vector has a harmonic too many */
            row[stride - 2] = row[stride - 1] = 0;
    }
    return CPGD_OK;
}

static cpgd_status fill(const axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    const fourier *d = line->data;
    if (!points.filled) {
        ZERO(out->starts, points.count);
        TRY(harmonics(line, scratch, points, true, out->rows[0]));
    }
    for (size_t n = MAX(points.filled, 1); n < orders; n++)
        PROFILE->differentiate(points.count, d->stride, d->rates, out->rows[n - 1], out->rows[n]);
    return CPGD_OK;
}

static cpgd_status sum(const axis *line, arena *scratch, abscissae points, const double *array,
                       double *values)
{
    SCRATCH(scratch, double, coefficients, line->size);
    for (size_t k = 0; k < line->size; k++)
        coefficients[k] = amplitude(line) * array[k];
    coefficients[0] *= M_SQRT1_2;
    double *z;
    TRY(first_harmonic(line, scratch, points, &z));
    PROFILE->series(line->cutoff + 1, coefficients, points.count, z, z + points.count, values);
    return CPGD_OK;
}

/* Maps between pixels[blocks][block] and spectrum[stride]; the destination starts as zeros. */
static void map_blocks(const axis *line, direction way, double *pixels, double *spectrum,
                       double *parts)
{
    const fourier *d = line->data;
    const size_t size = d->stride, block = d->block;
    if (way == FROM_PIXELS) {
        DENSE->multiply(d->blocks, size, block, pixels, block, d->basis, size, parts, size);
        for (size_t p = 0; p < d->blocks; p++)
            PROFILE->add_turned(size, d->turns + p * size, 1, parts + p * size, spectrum);
        return;
    }
    ZERO(parts, d->blocks * size);
    for (size_t p = 0; p < d->blocks; p++)
        PROFILE->add_turned(size, d->turns + p * size, -1, spectrum, parts + p * size);
    DENSE->multiply(d->blocks, block, size, parts, size, d->transposed, block, pixels, block);
}

static cpgd_status map(const axis *line, arena *scratch, direction way, size_t outer, size_t inner,
                       const double *in, double *out)
{
    const fourier *d = line->data;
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
    SCRATCH(scratch, double, spectrum, d->stride);
    SCRATCH(scratch, double, parts, d->blocks * d->stride);
    double *source = to_pixels ? spectrum : pixels, *result = to_pixels ? pixels : spectrum;
    for (size_t i = 0; i < outer; i++)
        for (size_t j = 0; j < inner; j++) {
            ZERO(pixels, d->blocks * d->block);
            ZERO(spectrum, d->stride);
            for (size_t k = 0; k < from; k++)
                source[k] = in[(i * from + k) * inner + j];
            map_blocks(line, way, pixels, spectrum, parts);
            for (size_t k = 0; k < to; k++)
                out[(i * to + k) * inner + j] = result[k];
        }
    return CPGD_OK;
}

static const axis_kind kind = {
    fill, map, cpgd__dirichlet_overlap, cpgd__dirichlet_sample, sum, .least_orders = 1};

static cpgd_status tabulate(const axis *line, arena *scratch, fourier *d)
{
    for (size_t k = 0; k <= line->cutoff; k++) {
        d->rates[2 * k + 1] = line->omega * (double)k;
        d->rates[2 * k] = -d->rates[2 * k + 1];
    }
    SCRATCH(scratch, double, x, d->block + d->blocks);
    for (size_t i = 0; i < d->block + d->blocks; i++)
        x[i] = i < d->block ? (double)i + 0.5 : (double)((i - d->block) * d->block);
    TRY(harmonics(line, scratch, (abscissae){d->block, 1, 0, x}, true, d->basis));
    TRY(harmonics(line, scratch, (abscissae){d->blocks, 1, 0, x + d->block}, false, d->turns));
    for (size_t k = 0; d->blocks > 1 && k < d->stride; k++)
        for (size_t q = 0; q < d->block; q++)
            d->transposed[k * d->block + q] = d->basis[q * d->stride + k];
    return CPGD_OK;
}

cpgd_status cpgd__fourier_axis(size_t index, size_t dimension, axis *out)
{
    const size_t pixels = out->pixels, stride = whole_vectors(2 * out->cutoff + 2);
    REQUIRE(dimension == 1 || (double)pixels * (double)out->cutoff <= 0x1p30,
            "`cutoff[%zu]` times `shape[%zu]` is past 2^30, the limit for an image.", index, index);
    out->kind = &kind;
    out->size = out->width = index + 1 == dimension ? stride : 2 * out->cutoff + 2;
    /* A whole matrix pays only if many lines share it. Blocks suit DENSE->multiply. */
    const bool whole = pixels <= 64 || (dimension > 1 && pixels * stride <= LARGEST_BASIS);
    const size_t block = whole ? pixels : 12 * divide_up((size_t)sqrt((double)pixels), 12);
    const size_t blocks = divide_up(pixels, block), rows = 1 + blocks + (whole ? 1 : 2) * block;
    TRY(cpgd__allocate(&out->data, 1,
                       sizeof(fourier) + CACHE_LINE + rows * stride * sizeof(double)));
    fourier *d = out->data;
    *d = (fourier){stride, block, blocks, .rates = on_cache_line(d->storage)};
    d->turns = d->rates + stride;
    d->basis = d->turns + blocks * stride;
    d->transposed = d->basis + block * stride;
    arena scratch = {0};
    const cpgd_status status = tabulate(out, &scratch, d);
    cpgd__arena_free(&scratch);
    return status;
}

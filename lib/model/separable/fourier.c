/* A Dirichlet kernel in the orthonormal basis of cosines and sines that it spans. A window is
 * (cos, sin)(k omega x) for k = 0 to K, scaled, and the map to the pixels is a Fourier sum. */
#include "linalg/blas.h"
#include "model/separable/dirichlet.h"
#include "simd/elementary.h"
#include "simd/profile.h"

enum {
    LARGEST_BASIS = 1 << 21, /* entries of a whole Fourier matrix: 16 MB */
    MOST_PRODUCTS = 1 << 30  /* pixels times cutoff: the work of mapping a single line */
};

/* Many lines share the windows of all pixels, basis[pixels][stride]. Otherwise the basis is that of
 * profile_kernels.analyse, and each block of pixels turns it to its own centre. */
typedef struct fourier_basis {
    size_t stride;
    bool whole;
    double *rates, *basis;
    double storage[];
} fourier_basis;

/* (*out)[2][count]: the cosines and the sines of omega x. */
static cpgd_status first_harmonic(const pixel_axis *line, arena *scratch, abscissae points,
                                  double **out)
{
    TAKE(scratch, *out, 2 * points.count);
    double *sines = *out + points.count;
    for (size_t i = 0; i < points.count; i++)
        sines[i] = line->omega * wrap(line, points.x[i * points.step]);
    ELEMENTARY->sincos(points.count, sines, sines, *out);
    return CPGD_OK;
}

static double amplitude(const pixel_axis *line)
{
    return sqrt(2 / (double)line->pixels);
}

static cpgd_status windows(const pixel_axis *line, arena *scratch, abscissae points, double *rows)
{
    const size_t stride = ((const fourier_basis *)line->data)->stride;
    double *z;
    TRY(first_harmonic(line, scratch, points, &z));
    PROFILE->harmonics(points.count, z, z + points.count, amplitude(line), stride, rows);
    for (double *row = rows; row < rows + points.count * stride; row += stride) {
        row[0] *= M_SQRT1_2;
        if (line->cutoff % 2 == 0) /* the last vector has a harmonic too many */
            row[stride - 2] = row[stride - 1] = 0;
    }
    return CPGD_OK;
}

static cpgd_status fill(const pixel_axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    const fourier_basis *d = line->data;
    if (!points.filled) {
        ZERO(out->starts, points.count);
        TRY(windows(line, scratch, points, out->rows[0]));
    }
    for (size_t n = MAX(points.filled, 1); n < orders; n++)
        PROFILE->differentiate(points.count, d->stride, d->rates, out->rows[n - 1], out->rows[n]);
    return CPGD_OK;
}

/* Differentiation is skew, so it passes from the windows to the array with a change of sign. */
static cpgd_status sum(const pixel_axis *line, arena *scratch, abscissae points,
                       const double *array, size_t orders, double *const *out)
{
    const size_t size = line->size;
    double *z;
    TRY(first_harmonic(line, scratch, points, &z));
    SCRATCH(scratch, double, terms, size);
    for (size_t k = 0; k < size; k++)
        terms[k] = amplitude(line) * array[k];
    terms[0] *= M_SQRT1_2;
    for (size_t n = 0; n < orders; n++) {
        if (n) {
            PROFILE->differentiate(1, size, ((const fourier_basis *)line->data)->rates, terms,
                                   terms);
            for (size_t k = 0; k < size; k++)
                terms[k] = -terms[k];
        }
        if (out[n])
            PROFILE->series(line->cutoff + 1, terms, points.count, z, z + points.count, out[n]);
    }
    return CPGD_OK;
}

/* Maps one line of pixels, filled up to whole blocks, to a zeroed spectrum, or back. */
static cpgd_status map_blocks(const pixel_axis *line, arena *scratch, direction way, double *pixels,
                              double *spectrum)
{
    const fourier_basis *d = line->data;
    const profile_kernels *kernels = PROFILE;
    const size_t blocks = divide_up(line->pixels, PIXEL_BLOCK);
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, turns, d->stride);
    SCRATCH(scratch, double, centres, blocks);
    for (size_t p = 0; p < blocks; p++)
        centres[p] = (double)(p * PIXEL_BLOCK + HALF_BLOCK);
    double *z;
    TRY(first_harmonic(line, scratch, (abscissae){blocks, 1, 0, centres}, &z));
    for (size_t p = 0; p < blocks; p++) {
        kernels->harmonics(1, z + p, z + blocks + p, 1, d->stride, turns);
        if (way == FROM_PIXELS)
            kernels->analyse(d->stride, d->basis, turns, pixels + p * PIXEL_BLOCK, spectrum);
        else
            kernels->synthesise(d->stride, d->basis, turns, spectrum, pixels + p * PIXEL_BLOCK);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

static cpgd_status map(const pixel_axis *line, arena *scratch, direction way, size_t outer,
                       size_t inner, const double *in, double *out)
{
    const fourier_basis *d = line->data;
    const bool to_pixels = way == TO_PIXELS;
    const size_t from = to_pixels ? line->size : line->pixels;
    const size_t to = to_pixels ? line->pixels : line->size;
    if (d->whole && inner == 1) {
        cpgd__gemm(AS_IS, to_pixels ? TRANSPOSED : AS_IS, outer, to, from, in, from, d->basis,
                   d->stride, 0, out, to);
        return CPGD_OK;
    }
    if (d->whole) {
        for (size_t i = 0; i < outer; i++)
            cpgd__gemm(to_pixels ? AS_IS : TRANSPOSED, AS_IS, to, inner, from, d->basis, d->stride,
                       in + i * from * inner, inner, 0, out + i * to * inner, inner);
        return CPGD_OK;
    }
    const size_t padded = divide_up(line->pixels, PIXEL_BLOCK) * PIXEL_BLOCK;
    SCRATCH(scratch, double, pixels, padded);
    SCRATCH(scratch, double, spectrum, d->stride);
    double *source = to_pixels ? spectrum : pixels, *result = to_pixels ? pixels : spectrum;
    for (size_t i = 0; i < outer; i++)
        for (size_t j = 0; j < inner; j++) {
            ZERO(pixels, padded);
            ZERO(spectrum, d->stride);
            for (size_t k = 0; k < from; k++)
                source[k] = in[(i * from + k) * inner + j];
            TRY(map_blocks(line, scratch, way, pixels, spectrum));
            for (size_t k = 0; k < to; k++)
                out[(i * to + k) * inner + j] = result[k];
        }
    return CPGD_OK;
}

static const pixel_axis_ops kind = {
    fill, map, cpgd__dirichlet_overlap, cpgd__dirichlet_sample, sum, .least_orders = 1};

static cpgd_status tabulate(const pixel_axis *line, fourier_basis *d)
{
    LOCAL_ARENA(scratch);
    for (size_t k = 0; k <= line->cutoff; k++) {
        d->rates[2 * k + 1] = line->omega * (double)k;
        d->rates[2 * k] = -d->rates[2 * k + 1];
    }
    const size_t count = d->whole ? line->pixels : HALF_BLOCK;
    SCRATCH(&scratch, double, x, count);
    for (size_t q = 0; q < count; q++)
        x[q] = (double)q + 0.5;
    double *rows = d->basis;
    if (!d->whole)
        TAKE(&scratch, rows, count * d->stride);
    TRY(windows(line, &scratch, (abscissae){count, 1, 0, x}, rows));
    for (size_t k = 0; !d->whole && k < d->stride; k += LEAST_LANES)
        for (size_t q = 0; q < count; q++)
            COPY(d->basis + k * count + q * LEAST_LANES, rows + q * d->stride + k, LEAST_LANES);
    return CPGD_OK;
}

cpgd_status cpgd__fourier_axis(size_t index, size_t dimension, pixel_axis *out)
{
    const size_t pixels = out->pixels, stride = whole_vectors(2 * out->cutoff + 2);
    REQUIRE(dimension == 1 || (double)pixels * (double)out->cutoff <= MOST_PRODUCTS,
            "`cutoff[%zu]` times `shape[%zu]` is past 2^30, the limit for an image.", index, index);
    out->kind = &kind;
    out->size = out->width = index + 1 == dimension ? stride : 2 * out->cutoff + 2;
    const bool whole = dimension > 1 && pixels * stride <= LARGEST_BASIS;
    const size_t rows = 1 + (whole ? pixels : HALF_BLOCK);
    TRY(cpgd__allocate(&out->data, 1,
                       sizeof(fourier_basis) + CACHE_LINE + rows * stride * sizeof(double)));
    fourier_basis *d = out->data;
    *d = (fourier_basis){stride, whole, .rates = on_cache_line(d->storage)};
    d->basis = d->rates + stride;
    return tabulate(out, d);
}

#include "simd/profile.h"

#include "simd/vector.h"

#include <math.h>
#include <string.h>

NEEDS_LEAST_LANES;

/* Points are placed a batch at a time, so that the polynomials never wait for that long chain. */
enum { BATCH = 32 };

/* From this many known entries on, repeated squaring would let a turn's modulus drift. */
enum { DRIFT_ENTRIES = 32 };

KERNEL vector swap_pairs(vector v)
{
    return __builtin_shufflevector(v, v, 1, 0, 3, 2);
}

/* Horner's rule for the sum of rows[k] offset^k / k!, on `n` vectors of each row. */
KERNEL void horner(size_t n, size_t terms, double offset, const double *rows, size_t pitch,
                   double *out)
{
    static const double inverses[MOST_TERMS] = {0,      1,      1. / 2, 1. / 3, 1. / 4,  1. / 5,
                                                1. / 6, 1. / 7, 1. / 8, 1. / 9, 1. / 10, 1. / 11};
    vector sums[TILE];
    rows += (terms - 1) * pitch;
    UNROLL
    for (size_t v = 0; v < n; v++)
        sums[v] = AT(rows + v * LANES);
    for (size_t term = terms - 1; term; term--) {
        const vector factor = splat(offset) * splat(inverses[term]);
        rows -= pitch;
        UNROLL
        for (size_t v = 0; v < n; v++)
            sums[v] = sums[v] * factor + AT(rows + v * LANES);
    }
    UNROLL
    for (size_t v = 0; v < n; v++)
        AT(out + v * LANES) = sums[v];
}

/* For each point: the start of its window, its place in the table and its offset from there. */
KERNEL void place(const taylor_table *table, size_t stride, size_t count, const double *x,
                  size_t step, size_t *starts, ptrdiff_t *places, double *offsets)
{
    const ptrdiff_t pieces = (ptrdiff_t)table->pieces, last = (ptrdiff_t)table->last_start;
    const ptrdiff_t piece_pitch = (ptrdiff_t)((table->terms + ORDERS - 1) * table->pitch);
    const double lead = table->lead, piece_width = 1 / (double)pieces;
    /* Beyond these a window misses the axis, and reads only the zeros around the table's rows. */
    const double lowest = lead - (double)table->length;
    const double highest = lead + (double)(table->last_start + stride);
    for (size_t i = 0; i < count; i++) {
        const double above = x[i * step] > lowest ? x[i * step] : lowest;
        const double point = above < highest ? above : highest;
        const double corner = floor(point - lead), fraction = point - (corner + lead);
        const ptrdiff_t first = (ptrdiff_t)corner, inside = first < last ? first : last;
        const ptrdiff_t start = inside > 0 ? inside : 0;
        ptrdiff_t piece = (ptrdiff_t)(fraction * (double)pieces);
        piece -= piece == pieces;
        starts[i] = (size_t)start;
        places[i] = piece * piece_pitch + (start - first);
        offsets[i] = fraction - ((double)piece + 0.5) * piece_width;
    }
}

static void taylor(const taylor_table *table, size_t order, size_t count, const double *x,
                   size_t step, const band *out)
{
    const size_t stride = out->stride, terms = table->terms, pitch = table->pitch;
    const double *rows = table->derivatives + order * pitch;
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t length = count - first < BATCH ? count - first : BATCH;
        ptrdiff_t places[BATCH];
        double offsets[BATCH], *windows = out->rows[order] + first * stride;
        place(table, stride, length, x + first * step, step, out->starts + first, places, offsets);
        for (size_t k = 0; k < stride; k += TILE * LANES)
            WITH_TILE((stride - k) / LANES, for (size_t i = 0; i < length; i++)
                                                horner(n, terms, offsets[i], rows + k + places[i],
                                                       pitch, windows + i * stride + k))
    }
}

/* Each pass doubles the known harmonics, so none is more than log2(k) rotations from the first. */
static void harmonics(size_t count, const double *cosines, const double *sines, double scale,
                      size_t stride, double *out)
{
    for (size_t i = 0; i < count; i++, out += stride) {
        double cosine = cosines[i], sine = sines[i];
        AT(out) = scale * (vector){1, 0, cosine, sine};
        for (size_t known = LANES; known < stride; known *= 2) {
            const double c = cosine * cosine, s = sine * sine;
            const double restore = known < DRIFT_ENTRIES ? 1 : 2 - (c + s);
            sine *= 2 * cosine * restore;
            cosine = (c - s) * restore;
            const vector turn = {-sine, sine, -sine, sine};
            const size_t end = 2 * known < stride ? known : stride - known;
            for (size_t k = 0; k < end; k += LANES)
                AT(out + known + k) = cosine * AT(out + k) + turn * swap_pairs(AT(out + k));
        }
    }
}

static void differentiate(size_t count, size_t stride, const double *rates, const double *in,
                          double *out)
{
    for (size_t row = 0; row < count * stride; row += stride)
        for (size_t k = 0; k < stride; k += LANES)
            AT(out + row + k) = AT(rates + k) * swap_pairs(AT(in + row + k));
}

/* z times `turn`, or times its conjugate for a sign of -1. */
KERNEL vector turned(vector z, vector turn, double sign)
{
    const vector signs = {-sign, sign, -sign, sign};
    return __builtin_shufflevector(turn, turn, 0, 0, 2, 2) * z +
           __builtin_shufflevector(turn, turn, 1, 1, 3, 3) * signs * swap_pairs(z);
}

/* Cosines see the sum of two mirrored pixels and sines their difference, which halves the work. */
static void analyse(size_t stride, const double *basis, const double *turns, const double *pixels,
                    double *spectrum)
{
    vector folded[HALF_BLOCK];
    UNROLL
    for (size_t q = 0; q < HALF_BLOCK; q++)
        folded[q] = pixels[HALF_BLOCK + q] + pixels[HALF_BLOCK - 1 - q] * (vector){1, -1, 1, -1};
    for (size_t k = 0; k < stride; k += LANES) {
        vector sums[2] = {{0}};
        UNROLL
        for (size_t q = 0; q < HALF_BLOCK; q++, basis += LANES)
            sums[q % 2] += folded[q] * AT(basis);
        AT(spectrum + k) += turned(sums[0] + sums[1], AT(turns + k), 1);
    }
}

static void synthesise(size_t stride, const double *basis, const double *turns,
                       const double *spectrum, double *pixels)
{
    vector folded[HALF_BLOCK] = {{0}};
    for (size_t k = 0; k < stride; k += LANES) {
        const vector z = turned(AT(spectrum + k), AT(turns + k), -1);
        UNROLL
        for (size_t q = 0; q < HALF_BLOCK; q++, basis += LANES)
            folded[q] += z * AT(basis);
    }
    UNROLL
    for (size_t q = 0; q < HALF_BLOCK; q++) {
        const double even = folded[q][0] + folded[q][2], odd = folded[q][1] + folded[q][3];
        pixels[HALF_BLOCK + q] = even + odd;
        pixels[HALF_BLOCK - 1 - q] = even - odd;
    }
}

/* Horner's rule, for enough points at once to cover its latency. */
static void series(size_t terms, const double *coefficients, size_t count, const double *cosines,
                   const double *sines, double *out)
{
    enum { CHAINS = 4, POINTS = CHAINS * LANES };
    for (size_t first = 0; first < count; first += POINTS) {
        const size_t length = count - first < POINTS ? count - first : POINTS;
        vector c[CHAINS] = {{0}}, s[CHAINS] = {{0}}, real[CHAINS] = {{0}},
               imaginary[CHAINS] = {{0}};
        memcpy(c, cosines + first, length * sizeof(double));
        memcpy(s, sines + first, length * sizeof(double));
        for (size_t k = terms; k--;) {
            UNROLL
            for (size_t v = 0; v < CHAINS; v++) {
                const vector next = real[v] * c[v] + (coefficients[2 * k] - imaginary[v] * s[v]);
                imaginary[v] = real[v] * s[v] + (imaginary[v] * c[v] - coefficients[2 * k + 1]);
                real[v] = next;
            }
        }
        const vector sums[CHAINS] = {real[0], real[1], real[2], real[3]};
        memcpy(out + first, sums, length * sizeof(double));
    }
}

const profile_kernels SIMD_TABLE(profile) = {taylor,  harmonics,  differentiate,
                                             analyse, synthesise, series};

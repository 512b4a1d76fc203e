#include "simd/rows.h"

#include "simd/vector.h"

#include <math.h>
#include <string.h>

enum { GROUP = 4 };              /* chunks that are passed over together, or summed side by side */
enum { PIECES = CHUNK / LANES }; /* vectors in a chunk */
enum { WIDEST_OVERLAP = 4 };     /* rows whose sums fit in registers */

static const double negligible = 1e-15; /* its square is still a normal float */

typedef float narrow_chunk __attribute__((vector_size(4 * CHUNK), aligned(4), may_alias));
#define NARROW_AT(address) (*(const narrow_chunk *)(address))

/* From tail_lanes[n] on, a mask for the last n entries of a chunk. */
static const int64_t tail_lanes[2 * CHUNK] = {0,  0,  0,  0,  0,  0,  0,  0,
                                              -1, -1, -1, -1, -1, -1, -1, -1};

KERNEL vector peak_of(const double *chunk)
{
    vector peak = size_of(AT(chunk));
    for (size_t piece = 1; piece < PIECES; piece++)
        peak = greater(peak, size_of(AT(chunk + piece * LANES)));
    return peak;
}

KERNEL double sum_of(const vector *pieces)
{
    vector sum = pieces[0];
    for (size_t piece = 1; piece < PIECES; piece++)
        sum += pieces[piece];
    return lane_sum(sum);
}

KERNEL vector masked(const double *x, const int64_t *lanes)
{
    return (vector)((vector_bits)AT(x) & *(const vector_bits *)lanes);
}

/* Whether any part passes its floor in the GROUP chunks from entry `e` on. */
KERNEL unsigned group_matters(const row_runs *row, size_t parts, const double *floors, size_t e)
{
    unsigned passes = 0;
    for (size_t part = 0; part < parts; part++) {
        const double *x = row_part(row, part) + e;
        passes |= lanes_of(greater(greater(peak_of(x), peak_of(x + CHUNK)),
                                   greater(peak_of(x + 2 * CHUNK), peak_of(x + 3 * CHUNK))) >
                           splat(floors[part]));
    }
    return passes;
}

/* Copies the last `fresh` entries of the chunk from entry `e` on, and says whether it matters. */
KERNEL size_t copy_chunk(const row_runs *row, size_t parts, const double *floors, size_t e,
                         size_t fresh, double *out)
{
    vector_bits passes = {0};
    for (size_t part = 0; part < parts; part++, out += CHUNK) {
        const double *x = row_part(row, part) + e;
        for (size_t k = 0; k < CHUNK; k += LANES)
            AT(out + k) = fresh == CHUNK ? AT(x + k) : masked(x + k, tail_lanes + fresh + k);
        passes |= peak_of(out) > splat(floors[part]);
    }
    return lanes_of(passes) != 0;
}

/* The end of a run is a chunk that starts early, with zeros for what the one before it holds. */
KERNEL size_t pack_long_runs(const row_runs row, size_t parts, const double *floors,
                             uint32_t *starts, double *out)
{
    size_t n = 0;
    for (size_t r = 0, e = 0; r < row.count; r++, e += row.length) {
        size_t k = 0;
        for (; k + CHUNK <= row.length; k += CHUNK) {
            if (k + GROUP * CHUNK <= row.length && !group_matters(&row, parts, floors, e + k)) {
                k += (GROUP - 1) * CHUNK;
                continue;
            }
            starts[n] = (uint32_t)(row.starts[r] + k);
            n += copy_chunk(&row, parts, floors, e + k, CHUNK, out + n * parts * CHUNK);
        }
        if (k < row.length) {
            starts[n] = (uint32_t)(row.starts[r] + row.length - CHUNK);
            n += copy_chunk(&row, parts, floors, e + row.length - CHUNK, row.length - k,
                            out + n * parts * CHUNK);
        }
    }
    return n;
}

static size_t pack_short_runs(const row_runs *row, size_t parts, const double *floors,
                              size_t features, uint32_t *starts, double *out)
{
    const size_t last = features > CHUNK ? features - CHUNK : 0;
    size_t n = 0;
    for (size_t r = 0; r < row->count; r++) {
        unsigned passes = 0;
        starts[n] = (uint32_t)(row->starts[r] < last ? row->starts[r] : last);
        for (size_t part = 0; part < parts; part++) {
            const double *x = row_part(row, part) + r * row->length;
            double *to = out + (n * parts + part) * CHUNK;
            memset(to, 0, sizeof(double[CHUNK]));
            for (size_t k = 0; k < row->length; k++) {
                to[row->starts[r] - starts[n] + k] = x[k];
                passes |= fabs(x[k]) > floors[part];
            }
        }
        n += passes;
    }
    return n;
}

static size_t pack(const row_runs *row, size_t parts, const double *floors, size_t features,
                   uint32_t *starts, double *out)
{
    if (row->length < CHUNK)
        return pack_short_runs(row, parts, floors, features, starts, out);
    if (parts == 1)
        return pack_long_runs(*row, 1, floors, starts, out);
    return parts == 3 ? pack_long_runs(*row, 3, floors, starts, out)
                      : pack_long_runs(*row, parts, floors, starts, out);
}

static double dot(const row_runs *row, const double *values, const double *g)
{
    const size_t length = row->length, rest = length % CHUNK;
    vector sums[PIECES] = {{0}};
    for (size_t r = 0; r < row->count; r++, values += length) {
        const double *y = g + row->starts[r];
        for (size_t k = 0; k + CHUNK <= length; k += CHUNK)
            for (size_t piece = 0; piece < PIECES; piece++)
                sums[piece] += AT(values + k + piece * LANES) * AT(y + k + piece * LANES);
        for (size_t piece = 0; piece < PIECES && piece * LANES < rest; piece++) {
            const size_t k = length - rest + piece * LANES;
            sums[piece] += load_first(values + k, length - k) * load_first(y + k, length - k);
        }
    }
    return sum_of(sums);
}

KERNEL void combine_chunks(size_t width, size_t parts, const double *matrix, size_t count,
                           const uint32_t *starts, const double *values, const double *weights,
                           double *out, double *peaks)
{
    for (size_t n = 0; n < count; n++, values += parts * CHUNK, out += width * CHUNK) {
        vector top = {0};
        for (size_t half = 0; half < CHUNK; half += LANES)
            for (size_t a = 0; a < width; a++) {
                vector sum = {0};
                for (size_t part = 0; part < parts; part++)
                    sum += matrix[a * parts + part] * AT(values + part * CHUNK + half);
                sum *= AT(weights + starts[n] + half);
                AT(out + a * CHUNK + half) = sum;
                top = greater(top, size_of(sum));
            }
        peaks[n] = lane_max(top);
    }
}

static void combine(size_t width, size_t parts, const double *matrix, size_t count,
                    const uint32_t *starts, const double *values, const double *weights,
                    double *out, double *peaks)
{
    if (width == 3 && parts == 3)
        combine_chunks(3, 3, matrix, count, starts, values, weights, out, peaks);
    else if (width == 4 && parts == 4)
        combine_chunks(4, 4, matrix, count, starts, values, weights, out, peaks);
    else
        combine_chunks(width, parts, matrix, count, starts, values, weights, out, peaks);
}

static void spread(size_t count, const uint32_t *starts, const double *values, size_t stride,
                   double scale, double *y)
{
    for (size_t n = 0; n < count; n++, values += stride)
        for (size_t k = 0, start = starts[n]; k < CHUNK; k += LANES)
            AT(y + start + k) += scale * AT(values + k);
}

static double gather(size_t count, const uint32_t *starts, const double *values, size_t stride,
                     const double *y)
{
    vector sums[PIECES] = {{0}};
    for (size_t n = 0; n < count; n++, values += stride)
        for (size_t piece = 0; piece < PIECES; piece++)
            sums[piece] += AT(y + starts[n] + piece * LANES) * AT(values + piece * LANES);
    return sum_of(sums);
}

KERNEL void overlap_in_registers(size_t width, size_t count, const uint32_t *starts,
                                 const double *values, const double *dense, size_t length,
                                 double *out)
{
    vector sums[WIDEST_OVERLAP][WIDEST_OVERLAP] = {{{0}}};
    for (size_t n = 0; n < count; n++, values += width * CHUNK)
        for (size_t half = 0; half < CHUNK; half += LANES) {
            UNROLL
            for (size_t a = 0; a < width; a++) {
                UNROLL
                for (size_t b = 0; b < width; b++)
                    sums[a][b] +=
                        AT(dense + a * length + starts[n] + half) * AT(values + b * CHUNK + half);
            }
        }
    for (size_t e = 0; e < width * width; e++)
        out[e] = lane_sum(sums[e / width][e % width]);
}

static void overlap(size_t width, size_t count, const uint32_t *starts, const double *values,
                    const double *dense, size_t length, double *out)
{
    if (width == 3)
        overlap_in_registers(3, count, starts, values, dense, length, out);
    else if (width == WIDEST_OVERLAP)
        overlap_in_registers(WIDEST_OVERLAP, count, starts, values, dense, length, out);
    else
        for (size_t e = 0; e < width * width; e++)
            out[e] = gather(count, starts, values + e % width * CHUNK, width * CHUNK,
                            dense + e / width * length);
}

static void narrow(size_t count, double scale, const double *x, float *out)
{
    typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    size_t k = 0;
    for (; k + LANES <= count; k += LANES) {
        const vector v = scale * AT(x + k), size = size_of(v);
        *(floats *)(out + k) =
            __builtin_convertvector(choose(size > splat(negligible), v, splat(0)), floats);
    }
    for (; k < count; k++)
        out[k] = fabs(scale * x[k]) > negligible ? (float)(scale * x[k]) : 0;
}

static double gather_narrow(size_t count, const uint32_t *starts, const float *values,
                            const float *y)
{
    narrow_chunk sums[GROUP] = {{0}};
    size_t n = 0;
    for (; n + GROUP <= count; n += GROUP) {
        UNROLL
        for (size_t k = 0; k < GROUP; k++)
            sums[k] += NARROW_AT(y + starts[n + k]) * NARROW_AT(values + (n + k) * CHUNK);
    }
    for (; n < count; n++)
        sums[0] += NARROW_AT(y + starts[n]) * NARROW_AT(values + n * CHUNK);
    const narrow_chunk s = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

const row_kernels SIMD_TABLE(rows) = {pack,   dot,     combine, spread,
                                      gather, overlap, narrow,  gather_narrow};

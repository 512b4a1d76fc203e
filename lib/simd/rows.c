#include "simd/rows.h"

#include "simd/vector.h"

#include <math.h>

enum { GROUP = 4 };          /* chunks that are passed over together, or summed side by side */
enum { WIDEST_OVERLAP = 4 }; /* rows whose sums fit in registers */

static const double negligible = 1e-15; /* its square is still a normal float */

typedef float narrow_chunk __attribute__((vector_size(4 * CHUNK), aligned(4), may_alias));
#define NARROW_AT(address) (*(const narrow_chunk *)(address))

KERNEL vector peak_of(const double *chunk)
{
    return greater((vector)((vector_bits)AT(chunk) & INT64_MAX),
                   (vector)((vector_bits)AT(chunk + LANES) & INT64_MAX));
}

static void mark(size_t count, const double *x, double floor, uint8_t *marks)
{
    for (size_t n = 0; n < count;) {
        const size_t end = n + GROUP < count ? n + GROUP : count;
        const double *group = x + n * CHUNK;
        if (end == n + GROUP &&
            !lanes_of(greater(greater(peak_of(group), peak_of(group + CHUNK)),
                              greater(peak_of(group + 2 * CHUNK), peak_of(group + 3 * CHUNK))) >
                      splat(floor)))
            n = end;
        for (; n < end; n++)
            marks[n] |= lanes_of(peak_of(x + n * CHUNK) > splat(floor)) != 0;
    }
}

static void spread(size_t count, const uint32_t *starts, const double *values, size_t stride,
                   double scale, double *y)
{
    for (size_t n = 0; n < count; n++, values += stride) {
        AT(y + starts[n]) += scale * AT(values);
        AT(y + starts[n] + LANES) += scale * AT(values + LANES);
    }
}

static double gather(size_t count, const uint32_t *starts, const double *values, size_t stride,
                     const double *y)
{
    vector low = {0}, high = {0};
    for (size_t n = 0; n < count; n++, values += stride) {
        low += AT(y + starts[n]) * AT(values);
        high += AT(y + starts[n] + LANES) * AT(values + LANES);
    }
    return lane_sum(low + high);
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
        const vector v = scale * AT(x + k), size = (vector)((vector_bits)v & INT64_MAX);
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

const row_kernels SIMD_TABLE(rows) = {mark, spread, gather, overlap, narrow, gather_narrow};

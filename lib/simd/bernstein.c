#include "simd/bernstein.h"

#include "simd/vector.h"

#include <math.h>

NEEDS_LEAST_LANES;

/* Four polynomials at once. `right` comes in as the whole and leaves as its right half. The means
 * of neighbours are kept as sums, and scaled only when they are done. */
KERNEL void split(vector *right, vector *left, vector *lowest)
{
    left[0] = right[0];
    UNROLL
    for (size_t level = 1; level < ORDER; level++) {
        UNROLL
        for (size_t i = 0; i + level < ORDER; i++)
            right[i] += right[i + 1];
        left[level] = right[0];
    }
    UNROLL
    for (size_t i = 0; i < ORDER; i++) {
        left[i] *= 1 / (double)(1U << i);
        right[i] *= 1 / (double)(1U << (ORDER - 1 - i));
        lowest[0] = lesser(lowest[0], left[i]);
        lowest[1] = lesser(lowest[1], right[i]);
    }
}

/* Four vectors that start `from_step` doubles apart, transposed into four `to_step` apart. */
KERNEL void transpose(const double *from, size_t from_step, double *to, size_t to_step)
{
    const vector a = AT(from), b = AT(from + from_step);
    const vector c = AT(from + 2 * from_step), d = AT(from + 3 * from_step);
    const vector even = {a[0], b[0], a[2], b[2]}, odd = {a[1], b[1], a[3], b[3]};
    const vector even2 = {c[0], d[0], c[2], d[2]}, odd2 = {c[1], d[1], c[3], d[3]};
    AT(to) = (vector){even[0], even[1], even2[0], even2[1]};
    AT(to + to_step) = (vector){odd[0], odd[1], odd2[0], odd2[1]};
    AT(to + 2 * to_step) = (vector){even[2], even[3], even2[2], even2[3]};
    AT(to + 3 * to_step) = (vector){odd[2], odd[3], odd2[2], odd2[3]};
}

KERNEL void halve_columns(size_t size, size_t stride, const double *in, double *halves, vector *low)
{
    vector left[ORDER], right[ORDER];
    for (size_t start = 0; start < size; start += ORDER * stride)
        for (size_t e = start; e < start + stride; e += LANES) {
            UNROLL
            for (size_t i = 0; i < ORDER; i++)
                right[i] = AT(in + e + i * stride);
            split(right, left, low);
            UNROLL
            for (size_t i = 0; i < ORDER; i++) {
                AT(halves + e + i * stride) = left[i];
                AT(halves + size + e + i * stride) = right[i];
            }
        }
}

/* A lone row is read four times over, and written likewise. */
KERNEL void halve_rows(size_t size, size_t step, const double *in, double *halves, vector *low)
{
    vector left[ORDER], right[ORDER];
    for (size_t e = 0; e < size; e += (size_t)LANES * ORDER) {
        UNROLL
        for (size_t i = 0; i < ORDER; i += LANES)
            transpose(in + e + i, step, (double *)(right + i), LANES);
        split(right, left, low);
        UNROLL
        for (size_t i = 0; i < ORDER; i += LANES) {
            transpose((double *)(left + i), LANES, halves + e + i, step);
            transpose((double *)(right + i), LANES, halves + size + e + i, step);
        }
    }
}

static void halve(size_t size, size_t stride, const double *in, double *halves, double *lowest)
{
    vector low[2] = {splat(INFINITY), splat(INFINITY)};
    if (stride > 1)
        halve_columns(size, stride, in, halves, low);
    else
        halve_rows(size, size > ORDER ? ORDER : 0, in, halves, low);
    for (size_t side = 0; side < 2; side++) {
        const vector pairs = lesser(low[side], (vector){low[side][2], low[side][3]});
        lowest[side] = pairs[0] < pairs[1] ? pairs[0] : pairs[1];
    }
}

const bernstein_kernels SIMD_TABLE(bernstein) = {halve};

#include "simd/filter.h"

#include "simd/vector.h"

#include <stdbool.h>

/* The last vector of a row overlaps the one before it, unless the row `is_short` of one vector. */
KERNEL void filter_vectors(size_t count, bool sloped, bool is_short, const taps by,
                           filter_block block, const double *in, double *values, double *slopes)
{
    for (size_t start = 0; start < block.columns; start += LANES) {
        const size_t j = is_short || start + LANES <= block.columns ? start : block.columns - LANES;
        for (size_t i = 0; i < block.rows; i++) {
            vector sums[2] = {{0}};
            UNROLL
            for (size_t t = 0; t < count; t++) {
                const double *from = in + i * block.in_pitch + j + by.offsets[t];
                const vector entry = is_short ? load_first(from, block.columns) : load_once(from);
                sums[0] += by.weights[t] * entry;
                sums[1] += by.slopes[t] * entry;
            }
            UNROLL
            for (size_t k = 0; k <= sloped; k++) {
                double *to = (k ? slopes : values) + i * block.out_pitch + j;
                if (is_short)
                    store_first(to, block.columns, sums[k]);
                else
                    AT(to) = sums[k];
            }
        }
    }
}

KERNEL void filter_by(size_t count, const taps *by, const filter_block *block, const double *in,
                      double *values, double *slopes)
{
    if (block->columns < LANES)
        filter_vectors(count, slopes, true, *by, *block, in, values, slopes);
    else if (slopes)
        filter_vectors(count, true, false, *by, *block, in, values, slopes);
    else
        filter_vectors(count, false, false, *by, *block, in, values, NULL);
}

static void apply(const taps *by, const filter_block *block, const double *in, double *values,
                  double *slopes)
{
    if (by->count == LATERAL_TAPS)
        filter_by(LATERAL_TAPS, by, block, in, values, slopes);
    else if (by->count == DEPTH_TAPS)
        filter_by(DEPTH_TAPS, by, block, in, values, slopes);
    else
        filter_by(1, by, block, in, values, slopes);
}

const filter_kernels SIMD_TABLE(filter) = {apply};

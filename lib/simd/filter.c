#include "simd/filter.h"

#include "simd/vector.h"

#include <stdbool.h>

/* The last vector of a row overlaps the one before it. */
KERNEL void filter_vectors(size_t count, bool sloped, const taps by, filter_block block,
                           const double *in, double *values, double *slopes)
{
    for (size_t start = 0; start < block.columns; start += LANES) {
        const size_t j = start + LANES <= block.columns ? start : block.columns - LANES;
        for (size_t i = 0; i < block.rows; i++) {
            vector value = {0}, slope = {0};
            UNROLL
            for (size_t t = 0; t < count; t++) {
                const vector entry = AT(in + i * block.in_pitch + j + by.offsets[t]);
                value += by.weights[t] * entry;
                slope += by.slopes[t] * entry;
            }
            AT(values + i * block.out_pitch + j) = value;
            if (sloped)
                AT(slopes + i * block.out_pitch + j) = slope;
        }
    }
}

static void filter_scalars(const taps *by, const double *weights, const filter_block *block,
                           const double *in, double *out)
{
    for (size_t i = 0; i < block->rows; i++)
        for (size_t j = 0; j < block->columns; j++) {
            double sum = 0;
            for (size_t t = 0; t < by->count; t++)
                sum += weights[t] * in[i * block->in_pitch + j + by->offsets[t]];
            out[i * block->out_pitch + j] = sum;
        }
}

KERNEL void filter_by(size_t count, const taps *by, const filter_block *block, const double *in,
                      double *values, double *slopes)
{
    if (slopes)
        filter_vectors(count, true, *by, *block, in, values, slopes);
    else
        filter_vectors(count, false, *by, *block, in, values, NULL);
}

static void apply(const taps *by, const filter_block *block, const double *in, double *values,
                  double *slopes)
{
    if (block->columns < LANES) {
        filter_scalars(by, by->weights, block, in, values);
        if (slopes)
            filter_scalars(by, by->slopes, block, in, slopes);
    } else if (by->count == LATERAL_TAPS) {
        filter_by(LATERAL_TAPS, by, block, in, values, slopes);
    } else if (by->count == DEPTH_TAPS) {
        filter_by(DEPTH_TAPS, by, block, in, values, slopes);
    } else {
        filter_by(1, by, block, in, values, slopes);
    }
}

const filter_kernels SIMD_TABLE(filter) = {apply};

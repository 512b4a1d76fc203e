#include "simd/waves.h"

#include "simd/vector.h"

#include <math.h>

/* Taylor's series of a quarter of the angle, which is within pi / 4, doubled twice: with the range
 * already reduced, that takes half the time of libmvec's sine and cosine. */
KERNEL void turn(size_t count, vector turns, double *cosines, double *sines)
{
    /* 1 / p! for the even and the odd p, from the highest down */
    static const double terms[][2] = {{1 / 87178291200., 1 / 1307674368000.},
                                      {1 / 479001600., 1 / 6227020800.},
                                      {1 / 3628800., 1 / 39916800.},
                                      {1 / 40320., 1 / 362880.},
                                      {1 / 720., 1 / 5040.},
                                      {1 / 24., 1 / 120.},
                                      {1 / 2., 1 / 6.},
                                      {1, 1}};
    const vector x = turns * M_PI_2, square = x * x;
    vector c = terms[0][0] - square * (1 / 20922789888000.), s = splat(terms[0][1]);
    UNROLL
    for (size_t p = 1; p < sizeof terms / sizeof *terms; p++) {
        c = terms[p][0] - square * c;
        s = terms[p][1] - square * s;
    }
    s *= x;
    const vector twice = s + s, half_sine = twice * c, half_cosine = 1 - twice * s;
    const vector doubled = half_sine + half_sine;
    store_padded(cosines, count, 1 - doubled * half_sine);
    store_padded(sines, count, doubled * half_cosine);
}

static void waves(size_t count, const double *times, double frequency, const double *shifts,
                  double shift, double *cosines, double *sines)
{
    const double rounder = 0x1.8p52; /* a sum with it has no fraction */
    for (size_t k = 0; k < count; k += LANES) {
        const vector time = load_padded(times + k, count - k);
        const vector phase = shift + (shifts ? load_padded(shifts + k, count - k) : splat(0));
        const vector whole = (frequency * time + phase + rounder) - rounder;
        store_padded(sines + k, count - k, (frequency * time - whole) + phase);
    }
    for (size_t k = 0; k < count; k += LANES)
        turn(count - k, load_padded(sines + k, count - k), cosines + k, sines + k);
}

enum { PAIRS = 2 * TAPS / LANES };

#define LOW_TWICE(lane) ((lane) / 2)
#define HIGH_TWICE(lane) ((LANES + (lane)) / 2)
#define IS_REAL ((LANE_NUMBERS & 1) == 0)

/* Each weight twice, for a real and an imaginary part. Returns the first one's offset in a grid. */
KERNEL size_t weights_at(const grid_window *window, double position, vector *weights)
{
    const int64_t node = (int64_t)position;
    const double s = position - (double)node - 0.5;
    UNROLL
    for (size_t v = 0; v < TAPS / LANES; v++) {
        vector w = AT(window->terms[TAP_TERMS - 1] + v * LANES);
#pragma GCC unroll 32
        for (size_t p = TAP_TERMS - 1; p > 0; p--)
            w = w * s + AT(window->terms[p - 1] + v * LANES);
        weights[2 * v] = __builtin_shufflevector(w, w, EACH_LANE(LOW_TWICE));
        weights[2 * v + 1] = __builtin_shufflevector(w, w, EACH_LANE(HIGH_TWICE));
    }
    return 2 * (size_t)(node + 1 - TAPS / 2);
}

static void spread(const grid_window *window, size_t count, const double *positions,
                   const double *real, const double *imaginary, double *grid)
{
    for (size_t k = 0; k < count; k++) {
        vector weights[PAIRS];
        double *nodes = grid + weights_at(window, positions[k], weights);
        const vector value = choose(IS_REAL, splat(real[k]), splat(imaginary[k]));
        UNROLL
        for (size_t v = 0; v < PAIRS; v++)
            AT(nodes + v * LANES) += weights[v] * value;
    }
}

static void gather(const grid_window *window, size_t count, const double *positions, size_t grids,
                   size_t stride, const double *grid, double *out)
{
    for (size_t k = 0; k < count; k++) {
        vector weights[PAIRS];
        const double *nodes = grid + weights_at(window, positions[k], weights);
        for (size_t g = 0; g < grids; g++, nodes += stride, out += 2) {
            vector sum = splat(0);
            UNROLL
            for (size_t v = 0; v < PAIRS; v++)
                sum += weights[v] * AT(nodes + v * LANES);
            double parts[2] = {sum[0], sum[1]};
            UNROLL
            for (size_t lane = 2; lane < LANES; lane++)
                parts[lane % 2] += sum[lane];
            out[0] = parts[0], out[1] = parts[1];
        }
    }
}

const wave_kernels SIMD_TABLE(waves) = {waves, spread, gather};

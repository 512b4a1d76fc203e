#include "simd/factors.h"

#include "simd/vector.h"

#include <float.h>
#include <math.h>

enum { HEIGHT = 6, VECTORS = 2 }; /* a tile of sums, with a row of b, fills the vector registers */
enum { FLOATS = 2 * LANES, WIDTH = VECTORS * FLOATS };

typedef float floats __attribute__((vector_size(4 * FLOATS), aligned(4), may_alias));

static void round_group(size_t count, const double *x, factor_group *out)
{
    double peak = 0;
    for (size_t k = 0; k < count; k++)
        peak = fabs(x[k]) > peak ? fabs(x[k]) : peak;
    *out = (factor_group){.scale = fmax(peak / INT16_MAX, DBL_MIN)};
    const double inverse = 1 / out->scale;
    for (size_t k = 0; k < count; k++)
        out->factors[k] = (int16_t)(x[k] * inverse + copysign(0.5, x[k]));
}

/* Some columns of the product, padded with zeros. */
typedef struct panel {
    size_t width;
    double scales[WIDTH];
    _Alignas(4 * FLOATS) float factors[GROUP_TERMS][WIDTH];
} panel;

static void pack(size_t width, const factor_group *b, double scale, panel *out)
{
    *out = (panel){.width = width};
    for (size_t j = 0; j < width; j++) {
        out->scales[j] = scale * b[j].scale;
        for (size_t k = 0; k < GROUP_TERMS; k++)
            out->factors[k][j] = b[j].factors[k];
    }
}

KERNEL void multiply_tile(size_t height, const factor_group *a, const float *weighted,
                          const panel *b, double *restrict c, size_t c_stride)
{
    floats sums[HEIGHT][VECTORS] = {{{0}}};
    for (size_t k = 0; k < GROUP_TERMS; k++) {
        UNROLL
        for (size_t i = 0; i < height; i++) {
            UNROLL
            for (size_t j = 0; j < VECTORS; j++)
                sums[i][j] +=
                    weighted[i * GROUP_TERMS + k] * *(const floats *)(b->factors[k] + j * FLOATS);
        }
    }
    UNROLL
    for (size_t i = 0; i < height; i++) {
        float row[WIDTH];
        UNROLL
        for (size_t j = 0; j < VECTORS; j++)
            *(floats *)(row + j * FLOATS) = sums[i][j];
        for (size_t j = 0; j < b->width; j++)
            c[i * c_stride + j] += a[i].scale * b->scales[j] * row[j];
    }
}

static void multiply(size_t rows, size_t columns, const factor_group *a, const factor_group *b,
                     const float *weights, double scale, float *restrict spare, double *c,
                     size_t c_stride)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < GROUP_TERMS; k++)
            spare[i * GROUP_TERMS + k] = weights[k] * (float)a[i].factors[k];
    for (size_t j = 0; j < columns; j += WIDTH) {
        panel part;
        pack(columns - j < WIDTH ? columns - j : WIDTH, b + j, scale, &part);
        size_t i = 0;
        for (; i + HEIGHT <= rows; i += HEIGHT)
            multiply_tile(HEIGHT, a + i, spare + i * GROUP_TERMS, &part, c + i * c_stride + j,
                          c_stride);
        for (; i < rows; i++)
            multiply_tile(1, a + i, spare + i * GROUP_TERMS, &part, c + i * c_stride + j, c_stride);
    }
}

const factor_kernels SIMD_TABLE(factors) = {round_group, multiply};

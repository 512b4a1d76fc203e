#include "simd/dense.h"

#include "simd/vector.h"

#include <math.h>

/* Enough independent accumulators to cover the latency of an addition. */
enum { CHAINS = 4, STRIDE = CHAINS * LANES };

/* Rows and vectors of a product that, with their operands, fill the 16 registers. */
enum { TILE_ROWS = 4, TILE_VECTORS = 3 };

/* The sum of x y, or of x alone when y is NULL. */
KERNEL double accumulate(size_t count, const double *x, const double *y)
{
    vector sums[CHAINS] = {{0}};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            sums[c] += AT(x + i + c * LANES) * (y ? AT(y + i + c * LANES) : splat(1));
    }
    for (; i + LANES <= count; i += LANES)
        sums[0] += AT(x + i) * (y ? AT(y + i) : splat(1));
    if (i < count)
        sums[1] += load_first(x + i, count - i) * (y ? load_first(y + i, count - i) : splat(1));
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double sum(size_t count, const double *x)
{
    return accumulate(count, x, NULL);
}

static double dot(size_t count, const double *x, const double *y)
{
    return y ? accumulate(count, x, y) : 0;
}

static double largest(size_t count, const double *x)
{
    /* A maximum can skip NaN, so a sum of x times zero carries it instead. */
    vector top[4] = {{0}}, zeros[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        UNROLL
        for (size_t c = 0; c < 4; c++) {
            const vector v = AT(x + i + c * LANES);
            top[c] = greater(top[c], size_of(v));
            zeros[c] += v * 0;
        }
    }
    for (; i < count; i += LANES) {
        const vector v = load_first(x + i, count - i);
        top[0] = greater(top[0], size_of(v));
        zeros[0] += v * 0;
    }
    return lane_max(greater(greater(top[0], top[1]), greater(top[2], top[3]))) +
           lane_sum((zeros[0] + zeros[1]) + (zeros[2] + zeros[3]));
}

static double least(size_t count, const double *x)
{
    vector low[2] = {splat(INFINITY), splat(INFINITY)};
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        low[0] = lesser(low[0], AT(x + i));
        low[1] = lesser(low[1], AT(x + i + LANES));
    }
    double result = -lane_max(-lesser(low[0], low[1]));
    for (; i < count; i++)
        result = x[i] < result ? x[i] : result;
    return result;
}

static void add_scaled(size_t count, double scale, const double *x, double *y)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        AT(y + i) += scale * AT(x + i);
    for (; i < count; i++)
        y[i] += scale * x[i];
}

typedef struct product {
    size_t inner, a_stride, b_stride, c_stride;
    const double *a, *b;
    double *c;
} product;

/* `height` rows by `width` vectors of the product, held in registers. The last vector starts `last`
 * columns after the first, so it may overlap the one before it. It has `lanes` columns. */
KERNEL void multiply_tile(const product *p, size_t row, size_t column, size_t height, size_t width,
                          ptrdiff_t last, size_t lanes)
{
    vector c[TILE_ROWS][TILE_VECTORS] = {{{0}}};
    const double *a = p->a + row * p->a_stride, *b = p->b + column;
    for (size_t k = 0; k < p->inner; k++, b += p->b_stride) {
        UNROLL
        for (size_t i = 0; i < height; i++) {
            UNROLL
            for (size_t j = 0; j < width; j++)
                c[i][j] += a[i * p->a_stride + k] *
                           (lanes < LANES ? load_first(b, lanes)
                                          : AT(j + 1 < width ? b + j * LANES : b + last));
        }
    }
    UNROLL
    for (size_t i = 0; i < height; i++) {
        double *out = p->c + (row + i) * p->c_stride + column;
        if (lanes < LANES) {
            store_first(out, lanes, c[i][0]);
            continue;
        }
        UNROLL
        for (size_t j = 0; j < width; j++)
            AT(j + 1 < width ? out + j * LANES : out + last) = c[i][j];
    }
}

KERNEL void multiply_rows(const product *p, size_t row, size_t height, size_t columns)
{
    size_t column = 0;
    for (; column + TILE_VECTORS * LANES <= columns; column += TILE_VECTORS * LANES)
        multiply_tile(p, row, column, height, TILE_VECTORS, (TILE_VECTORS - 1) * LANES, LANES);
    const ptrdiff_t last = (ptrdiff_t)(columns - column) - LANES;
    if (column == columns)
        return;
    if (columns < LANES)
        multiply_tile(p, row, 0, height, 1, 0, columns);
    else if (last <= 0)
        multiply_tile(p, row, column, height, 1, last, LANES);
    else if (last <= LANES)
        multiply_tile(p, row, column, height, 2, last, LANES);
    else
        multiply_tile(p, row, column, height, TILE_VECTORS, last, LANES);
}

static void multiply(size_t rows, size_t columns, size_t inner, const double *a, size_t a_stride,
                     const double *b, size_t b_stride, double *c, size_t c_stride)
{
    const product p = {inner, a_stride, b_stride, c_stride, a, b, c};
    size_t row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        multiply_rows(&p, row, TILE_ROWS, columns);
    for (; row + 2 <= rows; row += 2)
        multiply_rows(&p, row, 2, columns);
    if (row < rows)
        multiply_rows(&p, row, 1, columns);
}

static size_t dips(size_t count, double sign, const double *above, const double *line,
                   const double *below, uint32_t *indices)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        for (; i > 0 && i + LANES < count; i += LANES) {
            const vector around = lesser(lesser(sign * AT(line + i - 1), sign * AT(line + i + 1)),
                                         lesser(sign * AT(above + i), sign * AT(below + i)));
            for (unsigned low = lanes_of(sign * AT(line + i) <= around); low; low &= low - 1)
                indices[found++] = (uint32_t)i + (uint32_t)__builtin_ctz(low);
        }
        const double own = sign * line[i];
        indices[found] = (uint32_t)i;
        found += own <= sign * above[i] && own <= sign * below[i] &&
                 own <= sign * line[i ? i - 1 : i] && own <= sign * line[i + 1 < count ? i + 1 : i];
    }
    return found;
}

const dense_kernels SIMD_TABLE(dense) = {sum, dot, largest, least, add_scaled, multiply, dips};

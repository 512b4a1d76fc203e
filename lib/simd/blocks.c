#include "simd/blocks.h"

#include "simd/vector.h"

#include <math.h>
#include <stdbool.h>

NEEDS_LEAST_LANES;

/* As shares of its diagonal entry: a pivot that is rounding, and one that no rounding explains. */
#define VANISHING_PIVOT 1e-14
#define NEGATIVE_PIVOT (-1e-10)

enum { SPLINE_TERMS = 9 }; /* that meet at a pixel, for a quadratic spline on an image */

/* work[row] -= L[row][k] L[j][k]' for the blocks of column k from row j's, at `first`, down. */
KERNEL void subtract_column(const block_factor *l, size_t q, size_t h, size_t first, size_t end,
                            double *restrict work)
{
    const double *restrict pivot = l->values + first * q * h;
    const double *restrict block = pivot;
    for (size_t e = first; e < end; e++, block += q * h) {
        double *target = work + l->rows[e] * q * h;
        for (size_t a = 0; a < h; a += LANES) {
            UNROLL
            for (size_t b = 0; b < q; b++) {
                vector sum = AT(target + b * h + a);
                UNROLL
                for (size_t t = 0; t < q; t++)
                    sum -= AT(block + t * h + a) * pivot[t * h + b];
                AT(target + b * h + a) = sum;
            }
        }
    }
}

/* On entry, row b of `diagonal`'s first column holds the matrix's own diagonal entry b. */
KERNEL size_t factor_diagonal(size_t q, size_t h, double *block, double *diagonal)
{
    size_t negative = 0;
    for (size_t b = 0; b < q; b++) {
        double *column = block + b * h;
        for (size_t t = 0; t < b; t++)
            for (size_t a = b; a < q; a++)
                column[a] -= block[t * h + a] * block[t * h + b];
        negative += column[b] < NEGATIVE_PIVOT * diagonal[b];
        column[b] = column[b] > VANISHING_PIVOT * diagonal[b] ? 1 / sqrt(column[b]) : 0;
        for (size_t a = b + 1; a < q; a++)
            column[a] *= column[b];
    }
    for (size_t e = 0; e < q * h; e++) {
        diagonal[e] = e % h >= e / h ? block[e] : 0;
        block[e] = 0;
    }
    return negative;
}

KERNEL size_t eliminate_sized(size_t q, const block_factor *l, size_t j, double *work)
{
    const size_t h = whole_vectors(q);
    double *diagonal = l->values + l->starts[j] * q * h;
    for (size_t b = 0; b < q; b++)
        diagonal[b] = work[(j * q + b) * h + b];
    for (size_t e = l->row_starts[j]; e < l->row_starts[j + 1]; e++) {
        const size_t k = l->columns[e];
        subtract_column(l, q, h, l->starts[k] + l->places[e], l->starts[k + 1], work);
    }
    const size_t negative = factor_diagonal(q, h, work + j * q * h, diagonal);
    for (size_t e = l->starts[j] + 1; e < l->starts[j + 1]; e++) {
        double *source = work + l->rows[e] * q * h, *block = l->values + e * q * h;
        for (size_t a = 0; a < h; a += LANES) {
            UNROLL
            for (size_t b = 0; b < q; b++) {
                vector sum = AT(source + b * h + a);
                UNROLL
                for (size_t t = 0; t < b; t++)
                    sum -= AT(block + t * h + a) * diagonal[t * h + b];
                AT(block + b * h + a) = sum * diagonal[b * h + b];
                AT(source + b * h + a) = splat(0);
            }
        }
    }
    return negative;
}

KERNEL void solve_forward(const block_factor *l, size_t q, size_t h, size_t j, double *x)
{
    const double *block = l->values + l->starts[j] * q * h;
    double *own = x + j * h;
    for (size_t b = 0; b < q; b++) {
        for (size_t t = 0; t < b; t++)
            own[b] -= block[t * h + b] * own[t];
        own[b] *= block[b * h + b];
    }
    for (size_t e = l->starts[j] + 1; e < l->starts[j + 1]; e++) {
        block += q * h;
        for (size_t a = 0; a < h; a += LANES) {
            vector sum = AT(x + l->rows[e] * h + a);
            UNROLL
            for (size_t t = 0; t < q; t++)
                sum -= AT(block + t * h + a) * own[t];
            AT(x + l->rows[e] * h + a) = sum;
        }
    }
}

KERNEL void solve_backward(const block_factor *l, size_t q, size_t h, size_t j, double *x)
{
    const double *diagonal = l->values + l->starts[j] * q * h;
    double *own = x + j * h;
    for (size_t group = 0; group < q; group += LANES) {
        const size_t size = q - group < LANES ? q - group : LANES;
        vector sums[LANES] = {{0}};
        for (size_t e = l->starts[j] + 1; e < l->starts[j + 1]; e++)
            for (size_t a = 0; a < h; a += LANES) {
                UNROLL
                for (size_t b = 0; b < size; b++)
                    sums[b] +=
                        AT(l->values + (e * q + group + b) * h + a) * AT(x + l->rows[e] * h + a);
            }
        for (size_t b = 0; b < size; b++)
            own[group + b] -= lane_sum(sums[b]);
    }
    for (size_t b = q; b-- > 0;) {
        for (size_t a = b + 1; a < q; a++)
            own[b] -= diagonal[b * h + a] * own[a];
        own[b] *= diagonal[b * h + b];
    }
}

KERNEL void solve_sized(size_t q, const block_factor *l, double *x)
{
    for (size_t j = 0; j < l->nodes; j++)
        solve_forward(l, q, whole_vectors(q), j, x);
    for (size_t j = l->nodes; j-- > 0;)
        solve_backward(l, q, whole_vectors(q), j, x);
}

static size_t eliminate(const block_factor *factor, size_t j, double *work)
{
    const block_factor l = *factor; /* a copy, which stores through `work` cannot alias */
    return WITH_WIDTH(eliminate_sized, l.width, &l, j, work);
}

static void solve(const block_factor *factor, double *x)
{
    const block_factor l = *factor;
    WITH_WIDTH(solve_sized, l.width, &l, x);
}

typedef struct coupled_rows {
    size_t count, width, stride;
    const double *rows, *weights;
    const uint32_t *places;
} coupled_rows;

/* `lanes` entries of each row against `group` terms, whose sums stay in registers. */
KERNEL void couple_group(const coupled_rows *c, size_t lanes, size_t group, const double *values,
                         const uint32_t *columns, double *sums)
{
    const size_t padded = whole_vectors(c->width);
    vector totals[SPLINE_TERMS] = {{0}};
    for (size_t e = 0; e < c->count; e++) {
        const double *r = c->rows + e * c->width, *own = values + c->places[e];
        /* A whole vector reaches into the next row, whose lanes end in the padding of `sums`. */
        const bool whole = lanes >= LANES || (e + 1 < c->count && lanes > 1);
        const vector row =
            c->weights[e] *
            (whole ? AT(r) : (vector){r[0], lanes > 1 ? r[1] : 0, lanes > 2 ? r[2] : 0});
        UNROLL
        for (size_t t = 0; t < group; t++)
            totals[t] += own[t * c->stride] * row;
    }
    UNROLL
    for (size_t t = 0; t < group; t++)
        AT(sums + columns[t] * padded) += totals[t];
}

static void couple(size_t width, size_t count, const double *rows, const double *weights,
                   const uint32_t *places, size_t terms, const double *values, size_t stride,
                   const uint32_t *columns, double *sums)
{
    for (size_t a = 0; a < width; a += LANES) {
        const coupled_rows c = {count, width, stride, rows + a, weights, places};
        size_t t = 0;
        for (; t + SPLINE_TERMS <= terms; t += SPLINE_TERMS)
            couple_group(&c, width - a, SPLINE_TERMS, values + t * stride, columns + t, sums + a);
        for (; t < terms; t++)
            couple_group(&c, width - a, 1, values + t * stride, columns + t, sums + a);
    }
}

const block_kernels SIMD_TABLE(blocks) = {eliminate, solve, couple};

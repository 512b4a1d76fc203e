#include "simd/window.h"

#include "simd/vector.h"

#include <stdbool.h>

KERNEL size_t corner_of(const band *bands, size_t i, pitches pitch)
{
    return (bands[0].stride ? bands[0].starts[i] * pitch.plane : 0) +
           (bands[1].stride ? bands[1].starts[i] * pitch.row : 0) + bands[2].starts[i];
}

KERNEL void spread_tile(size_t n, double mass, size_t height, const double *y, const double *x,
                        size_t pitch, double *array)
{
    vector scaled[TILE];
    UNROLL
    for (size_t v = 0; v < n; v++)
        scaled[v] = mass * AT(x + v * LANES);
    for (size_t row = 0; row < height; row++, array += pitch) {
        const double weight = y[row];
        UNROLL
        for (size_t v = 0; v < n; v++)
            AT(array + v * LANES) += weight * scaled[v];
    }
}

static void spread(const band *bands, size_t count, const double *masses, pitches pitch,
                   double *array)
{
    const band b[AXES] = {bands[0], bands[1], bands[2]};
    const size_t height = b[1].width, width = b[2].width, whole = width / LANES * LANES;
    for (size_t i = 0; i < count; i++) {
        const double *y = b[1].rows[0] + i * b[1].stride, *x = b[2].rows[0] + i * b[2].stride;
        double *plane = array + corner_of(b, i, pitch);
        for (size_t z = 0; z < b[0].width; z++) {
            const double mass = masses[i] * b[0].rows[0][i * b[0].stride + z];
            double *box = plane + z * pitch.plane;
            for (size_t k = 0; k < whole; k += TILE * LANES)
                WITH_TILE((whole - k) / LANES,
                          spread_tile(n, mass, height, y, x + k, pitch.row, box + k))
            for (size_t k = whole; k < width; k++)
                for (size_t row = 0; row < height; row++)
                    box[row * pitch.row + k] += y[row] * (mass * x[k]);
        }
    }
}

/* The lengths of a box, and the rows that weigh it along each axis. */
typedef struct box_weights {
    size_t lengths[AXES];
    const double *rows[AXES][PRODUCTS];
} box_weights;

/* Whether row a of one axis and row b of another, out of `kinds`, make a wanted derivative. */
KERNEL bool wanted(size_t kinds, size_t a, size_t b)
{
    return kinds == PRODUCTS ? !(a & b) : a + b < kinds;
}

/* Adds `n` vectors of columns from `k` on to the sums; the last may be cut short by the box. */
KERNEL void contract_tile(size_t n, size_t kinds, const box_weights *w, size_t k, size_t pitch,
                          const double *array, vector sums[PRODUCTS][PRODUCTS])
{
    const size_t rest = w->lengths[2] - k - (n - 1) * LANES;
    vector columns[PRODUCTS][TILE];
    UNROLL
    for (size_t a = 0; a < kinds; a++) {
        UNROLL
        for (size_t v = 0; v < n; v++)
            columns[a][v] = splat(0);
    }
    for (size_t row = 0; row < w->lengths[1]; row++) {
        const double *entries = array + row * pitch + k;
        UNROLL
        for (size_t v = 0; v < n; v++) {
            const vector g =
                v + 1 < n ? load_once(entries + v * LANES) : load_first(entries + v * LANES, rest);
            UNROLL
            for (size_t a = 0; a < kinds; a++)
                columns[a][v] += w->rows[1][a][row] * g;
        }
    }
    UNROLL
    for (size_t b = 0; b < kinds; b++) {
        UNROLL
        for (size_t a = 0; a < kinds; a++) {
            UNROLL
            for (size_t v = 0; v < n; v++)
                if (wanted(kinds, a, b))
                    sums[a][b] += columns[a][v] * load_padded(w->rows[2][b] + k + v * LANES,
                                                              v + 1 < n ? LANES : rest);
        }
    }
}

KERNEL void contract_plane(size_t kinds, const box_weights *w, size_t pitch, const double *array,
                           double out[PRODUCTS][PRODUCTS])
{
    const size_t widest = kinds <= 2 ? TILE : TILE / 2, length = w->lengths[2];
    vector sums[PRODUCTS][PRODUCTS];
    UNROLL
    for (size_t i = 0; i < kinds * kinds; i++)
        sums[i / kinds][i % kinds] = splat(0);
    for (size_t k = 0; k < length; k += widest * LANES) {
        const size_t left = (length - k + LANES - 1) / LANES;
        WITH_TILE(left < widest ? left : widest,
                  if (n <= widest) contract_tile(n, kinds, w, k, pitch, array, sums))
    }
    UNROLL
    for (size_t i = 0; i < kinds * kinds; i++)
        if (wanted(kinds, i / kinds, i % kinds))
            out[i / kinds][i % kinds] = lane_sum(sums[i / kinds][i % kinds]);
}

KERNEL void contract(size_t kinds, size_t dimension, const box_weights *w, pitches pitch,
                     const double *array, contraction out)
{
    for (size_t z = 0; z < w->lengths[0]; z++) {
        double plane[PRODUCTS][PRODUCTS];
        contract_plane(kinds, w, pitch.row, array + z * pitch.plane,
                       dimension < AXES ? out[0] : plane);
        for (size_t c = 0; dimension == AXES && c < kinds; c++) {
            UNROLL
            for (size_t i = 0; i < kinds * kinds; i++) {
                const size_t a = i / kinds, b = i % kinds;
                if (wanted(kinds, a, b))
                    out[c][a][b] = (z ? out[c][a][b] : 0) + w->rows[0][c][z] * plane[a][b];
            }
        }
    }
}

/* On a line the box is one row, and a contraction is a dot product. */
KERNEL void contract_line(size_t orders, const box_weights *w, const double *array, contraction out)
{
    const size_t length = w->lengths[2];
    vector sums[2][ORDERS] = {{{0}}};
    size_t k = 0;
    for (; k + 2 * LANES <= length; k += 2 * LANES) {
        UNROLL
        for (size_t i = 0; i < 2 * orders; i++)
            sums[i % 2][i / 2] +=
                AT(array + k + i % 2 * LANES) * AT(w->rows[2][i / 2] + k + i % 2 * LANES);
    }
    for (; k < length; k += LANES) {
        UNROLL
        for (size_t n = 0; n < orders; n++)
            sums[0][n] +=
                load_first(array + k, length - k) * load_padded(w->rows[2][n] + k, length - k);
    }
    UNROLL
    for (size_t n = 0; n < orders; n++)
        out[0][0][n] = lane_sum(sums[0][n] + sums[1][n]);
}

KERNEL void gather_orders(size_t orders, const band *b, size_t dimension, size_t count,
                          pitches pitch, const double *array, double *const *out)
{
    box_weights w = {.lengths = {b[0].width, b[1].width, b[2].width}};
    contraction sums = {{{0}}};
    for (size_t i = 0; i < count; i++) {
        UNROLL
        for (size_t k = 0; k < AXES * orders; k++)
            w.rows[k / orders][k % orders] =
                b[k / orders].rows[k % orders] + i * b[k / orders].stride;
        if (dimension == 1)
            contract_line(orders, &w, array + b[2].starts[i], sums);
        else
            contract(orders, dimension, &w, pitch, array + corner_of(b, i, pitch), sums);
        if (out[0])
            out[0][i] = sums[0][0][0];
        for (size_t c = 0, p = AXES - dimension; orders > 1 && c < dimension; c++, p++) {
            if (out[1])
                out[1][i * dimension + c] = sums[p == 0][p == 1][p == 2];
            for (size_t e = 0, q = AXES - dimension; orders > 2 && e < dimension; e++, q++)
                out[2][(i * dimension + c) * dimension + e] =
                    sums[(p == 0) + (q == 0)][(p == 1) + (q == 1)][(p == 2) + (q == 2)];
        }
    }
}

static void gather(const band *bands, size_t dimension, size_t orders, size_t count, pitches pitch,
                   const double *array, double *const *out)
{
    if (orders == 1)
        gather_orders(1, bands, dimension, count, pitch, array, out);
    else if (orders == 2)
        gather_orders(2, bands, dimension, count, pitch, array, out);
    else
        gather_orders(ORDERS, bands, dimension, count, pitch, array, out);
}

/* The PRODUCTS of two cuts at up to LANES entries from `k` on. */
KERNEL void multiply_cuts(const cut *a, const cut *b, size_t k, size_t length, vector *products)
{
    const vector left[2] = {load_first(a->value + k, length - k),
                            load_first(a->slope + k, length - k)};
    const vector right[2] = {load_first(b->value + k, length - k),
                             load_first(b->slope + k, length - k)};
    UNROLL
    for (size_t p = 0; p < PRODUCTS; p++)
        products[p] = left[p / 2] * right[p % 2];
}

static void overlap(const band *windows, const band *weighted, size_t period, size_t pair_count,
                    const size_t *pairs, double *out)
{
    const band w = *windows;
    for (size_t p = 0; p < pair_count; p++) {
        const size_t i = pairs[2 * p], j = pairs[2 * p + 1];
        const ptrdiff_t shift = shift_between(w.starts[i], w.starts[j], period);
        const size_t apart = (size_t)(shift < 0 ? -shift : shift);
        vector sums[PRODUCTS] = {{0}}, products[PRODUCTS];
        if (apart < w.width) {
            const size_t from_i = i * w.stride + (shift > 0 ? apart : 0);
            const size_t from_j = j * w.stride + (shift > 0 ? 0 : apart);
            const cut a = {.value = w.rows[0] + from_i, .slope = w.rows[1] + from_i};
            const cut b = {.value = weighted->rows[0] + from_j,
                           .slope = weighted->rows[1] + from_j};
            for (size_t k = 0; k < w.width - apart; k += LANES) {
                multiply_cuts(&a, &b, k, w.width - apart, products);
                UNROLL
                for (size_t c = 0; c < PRODUCTS; c++)
                    sums[c] += products[c];
            }
        }
        UNROLL
        for (size_t c = 0; c < PRODUCTS; c++)
            out[p * PRODUCTS + c] = lane_sum(sums[c]);
    }
}

static void weigh(const cut *a, const cut *b, size_t dimension, pitches pitch, const double *array,
                  double *scratch, contraction out)
{
    box_weights w;
    for (size_t p = 0; p < AXES; p++) {
        const size_t length = a[p].end - a[p].first, stride = whole_vectors(length);
        w.lengths[p] = length;
        for (size_t k = 0; k < length; k += LANES) {
            vector products[PRODUCTS];
            multiply_cuts(a + p, b + p, k, length, products);
            UNROLL
            for (size_t c = 0; c < PRODUCTS; c++)
                store_padded(scratch + c * stride + k, length - k, products[c]);
        }
        UNROLL
        for (size_t c = 0; c < PRODUCTS; c++, scratch += stride)
            w.rows[p][c] = scratch;
    }
    const size_t corner = a[0].first * pitch.plane + a[1].first * pitch.row + a[2].first;
    contract(PRODUCTS, dimension, &w, pitch, array + corner, out);
}

const window_kernels SIMD_TABLE(window) = {spread, gather, overlap, weigh};

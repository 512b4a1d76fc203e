#include "linalg/product.h"

#include "base/arithmetic.h"
#include "simd/vector.h"

enum {
    HEIGHT = 4, /* a tile of c, with a row of b, fills the 16 vector registers */
    VECTORS = 3,
    WIDTH = VECTORS * LANES,
    DEPTH = 192, /* a panel of b stays in the first cache */
    BAND = 192   /* and so many rows of a in the second */
};

/* A copy of `depth` rows and `width` columns of b, padded with zeros. */
typedef struct panel {
    size_t row, column, depth, width;
    _Alignas(8 * LANES) double entries[DEPTH][WIDTH];
} panel;

static void pack(const strided *b, panel *out)
{
    const double *from = b->at + out->row * b->down + out->column * b->across;
    for (size_t k = 0; k < out->depth; k++, from += b->down) {
        UNROLL
        for (size_t j = 0; j < WIDTH; j++)
            out->entries[k][j] = j < out->width ? from[j * b->across] : 0;
    }
}

KERNEL void store(const vector sums[VECTORS], double scale, double keep, size_t width, double *c)
{
    UNROLL
    for (size_t j = 0; j < VECTORS; j++, c += LANES) {
        const vector term = scale * sums[j];
        if ((j + 1) * LANES <= width && keep == 0)
            AT(c) = term;
        else if ((j + 1) * LANES <= width)
            AT(c) = term + keep * AT(c);
        else
            for (size_t lane = 0; j * LANES + lane < width; lane++)
                c[lane] = keep == 0 ? term[lane] : term[lane] + keep * c[lane];
    }
}

KERNEL void multiply_tile(const matrix_product *p, const panel *b, size_t row, size_t height)
{
    vector sums[HEIGHT][VECTORS] = {{{0}}};
    const double *a = p->a.at + row * p->a.down + b->row * p->a.across;
    for (size_t k = 0; k < b->depth; k++, a += p->a.across) {
        UNROLL
        for (size_t i = 0; i < height; i++) {
            UNROLL
            for (size_t j = 0; j < VECTORS; j++)
                sums[i][j] += a[i * p->a.down] * AT(b->entries[k] + j * LANES);
        }
    }
    UNROLL
    for (size_t i = 0; i < height; i++)
        store(sums[i], p->scale, b->row ? 1 : p->keep,
              p->is_lower ? MIN(b->width, row + i + 1 - b->column) : b->width,
              p->c + (row + i) * p->c_stride + b->column);
}

static void multiply_band(const matrix_product *p, panel *b, size_t first, size_t end)
{
    const size_t columns = p->is_lower ? end : p->columns;
    for (b->column = 0; b->column < columns; b->column += WIDTH) {
        b->width = MIN(WIDTH, columns - b->column);
        pack(&p->b, b);
        size_t row = p->is_lower ? MAX(first, b->column) : first;
        for (; row + HEIGHT <= end; row += HEIGHT)
            multiply_tile(p, b, row, HEIGHT);
        for (; row < end; row++)
            multiply_tile(p, b, row, 1);
    }
}

static void multiply(const matrix_product *given)
{
    const matrix_product p = *given; /* which no store to c can change */
    panel b;
    for (b.row = 0; b.row < MAX(p.inner, 1); b.row += DEPTH) {
        b.depth = MIN(DEPTH, p.inner - b.row);
        for (size_t first = 0; first < p.rows; first += BAND)
            multiply_band(&p, &b, first, MIN(first + BAND, p.rows));
    }
}

const product_kernels SIMD_TABLE(product) = {multiply};

/* Takahashi's recurrence, from the last column to the first. With Y = L(below, j) / L(j, j),
 *     Z(below, j) = -Z(below, below) Y,    Z(j, j) = (L(j, j) L(j, j)')^-1 - Y' Z(below, j).
 * Z replaces L, in the same layout: entry (a, b) of a block is at b * height + a. */
#include "linalg/inverse.h"

/* x = x / L for a diagonal block L, which holds the reciprocals of its own diagonal. */
SIZED void divide(size_t q, size_t h, const double *diagonal, double *x)
{
    for (size_t b = q; b-- > 0;)
        for (size_t a = 0; a < h; a++) {
            for (size_t t = b + 1; t < q; t++)
                x[b * h + a] -= x[t * h + a] * diagonal[b * h + t];
            x[b * h + a] *= diagonal[b * h + b];
        }
}

/* out += sign op(z) y */
SIZED void add_product(size_t q, size_t h, double sign, bool transposed, const double *restrict z,
                       const double *restrict y, double *restrict out)
{
    for (size_t b = 0; b < q; b++)
        for (size_t t = 0; t < q; t++)
            for (size_t a = 0; a < (transposed ? q : h); a++)
                out[b * h + a] += sign * y[b * h + t] * (transposed ? z[a * h + t] : z[t * h + a]);
}

SIZED void invert_column(size_t q, const block_factor *l, size_t j, double *y)
{
    const size_t h = whole_vectors(q), area = q * h;
    const size_t first = l->starts[j], count = l->starts[j + 1] - first;
    const uint32_t *rows = l->rows + first;
    double *z = l->values + first * area;
    COPY(y, z, count * area);
    for (size_t e = 0; e < area; e++)
        y[e] = e % h == e / h;
    for (size_t n = 0; n < count; n++)
        divide(q, h, z, y + n * area);
    ZERO(z, count * area);
    for (size_t k = 1; k < count; k++)
        for (size_t i = k, e = l->starts[rows[k]]; i < count; i++) {
            while (l->rows[e] != rows[i]) /* elimination has made these rows a clique */
                e++;
            add_product(q, h, -1, false, l->values + e * area, y + k * area, z + i * area);
            if (i > k)
                add_product(q, h, -1, true, l->values + e * area, y + i * area, z + k * area);
        }
    for (size_t n = 0; n < count; n++)
        add_product(q, h, n ? -1 : 1, true, y + n * area, (n ? z : y) + n * area, z);
}

cpgd_status cpgd__inverse_diagonal(arena *scratch, cholesky *factor, double *out)
{
    const block_factor *l = &factor->l;
    const size_t q = l->width, h = l->height;
    SCRATCH(scratch, double, y, l->nodes * q * h);
    ZERO(y, l->nodes * q);
    if (factor->dense)
        memset(factor->stale, true, l->nodes);
    factor->dense = NULL;
    TRY(cpgd__cholesky_apply(factor, y));
    for (size_t j = l->nodes; j-- > 0;) {
        TRY(cpgd__cholesky_pace(factor, j));
        WITH_WIDTH(invert_column, q, l, j, y);
        for (size_t b = 0; b < q; b++)
            COPY(out + (factor->order[j] * q + b) * q, l->values + (l->starts[j] * q + b) * h, q);
    }
    return CPGD_OK;
}

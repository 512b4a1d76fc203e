/* BLAS is called by its cblas_ names, which a host that links GSL before us binds to GSL's slow
 * CBLAS. That would cost a solve dearly in the three products, so these go by their Fortran names
 * where BLAS has them. Reference BLAS exits the process on a zero stride, so none reaches it. */
#include "linalg/blas.h"

#include "linalg/fortran.h"
#include "linalg/openblas.h"
#include "linalg/pieces.h"
#include "linalg/product.h"
#include "simd/dense.h"

#include <gsl/gsl_cblas.h> /* the standard declarations, under a name that every system has */
#include <math.h>

enum { STRETCH = 128 };

#ifndef CPGD_HAVE_FORTRAN_BLAS
static enum CBLAS_TRANSPOSE transpose(orientation of_a)
{
    return of_a == TRANSPOSED ? CblasTrans : CblasNoTrans;
}
#endif

static void call_gemm(orientation of_a, orientation of_b, int rows, int columns, int inner,
                      double scale, const double *a, int a_stride, const double *b, int b_stride,
                      double keep, double *c, int c_stride)
{
    const blas_call call = cpgd__begin_blas();
#ifdef CPGD_HAVE_FORTRAN_BLAS
    dgemm_(of_b == TRANSPOSED ? "T" : "N", of_a == TRANSPOSED ? "T" : "N", &columns, &rows, &inner,
           &scale, b, &b_stride, a, &a_stride, &keep, c, &c_stride, 1, 1);
#else
    cblas_dgemm(CblasRowMajor, transpose(of_a), transpose(of_b), rows, columns, inner, scale, a,
                a_stride, b, b_stride, keep, c, c_stride);
#endif
    cpgd__end_blas(call);
}

/* y += op(a) x */
static void call_gemv(orientation of_a, int rows, int columns, const double *a, int stride,
                      const double *x, double *y)
{
    const blas_call call = cpgd__begin_blas();
#ifdef CPGD_HAVE_FORTRAN_BLAS
    const double one = 1;
    dgemv_(of_a == TRANSPOSED ? "N" : "T", &columns, &rows, &one, a, &stride, x, SIZE(1), &one, y,
           SIZE(1), 1);
#else
    cblas_dgemv(CblasRowMajor, transpose(of_a), rows, columns, 1, a, stride, x, 1, 1, y, 1);
#endif
    cpgd__end_blas(call);
}

/* Adds scale a a' to the lower triangle of c. */
static void call_syrk(int rows, int columns, double scale, const double *a, int a_stride, double *c,
                      int c_stride)
{
    const blas_call call = cpgd__begin_blas();
#ifdef CPGD_HAVE_FORTRAN_BLAS
    dsyrk_("U", "T", &rows, &columns, &scale, a, &a_stride, &(const double){1}, c, &c_stride, 1, 1);
#else
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, rows, columns, scale, a, a_stride, 1, c,
                c_stride);
#endif
    cpgd__end_blas(call);
}

/* The rows, columns and inner length of a piece of a product. */
typedef struct piece {
    size_t rows, columns, inner;
} piece;

/* Shortens the longest side until the piece is small enough, since a cube is packed least often. */
static piece piece_of(size_t rows, size_t columns, size_t inner)
{
    piece p = {rows, columns, MAX(inner, 1)};
    while ((double)p.rows * (double)p.columns * (double)p.inner > GEMM_PIECE &&
           cpgd__openblas_has_threads()) {
        size_t *side = p.rows > p.columns ? &p.rows : &p.columns;
        side = p.inner > *side ? &p.inner : side;
        *side = half_of(*side);
    }
    return p;
}

static strided oriented(orientation of_a, const double *a, size_t stride)
{
    return of_a == TRANSPOSED ? (strided){a, 1, stride} : (strided){a, stride, 1};
}

static const double *entry(strided a, size_t row, size_t column)
{
    return a.at + row * a.down + column * a.across;
}

void cpgd__scaled_gemm(orientation of_a, orientation of_b, size_t rows, size_t columns,
                       size_t inner, double scale, const double *a, size_t a_stride,
                       const double *b, size_t b_stride, double keep, double *c, size_t c_stride)
{
    const strided left = oriented(of_a, a, a_stride), right = oriented(of_b, b, b_stride);
    if (cpgd__openblas_is_serial()) {
        PRODUCT->multiply(
            &(matrix_product){rows, columns, inner, scale, keep, left, right, c, c_stride, false});
        return;
    }
    const piece p = piece_of(rows, columns, inner);
    for (size_t i = 0; i < rows; i += p.rows)
        for (size_t k = 0; k < MAX(inner, 1); k += p.inner)
            for (size_t j = 0; j < columns; j += p.columns)
                call_gemm(of_a, of_b, (int)MIN(p.rows, rows - i), (int)MIN(p.columns, columns - j),
                          (int)MIN(p.inner, inner - k), scale, entry(left, i, k),
                          (int)MAX(a_stride, 1), entry(right, k, j), (int)MAX(b_stride, 1),
                          k ? 1 : keep, c + i * c_stride + j, (int)c_stride);
}

void cpgd__gemm(orientation of_a, orientation of_b, size_t rows, size_t columns, size_t inner,
                const double *a, size_t a_stride, const double *b, size_t b_stride, double keep,
                double *c, size_t c_stride)
{
    cpgd__scaled_gemm(of_a, of_b, rows, columns, inner, 1, a, a_stride, b, b_stride, keep, c,
                      c_stride);
}

void cpgd__gemv(orientation of_a, size_t rows, size_t columns, const double *a, const double *x,
                double keep, double *y)
{
    const bool is_turned = of_a == TRANSPOSED;
    /* OpenBLAS scales y by a zero `keep` instead of clearing it, which would let NaN through. */
    if (keep == 0)
        ZERO(y, is_turned ? columns : rows);
    if (cpgd__openblas_is_serial()) {
        for (size_t i = 0; i < rows; i++)
            if (is_turned)
                DENSE->add_scaled(columns, x[i], a + i * columns, y);
            else
                y[i] += DENSE->dot(columns, a + i * columns, x);
        return;
    }
    size_t height = rows, width = columns;
    if (rows * columns > GEMV_PIECE && cpgd__openblas_has_threads()) {
        width = MIN(columns, GEMV_PIECE / BLOCK / BLOCK * BLOCK);
        height = GEMV_PIECE / width / BLOCK * BLOCK;
    }
    for (size_t i = 0; i < rows; i += height)
        for (size_t j = 0; j < columns; j += width) {
            const size_t from = is_turned ? i : j, to = is_turned ? j : i;
            call_gemv(of_a, (int)MIN(height, rows - i), (int)MIN(width, columns - j),
                      a + i * columns + j, (int)columns, x + from, y + to);
        }
}

void cpgd__scaled_syrk(size_t rows, size_t columns, double scale, const double *a, size_t a_stride,
                       double *c, size_t c_stride)
{
    if (cpgd__openblas_is_serial()) {
        PRODUCT->multiply(&(matrix_product){rows, rows, columns, scale, 1,
                                            oriented(AS_IS, a, a_stride),
                                            oriented(TRANSPOSED, a, a_stride), c, c_stride, true});
        return;
    }
    const piece p = piece_of(rows, rows, columns);
    const size_t band = cpgd__openblas_has_threads() ? MIN(p.rows, SYRK_PIECE) : rows;
    for (size_t k = 0; k < columns; k += p.inner)
        for (size_t i = 0; i < rows; i += band) {
            const size_t height = MIN(band, rows - i), inner = MIN(p.inner, columns - k);
            const double *part = a + i * a_stride + k;
            cpgd__scaled_gemm(AS_IS, TRANSPOSED, height, i, inner, scale, part, a_stride, a + k,
                              a_stride, 1, c + i * c_stride, c_stride);
            call_syrk((int)height, (int)inner, scale, part, (int)a_stride, c + i * c_stride + i,
                      (int)c_stride);
        }
}

void cpgd__syrk(size_t rows, size_t columns, const double *a, double keep, double *c)
{
    if (keep == 0)
        ZERO(c, rows * rows);
    cpgd__scaled_syrk(rows, columns, 1, a, columns, c, rows);
}

/* present[rows][stretches]: whether each stretch of each row counts. Returns how many do. */
static size_t mark_stretches(size_t rows, size_t columns, const double *a, double tolerance,
                             double *peaks, bool *present)
{
    const size_t stretches = divide_up(columns, STRETCH);
    size_t count = 0;
    for (size_t i = 0; i < rows; i++, a += columns) {
        for (size_t s = 0; s < stretches; s++)
            peaks[s] = DENSE->largest(MIN(STRETCH, columns - s * STRETCH), a + s * STRETCH);
        const double floor = tolerance * DENSE->largest(stretches, peaks);
        for (size_t s = 0; s < stretches; s++)
            count += *present++ = !(peaks[s] <= floor && isfinite(floor));
    }
    return count;
}

cpgd_status cpgd__add_gram(arena *scratch, size_t rows, size_t columns, const double *a,
                           double tolerance, double *c)
{
    const size_t stretches = divide_up(columns, STRETCH);
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, bool, present, rows * stretches);
    SCRATCH(scratch, double, peaks, stretches);
    const bool local =
        stretches > 2 &&
        2 * mark_stretches(rows, columns, a, tolerance, peaks, present) < rows * stretches;
    SCRATCH(scratch, size_t, chosen, rows);
    SCRATCH(scratch, double, packed, local ? rows * STRETCH : 0);
    SCRATCH(scratch, double, product, local ? rows * rows : 0);
    if (!local)
        cpgd__syrk(rows, columns, a, 1, c);
    for (size_t s = 0; local && s < stretches; s++) {
        const size_t length = MIN(STRETCH, columns - s * STRETCH);
        size_t count = 0;
        for (size_t i = 0; i < rows; i++)
            if (present[i * stretches + s]) {
                COPY(packed + count * length, a + i * columns + s * STRETCH, length);
                chosen[count++] = i;
            }
        cpgd__syrk(count, length, packed, 0, product);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j <= i; j++)
                c[chosen[i] * rows + chosen[j]] += product[i * count + j];
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

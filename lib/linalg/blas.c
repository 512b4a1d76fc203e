/* BLAS is called by its cblas_ names, which a host that links GSL before us binds to GSL's slow
 * CBLAS. That would cost a solve dearly in the three products, so these go by their Fortran names
 * where BLAS has them. Reference BLAS exits the process on a zero stride, so none reaches it. */
#include "linalg/blas.h"

#include "linalg/fortran.h"
#include "linalg/openblas.h"
#include "linalg/product.h"
#include "simd/dense.h"

#include <gsl/gsl_cblas.h> /* the standard declarations, under a name that every system has */
#include <math.h>

#define SIZE(n) (&(const int){(int)(n)})

enum { STRETCH = 128 };

/* The largest calls that OpenBLAS keeps on the calling thread. Its own threads compete with a
 * pool's, and on a busy machine each handover waits for a time slice. So where it has any, we cut
 * larger calls into pieces. */
enum {
    GEMM_PIECE = 64 * 64 * 64, /* multiplications */
    GEMV_PIECE = 96 * 96 - 1,  /* entries */
    TRSM_PIECE = 32 * 32 - 1,  /* entries */
    SYRK_PIECE = 96,           /* rows */
    POTRF_PIECE = 63,          /* rows */
    BLOCK = 8                  /* its kernels are fastest on multiples of so many rows or columns */
};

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

static size_t half_of(size_t size)
{
    return BLOCK * divide_up(size, (size_t)2 * BLOCK);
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

/* c = scale op(a) op(b) + keep c */
static void gemm(orientation of_a, orientation of_b, size_t rows, size_t columns, size_t inner,
                 double scale, const double *a, size_t a_stride, const double *b, size_t b_stride,
                 double keep, double *c, size_t c_stride)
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
    gemm(of_a, of_b, rows, columns, inner, 1, a, a_stride, b, b_stride, keep, c, c_stride);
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

/* Adds scale a a' to the lower triangle of c. */
static void syrk(size_t rows, size_t columns, double scale, const double *a, size_t a_stride,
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
            gemm(AS_IS, TRANSPOSED, height, i, inner, scale, part, a_stride, a + k, a_stride, 1,
                 c + i * c_stride, c_stride);
            call_syrk((int)height, (int)inner, scale, part, (int)a_stride, c + i * c_stride + i,
                      (int)c_stride);
        }
}

void cpgd__syrk(size_t rows, size_t columns, const double *a, double keep, double *c)
{
    if (keep == 0)
        ZERO(c, rows * rows);
    syrk(rows, columns, 1, a, columns, c, rows);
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

/* Replaces each of the `count` rows of x by the solution of op(L) x = row. */
static void solve_triangle(orientation of_l, size_t size, const double *l, size_t count, double *x)
{
    const int n = (int)size;
    const bool is_turned = of_l == TRANSPOSED;
    /* dtrsm repacks the whole of L, which only many rows repay. */
    const size_t together = size * size < TRSM_PIECE ? TRSM_PIECE / size : 1;
    for (size_t i = 0; i < count; i += together) {
        const int rows = (int)MIN(together, count - i);
        const blas_call call = cpgd__begin_blas();
        if (rows == 1)
            cblas_dtrsv(CblasRowMajor, CblasLower, is_turned ? CblasTrans : CblasNoTrans,
                        CblasNonUnit, n, l, n, x + i * size, 1);
        else
            cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower,
                        is_turned ? CblasNoTrans : CblasTrans, CblasNonUnit, rows, n, 1, l, n,
                        x + i * size, n);
        cpgd__end_blas(call);
    }
}

/* Through cblas_dtrsm, this would cost a dense solve a fifth in a host that links GSL first. */
static void solve_block(const double *l, size_t count, double *x, size_t stride)
{
    enum { ROWS = 8 }; /* side by side, since each row is one chain of dependent steps */
    for (size_t first = 0; first < count; first += ROWS) {
        const size_t rows = MIN(ROWS, count - first);
        double turned[BLOCK][ROWS] = {{0}};
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < BLOCK; j++)
                turned[j][i] = x[(first + i) * stride + j];
        for (size_t j = 0; j < BLOCK; j++) {
            for (size_t k = 0; k < j; k++)
                for (size_t i = 0; i < ROWS; i++)
                    turned[j][i] -= l[j * stride + k] * turned[k][i];
            for (size_t i = 0; i < ROWS; i++)
                turned[j][i] /= l[j * stride + j];
        }
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < BLOCK; j++)
                x[(first + i) * stride + j] = turned[j][i];
    }
}

/* Solves L x = row for `count` rows, nearly all by products. `size` is a multiple of BLOCK. */
static void solve_by_halves(size_t size, const double *l, size_t count, double *x, size_t stride)
{
    if (size == BLOCK) {
        solve_block(l, count, x, stride);
        return;
    }
    const size_t half = half_of(size);
    const double *below = l + half * stride;
    solve_by_halves(half, l, count, x, stride);
    gemm(AS_IS, TRANSPOSED, count, size - half, half, -1, x, stride, below, stride, 1, x + half,
         stride);
    solve_by_halves(size - half, below + half, count, x + half, stride);
}

/* By halves where one long call would start threads, or keep other callers waiting. */
static bool factorise(size_t size, double *a, size_t stride)
{
    if (size <= POTRF_PIECE || !(cpgd__openblas_has_threads() || cpgd__openblas_is_serial())) {
        int info = 0;
        const blas_call call = cpgd__begin_blas();
        dpotrf_("U", SIZE(size), a, SIZE(stride), &info, 1);
        cpgd__end_blas(call);
        return info == 0;
    }
    const size_t half = half_of(size), rest = size - half;
    double *below = a + half * stride;
    if (!factorise(half, a, stride))
        return false;
    solve_by_halves(half, a, rest, below, stride);
    syrk(rest, half, -1, below, stride, below + half, stride);
    return factorise(rest, below + half, stride);
}

/* Factors `count` more rows, once the `first` are done, which are a multiple of BLOCK. */
static bool factor_rows(size_t size, size_t first, size_t count, double *a)
{
    double *rows = a + first * size;
    if (first) {
        solve_by_halves(first, a, count, rows, size);
        syrk(count, first, -1, rows, size, rows + first, size);
    }
    bool is_definite = factorise(count, rows + first, size);
    /* OpenBLAS reports success on NaN, which always reaches the diagonal. */
    for (size_t i = first; i < first + count && is_definite; i++)
        is_definite = isfinite(a[i * size + i]);
    return is_definite;
}

/* Up to this size, LAPACK's calls cost more than their arithmetic. */
enum { SMALL_SYSTEM = 24 };

static bool factorise_small(size_t size, double *a)
{
    for (size_t j = 0; j < size; j++) {
        const double *pivots = a + j * size, square = pivots[j] - short_dot(j, pivots, pivots);
        if (!(square > 0 && square < INFINITY))
            return false;
        a[j * size + j] = sqrt(square);
        const double scale = 1 / a[j * size + j];
        for (double *row = a + (j + 1) * size; row < a + size * size; row += size)
            row[j] = (row[j] - short_dot(j, row, pivots)) * scale;
    }
    return true;
}

static void solve_small(size_t size, const double *factor, size_t count, double *x)
{
    double inverses[SMALL_SYSTEM];
    for (size_t i = 0; i < size; i++) {
        inverses[i] = 1 / factor[i * size + i];
        for (double *row = x; row < x + count * size; row += size)
            row[i] = (row[i] - short_dot(i, factor + i * size, row)) * inverses[i];
    }
    for (size_t i = size; i-- > 0;)
        for (double *row = x; row < x + count * size; row += size) {
            const double solved = row[i] *= inverses[i];
            for (size_t k = 0; k < i; k++)
                row[k] -= solved * factor[i * size + k];
        }
}

bool cpgd__cholesky_by_blas(size_t size, double *a)
{
    return factor_rows(size, 0, size, a);
}

bool cpgd__cholesky(size_t size, double *a)
{
    return size <= SMALL_SYSTEM ? factorise_small(size, a) : cpgd__cholesky_by_blas(size, a);
}

cpgd_status cpgd__cholesky_watched(size_t size, double *a, watch guard, bool *is_definite)
{
    enum { FIRST_ROWS = 1024, PANEL_ROWS = 128 };
    *is_definite = true;
    for (size_t first = 0, rows; first < size && *is_definite; first += rows) {
        rows = MIN(first ? PANEL_ROWS : FIRST_ROWS, size - first);
        TRY(check_watch(guard));
        *is_definite = factor_rows(size, first, rows, a);
    }
    return CPGD_OK;
}

void cpgd__cholesky_inverse_rows(size_t size, const double *factor, size_t first, size_t count,
                                 double *out)
{
    ZERO(out, count * size);
    for (size_t i = 0; i < count; i++)
        out[i * size + first + i] = 1;
    solve_by_halves(size - first, factor + first * (size + 1), count, out + first, size);
}

void cpgd__solve_by_blas(size_t size, const double *factor, size_t count, double *x)
{
    solve_triangle(AS_IS, size, factor, count, x);
    solve_triangle(TRANSPOSED, size, factor, count, x);
}

void cpgd__cholesky_solve(size_t size, const double *factor, size_t count, double *x)
{
    if (size <= SMALL_SYSTEM && count <= SMALL_SYSTEM)
        solve_small(size, factor, count, x);
    else if (size)
        cpgd__solve_by_blas(size, factor, count, x);
}

/* One Jacobi rotation, at a fiftieth of the cost of a LAPACK call. */
static void eigen_of_two(double *a, double *values)
{
    const double half = (a[3] - a[0]) / 2, off = a[2];
    const double ratio = off == 0 ? INFINITY : half / off;
    const double t = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    const double c = 1 / sqrt(1 + t * t), s = t * c;
    const double first = a[0] - t * off, second = a[3] + t * off;
    const size_t low = first > second;
    values[low] = first;
    values[1 - low] = second;
    a[2 * low] = a[2 * (1 - low) + 1] = c;
    a[2 * low + 1] = -s;
    a[2 * (1 - low)] = s;
}

cpgd_status cpgd__eigen(arena *scratch, size_t size, double *a, double *values)
{
    if (!isfinite(DENSE->largest(size * size, a)))
        return FAIL(CPGD_ERROR_NUMERIC, "A matrix of second derivatives is not finite.");
    int info = 0;
    if (size == 1) {
        values[0] = a[0];
        a[0] = 1;
    } else if (size == 2) {
        eigen_of_two(a, values);
    } else if (size) {
        const arena_mark mark = mark_of(scratch);
        SCRATCH(scratch, double, band, size * size);
        SCRATCH(scratch, double, work, 3 * size);
        for (size_t i = 0; i < size; i++)
            for (size_t j = i; j < size; j++)
                band[i * size + j - i] = a[j * size + i];
        /* As a full band. dsyev would wake OpenBLAS's threads for every row, however short. */
        const blas_call call = cpgd__begin_blas();
        dsbev_("V", "L", SIZE(size), SIZE(size - 1), band, SIZE(size), values, a, SIZE(size), work,
               &info, 1, 1);
        cpgd__end_blas(call);
        cpgd__release(scratch, mark);
    }
    return info ? FAIL(CPGD_ERROR_NUMERIC, "An eigenvalue iteration did not converge.") : CPGD_OK;
}

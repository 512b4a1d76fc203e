/* Cholesky's factor of a dense matrix, and solutions with it. */
#include "linalg/fortran.h"
#include "linalg/openblas.h"
#include "linalg/pieces.h"
#include "simd/dense.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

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
    cpgd__scaled_gemm(AS_IS, TRANSPOSED, count, size - half, half, -1, x, stride, below, stride, 1,
                      x + half, stride);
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
    cpgd__scaled_syrk(rest, half, -1, below, stride, below + half, stride);
    return factorise(rest, below + half, stride);
}

/* Factors `count` more rows, once the `first` are done, which are a multiple of BLOCK. */
static bool factor_rows(size_t size, size_t first, size_t count, double *a)
{
    double *rows = a + first * size;
    if (first) {
        solve_by_halves(first, a, count, rows, size);
        cpgd__scaled_syrk(count, first, -1, rows, size, rows + first, size);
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

/* These are the Fortran entry points, not the cblas_ ones: a host that links GSL before us binds
 * every cblas_ name to gslcblas, which is several times slower. Fortran reads our row-major
 * matrices as their transposes, and takes the length of each string as a trailing argument.
 * Reference BLAS exits the process on a zero stride, so empty sizes never reach it. */
#include "linalg/blas.h"

#include "simd/dense.h"

#include <math.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *, size_t, size_t);
void dgemv_(const char *, const int *, const int *, const double *, const double *, const int *,
            const double *, const int *, const double *, double *, const int *, size_t);
void dsyrk_(const char *, const char *, const int *, const int *, const double *, const double *,
            const int *, const double *, double *, const int *, size_t, size_t);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dtrsv_(const char *, const char *, const char *, const int *, const double *, const int *,
            double *, const int *, size_t, size_t, size_t);
void dpotrs_(const char *, const int *, const int *, const double *, const int *, double *,
             const int *, int *, size_t);
void dsyev_(const char *, const char *, const int *, double *, const int *, double *, double *,
            const int *, int *, size_t, size_t);

#define SIZE(n) (&(const int){(int)(n)})
#define STRIDE(n) SIZE(MAX(n, 1))

enum { STRETCH = 128 };

static const double one = 1;

void cpgd__gemm(orientation of_a, orientation of_b, size_t rows, size_t columns, size_t inner,
                const double *a, size_t a_stride, const double *b, size_t b_stride, double keep,
                double *c, size_t c_stride)
{
    if (rows && columns)
        dgemm_(of_b == TRANSPOSED ? "T" : "N", of_a == TRANSPOSED ? "T" : "N", SIZE(columns),
               SIZE(rows), SIZE(inner), &one, b, STRIDE(b_stride), a, STRIDE(a_stride), &keep, c,
               STRIDE(c_stride), 1, 1);
}

void cpgd__gemv(orientation of_a, size_t rows, size_t columns, const double *a, const double *x,
                double keep, double *y)
{
    /* OpenBLAS scales y by a zero `keep` instead of clearing it, which would let NaN through. */
    if (keep == 0) {
        ZERO(y, of_a == TRANSPOSED ? columns : rows);
        keep = 1;
    }
    if (rows && columns)
        dgemv_(of_a == TRANSPOSED ? "N" : "T", SIZE(columns), SIZE(rows), &one, a, SIZE(columns), x,
               SIZE(1), &keep, y, SIZE(1), 1);
}

void cpgd__syrk(size_t rows, size_t columns, const double *a, double keep, double *c)
{
    if (keep == 0) {
        ZERO(c, rows * rows);
        keep = 1;
    }
    if (rows && columns)
        dsyrk_("U", "T", SIZE(rows), SIZE(columns), &one, a, SIZE(columns), &keep, c, SIZE(rows), 1,
               1);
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

bool cpgd__cholesky(size_t size, double *a)
{
    int info = 0;
    if (size)
        dpotrf_("U", SIZE(size), a, SIZE(size), &info, 1);
    /* OpenBLAS reports success on NaN, which always reaches the diagonal. */
    for (size_t i = 0; i < size && info == 0; i++)
        info = !isfinite(a[i * size + i]);
    return info == 0;
}

void cpgd__cholesky_solve(size_t size, const double *factor, size_t count, double *x)
{
    int info;
    if (size && count == 1) { /* dpotrs would repack the whole factor for one row */
        dtrsv_("U", "T", "N", SIZE(size), factor, SIZE(size), x, SIZE(1), 1, 1, 1);
        dtrsv_("U", "N", "N", SIZE(size), factor, SIZE(size), x, SIZE(1), 1, 1, 1);
    } else if (size && count) {
        dpotrs_("U", SIZE(size), SIZE(count), factor, SIZE(size), x, SIZE(size), &info, 1);
    }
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
        SCRATCH(scratch, double, work, 34 * size);
        dsyev_("V", "U", SIZE(size), a, SIZE(size), values, work, SIZE(34 * size), &info, 1, 1);
        cpgd__release(scratch, mark);
    }
    return info ? FAIL(CPGD_ERROR_NUMERIC, "An eigenvalue iteration did not converge.") : CPGD_OK;
}

/* The loader binds our calls to the first library that has their names, which may be one of the
 * host's. A BLAS that computes nothing makes J' vanish, and so would certify any measure. */
#include "linalg/blas.h"

#include "linalg/fortran.h"
#include "linalg/openblas.h"

/* Weak, since a CBLAS need not come with Fortran names. */
double ddot_(const int *, const double *, const int *, const double *, const int *)
    __attribute__((weak));

/* Each argument is a pair of ints, so it is valid at either width: given a bad one, BLAS would
 * print or exit. Read as one little-endian integer the count is negative, for which the dot
 * product is 0; and a LAPACK of that width clears both halves of `info`. */
static bool has_wide_integers(void)
{
    static const _Alignas(int64_t) int count[2] = {1, -1}, zero[2] = {0, 0}, stride[2] = {1, 0};
    _Alignas(int64_t) int info[2] = {1, 1};
    double one = 1;
    const blas_call call = cpgd__begin_blas();
    dpotrf_("U", zero, &one, stride, info, 1);
    const bool is_wide = info[1] == 0 || (ddot_ && ddot_(count, &one, stride, &one, stride) == 0);
    cpgd__end_blas(call);
    return is_wide;
}

static bool agree(size_t count, const double *found, const double *wanted)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(found[i] - wanted[i]) < 1e-9)) /* the numbers below are near 1 */
            return false;
    return true;
}

/* Not through cpgd__eigen, so that the check allocates nothing. */
static void find_eigenvalues(double *values)
{
    const int size = 3, width = 1, stride = 2;
    double band[6] = {1, 2, 5, 0, 9, 0}, vectors[9], work[9]; /* of `square` below */
    int info;
    const blas_call call = cpgd__begin_blas();
    dsbev_("V", "L", &size, &width, band, &stride, values, vectors, &size, work, &info, 1, 1);
    cpgd__end_blas(call);
}

/* Tries each routine on square = factor factor'. The name of the first that is wrong, or NULL. */
static const char *faulty_routine(void)
{
    static const double factor[9] = {1, 0, 0, 2, 1, 0, 0, 0, 3};
    static const double square[9] = {1, 2, 0, 2, 5, 0, 0, 0, 9};
    static const double lower[9] = {1, 0, 0, 2, 5, 0, 0, 0, 9};
    static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const double eigenvalues[3] = {3 - 2 * M_SQRT2, 3 + 2 * M_SQRT2, 9};
    double product[9] = {0}, column[3], gram[9], root[9], row[3], rows[9], values[3] = {0};
    COPY(root, lower, 9);
    COPY(row, square, 3);
    COPY(rows, square, 9);
    cpgd__gemm(AS_IS, TRANSPOSED, 3, 3, 3, factor, 3, factor, 3, 0, product, 3);
    cpgd__gemv(AS_IS, 3, 3, factor, identity, 0, column);
    cpgd__syrk(3, 3, factor, 0, gram);
    cpgd__cholesky_by_blas(3, root);
    cpgd__solve_by_blas(3, factor, 1, row);
    cpgd__solve_by_blas(3, factor, 3, rows);
    find_eigenvalues(values);
    return !agree(9, product, square)       ? "dgemm"
           : !agree(3, column, square)      ? "dgemv"
           : !agree(9, gram, lower)         ? "dsyrk"
           : !agree(3, row, identity)       ? "dtrsv"
           : !agree(9, rows, identity)      ? "dtrsm"
           : !agree(9, root, factor)        ? "dpotrf"
           : !agree(3, values, eigenvalues) ? "dsbev"
                                            : NULL;
}

cpgd_status cpgd__require_blas(void)
{
    static atomic_bool works;
    if (atomic_load(&works))
        return CPGD_OK;
    TRY(cpgd__openblas_prepare());
    if (has_wide_integers())
        return FAIL(CPGD_ERROR_STATE, "The BLAS or LAPACK that this process has loaded takes "
                                      "64-bit integers; libcpgd needs one with 32-bit integers.");
    const char *faulty = faulty_routine();
    if (faulty)
        return FAIL(CPGD_ERROR_STATE,
                    "The BLAS or LAPACK that this process has loaded does not work: its %s gives "
                    "a wrong answer.",
                    faulty);
    atomic_store(&works, true);
    return CPGD_OK;
}

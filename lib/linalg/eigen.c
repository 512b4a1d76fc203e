/* The eigenvalues and eigenvectors of a dense symmetric matrix. */
#include "linalg/blas.h"
#include "linalg/fortran.h"
#include "linalg/openblas.h"
#include "simd/dense.h"

#include <math.h>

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

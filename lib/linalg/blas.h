/* Dense linear algebra on row-major matrices; the only door to BLAS and LAPACK. Every size and
 * stride is at most LARGEST_COUNT, and a stride is at least its matrix's row length. */
#ifndef CPGD_LINALG_BLAS_H
#define CPGD_LINALG_BLAS_H

#include "base/memory.h"
#include "base/watch.h"

typedef enum orientation { AS_IS, TRANSPOSED } orientation;

/* An error unless the BLAS and LAPACK in this process work, and have the memory that they need. A
 * public function calls this before it reaches any of the rest, unless it is given a solver. */
cpgd_status cpgd__require_blas(void);

/* c[rows][columns] = op(a) op(b) + keep c */
void cpgd__gemm(orientation of_a, orientation of_b, size_t rows, size_t columns, size_t inner,
                const double *a, size_t a_stride, const double *b, size_t b_stride, double keep,
                double *c, size_t c_stride);

/* y = op(a) x + keep y, for a dense a[rows][columns]. Here and below, `keep` is 0 or 1. */
void cpgd__gemv(orientation of_a, size_t rows, size_t columns, const double *a, const double *x,
                double keep, double *y);

/* The lower triangle of c[rows][rows] = a a' + keep c, for a dense a[rows][columns]. */
void cpgd__syrk(size_t rows, size_t columns, const double *a, double keep, double *c);

/* Adds a a' to the lower triangle of c, where rows of `a` may be local: each is taken as zero on
 * the stretches where it stays below `tolerance` times its largest entry. */
cpgd_status cpgd__add_gram(arena *scratch, size_t rows, size_t columns, const double *a,
                           double tolerance, double *c);

/* Replaces the lower triangle of a[size][size] by L, with L L' = a. False unless `a` is finite and
 * positive definite. */
bool cpgd__cholesky(size_t size, double *a);

/* cpgd__cholesky, in pieces that take at most some tens of milliseconds between checks. */
cpgd_status cpgd__cholesky_watched(size_t size, double *a, watch guard, bool *is_definite);

/* out[count][size]: the rows from `first` on of the inverse of L'. Their products are the entries
 * of the inverse of L L'. `size` and `first` are multiples of eight. */
void cpgd__cholesky_inverse_rows(size_t size, const double *factor, size_t first, size_t count,
                                 double *out);

/* Replaces each of the `count` rows of x by the solution of L L' x = row. */
void cpgd__cholesky_solve(size_t size, const double *factor, size_t count, double *x);

/* The factor and the solution with no shortcut for a small system, of at least one unknown. */
bool cpgd__cholesky_by_blas(size_t size, double *a);
void cpgd__solve_by_blas(size_t size, const double *factor, size_t count, double *x);

/* Replaces a symmetric a[size][size] by its eigenvectors, one a row, for increasing `values`. */
cpgd_status cpgd__eigen(arena *scratch, size_t size, double *a, double *values);

#endif

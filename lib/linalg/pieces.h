/* What the products share with the factors that are built on them. */
#ifndef CPGD_LINALG_PIECES_H
#define CPGD_LINALG_PIECES_H

#include "linalg/blas.h"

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

static inline size_t half_of(size_t size)
{
    return BLOCK * divide_up(size, (size_t)2 * BLOCK);
}

/* c = scale op(a) op(b) + keep c */
void cpgd__scaled_gemm(orientation of_a, orientation of_b, size_t rows, size_t columns,
                       size_t inner, double scale, const double *a, size_t a_stride,
                       const double *b, size_t b_stride, double keep, double *c, size_t c_stride);

/* Adds scale a a' to the lower triangle of c. */
void cpgd__scaled_syrk(size_t rows, size_t columns, double scale, const double *a, size_t a_stride,
                       double *c, size_t c_stride);

#endif

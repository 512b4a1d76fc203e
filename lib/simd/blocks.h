/* The arithmetic of matrices and Cholesky factors made of square blocks. */
#ifndef CPGD_SIMD_BLOCKS_H
#define CPGD_SIMD_BLOCKS_H

#include "simd/simd.h"

#include <stdint.h>

/* L by block columns, each led by its diagonal block. A block holds `width` columns, each padded
 * with zeros to `height`, whole vectors. A diagonal block holds 1 / L on its diagonal. */
typedef struct block_factor {
    size_t nodes, width, height;
    size_t *starts;     /* [nodes + 1]: where each column's blocks start */
    uint32_t *rows;     /* the row of each block, increasing within a column */
    double *values;     /* [blocks][width][height] */
    size_t *row_starts; /* the same blocks by rows, without the diagonal ones: */
    uint32_t *columns;  /* their columns, */
    uint32_t *places;   /* and their places within those */
} block_factor;

/* Calls an inlined function whose first argument is a block's width, with that width as a constant
 * for atoms in one, two and three dimensions, so that a block sits in registers. */
#define SIZED KERNEL
#define WITH_WIDTH(function, width, ...)                                                           \
    ((width) == 2   ? function(2, __VA_ARGS__)                                                     \
     : (width) == 3 ? function(3, __VA_ARGS__)                                                     \
     : (width) == 4 ? function(4, __VA_ARGS__)                                                     \
                    : function(width, __VA_ARGS__))

typedef struct block_kernels {
    /* Computes column j of L from that of the matrix in work[nodes] blocks, which it leaves zero.
     * An unknown whose pivot vanishes depends on earlier ones and is held at zero. Returns how
     * many pivots were clearly negative. */
    size_t (*eliminate)(const block_factor *factor, size_t j, double *work);
    /* Replaces x[nodes][height] by the solution of L L' y = x. */
    void (*solve)(const block_factor *factor, double *x);
    /* For t < terms and a < width, adds to sums[columns[t]][a] the sum over e < count of
     * rows[e][a] weights[e] values[t * stride + places[e]]. Rows of `sums` are padded as blocks
     * are. */
    void (*couple)(size_t width, size_t count, const double *rows, const double *weights,
                   const uint32_t *places, size_t terms, const double *values, size_t stride,
                   const uint32_t *columns, double *sums);
} block_kernels;

SIMD_DECLARE(block_kernels, blocks);
#define BLOCKS SIMD_CHOOSE(blocks)

#endif

/* Symmetric matrices of square blocks, and their Cholesky factors. */
#ifndef CPGD_LINALG_SPARSE_H
#define CPGD_LINALG_SPARSE_H

#include "base/memory.h"
#include "base/watch.h"
#include "simd/blocks.h"

/* The lower triangle as a list: block p lies at row pairs[2 p] >= column pairs[2 p + 1]. Diagonal
 * blocks are whole, and blocks at the same place add up. */
typedef struct block_matrix {
    size_t nodes, width, count;
    size_t *pairs;
    double *blocks; /* [count][width][width] */
    size_t pair_capacity, block_capacity;
} block_matrix;

void cpgd__matrix_reset(block_matrix *matrix, size_t nodes, size_t width);
void cpgd__matrix_free(block_matrix *matrix);

/* Makes room for `more` blocks after the present ones. */
cpgd_status cpgd__matrix_reserve(block_matrix *matrix, size_t more);

/* Appends a zero block, for which there must be room. */
double *cpgd__matrix_append(block_matrix *matrix, size_t row, size_t column);

/* y = matrix x, for vectors of [nodes][width]. */
void cpgd__matrix_times(const block_matrix *matrix, const double *x, double *y);

/* dense[size][size] gets the blocks in its upper left corner, and zeros elsewhere. */
void cpgd__matrix_expand(const block_matrix *matrix, size_t size, double *dense);

/* The factor of a matrix plus a diagonal that the caller may change. It lives in scratch memory. */
typedef struct cholesky {
    const block_matrix *matrix;
    double *diagonal; /* [nodes][width], added to the matrix; zero at first */
    size_t negative;  /* pivots so far that showed the sum to be indefinite */
    watch watch;      /* none at first */
    size_t unwatched; /* products of blocks since its last check */

    block_factor l;
    uint32_t *order, *rank; /* the node eliminated at each turn, and the inverse */
    size_t *entry_starts;   /* the matrix's blocks, by the turn of their earlier node */
    struct entry *entries;
    bool *stale;
    double *work, *dense;
} cholesky;

/* Finds an order and the factor's pattern. The last `hubs` nodes have many neighbours. */
cpgd_status cpgd__cholesky_plan(arena *scratch, const block_matrix *matrix, size_t hubs,
                                cholesky *out);

/* Says that a node's `diagonal` has changed. Only what depends on it is factored again. */
static inline void cholesky_touch(cholesky *self, size_t node)
{
    self->stale[self->rank[node]] = true;
}

/* Counts the work on column j of the factor or its inverse, and checks the watch if that is due. */
cpgd_status cpgd__cholesky_pace(cholesky *self, size_t j);

/* Replaces x[nodes][width] by the solution. The sum should be positive semidefinite; unknowns that
 * depend on others come out as zero. Only the watch makes it fail, and spoils the factor. */
cpgd_status cpgd__cholesky_apply(cholesky *self, double *x);

#endif

/* An order of elimination that keeps a Cholesky factor sparse. */
#ifndef CPGD_LINALG_ORDERING_H
#define CPGD_LINALG_ORDERING_H

#include "base/memory.h"

/* order[nodes], by approximate minimum degree, for the graph whose edges are `pairs`. Loops, and
 * edges to nodes from `nodes` on, are ignored. */
cpgd_status cpgd__minimum_degree(arena *scratch, size_t nodes, size_t pair_count,
                                 const size_t *pairs, uint32_t *order);

#endif

/* A table whose rows are too many to keep, as a sum of products.
 *
 * Split the axes into two sides, so that a node is a pair (x, y). A feature is then a matrix, and
 * often one of tiny rank: 2 for a plane wave, and 1 for a separable kernel. Gaussian elimination
 * writes it as a sum of terms a(x) b(y), from its values on a few lines on which x or y is fixed.
 * All features share those lines, so that each call of phi serves them all. */
#ifndef CPGD_EVALUATE_TABLE_FACTORS_H
#define CPGD_EVALUATE_TABLE_FACTORS_H

#include "evaluate/kept.h"
#include "evaluate/table.h"

/* The bytes that a table's rows or factors may take. */
static inline size_t table_room(const worker *w)
{
    return (size_t)((1 - ATOMS_SHARE) * (double)w->space->cache_limit);
}

enum { MOST_LINES = 32 }; /* along each side */

/* Its factor along a side is weights[side][step] times the feature on line[side], plus
 * weights[side][s] times the factor of each of the feature's earlier steps s. */
typedef struct cross_term {
    size_t feature, weights; /* the second is the index of its weights[2][step + 1] */
    uint8_t step, line[2];
} cross_term;

typedef struct cross {
    size_t nodes[2]; /* of each side */
    size_t lines;
    size_t fixed[2][MOST_LINES]; /* for each line along a side, its node of the other side */
    cross_term *terms;
    double *weights;
    size_t term_count, weight_count, term_capacity, weight_capacity;
} cross;

/* Sets the `fixed` nodes and the terms of a cross that has its sides and its count of `lines`.
 * `*is_low` is false if some feature's rank comes near that count, and then terms are missing. */
cpgd_status cpgd__find_cross(worker *w, const table *from, cross *self, bool *is_low);

/* Called for `node` with the factors there of the terms that were asked for. */
typedef void factor_visitor(void *context, size_t node, const double *factors);

/* Evaluates the terms from `first` up to `end` at all nodes, in parallel. Those of the second side
 * are numbered after those of the first. */
cpgd_status cpgd__visit_factors(worker *w, const table *from, const cross *self, size_t first,
                                size_t end, factor_visitor *visit, void *context);

/* Sets the table's `factors` if they agree with phi, and cost far fewer points than its rows. */
cpgd_status cpgd__factor_table(worker *w, table *self);

/* As cpgd__apply_table on this rank's features, for a table with `factors`. */
cpgd_status cpgd__apply_factors(worker *w, table *self, const double *g);

void cpgd__factors_free(struct table_factors *self);

#endif

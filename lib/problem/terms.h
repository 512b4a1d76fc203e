/* Unpenalised terms: f gains B c, for a sparse B. In a block matrix, each node after the atoms
 * holds as many consecutive coefficients as a block is wide. */
#ifndef CPGD_PROBLEM_TERMS_H
#define CPGD_PROBLEM_TERMS_H

#include "problem/problem.h"

/* The features whose rows of B have the same pattern, which make a small dense matrix. */
typedef struct cell {
    size_t size, width;
    uint32_t *features; /* [size] */
    uint32_t *columns;  /* [width], increasing */
    double *values;     /* [width][size] */
    double *gram; /* [width][width]: values times their transpose; NULL unless that is small */
} cell;

typedef struct terms {
    size_t count, cell_count, largest_cell;
    cell *cells;
    uint32_t *cell_of, *place_of; /* [features] */
    uint32_t *features, *columns; /* the storage of all cells */
    double *values, *grams;
    bool is_relative; /* B was made from the extent of these features, so ranks cannot share it */
} terms;

static inline size_t term_count(const problem *p)
{
    return p->terms ? p->terms->count : 0;
}

/* From the arguments of cpgd_set_terms, which it checks. */
cpgd_status cpgd__terms_new(arena *scratch, size_t features, size_t count, const size_t *starts,
                            const size_t *indices, const double *values, terms **out);
void cpgd__terms_free(terms *self);

/* f += B coefficients */
cpgd_status cpgd__terms_add(worker *w, const double *coefficients, double *f);

/* out = B' g */
cpgd_status cpgd__terms_transpose(worker *w, const double *g, double *out);

/* Appends B' diag(h) B to `matrix`, from node `first` on. */
cpgd_status cpgd__terms_hessian(worker *w, const double *h, size_t first, block_matrix *matrix);

/* Minimises R over the coefficients, updating them and f. Sets R, its gradient, and an estimate
 * of how far R still is above its least value. */
cpgd_status cpgd__terms_fit(worker *w, double *coefficients, double *f, double *loss, double *g,
                            double *excess);

#endif

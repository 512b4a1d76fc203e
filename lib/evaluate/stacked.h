/* One model for the features of two: those of phi, and then combinations of those of psi. */
#ifndef CPGD_EVALUATE_STACKED_H
#define CPGD_EVALUATE_STACKED_H

#include "problem/problem.h"

typedef struct stack {
    cpgd_manifold *manifold;
    cpgd_model *phi, *psi;
    double *mixing; /* [features of psi][the same], or if it is not `dense` only its diagonal */
    bool is_dense;
} stack;

/* The model borrows `of`. */
cpgd_status cpgd__model_stacked(stack *of, cpgd_model **out);

/* Sets each of the `count` rows of `out`, which lie `stride` apart, to the mixing or its transpose
 * times that of rows[count][features of psi]. */
void cpgd__mix(const stack *of, bool transposed, size_t count, const double *rows, double *out,
               size_t stride);

#endif

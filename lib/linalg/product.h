/* A matrix product of our own, for a BLAS that only one thread at a time may call. */
#ifndef CPGD_LINALG_PRODUCT_H
#define CPGD_LINALG_PRODUCT_H

#include "simd/simd.h"

#include <stdbool.h>

/* Entry (i, j) is at[i * down + j * across]. */
typedef struct strided {
    const double *at;
    size_t down, across;
} strided;

/* c[rows][columns] = scale a[rows][inner] b[inner][columns] + keep c */
typedef struct matrix_product {
    size_t rows, columns, inner;
    double scale, keep;
    strided a, b;
    double *c;
    size_t c_stride;
    bool is_lower; /* only the lower triangle of c is touched */
} matrix_product;

typedef struct product_kernels {
    void (*multiply)(const matrix_product *p);
} product_kernels;

SIMD_DECLARE(product_kernels, product);
#define PRODUCT SIMD_CHOOSE(product)

#endif

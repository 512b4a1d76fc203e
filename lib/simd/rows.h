/* Sparse rows of phi, as chunks of neighbouring features. Chunk n covers the CHUNK features from
 * starts[n] on. Chunks may overlap, and then add up. */
#ifndef CPGD_SIMD_ROWS_H
#define CPGD_SIMD_ROWS_H

#include "simd/simd.h"

#include <stdint.h>

enum { CHUNK = 2 * LANES };

typedef struct row_kernels {
    /* Sets marks[n] for each of the chunks x[count][CHUNK] that has an entry above `floor` in size,
     * and leaves the other marks alone. */
    void (*mark)(size_t count, const double *x, double floor, uint8_t *marks);
    /* y += scale row, and <row, y>, for chunks whose values lie `stride` apart. */
    void (*spread)(size_t count, const uint32_t *starts, const double *values, size_t stride,
                   double scale, double *y);
    double (*gather)(size_t count, const uint32_t *starts, const double *values, size_t stride,
                     const double *y);
    /* out[a][b] = <dense[a], row b>, for values[count][width][CHUNK] and dense[width][length]. */
    void (*overlap)(size_t width, size_t count, const uint32_t *starts, const double *values,
                    const double *dense, size_t length, double *out);

    /* Rows in single precision. The first sets out[count] = scale x, with zeros in place of
     * numbers so small that their products would be subnormal, which is slow. */
    void (*narrow)(size_t count, double scale, const double *x, float *out);
    double (*gather_narrow)(size_t count, const uint32_t *starts, const float *values,
                            const float *y);
} row_kernels;

SIMD_DECLARE(row_kernels, rows);
#define ROWS SIMD_CHOOSE(rows)

#endif

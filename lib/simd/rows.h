/* Sparse rows of phi, as chunks of neighbouring features. Chunk n covers the CHUNK features from
 * starts[n] on. Chunks may overlap, and then add up. */
#ifndef CPGD_SIMD_ROWS_H
#define CPGD_SIMD_ROWS_H

#include "simd/runs.h"
#include "simd/simd.h"

#include <stdint.h>

enum { CHUNK = 2 * LEAST_LANES };

typedef struct row_kernels {
    /* Writes the chunks of a row in which any of its first `parts`, values and then slopes, passes
     * floors[part] in size, as out[chunks][parts][CHUNK], and returns their number. No chunk passes
     * the last of the `features`, unless there are fewer than CHUNK. */
    size_t (*pack)(const row_runs *row, size_t parts, const double *floors, size_t features,
                   uint32_t *starts, double *out);
    /* <values, g>, for the row's own values or those of one of its slopes. */
    double (*dot)(const row_runs *row, const double *values, const double *g);
    /* out[a] = weights times the sum of matrix[a][part] values[part], for each of `count` chunks
     * values[parts][CHUNK] and out[width][CHUNK]. Each has its largest size in `peaks`. */
    void (*combine)(size_t width, size_t parts, const double *matrix, size_t count,
                    const uint32_t *starts, const double *values, const double *weights,
                    double *out, double *peaks);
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

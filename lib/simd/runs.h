/* How a model hands over a row that is mostly zero. */
#ifndef CPGD_SIMD_RUNS_H
#define CPGD_SIMD_RUNS_H

#include <stddef.h>

/* One row of phi as `count` runs of `length` neighbouring features, outside which it is zero. */
typedef struct row_runs {
    size_t count, length;
    const size_t *starts; /* [count]: the first feature of each */
    const double *values; /* [count][length] */
    const double *slopes; /* [coordinates][count][length], or NULL */
    const double *peaks;  /* of the values and of each slope, if they are known to be finite */
} row_runs;

static inline const double *row_part(const row_runs *row, size_t part)
{
    return part ? row->slopes + (part - 1) * row->count * row->length : row->values;
}

#endif

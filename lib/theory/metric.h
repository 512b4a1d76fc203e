/* The manifold's own metric. The solver measures in resolutions; a report must not. */
#ifndef CPGD_THEORY_METRIC_H
#define CPGD_THEORY_METRIC_H

#include "manifold/manifold.h"

typedef struct particles {
    size_t count;
    const double *points, *masses;
} particles;

/* Checks a user's particles, and replaces their points by copies that lie exactly on the manifold.
 * `prefix` starts the names of the two arrays in a message. */
cpgd_status cpgd__admit_particles(const cpgd_manifold *m, arena *scratch, const char *prefix,
                                  particles *given);

/* Multiplies vectors[count][coordinates] at one point by the metric tensor, in place. */
cpgd_status cpgd__apply_metric(const cpgd_manifold *m, arena *scratch, const double *point,
                               size_t count, double *vectors);

/* out[count]: the distances from one point to others. */
cpgd_status cpgd__distances(const cpgd_manifold *m, arena *scratch, const double *point,
                            size_t count, const double *others, double *out);

/* Copies one row into each of the `count` rows of `out`. */
static inline void repeat_row(size_t count, size_t width, const double *row, double *out)
{
    for (size_t i = 0; i < count; i++)
        COPY(out + i * width, row, width);
}

#endif

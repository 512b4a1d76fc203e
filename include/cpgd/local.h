/* Your own local phi, from one callback. The features are an array of one to three dimensions in
 * row-major order, and a point touches only a window of it. */
#ifndef CPGD_LOCAL_H
#define CPGD_LOCAL_H

#include "core.h"

typedef struct cpgd_local_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* For one point: origin[dimension] is the index in the array of the window's first entry, and
     * may be negative. values[window[0]][window[1]]... is phi there, and unless `slopes` is NULL,
     * slopes[coordinates][window[0]]... are its derivatives by the plain coordinates. Entries that
     * fall outside the array are ignored. */
    int (*window)(void *user, const double *point, ptrdiff_t *origin, double *values,
                  double *slopes);
    uint64_t flags; /* cpgd_flag bits */
} cpgd_local_ops;

/* The array is shape[dimension] and each window is window[dimension]; neither may have more than
 * 2^31 - 1 entries. Where periodic[a] is not 0, windows wrap round along axis a, and must be no
 * longer than it; NULL means that none does. Points may lie on any manifold. */
CPGD_API cpgd_status cpgd_model_local(const cpgd_local_ops *ops, void *user, size_t coordinates,
                                      size_t dimension, const size_t *shape, const size_t *window,
                                      const int *periodic, cpgd_model **out);

#endif

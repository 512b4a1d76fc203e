/* cpgd_model_local for a built-in phi, which may know more about itself than its windows show. */
#ifndef CPGD_MODEL_WINDOWED_H
#define CPGD_MODEL_WINDOWED_H

#include "model/model.h"
#include "simd/window.h"

/* One thread's scans of one g. */
typedef struct local_scan {
    const double *g;
    const size_t *shape;     /* [AXES]: of g, after leading axes of length 1 */
    const ptrdiff_t *corner; /* [AXES]: where g lies in the whole array, if that was cropped */
    arena scratch;           /* emptied before each scan */
    arena memory;            /* the scan's own, which holds `kept` */
    void *kept;              /* from the last scan, or NULL if g is new */
} local_scan;

typedef struct local_extras {
    size_t room; /* numbers that the window may use from its `values` on; the slopes follow those */
    bool has_knots; /* as in cpgd_model */
    /* Each may be NULL, and means what it does in cpgd_model_ops. */
    const double *resolution; /* which must last as long as `user` */
    cpgd_status (*scan)(const void *user, local_scan *state, const size_t *counts,
                        const double *const *nodes, double *values);
} local_extras;

cpgd_status cpgd__model_local(const cpgd_local_ops *ops, local_extras extras, void *user,
                              size_t coordinates, size_t dimension, const size_t *shape,
                              const size_t *window, const int *periodic, cpgd_model **out);

#endif

/* Single calls to the model, on the range of features that the worker has selected. The phi and
 * grad_phi callbacks are adapted to forward and adjoint here. */
#ifndef CPGD_EVALUATE_CALLS_H
#define CPGD_EVALUATE_CALLS_H

#include "evaluate/workspace.h"

/* Calls the model's callback `name` with the worker's workspace, and has its status. */
#define CALL_MODEL(w, name, ...)                                                                   \
    cpgd__model_status(w, (w)->problem->model->ops.name((w)->own->model_state, __VA_ARGS__),       \
                       "the model's " #name)

cpgd_status cpgd__model_status(const worker *w, int code, const char *name);

/* Must precede a worker's calls. Only a model with `select` takes less than all features. */
cpgd_status cpgd__select(worker *w, size_t first, size_t length);

static inline cpgd_status select_all(worker *w)
{
    return cpgd__select(w, 0, w->problem->features);
}

/* f and g start at the first selected feature. Either of `values` and `gradients` may be NULL. With
 * several fields, all arrays but the points come once for each, and f and g lie `features` apart.
 */
cpgd_status cpgd__call_forward(worker *w, size_t count, const double *points, const double *masses,
                               double *f);
cpgd_status cpgd__call_adjoint(worker *w, size_t count, const double *points, const double *g,
                               double *values, double *gradients);

/* The output of phi or else of grad_phi, always from the model, and not checked. */
cpgd_status cpgd__ask_rows(worker *w, bool gradients, size_t count, const double *points,
                           double *out);

/* The outputs of phi and grad_phi, from the worker's cache or else in its scratch memory.
 * `gradients` may be NULL. */
cpgd_status cpgd__call_phi(worker *w, size_t count, const double *points, const double **phi,
                           const double **gradients);

/* The points in one call to the phi callbacks, if each gives so many rows of the selected features.
 */
size_t cpgd__batch_size(const worker *w, size_t rows);

#endif

/* Grids of pixels. */
#ifndef CPGD_INFERENCE_PIXELS_H
#define CPGD_INFERENCE_PIXELS_H

#include "model/model.h"

enum { MOST_AXES = 3 };
enum { LEAST_SPACING = 2 }; /* of knots, in pixels; closer ones would outnumber them */

/* Checks a user's grid, also against `model` unless that is NULL, and counts its pixels. */
cpgd_status cpgd__check_grid(size_t dimension, const size_t *shape, const cpgd_model *model,
                             size_t *area);

/* Checks the arguments of cpgd_add_background. */
cpgd_status cpgd__check_splines(const cpgd_solver *solver, size_t dimension, const size_t *shape,
                                const double *spacing);

#endif

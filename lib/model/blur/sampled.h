#ifndef CPGD_MODEL_BLUR_SAMPLED_H
#define CPGD_MODEL_BLUR_SAMPLED_H

#include "model/blur/blur.h"

/* The blur of any model on shape[2] pixels that looks the same everywhere, whose points are (y, x),
 * or (x) if there is one row. `free` releases it. */
cpgd_status cpgd__blur_of_model(cpgd_model *model, const size_t *shape, blur **out);

#endif

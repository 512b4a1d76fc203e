/* A blur as a model, for the solver. */
#ifndef CPGD_MODEL_BLUR_MODEL_H
#define CPGD_MODEL_BLUR_MODEL_H

#include "model/blur/blur.h"

/* For any kind, which it copies, on a frame of shape[2] pixels. A point is (y, x, depth), without
 * the y if the blur is a signal's, and without the depth unless it has one: the form is then 0. */
cpgd_status cpgd__blur_model(const blur *source, const size_t shape[2], cpgd_model **out);

#endif

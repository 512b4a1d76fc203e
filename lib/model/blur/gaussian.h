#ifndef CPGD_MODEL_BLUR_GAUSSIAN_H
#define CPGD_MODEL_BLUR_GAUSSIAN_H

#include "model/blur/blur.h"

/* Logarithms of the factors within which a source may have a width of its own. */
#define NARROWEST_FORM (-0.9)
#define WIDEST_FORM 1.1

/* The phi of cpgd_model_gaussian, with widths[2] along y and x. */
blur cpgd__gaussian_blur(bool is_signal, const double *widths);

#endif

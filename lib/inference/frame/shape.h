/* Ways in which a source's image may depart from the blur. */
#ifndef CPGD_INFERENCE_FRAME_SHAPE_H
#define CPGD_INFERENCE_FRAME_SHAPE_H

#include "inference/frame/blend.h"

/* Its derivatives by its size, by its stretch along y against x, and by its shear; then four that
 * are lopsided. A signal has only its size and one of those. */
enum { SIZE_MODE, STRETCH_MODE, SHEAR_MODE, LOPSIDED_MODES, SHAPE_MODES = LOPSIDED_MODES + 4 };

/* cpgd__score_modes for the first `count` of them, of source 0. */
bool cpgd__score_shape(const blend *b, const account *a, size_t count, double *scores,
                       double *information);

/* Gains in the linear model. */
typedef struct promises {
    double width;          /* of a width of its own */
    double split, half[2]; /* of the best split, into two that lie so far to each side */
} promises;

promises cpgd__shape_promises(const blend *b, const account *a);

#endif

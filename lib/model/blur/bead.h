/* A blur from the stack of images of one bead, as the camera gave them. */
#ifndef CPGD_MODEL_BLUR_BEAD_H
#define CPGD_MODEL_BLUR_BEAD_H

#include "model/blur/table.h"

/* From stack[slices][height][width], in which entries that are not finite count as missing. A
 * source lies where the middle of the image does, and a unit mass is all the light of one in focus.
 * `free` releases the blur. */
cpgd_status cpgd__blur_of_bead(size_t slices, const size_t shape[2], const double *stack,
                               blur **out);

#endif

/* What a source must gain: more where the background or a neighbour's image is in doubt, and less
 * where sources are so crowded that one more is likely. */
#ifndef CPGD_INFERENCE_FRAME_BARS_H
#define CPGD_INFERENCE_FRAME_BARS_H

#include "inference/frame/blend.h"

/* What errors of the background and of the blur add to the variance of a mass, as shares of its
 * variance under the pixels' noise alone. */
typedef struct added_noise {
    double background, blur;
} added_noise;

added_noise cpgd__added_noise(const blend *b, const account *a, size_t i);

/* For source i, if it does gain `gain`. */
double cpgd__bar_for(const blend *b, const account *a, size_t i, double gain);

/* The least that a source beside source 0 can need. */
double cpgd__least_bar(const blend *b, const account *a);

/* For a width of its own for source 0. */
double cpgd__width_bar(const blend *b, const account *a);

/* Sets `glares`. */
void cpgd__spread_glare(frame *self);

/* The mass that the blur's error may put into each cell. */
void cpgd__stray_masses(const frame *self, double *out);

#endif

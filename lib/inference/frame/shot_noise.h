/* How fast a pixel's variance rises with its light. */
#ifndef CPGD_INFERENCE_FRAME_SHOT_NOISE_H
#define CPGD_INFERENCE_FRAME_SHOT_NOISE_H

#include "inference/frame/frame.h"
#include "inference/frame/robust.h"

/* What some frames show. It starts as zeros. */
typedef struct noise_evidence {
    reading *slopes; /* under each source */
    size_t count, capacity;
    double scores; /* their sum, against the least slope that the settings allow */
    double squares, cubes, cube_variance; /* sums over the residuals away from the sources */
} noise_evidence;

/* Adds a frame that has been searched. */
cpgd_status cpgd__examine_noise(frame *f, noise_evidence *out);

/* 0 unless it is clear. */
double cpgd__slope_of(noise_evidence *seen);

#endif

/* The steps from a bead's raw stack to a clean one. Each changes it in place. */
#ifndef CPGD_MODEL_BLUR_STACK_H
#define CPGD_MODEL_BLUR_STACK_H

#include "base/memory.h"

typedef struct bead_stack {
    size_t slices, height, width;
    double *values;
    arena *scratch;
} bead_stack;

static inline size_t area_of(const bead_stack *s)
{
    return s->height * s->width;
}

/* Of a pixel's middle from the image's. */
static inline double offset_of(size_t index, size_t length)
{
    return (double)index - (double)(length - 1) / 2;
}

/* Ring k holds the pixels from k to k + 1 away from the middle. */
static inline size_t ring_of(const bead_stack *s, size_t pixel)
{
    const double y = offset_of(pixel / s->width, s->height);
    const double x = offset_of(pixel % s->width, s->width);
    return (size_t)sqrt(y * y + x * x);
}

typedef struct level {
    double mean, deviation;
} level;

/* Of the values that are not outliers. It reorders them. */
level cpgd__robust_level(size_t count, double *values);

/* Fills in missing pixels, and replaces hot and dead ones. */
cpgd_status cpgd__repair_stack(bead_stack *s);

/* Wings of height (start / radius)^power, from the radius `start` on. */
typedef struct wings {
    double start, height, power;
} wings;

/* Subtracts a background that is linear in y, x and depth. `*deviation` is the noise on it. The
 * wings are those in focus, and have no height unless they are clear. */
cpgd_status cpgd__remove_background(bead_stack *s, double *deviation, wings *outskirts);

/* Removes noise, and keeps only as many slices, evenly spread between the first and the last, as
 * the rest needs. `*error` is the noise that is left, relative to the norm. */
cpgd_status cpgd__smooth_stack(bead_stack *s, double deviation, double *error);

#endif

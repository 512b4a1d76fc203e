/* A blur: the light that a unit source gives each pixel near it, wherever it lies in the frame. */
#ifndef CPGD_MODEL_BLUR_BLUR_H
#define CPGD_MODEL_BLUR_BLUR_H

#include "base/memory.h"

#include <math.h>

/* A source's point. The last coordinate changes the blur's form: it is a depth, in slices from the
 * middle one, or the logarithm of a factor on the width. A signal is a frame of one row. */
enum { ALONG_Y, ALONG_X, ALONG_FORM, BLUR_COORDINATES };

/* A rectangle of pixels. Pixel (i, j) covers [i, i + 1) in y and [j, j + 1) in x. */
typedef struct box {
    ptrdiff_t top, left;
    size_t height, width;
} box;

typedef struct blur blur;

/* Sets values[height][width] over any box. Unless `slopes` is NULL, their derivatives by
 * coordinate c go to slopes + c * stride. `work` has room for drawing_room(where) numbers. */
typedef void blur_drawing(const blur *self, const double *point, box where, double *values,
                          double *slopes, size_t stride, double *work);

static inline size_t drawing_room(box where)
{
    return 8 * (where.height + where.width + 8);
}

/* Each kind begins with this, and is one block of memory that holds no pointer into itself, so it
 * can be copied and freed as bytes. */
struct blur {
    blur_drawing *draw;
    size_t bytes;
    bool is_signal;   /* it does not depend on y */
    bool has_depth;   /* the form is a depth */
    double forms[2];  /* the least and the greatest; equal if it has only one form */
    double widths[2]; /* along y and x, of the nearest Gaussian at the form 0 */
    double reach[2];  /* along y and x: there is no light beyond, at the form 0 or at any depth */
    double error;     /* of the blur itself, relative to its norm, as far as that is known */
};

/* Over its axes, at the form 0. */
static inline double mean_width(const blur *b)
{
    return sqrt(b->widths[b->is_signal] * b->widths[ALONG_X]);
}

#endif

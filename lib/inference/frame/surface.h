/* A quantity that varies across a frame as fast as its measurements show, and no faster. */
#ifndef CPGD_INFERENCE_FRAME_SURFACE_H
#define CPGD_INFERENCE_FRAME_SURFACE_H

#include "base/memory.h"

/* Values at the centres of equal cells that cover the frame. */
typedef struct surface {
    size_t rows, columns;
    double *values;
} surface;

static inline size_t cells_of(surface s)
{
    return s.rows * s.columns;
}

/* Of `cells` along an axis, the one that holds the centre of part `index` of `parts`. */
static inline size_t cell_of(size_t index, size_t parts, size_t cells)
{
    return (2 * index + 1) * cells / (2 * parts);
}

/* Bilinear interpolation, which goes on in straight lines to the edges, and stays above `least`. */
cpgd_status cpgd__regrid(arena *scratch, surface from, double least, surface to);

enum { GUARDED_STEPS = 2 };

/* How the finest steps of a smoothing go. */
typedef struct smoothing {
    size_t stiff;   /* so many keep no departure */
    size_t guarded; /* so many keep none that stands out as a source would */
    bool is_first;  /* no source is modelled yet, so the very finest keeps none at all */
    bool is_signed; /* a source may be negative */
} smoothing;

/* Replaces measurements, whose precisions are `weights`, by estimates. Cells are pooled in twos
 * along each axis, again and again. From the coarsest down, each cell's departure from the coarser
 * estimate is kept as far as those around it show more than noise. Each estimate's variance goes to
 * `posterior`, and what that would be without its own measurement to `prior`. */
cpgd_status cpgd__smooth(arena *scratch, surface measured, const double *weights, smoothing how,
                         double *posterior, double *prior);

#endif

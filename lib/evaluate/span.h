/* R on the fits base + sum_k x[k] directions[k], for one or two directions. It is convex in x, and
 * needs no call to the model. */
#ifndef CPGD_EVALUATE_SPAN_H
#define CPGD_EVALUATE_SPAN_H

#include "evaluate/workspace.h"

typedef struct span {
    size_t count;
    const double *base, *directions[2]; /* [features] */
    double *f, *g;                      /* at the latest x */
} span;

/* Takes `f` and `g` from scratch memory. */
cpgd_status cpgd__span_open(worker *w, span *s);

/* R and its slopes[count] at x[count]. */
cpgd_status cpgd__span_loss(worker *w, const span *s, const double *x, double *value,
                            double *slopes);

/* The second derivatives bends[count][count] at the latest x. */
cpgd_status cpgd__span_bends(worker *w, const span *s, double *bends);

#endif

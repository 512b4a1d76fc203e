/* J' to second order around a set of points, in a tangent frame at each. */
#ifndef CPGD_EVALUATE_LOCAL_H
#define CPGD_EVALUATE_LOCAL_H

#include "problem/problem.h"

typedef struct local {
    size_t count;
    const double *points;
    const double *signs;     /* [count]: numbers whose sign bit tells the copy */
    const double *gradients; /* [count][coordinates]: of J' on that copy */

    /* Frames are orthonormal when lengths are in resolutions. A vector along which descent would
     * push through a wall is zero, so a step in the frame keeps the point on its wall. */
    double *frames;   /* [count][dimension][coordinates] */
    double *slopes;   /* [count][dimension] */
    double *hessians; /* [count][dimension][dimension] */
} local;

/* Each fills in its part from scratch memory. Frames and slopes come first. */
cpgd_status cpgd__local_frames(worker *w, local *at);
cpgd_status cpgd__local_hessians(worker *w, const double *g, local *at);

/* Moves copies of the points by `step` along frame vector `a`, or against it where a wall is in
 * the way; steps[count] says which. */
cpgd_status cpgd__local_nudge(worker *w, const local *at, size_t a, double step, double *moved,
                              double *steps);

/* Whether the gradient of J' jumps within a thousandth of a resolution of any point. */
cpgd_status cpgd__local_kinks(worker *w, const double *g, const local *at, bool *found);

/* Makes each Hessian positive semidefinite, by turning the sign of its negative eigenvalues. */
cpgd_status cpgd__local_convexify(worker *w, local *at);

/* The tangent vector with the given components in the frame of point i. */
void cpgd__local_vector(const problem *p, const local *at, size_t i, const double *components,
                        double *vector);

/* Takes rows of `length` entries, for phi and each of its derivatives in coordinates, to rows for
 * phi on the copy of point i and each of its derivatives along that point's frame. */
void cpgd__local_convert(const problem *p, const local *at, size_t i, size_t length,
                         const double *from, size_t from_stride, double *to, size_t to_stride);

/* out[count][dimension + 1]: the adjoint at the first `count` points, converted likewise. */
cpgd_status cpgd__local_adjoint(worker *w, const local *at, size_t count, const double *g,
                                double *out);

#endif

/* J' to second order around a set of points, in a tangent frame at each. */
#ifndef CPGD_EVALUATE_LOCAL_H
#define CPGD_EVALUATE_LOCAL_H

#include "evaluate/measure.h"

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
    bool is_diagonal; /* each frame vector lies along its own coordinate */
} local;

/* The particles of an evaluated measure, as yet without frames. */
static inline local atoms_of(const measure *nu)
{
    return (local){nu->count, nu->points, nu->masses, .gradients = nu->gradients};
}

/* Each fills in its part from scratch memory. Frames and slopes come first. */
cpgd_status cpgd__local_frames(worker *w, local *at);
cpgd_status cpgd__local_hessians(worker *w, const double *g, local *at);

/* As cpgd__local_frames, but no wall cuts a frame down. Without `gradients` there are no slopes. */
cpgd_status cpgd__local_whole_frames(worker *w, local *at);

/* `count` points of low discrepancy with whole frames, the same at every call. */
cpgd_status cpgd__local_samples(worker *w, size_t count, local *at);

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

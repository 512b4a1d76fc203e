/* The domain of the measure. A point has `coordinates` numbers and `dimension` degrees of freedom;
 * both are at least 1 and at most 65,536. */
#ifndef CPGD_MANIFOLD_H
#define CPGD_MANIFOLD_H

#include "core.h"

/* The first three callbacks are required. Points and vectors are [count][coordinates]. */
typedef struct cpgd_manifold_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* Turn gradients in coordinates into Riemannian gradients, in place. Linear in `vectors`. */
    int (*project)(void *user, size_t count, const double *points, double *vectors);
    /* Move points along tangent vectors, in place. At a wall, stop at its nearest point. */
    int (*retract)(void *user, size_t count, double *points, const double *vectors);
    /* Map rows of [0,1)^dimension onto the whole manifold, piecewise smoothly and fairly evenly. */
    int (*sample)(void *user, size_t count, const double *uniform, double *points);

    /* Replace each row of `targets` by the tangent vector that leads to it from its point (the
     * logarithm). Fallback: the difference of the coordinates. */
    int (*difference)(void *user, size_t count, const double *points, double *targets);
    /* out[count][dimension][coordinates]: an orthonormal basis of each tangent space.
     * Fallback: the projected coordinate axes, orthonormalised. */
    int (*frame)(void *user, size_t count, const double *points, double *out);
    /* Remove from tangent vectors, in place, the part that pushes through a wall on which their
     * point lies. Fallback: the part of a short move that `retract` does not carry out. */
    int (*walls)(void *user, size_t count, const double *points, double *vectors);
    uint64_t flags; /* cpgd_flag bits */
} cpgd_manifold_ops;

/* [0, 2 pi)^dimension, with opposite faces joined. */
CPGD_API cpgd_status cpgd_manifold_torus(size_t dimension, cpgd_manifold **out);

/* The torus [0, periods[0]) x [0, periods[1]) x ... */
CPGD_API cpgd_status cpgd_manifold_torus_periods(size_t dimension, const double *periods,
                                                 cpgd_manifold **out);

/* The unit sphere, with dimension + 1 coordinates. */
CPGD_API cpgd_status cpgd_manifold_sphere(size_t dimension, cpgd_manifold **out);

/* A box with its walls. Each lower[i] is at most upper[i]; equal ends fix that coordinate. */
CPGD_API cpgd_status cpgd_manifold_box(size_t dimension, const double *lower, const double *upper,
                                       cpgd_manifold **out);

/* A point is the coordinates of `first` followed by those of `second`. */
CPGD_API cpgd_status cpgd_manifold_product(cpgd_manifold *first, cpgd_manifold *second,
                                           cpgd_manifold **out);

/* Two copies of `base`. Callbacks see base points; the copy is the sign bit of the mass.
 * A product with one signed factor is signed; signing twice is an error. */
CPGD_API cpgd_status cpgd_manifold_signed(cpgd_manifold *base, cpgd_manifold **out);

/* The signed sphere for a phi that is odd in these dimension + 1 coordinates, as in a factor of a
 * tensor. A mass at -x is the opposite mass at x, so the two merge. A product may have many. */
CPGD_API cpgd_status cpgd_manifold_signed_axes(size_t dimension, cpgd_manifold **out);

CPGD_API cpgd_status cpgd_manifold_custom(const cpgd_manifold_ops *ops, void *user,
                                          size_t dimension, size_t coordinates,
                                          cpgd_manifold **out);

CPGD_API void cpgd_manifold_free(cpgd_manifold *manifold);

/* Both are 0 for NULL. */
CPGD_API size_t cpgd_manifold_dimension(const cpgd_manifold *manifold);
CPGD_API size_t cpgd_manifold_coordinates(const cpgd_manifold *manifold);

#endif

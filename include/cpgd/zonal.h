/* Zonal kernels on the sphere: phi[k] depends on a point x only through its cosine with direction
 * k, and is the same at x and -x. A point is then an axis, as a fibre's is. */
#ifndef CPGD_ZONAL_H
#define CPGD_ZONAL_H

#include "core.h"

/* The sphere with x and -x taken as one point, so that atoms at opposite ends merge. A point has
 * dimension + 1 coordinates, and either sign. */
CPGD_API cpgd_status cpgd_manifold_axes(size_t dimension, cpgd_manifold **out);

/* The profile h, which is even and smooth, so that h'(0) = 0. */
typedef struct cpgd_zonal_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* values[k] = h(cosines[k]) and slopes[k] = h'(cosines[k]), for cosines from 0 to 1. Each call
     * covers all directions in order, so h may differ between them. */
    int (*evaluate)(void *user, size_t count, const double *cosines, double *values,
                    double *slopes);
    uint64_t flags; /* cpgd_flag bits */
} cpgd_zonal_ops;

/* phi[k] = h(|<x, directions[k]>|), for directions[features][coordinates], which are normalised. */
CPGD_API cpgd_status cpgd_model_zonal(const cpgd_zonal_ops *ops, void *user, size_t coordinates,
                                      size_t features, const double *directions, cpgd_model **out);

/* The diffusion-MRI signal of one fibre along x, over the signal without weighting:
 *     phi[k] = exp(-b[k] (across + (along - across) <x, directions[k]>^2))
 * with directions[features][3]. The diffusivities are in the units of 1 / b; in white matter they
 * are about 1.7e-3 and 0.3e-3 mm^2/s. Where b[k] is 0 the direction is not read. */
CPGD_API cpgd_status cpgd_model_fibre(size_t features, const double *b, const double *directions,
                                      double along, double across, cpgd_model **out);

#endif

/* The model phi: what a unit mass at a point adds to each of `features` observations. */
#ifndef CPGD_MODEL_H
#define CPGD_MODEL_H

#include "core.h"

/* Give phi and grad_phi, or forward and adjoint, or all four. The rest is optional: it is how the
 * built-in models get their speed and their bounded certificates. Below, u(x) = <phi(x), g>. */
typedef struct cpgd_model_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    /* Optional. Each solver thread makes one workspace and passes it in place of `user` below. */
    int (*workspace_new)(void *user, void **workspace);
    void (*workspace_free)(void *workspace);
    /* out[count][features] */
    int (*phi)(void *user, size_t count, const double *points, double *out);
    /* out[count][coordinates][features] */
    int (*grad_phi)(void *user, size_t count, const double *points, double *out);
    /* f[features] = sum_i masses[i] phi(points[i]) */
    int (*forward)(void *user, size_t count, const double *points, const double *masses, double *f);
    /* values[i] = u(points[i]); gradients[count][coordinates] is its gradient, or NULL. */
    int (*adjoint)(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients);

    /* out[count][coordinates][coordinates]: the second derivatives of u. Used on boxes and tori.
     * Fallback: differences of the adjoint's gradients. */
    int (*hessian)(void *user, size_t count, const double *points, const double *g, double *out);

    /* For a model whose features are separate samples; it needs a workspace. Until the next call,
     * phi, grad_phi, forward, adjoint and hessian act as if the model had only the `length`
     * features from `first` on. The callbacks below always cover all features. */
    int (*select)(void *workspace, size_t first, size_t length);

    /* lengths[coordinates]: the least |phi| / |d phi / d x_c| over the domain, roughly: sqrt(2)
     * sigma for a Gaussian, 1/k for cos(k x). Fallback: an estimate from samples. */
    int (*resolution)(void *user, double *lengths);

    /* For a local phi. Two points interact by less than `tolerance`, relative to the diagonal of
     * the interaction matrix, once sum_c ((x_c - y_c) / radii[c])^2 > 1. INFINITY is allowed. */
    int (*reach)(void *user, double tolerance, double *radii);

    /* Blocks of the interaction matrix, to a relative `tolerance`. With q = coordinates + 1,
     * A_0 = phi and A_(1+c) = d phi / d x_c, and (i, j) = (pairs[2 p], pairs[2 p + 1]):
     *     blocks[p][a][b] = sum_k A_a(points[i])[k] curvature[k] A_b(points[j])[k]
     * A NULL `curvature` is all ones. Pairs have j <= i and are sorted by i.
     * Fallback: a dense product of the rows of phi and grad_phi. */
    int (*interaction)(void *user, size_t count, const double *points, const double *curvature,
                       double tolerance, size_t pair_count, const size_t *pairs, double *blocks);

    /* For a local phi: the features at which it or its gradient exceeds `tolerance` of its peak,
     * in increasing order, and values[length][q] there, with q and A as above. The arrays belong
     * to the model and must last until its next callback. It couples atoms to unpenalised terms. */
    int (*patch)(void *user, const double *point, double tolerance, size_t *length,
                 const size_t **indices, const double **values);

    /* Announces the `g` of the calls to scan and bound that follow, so that work on it is done
     * once. */
    int (*scan_start)(void *user, const double *g);

    /* u on a grid of a box or torus: values[counts[0]][counts[1]]... at the points
     * (nodes[0][i], nodes[1][j], ...). Nodes increase along each axis. Fallback: the adjoint. */
    int (*scan)(void *user, const double *g, const size_t *counts, const double *const *nodes,
                double *values);

    /* Over the box from `lower` to `upper`: derivatives[c] >= |d^order u / d x_c^order|, and
     * `*error` >= the error of the values of scan and adjoint that comes from truncation. The
     * order is from 1 to 16. A model that has this gets bounded certificates on boxes and tori. */
    int (*bound)(void *user, const double *g, size_t order, const double *lower,
                 const double *upper, double *derivatives, double *error);

    /* For a local phi on a box: a new model, which the solver frees, of only the features that lie
     * from `lower` to `upper`. Its feature k is this one's (*features)[k], which increase and last
     * until the next callback, and its point x is this one's x + origin[coordinates]. A large
     * problem then starts from its tiles, each solved by itself. */
    int (*crop)(void *user, const double *lower, const double *upper, cpgd_model **out,
                double *origin, const size_t **features);

    uint64_t flags; /* cpgd_flag bits */
} cpgd_model_ops;

/* `features` is from 1 to 2^31 - 1. */
CPGD_API cpgd_status cpgd_model_custom(const cpgd_model_ops *ops, void *user, size_t coordinates,
                                       size_t features, cpgd_model **out);

CPGD_API void cpgd_model_free(cpgd_model *model);

/* Both are 0 for NULL. */
CPGD_API size_t cpgd_model_coordinates(const cpgd_model *model);
CPGD_API size_t cpgd_model_features(const cpgd_model *model);

/* f[features] = sum_i masses[i] phi(points[i]), without a solver: to simulate or to predict. */
CPGD_API cpgd_status cpgd_model_forward(cpgd_model *model, size_t count, const double *points,
                                        const double *masses, double *f);

#endif

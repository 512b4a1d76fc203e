/* What models whose features are separate samples have in common. Such a model says how to fill a
 * few rows for one point and one block of samples, and how the derivatives of phi follow from those
 * rows. Ranges, windows, the cache and the callbacks of its table are written here once. */
#ifndef CPGD_MODEL_SAMPLED_H
#define CPGD_MODEL_SAMPLED_H

#include "model/model.h"
#include "simd/waves.h"

enum {
    MOST_ROWS = 3,         /* for one point */
    MOST_KEPT_RANGES = 32, /* side by side in a cache; few enough to search one by one */
    MOST_ORDER = 16        /* of a derivative that can be bounded */
};

/* phi or one of its derivatives is sign rates^power times a row, with a power of at most 2. */
typedef struct row_term {
    size_t row, power;
    double sign;
} row_term;

typedef struct sampled sampled;
struct sampled {
    size_t features, coordinates, rows;
    const row_term *terms; /* phi, then its gradient, then its Hessian */
    /* out[rows][BLOCK], for `length` samples of one block. */
    void (*fill)(const sampled *model, const double *point, size_t first, size_t length,
                 double *out);
    double *rates;   /* how fast each sample changes along the first coordinate */
    double *windows; /* [blocks][2]: the first coordinates outside which a block is 0; or NULL */
};

/* The first `held` sets of rows that a pass over a range fills, from the place `start` on. */
typedef struct kept_range {
    size_t first, length, start, held;
} kept_range;

/* A workspace, or the first member of one. */
typedef struct sampler {
    const sampled *model;
    size_t first, length;
    double *points, *rows; /* the cache's key, and its contents */
    size_t count, points_capacity, rows_capacity, range_count;
    kept_range ranges[MOST_KEPT_RANGES];
    double moments[MOST_ORDER + 1]; /* of the announced g; negative until asked for */
} sampler;

/* A zeroed workspace of `size` bytes, and its end. */
cpgd_status cpgd__sampler_new(const sampled *model, size_t size, void **workspace);
void cpgd__sampler_free(void *workspace);

/* Forgets the moments of the last g. */
int cpgd__sampler_announce(void *workspace, const double *g);

/* sum_k |g[k]| |rates[k]|^order */
double cpgd__sampler_moment(sampler *work, const double *g, size_t order);

/* The callbacks that sum over the samples one point at a time. */
int cpgd__sampled_forward(void *workspace, size_t count, const double *points, const double *masses,
                          double *f);
int cpgd__sampled_adjoint(void *workspace, size_t count, const double *points, const double *g,
                          double *values, double *gradients);
int cpgd__sampled_hessian(void *workspace, size_t count, const double *points, const double *g,
                          double *out);

/* Adds phi, grad_phi and select to `ops`, with forward, adjoint and hessian unless it has them, and
 * goes on as cpgd__model_built_in. `model` is the first member of the table's `user`. */
cpgd_status cpgd__sampled_model(cpgd_model_ops ops, sampled *model, cpgd_model **out);

#endif

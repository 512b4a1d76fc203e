/* A loss is its table of callbacks, whether it is built in or a user's. */
#ifndef CPGD_LOSS_LOSS_H
#define CPGD_LOSS_LOSS_H

#include "base/memory.h"

struct cpgd_loss {
    atomic_size_t references;
    cpgd_loss_ops ops;
    void *user;
    size_t features;
    const char *unshareable; /* NULL, or why this cannot be one rank's part of a larger loss */
    bool has_full_hessian;   /* as is known without a probe; its size is then taken as 1 */
    bool has_walls;          /* its curvature jumps up, where an inequality comes into force */
    bool is_quadratic;       /* and pointwise, as is known without a probe */

    /* Unless it is 0, feature e is in block e % blocks, and on each block the Hessian is diag(h)
     * less q q'. Such a loss has `hessian_times` and these two. The second starts from g. */
    size_t blocks;
    double (*value_and_gradient)(const void *user, const double *f, double *g);
    void (*block_curvature)(const void *user, const double *g, double *h, double *q);
};

/* As cpgd_loss_custom, but `destroy` is also called when construction fails. */
cpgd_status cpgd__loss_built_in(const cpgd_loss_ops *ops, void *user, size_t features,
                                cpgd_loss **out);

/* Marks the outputs of a pointwise callback as unwritten for `count` features from `first` on. */
static inline void mark_terms(size_t first, size_t count, double *values, double *slopes,
                              double *curvatures)
{
    cpgd__mark_unwritten(count, values + first);
    cpgd__mark_unwritten(count, slopes + first);
    if (curvatures)
        cpgd__mark_unwritten(count, curvatures + first);
}

/* The part of a pointwise loss on `count` of its features, which increase. */
cpgd_status cpgd__loss_part(cpgd_loss *whole, size_t count, const size_t *features,
                            cpgd_loss **out);

/* R and its gradient over the `length` features from `first` on, at which f and g start. Only a
 * pointwise loss takes less than all features. INFEASIBLE where R is infinite. */
cpgd_status cpgd__loss_evaluate(const cpgd_loss *loss, size_t first, size_t length, const double *f,
                                double *value, double *g);

/* The diagonal h[features] of the Hessian of R at f, where the gradient is g. `*diagonal` tells
 * whether that is the whole Hessian; if not, h is a constant of the right size. */
cpgd_status cpgd__loss_curvature(const cpgd_loss *loss, arena *scratch, const double *f,
                                 const double *g, double *h, bool *diagonal);

/* The Hessian of R at f times each of vectors[count][features]. */
cpgd_status cpgd__loss_hessian_products(const cpgd_loss *loss, arena *scratch, const double *f,
                                        const double *g, size_t count, const double *vectors,
                                        double *out);

static inline cpgd_status cpgd__loss_hessian_times(const cpgd_loss *loss, arena *scratch,
                                                   const double *f, const double *g,
                                                   const double *v, double *out)
{
    return cpgd__loss_hessian_products(loss, scratch, f, g, 1, v, out);
}

#endif

/* The augmented Lagrangian of bounds on some features: R(f) + sum_k y_k r_k + rho_k r_k^2 / 2. For
 * an equality, r is the feature less its bound. An inequality with room to spare has r = -y / rho,
 * and adds only a constant. */
#ifndef CPGD_LOSS_AUGMENTED_H
#define CPGD_LOSS_AUGMENTED_H

#include "loss/loss.h"

typedef struct lagrangian {
    cpgd_loss *base;     /* R, of the first features */
    size_t first, count; /* the bounded features, which are those or the rest */
    double *lower, *upper, *multipliers;
    double penalty, *weights; /* rho_k is their product, and positive */
} lagrangian;

typedef struct bound_term {
    double residual, value, slope, curvature; /* the slope is the next multiplier */
} bound_term;

static inline bound_term bound_term_at(const lagrangian *of, size_t k, double feature)
{
    const double rho = of->penalty * of->weights[k], y = of->multipliers[k];
    const double above = feature - of->upper[k], below = feature - of->lower[k];
    if (y + rho * above < 0 && y + rho * below > 0)
        return (bound_term){-y / rho, .value = -y * (y / rho) / 2};
    const double r = y + rho * above >= 0 ? above : below;
    return (bound_term){r, r * (y + rho * r / 2), y + rho * r, rho};
}

/* A loss that borrows `of`, whose numbers its owner may change between evaluations. */
cpgd_status cpgd__loss_augmented(lagrangian *of, cpgd_loss **out);

#endif

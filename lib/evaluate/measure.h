/* A discrete measure, with all that one evaluation tells about it. */
#ifndef CPGD_EVALUATE_MEASURE_H
#define CPGD_EVALUATE_MEASURE_H

#include "evaluate/workspace.h"

typedef struct measure {
    size_t count, capacity;
    double *points;       /* [count][coordinates] */
    double *masses;       /* the sign bit tells the copy, also of a zero */
    double *damping;      /* what Newton's method has learnt about each atom; 0 for nothing yet */
    double *coefficients; /* of the unpenalised terms */
    size_t coefficient_capacity;

    bool evaluated; /* the rest holds only if this does */
    double objective, total_mass;
    double level;      /* what J' adds to <phi, g>: lambda, and the multiplier of a fixed mass */
    double *variation; /* J' at each particle, on its own copy */
    double *gradients; /* [count][coordinates]: of that J' in coordinates, not yet Riemannian */
    double *f, *g;     /* [features]: the fit, and the gradient of R there */
    double rounding;   /* the change in J that rounding can hide */
    double noise;      /* that phi's own adds to J' */
    bool fitted;       /* the coefficients are the best for these particles, */
    double unfitted;   /* but for this much of J */
} measure;

void cpgd__measure_free(measure *nu);

/* Makes room for `count` particles, keeping those that are there. */
cpgd_status cpgd__measure_reserve(const problem *p, measure *nu, size_t count);

/* Copies particles and coefficients, but not the evaluation. */
cpgd_status cpgd__measure_copy(const problem *p, measure *to, const measure *from);

cpgd_status cpgd__measure_append(const problem *p, measure *nu, const double *point, double mass);

/* Appends all of `more`, with what is known at each particle. Without mass, it leaves `nu`
 * evaluated. */
cpgd_status cpgd__measure_extend(const problem *p, measure *nu, const measure *more);

/* Keeps the marked particles, or if `keep` is NULL those that have mass. An evaluation stays valid
 * if no mass goes. */
void cpgd__measure_filter(const problem *p, measure *nu, const bool *keep);

static inline void measure_swap(measure *a, measure *b)
{
    const measure kept = *a;
    *a = *b;
    *b = kept;
}

double cpgd__total_mass(const measure *nu);

/* out[count][amplitude_size] */
void cpgd__amplitudes_of(const problem *p, const measure *nu, double *out);

/* Scales the masses to the problem's total, if it has one and they are not all zero. */
void cpgd__hold_mass(const problem *p, measure *nu);

/* Sets `level`, from a `variation` that has only lambda. The multiplier of a fixed mass is that for
 * which the mean of J' over the measure is zero. */
void cpgd__find_level(const problem *p, measure *nu);

/* The problem whose J' is that of the evaluated `nu` everywhere, and whose mass is free. */
static inline problem at_level(const problem *p, const measure *nu)
{
    return p->total_mass > 0 ? with_total_mass(with_lambda(*p, nu->level), 0) : *p;
}

/* J and J' at the present coefficients. A refusal means that this measure is out of bounds. */
cpgd_status cpgd__evaluate(worker *w, measure *nu);

/* J and J' at the best coefficients, unless they are known already. */
cpgd_status cpgd__refresh(worker *w, measure *nu);

/* Sets `zero` to the refreshed zero measure, from the coefficients of `near`. */
cpgd_status cpgd__refresh_zero(worker *w, const measure *near, measure *zero);

/* Turns <phi, g> and its gradients into J' on each particle's own copy. */
void cpgd__take_copies(const problem *p, measure *nu);

/* Sets `variation` and `gradients` at the points of `at`, for another measure's g. */
cpgd_status cpgd__probe(worker *w, const double *g, measure *at);

/* Points `variation` and `gradients` at scratch memory with an unbiased estimate of them, from
 * `batch` of the features. `nu` must not own its arrays. */
cpgd_status cpgd__estimate_variation(worker *w, generator *random, size_t batch, measure *nu);

/* f += all of the fit that is not the particles': the offset, and the terms with `coefficients`. */
cpgd_status cpgd__add_unpenalised(worker *w, const double *coefficients, double *f);

#endif

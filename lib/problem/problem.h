/* What is to be solved, and nothing else. A problem is a value: it is never changed, and whoever
 * needs another lambda or loss makes another. It borrows its parts, whose owner must outlive it. */
#ifndef CPGD_PROBLEM_PROBLEM_H
#define CPGD_PROBLEM_PROBLEM_H

#include "loss/loss.h"
#include "model/amplitudes.h"
#include "problem/terms.h"

typedef struct problem {
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    double lambda;
    size_t dimension, coordinates, features;
    bool has_kinks;       /* in phi, so that second derivatives say nothing about it */
    const terms *terms;   /* unpenalised; NULL for none */
    const double *offset; /* [features]: a fixed part of the fit; NULL for none */
    double total_mass;    /* to which every measure is scaled; 0 where it is free */
    double scale;         /* of J', where constraints have multipliers in g; otherwise 0 */

    /* For the base of a problem with amplitudes. Masses, f and g then come so many times over, and
     * so do the adjoint's outputs, unless it `takes_norm`: then u = -sum_j <phi, g_j>^2. */
    size_t fields;
    bool takes_norm;
    struct elimination *elimination; /* of the amplitudes, which gives that problem a J */
} problem;

static inline cpgd_status require_match(const cpgd_manifold *manifold, const cpgd_model *model)
{
    REQUIRE_POINTER(manifold);
    REQUIRE_POINTER(model);
    REQUIRE(model->coordinates == manifold->coordinates,
            "The model has %zu coordinates but the manifold has %zu.", model->coordinates,
            manifold->coordinates);
    return CPGD_OK;
}

static inline problem problem_from(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss,
                                   double lambda)
{
    return (problem){manifold,
                     model,
                     loss,
                     lambda,
                     manifold->dimension,
                     manifold->coordinates,
                     model->features,
                     .has_kinks = model->ops.flags & CPGD_NONSMOOTH};
}

static inline problem with_lambda(problem p, double lambda)
{
    p.lambda = lambda;
    return p;
}

static inline problem with_loss(problem p, cpgd_loss *loss)
{
    p.loss = loss;
    return p;
}

static inline problem with_terms(problem p, const terms *b)
{
    p.terms = b;
    return p;
}

static inline problem with_offset(problem p, const double *offset)
{
    p.offset = offset;
    return p;
}

static inline problem with_kinks(problem p, bool has_kinks)
{
    p.has_kinks = has_kinks;
    return p;
}

static inline problem with_fields(problem p, size_t fields)
{
    p.fields = fields;
    p.takes_norm = false;
    return p;
}

static inline problem with_total_mass(problem p, double mass)
{
    p.total_mass = mass;
    return p;
}

static inline bool is_constrained(const problem *p)
{
    return p->total_mass > 0 || p->scale > 0;
}

static inline size_t field_count(const problem *p)
{
    return MAX(p->fields, 1);
}

/* The model and the manifold that the user sees. */
static inline cpgd_model *physical_model(const problem *p)
{
    return p->model->amplitudes ? p->model->amplitudes->model : p->model;
}

static inline cpgd_manifold *physical_manifold(const problem *p)
{
    return p->model->amplitudes ? p->model->amplitudes->manifold : p->manifold;
}

/* The base of a problem with amplitudes, with a field for each component. */
static inline problem base_problem(const problem *p)
{
    const lifting *of = p->model->amplitudes;
    const problem base = problem_from(of->manifold, of->model, p->loss, p->lambda);
    return with_fields(with_kinks(base, p->has_kinks), of->size);
}

static inline size_t amplitude_size(const problem *p)
{
    return p->model->amplitudes ? p->model->amplitudes->size : 1;
}

static inline size_t term_count(const problem *p)
{
    return p->terms ? p->terms->count : 0;
}

/* The model's second derivatives, scans and bounds are along coordinates, so they serve only where
 * those are the axes of the chart, and only for one field at a time. */
#define OFFERS_FOR_A_FIELD(p, callback)                                                            \
    ((p)->model->ops.callback && !((p)->manifold->traits & HAS_CURVED_AXES))
#define OFFERS(p, callback) (OFFERS_FOR_A_FIELD(p, callback) && !(p)->takes_norm)

static inline bool finds_own_peaks(const problem *p)
{
    return p->model->peaks && !p->takes_norm;
}

static inline bool is_concurrent(const problem *p)
{
    return !(p->manifold->traits & NEEDS_ONE_THREAD) &&
           p->model->ops.flags & p->loss->ops.flags & CPGD_CONCURRENT;
}

#endif

/* What is to be solved, and nothing else. A problem is a value: it is never changed, and whoever
 * needs another lambda or loss makes another. It borrows its parts, whose owner must outlive it. */
#ifndef CPGD_PROBLEM_PROBLEM_H
#define CPGD_PROBLEM_PROBLEM_H

#include "loss/loss.h"
#include "manifold/manifold.h"
#include "model/model.h"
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

static inline size_t term_count(const problem *p)
{
    return p->terms ? p->terms->count : 0;
}

/* The model's second derivatives, scans and bounds are along coordinates, so they serve only where
 * those are the axes of the chart. */
#define OFFERS(p, callback) ((p)->model->ops.callback && !((p)->manifold->traits & HAS_CURVED_AXES))

static inline bool is_concurrent(const problem *p)
{
    return !(p->manifold->traits & NEEDS_ONE_THREAD) &&
           p->model->ops.flags & p->loss->ops.flags & CPGD_CONCURRENT;
}

#endif

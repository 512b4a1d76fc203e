/* Families of functions on a line, as models through plain callbacks, for problems of moments. */
#ifndef CPGD_TESTS_BASES_H
#define CPGD_TESTS_BASES_H

#include "support/check.h"

typedef enum basis_kind {
    LEGENDRE, /* on [-1, 1] */
    MONOMIALS,
    FOURIER, /* 1, cos x, sin x, cos 2x, ... */
    STEP     /* the logistic function of (x - place) / width */
} basis_kind;

enum { LARGEST_BASIS = 160 };

/* `count` functions from number `first` on. A model borrows it. */
typedef struct basis {
    basis_kind kind;
    size_t first, count;
    double place, width;
} basis;

/* Either output may be NULL. */
void basis_at(const basis *b, double x, double *values, double *slopes);
cpgd_model *basis_model(const basis *b);
cpgd_manifold *interval(double lower, double upper);

/* <weights, functions> at x, and its least over many nodes of an interval. */
double basis_sum(const basis *b, const double *weights, double x);
double basis_least(const basis *b, const double *weights, double lower, double upper);

/* A solver's atoms in increasing order. */
typedef struct line_atoms {
    size_t count;
    double points[LARGEST_BASIS], masses[LARGEST_BASIS];
} line_atoms;

line_atoms atoms_in_order(const cpgd_solver *solver);

static inline cpgd_outcome outcome_of(cpgd_solver *solver)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(solver, &outcome));
    return outcome;
}

static inline cpgd_loss *linear_loss(size_t features, const double *costs)
{
    cpgd_loss *loss;
    assert_ok(cpgd_loss_linear(features, costs, &loss));
    return loss;
}

static inline void constrain(cpgd_solver *solver, const basis *psi, const double *lower,
                             const double *upper)
{
    cpgd_model *model = basis_model(psi);
    assert_ok(cpgd_set_constraints(solver, model, lower, upper));
    cpgd_model_free(model);
}

#endif

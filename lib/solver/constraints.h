/* Constraints turn a solve into a sequence of the usual problems, each a warm start for the next.
 * Bounds on features are met by the method of multipliers, and a bound on the misfit by a root
 * search in lambda. Neither waits for a problem to be solved exactly before it moves on. */
#ifndef CPGD_SOLVER_CONSTRAINTS_H
#define CPGD_SOLVER_CONSTRAINTS_H

#include "evaluate/stacked.h"
#include "loss/augmented.h"
#include "solver/automatic.h"

/* The solver's loss is their Lagrangian. Its bounds are on the user's features, or on the `stack`'s
 * combinations of them, which are then the last features of the solver's model. */
typedef struct constraints {
    lagrangian lagrangian;
    stack stack;      /* whose `psi` is NULL if the bounds are on the fit as it is */
    double *unmixing; /* the inverse of the stack's dense mixing */
    size_t bounded;   /* features that have any finite bound */

    /* In the user's units. */
    double *sizes;        /* [count]: the root mean square of each feature over the domain */
    double largest_bound; /* over its size: about the mass that it takes */
    /* Weights [count] on features with upper bounds, whose sum seems positive all over the domain.
     * The least and the largest that it was seen to be; 0 if there are no such weights. */
    double *positive, least_sum, largest_sum;

    /* How far the method has come. */
    double least_mass; /* that the constraints seem to need */
    double size;       /* of J' without them, as from cpgd__unpenalised_size */
    double stiffness;  /* the curvature that they add, times the mass, over the scale of J' */
    double residual;   /* before the latest update, as a share of the features */
    int stuck_updates; /* in a row, that hardly lowered it */
    uint64_t steps;    /* of descent, that the solver had taken by then */
    bool are_multipliers_good; /* as a start for the next solve */

    /* After CPGD_INFEASIBLE. */
    double *proof, proof_of_mass;
    bool is_proof_exact;
} constraints;

typedef struct misfit_bound {
    double bound;               /* INFINITY for none */
    double lambda, loss;        /* at the problem before the present one */
    double slope;               /* of R in the square of lambda, there */
    uint64_t searches;          /* that the solver had made by then */
    int updates, stuck_updates; /* the second in a row, that did not bring R nearer */
} misfit_bound;

/* How a measure stands with its constraints. */
typedef struct standing {
    double unmet;  /* what they add to the gap */
    double change; /* that the next update will make to J', over its scale */
    double doubt;  /* likewise: an error in J' that would mislead it, or a proof of infeasibility */
    bool is_final; /* no update would help */
} standing;

/* ---- Setting them up ---- */

/* Scales the features, and sets the bounds in the Lagrangian. `psi` is NULL for the fit itself. */
cpgd_status cpgd__scale_constraints(const problem *given, cpgd_model *psi, const double *lower,
                                    const double *upper, constraints *self);

/* Sets the penalty of the Lagrangian from the stiffness, the problem's scale and the measure. */
void cpgd__set_penalty(cpgd_solver *solver);

/* Takes a reference to `base`, and makes the solver's next loss. */
cpgd_status cpgd__constraints_set_loss(constraints *self, cpgd_loss *base, cpgd_loss **out);
void cpgd__constraints_free(constraints *self);

/* ---- In the automatic solver. The worker of `a` sees `seen`, which changes with the solver's own
 * problem. Without constraints these do nothing. ---- */

/* Poses the first problem of a solve. */
cpgd_status cpgd__loosen(cpgd_solver *solver, const automatic *a, problem *seen);

/* Tells the next round how the evaluated measure stands. */
void cpgd__review(cpgd_solver *solver);

/* Poses the next problems and follows them with the atoms that are there, or ends the solve. */
cpgd_status cpgd__tighten(cpgd_solver *solver, const automatic *a, problem *seen);

/* ---- Their parts for each kind of constraint. An update may find that it `is_infeasible`. ---- */

cpgd_status cpgd__start_multipliers(cpgd_solver *solver, worker *w);
standing cpgd__review_multipliers(const cpgd_solver *solver);
cpgd_status cpgd__update_multipliers(cpgd_solver *solver, const automatic *a, bool *is_infeasible);

cpgd_status cpgd__start_misfit(cpgd_solver *solver, worker *w);
standing cpgd__review_misfit(const cpgd_solver *solver);
cpgd_status cpgd__update_misfit(cpgd_solver *solver, const automatic *a, bool *is_infeasible);

/* Sets the `proof` if the measure's violation of the constraints gives one. */
cpgd_status cpgd__prove_infeasible(constraints *self, const automatic *a, bool *is_proved);

/* What the Lagrangian adds to the J of the evaluated `nu`; 0 for NULL. */
double cpgd__added_by_constraints(const constraints *self, const measure *nu);

/* By how much bounded feature k lies above its bounds, or if negative below them. */
static inline double excess_of(const lagrangian *of, size_t k, double feature)
{
    return feature - MIN(MAX(feature, of->lower[k]), of->upper[k]);
}

#endif

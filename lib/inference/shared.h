/* The fit of shared parameters together with the atoms. */
#ifndef CPGD_INFERENCE_SHARED_H
#define CPGD_INFERENCE_SHARED_H

#include "solver/solver.h"
#include "step/newton.h"
#include "step/system.h"

enum { MOST_SHARED = 16 };

/* The problems that differ from a solver's only in the model's parameters. */
typedef struct model_family {
    cpgd_solver *pattern;
    cpgd_model_maker make;
    void *user;
    size_t count;
    const double *lower, *upper;
    double deadline;
    stop_request stop;
} model_family;

/* The caller frees either, also after a failure. The solver has the zero measure. */
cpgd_status cpgd__family_model(const model_family *family, const double *parameters,
                               cpgd_model **out);
cpgd_status cpgd__family_solver(const model_family *family, const double *parameters,
                                cpgd_solver **out);

/* One of those problems, without the penalty. It starts as zeros, and is not moved. */
typedef struct member {
    cpgd_solver *solver;
    problem problem;
    worker worker;
    newton newton;
    measure trial;
} member;

cpgd_status cpgd__member_open(model_family *family, const double *parameters, member *m);
void cpgd__member_close(member *m);

/* Minimises R over these atoms and the terms, to a small share of a `lambda` that suits the noise.
 */
cpgd_status cpgd__member_polish(member *m, double lambda, measure *nu);

/* Newton's equations at the evaluated `nu`, with every unknown free that no wall holds. */
cpgd_status cpgd__member_system(member *m, const measure *nu, newton_system *s);

typedef struct joint_fit {
    double parameters[MOST_SHARED];
    double errors[MOST_SHARED]; /* under unit noise */
    measure nu;                 /* whose objective is R */
    double lambda, threshold;   /* of the estimate that gave the atoms */
    double noise;               /* under the atoms */
} joint_fit;

static inline void joint_fit_free(joint_fit *fit)
{
    cpgd__measure_free(&fit->nu);
}

/* What an atom must take from R to be worth having, as one that stands alone does at the threshold.
 */
static inline double price_of_an_atom(double threshold, double noise)
{
    return pow(threshold * noise, 2) / 2;
}

/* Minimises R over the parameters, the atoms and the terms. Atoms may die, but none is born. */
cpgd_status cpgd__joint_minimise(model_family *family, joint_fit *fit);

/* ---- Changes to the atoms, at fixed parameters ---- */

/* Makes `nu` an estimate's atoms. Its coefficients stay. */
cpgd_status cpgd__take_atoms(const problem *p, const cpgd_estimate *estimate, measure *nu);

/* Sets the noise as `estimate` sees it in this fit's residuals. */
cpgd_status cpgd__joint_weigh(model_family *family, cpgd_estimate *estimate, joint_fit *fit);

/* Drops the atoms that are not worth their price once the others have moved to make up for them. */
cpgd_status cpgd__joint_eliminate(model_family *family, joint_fit *fit);

/* Drops all that may only help a stronger one to imitate a source of another shape. */
cpgd_status cpgd__joint_thin(model_family *family, joint_fit *fit);

/* Splits those that most look like two sources. */
cpgd_status cpgd__joint_split(model_family *family, joint_fit *fit);

#endif

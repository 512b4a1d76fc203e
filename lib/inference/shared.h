/* The fit of shared parameters together with a fixed set of atoms. */
#ifndef CPGD_INFERENCE_SHARED_H
#define CPGD_INFERENCE_SHARED_H

#include "solver/solver.h"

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

/* A new solver for one of them, with the zero measure. */
cpgd_status cpgd__family_solver(const model_family *family, const double *parameters,
                                cpgd_solver **out);

typedef struct joint_fit {
    double parameters[MOST_SHARED];
    double errors[MOST_SHARED]; /* under unit noise */
    measure nu;                 /* whose objective is R */
    double lambda, noise;       /* of the estimate that gave the atoms */
} joint_fit;

/* Starts from the atoms of an estimate that `solver` has just made at fit->parameters. */
cpgd_status cpgd__joint_start(model_family *family, cpgd_solver *solver,
                              const cpgd_estimate *estimate, joint_fit *fit);

/* Drops the atoms that may only be helping a stronger one to imitate a source of another shape. */
cpgd_status cpgd__joint_thin(model_family *family, joint_fit *fit);

/* Minimises R over the parameters, the atoms and the terms. Atoms may die, but none is born. */
cpgd_status cpgd__joint_minimise(model_family *family, joint_fit *fit);

#endif

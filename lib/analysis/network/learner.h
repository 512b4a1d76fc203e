#ifndef CPGD_ANALYSIS_LEARNER_H
#define CPGD_ANALYSIS_LEARNER_H

#include "problem/solver.h"

struct cpgd_learner {
    cpgd_activation activation;
    cpgd_goal goal;
    size_t samples, inputs;
    double *centres, *scales; /* [inputs] */
    cpgd_solver *solver;
    cpgd_loss *loss;     /* on all rows */
    cpgd_loss *score;    /* what held-out rows are judged by, if that differs; or NULL */
    double least_lambda; /* below which J' is the rounding of the targets */
    size_t path_length;
    double lambdas[CPGD_LONGEST_LEARNER_PATH], losses[CPGD_LONGEST_LEARNER_PATH];
};

#endif

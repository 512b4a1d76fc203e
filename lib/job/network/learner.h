#ifndef CPGD_JOB_NETWORK_LEARNER_H
#define CPGD_JOB_NETWORK_LEARNER_H

#include "job/job.h"

enum { LONGEST_PATH = 41 }; /* lambdas, which then span six decades */

struct cpgd_learner {
    cpgd_activation activation;
    cpgd_goal goal;
    size_t samples, inputs;
    double *centres, *scales; /* [inputs] */
    cpgd_solver *solver;
    cpgd_loss *loss;     /* on all rows */
    cpgd_loss *score;    /* what held-out rows are judged by, if that differs; or NULL */
    double least_lambda; /* below which J' is the rounding of the targets */
    atomic_size_t references;
    size_t path_length;
    double lambdas[LONGEST_PATH], losses[LONGEST_PATH];
};

#endif

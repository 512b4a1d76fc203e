#ifndef CPGD_JOB_NETWORK_LEARNER_H
#define CPGD_JOB_NETWORK_LEARNER_H

#include "job/job.h"
#include "job/network/targets.h"

enum { LONGEST_PATH = 41 }; /* lambdas, which then span six decades */

struct cpgd_learner {
    cpgd_activation activation;
    size_t samples, inputs, outputs;
    targets targets;
    double *centres, *scales; /* [inputs] */
    cpgd_solver *solver;
    cpgd_loss *loss;     /* on all rows */
    double least_lambda; /* below which J' is the rounding of the targets */
    atomic_size_t references;
    size_t path_length;
    double lambdas[LONGEST_PATH], losses[LONGEST_PATH];
};

/* The solver's measure, with amplitudes[count][outputs] for masses, right after the points. */
cpgd_status cpgd__copy_units(const cpgd_learner *self, particles *out);

#endif

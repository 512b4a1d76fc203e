/* Random and low-discrepancy numbers: GSL's generators on our own memory, so that its aborting
 * error handler is never reached. */
#ifndef CPGD_BASE_RANDOM_H
#define CPGD_BASE_RANDOM_H

#include "base/memory.h"

typedef struct generator {
    unsigned long state[4];
} generator;

void cpgd__seed(generator *random, uint64_t seed);
double cpgd__uniform(generator *random); /* in (0, 1) */
double cpgd__normal(generator *random);

/* out[count][dimension] in (0, 1): a randomly shifted Sobol set, or in more dimensions than Sobol
 * has, a Latin hypercube. */
cpgd_status cpgd__low_discrepancy(generator *random, arena *scratch, size_t count, size_t dimension,
                                  double *out);

#endif

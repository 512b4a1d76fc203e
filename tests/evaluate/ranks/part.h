/* One rank's shard of a scene, on callbacks that can be made to fail. */
#ifndef CPGD_TESTS_PART_H
#define CPGD_TESTS_PART_H

#include "base/error.h"
#include "evaluate/ranks/world.h"
#include "support/scene.h"

enum { MOST_ATOMS = 512 };

typedef enum fault { NO_FAULT, ABORTS, REJECTS, WRITES_NAN } fault;

typedef struct part {
    const scene *scene; /* started, on callbacks, and with a loss that is not CORRELATED */
    fault fault;
    size_t failing_call; /* the number of the callback call that has it, from 1 */

    size_t first, length, calls;
    cpgd_solver *solver;
} part;

/* Makes the solver and joins it to the others. */
cpgd_status part_start(part *p, member *self);

/* All that the ranks must agree on. It has no padding, so it can be compared as bytes. */
typedef struct answer {
    size_t count, outcome;
    double objective, gap;
    double points[MOST_ATOMS * MOST_TEST_COORDINATES], masses[MOST_ATOMS];
} answer;

/* The particles alone; and a solve, with all of the answer. */
cpgd_status read_particles(const cpgd_solver *solver, answer *out);
cpgd_status solve_for(cpgd_solver *solver, answer *out);

#endif

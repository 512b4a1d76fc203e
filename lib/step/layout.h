/* Equal particles laid out over the manifold. */
#ifndef CPGD_STEP_LAYOUT_H
#define CPGD_STEP_LAYOUT_H

#include "solver/solver.h"

/* An argument error unless `count` more particles than `present` are within the stated limit. */
cpgd_status cpgd__require_particles(const problem *p, size_t present, size_t count);

#endif

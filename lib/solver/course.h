#ifndef CPGD_SOLVER_COURSE_H
#define CPGD_SOLVER_COURSE_H

#include "base/error.h"

typedef enum phase { STARTING, DESCENDING, POLISHING, FINISHED } phase;

/* How far the automatic solver has come. All zeros is its start. */
typedef struct course {
    phase phase;
    cpgd_outcome outcome; /* once FINISHED */
    double violation;     /* the largest that the latest search found; 0 before the first */
    double least_violation, least_objective;
    size_t tiles; /* solved so far, of a large problem's start */
    int rounds;
    int caught;      /* rounds in a row that ended with an atom caught on a kink of phi */
    bool polished;   /* Newton's method has nothing left to do */
    int idle_rounds; /* in a row, that lowered neither */
    double stride;   /* of the self-scaled conic steps */
    double accuracy; /* of the interaction matrix */
} course;

#endif

/* Each cluster of strongly coupled atoms has its own damping, and its part of a Newton step is
 * judged on its own. One hard cluster then holds back no other, and the number of steps hardly
 * grows with the number of atoms. */
#ifndef CPGD_STEP_CLUSTERS_H
#define CPGD_STEP_CLUSTERS_H

#include "step/quadratic.h"

typedef enum choice { LATEST, UNCORRECTED, WITHDRAWN } choice;

typedef struct verdict {
    double predicted;   /* the fall in J, by the quadratic model */
    double achieved;    /* by the gradients at both ends of the latest step */
    double uncorrected; /* likewise, before any correction */
    double extent;      /* the squared length of the step */
    double damping;     /* the least of its atoms' */
    choice choice;      /* of step */
} verdict;

typedef struct clusters {
    size_t atoms;
    size_t *first;    /* [atoms]: the first atom of each one's cluster */
    verdict *of;      /* [atoms]: at each first atom; the others are empty */
    double predicted; /* for all together */
} clusters;

static inline verdict *verdict_on(const clusters *s, size_t atom)
{
    return &s->of[s->first[atom]];
}

/* With `as_one`, all atoms form one cluster. */
cpgd_status cpgd__find_clusters(arena *scratch, const quadratic *m, bool as_one, clusters *out);

/* Starts the verdicts on the model's step. */
void cpgd__predict(const quadratic *m, clusters *s);

/* Whether a cluster that matters fell by much less than predicted, or with `either_way`, also
 * by notably more. */
bool cpgd__misses(const clusters *s, bool either_way);

/* Undoes corrections that spoilt a step, and withdraws steps that raised J. Sets the `fall` that is
 * left, and returns whether a changed step is worth evaluating. */
bool cpgd__choose_steps(clusters *s, bool corrected, double *fall);

/* `rounding` is that of J. */
void cpgd__adapt_damping(const clusters *s, bool accepted, double rounding, double *damping);

#endif

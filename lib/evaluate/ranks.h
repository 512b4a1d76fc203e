/* A workspace whose features are spread over ranks: joining them, and the two ends of a call that
 * all make together. Code above this folder sees only totals, and is the same with or without. */
#ifndef CPGD_EVALUATE_RANKS_H
#define CPGD_EVALUATE_RANKS_H

#include "evaluate/exchange.h"
#include "evaluate/measure.h"

/* What must be the same on all ranks, beside the problem. */
typedef struct common_state {
    const measure *nu;
    double tolerance;
    uint64_t seed;
    bool skips_proof;
} common_state;

/* Compares the ranks' problems, and makes the workspace one of the team's. After a failure, the
 * caller must still finish the team's exchanges. */
cpgd_status cpgd__join_ranks(worker *w, team *t, common_state state);

/* Both do nothing without ranks. The second gives all one status, and tells whether it closed a
 * call. A failure may leave their evaluations apart, so it drops what the workspace had derived. */
cpgd_status cpgd__open_collective(worker *w, common_state state);
bool cpgd__close_collective(worker *w, common_state state, cpgd_status *status);

/* Sets each of the `count` flags if it is set on any rank. */
cpgd_status cpgd__on_any_rank(worker *w, size_t count, double *flags);

/* NULL without ranks. */
const team *cpgd__team_of(const workspace *space);

/* The status of a rank whose `object` may be NULL because it could not be made. */
cpgd_status cpgd__require_made(const void *object, const char *name);

#endif

/* Threads as ranks, so that collective calls can be tested without MPI. */
#ifndef CPGD_TESTS_WORLD_H
#define CPGD_TESTS_WORLD_H

#include "support/check.h"

enum { MOST_RANKS = 5 };

typedef struct member {
    struct world *world;
    size_t rank, size;
    cpgd_status status; /* what its part returned, */
    char message[256];  /* and its last error then */
} member;

/* The cpgd_sum of a member. */
int world_sum(void *user, size_t count, double *values);

/* Runs `part` on a thread for each member. The test fails if MPI would have hung or erred: if a
 * rank ends while another waits in a sum, or if their counts differ. */
typedef cpgd_status rank_part(member *self, void *context);
void world_run(size_t size, member *members, rank_part *part, void *context);

/* The same, where all must succeed. */
void world_pass(size_t size, rank_part *part, void *context);

/* The first of `total` things that a rank gets. Later ranks get more. */
static inline size_t shard_start(size_t total, size_t rank, size_t size)
{
    return total * rank * (rank + 1) / (size * (size + 1));
}

#endif

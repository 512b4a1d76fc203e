/* Sums between ranks that cannot hang. Every exchange opens with a sum of one fixed length, which
 * carries each rank's status and a digest of what it believes to be exchanging. So a rank that has
 * failed can answer whichever exchange the others have reached, and ends it for all of them. */
#ifndef CPGD_EVALUATE_EXCHANGE_H
#define CPGD_EVALUATE_EXCHANGE_H

#include "base/memory.h"

typedef struct team {
    size_t rank, size;
    cpgd_sum sum;
    void *user;

    uint64_t digest;     /* of all that the ranks must have in common */
    const char *subject; /* what that is, for the message if they do not */
    bool late;           /* before an exchange: this rank's time is up. After it: any rank's */
    cpgd_status failure; /* once all ranks know of one, no more is exchanged */
    uint64_t sums, bytes;
    double *buffer; /* for the team's owner to free */
    size_t capacity;
} team;

typedef struct slice {
    double *values;
    size_t count;
} slice;

/* Arguments for the functions below, as in SLICES({&loss, 1}, {values, count}). */
#define SLICES(...)                                                                                \
    sizeof((slice[]){__VA_ARGS__}) / sizeof(slice), (slice[])                                      \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

cpgd_status cpgd__team_start(team *t, size_t rank, size_t size, cpgd_sum sum, void *user);

/* Makes the next exchange fail unless these numbers are the same on all ranks. */
void cpgd__team_expect(team *t, size_t count, const double *values);
#define EXPECT(t, ...)                                                                             \
    cpgd__team_expect(t, sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})

/* Adds up the slices if `status` is CPGD_OK on all ranks. Otherwise all get the gravest status,
 * with the message of the first rank that has it. */
cpgd_status cpgd__exchange(team *t, cpgd_status status, size_t count, const slice *slices);

/* The last exchange of a call, which a rank makes however early it has failed. */
cpgd_status cpgd__team_finish(team *t, cpgd_status status);

/* Lays all ranks' `own` end to end, in scratch memory. Their lengths may differ. */
cpgd_status cpgd__gather(team *t, arena *scratch, size_t count, const double *own, slice *all);

/* Replaces each value by the least over the ranks, or with a `sign` of -1 by the greatest. */
cpgd_status cpgd__extremes(team *t, arena *scratch, double sign, size_t count, double *values);

#endif

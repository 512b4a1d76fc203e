/* Sums over the features of all ranks, for this folder alone. All ranks run the same code on the
 * same numbers, except inside a TOTAL, where each works on its own features. So whatever is summed
 * over features or may be refused by the model or the loss belongs inside one. Without ranks it
 * does nothing. */
#ifndef CPGD_EVALUATE_TOTAL_H
#define CPGD_EVALUATE_TOTAL_H

#include "evaluate/ranks.h"

typedef struct ranks {
    team team;
    bool open;    /* the present call is collective */
    size_t depth; /* of nested TOTALs, of which only the outermost exchanges */
} ranks;

/* Whether the other ranks are at this same place. If so, threads may not be. */
static inline bool in_step(const worker *w)
{
    return w->space->ranks && !w->space->ranks->depth;
}

/* Has the status of `work`, which every rank does on its own features, and then adds up the slices
 * that follow over the ranks. A failure or a refusal on any rank is one on all. */
#define TOTAL(w, work, ...) end_total(w, (begin_total(w), (work)), SLICES(__VA_ARGS__))
#define AGREE(w, work) end_total(w, (begin_total(w), (work)), 0, NULL)

static inline void begin_total(const worker *w)
{
    if (w->space->ranks && !w->own->in_task)
        w->space->ranks->depth++;
}

cpgd_status cpgd__end_total(const worker *w, cpgd_status status, size_t count, const slice *slices);

static inline cpgd_status end_total(const worker *w, cpgd_status status, size_t count,
                                    const slice *slices)
{
    return w->space->ranks ? cpgd__end_total(w, status, count, slices) : status;
}

void cpgd__ranks_free(ranks *self);

/* Refuses a call that did not begin with cpgd__open_collective. */
cpgd_status cpgd__require_collective(const worker *w);

/* As cpgd__extremes. */
cpgd_status cpgd__total_extremes(worker *w, double sign, size_t count, double *values);

/* Adds up a matrix whose pattern may differ between ranks. Its first `leading` blocks are those of
 * the diagonal, and stay so. */
cpgd_status cpgd__total_matrix(worker *w, size_t leading, block_matrix *matrix);

/* The generator for draws that go with features. It is `common` without ranks; with them it is
 * `own`, seeded from that and the rank, so that `common` stays the same on all. */
generator *cpgd__feature_draws(const worker *w, generator *common, generator *own);

#endif

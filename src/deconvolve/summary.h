/* What the frames of a run add up to, and how the summary and the report tell it. */
#ifndef COMMAND_SUMMARY_H
#define COMMAND_SUMMARY_H

#include "base/run.h"
#include "deconvolve/movie.h"

/* All that is kept of a frame's answer, but for its rows. */
typedef struct digest {
    size_t frame;
    phrase failure; /* empty, or why there is no answer */
    verdict verdict;
    double figures[CPGD_SUMMARY_MISFITS + 1];
    size_t doubtful;
} digest;

/* Takes the figures from a job that has an answer. */
void digest_fill(digest *self, cpgd_job *job);

typedef struct summary {
    run *run;
    const movie *movie;
    verdict total; /* sums, the largest gap and the worst outcome */
    size_t done, unsolved, doubtful;
    json_t *unsolved_list;
    /* By cpgd_summary, over the frames that have each. */
    double sums[CPGD_SUMMARY_MISFITS + 1], means[CPGD_SUMMARY_MISFITS + 1];
    size_t counts[CPGD_SUMMARY_MISFITS + 1];
} summary;

summary summary_start(run *owner, const movie *source);
void summary_add(summary *self, const digest *part);

/* Prints the notes, fills the report, and returns what run_finish needs. */
verdict summary_finish(summary *self);

#endif

/* What shows that no atom is lacking: J' of a minimiser, or the scores of a search. */
#ifndef COMMAND_EVIDENCE_H
#define COMMAND_EVIDENCE_H

#include "deconvolve/movie.h"

typedef struct evidence {
    bool is_score;
    size_t nodes[2]; /* evenly spaced over the frames' `shape` */
    double *values;  /* at their middles, for the caller to free */
    const char *name;
    double low, high; /* what they keep within, if the masses have signs; NaN if it is not known */
} evidence;

evidence evidence_of(const movie *source, cpgd_job *job);

#endif

/* What the witnesses of a sample agree on. Some of them are blends, which are wide and elongated.
 */
#ifndef CPGD_INFERENCE_FRAME_WITNESSES_H
#define CPGD_INFERENCE_FRAME_WITNESSES_H

#include "inference/frame/evidence.h"

enum { FEW_WITNESSES = 4 }; /* under which no scatter can be told from a blend */

typedef struct witness_set {
    witness *witnesses;
    size_t count;
    reading *work; /* [count] */
    bool is_signal, holds_width;
    bool is_accompanied; /* most sources have another near */
    bool is_crowded;     /* and they are also elongated in all ways, so that most may be blends */
} witness_set;

void cpgd__judge_crowding(witness_set *self, const evidence *seen);

/* Sets steps[2] to the stretch and the shear that the witnesses share, or to 0. */
void cpgd__shared_elongation(const witness_set *self, double *steps);

/* The size that they share, given those. It replaces each one's size by what it would be if it were
 * no blend. */
reading cpgd__shared_size(const witness_set *self, const double *steps);

/* The standard deviation of their sizes about it. */
double cpgd__size_spread(const witness_set *self, double size);

/* By how much their images depart from the blur, in ways that no size accounts for. */
double cpgd__blur_error(const witness_set *self);

/* Drops those with a neighbour, and all if few are left. */
void cpgd__keep_lone(witness_set *self);

bool cpgd__all_saturated(const witness_set *self);

/* The value, or 0 unless it is clear. */
double cpgd__if_clear(reading r);

#endif

/* What most of a set of readings agree on, when a third of them may be of something else. */
#ifndef CPGD_INFERENCE_FRAME_ROBUST_H
#define CPGD_INFERENCE_FRAME_ROBUST_H

#include <stddef.h>

/* A measurement and its variance. */
typedef struct reading {
    double value, variance;
} reading;

void cpgd__sort_readings(size_t count, reading *readings);

/* Their common value. Each variance is taken as `floor` larger. It sorts the readings. */
reading cpgd__consensus(size_t count, reading *readings, double floor);

/* Here each value is chi-squared with `freedom` degrees, times 1 + excess / variance. Returns the
 * excess at which this `share` of them lies under that quantile, or 0 if it is not clear or rests
 * on under `fewest` of them. */
double cpgd__excess_variance(size_t count, const reading *squares, size_t freedom, double share,
                             double fewest);

#endif

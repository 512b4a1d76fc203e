/* The adjoint of a tabulated blur on a grid. */
#ifndef CPGD_MODEL_BLUR_SCAN_H
#define CPGD_MODEL_BLUR_SCAN_H

#include "model/blur/table.h"
#include "model/windowed.h"

/* Whether the table is coarse enough for this to beat drawing the blur at each node. */
bool cpgd__table_scans(const blur_table *t);

cpgd_status cpgd__scan_table_blur(const blur_table *t, local_scan *state, const size_t *counts,
                                  const double *const *nodes, double *values);

#endif

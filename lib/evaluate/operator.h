/* Forward and adjoint over all features, split into pieces that fit the cache and that threads
 * can share. */
#ifndef CPGD_EVALUATE_OPERATOR_H
#define CPGD_EVALUATE_OPERATOR_H

#include "evaluate/calls.h"

/* Adds the selected range's part to sums[]. */
typedef cpgd_status range_task(worker *w, void *context, double *sums);

/* Runs `task` on each range of features, sized for `rows` rows of phi, and totals sums[length].
 * A model without `select` has one range. With ranks, it belongs inside a TOTAL. */
cpgd_status cpgd__sum_over_ranges(worker *w, size_t rows, range_task *task, void *context,
                                  size_t length, double *sums);

cpgd_status cpgd__forward(worker *w, size_t count, const double *points, const double *masses,
                          double *f);

/* u = <phi, g> and its gradient in coordinates; either may be NULL. */
cpgd_status cpgd__adjoint(worker *w, size_t count, const double *points, const double *g,
                          double *values, double *gradients);

/* The second derivatives of u in coordinates, for a model that has them. */
cpgd_status cpgd__adjoint_hessians(worker *w, size_t count, const double *points, const double *g,
                                   double *hessians);

/* Forward, the loss and the adjoint of its gradient. `offset`, if not NULL, is added to f. Where
 * model and loss both split over samples, each range goes through all three while it is in the
 * cache. With ranks, it belongs inside a TOTAL. */
cpgd_status cpgd__sweep(worker *w, size_t count, const double *points, const double *masses,
                        const double *offset, double *f, double *loss, double *g, double *values,
                        double *gradients);

/* out[count]: numbers from `draw` that go with this rank's features. `random` advances alike on all
 * ranks. */
void cpgd__draw_for_features(const worker *w, generator *random, double (*draw)(generator *),
                             size_t count, double *out);

#endif

/* Rows of phi, one by one, for a model that has them. Where most of each is zero, the rest is
 * packed, and forward, adjoint and K cost only as much as that. */
#ifndef CPGD_EVALUATE_ROWS_H
#define CPGD_EVALUATE_ROWS_H

#include "evaluate/local.h"
#include "simd/rows.h"

/* Calls `visit` with the row of each point in turn, for all features. */
typedef cpgd_status row_visitor(worker *w, void *context, size_t index, const row_runs *row);
cpgd_status cpgd__visit_rows(worker *w, size_t count, const double *points, bool with_slopes,
                             row_visitor *visit, void *context);

/* Makes the thread's `spare_rows` the chunks in which the row's values pass `share` of their
 * `*peak`. */
cpgd_status cpgd__pack_alone(worker *w, const row_runs *row, double share, double *peak);
void cpgd__packed_rows_free(packed_rows *self);

/* These three need the workspace's `has_sparse_rows`. The forward keeps its rows for the other two,
 * within the cache limit. Either of `values` and `gradients` may be NULL. */
cpgd_status cpgd__sparse_forward(worker *w, size_t count, const double *points,
                                 const double *masses, double *f);
cpgd_status cpgd__sparse_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients);

/* The rows of the points with their slopes, until this thread's next call to the model. */
cpgd_status cpgd__sparse_rows(worker *w, size_t count, const double *points,
                              const packed_rows **out);

/* radii[coordinates], as the `reach` callback would give them, for a model with `runs`. */
cpgd_status cpgd__reach_of_runs(worker *w, double *radii);

/* Appends the products of each pair of rows of `a` that overlap to the empty `out`. They are on so
 * many `features`, and their parts are the columns of a block. */
cpgd_status cpgd__packed_products(worker *w, const packed_rows *a, size_t features, bool own_only,
                                  block_matrix *out);

/* Appends the atoms' blocks of K to the empty `out`, for the curvature h[features]. */
cpgd_status cpgd__sparse_interaction(worker *w, const local *at, const double *h, double tolerance,
                                     bool own_only, block_matrix *out);

#endif

/* A problem with amplitudes, evaluated through the workspace of its base model. That sees only the
 * physical coordinates, and a field for each component. */
#ifndef CPGD_EVALUATE_AMPLITUDES_H
#define CPGD_EVALUATE_AMPLITUDES_H

#include "evaluate/local.h"

/* The same thread's view of `base`, which has the base manifold and model of the worker's problem.
 */
static inline worker base_view(const worker *w, const problem *base)
{
    worker view = view_of(w, base);
    view.space = w->space->base;
    view.own = view.space->threads[w->own->number];
    view.own->in_task = w->own->in_task;
    return view;
}

/* The physical coordinates of lifted points, in scratch memory. */
cpgd_status cpgd__physical_points(worker *w, size_t count, const double *points, double **out);

/* As cpgd__component_fields, in scratch memory. */
cpgd_status cpgd__take_fields(worker *w, double scale, const double *g, double **fields);

/* Sets the lifted `points` from `physical` ones, with the directions along which <phi, g> is least.
 * Unless they are NULL, `values` get that least. */
cpgd_status cpgd__best_directions(worker *w, size_t count, const double *physical, const double *g,
                                  double *points, double *values);

/* The work of cpgd__call_forward, cpgd__call_adjoint and cpgd__resolve for a lifted model. */
cpgd_status cpgd__lifted_forward(worker *w, size_t count, const double *points,
                                 const double *masses, double *f);
cpgd_status cpgd__lifted_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients);
cpgd_status cpgd__lifted_resolve(worker *w);

/* The work of cpgd__adjoint for a problem that `takes_norm`. It may not be inside a TOTAL. */
cpgd_status cpgd__norm_adjoint(worker *w, size_t count, const double *points, const double *fields,
                               double *values, double *gradients);

/* ---- The interaction matrix ---- */

/* Whether there is room for the rows of so many atoms' components, and for their products. */
bool cpgd__components_fit(const worker *w, size_t atoms);

/* rows[count][rank][dimension + 1][samples], in scratch memory: what each component of the physical
 * atoms `at` adds to a snapshot, and its derivatives along the first `dimension` frame vectors. */
cpgd_status cpgd__component_rows(worker *w, const local *at, size_t dimension, double **rows);

/* The lower triangle of out[count][count] = rows diag(h) rows', for rows[count][samples]. */
cpgd_status cpgd__snapshot_products(worker *w, size_t count, const double *rows, const double *h,
                                    double tolerance, double *out);

/* As cpgd__atom_blocks, where the first says so. */
bool cpgd__has_lifted_blocks(const worker *w, size_t atoms);
cpgd_status cpgd__lifted_blocks(worker *w, const local *at, const double *h, double tolerance,
                                bool own_only, block_matrix *out);

#endif

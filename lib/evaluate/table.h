/* A table of phi on a tensor grid of the chart. J' is linear in phi, so one table serves every
 * search, lambda and data set: it gives u = <phi, g> at its nodes, and interpolation gives the
 * rest. It is only accurate enough to show where J' is well above zero, which takes a few times
 * fewer nodes than a proof would, and single precision. */
#ifndef CPGD_EVALUATE_TABLE_H
#define CPGD_EVALUATE_TABLE_H

#include "evaluate/workspace.h"
#include "linalg/spectral.h"

typedef struct table {
    spectral_axis axes[MOST_CHART_AXES];
    double *places[MOST_CHART_AXES];
    size_t counts[MOST_CHART_AXES], nodes;
    bool converges;       /* phi is smooth, so that more nodes would help */
    double expected_tail; /* that the axes should give, as a share of u */
    double oversampling;  /* of each axis, beyond what that takes */
    int growths;

    struct table_block *blocks; /* of rows; those past the cache limit are evaluated again */
    size_t block_count, block_size;
    atomic_size_t bytes;
    struct table_factors *factors; /* in place of the blocks, or NULL */

    /* For the latest g. */
    double *g, *values;
    double *tails; /* [nodes]: the size of the fastest modes there */
    bool is_loaded;
    double peak;  /* of |u| */
    double error; /* of its interpolant anywhere, as its fastest modes show it */
    double smooth_tail,
        smooth_error; /* the largest tail that is no surprise, and the error there */
} table;

/* Sets the workspace's table to `g`. It is laid out when first needed, with at least `least_nodes`,
 * and grows while its error is large beside u and `scale`. */
cpgd_status cpgd__load_table(worker *w, const double *g, double scale, double least_nodes);

void cpgd__table_free(table *self);

/* Whether the nodes in and next to a box of the chart show only what the axes were chosen for. If
 * not, phi has a finer feature there, of which they may have seen only the fringe. */
bool cpgd__table_is_smooth(const table *self, size_t dimension, const double *lower,
                           const double *width);

/* As cpgd__scan, from the loaded table. */
static inline cpgd_status scan_table(worker *w, const size_t *counts, double *const *places,
                                     double *values)
{
    const table *self = w->space->table;
    return cpgd__interpolate(w->scratch, w->problem->dimension, self->axes, self->values, counts,
                             places, values);
}

/* The parts of cpgd__load_table. The first chooses `axes` and `converges` from a few lines through
 * the domain. The second sets `values`, and the `error` that storing the rows adds. */
cpgd_status cpgd__choose_axes(worker *w, double least_nodes, table *self);
cpgd_status cpgd__apply_table(worker *w, table *self);
void cpgd__drop_table_rows(table *self);

/* The fastest modes of a patch, whose size stands for all those that it lacks. */
static inline size_t tail_modes(size_t order)
{
    return MIN(MAX(2, order / 8), order - 1);
}

/* Gives an axis about `factor` times its nodes. */
void cpgd__grow_axis(spectral_axis *along, double factor);

#endif

/* Interpolation of high order on [0, 1], and on tensor grids of such axes.
 *
 * An axis is a ring of even nodes, for a periodic function, or else a row of equal patches. A patch
 * has Chebyshev nodes, which the map of Kosloff and Tal-Ezer makes nearly even: that needs up to a
 * third fewer of them, for an accuracy that the map limits. */
#ifndef CPGD_LINALG_SPECTRAL_H
#define CPGD_LINALG_SPECTRAL_H

#include "base/tiling.h"

typedef struct spectral_axis {
    size_t patches, order; /* nodes in each patch; odd on a ring, which is one patch */
    bool is_ring;
    double evenness; /* from 0 for Chebyshev's own nodes to below pi / 2 for even ones */
} spectral_axis;

static inline size_t axis_nodes(const spectral_axis *along)
{
    return along->patches * along->order;
}

/* The index in an array of `counts` of entry `e` of a block in it, which has `sizes` from `first`
 * on. */
static inline size_t index_in_block(size_t dimension, const size_t *counts, const size_t *first,
                                    const size_t *sizes, size_t e)
{
    size_t index = 0;
    for (size_t a = dimension, stride = 1; a-- > 0; e /= sizes[a], stride *= counts[a])
        index += (first[a] + e % sizes[a]) * stride;
    return index;
}

void cpgd__copy_block(size_t dimension, const size_t *counts, const double *values,
                      const size_t *first, const size_t *sizes, double *block);

/* Node k lies at the `share` (k + 1/2) / nodes. */
double cpgd__axis_place(const spectral_axis *along, double share);

/* The angle through which the axis's fastest mode turns between two places in one patch. */
double cpgd__axis_phase(const spectral_axis *along, double lower, double upper);

/* modes[order][order]: an orthonormal basis at the nodes of a patch, from the slowest mode up. */
void cpgd__axis_modes(const spectral_axis *along, double *modes);

/* out[counts[0]][counts[1]]... at the places (places[0][i], places[1][j], ...), which increase,
 * from the `values` at all nodes. */
cpgd_status cpgd__interpolate(arena *scratch, size_t dimension, const spectral_axis *axes,
                              const double *values, const size_t *counts, double *const *places,
                              double *out);

#endif

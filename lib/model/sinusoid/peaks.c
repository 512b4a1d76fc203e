/* Over the phases the largest |<phi, g>| is a modulus, so its peaks lie along the frequencies
 * alone. */
#include "model/sinusoid/sinusoid.h"

/* With so many nodes in a resolution cell, the nearest to a peak has at least this share of it. */
enum { NODES_IN_CELL = 4 };
static const double node_share = 0.9;

/* Each piece of the grid has a node of its neighbours at either end. */
enum { PIECE = BLOCK - 2 };

static cpgd_status report(const sinusoid_work *work, size_t count, const double *frequencies,
                          const peak_query *query)
{
    double sums[4 * BLOCK];
    cpgd__sinusoid_sums(work, count, frequencies, sums);
    for (size_t j = 0; j < count; j++) {
        const double *own = sums + 2 * model_of(work)->parts * j;
        const double point[] = {frequencies[j], fmod(M_PI - atan2(own[1], own[0]), TURN)};
        TRY(query->report(query->context, point, -short_norm(2, own)));
    }
    return CPGD_OK;
}

cpgd_status cpgd__sinusoid_peaks(void *workspace, const double *g, peak_query *query)
{
    const sinusoid_work *work = workspace;
    const sinusoid *self = model_of(work);
    const double span =
        cpgd__time_span(self->even.base.features / self->parts, self->sample_times, &(double){0});
    const size_t nodes = (size_t)ceil(NODES_IN_CELL * (self->high - self->low) * span) + 1;
    const double spacing = nodes > 1 ? (self->high - self->low) / (double)(nodes - 1) : 0;
    TRY(cpgd__sinusoid_announce(workspace, g));
    for (size_t first = 0; first < nodes; first += PIECE) {
        TRY(check_watch(query->watch));
        const size_t length = MIN(PIECE, nodes - first);
        double frequencies[BLOCK], sums[4 * BLOCK], heights[BLOCK], found[BLOCK];
        for (size_t j = 0; j < length + 2; j++)
            frequencies[j] =
                MIN(MAX(self->low + ((double)(first + j) - 1) * spacing, self->low), self->high);
        cpgd__sinusoid_sums(work, length + 2, frequencies, sums);
        for (size_t j = 0; j < length + 2; j++)
            heights[j] = first + j == 0 || first + j > nodes
                             ? NAN
                             : short_norm(2, sums + 2 * self->parts * j);
        size_t count = 0;
        for (size_t j = 1; j <= length; j++) {
            const double before = heights[j - 1] - heights[j], after = heights[j + 1] - heights[j];
            if (before >= 0 || after > 0 || heights[j] <= node_share * query->level)
                continue;
            const double bend = before + after; /* of a parabola through the three */
            found[count++] =
                frequencies[j] + (bend < 0 ? spacing * (before - after) / (2 * bend) : 0);
        }
        TRY(report(work, count, found, query));
    }
    return CPGD_OK;
}

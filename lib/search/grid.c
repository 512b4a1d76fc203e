/* A node at the edge of a tile or the chart is compared only with those inside. That can report a
 * valley twice, which is cheaper to mend afterwards than to prevent. */
#include "search/findings.h"

#include "evaluate/scan.h"
#include "simd/dense.h"

enum { NODES_IN_A_RESOLUTION = 3 };

/* The most nodes: with kinks, where no proof will repay a large grid; through the model's scan; and
 * through its adjoint. The last also limits nodes times features, more so beyond two dimensions,
 * where descent from random points finds the valleys for much less. */
static const double kinked_nodes = 0x1p12, scanned_nodes = 0x1p33, plain_nodes = 0x1p22;
static const double plane_work = 0x1p34, space_work = 0x1p27;

static const double parabola_error = 0.1; /* as a share of its second difference */

static double nodes_along(const worker *w, size_t a)
{
    return w->space->spans[a] > 0 ? ceil(NODES_IN_A_RESOLUTION * w->space->spans[a]) + 1 : 1;
}

bool cpgd__has_grid(const worker *w)
{
    const problem *p = w->problem;
    double nodes = 1;
    for (size_t a = 0; a < p->dimension; a++)
        nodes *= nodes_along(w, a);
    if (p->dimension > MOST_CHART_AXES)
        return false;
    if (p->has_kinks && !OFFERS(p, scan))
        return nodes <= kinked_nodes;
    if (OFFERS(p, scan))
        return nodes <= scanned_nodes;
    const double work = nodes * (double)w->space->all_features;
    return nodes <= plain_nodes && work <= (p->dimension <= 2 ? plane_work : space_work);
}

/* Walls are nodes; any other axis is sampled in the middle of its cells. */
static double node_place(const problem *p, size_t a, size_t count, double index)
{
    const bool walled = p->manifold->chart[a] == WALLED && count > 1;
    return walled ? index / (double)(count - 1) : (index + 0.5) / (double)count;
}

typedef struct scanned_tile {
    const tiling *grid;
    size_t first[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    const double *values;
    findings *found;
} scanned_tile;

/* Keeps a node that no neighbour along an axis undercuts, if the parabolas through them, with a
 * margin for their own error, dip below zero. */
static cpgd_status consider(const problem *p, const scanned_tile *t, size_t node, double sign)
{
    const double *centre = t->values + node, own = sign * *centre;
    finding found = {.sign = sign, .value = p->lambda + own};
    double margin = 0;
    for (size_t a = p->dimension, stride = 1; a-- > 0; stride *= t->counts[a]) {
        const size_t index = node / stride % t->counts[a];
        const double before = index > 0 ? sign * *(centre - stride) - own : NAN;
        const double after = index + 1 < t->counts[a] ? sign * centre[stride] - own : NAN;
        if (before <= 0 || after < 0)
            return CPGD_OK;
        const double bend = before + after, shift = bend > 0 ? (before - after) / (2 * bend) : 0;
        found.value -= bend > 0 ? bend * shift * shift / 2 : 0;
        margin += bend > 0 ? parabola_error * bend : fmax(fmax(before, after), 0) / 2;
        found.place[a] = node_place(p, a, t->grid->cells[a], (double)(t->first[a] + index) + shift);
    }
    return found.value < margin ? cpgd__add_finding(t->found, &found) : CPGD_OK;
}

static cpgd_status low_nodes(worker *w, const scanned_tile *t, size_t total, double sign)
{
    const problem *p = w->problem;
    const size_t length = t->counts[p->dimension - 1];
    SCRATCH(w->scratch, uint32_t, dips, length);
    for (size_t start = 0; start < total; start += length) {
        const double *line = t->values + start;
        const bool first = p->dimension < 2 || start / length % t->counts[p->dimension - 2] == 0;
        const bool last =
            p->dimension < 2 || (start / length + 1) % t->counts[p->dimension - 2] == 0;
        const size_t count = DENSE->dips(length, sign, first ? line : line - length, line,
                                         last ? line : line + length, dips);
        for (size_t k = 0; k < count; k++)
            TRY(consider(p, t, start + dips[k], sign));
    }
    return CPGD_OK;
}

typedef struct grid_search {
    tiling grid;
    const double *g;
    findings *lists;
} grid_search;

static cpgd_status search_tile(worker *w, void *context, size_t index)
{
    const grid_search *s = context;
    const problem *p = w->problem;
    scanned_tile t = {.grid = &s->grid, .found = &s->lists[index]};
    const size_t total = cpgd__tile(&s->grid, index, t.first, t.counts);
    double *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < p->dimension; a++) {
        TAKE(w->scratch, nodes[a], t.counts[a]);
        for (size_t i = 0; i < t.counts[a]; i++)
            nodes[a][i] = node_place(p, a, s->grid.cells[a], (double)(t.first[a] + i));
    }
    SCRATCH(w->scratch, double, values, total);
    TRY(cpgd__scan(w, s->g, t.counts, nodes, index, values));
    t.values = values;
    TRY(low_nodes(w, &t, total, 1));
    return p->manifold->is_signed ? low_nodes(w, &t, total, -1) : CPGD_OK;
}

cpgd_status cpgd__grid_valleys(worker *w, search *state, const double *g)
{
    const problem *p = w->problem;
    grid_search s = {.grid.dimension = p->dimension, .g = g};
    for (size_t a = 0; a < p->dimension; a++)
        s.grid.cells[a] = (size_t)nodes_along(w, a);
    cpgd__cut_tiles(&s.grid, p->dimension == 1 ? LINE_NODES : TILE_NODES);
    size_t first[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    TRY(cpgd__keep_grid(w, s.grid.count, cpgd__tile(&s.grid, 0, first, counts)));
    TRY(cpgd__open_findings(state, s.grid.count));
    s.lists = state->lists;
    start_scans(w);
    TRY(cpgd__parallel(w, s.grid.count, search_tile, &s));
    return cpgd__collect_findings(w, state);
}

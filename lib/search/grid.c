/* A node at the edge of a tile or the chart is compared only with those inside. That can report a
 * valley twice, which is cheaper to mend afterwards than to prevent. */
#include "search/grid.h"

#include "simd/dense.h"

enum { TILE_NODES = 1 << 15, LINE_NODES = 1 << 12 };

static double nodes_along(const problem *p, size_t a)
{
    return p->spans[a] > 0 ? ceil(3 * p->spans[a]) + 1 : 1;
}

bool cpgd__has_grid(const problem *p)
{
    double nodes = 1;
    for (size_t a = 0; a < p->dimension; a++)
        nodes *= nodes_along(p, a);
    if (p->dimension > MOST_CHART_AXES)
        return false;
    if (is_nonsmooth(p) && !has_scan(p)) /* no proof will repay a large one */
        return nodes <= 0x1p12;
    if (has_scan(p))
        return nodes <= 0x1p33;
    /* In more dimensions, descent from random points finds the valleys for much less. */
    const double work = nodes * (double)p->all_features;
    return nodes <= 0x1p22 && work <= (p->dimension <= 2 ? 0x1p34 : 0x1p27);
}

/* Walls are nodes; any other axis is sampled in the middle of its cells. */
static double node_place(const problem *p, size_t a, size_t count, double index)
{
    const bool walled = p->manifold->is_flat && p->manifold->axes[a].kind == WALLED && count > 1;
    return walled ? index / (double)(count - 1) : (index + 0.5) / (double)count;
}

typedef struct tile {
    const tiling *grid;
    size_t first[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    const double *values;
    findings *found;
} tile;

/* Keeps a node that no neighbour along an axis undercuts, if the parabolas through them, with a
 * margin for their own error, dip below zero. */
static cpgd_status consider(const problem *p, const tile *t, size_t node, double sign)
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
        margin += bend > 0 ? bend / 10 : fmax(fmax(before, after), 0) / 2;
        found.place[a] = node_place(p, a, t->grid->cells[a], (double)(t->first[a] + index) + shift);
    }
    return found.value < margin ? cpgd__add_finding(t->found, &found) : CPGD_OK;
}

static cpgd_status low_nodes(worker *w, const tile *t, size_t total, double sign)
{
    const problem *p = w->problem;
    const size_t length = t->counts[p->dimension - 1];
    SCRATCH(&w->scratch, uint32_t, dips, length);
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

typedef struct search {
    tiling grid;
    const double *g;
} search;

static cpgd_status search_tile(worker *w, void *context, size_t index)
{
    const search *s = context;
    const problem *p = w->problem;
    tile t = {.grid = &s->grid, .found = &p->findings[index]};
    const size_t total = cpgd__tile(&s->grid, index, t.first, t.counts);
    double *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < p->dimension; a++) {
        TAKE(&w->scratch, nodes[a], t.counts[a]);
        for (size_t i = 0; i < t.counts[a]; i++)
            nodes[a][i] = node_place(p, a, s->grid.cells[a], (double)(t.first[a] + i));
    }
    SCRATCH(&w->scratch, double, values, total);
    TRY(cpgd__scan(w, s->g, t.counts, nodes, index, values));
    t.values = values;
    TRY(low_nodes(w, &t, total, 1));
    return p->manifold->is_signed ? low_nodes(w, &t, total, -1) : CPGD_OK;
}

cpgd_status cpgd__grid_valleys(worker *w, const double *g, measure *out)
{
    problem *p = w->problem;
    search s = {.grid.dimension = p->dimension, .g = g};
    for (size_t a = 0; a < p->dimension; a++)
        s.grid.cells[a] = (size_t)nodes_along(p, a);
    cpgd__cut_tiles(&s.grid, p->dimension == 1 ? LINE_NODES : TILE_NODES);
    TRY(cpgd__keep_grid(p, &s.grid));
    TRY(cpgd__open_findings(p, s.grid.count));
    start_scans(p);
    TRY(cpgd__parallel(w, s.grid.count, search_tile, &s));
    return cpgd__collect_findings(w, out);
}

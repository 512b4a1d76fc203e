/* A node at the edge of a tile or the chart is compared only with those inside. That can report a
 * valley twice, which is cheaper to mend afterwards than to prevent. */
#include "search/findings.h"

#include "evaluate/scan.h"
#include "evaluate/table.h"
#include "simd/dense.h"

/* Nodes for each of a table's, where its error is under this share of u. Otherwise only the values
 * at its own nodes can be trusted. */
static const double table_density = 1.5, trusted_share = 0.1;

static const double parabola_error = 0.1; /* as a share of its second difference */

static bool takes_own_nodes(const table *from)
{
    return from->oversampling >= table_density || from->error > trusted_share * from->peak;
}

static size_t nodes_along(const worker *w, const table *from, size_t a)
{
    const double usual = ceil(GRID_DENSITY * w->space->spans[a]) + 1;
    if (!from)
        return (size_t)usual;
    return from->counts[a] == 1 || takes_own_nodes(from)
               ? from->counts[a]
               : (size_t)fmax(usual, table_density * (double)from->counts[a]);
}

/* A table's nodes crowd where phi may be steep. Without one, walls are nodes, and any other axis is
 * sampled in the middle of its cells. */
static double node_place(const problem *p, const table *from, size_t a, size_t count, double index)
{
    const double share = (index + 0.5) / (double)count;
    if (from)
        return cpgd__axis_place(&from->axes[a], share);
    return p->manifold->chart[a] == WALLED && count > 1 ? index / (double)(count - 1) : share;
}

typedef struct scanned_tile {
    const tiling *grid;
    const table *from;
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
        found.place[a] = (double)(t->first[a] + index) + shift;
    }
    if (!(found.value < margin))
        return CPGD_OK;
    for (size_t a = 0; a < p->dimension; a++)
        found.place[a] = node_place(p, t->from, a, t->grid->cells[a], found.place[a]);
    return cpgd__add_finding(t->found, &found);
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
    const table *from; /* or NULL */
    const double *g;
    findings *lists;
} grid_search;

static cpgd_status scan_tile(worker *w, const grid_search *s, const scanned_tile *t, double *values)
{
    const problem *p = w->problem;
    if (s->from && takes_own_nodes(s->from)) {
        cpgd__copy_block(p->dimension, s->from->counts, s->from->values, t->first, t->counts,
                         values);
        return CPGD_OK;
    }
    double *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < p->dimension; a++) {
        TAKE(w->scratch, nodes[a], t->counts[a]);
        for (size_t i = 0; i < t->counts[a]; i++)
            nodes[a][i] = node_place(p, s->from, a, s->grid.cells[a], (double)(t->first[a] + i));
    }
    return s->from ? scan_table(w, t->counts, nodes, values)
                   : cpgd__scan(w, s->g, t->counts, nodes, values);
}

static cpgd_status search_tile(worker *w, void *context, size_t index)
{
    const grid_search *s = context;
    const problem *p = w->problem;
    scanned_tile t = {&s->grid, s->from, .found = &s->lists[index]};
    const size_t total = cpgd__tile(&s->grid, index, t.first, t.counts);
    SCRATCH(w->scratch, double, values, total);
    TRY(scan_tile(w, s, &t, values));
    t.values = values;
    TRY(low_nodes(w, &t, total, 1));
    return p->manifold->is_signed ? low_nodes(w, &t, total, -1) : CPGD_OK;
}

cpgd_status cpgd__grid_valleys(worker *w, search *state, const double *g)
{
    const problem *p = w->problem;
    if (finds_own_peaks(p))
        return cpgd__own_search(w, state, g, &(peak_query){.level = p->lambda});
    TRY(cpgd__start_search(w, state, g));
    grid_search s = {.grid.dimension = p->dimension,
                     .from = cpgd__uses_table(w) ? w->space->table : NULL,
                     .g = g};
    for (size_t a = 0; a < p->dimension; a++)
        s.grid.cells[a] = nodes_along(w, s.from, a);
    cpgd__cut_tiles(&s.grid, p->dimension == 1 ? LINE_NODES : TILE_NODES);
    TRY(cpgd__open_findings(state, s.grid.count));
    s.lists = state->lists;
    TRY(cpgd__parallel(w, s.grid.count, search_tile, &s));
    return cpgd__collect_findings(w, state);
}

/* Covers the chart with panels, and decides them a tile at a time. */
#include "search/proof.h"

#include "evaluate/probes.h"
#include "evaluate/scan.h"

enum { RESCAN_NODES = 1 << 22, RESCAN_PANELS = 256 }; /* a tile may take the larger of these */
enum { PILOTS = 8, NODES_FOR_A_PILOT = 8, CHEAP_WORK = 1 << 15, CHEAP_NODES = 1 << 13 };

/* In resolutions, where the error is not only estimated from the panel's own samples of phi. */
static const double widest_panel = 4;

static const double error_margin = 4; /* over a table's error that turned out to be too low */

/* Sets the tile's bounds over a region, such that derivatives[a] width^ORDER bounds what axis `a`
 * adds to the error of interpolation: 2 (width / 4)^n max |u^(n)| / n!, magnified by the others. */
static cpgd_status ask_bounds(worker *w, const region *r, tile_proof *t)
{
    const problem *p = w->problem;
    const axis *axes = p->manifold->axes;
    double lower[MOST_CHART_AXES], upper[MOST_CHART_AXES], factor = 2;
    for (size_t a = 0; a < p->dimension; a++) {
        const double extent = axes[a].upper - axes[a].lower;
        lower[a] = axes[a].lower + r->lower[a] * extent;
        upper[a] = MIN(lower[a] + r->width[a] * extent, axes[a].upper);
    }
    TRY(cpgd__bound(w, t->proof->g, ORDER, lower, upper, t->derivatives, &t->truncation));
    for (size_t k = 1; k <= ORDER; k++)
        factor /= 4 * (double)k;
    for (size_t a = 0; a < p->dimension; a++) {
        t->derivatives[a] = factor * t->derivatives[a] * pow(axes[a].upper - axes[a].lower, ORDER) *
                            pow(LEBESGUE, (double)a);
        t->truncation *= LEBESGUE;
    }
    return CPGD_OK;
}

static source first_source(const proof *s)
{
    return s->table ? FROM_TABLE : FROM_PHI;
}

static cpgd_status prove_tile(worker *w, void *context, size_t index)
{
    const proof *s = context;
    tile_proof *t = &s->tiles[index];
    *t = (tile_proof){s, &s->lists[index], .bound = INFINITY, .complete = true};
    t->budget = MAX(RESCAN_NODES, RESCAN_PANELS * s->basis.size);
    size_t start[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    cpgd__tile(&s->grid, index, start, counts);
    region first = {{0}, {0}}, whole = first;
    for (size_t a = 0; a < s->basis.dimension; a++) {
        first.width[a] = 1 / (double)s->grid.cells[a];
        first.lower[a] = whole.lower[a] = (double)start[a] * first.width[a];
        whole.width[a] = (double)counts[a] * first.width[a];
    }
    if (s->bounded)
        TRY(ask_bounds(w, &whole, t));
    TRY(s->table && index == 0 ? cpgd__pursue_defects(w, t) : CPGD_OK);
    return cpgd__decide_panels(w, t, first_source(s), &first, counts);
}

/* As ask_bounds, from the worst errors on a few wide panels along the diagonal. */
static cpgd_status sample_bounds(worker *w, tile_proof *t)
{
    const panel_basis *b = &t->proof->basis;
    SCRATCH(w->scratch, double, values, 2 * b->size);
    for (int pilot = 0; pilot < PILOTS; pilot++) {
        region r = {{0}, {0}};
        double errors[MOST_CHART_AXES];
        for (size_t a = 0; a < b->dimension; a++) {
            r.width[a] = fmin(WIDEST_SAMPLED_PANEL / w->space->spans[a], 1);
            r.lower[a] = (1 - r.width[a]) * (pilot + 0.5) / PILOTS;
        }
        TRY(cpgd__scan_panels(w, t->proof, first_source(t->proof), &r, ONE_PANEL, values));
        cpgd__panel_errors(b, values, values + b->size, errors);
        for (size_t a = 0; a < b->dimension; a++)
            t->derivatives[a] = fmax(t->derivatives[a], errors[a] / pow(r.width[a], ORDER));
    }
    return CPGD_OK;
}

/* Panels are as wide as the slack allows, within reason. Where samples are cheap there are more
 * than that, since only they can reveal a narrow well. No panel crosses from one patch of a table
 * to the next, where its interpolant jumps. */
static cpgd_status lay_panels(worker *w, proof *s)
{
    const problem *p = w->problem;
    const double d = (double)p->dimension, features = (double)w->space->all_features;
    const double nodes = cpgd__dense_nodes(w), generous = fmin(CHEAP_WORK / features, CHEAP_NODES);
    const bool piloted =
        !s->bounded &&
        (s->table || nodes > fmax(generous, NODES_FOR_A_PILOT * PILOTS * (double)s->basis.size));
    tile_proof all = {.proof = s};
    if (s->bounded)
        TRY(ask_bounds(w, &(region){.width = {1, 1, 1, 1, 1, 1}}, &all));
    else if (piloted)
        TRY(sample_bounds(w, &all));
    const double allowed =
        MAX(ERROR_SHARE * MAX(s->slack, -PROOF_SHARE * s->known), s->table_error) / d;
    for (size_t a = 0; a < p->dimension; a++) {
        const double needed = pow(all.derivatives[a] / allowed, 1.0 / ORDER),
                     span = w->space->spans[a];
        const double patches = s->table ? (double)s->table->axes[a].patches : 1;
        double panels = ceil(span / usual_width(p));
        if (s->bounded)
            panels = fmin(fmax(needed, span / widest_panel), span);
        else if (piloted)
            panels =
                fmin(fmax(needed, span / (s->table ? widest_panel : WIDEST_SAMPLED_PANEL)), panels);
        else
            panels = fmax(floor(panels * pow(generous / nodes, 1 / d)), panels);
        s->grid.cells[a] = (size_t)(patches * MAX(ceil(panels / patches), 1));
    }
    cpgd__cut_tiles(&s->grid, divide_up(d == 1 ? LINE_NODES : TILE_NODES, s->basis.size));
    return CPGD_OK;
}

/* `*all` gets the bound, the completeness and the error seen, of all tiles together. */
static cpgd_status prove_tiles(worker *w, search *state, proof *s, tile_proof *all)
{
    TRY(cpgd__open_findings(state, s->grid.count));
    s->lists = state->lists;
    TRY(cpgd__parallel(w, s->grid.count, prove_tile, s));
    *all = (tile_proof){.bound = s->known, .complete = true};
    for (const tile_proof *t = s->tiles; t < s->tiles + s->grid.count; t++) {
        all->bound = MIN(all->bound, t->bound);
        all->seen_error = MAX(all->seen_error, t->seen_error);
        all->complete &= t->complete;
    }
    return CPGD_OK;
}

cpgd_status cpgd__prove(worker *w, search *state, const double *g, double known, double slack,
                        double *bound, bool *complete)
{
    const problem *p = w->problem;
    if (finds_own_peaks(p) && p->model->proves) {
        peak_query query = {p->lambda - known, .proves = true, .slack = slack};
        TRY(cpgd__own_search(w, state, g, &query));
        *bound = p->lambda - query.bound;
        *complete = true;
        w->own->counts[CPGD_COUNT_PROOFS]++;
        return CPGD_OK;
    }
    const arena_mark mark = mark_of(w->scratch);
    proof s = {g, known, slack, .bounded = OFFERS(p, bound), .grid.dimension = p->dimension};
    cpgd__panel_basis(p->dimension, &s.basis);
    s.basis.has_knots = p->model->has_knots;
    TRY(cpgd__noise_in(w, g, &s.noise));
    s.slack = MAX(slack, 2 * s.noise);
    start_scans(w);
    if (cpgd__uses_table(w) && !cpgd__is_cheap(w) && !s.bounded) {
        TRY(cpgd__start_search(w, state, g));
        s.table = w->space->table;
        s.table_error = s.table->smooth_error + s.noise;
    }
    TRY(lay_panels(w, &s));
    TAKE(w->scratch, s.tiles, s.grid.count);
    tile_proof all;
    TRY(prove_tiles(w, state, &s, &all));
    while (all.seen_error > s.table_error) {
        s.table_error = error_margin * all.seen_error;
        TRY(prove_tiles(w, state, &s, &all));
    }
    *bound = all.bound;
    *complete = all.complete;
    TRY(cpgd__collect_findings(w, state));
    cpgd__release(w->scratch, mark);
    w->own->counts[CPGD_COUNT_PROOFS]++;
    return CPGD_OK;
}

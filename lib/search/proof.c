/* The chart is covered with panels. On each, J' is its interpolating polynomial give or take an
 * error, which the model bounds or the samples show, and the polynomial's minimum is bounded by
 * bisection. A panel whose error is too large to decide it is halved and scanned again. */
#include "search/findings.h"

#include "evaluate/scan.h"
#include "search/panel.h"
#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_pow_int.h>

enum { RESCAN_NODES = 1 << 22, RESCAN_PANELS = 256 }; /* a tile may take the larger of these */
enum { PILOTS = 8, NODES_FOR_A_PILOT = 8, CHEAP_WORK = 1 << 15, CHEAP_NODES = 1 << 13 };

static const double usual_plane = 1.5, widest_sampled = 2.5, widest_bounded = 4; /* resolutions */

/* The most nodes through the model's scan and through its adjoint, and nodes times features. */
static const double scanned_nodes = 0x1p36, plain_nodes = 0x1p25, plain_work = 0x1p37;

/* The Bernstein matrix has entries up to 2^(ORDER - 2), each with its rounding. */
static const double basis_rounding = (1 << (ORDER - 1)) * DBL_EPSILON;

static const double share = 0.01;       /* of the lowest value, to which it is found */
static const double error_share = 0.25; /* of the slack, left to the error of interpolation */
static const double narrowest = 1e-9;   /* of a first panel; a jump is pursued no further */

typedef struct proof {
    const double *g;
    double known, slack;
    bool bounded;
    tiling grid; /* of panels */
    panel_basis basis;
    struct tile_proof *tiles;
    findings *lists;
} proof;

typedef struct tile_proof {
    const proof *proof;
    findings *witnesses;
    double derivatives[MOST_CHART_AXES], truncation; /* the model's bounds, along the chart */
    double bound;
    size_t budget; /* of nodes to scan again */
    bool complete;
} tile_proof;

typedef struct region {
    double lower[MOST_CHART_AXES], width[MOST_CHART_AXES];
} region;

/* Wide panels need fewer nodes in all, which counts for more in more dimensions. */
static double usual_width(const problem *p)
{
    return p->dimension <= 2 ? usual_plane : widest_sampled;
}

static double usual_nodes(const worker *w)
{
    const problem *p = w->problem;
    double nodes = 1;
    for (size_t a = 0; a < p->dimension; a++)
        nodes *= ORDER * MAX(ceil(w->space->spans[a] / usual_width(p)), 1);
    return nodes;
}

cpgd_certificate cpgd__proof_kind(const worker *w)
{
    const problem *p = w->problem;
    const double nodes = usual_nodes(w);
    const bool affordable =
        OFFERS(p, scan)
            ? nodes <= scanned_nodes
            : nodes <= plain_nodes && nodes * (double)w->space->all_features <= plain_work;
    if (p->dimension > MOST_CHART_AXES || !affordable || p->has_kinks)
        return CPGD_CERTIFICATE_NONE;
    return OFFERS(p, bound) ? CPGD_CERTIFICATE_BOUNDED : CPGD_CERTIFICATE_SAMPLED;
}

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

static cpgd_status decide(worker *w, tile_proof *t, const region *r, double *values, double *spare);

/* Scans counts[a] panels along each axis, of which `first` is the lowest. */
static cpgd_status scan_panels(worker *w, const proof *s, const region *first, const size_t *counts,
                               double *values)
{
    size_t node_counts[MOST_CHART_AXES];
    double *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < s->basis.dimension; a++) {
        node_counts[a] = counts[a] * ORDER;
        TAKE(w->scratch, nodes[a], node_counts[a]);
        for (size_t i = 0; i < counts[a]; i++)
            for (size_t k = 0; k < ORDER; k++)
                nodes[a][i * ORDER + k] =
                    MIN(first->lower[a] + ((double)i + s->basis.nodes[k]) * first->width[a],
                        1 - DBL_EPSILON);
    }
    return cpgd__scan(w, s->g, node_counts, nodes, NOT_KEPT, values);
}

/* Copies one panel out of a scan of several, and moves `r` from the first panel to that one. */
static void extract(const panel_basis *b, const size_t *counts, size_t index, const double *scan,
                    region *r, double *values)
{
    size_t strides[MOST_CHART_AXES] = {0}, digits[MOST_CHART_AXES] = {0};
    for (size_t a = b->dimension, stride = 1; a-- > 0; index /= counts[a]) {
        strides[a] = stride;
        scan += index % counts[a] * ORDER * stride;
        r->lower[a] += (double)(index % counts[a]) * r->width[a];
        stride *= counts[a] * ORDER;
    }
    for (size_t start = 0; start < b->size; start += ORDER) {
        memcpy(values + start, scan, sizeof(double[ORDER]));
        for (size_t a = b->dimension - 1; a-- > 0; digits[a] = 0) {
            scan += strides[a];
            if (++digits[a] < ORDER)
                break;
            scan -= ORDER * strides[a];
        }
    }
}

static cpgd_status decide_panels(worker *w, tile_proof *t, const region *first,
                                 const size_t *counts)
{
    const panel_basis *b = &t->proof->basis;
    size_t panels = 1;
    for (size_t a = 0; a < b->dimension; a++)
        panels *= counts[a];
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, scan, panels * b->size);
    SCRATCH(w->scratch, double, values, 2 * b->size);
    TRY(scan_panels(w, t->proof, first, counts, scan));
    for (size_t index = 0; index < panels; index++) {
        region r = *first;
        extract(b, counts, index, scan, &r, values);
        TRY(decide(w, t, &r, values, values + b->size));
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status halve(worker *w, tile_proof *t, const region *r, size_t a)
{
    const size_t nodes = 2 * t->proof->basis.size;
    size_t counts[MOST_CHART_AXES] = {1, 1, 1, 1, 1, 1};
    region first = *r;
    first.width[a] /= 2;
    counts[a] = 2;
    t->complete &= t->budget >= nodes;
    t->budget -= t->complete ? nodes : 0;
    return t->complete ? decide_panels(w, t, &first, counts) : CPGD_OK;
}

/* The error of interpolation on a panel, and the axis that adds most to it. */
static double panel_error(const tile_proof *t, const region *r, const double *values, double *spare,
                          size_t *worst)
{
    const proof *s = t->proof;
    double errors[MOST_CHART_AXES], total = 0;
    if (!s->bounded)
        cpgd__panel_errors(&s->basis, values, spare, errors);
    *worst = 0;
    for (size_t a = 0; a < s->basis.dimension; a++) {
        if (s->bounded)
            errors[a] = t->derivatives[a] * gsl_pow_uint(r->width[a], ORDER);
        total += errors[a];
        *worst = errors[a] > errors[*worst] ? a : *worst;
    }
    return total;
}

/* Bounds J' on one copy, from the coefficients of J' on that copy. */
static cpgd_status bound_copy(worker *w, tile_proof *t, const region *r, const double *coefficients,
                              double sign, double error)
{
    const proof *s = t->proof;
    panel_minimum m = {s->known, (1 - error_share) * s->slack, .share = share};
    m.slack = MAX(m.slack, error);
    TRY(cpgd__panel_minimise(w->scratch, &s->basis, coefficients, &m));
    t->complete &= !m.exhausted;
    t->bound = MIN(t->bound, m.exhausted ? m.best : m.bound - error);
    if (m.best >= s->known - s->slack / 2)
        return CPGD_OK;
    finding found = {.sign = sign, .value = m.best};
    for (size_t a = 0; a < s->basis.dimension; a++) { /* the chart may jump at a panel's edge */
        const double inside = fmin(fmax(m.place[a], narrowest), 1 - narrowest);
        found.place[a] = MIN(r->lower[a] + inside * r->width[a], 1 - DBL_EPSILON);
    }
    return cpgd__add_finding(t->witnesses, &found);
}

static cpgd_status decide(worker *w, tile_proof *t, const region *r, double *values, double *spare)
{
    const problem *p = w->problem;
    const proof *s = t->proof;
    const size_t size = s->basis.size;
    size_t worst;
    const double error = panel_error(t, r, values, spare, &worst);
    const double peak = DENSE->largest(size, values), sampled = DENSE->least(size, values);
    const double rounding = basis_rounding * peak + t->truncation;
    cpgd__panel_transform(&s->basis, &values, &spare);
    const double reach =
        p->manifold->is_signed ? DENSE->largest(size, values) : -DENSE->least(size, values);
    const double lowest = p->lambda - reach - error - rounding;
    if (lowest >= s->known - s->slack) {
        t->bound = MIN(t->bound, lowest);
        return CPGD_OK;
    }
    const double depth = -MIN(s->known, p->lambda + (p->manifold->is_signed ? -peak : sampled));
    if (error > MAX(error_share * MAX(s->slack, share * depth), rounding)) {
        if (r->width[worst] * (double)s->grid.cells[worst] > narrowest)
            return halve(w, t, r, worst);
        /* Only a jump gets here. The panels on either side of it speak for it. */
        t->bound = MIN(t->bound, -depth);
        t->complete &= !s->bounded;
        return CPGD_OK;
    }
    for (int sign = 1; sign >= (p->manifold->is_signed ? -1 : 1); sign -= 2) {
        for (size_t k = 0; k < size; k++)
            spare[k] = p->lambda + sign * values[k];
        TRY(bound_copy(w, t, r, spare, sign, error + rounding));
    }
    return CPGD_OK;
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
    return decide_panels(w, t, &first, counts);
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
            r.width[a] = fmin(widest_sampled / w->space->spans[a], 1);
            r.lower[a] = (1 - r.width[a]) * (pilot + 0.5) / PILOTS;
        }
        TRY(scan_panels(w, t->proof, &r, (size_t[]){1, 1, 1, 1, 1, 1}, values));
        cpgd__panel_errors(b, values, values + b->size, errors);
        for (size_t a = 0; a < b->dimension; a++)
            t->derivatives[a] = fmax(t->derivatives[a], errors[a] / pow(r.width[a], ORDER));
    }
    return CPGD_OK;
}

/* Panels are as wide as the slack allows, within reason. Where samples are cheap there are more
 * than that, since only they can reveal a narrow well. */
static cpgd_status lay_panels(worker *w, proof *s)
{
    const problem *p = w->problem;
    const double d = (double)p->dimension, features = (double)w->space->all_features;
    const double nodes = usual_nodes(w), generous = fmin(CHEAP_WORK / features, CHEAP_NODES);
    const bool piloted =
        !s->bounded && nodes > fmax(generous, NODES_FOR_A_PILOT * PILOTS * (double)s->basis.size);
    tile_proof all = {.proof = s};
    if (s->bounded)
        TRY(ask_bounds(w, &(region){.width = {1, 1, 1, 1, 1, 1}}, &all));
    else if (piloted)
        TRY(sample_bounds(w, &all));
    const double allowed = error_share * MAX(s->slack, -share * s->known) / d;
    for (size_t a = 0; a < p->dimension; a++) {
        const double needed = pow(all.derivatives[a] / allowed, 1.0 / ORDER),
                     span = w->space->spans[a];
        double panels = ceil(span / usual_width(p));
        if (s->bounded)
            panels = fmin(fmax(needed, span / widest_bounded), span);
        else if (piloted)
            panels = fmin(fmax(needed, span / widest_sampled), panels);
        else
            panels = fmax(floor(panels * pow(generous / nodes, 1 / d)), panels);
        s->grid.cells[a] = (size_t)MAX(ceil(panels), 1);
    }
    cpgd__cut_tiles(&s->grid, divide_up(d == 1 ? LINE_NODES : TILE_NODES, s->basis.size));
    return CPGD_OK;
}

cpgd_status cpgd__prove(worker *w, search *state, const double *g, double known, double slack,
                        double *bound, bool *complete)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    proof s = {g, known, slack, OFFERS(p, bound), .grid.dimension = p->dimension};
    cpgd__panel_basis(p->dimension, &s.basis);
    start_scans(w);
    TRY(lay_panels(w, &s));
    TAKE(w->scratch, s.tiles, s.grid.count);
    TRY(cpgd__open_findings(state, s.grid.count));
    s.lists = state->lists;
    TRY(cpgd__parallel(w, s.grid.count, prove_tile, &s));
    *bound = known;
    *complete = true;
    for (const tile_proof *t = s.tiles; t < s.tiles + s.grid.count; t++) {
        *bound = MIN(*bound, t->bound);
        *complete &= t->complete;
    }
    TRY(cpgd__collect_findings(w, state));
    cpgd__release(w->scratch, mark);
    w->own->counts[CPGD_COUNT_PROOFS]++;
    return CPGD_OK;
}

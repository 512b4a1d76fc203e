/* Both problems have an optimal plan whose edges form a forest, with potentials at the nodes that
 * sum to the cost along each edge and exceed it nowhere. An edge where they do exceed it enters the
 * forest. If it closes a cycle, flow goes round until another edge is empty, as in the network
 * simplex method. Where the marginals are free, each changed tree then moves towards its own
 * optimum, and splits where a flow reaches zero, as in an active-set method. */
#include "theory/transport.h"

#define NONE SIZE_MAX

/* The potential of a node without edges: its marginal is zero, and any edge is worth adding. */
#define UNATTACHED 1e6

/* An edge must gain more than the rounding of a potential, which sums costs along a path: a floor
 * for the whole problem, and a share of the edge's own numbers. */
#define LEAST_GAIN 1e-14
#define RELATIVE_GAIN 1e-13

enum {
    SHORTLISTED = 4,    /* edges for each node, which outlast many pivots */
    NODES_PER_LOOK = 4, /* a pivot compares one edge for so many nodes, and costs about as much */
    ROOT_RATIO = 4,     /* by which a node may outweigh its root, so that roots seldom change */
    MOST_PIVOTS = 1000  /* for each node; only cycling through rounding takes so many */
};

typedef struct edge {
    size_t source, sink;
    double cost;
} edge;

typedef struct forest {
    transport t;
    size_t nodes;
    edge *shortlist; /* [SHORTLISTED][nodes] */
    size_t renewals, next;
    size_t *parent;
    double *flow; /* along the edge to the parent */
    double *potential, *target;
    size_t *order, length; /* the tree listed last, parents first */
    size_t *child, *sibling, *pending;
    bool *marked;
    double tolerance; /* of a potential */
} forest;

static bool is_source(const forest *f, size_t node)
{
    return node < f->t.rows;
}

static double cost_up(const forest *f, size_t node)
{
    const size_t other = f->parent[node];
    return f->t.costs[MIN(node, other) * f->t.columns + MAX(node, other) - f->t.rows];
}

static size_t root_of(const forest *f, size_t node)
{
    while (f->parent[node] != NONE)
        node = f->parent[node];
    return node;
}

/* Makes a node the root of its tree, and then a child of `parent` unless that is NONE. */
static void hang(forest *f, size_t node, size_t parent, double flow)
{
    while (node != NONE) {
        const size_t above = f->parent[node];
        const double carried = f->flow[node];
        f->parent[node] = parent;
        f->flow[node] = flow;
        parent = node;
        flow = carried;
        node = above;
    }
}

/* Lists a tree, and sets its potentials from zero at the root. */
static void list_tree(forest *f, size_t root)
{
    memset(f->child, 0xFF, f->nodes * sizeof *f->child);
    for (size_t node = 0; node < f->nodes; node++)
        if (f->parent[node] != NONE) {
            f->sibling[node] = f->child[f->parent[node]];
            f->child[f->parent[node]] = node;
        }
    f->order[0] = root;
    f->length = 1;
    f->potential[root] = 0;
    for (size_t k = 0; k < f->length; k++)
        for (size_t node = f->child[f->order[k]]; node != NONE; node = f->sibling[node]) {
            f->potential[node] = cost_up(f, node) - f->potential[f->order[k]];
            f->order[f->length++] = node;
        }
}

static bool is_worth_adding(const forest *f, double excess, double cost, double potential)
{
    return excess > f->tolerance + RELATIVE_GAIN * cost + RELATIVE_GAIN * fabs(potential);
}

/* Looks at all edges. The best at each node takes the place of its oldest on the shortlist. */
static void renew_shortlist(forest *f)
{
    const size_t rows = f->t.rows, columns = f->t.columns;
    const double *across = f->potential + rows;
    edge *newest = f->shortlist + f->renewals++ % SHORTLISTED * f->nodes;
    double *best = f->target;
    for (size_t node = 0; node < f->nodes; node++) {
        best[node] = 0;
        newest[node] = (edge){.cost = INFINITY};
    }
    for (size_t i = 0; i < rows; i++) {
        const double own = f->potential[i], *costs = f->t.costs + i * columns;
        for (size_t j = 0; j < columns; j++) {
            const double excess = own + across[j] - costs[j];
            if (!(excess > 0) || !is_worth_adding(f, excess, costs[j], own))
                continue;
            const size_t ends[2] = {i, rows + j};
            for (size_t s = 0; s < 2; s++)
                if (excess > best[ends[s]]) {
                    best[ends[s]] = excess;
                    newest[ends[s]] = (edge){i, rows + j, costs[j]};
                }
        }
    }
}

/* The edge whose potentials most exceed its cost, in the next part of the shortlist with one. */
static const edge *best_listed(forest *f)
{
    const size_t length = MIN(f->renewals, SHORTLISTED) * f->nodes;
    const edge *found = NULL;
    double best = 0;
    for (size_t k = 0; k < length && (!found || k < f->nodes / NODES_PER_LOOK); k++) {
        f->next = f->next + 1 < length ? f->next + 1 : 0;
        const edge *e = f->shortlist + f->next;
        const double own = f->potential[e->source];
        const double excess = own + f->potential[e->sink] - e->cost;
        if (excess > best && is_worth_adding(f, excess, e->cost, own)) {
            best = excess;
            found = e;
        }
    }
    return found;
}

/* NULL at the optimum. Near it few edges are worth adding, and most are known from before. */
static const edge *find_edge(forest *f)
{
    const edge *found = best_listed(f);
    if (found)
        return found;
    renew_shortlist(f);
    return best_listed(f);
}

static size_t common_ancestor(forest *f, size_t a, size_t b)
{
    for (size_t node = a; node != NONE; node = f->parent[node])
        f->marked[node] = true;
    while (b != NONE && !f->marked[b])
        b = f->parent[b];
    for (size_t node = a; node != NONE; node = f->parent[node])
        f->marked[node] = false;
    return b;
}

/* Brings an edge into the forest. Of the edges that a cycle empties together, the last one met
 * from the apex leaves (Cunningham's rule), so that pivots which move nothing cannot recur. */
static void enter(forest *f, size_t source, size_t sink)
{
    const size_t apex = common_ancestor(f, source, sink), ends[2] = {source, sink};
    size_t leaving = NONE, side = 0;
    double moved = apex == NONE ? 0 : INFINITY;
    for (size_t s = 0; s < 2 && apex != NONE; s++)
        for (size_t node = ends[s]; node != apex; node = f->parent[node])
            if (is_source(f, node) != s && (s ? f->flow[node] <= moved : f->flow[node] < moved)) {
                moved = f->flow[node];
                leaving = node;
                side = s;
            }
    for (size_t s = 0; s < 2 && leaving != NONE; s++)
        for (size_t node = ends[s]; node != apex; node = f->parent[node])
            f->flow[node] += is_source(f, node) != s ? -moved : moved;
    if (leaving != NONE)
        f->parent[leaving] = NONE;
    hang(f, ends[side], ends[1 - side], moved);
}

/* Shifts the listed tree's potentials until its two marginals balance, and sets `target` to each
 * node's marginal. Returns the node with the largest. */
static size_t balance(forest *f)
{
    double top[2] = {-INFINITY, -INFINITY}, sums[2] = {0, 0};
    const size_t *end = f->order + f->length;
    for (const size_t *n = f->order; n < end; n++)
        top[is_source(f, *n)] = MAX(top[is_source(f, *n)], -f->potential[*n]);
    for (const size_t *n = f->order; n < end; n++) {
        f->target[*n] = f->t.masses[*n] * exp(-f->potential[*n] - top[is_source(f, *n)]);
        sums[is_source(f, *n)] += f->target[*n];
    }
    const double shift = (log(sums[1] / sums[0]) + top[1] - top[0]) / 2;
    const double scales[2] = {exp(top[0] + shift), exp(top[1] - shift)};
    size_t heaviest = f->order[0];
    for (const size_t *n = f->order; n < end; n++) {
        f->potential[*n] += is_source(f, *n) ? shift : -shift;
        f->target[*n] *= scales[is_source(f, *n)];
        heaviest = f->target[*n] > f->target[heaviest] ? *n : heaviest;
    }
    return heaviest;
}

/* Moves a tree's flows towards its optimum. Returns the node that this cut off, or NONE. */
static size_t relax_tree(forest *f, size_t member)
{
    list_tree(f, root_of(f, member));
    if (f->length == 1) {
        f->potential[member] = UNATTACHED;
        return NONE;
    }
    /* Flows are differences taken towards the root, which keeps their rounding from light nodes. */
    const size_t heaviest = balance(f);
    if (f->target[heaviest] > ROOT_RATIO * f->target[f->order[0]]) {
        hang(f, heaviest, NONE, 0);
        list_tree(f, heaviest);
        balance(f);
    }
    size_t cut = NONE;
    double share = 1;
    for (size_t k = f->length - 1; k > 0; k--) {
        const size_t node = f->order[k];
        const double flow = f->flow[node], target = f->target[node];
        f->target[f->parent[node]] -= target;
        if (target < 0 && flow <= share * (flow - target)) {
            share = flow / (flow - target);
            cut = node;
        }
    }
    for (const size_t *n = f->order + 1; n < f->order + f->length; n++)
        f->flow[*n] = MAX((1 - share) * f->flow[*n] + share * f->target[*n], 0);
    if (cut != NONE)
        f->parent[cut] = NONE;
    return cut;
}

static void relax(forest *f, size_t member)
{
    f->pending[0] = member;
    for (size_t count = 1; count > 0;) {
        const size_t cut = relax_tree(f, f->pending[--count]);
        if (cut != NONE) {
            f->pending[count++] = f->order[0];
            f->pending[count++] = cut;
        }
    }
}

static cpgd_status start(arena *scratch, const transport *t, forest *f)
{
    const size_t nodes = t->rows + t->columns;
    *f = (forest){.t = *t, .nodes = nodes, .tolerance = LEAST_GAIN};
    TAKE(scratch, f->parent, 5 * nodes);
    TAKE(scratch, f->flow, 3 * nodes);
    TAKE(scratch, f->marked, nodes);
    TAKE(scratch, f->shortlist, SHORTLISTED * nodes);
    f->order = f->parent + nodes;
    f->child = f->order + nodes;
    f->sibling = f->child + nodes;
    f->pending = f->sibling + nodes;
    f->potential = f->flow + nodes;
    f->target = f->potential + nodes;
    for (size_t node = 0; node < nodes; node++) {
        f->parent[node] = NONE;
        f->flow[node] = 0;
        f->potential[node] = UNATTACHED;
        f->marked[node] = false;
    }
    return CPGD_OK;
}

/* Pivots to the optimum. `root` is that of the one tree, or NONE where the marginals are free. */
static cpgd_status optimise(forest *f, size_t root)
{
    f->renewals = 0; /* the costs may have changed */
    for (size_t pivots = 0; pivots < MOST_PIVOTS * f->nodes + 1; pivots++) {
        if (root != NONE)
            list_tree(f, root);
        const edge *e = find_edge(f);
        if (!e)
            return CPGD_OK;
        enter(f, e->source, e->sink);
        if (root == NONE)
            relax(f, e->source);
    }
    return FAIL(CPGD_ERROR_NUMERIC, "Rounding keeps the transport plan from settling.");
}

cpgd_status cpgd__entropy_transport(arena *scratch, const transport *t, double *value)
{
    forest f;
    TRY(start(scratch, t, &f));
    TRY(optimise(&f, NONE));
    *value = 0; /* no term is negative, so a small distance keeps its digits */
    for (size_t node = 0; node < f.nodes; node++) {
        const double p = f.potential[node];
        *value += t->masses[node] * MAX(-expm1(-p) - p * exp(-p), 0);
        *value += f.parent[node] == NONE ? 0 : f.flow[node] * cost_up(&f, node);
    }
    return CPGD_OK;
}

cpgd_status cpgd__partial_transport(arena *scratch, transport *t, double *cost, double *exchanged)
{
    const size_t last_source = t->rows - 1, last_sink = last_source + t->columns;
    if (!t->plan) {
        TAKE(scratch, t->plan, 1);
        TRY(start(scratch, t, t->plan));
        for (size_t node = 0; node < last_sink; node++) {
            t->plan->parent[node] = node <= last_source ? last_sink : last_source;
            t->plan->flow[node] = node == last_source ? 1 : t->masses[node];
        }
    }
    forest *f = t->plan;
    /* Potentials are as large as a reservoir's cost. */
    f->tolerance = LEAST_GAIN * MAX(t->costs[t->columns - 1], 1);
    TRY(optimise(f, last_sink));
    *cost = *exchanged = 0;
    for (size_t node = 0; node < last_sink; node++) {
        const size_t parent = f->parent[node];
        const int reservoirs =
            (node == last_source) + (parent == last_source || parent == last_sink);
        if (reservoirs == 1)
            *exchanged += f->flow[node];
        else if (!reservoirs)
            *cost += f->flow[node] * cost_up(f, node);
    }
    return CPGD_OK;
}

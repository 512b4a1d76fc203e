/* An eliminated node becomes an element: the clique of its remaining neighbours. Each live node
 * lists its elements and then the neighbours that no element covers, which never needs more room
 * than its first list. Degrees are the upper bounds of Amestoy, Davis and Duff (1996). */
#include "linalg/ordering.h"

#define NONE UINT32_MAX

typedef struct graph_node {
    uint32_t *list;
    uint32_t elements, length; /* of the list; for an element, `length` counts its members */
    uint32_t degree, previous, next;
    uint32_t stamp, outside; /* members outside the clique of pivot number `stamp` - 1 */
    bool absorbed;
} graph_node;

typedef struct graph {
    graph_node *nodes;
    uint32_t *first; /* the head of a list of the live nodes of each degree */
    uint32_t lowest, live, stamp;
} graph;

static void enlist(graph *g, uint32_t v, uint32_t degree)
{
    graph_node *n = &g->nodes[v];
    n->degree = degree;
    n->previous = NONE;
    n->next = g->first[degree];
    if (n->next != NONE)
        g->nodes[n->next].previous = v;
    g->first[degree] = v;
    g->lowest = MIN(g->lowest, degree);
}

static void delist(graph *g, uint32_t v)
{
    const graph_node *n = &g->nodes[v];
    if (n->next != NONE)
        g->nodes[n->next].previous = n->previous;
    *(n->previous == NONE ? &g->first[n->degree] : &g->nodes[n->previous].next) = n->next;
}

static uint32_t gather(graph *g, const uint32_t *from, uint32_t count, uint32_t *to, uint32_t size)
{
    for (uint32_t k = 0; k < count; k++)
        if (g->nodes[from[k]].stamp != g->stamp) {
            g->nodes[from[k]].stamp = g->stamp;
            to[size++] = from[k];
        }
    return size;
}

static cpgd_status become_element(graph *g, arena *scratch, graph_node *pivot)
{
    SCRATCH(scratch, uint32_t, members, pivot->degree);
    pivot->stamp = ++g->stamp;
    uint32_t size =
        gather(g, pivot->list + pivot->elements, pivot->length - pivot->elements, members, 0);
    for (uint32_t k = 0; k < pivot->elements; k++) {
        graph_node *element = &g->nodes[pivot->list[k]];
        size = gather(g, element->list, element->length, members, size);
        element->absorbed = true;
    }
    pivot->list = members;
    pivot->length = size;
    return CPGD_OK;
}

static void count_outside(graph *g, const graph_node *pivot)
{
    for (uint32_t m = 0; m < pivot->length; m++) {
        const graph_node *member = &g->nodes[pivot->list[m]];
        for (uint32_t k = 0; k < member->elements; k++) {
            graph_node *element = &g->nodes[member->list[k]];
            element->outside =
                (element->stamp == g->stamp ? element->outside : element->length) - 1;
            element->stamp = g->stamp;
        }
    }
}

/* Drops from a member's list all that the new element covers, and bounds its degree anew. */
static void update(graph *g, uint32_t v, uint32_t pivot)
{
    graph_node *n = &g->nodes[v];
    uint32_t kept = 0, degree = g->nodes[pivot].length - 1;
    for (uint32_t k = 0; k < n->elements; k++) {
        const graph_node *element = &g->nodes[n->list[k]];
        if (!element->absorbed && element->outside) {
            degree += element->outside;
            n->list[kept++] = n->list[k];
        }
    }
    const uint32_t elements = kept;
    for (uint32_t k = n->elements; k < n->length; k++) {
        n->list[kept] = n->list[k];
        kept += g->nodes[n->list[k]].stamp != g->stamp;
    }
    n->list[kept] = n->list[elements];
    n->list[elements] = pivot;
    n->elements = elements + 1;
    n->length = kept + 1;
    delist(g, v);
    enlist(g, v, MIN(degree + kept - elements, g->live - 1));
}

static cpgd_status build(graph *g, arena *scratch, size_t pair_count, const size_t *pairs)
{
    const uint32_t nodes = g->live;
    TAKE(scratch, g->nodes, nodes);
    TAKE(scratch, g->first, nodes);
    SCRATCH(scratch, uint32_t, lists, 2 * pair_count);
    ZERO(g->nodes, nodes);
    memset(g->first, 0xFF, nodes * sizeof *g->first);
    for (int filling = 0; filling < 2; filling++) {
        for (size_t e = 0; e < 2 * pair_count; e++) {
            const size_t v = pairs[e], other = pairs[e ^ 1];
            if (v == other || v >= nodes || other >= nodes)
                continue;
            if (filling)
                g->nodes[v].list[g->nodes[v].length++] = (uint32_t)other;
            else
                g->nodes[v].degree++;
        }
        for (uint32_t v = 0; v < nodes && !filling; lists += g->nodes[v++].degree)
            g->nodes[v].list = lists;
    }
    for (uint32_t v = nodes; v-- > 0;)
        enlist(g, v, MIN(g->nodes[v].length, nodes - 1));
    return CPGD_OK;
}

cpgd_status cpgd__minimum_degree(arena *scratch, size_t nodes, size_t pair_count,
                                 const size_t *pairs, uint32_t *order)
{
    const arena_mark mark = mark_of(scratch);
    graph g = {.live = (uint32_t)nodes};
    TRY(build(&g, scratch, pair_count, pairs));
    while (g.live) {
        while (g.first[g.lowest] == NONE)
            g.lowest++;
        const uint32_t v = *order++ = g.first[g.lowest];
        graph_node *pivot = &g.nodes[v];
        delist(&g, v);
        g.live--;
        TRY(become_element(&g, scratch, pivot));
        if (pivot->length == g.live) { /* what is left is one clique, in which order is moot */
            COPY(order, pivot->list, g.live);
            break;
        }
        count_outside(&g, pivot);
        for (uint32_t m = 0; m < pivot->length; m++)
            update(&g, pivot->list[m], v);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

#include "search/scan.h"

#include "evaluate/operator.h"
#include "evaluate/ranks.h"

enum { CHUNK = 256 }; /* points in one adjoint call, and in one cache */

static size_t tile_cells(const tiling *grid)
{
    size_t cells = 1;
    for (size_t a = 0; a < grid->dimension; a++)
        cells = size_product(cells, grid->size[a]);
    return cells;
}

void cpgd__cut_tiles(tiling *grid, size_t largest)
{
    size_t parts[MOST_CHART_AXES] = {0};
    for (size_t a = 0; a < grid->dimension; a++) {
        grid->size[a] = MIN(grid->cells[a], largest);
        parts[a] = divide_up(grid->cells[a], grid->size[a]);
    }
    while (tile_cells(grid) > largest) {
        size_t longest = 0;
        for (size_t a = 1; a < grid->dimension; a++)
            longest = grid->size[a] > grid->size[longest] ? a : longest;
        parts[longest] += 1 + parts[longest] / 8;
        grid->size[longest] = divide_up(grid->cells[longest], parts[longest]);
    }
    grid->count = 1;
    for (size_t a = 0; a < grid->dimension; a++)
        grid->count *= divide_up(grid->cells[a], grid->size[a]);
}

size_t cpgd__tile(const tiling *grid, size_t index, size_t *first, size_t *counts)
{
    size_t cells = 1;
    for (size_t a = grid->dimension; a-- > 0;) {
        const size_t parts = divide_up(grid->cells[a], grid->size[a]);
        first[a] = index % parts * grid->size[a];
        counts[a] = MIN(grid->size[a], grid->cells[a] - first[a]);
        cells *= counts[a];
        index /= parts;
    }
    return cells;
}

cpgd_status cpgd__announce(worker *w, const double *g)
{
    TRY(select_all(w));
    if (w->scan != w->problem->scans && w->problem->model->ops.scan_start)
        TRY(CALL_MODEL(w, scan_start, g));
    w->scan = w->problem->scans;
    return CPGD_OK;
}

cpgd_status cpgd__keep_grid(problem *p, const tiling *grid)
{
    if (p->grid_caches || p->model->ops.adjoint || has_scan(p))
        return CPGD_OK;
    const size_t wanted = grid->count * divide_up(tile_cells(grid), CHUNK);
    const size_t count = MIN(wanted, p->cache_limit / 2 / sizeof(double) / CHUNK / p->features);
    TRY(ALLOCATE(p->grid_caches, count));
    p->grid_cache_count = count;
    p->grid_tile_caches = wanted / grid->count;
    return CPGD_OK;
}

typedef struct scan {
    const double *g;
    const size_t *counts;
    double *const *nodes;
    size_t tile, total;
    double *values;
} scan;

static cpgd_status scan_chunk(worker *w, void *context, size_t chunk)
{
    const scan *s = context;
    const problem *p = w->problem;
    const size_t d = p->dimension, count = MIN(CHUNK, s->total - chunk * CHUNK);
    SCRATCH(&w->scratch, double, places, count * d);
    SCRATCH(&w->scratch, double, points, count * p->coordinates);
    for (size_t i = 0; i < count; i++)
        for (size_t a = d, index = chunk * CHUNK + i; a-- > 0; index /= s->counts[a])
            places[i * d + a] = s->nodes[a][index % s->counts[a]];
    TRY(cpgd__check_time(w));
    TRY(on_manifold(w, CHART, count, places, points));
    const size_t cache = s->tile == NOT_KEPT ? NOT_KEPT : s->tile * p->grid_tile_caches + chunk;
    double *values = s->values + chunk * CHUNK;
    if (cache >= p->grid_cache_count)
        return cpgd__adjoint(w, count, points, s->g, values, NULL);
    TRY(select_all(w));
    return cpgd__call_cached(w, &p->grid_caches[cache], count, points, s->g, values);
}

static cpgd_status scan_by_model(worker *w, const scan *s)
{
    const problem *p = w->problem;
    const double *coordinates[MOST_CHART_AXES];
    const arena_mark mark = mark_of(&w->scratch);
    for (size_t a = 0; a < p->dimension; a++) {
        const axis *along = &p->manifold->axes[a];
        SCRATCH(&w->scratch, double, x, s->counts[a]);
        for (size_t i = 0; i < s->counts[a]; i++)
            x[i] = MIN(along->lower + s->nodes[a][i] * (along->upper - along->lower), along->upper);
        coordinates[a] = x;
    }
    TRY(cpgd__check_time(w));
    TRY(cpgd__announce(w, s->g));
    cpgd__mark_unwritten(s->total, s->values);
    TRY(CALL_MODEL(w, scan, s->g, s->counts, coordinates, s->values));
    cpgd__release(&w->scratch, mark);
    return cpgd__check_output(s->total, s->values, "the model's scan");
}

cpgd_status cpgd__scan(worker *w, const double *g, const size_t *counts, double *const *nodes,
                       size_t tile, double *values)
{
    scan s = {g, counts, nodes, tile, 1, values};
    for (size_t a = 0; a < w->problem->dimension; a++)
        s.total *= counts[a];
    return TOTAL(w,
                 has_scan(w->problem)
                     ? scan_by_model(w, &s)
                     : cpgd__parallel(w, divide_up(s.total, CHUNK), scan_chunk, &s),
                 {values, s.total});
}

cpgd_status cpgd__add_finding(findings *list, const finding *found)
{
    TRY(RESERVE(list->items, list->capacity, MAX(list->count + 1, 64)));
    list->items[list->count++] = *found;
    return CPGD_OK;
}

cpgd_status cpgd__open_findings(problem *p, size_t count)
{
    if (count > p->finding_lists) {
        TRY(RESIZE(p->findings, count));
        ZERO(p->findings + p->finding_lists, count - p->finding_lists);
        p->finding_lists = count;
    }
    for (size_t t = 0; t < p->finding_lists; t++)
        p->findings[t].count = 0;
    return CPGD_OK;
}

cpgd_status cpgd__collect_findings(worker *w, measure *out)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    size_t count = 0;
    for (size_t t = 0; t < p->finding_lists; t++)
        count += p->findings[t].count;
    TRY(cpgd__measure_reserve(p, out, count));
    SCRATCH(&w->scratch, double, places, count * d);
    out->count = 0;
    for (const findings *list = p->findings; list < p->findings + p->finding_lists; list++)
        for (size_t i = 0; i < list->count; i++, out->count++) {
            COPY(places + out->count * d, list->items[i].place, d);
            out->masses[out->count] = copysign(0, list->items[i].sign);
            out->variation[out->count] = list->items[i].value;
            out->damping[out->count] = 0;
        }
    return on_manifold(w, CHART, count, places, out->points);
}

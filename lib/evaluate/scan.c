#include "evaluate/scan.h"

#include "evaluate/operator.h"
#include "evaluate/total.h"

enum { CHUNK = 256 }; /* points in one adjoint call, and in one cache */

cpgd_status cpgd__announce(worker *w, const double *g)
{
    TRY(select_all(w));
    if (w->own->scan != w->space->scans && w->problem->model->ops.scan_start)
        TRY(CALL_MODEL(w, scan_start, g));
    w->own->scan = w->space->scans;
    return CPGD_OK;
}

cpgd_status cpgd__keep_grid(worker *w, size_t tiles, size_t tile_nodes)
{
    const problem *p = w->problem;
    workspace *space = w->space;
    if (space->grid_caches || p->model->ops.adjoint || OFFERS(p, scan))
        return CPGD_OK;
    space->grid_tile_caches = divide_up(tile_nodes, CHUNK);
    const size_t count = MIN(tiles * space->grid_tile_caches,
                             space->cache_limit / 2 / sizeof(double) / CHUNK / p->features);
    TRY(ALLOCATE(space->grid_caches, count));
    space->grid_cache_count = count;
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
    SCRATCH(w->scratch, double, places, count * d);
    SCRATCH(w->scratch, double, points, count * p->coordinates);
    for (size_t i = 0; i < count; i++)
        for (size_t a = d, index = chunk * CHUNK + i; a-- > 0; index /= s->counts[a])
            places[i * d + a] = s->nodes[a][index % s->counts[a]];
    TRY(cpgd__check_time(w));
    TRY(on_manifold(w, CHART, count, places, points));
    const size_t cache =
        s->tile == NOT_KEPT ? NOT_KEPT : s->tile * w->space->grid_tile_caches + chunk;
    double *values = s->values + chunk * CHUNK;
    if (cache >= w->space->grid_cache_count)
        return cpgd__adjoint(w, count, points, s->g, values, NULL);
    TRY(select_all(w));
    return cpgd__call_cached(w, &w->space->grid_caches[cache], count, points, s->g, values);
}

static cpgd_status scan_by_model(worker *w, const scan *s)
{
    const problem *p = w->problem;
    const double *coordinates[MOST_CHART_AXES];
    const arena_mark mark = mark_of(w->scratch);
    for (size_t a = 0; a < p->dimension; a++) {
        const axis *along = &p->manifold->axes[a];
        SCRATCH(w->scratch, double, x, s->counts[a]);
        for (size_t i = 0; i < s->counts[a]; i++)
            x[i] = MIN(along->lower + s->nodes[a][i] * (along->upper - along->lower), along->upper);
        coordinates[a] = x;
    }
    TRY(cpgd__check_time(w));
    TRY(cpgd__announce(w, s->g));
    cpgd__mark_unwritten(s->total, s->values);
    TRY(CALL_MODEL(w, scan, s->g, s->counts, coordinates, s->values));
    cpgd__release(w->scratch, mark);
    return cpgd__check_output(s->total, s->values, "the model's scan");
}

cpgd_status cpgd__scan(worker *w, const double *g, const size_t *counts, double *const *nodes,
                       size_t tile, double *values)
{
    scan s = {g, counts, nodes, tile, 1, values};
    for (size_t a = 0; a < w->problem->dimension; a++)
        s.total *= counts[a];
    return TOTAL(w,
                 OFFERS(w->problem, scan)
                     ? scan_by_model(w, &s)
                     : cpgd__parallel(w, divide_up(s.total, CHUNK), scan_chunk, &s),
                 {values, s.total});
}

static cpgd_status own_bounds(worker *w, const double *g, size_t order, const double *lower,
                              const double *upper, double *derivatives, double *error)
{
    const size_t d = w->problem->dimension;
    for (size_t a = 0; a < d; a++)
        derivatives[a] = NAN;
    *error = NAN;
    TRY(cpgd__announce(w, g));
    TRY(CALL_MODEL(w, bound, g, order, lower, upper, derivatives, error));
    TRY(cpgd__check_output(d, derivatives, "the model's bound"));
    for (size_t a = 0; a < d; a++)
        derivatives[a] = fabs(derivatives[a]);
    *error = fabs(*error);
    return cpgd__check_output(1, error, "the model's bound");
}

cpgd_status cpgd__bound(worker *w, const double *g, size_t order, const double *lower,
                        const double *upper, double *derivatives, double *error)
{
    return TOTAL(w, own_bounds(w, g, order, lower, upper, derivatives, error),
                 {derivatives, w->problem->dimension}, {error, 1});
}

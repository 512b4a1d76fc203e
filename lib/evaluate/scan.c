#include "evaluate/scan.h"

#include "evaluate/operator.h"
#include "evaluate/total.h"

enum { USUAL_POINTS = 256 }; /* in one task */

cpgd_status cpgd__announce(worker *w, const double *g)
{
    TRY(select_all(w));
    if (w->own->scan != w->space->scans && w->problem->model->ops.scan_start)
        TRY(CALL_MODEL(w, scan_start, g));
    w->own->scan = w->space->scans;
    return CPGD_OK;
}

typedef struct scan {
    const double *g;
    const size_t *counts;
    double *const *nodes;
    size_t batch, total;
    double *values;
} scan;

cpgd_status cpgd__grid_points(worker *w, const size_t *counts, double *const *nodes, size_t first,
                              size_t count, double **points)
{
    const size_t d = w->problem->dimension;
    TAKE(w->scratch, *points, count * w->problem->coordinates);
    SCRATCH(w->scratch, double, places, count * d);
    for (size_t i = 0; i < count; i++)
        for (size_t a = d, index = first + i; a-- > 0; index /= counts[a])
            places[i * d + a] = nodes[a][index % counts[a]];
    TRY(cpgd__check_time(w));
    return on_manifold(w, CHART, count, places, *points);
}

static cpgd_status scan_batch(worker *w, void *context, size_t index)
{
    const scan *s = context;
    const size_t first = index * s->batch, count = MIN(s->batch, s->total - first);
    double *points;
    TRY(cpgd__grid_points(w, s->counts, s->nodes, first, count, &points));
    return cpgd__adjoint(w, count, points, s->g, s->values + first, NULL);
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
                       double *values)
{
    scan s = {g, counts, nodes, MAX(USUAL_POINTS, w->space->batch), 1, values};
    for (size_t a = 0; a < w->problem->dimension; a++)
        s.total *= counts[a];
    const size_t batches = divide_up(s.total, s.batch);
    if (w->problem->takes_norm) /* the ranks must add up each field before its square */
        return cpgd__parallel(w, batches, scan_batch, &s);
    return TOTAL(w,
                 OFFERS(w->problem, scan) ? scan_by_model(w, &s)
                                          : cpgd__parallel(w, batches, scan_batch, &s),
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
